//! The process around the game: its runtime, signals, first lines and exit code.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::process::ExitCode;

use tokio::runtime;
use tracing::Level;

use crate::cli::{Flags, RunMode};
use crate::config::{Config, TournamentConfig};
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

fn run(mode: RunMode) -> io::Result<()> {
    // Searches have threads of their own. For the rest one is plenty, and with more, each game's
    // tasks keep moving between cores, which adds a tenth to the cost of a move.
    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        let shutdown = os::stop_signal()?;
        match mode {
            RunMode::Connect(address, view) => console::connect(address, view, shutdown).await,
            RunMode::Play(config) if !config.network => console::play(*config, shutdown).await,
            RunMode::Play(config) => serve(*config, shutdown).await,
        }
    });
    // A write to a stuck standard output would hold up an ordinary shutdown for ever.
    runtime.shutdown_background();
    result
}

async fn serve(config: Config, shutdown: impl Future<Output = ()>) -> io::Result<()> {
    let terms = config.tournament.clone();
    let server = Server::new(config)?;
    // A line for each game would bury a tournament's own.
    let log = logging::start(if terms.is_some() { Level::WARN } else { Level::INFO });
    // Nobody has to be reading, so an error is no reason to stop.
    let _ = writeln!(io::stdout(), "{}", announcement(server.address(), terms.as_ref()));
    let mut result = Ok(());
    match terms {
        Some(_) => result = console::organise(&server, shutdown).await,
        None => server.run_until(shutdown, os::another_stop_signal()).await,
    }
    log.finish();
    result
}

fn announcement(address: SocketAddr, terms: Option<&TournamentConfig>) -> String {
    let host =
        if address.ip().is_unspecified() { "localhost".into() } else { address.ip().to_string() };
    let (port, target) =
        (address.port(), if host.contains(':') { format!("[{host}]") } else { host.clone() });
    let client = format!("tictactoe --connect {target}:{port}");
    let advice = match terms.map(|terms| terms.entrants) {
        None => format!("To play, run: nc {host} {port}\nOr, with the mouse: {client}"),
        Some(entrants) => {
            let start = entrants.map_or("Press Enter to start.".into(), |count| {
                format!("It starts when there are {count}.")
            });
            format!(
                "A projector goes first: {client}, and type: watch\n\
                Every other connection is an entrant. {start}"
            )
        }
    };
    format!("Listening on {address}\n{advice}")
}
