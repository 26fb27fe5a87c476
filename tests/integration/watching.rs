//! Listing public games, and watching them.

use crate::limits::connect_narrow;
use crate::support::*;

pub async fn watcher(server: &TestServer) -> Client {
    let mut watcher = server.connect().await;
    watcher.ask("watch", "'s turn.\r\n").await;
    watcher
}

#[tokio::test]
async fn a_late_watcher_sees_the_present_board_follows_the_rematch_and_is_told_when_it_is_over() {
    let server = serve("");
    let [mut one, mut two] = server.pair_in_game().await;
    one.ask("name Ada", "Ada").await;
    let mut watcher = server.connect().await;
    watcher.ask("games", "Game 1: Player 1 (Ada) v Player 2, 3x3, 0 watching\r\n").await;
    watcher
        .ask("watch 1", "You are watching game 1.\r\nPlayer 1 (Ada) is X; Player 2 is O.\r\n")
        .await;
    watcher.until(" O |   |          1 | 2 | 3\r\n-----------      -----------\r\n   | X |").await;
    watcher.ask("9", "Error: you are only watching").await;

    one.ask("resign\ny", "You are ready").await;
    two.send("y").await;
    watcher.until("Player 2 wins!").await;
    watcher.until("Player 1 is X; Player 2 (Ada) is O.").await;
    drop((one, two));
    watcher.until("The players have gone").await;
    watcher.ask("games", "No public games").await;
    server.until_load(|load| load.lobby_entries == 0).await;
}

#[tokio::test]
async fn games_lists_the_newest_twenty_and_watch_takes_the_newest() {
    let server = serve("");
    let mut pairs = Vec::new();
    for _ in 0..21 {
        pairs.push(server.pair().await);
    }
    let mut bot = server.connect().await;
    bot.ask("view bot\ngames", "games count=20 total=21\r\n").await;
    for id in (2..=21).rev() {
        assert_eq!(field(&bot.line().await, "game"), id.to_string());
    }
    bot.ask("watch", "start game=21 you=none").await;
}

#[tokio::test]
async fn the_fifty_first_watcher_is_refused_until_one_has_gone() {
    let server = serve("");
    let _players = server.pair_in_game().await;
    let mut watchers = Vec::new();
    for _ in 0..50 {
        watchers.push(watcher(&server).await);
    }
    let mut extra = server.connect().await;
    extra.ask("watch", "Error: that game has all the watchers").await;
    // A clean close looks like a watcher with no input, until the server writes to it.
    watchers.pop();
    server.until_load(|load| load.connections == 52).await;
    extra.ask("watch", "You are watching").await;
}

#[tokio::test]
async fn a_watcher_whose_input_has_ended_watches_until_the_players_go() {
    let server = serve("");
    let [mut one, two] = server.pair_in_game().await;
    let mut watcher = server.connect().await;
    watcher.send("view bot\nwatch").await;
    watcher.end_input().await;
    watcher.until("ping\r\n").await;
    skip_seconds(5).await;
    one.send("9\nquit").await;
    let seen = watcher.rest().await;
    assert!(
        seen.starts_with("move player=1 square=9")
            && seen.ends_with("closed\r\nidle\r\nbye reason=end_of_input\r\n"),
        "{seen}"
    );
    drop(two);
}

#[tokio::test]
async fn a_stalled_watcher_delays_nobody_and_then_skips_to_the_present() {
    let server = serve("--board 19x19");
    let mut players =
        [server.connect_until(WAITING).await, server.connect_until("turn.\r\n").await];
    players[0].until("(1-361): ").await;
    let mut stalled = connect_narrow(&server).await;
    stalled.ask("watch", "You are watching").await;
    // In each row the marks alternate in pairs, so nobody gets five.
    let row = |row: usize| {
        (0..4).flat_map(move |block| {
            [0, 2, 1, 3].map(|at| 19 * row + 4 * block + (at + 2 * row) % 4 + 1)
        })
    };
    play(&mut players, &(0..19).flat_map(row).collect::<Vec<_>>()).await;
    players[0].ask("games", ", 1 watching").await;
    stalled.until("some messages were left out.\r\nYou are watching game 1.").await;
    assert_eq!(stalled.until("turn.").await.matches('X').count(), 1 + 152);
}

#[tokio::test]
async fn a_watcher_that_ends_its_input_and_later_vanishes_gives_up_its_place() {
    let server = serve("--move-time 0");
    let _players = server.pair_in_game().await;
    let mut watcher = server.connect().await;
    watcher.ask("view bot\nwatch", "turn player=1").await;
    watcher.end_input().await;
    watcher.until("ping\r\n").await;
    // It outlasts the check that follows each ping.
    let next_ping = async { watcher.until("ping\r\n").await };
    tokio::select! { _ = next_ping => {}, () = hurry_time() => {} }
    drop(watcher);
    tokio::select! { () = server.until_load(|load| load.connections == 2) => {}, () = hurry_time() => {} }
}

/// Has time run a hundred times as fast, for ever.
async fn hurry_time() {
    loop {
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        skip_seconds(1).await;
    }
}
