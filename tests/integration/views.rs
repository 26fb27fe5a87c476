//! The `color`, `spoken` and `bot` views, and switching between views.

use crate::support::*;

/// The text without its colours.
fn plain(text: &str) -> String {
    let mut parts = text.split('\x1b');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |plain, part| plain + part.split_once('m').unwrap().1)
}

#[tokio::test]
async fn color_marks_the_last_move_and_the_winning_line_with_characters_too() {
    let mut client = serve("-c 2 --view color").connect_until(PROMPT_1).await;
    let seen = client.ask("1", PROMPT_1).await;
    assert!(seen.contains("\x1b[31mX") && seen.contains("\x1b[36mO"));
    assert!(plain(&seen).contains("   |(O)|          4 | 5 | 6"), "{seen}");
    let seen = plain(&client.ask("2\n4", AGAIN).await);
    assert!(seen.contains(" X | X |*O*       1") && seen.contains("*O*|   |          7"), "{seen}");

    let seen = client.ask("play computer 6x3x3 from 1,13,2,18\n3", AGAIN).await;
    assert!(plain(&seen).contains("  1*X*X*X*. . .\r\n"), "{seen}");
}

#[tokio::test]
async fn color_rings_when_the_opponent_arrives_or_moves_and_not_otherwise() {
    let server = serve("--view color");
    let bells = |text: String| text.matches('\x07').count();
    let mut one = server.connect_until(WAITING).await;
    let mut two = server.connect().await;
    assert_eq!(bells(one.until(PROMPT_1).await), 1);
    assert_eq!(bells(one.ask("board\nview color\n5", "It is Player 2's turn.").await), 0);
    two.send("1").await;
    assert_eq!(bells(one.until(PROMPT_1).await), 1);
}

#[tokio::test]
async fn spoken_has_a_sentence_a_row_and_on_a_large_board_only_the_marks() {
    let mut client = serve("--view spoken").connect().await;
    client
        .ask(
            "play computer from 1,5",
            "Row 1: X on 1, 2 is empty, 3 is empty.\r\nRow 2: 4 is empty, O on 5, 6 is empty.\r\nRow 3: 7 to 9 are empty.\r\n",
        )
        .await;
    client.ask("play computer 15x15x4 from g8,j8,h8,a1,f8,a2", "like c2.\r\n").await;
    client.expect("Row 1: O on a1.\r\nRow 2: O on a2.\r\nRow 8: X on f8, g8 and h8; O on j8.\r\nPlayer 1,").await;
    client.ask("i8", "The winning line is f8, g8, h8 and i8.\r\nPlayer 1 wins!").await;
    client.ask("help", "quit: leave").await;
    assert!(!client.received.iter().any(|byte| b"|[\x1b".contains(byte)));
}

#[tokio::test]
async fn switching_to_bot_starts_on_a_fresh_line_and_sends_the_whole_state() {
    let server = serve("");
    let [mut one, _two] = server.pair_in_game().await;
    let token = one.token();
    let intro = format!(
        "protocol 1\r\nstart game=1 you=1 mark=X columns=3 rows=3 line=3\r\nresume token={token}\r\nboard board=O...X....\r\n"
    );
    one.send("view bot").await;
    one.expect(format!("\r\n{intro}turn player=1 board=O...X....\r\n")).await;
    one.ask("resign", "rematch\r\n").await;
    one.send("view bot").await;
    one.expect(format!(
        "{intro}end winner=2 reason=resigned\r\nscore you=0 opponent=1 draws=0\r\nrematch\r\n"
    ))
    .await;
    assert!(one.ask("view text", AGAIN).await.contains("   | X |"));
}

#[tokio::test]
async fn a_bot_gets_its_turn_again_only_after_a_refused_move() {
    let server = serve("--view bot");
    let mut one = server.connect().await;
    let mut two = server.connect().await;
    let turn = "turn player=1 board=.........\r\n";
    one.until(turn).await;
    two.until(turn).await;
    for (line, code) in [("0", "out_of_range"), ("None", "unknown_command")] {
        assert_eq!(one.refused(line).await, code);
        one.expect(turn).await;
    }
    assert_eq!(two.refused("5").await, "not_your_turn");
    two.send("board").await;
    two.expect("board board=.........\r\n").await;
    assert_eq!(one.refused("hint").await, "no_hint");
    one.send("\nmark o\n5").await;
    one.expect("start game=1 you=1 mark=O columns=3 rows=3 line=3\r\nmove player=1 square=5\r\n")
        .await;
}

#[tokio::test]
async fn spoken_says_the_moves_and_a_small_board_once_a_turn() {
    let mut client = serve("-c 2 --view spoken").connect_until(PROMPT_1).await;
    let heard = client.ask("1", PROMPT_1).await;
    assert!(heard.contains("X on 1.\r\n") && heard.contains("chooses position 5"), "{heard}");
    assert_eq!(heard.matches("Row 1:").count(), 1, "{heard}");

    client.ask("play basic gomoku", "board last.").await;
    let heard = client.ask("a1\nb1\nundo", "The last move was O on h8.").await;
    assert!(heard.contains("X on b1.") && !heard.contains("Row "), "{heard}");
    client.ask("board", "Row 1: X on a1.\r\nRow 8: O on h8.\r\n").await;
}

#[tokio::test]
async fn every_view_for_people_says_a_row_a_column_or_the_last_move() {
    let server = serve("--menu");
    for view in ["text", "color", "spoken"] {
        let mut client = server.connect().await;
        client.send(&format!("view {view}\nplay basic gomoku from h8,i8,h9,a1")).await;
        client.ask("board row 8", "Row 8: X on h8; O on i8.\r\n").await;
        client.ask("BOARD column H", "Column h: X on h8 and h9.\r\n").await;
        client.ask("board row 15", "Row 15: empty.\r\n").await;
        client.ask("board last", "The last move was O on a1.\r\n").await;
        client.ask("board column p", "the rows are 1 to 15, and the columns a to o.").await;
    }
    let mut telnet = crate::screen::ScreenClient::connect(&serve("-c 1")).await;
    telnet.press("board column b\r", "Column b: 2 is empty").await;
}

#[tokio::test]
async fn turns_and_results_use_names_beside_the_lines_that_programs_read() {
    let server = serve("");
    let [mut one, mut two] = server.pair_in_game().await;
    one.ask("name Ann", "now Ann").await;
    two.ask("name Bob", "now Bob").await;
    one.ask("9", "It is Bob's turn.\r\n").await;
    two.ask("resign", "Bob resigned.\r\nAnn beats Bob.\r\nPlayer 1 wins!\r\nScore: ").await;
    one.ask("y", "You are ready").await;
    two.ask("y", "You are Player 1 (X).").await;
    one.until("It is Bob's turn.\r\n").await;
}
