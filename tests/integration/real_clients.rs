//! Whole games through the programs that people really use.

use crate::process::{BINARY, Process, exit_code};
use crate::screen::Viewport;
use crate::support::*;
use crate::terminal::PtyProcess;

fn port(server: &TestServer) -> String {
    server.server.address().port().to_string()
}

#[tokio::test]
#[ignore = "needs nc from netcat-openbsd, and inetutils-telnet"]
async fn nc_plays_telnet_to_the_end_and_both_exit_by_themselves() {
    let server = serve("");
    let mut nc = PtyProcess::start("nc.openbsd", ["127.0.0.1", &port(&server)]);
    nc.io.until("Waiting for an opponent...").await;
    let mut telnet = PtyProcess::start("inetutils-telnet", ["127.0.0.1", &port(&server)]);
    for (first, second) in [("1", "4"), ("2", "5")] {
        nc.io.until(PROMPT_1).await;
        nc.io.send(first).await;
        telnet.io.until(PROMPT_2).await;
        telnet.io.send(second).await;
    }
    nc.io.until(PROMPT_1).await;
    nc.io.send("3").await;
    for mut client in [nc, telnet] {
        client.io.until("Player 1 wins!").await;
        client.io.ask("n", "Goodbye.").await;
        exit_code(&mut client.child).await;
        assert!(!String::from_utf8_lossy(&client.io.received).contains("Error"));
    }
}

#[tokio::test]
#[ignore = "needs nc from netcat-openbsd"]
async fn a_game_is_piped_through_nc() {
    let server = serve("-c 2");
    let mut nc = Process::start("nc.openbsd", ["-N", "127.0.0.1", &port(&server)]);
    nc.io.send_bytes("1\n2\n4").await;
    let ended = nc.finish().await;
    assert!(ended.code == 0 && ended.output.contains("Player 2 wins!"), "{}", ended.output);
}

#[tokio::test]
#[ignore = "needs inetutils-telnet, busybox, and plink from putty-tools"]
async fn each_telnet_client_plays_a_game_by_mouse_and_gets_its_terminal_back() {
    let server = serve("-c 2");
    let port = port(&server);
    for command in [
        &["inetutils-telnet", "127.0.0.1", &port][..],
        &["busybox", "telnet", "127.0.0.1", &port],
        &["plink", "-telnet", "-P", &port, "127.0.0.1"],
    ] {
        let mut telnet = PtyProcess::start(command[0], &command[1..]);
        let mut viewport = Viewport::default();
        telnet.io.until(PROMPT_1).await;
        telnet.io.send("view screen").await;
        viewport.until(&mut telnet.io, "Your move.").await;
        for (square, reply) in
            [("   1   ", "position 5"), ("   2   ", "position 3"), ("   4   ", "Player 2 wins!")]
        {
            viewport.click(&mut telnet.io, square).await;
            viewport.until(&mut telnet.io, reply).await;
        }
        viewport.click(&mut telnet.io, " No ").await;
        viewport.until(&mut telnet.io, "Goodbye.").await;
        exit_code(&mut telnet.child).await;
        assert!(viewport.is_restored() && telnet.is_cooked(), "{command:?}");
    }
}

#[tokio::test]
#[ignore = "needs python3"]
async fn the_match_script_plays_a_level_by_its_own_rules_and_reports_both_sides_cpu() {
    let root = env!("CARGO_MANIFEST_DIR");
    let script = format!("{root}/benches/match.py");
    let flags = "basic --board 20x20x5-exact --think-time 20 --games 4 --all".split(' ');
    let args = [&script, "--build", BINARY].into_iter().chain(flags);
    let ended = Process::start("python3", args).finish().await;
    assert!(ended.output.contains("won 4, drawn 0, lost 0"), "{}{}", ended.output, ended.errors);
    assert!(ended.output.contains("CPU, ours: ") && ended.output.contains("CPU, theirs: "));
}
