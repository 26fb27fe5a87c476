//! The process around the game: its runtime, signals, first lines and exit code.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::process::ExitCode;

use tokio::runtime;

use crate::cli::{Flags, Mode};
use crate::server::Server;
use crate::{console, logging, os};

/// Runs the `tictactoe` program with this process's arguments.
pub fn main() -> ExitCode {
    let mode = Flags::read(std::env::args_os().skip(1)).unwrap_or_else(|usage| usage.exit());
    match run(mode) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "tictactoe: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(mode: Mode) -> io::Result<()> {
    // Searches have threads of their own. For the rest one is plenty, and with more, each game's
    // tasks keep moving between cores, which adds a tenth to the cost of a move.
    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        let shutdown = os::stop_signal()?;
        let server = match mode {
            Mode::Connect(address, view) => return console::connect(address, view, shutdown).await,
            Mode::Play(config) if !config.network => return console::play(config, shutdown).await,
            Mode::Play(config) => Server::new(config)?,
        };
        let log = logging::start();
        announce(server.address());
        let second_signal = async {
            if let Ok(signal) = os::stop_signal() {
                signal.await;
            }
        };
        server.run_until(shutdown, second_signal).await;
        log.finish();
        Ok(())
    });
    // A write to a stuck standard output would hold up an ordinary shutdown for ever.
    runtime.shutdown_background();
    result
}

fn announce(address: SocketAddr) {
    let host =
        if address.ip().is_unspecified() { "localhost".into() } else { address.ip().to_string() };
    let (port, target) =
        (address.port(), if host.contains(':') { format!("[{host}]") } else { host.clone() });
    // Nobody has to be reading, so an error is no reason to stop.
    let _ = writeln!(
        io::stdout(),
        "Listening on {address}\nTo play, run: nc {host} {port}\n\
        Or, with the mouse: tictactoe --connect {target}:{port}"
    );
}
