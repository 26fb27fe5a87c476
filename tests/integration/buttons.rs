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
    telnet.click("[        easy", "Your move.").await;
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
