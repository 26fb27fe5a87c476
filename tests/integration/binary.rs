//! The server as a process: its flags, and its exit codes.

use crate::process::Process;
use crate::support::*;

/// Windows has its own words for it, in the user's language.
const IN_USE: &str = if cfg!(windows) { "10048" } else { "in use" };

#[tokio::test]
async fn illegal_usage_names_the_cause_shows_the_usage_and_exits_2() {
    for (flags, cause) in [
        ("-a", "-a needs -c"),
        ("--level book", "--level needs -c"),
        ("-c 3", "choose 1 or 2"),
        ("-c 1 -c 2", "multiple times"),
        ("-c -a --level basic", "conflicts"),
        ("-c --level book --board 4x4", "3x3 board only"),
        ("-c --level", "a value is required"),
        ("-c --menu", "conflicts"),
        ("--frobnicate", "--frobnicate"),
        ("extra", "extra"),
        ("--local --port 1", "cannot be used with"),
        ("--local --max-per-address 5", "cannot be used with"),
        ("--local --move-time 5", "cannot be used with"),
        ("--connect -c 2", "cannot be used with"),
        ("--connect --local", "cannot be used with"),
        ("--connect localhost:telnet", "the port is a number"),
        ("--port 70000", "70000"),
        ("--board 21x3", "3 to 20"),
        ("--board 4x4-exact", "only five in a row"),
        ("--view 3d", "choose text"),
        ("--grace 99999999999999", "--grace"),
        ("--tournament 1", "at least two entrants"),
        ("--tournament 0 --with basic", "at least two entrants"),
        ("--tournament 2 -c 2", "cannot be used with"),
        ("--tournament 2 --local", "cannot be used with"),
        ("--tournament 2 --move-time 0", "might never end"),
        ("--tournament 2 --with book --board 4x4", "3x3 board only"),
        ("--tournament 2 --with basic,best", "choose easy"),
        ("--tournament 2 --games 0", "--games"),
        ("--tournament 9 --max-connections 8", "no room"),
        ("--games 4", "--tournament"),
        ("--gomocup --port 1", "cannot be used with"),
        ("--gomocup --level book", "3x3 board only"),
        ("--review x --view screen", "choose text"),
        ("--results x.csv", "--tournament"),
        ("--pace 100", "--pace needs"),
        ("--local --drain 5", "cannot be used with"),
        ("--max-connections 0", "--max-connections"),
    ] {
        let ended = Process::tictactoe(flags).finish().await;
        assert_eq!((ended.code, &*ended.output), (2, ""), "{flags}");
        assert!(ended.errors.contains(cause), "{flags}: {}", ended.errors);
        assert!(
            ended.errors.contains("\nUsage: tictactoe [-c [1|2] [-a]]"),
            "{flags}: {}",
            ended.errors
        );
    }
}

#[tokio::test]
async fn help_is_grouped_with_examples_and_the_version_is_the_crates() {
    let help = Process::tictactoe("--help").finish().await;
    assert_eq!(help.code, 0);
    for heading in ["Opponent:", "Game:", "Network:", "Limits:", "Examples:"] {
        assert!(help.output.lines().any(|line| line == heading), "{}", help.output);
    }
    assert!(help.output.lines().all(|line| line.len() <= 80), "{}", help.output);
    let version = Process::tictactoe("--version").finish().await.output;
    assert_eq!(version, concat!("tictactoe ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[tokio::test]
async fn a_port_in_use_or_a_bad_address_is_one_line_with_the_flag_to_change() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let in_use = format!("--bind 127.0.0.1 --port {}", taken.local_addr().unwrap().port());
    for (flags, cause, flag) in
        [(&*in_use, IN_USE, "--port"), ("--bind 127.0.0.1:80", "not an IP address", "--bind")]
    {
        let ended = Process::tictactoe(flags).finish().await;
        assert_eq!((ended.code, ended.errors.lines().count()), (1, 1), "{}", ended.errors);
        assert!(ended.errors.contains(cause) && ended.errors.contains(flag), "{}", ended.errors);
    }
}

#[tokio::test]
async fn the_binary_serves_and_says_how_to_reach_it() {
    let mut server = Process::server("-c 2");
    let address = server.address().await;
    server.io.until(&format!("tictactoe --connect {address}\n")).await;
    Client::connect(address).await.ask("1", "Player 2 chooses position 5").await;
}
