//! `undo`, `draw` and `moves`.

use crate::support::*;

async fn bots(server: &TestServer, moves: &[usize]) -> [Client; 2] {
    let mut players = server.pair().await;
    play(&mut players, moves).await;
    for player in &mut players {
        player.ask("view bot", "turn player=").await;
        player.line().await;
    }
    players
}

#[tokio::test]
async fn against_the_computer_undo_takes_back_a_move_and_its_reply_but_not_the_opening() {
    let mut bot = serve("-c 2 --view bot").connect().await;
    bot.ask("play computer from 1,5\n2\nmoves", "moves list=1,5,2,3\r\n").await;
    bot.send("undo").await;
    bot.expect("undone player=1\r\nstart game=2 you=1").await;
    assert_eq!(bot.event("turn").await, "turn player=1 board=X...O....");
    assert_eq!(bot.refused("undo").await, "no_undo");
    assert_eq!(bot.refused("draw").await, "no_draw");
    bot.ask("play computer second", "turn player=2 board=....X....\r\n").await;
    assert_eq!(bot.refused("undo").await, "no_undo");
}

#[tokio::test]
async fn undo_reopens_a_game_that_ended_on_the_board_and_corrects_the_score() {
    let mut bot = serve("-c 2 --view bot").connect().await;
    bot.ask("1\n2\n4", "score you=0 opponent=1 draws=0\r\nrematch\r\n").await;
    bot.ask("undo", "turn player=1 board=XXO.O....\r\n").await;
    assert_eq!(bot.refused("review").await, "no_review");
    bot.ask("resign", "score you=0 opponent=1 draws=0\r\nrematch\r\n").await;
    assert_eq!(bot.refused("undo").await, "no_undo");
    bot.ask("play\nhistory", "moves list=1,5,2,3\r\n").await;
}

#[tokio::test]
async fn between_people_undo_needs_both_and_the_game_still_counts_with_a_fresh_clock() {
    let server = serve("");
    let [mut one, mut two] = bots(&server, &[5, 1]).await;
    skip_seconds(100).await;
    one.ask("undo", "offer kind=undo player=1\r\n").await;
    assert_eq!(one.refused("undo").await, "already_offered");
    two.expect("offer kind=undo player=1\r\n").await;
    two.send("undo").await;
    for player in [&mut one, &mut two] {
        player.expect("undone player=1\r\n").await;
        assert_eq!(player.event("turn").await, "turn player=1 board=.........");
    }
    assert_eq!(two.refused("undo").await, "no_undo");
    skip_seconds(100).await;
    assert_eq!(one.refused("play").await, "in_game");
    one.send("quit").await;
    two.expect("end winner=2 reason=left\r\n").await;
}

#[tokio::test]
async fn an_offer_lapses_with_the_others_move_and_a_draw_needs_both() {
    let server = serve("");
    let [mut one, mut two] = bots(&server, &[5, 1]).await;
    two.ask("draw", "offer kind=draw player=2\r\n").await;
    one.ask("9", "turn player=2").await;
    two.until("turn player=2").await;
    two.ask("draw", "offer kind=draw player=2\r\n").await;
    one.ask("view text", "Player 2 would like a draw. To agree, type: draw\r\n").await;
    one.ask("moves", "Moves: 5,1,9\r\n").await;
    one.ask("draw", "The game is a draw.\r\nScore: you 0, opponent 0, draws 1.").await;
    two.expect("end winner=none reason=draw agreed=yes\r\n").await;
}
