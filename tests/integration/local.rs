//! `--local`: the same game on standard input and output.

use crate::process::{Ended, Process, exit_code};

async fn piped(flags: &str, input: impl AsRef<[u8]>) -> Ended {
    let mut process = Process::tictactoe(&format!("--local {flags}"));
    process.io.send_bytes(input).await;
    process.finish().await
}

#[tokio::test]
async fn two_people_share_the_keyboard_and_keep_their_seats_in_a_rematch() {
    let Ended { code, output, errors } = piped("", "1\n4\n2\n5\n3\ny\n5\nresign\nn\n").await;
    assert_eq!((code, &*errors), (0, ""));
    assert!(output.contains(
        "Player 1 wins!\nScore: Player 1 1, Player 2 0, draws 0.\nType 'review' to see where the game was decided.\nPlay again? (y/n): \n"
    ));
    assert!(
        output.contains(
            "Player 2 resigned.\nPlayer 1 wins!\nScore: Player 1 2, Player 2 0, draws 0."
        )
    );
    assert!(
        ["\r", "You are", "chooses", "resume"].iter().all(|text| !output.contains(text)),
        "{output}"
    );
}

#[tokio::test]
async fn the_computer_plays_either_seat_or_both() {
    for (flags, input, end) in [
        ("-c 2", "1\n2\n4\n", "Player 2 wins!"),
        ("-c 1", "resign", "Player 1 wins!"),
        ("-c -a", "", "The game is a draw."),
    ] {
        let ended = piped(flags, input).await;
        assert!(ended.code == 0 && ended.output.contains(end), "{flags}: {}", ended.output);
    }
}

#[tokio::test]
async fn input_that_ends_in_mid_game_is_an_error_and_quit_is_not() {
    let ended = piped("", "5\n").await;
    assert_eq!((ended.code, &*ended.errors), (1, "tictactoe: input ended in mid-game\n"));
    assert_eq!(piped("", "5\nquit\n").await.code, 0);
}

#[tokio::test]
async fn a_file_saved_on_windows_plays_the_same_game() {
    let plain = piped("", "1\n4\n2\n5\n3\n").await.output;
    assert_eq!(piped("", "\u{feff}1 \r\n04\r\n\t2\r\n5\r\n3").await.output, plain);
    assert!(
        piped("", b"\xff\xfe1\0\n\0").await.output.contains("Error: that line is not valid UTF-8.")
    );
}

#[tokio::test]
async fn at_the_menu_human_means_this_keyboard_and_network_commands_say_so() {
    let output = piped(
        "--menu",
        "join a\ngames\nwatch\nresume a\nsay a\nmute\nview screen\nhuman\no\n4x4\nquit\n",
    )
    .await
    .output;
    assert_eq!(output.matches("Error: that needs a network").count(), 6);
    assert!(output.contains("Error: full screen needs a terminal"));
    assert!(
        output.contains("Player 1 is O; Player 2 is X.") && output.contains("move(1-16): "),
        "{output}"
    );
}

#[tokio::test]
async fn a_closed_output_ends_it_quietly() {
    let Process { mut child, io } = Process::tictactoe("--local");
    let (stdout, mut stdin) = io.stream.into_inner();
    drop(stdout);
    // It may have gone already.
    let _ = tokio::io::AsyncWriteExt::write_all(&mut stdin, b"5\n").await;
    assert_eq!(exit_code(&mut child).await, 0);
    assert!(child.wait_with_output().await.unwrap().stderr.is_empty());
}

#[tokio::test]
async fn at_one_keyboard_there_are_two_names_and_swap_hint_undo_and_draw() {
    let output = piped(
        "",
        "name Ann\nname 2 Bob\n1\n4\n2\n5\nswap\nhint\n3\nundo\nundo\nmoves\ndraw\nswap\ndraw\nplay 4x4\nquit\n",
    )
    .await
    .output;
    let mut rest = &*output;
    for text in [
        "Player 2 is now called Bob.",
        "Error: 'swap' is for",
        "Hint: play 3. It wins the game.",
        "Score: Player 1 1, Player 2 0, draws 0.",
        "Player 1 (Ann) is X; Player 2 (Bob) is O.",
        "Moves: 1,4,2\n",
        "The game is a draw.\nScore: Player 1 0, Player 2 0, draws 1.",
        "Player 1 (Bob) is X; Player 2 (Ann) is O.",
        "The board is now 4x4.\nPlayer 1 (Bob) is X",
    ] {
        rest = rest.split_once(text).unwrap_or_else(|| panic!("no {text:?} in {rest}")).1;
    }
}
