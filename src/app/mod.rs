//! The process around the game: its runtime, signals, first lines and exit code.

mod console;
mod gomocup;
mod logging;
mod review;

use std::ffi::OsString;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::pin::Pin;
use std::process::ExitCode;

use tokio::runtime;
use tracing::Level;

pub use self::console::organiser::how_it_starts;
use crate::config::{Config, Flags, RunMode, TournamentConfig};
use crate::os;
use crate::server::Server;

/// Runs the `tictactoe` program with this process's arguments.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     tictactoe::main()
/// }
/// ```
#[allow(clippy::needless_doctest_main, reason = "the example is about `main`")]
pub fn main() -> ExitCode {
    let mode = Flags::read(arguments()).unwrap_or_else(|usage| usage.exit());
    match run(mode) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "tictactoe: {error}");
            ExitCode::FAILURE
        }
    }
}

/// The arguments after the program's name. Gomocup's managers give none, and know an engine by its name.
fn arguments() -> Vec<OsString> {
    let mut all = std::env::args_os();
    let program = PathBuf::from(all.next().unwrap_or_default());
    let mut arguments: Vec<OsString> = all.collect();
    let is_engine =
        program.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"pbrain-"));
    if is_engine && !arguments.contains(&"--gomocup".into()) {
        arguments.push("--gomocup".into());
    }
    arguments
}

fn run(mode: RunMode) -> io::Result<()> {
    match mode {
        RunMode::Play(config) if config.network => run_async(|shutdown| serve(*config, shutdown)),
        RunMode::Play(config) => run_async(|shutdown| console::local::run(*config, shutdown)),
        RunMode::Connect(address, view) => {
            run_async(|shutdown| console::connect::run(address, view, shutdown))
        }
        RunMode::Review(path, board, view) => review::run(&path, board, view),
        RunMode::Gomocup(config) => gomocup::run(config),
    }
}

/// Completes with the name of a signal that is to stop the program.
type StopSignal = Pin<Box<dyn Future<Output = &'static str>>>;

fn run_async(program: impl AsyncFnOnce(StopSignal) -> io::Result<()>) -> io::Result<()> {
    // Searches have threads of their own. One thread is plenty for the rest: with more, each
    // game's tasks keep moving between cores, which adds a tenth to the cost of a move.
    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        let shutdown = os::stop_signal()?;
        os::catch_file_size_signal()?;
        program(Box::pin(shutdown)).await
    });
    // A write to a stuck standard output would hold up an ordinary shutdown for ever.
    runtime.shutdown_background();
    result
}

async fn serve(config: Config, shutdown: impl Future<Output = &'static str>) -> io::Result<()> {
    os::raise_file_limit();
    let server = Server::new(config)?;
    let tournament = server.shared().config.tournament.clone();
    // A tournament logs only warnings, because a line for each game would bury its own reports.
    let log = logging::start(if tournament.is_some() { Level::WARN } else { Level::INFO });
    let announcement = announcement(server.address(), tournament.as_ref());
    let result = if tournament.is_some() {
        console::organiser::run(&server, &announcement, shutdown).await
    } else {
        // Standard output may be stuck or have no reader, and neither may stop the server.
        tokio::task::spawn_blocking(move || io::stdout().write_all(announcement.as_bytes()));
        server.run_until(shutdown, os::another_stop_signal()).await
    };
    log.finish();
    result
}

/// Returns the first lines of output: where the server listens, and how to join it.
fn announcement(address: SocketAddr, tournament: Option<&TournamentConfig>) -> String {
    let host =
        if address.ip().is_unspecified() { "localhost".into() } else { address.ip().to_string() };
    let port = address.port();
    let target = if host.contains(':') { format!("[{host}]") } else { host.clone() };
    let client = format!("tictactoe --connect {target}:{port}");
    let advice = match tournament {
        None => format!("To play, run: nc {host} {port}\nOr, with the mouse: {client}"),
        Some(tournament) => {
            let entering = how_it_starts(tournament);
            format!("A projector goes first: {client}, and type: watch\n{entering}")
        }
    };
    format!("Listening on {address}\n{advice}\n")
}
