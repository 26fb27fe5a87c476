//! Whole evenings on the full screen, with the mouse alone.

use crate::screen::ScreenClient;
use crate::support::*;

#[tokio::test]
async fn two_friends_need_no_key_once_they_are_in_a_room() {
    let server = serve("--menu");
    let mut one = ScreenClient::connect(&server).await;
    one.press("join den\r", "with a 3x3").await;
    let mut two = ScreenClient::connect(&server).await;
    two.press("join den\r", "It is Player 1's turn.").await;
    one.click("[5]", "It is Player 2's turn.").await;
    one.click(" Undo", "You would like").await;
    insta::assert_snapshot!("offer", without_token(&two.until("Accept").await));
    two.click("Accept", "move is taken").await;

    one.until("Your move.").await;
    one.click("    9", "It is Player 2's turn.").await;
    two.until("Your move.").await;
    two.click("  1  ", " Draw  ").await;
    two.click(" Draw  ", "You would like a draw.").await;
    one.click("Decline", "You have declined").await;
    one.click("Resign", "Give up this game?").await;
    one.click("Play on", "Your move.").await;
    one.click("Resign", "Give up this game?").await;
    one.click("Yes, resign", "Player 2 wins!").await;
    one.click("Review", "Move 2 of 2").await;
    one.click("Close", "Play again?").await;

    one.click("New game", "Which board?").await;
    one.click("gomoku", "You would like a gomoku").await;
    two.click("Accept", "15x15, 5 in a row").await;
}

#[tokio::test]
async fn a_double_click_on_decline_does_not_press_the_no_that_replaces_it() {
    let server = serve("--menu");
    let mut one = server.connect().await;
    one.ask("join den", WAITING).await;
    let mut two = ScreenClient::connect(&server).await;
    two.press("join den\r", "It is Player 1's turn.").await;
    one.send("5").await;
    two.until("Your move.").await;
    two.press("1\rresign\r", "Play again?").await;
    let (column, row) = two.find("  No  ").await;
    one.send("play 4x4").await;
    assert!(two.find("Decline").await.0.abs_diff(column) < 5);
    let click = format!("\x1b[<0;{};{}M", column + 5, row + 1);
    two.press(&click, "Play again?").await;
    two.press(click + "still", "> still").await;
}

/// Blanks what differs from run to run: the resume token and the clock.
fn without_token(screen: &str) -> String {
    let blank = |line: &str| match line.find("resume ").or(line.find("Time left")) {
        Some(start) => format!("{}...\n", &line[..start + 6]),
        None => format!("{line}\n"),
    };
    screen.lines().map(blank).collect()
}

#[tokio::test]
async fn the_computer_is_chosen_by_level_and_a_hint_marks_its_square() {
    let mut telnet = ScreenClient::connect(&serve("--seed 1")).await;
    let levels = telnet.click("Play the computer", "Cancel").await;
    assert!(levels.find("easy") < levels.find("advanced"), "{levels}");
    telnet.click("[ Play", "Your move.").await;
    telnet.click("Hint", "<5>").await;
    assert!(!telnet.click("<5>", "chooses").await.contains('<'));
    telnet.click(" Undo", "move is taken").await;
}

#[tokio::test]
async fn the_clock_runs_down_with_nothing_pressed() {
    let server = serve("--move-time 100");
    let mut telnet = ScreenClient::connect(&server).await;
    let mut two = server.connect_until("It is Player 1's turn.").await;
    telnet.press("5\r", "It is Player 2's turn.").await;
    two.send("1").await;
    telnet.until("Your move.").await;
    skip_seconds(35).await;
    assert!(telnet.until(" 1:0").await.contains("Time left"));
}

#[tokio::test]
async fn a_friend_is_met_by_mouse_and_the_room_and_both_names_stay_on_show() {
    let server = serve("--menu");
    let mut one = ScreenClient::connect(&server).await;
    let shown = one.click("Play a friend", "Your friend connects").await;
    let code = shown.split_once("join ").unwrap().1[..11].to_owned();
    one.click("Clock", "Time for a move?").await;
    one.click("30 s", "30").await;
    one.press("name Ann\r", "now Ann").await;

    let mut two = ScreenClient::connect(&server).await;
    two.click("Join a room", "Type the room's name").await;
    let shown = two.press(format!("{code}\r"), "It is Ann's turn.").await;
    assert!(shown.contains(&format!("room {code}")) && shown.contains("30 seconds"), "{shown}");
    one.until("Ann (you)").await;
    one.press("5\r", "It is Player 2's turn.").await;
    two.until("Ann chooses position 5").await;
    two.press("1\r", "Time left").await;
    assert!(!two.press("1\rresign\r", "Ann wins! Play again?").await.contains("Player 1 wins"));
}

#[tokio::test]
async fn whoever_is_choosing_a_level_has_left_the_queue_until_they_cancel() {
    for (choice, next) in [("[ Play", "(easy)"), ("Cancel", "You are Player 1")] {
        let server = serve("");
        let mut telnet = ScreenClient::connect(&server).await;
        telnet.click("Play the computer", "Cancel").await;
        let mut stranger = server.connect_until(WAITING).await;
        skip_seconds(1).await;
        stranger.ask("who", "2 connected: 1 waiting, 0 playing").await;
        telnet.click(choice, next).await;
        let seen = stranger.ask("name done", "now done").await;
        assert_eq!(seen.contains("You are Player 2"), choice == "Cancel", "{seen}");
    }
}

#[tokio::test]
async fn the_cursor_leaves_a_mark_its_own_colour() {
    let mut telnet = ScreenClient::connect(&serve("-c 1 --board gomoku")).await;
    let (column, row) = telnet.find("[X]").await;
    let under_cursor = telnet.color_at((column + 1, row));
    assert_eq!(under_cursor, vt100::Color::Idx(203), "the colour of X");
}

#[tokio::test]
async fn a_message_goes_when_it_is_no_longer_true() {
    let server = serve("");
    let mut telnet = ScreenClient::connect(&server).await;
    let mut two = server.connect_until("It is Player 1's turn.").await;
    telnet.press("mark o\r", "You are Player 1 (O).").await;
    assert!(!telnet.press("12\r", "out of range").await.contains("(X)."));
    assert!(!telnet.press("5\r", "It is Player 2's turn.").await.contains("out of range"));
    two.ask("1\ndraw", "You would like").await;
    telnet.until("would like a draw").await;
    assert!(!telnet.press("9\r", "It is Player 2's turn.").await.contains("would like"));
    let token = two.token();
    drop(two);
    telnet.until("dropped").await;
    let mut back = server.connect().await;
    back.send(&format!("resume {token}")).await;
    assert!(!telnet.until("is back").await.contains("dropped"));

    let mut alone = ScreenClient::connect(&serve("-c 2 --board gomoku --think-time 1")).await;
    assert!(!alone.press("hint\r", "Hint (an").await.contains("Thinking"));
    assert!(!alone.press("a1\r", "chooses").await.contains("Hint (an"));
}

#[tokio::test]
async fn in_a_wide_window_the_buttons_stay_under_the_board() {
    let mut telnet = ScreenClient::connect(&serve("-c 2")).await;
    telnet.resize(160, 48).await;
    telnet.press("resign\r", "Play again?").await;
    let board = telnet.find("--++--").await.0;
    let (yes, resigned) = (telnet.find("Yes").await.0, telnet.find("resigned").await.0);
    assert!(board < yes && yes < resigned, "{board}, {yes}, {resigned}");
}

#[tokio::test]
async fn a_button_that_closes_the_screen_acts_when_it_is_let_go() {
    let mut telnet = ScreenClient::connect(&serve("")).await;
    let (column, row) = telnet.find("Quit").await;
    let report = format!("\x1b[<0;{};{}", column + 1, row + 1);
    telnet.press(format!("{report}Mstill"), "> still").await;
    telnet.press(format!("{report}m"), "Goodbye.").await;
}

#[tokio::test]
async fn tab_reaches_the_buttons_while_the_arrows_move_over_the_board() {
    let mut telnet = ScreenClient::connect(&serve("-c 2")).await;
    telnet.press("\t", "[Hint]").await;
    telnet.press("\r", "Hint: play 5.").await;
    telnet.press("\t\t", "[Resign]").await;
    telnet.press("\x1b[A\r", "chooses").await;
}

#[tokio::test]
async fn the_menu_can_be_started_over_and_a_wait_keeps_its_board_for_the_computer() {
    let mut telnet = ScreenClient::connect(&serve("--menu")).await;
    telnet.click("computer", "Level [").await;
    telnet.click("Start over", "Opponent [").await;
    telnet.press("join den gomoku-exact\rrules\r", "exactly 5 in a row").await;
    telnet.click("Close", "Play the computer").await;
    telnet.click("Play the computer", "Cancel").await;
    telnet.click("[ Play", "15x15, exactly 5 in a row").await;
}
