//! The server as a Unix service: signals, the log, and running out of descriptors.

use rustix::process::Signal;

use crate::process::{BINARY, Process, exit_code};
use crate::support::*;
use crate::terminal::signal;

/// The server, started by a shell after `prelude`.
fn after(prelude: &str, flags: &str) -> Process {
    Process::start("sh", ["-c", &format!("{prelude}; exec \"$0\" {LOOPBACK} {flags}"), BINARY])
}

#[tokio::test]
async fn on_a_signal_everyone_is_told_and_it_exits_0_even_in_mid_search() {
    for stop in [Signal::INT, Signal::TERM, Signal::HUP, Signal::QUIT] {
        let mut server = Process::server("-c 2 -a --board 15x15 --think-time 3600000");
        let address = server.address().await;
        server.io.expect(format!("To play, run: nc 127.0.0.1 {}\n", address.port())).await;
        let mut client = Client::connect(address).await;
        client.ask("h8", "It is Player 2's turn.\r\n").await;
        signal(&server.child, stop);
        client.expect("The server is shutting down. Goodbye.\r\n").await;
        assert_eq!(exit_code(&mut server.child).await, 0);
    }
}

#[tokio::test]
async fn under_nohup_a_hangup_stops_nothing() {
    let mut server = after("trap '' HUP", "-c 2");
    let address = server.address().await;
    signal(&server.child, Signal::HUP);
    for _ in 0..20 {
        Client::connect(address).await.ask("5", "Player 2 chooses").await;
    }
}

/// The log of a game in a room with chat, and of one refusal by a limit.
async fn log_of_a_game(prelude: &str) -> (String, String) {
    let mut server = after(prelude, "--menu --max-connections 2");
    let address = server.address().await;
    let mut players = [Client::connect(address).await, Client::connect(address).await];
    players[0].ask("join hideout", WAITING).await;
    players[1].ask("join hideout\nsay psst", "psst").await;
    play(&mut players, &[5, 1]).await;
    players[0].ask("resign", AGAIN).await;
    Client::connect(address).await.rest().await;
    let token = players[0].token();
    drop(players);
    signal(&server.child, Signal::TERM);
    (server.finish().await.errors, token)
}

#[tokio::test]
async fn the_log_has_a_line_for_each_game_and_each_limit_and_no_secret() {
    let (log, token) = log_of_a_game("true").await;
    let lines: Vec<&str> = log.lines().collect();
    let [first, lines @ .., last] = &lines[..] else { panic!("{log}") };
    assert_eq!(lines.len(), 2, "{log}");
    let started = concat!(" started version=", env!("CARGO_PKG_VERSION"), " address=127.0.0.1:");
    assert!(first.contains(started) && first.contains(" max_connections=2 "), "{log}");
    assert!(last.ends_with(" stopped signal=SIGTERM games=0"), "{log}");
    assert!(
        lines[0].ends_with(
            "game over game=1 board=3x3x3 computer=false moves=2 winner=2 reason=resigned"
        ),
        "{log}"
    );
    assert!(lines[1].ends_with("refused address=127.0.0.1 limit=server_full"), "{log}");
    assert!(["hideout", "psst", &token].iter().all(|secret| !log.contains(secret)));

    assert_eq!(log_of_a_game("export RUST_LOG=warn").await.0.lines().count(), 1);
    assert_eq!(log_of_a_game("export RUST_LOG=off").await.0, "");
}

#[tokio::test]
async fn a_log_that_nobody_reads_neither_stalls_the_server_nor_its_exit() {
    let mut server = Process::server("-c 2 --view bot");
    let mut bot = Client::connect(server.address().await).await;
    // The first thousand lines alone are more than a pipe holds.
    for _ in 0..3000 {
        bot.ask("resign\ny", "rematch").await;
    }
    signal(&server.child, Signal::TERM);
    assert_eq!(exit_code(&mut server.child).await, 0);
}

#[tokio::test]
async fn out_of_descriptors_it_keeps_serving_and_accepts_again_later() {
    let mut server = after("ulimit -n 40", "-c 2 --max-connections 1000");
    let address = server.address().await;
    let mut clients = Vec::new();
    for _ in 0..50 {
        clients.push(Client::connect(address).await);
    }
    let mut log =
        Client::over(tokio::io::join(server.child.stderr.take().unwrap(), tokio::io::sink()));
    log.until("cannot accept").await;
    clients[0].ask("5", "Player 2 chooses").await;
    let mut last = clients.pop().unwrap();
    drop(clients);
    last.until(PROMPT_1).await;
}

#[tokio::test]
async fn by_default_it_is_full_before_it_is_out_of_descriptors() {
    let mut server = after("ulimit -n 100", "-c 2 --max-per-address 0");
    let address = server.address().await;
    let mut clients = Vec::new();
    for _ in 0..120 {
        clients.push(Client::connect(address).await);
    }
    clients[0].until(PROMPT_1).await;
    clients[119].until("The server is full.").await;
}

#[tokio::test]
async fn a_limit_on_file_size_stops_no_game_and_leaves_whole_rows() {
    let path = format!("{}/size-limit.csv", env!("CARGO_TARGET_TMPDIR"));
    let _ = std::fs::remove_file(&path);
    let flags = format!("--tournament 0 --with basic,basic --games 200 --results '{path}'");
    let ended = after("ulimit -f 2", &flags).finish().await;
    assert_eq!(ended.code, 1);
    assert!(ended.output.contains("Final standings"), "{}", ended.output);
    assert!(ended.errors.contains("is incomplete"), "{}", ended.errors);
    let file = std::fs::read_to_string(path).unwrap();
    assert!(file.ends_with('\n') && (2..200).contains(&file.lines().count()), "{file}");
}

#[tokio::test]
async fn a_log_level_that_is_not_understood_is_said_and_the_log_goes_on() {
    for value in ["warning", "verbose", "hyper=debug", "tictactoe=warning"] {
        let (log, _) = log_of_a_game(&format!("export RUST_LOG={value}")).await;
        assert!(log.starts_with(&format!("RUST_LOG={value:?} is ignored: ")), "{log}");
        assert!(log.contains(" game over "), "{log}");
    }
    for value in ["' WARN, '", "tictactoe=warn"] {
        let (log, _) = log_of_a_game(&format!("export RUST_LOG={value}")).await;
        assert!(log.lines().count() == 1 && log.contains("server_full"), "{log}");
    }
}
