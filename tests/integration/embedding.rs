//! The server as a library.

use std::time::Duration;

use tictactoe::{Config, Level, Opponent, Server, ViewKind};

use crate::support::*;

fn on_loopback() -> Config {
    let mut config = Config::default();
    config.bind = Some("127.0.0.1".into());
    config.port = 0;
    config
}

#[tokio::test]
async fn a_config_sets_up_a_server_as_the_flags_would() {
    let mut config = on_loopback();
    config.opponent = Opponent::ComputerFirst;
    config.level = Level::Advanced;
    config.board = "4x3".parse().unwrap();
    config.view = ViewKind::Bot;
    let server = Server::new(config).unwrap();
    let start = "start game=1 you=2 mark=O columns=4 rows=3 line=3 computer1=advanced";
    server
        .run(async { drop(Client::connect(server.address()).await.until(start).await) })
        .await
        .unwrap();
}

#[tokio::test]
async fn a_config_that_makes_no_sense_is_refused() {
    let mut book = on_loopback();
    let mut endless = on_loopback();
    book.level = Level::Book;
    book.board = "4x4".parse().unwrap();
    endless.grace = Duration::MAX;
    for (config, cause) in [(book, "3x3 board only"), (endless, "over a year")] {
        assert!(Server::new(config).err().unwrap().to_string().contains(cause));
    }
}

#[tokio::test]
async fn the_load_counts_connections_games_and_the_lobbys_entries() {
    let server = serve("");
    let _players = server.pair().await;
    let _lone = server.connect_until(WAITING).await;
    let load = server.server.load();
    // One queue, two tokens and a listed game.
    assert_eq!((load.connections, load.games, load.lobby_entries), (3, 1, 4));
}

#[test]
fn dropping_the_runtime_in_mid_tournament_does_not_hang() {
    let (done, is_done) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let _silent = runtime.block_on(async {
            let server =
                serve("--tournament 1 --with basic,basic --games 1 --pace 100 --move-time 1");
            let mut silent = server.connect().await;
            silent.until("ran out of time").await;
            silent
        });
        drop(runtime);
        done.send(()).unwrap();
    });
    assert!(is_done.recv_timeout(PATIENCE).is_ok());
}

#[tokio::test]
async fn games_between_computers_do_not_hold_up_people() {
    let server = serve("--tournament 0 --with basic,basic,basic,basic --board 19x19 --games 1000");
    let mut visitor = server.connect().await;
    // The test and the server share one thread, so this counts games and not milliseconds.
    visitor.until("Round 1 of 3: ").await;
    let played: u32 = visitor.until(" ").await.trim().parse().unwrap();
    assert!(played < 20, "{played} games were played before the greeting");
    visitor.ask("who", " connected: ").await;
    let games = String::from_utf8_lossy(&visitor.received).matches("watching game").count();
    assert!(games < 10, "{games} games were shown before the answer");
}

#[cfg(unix)]
#[tokio::test]
async fn run_fails_if_a_file_of_the_tournament_could_not_be_written() {
    let folder = format!("{}/vanishing", env!("CARGO_TARGET_TMPDIR"));
    std::fs::create_dir_all(&folder).unwrap();
    let flags = format!("{LOOPBACK} --tournament 0 --with basic,book --standings");
    let server =
        Server::bind(flags.split(' ').chain([&*format!("{folder}/standings.csv")])).unwrap();
    std::fs::remove_dir_all(folder).unwrap();
    let error = server.run(std::future::pending()).await.unwrap_err();
    assert!(error.to_string().contains("standings.csv"), "{error}");
}

#[cfg(unix)]
#[tokio::test]
async fn a_server_leaves_the_open_file_limit_alone() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    // Other tests share this limit, so it is lowered by as little as can be seen.
    let before = getrlimit(Resource::Nofile);
    let lowered = Rlimit { current: before.current.map(|files| files - 1), ..before };
    setrlimit(Resource::Nofile, lowered).unwrap();
    let _server = Server::new(on_loopback()).unwrap();
    assert_eq!(getrlimit(Resource::Nofile), lowered);
}
