//! Hints and reviews beyond 16 squares, in each view.

use crate::screen::ScreenClient;
use crate::support::*;

/// Player 2's third move ignores an open three.
const IGNORED_THREE: &str = "g8,g7,h8,h9,i8,o15,j8,f8,k8";

#[tokio::test]
async fn a_bot_gets_each_moves_chance_and_for_a_blunder_the_better_line() {
    let mut bot = serve("--view bot --menu").connect().await;
    bot.ask(&format!("review gomoku {IGNORED_THREE}"), "review count=9 exact=no\r\n").await;
    let blunder = bot.event("reviewed number=6 ").await;
    assert_eq!([field(&blunder, "chance"), field(&blunder, "judgement")], ["0", "blunder"]);
    assert_eq!(field(&blunder, "line").split(',').next(), Some(field(&blunder, "better")));
    assert!(!blunder.contains("lost="), "{blunder}");
    assert_eq!(bot.line().await, "reviewed number=7 player=1 square=115 chance=100");
}

#[tokio::test]
async fn a_person_gets_a_chart_and_a_screen_reader_a_sentence() {
    let mut client = serve("--menu").connect().await;
    let review = format!("review gomoku {IGNORED_THREE}");
    client.ask(&review, "Review (").await;
    insta::assert_snapshot!("chart", client.until("Game Board:").await.replace('\r', ""));
    client.until("which wins by force: ").await;
    client.ask(&format!("view spoken\n{review}"), "The chances: from move 1, ").await;
    client.until("from move 6, Player 1 had").await;
}

#[tokio::test]
async fn a_hint_says_the_chances_or_else_shows_the_win() {
    let mut client = serve("--menu --think-time 20").connect().await;
    client.ask("play gomoku basic second from h8\nhint", "your chances are about ").await;
    client.ask("play gomoku basic from g8,g7,h8,h9,i8,o15\nhint", "Hint: play ").await;
    client.until("To win, you play ").await;
    assert_eq!(client.line().await.matches(" play ").count(), 2);
}

#[tokio::test]
async fn the_screen_draws_the_better_line_and_plays_on_from_any_move() {
    let mut telnet = ScreenClient::connect(&serve("--menu")).await;
    telnet.press(&format!("review gomoku {IGNORED_THREE}\r"), " of 9: X").await;
    insta::assert_snapshot!("review_gomoku", telnet.click("-?------", "Move 6 of 9").await);
    // Left, and then down twice to "Play on".
    telnet.press("\x1b[D\x1b[B\x1b[B\r", "Your move.").await;
    telnet.press("moves\r", "Moves: g8,g7,h8,h9,i8").await;
}

#[tokio::test]
async fn in_a_room_a_review_keeps_the_chat_and_the_rematch_in_sight_and_a_retry_is_an_offer() {
    let server = serve("--menu");
    let mut telnet = ScreenClient::connect(&server).await;
    telnet.press("join den\r", "Waiting").await;
    let mut friend = server.connect().await;
    friend.ask("view bot\njoin den", "turn player=1").await;
    telnet.until("Your move.").await;
    telnet.press("5\r", "turn.").await;
    friend.until("turn player=2").await;
    friend.ask("2\nresign", "rematch").await;
    telnet.click("Review", "Move 2 of 2").await;
    friend.send("say oops").await;
    telnet.until("[Player 2] oops").await;
    let shown = telnet.press("say look\r", "[Player 1] look").await;
    assert!(shown.contains("Move 2 of 2") && shown.contains("Play again?"), "{shown}");
    telnet.click("Offer a retry", "You would like").await;
    friend.until("offer kind=board player=1 columns=3 rows=3 line=3 from=5").await;
    assert_eq!(field(&friend.ask("accept", "turn player=2").await, "you"), "2");
}
