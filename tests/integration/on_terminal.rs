//! `--local` and `--connect` on a Unix terminal, and its state after each way out.

use rustix::process::Signal;

use crate::connecting::Relay;
use crate::process::{BINARY, Process, exit_code};
use crate::screen::Viewport;
use crate::support::*;
use crate::terminal::{PtyProcess, hang, signal, until_stopped};

#[tokio::test]
async fn a_signal_ends_it_though_it_is_waiting_for_input() {
    let mut process = Process::tictactoe("--local");
    process.io.until(PROMPT_1).await;
    signal(&process.child, Signal::INT);
    process.io.until("Goodbye.\n").await;
    assert_eq!(exit_code(&mut process.child).await, 0);
}

#[tokio::test]
async fn the_screen_takes_clicks_and_gives_the_terminal_back_on_every_way_out() {
    for (keys, code) in [("quit\r", 0), ("\x03", 0), ("\x04", 1), ("view text\rquit\r", 0), ("", 0)]
    {
        let mut program = PtyProcess::start(BINARY, ["--local", "--view", "screen"]);
        let mut viewport = Viewport::default();
        viewport.click(&mut program.io, " 7 ").await;
        viewport.until(&mut program.io, "Player 2's move.").await;
        assert!(!program.is_cooked());
        match keys {
            "" => signal(&program.child, Signal::TERM),
            _ => program.io.send_bytes(keys).await,
        }
        viewport.until(&mut program.io, "Goodbye.").await;
        assert_eq!(exit_code(&mut program.child).await, code, "{keys:?}");
        assert!(program.is_cooked() && viewport.is_restored(), "{keys:?}");
    }
}

#[tokio::test]
async fn after_fg_the_screen_is_raw_and_drawn_again_and_a_hangup_or_quit_restores_it() {
    for stop in [Signal::HUP, Signal::QUIT] {
        let mut program = PtyProcess::start(BINARY, ["--local", "--view", "screen"]);
        program.io.until("Player 1's move.").await;
        program.cook();
        signal(&program.child, Signal::CONT);
        program.io.until("\x1b[2J").await;
        assert!(!program.is_cooked());
        signal(&program.child, stop);
        let mut viewport = Viewport::default();
        viewport.until(&mut program.io, "Goodbye.").await;
        assert_eq!(exit_code(&mut program.child).await, 0);
        assert!(program.is_cooked() && viewport.is_restored());
    }
}

#[tokio::test]
async fn control_z_gives_the_terminal_back_and_fg_brings_back_the_screen_and_the_mouse() {
    let server = serve("-c 2");
    let address = server.server.address().to_string();
    for flags in [&["--local", "-c", "2", "--view", "screen"][..], &["--connect", &address]] {
        let mut program = PtyProcess::start(BINARY, flags);
        let mut viewport = Viewport::default();
        viewport.until(&mut program.io, "Your move.").await;
        program.io.send_bytes("\x1a").await;
        program.io.until("\x1b[?1049l").await;
        assert_eq!(until_stopped(&program.child), Signal::TSTP.as_raw());
        viewport.until(&mut program.io, "").await;
        assert!(program.is_cooked() && viewport.is_restored(), "{flags:?}");
        signal(&program.child, Signal::CONT);
        viewport.until(&mut program.io, "Your move.").await;
        assert!(!program.is_cooked() && viewport.takes_clicks(), "{flags:?}");
        viewport.click(&mut program.io, " 7 ").await;
        viewport.until(&mut program.io, "Player 2 chooses").await;
    }
}

#[tokio::test]
async fn no_color_and_a_dumb_terminal_are_honoured() {
    for (setting, answer) in [("NO_COLOR=1", "Your move."), ("TERM=dumb", "needs a terminal")] {
        let mut program =
            PtyProcess::start("env", [setting, BINARY, "--local", "-c", "1", "--view", "color"]);
        program.io.until("   |(X)|").await;
        program.io.ask("view screen", answer).await;
        let shown = String::from_utf8_lossy(&program.io.received);
        let mut finals = shown
            .split('\x1b')
            .skip(1)
            .filter_map(|sequence| sequence.chars().find(char::is_ascii_alphabetic));
        assert!(finals.all(|last| last != 'm' && setting == "NO_COLOR=1"), "{shown}");
    }
}

/// The client as Player 1 through a relay, and its opponent, after a click on 5 and the move 1.
async fn in_game(server: &TestServer) -> (Relay, PtyProcess, Viewport, Client) {
    let relay = Relay::to(server).await;
    let mut program = PtyProcess::start(BINARY, ["--connect", &relay.address]);
    let mut viewport = Viewport::default();
    viewport.until(&mut program.io, "Waiting for an opponent").await;
    let mut other = server.connect().await;
    viewport.until(&mut program.io, "Your move.").await;
    viewport.click(&mut program.io, "[5]").await;
    other.until(PROMPT_2).await;
    other.send("1").await;
    viewport.until(&mut program.io, "chooses position 1").await;
    (relay, program, viewport, other)
}

#[tokio::test]
async fn the_client_plays_by_mouse_and_resumes_by_itself_after_a_cut() {
    let server = serve("");
    let (relay, mut program, mut viewport, mut other) = in_game(&server).await;
    assert!(!String::from_utf8_lossy(&program.io.received).contains("Welcome"));
    for (square, reply) in [("9", "2"), ("3", "4")] {
        relay.set_open(false);
        viewport.until(&mut program.io, "Trying to resume your seat").await;
        other.until("Player 1's connection dropped.").await;
        relay.set_open(true);
        other.until("Player 1 is back.").await;
        viewport.until(&mut program.io, "TIC-TAC-TOE").await;
        viewport.click(&mut program.io, &format!("    {square}")).await;
        other.until(&format!("Player 1 chooses position {square}")).await;
        other.send(reply).await;
        viewport.until(&mut program.io, &format!("chooses position {reply}")).await;
    }
    viewport.click(&mut program.io, "    7").await;
    viewport.click(&mut program.io, " No ").await;
    viewport.until(&mut program.io, "Goodbye.").await;
    assert_eq!(exit_code(&mut program.child).await, 0);
    assert!(viewport.text().contains("Player 1 wins!") && viewport.is_restored());
}

#[tokio::test]
async fn the_client_gives_the_terminal_back_on_every_way_out() {
    const HELD: &str = "Your seat is held for now.";
    for (way_out, code, last_words) in [
        ("quit\r", 0, "Goodbye."),
        ("\x03\x03", 0, "Goodbye."),
        ("\x04", 0, HELD),
        ("view text\rview screen\rview text\rquit\r", 0, "Goodbye."),
        ("TERM", 0, HELD),
        ("HUP", 0, HELD),
        ("shutdown", 0, "shutting down. Goodbye."),
        ("cut", 1, "cannot be resumed"),
        ("cut, and Ctrl-C", 1, "you stopped resuming"),
    ] {
        let server = serve(if way_out == "cut" { "--grace 1" } else { "" });
        let (relay, mut program, mut viewport, _other) = in_game(&server).await;
        assert!(!program.is_cooked());
        match way_out {
            "TERM" => signal(&program.child, Signal::TERM),
            "HUP" => signal(&program.child, Signal::HUP),
            "shutdown" => server.shut_down(),
            "cut" => relay.set_open(false),
            "cut, and Ctrl-C" => {
                relay.set_open(false);
                viewport.until(&mut program.io, "Trying to resume").await;
                program.io.send_bytes("\x03").await;
            }
            keys => program.io.send_bytes(keys).await,
        }
        viewport.until(&mut program.io, last_words).await;
        assert_eq!(exit_code(&mut program.child).await, code, "{way_out:?}");
        assert!(program.is_cooked() && viewport.is_restored(), "{way_out:?}");
        if last_words == HELD || way_out == "cut, and Ctrl-C" {
            viewport.until(&mut program.io, "and type:").await;
            program.io.until("and type:\r\n").await;
            let command = program.io.line().await;
            server.connect().await.ask(&command, PROMPT_1).await;
        }
    }
}

#[tokio::test]
async fn control_c_leaves_the_client_though_the_server_has_hung() {
    let mut server = Process::server("-c 2");
    let mut program = PtyProcess::start(BINARY, ["--connect", &server.address().await.to_string()]);
    let mut viewport = Viewport::default();
    viewport.until(&mut program.io, "Your move.").await;
    hang(&server.child);
    program.io.send_bytes("\x03").await;
    viewport.until(&mut program.io, "the connection was lost").await;
    assert_eq!(exit_code(&mut program.child).await, 1);
    assert!(program.is_cooked() && viewport.is_restored());
}

#[tokio::test]
async fn the_client_shows_the_result_of_a_game_that_ended_while_it_was_cut_off() {
    let server = serve("");
    let (relay, mut program, mut viewport, mut other) = in_game(&server).await;
    relay.set_open(false);
    other.until("Player 1's connection dropped.").await;
    other.ask("resign", AGAIN).await;
    relay.set_open(true);
    viewport.until(&mut program.io, "Player 1 wins!").await;
    viewport.click(&mut program.io, "Quit").await;
    assert_eq!(exit_code(&mut program.child).await, 0);
}

#[tokio::test]
async fn a_sigtstp_from_outside_gives_the_terminal_back_and_fg_sets_every_mode_again() {
    let mut program = PtyProcess::start(BINARY, ["--local", "--view", "screen"]);
    let mut viewport = Viewport::default();
    viewport.until(&mut program.io, "Player 1's move.").await;
    signal(&program.child, Signal::TSTP);
    program.io.until("\x1b[?1049l").await;
    until_stopped(&program.child);
    assert!(program.is_cooked());
    for stop in [Signal::STOP, Signal::TSTP] {
        signal(&program.child, Signal::CONT);
        program.io.until("\x1b[?2004h").await;
        program.io.until("Player 1's move.").await;
        assert!(!program.is_cooked());
        signal(&program.child, stop);
        until_stopped(&program.child);
    }
}

#[tokio::test]
async fn a_busy_screen_does_not_take_the_terminal_back_between_a_sigtstp_and_the_stop() {
    for _ in 0..30 {
        let mut program = PtyProcess::start(BINARY, ["--local", "--view", "screen"]);
        program.io.until("Player 1's move.").await;
        program.io.send_bytes("\x1b[C\x1b[D".repeat(100)).await;
        program.io.until("\x1b[").await;
        signal(&program.child, Signal::TSTP);
        program.io.until("\x1b[?1049l").await;
        until_stopped(&program.child);
        assert!(program.is_cooked());
    }
}

#[tokio::test]
#[ignore = "needs bash and setsid"]
async fn kill_ends_a_client_that_has_been_suspended() {
    let server = serve("-c 2");
    let address = server.server.address();
    for flags in ["--local -c 2".into(), format!("--connect {address}")] {
        for (view, prompt) in [("screen", "Your move."), ("text", "please enter a move")] {
            let mut shell =
                PtyProcess::start("setsid", ["--wait", "--ctty", "bash", "--norc", "-i"]);
            shell.io.send(&format!("set -b; '{BINARY}' {flags} --view {view}")).await;
            shell.io.until(prompt).await;
            shell.io.send_bytes("\x1a").await;
            shell.io.until("Stopped").await;
            shell.io.ask("kill %1", "Done").await;
            shell.io.send("exit").await;
            assert_eq!(exit_code(&mut shell.child).await, 0);
        }
    }
}

#[tokio::test]
async fn a_click_that_is_still_on_its_way_when_the_screen_closes_does_not_reach_the_shell() {
    let mut program = PtyProcess::start(BINARY, ["--local", "--view", "screen"]);
    let mut viewport = Viewport::default();
    program.io.send_bytes("resign\r").await;
    viewport.click(&mut program.io, " No ").await;
    program.io.until("\x1b[5n").await;
    assert!(!program.is_cooked());
    program.io.send_bytes("\x1b[<0;40;22M\x1b[<0;40;22m\x1b[0n").await;
    assert_eq!(exit_code(&mut program.child).await, 0);
    assert!(program.is_cooked() && program.unread_input() == 0);
}
