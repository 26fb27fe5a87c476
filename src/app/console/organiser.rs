//! `--tournament`: the organiser's console, which starts the tournament, reports its progress and
//! prints its standings.

use std::cell::Cell;
use std::fmt::Write;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncWriteExt, Stdout};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::broadcast::{self};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::ignore_broken_pipe;
use crate::config::{Student, TournamentConfig};
use crate::core::ConsoleNote;
use crate::os::{self, ConsoleInput};
use crate::protocol::{Standings, TournamentProgress};
use crate::server::{NO_SIGNAL, Server};
use crate::view::standings;

/// How long the standings get to be printed after a stop signal. With the time that connections get
/// to close, it keeps the exit within two seconds, even if nobody reads the output.
const LAST_PRINT: Duration = Duration::from_millis(400);

/// Prints `announcement`, and serves until the tournament is over or `stop` completes. An error is
/// one line with the cause.
pub async fn run(
    server: &Server,
    announcement: &str,
    stop: impl Future<Output = &'static str>,
) -> io::Result<()> {
    let shared = server.shared();
    let mut stdout = tokio::io::stdout();
    let mut notes = shared.notes().expect("this server runs a tournament");
    let mut failure = None;
    let stopped = CancellationToken::new();
    let signal = Cell::new(NO_SIGNAL);
    let mut watch_for_stop = pin!(async {
        signal.set(stop.await);
        stopped.cancel();
        std::future::pending::<()>().await
    });
    let stop_or_failure = async {
        tokio::select! {
            () = stopped.cancelled() => {}
            Err(error) = start_on_enter(server) => failure = Some(error),
        }
        signal.get()
    };
    let finished = tokio::select! {
        biased;
        () = follow(announcement, &mut notes, &mut stdout) => Ok(()),
        () = &mut watch_for_stop => Ok(()),
        finished = server.run_until(stop_or_failure, os::another_stop_signal()) => finished,
    };

    // The server has stopped. The notes that are still queued are printed before the standings.
    let mut text = String::new();
    while !notes.is_empty() {
        text += &next_line(&mut notes).await;
    }
    match standings_if_started(server) {
        Some(all) => standings::table(&all, true, &mut |line| _ = writeln!(text, "{line}")),
        None => text += "The tournament had not started.\n",
    }

    // The files are complete by now. A pager may take its time over the output, until a signal.
    let give_up = async {
        stopped.cancelled().await;
        tokio::time::sleep(LAST_PRINT).await;
    };
    tokio::select! {
        printed = print(&text, &mut stdout) => printed.or_else(ignore_broken_pipe)?,
        () = watch_for_stop => {}
        () = give_up => {}
    }
    match failure {
        Some(error) => Err(error),
        None => finished,
    }
}

/// Says who may enter, and what starts the tournament.
pub fn how_it_starts(tournament: &TournamentConfig) -> String {
    let Some(roster) = &tournament.roster else {
        return match tournament.entrants {
            Some(count) => {
                format!("Every other connection is an entrant. It starts when there are {count}.")
            }
            None => "Every other connection is an entrant. Press Enter to start.".into(),
        };
    };
    let all = roster.students().len();
    let keys = roster.students().iter().filter(|student| student.has_key).count();
    let mut text = format!("The roster has {all}, {keys} with a key.\n{}\n", roster.reading());
    text += " Row  Short name        Listed as\n";
    for Student { name, listed_as, row, .. } in roster.students() {
        _ = writeln!(text, "{row:4}  {:16}  {listed_as}", name.as_str());
    }
    let enough = tournament.entrants.filter(|&count| count < all);
    let enough = enough.map_or("all".into(), |count| count.to_string());
    text + &format!("It starts when {enough} are there. Or sooner: Press Enter to start.")
}

/// Starts the tournament when Enter is pressed on an empty line. Returns at once if it is to start
/// at a set number of entrants, and has no roster.
async fn start_on_enter(server: &Server) -> io::Result<()> {
    let shared = server.shared();
    let Some(tournament) = &shared.config.tournament else { return Ok(()) };
    if tournament.entrants.is_some() && tournament.roster.is_none() {
        return Ok(());
    }
    let (sender, mut input) = mpsc::channel(1);
    os::read_console(sender, false)?;
    let mut is_line_empty = true;
    while standings_if_started(server).is_none() {
        let bytes = match input.recv().await {
            Some(ConsoleInput::Bytes(bytes)) => bytes,
            Some(ConsoleInput::End) | None if tournament.roster.is_some() => break,
            Some(ConsoleInput::End) | None => {
                let cause = "the input ended, so Enter cannot start the tournament";
                return Err(io::Error::other(format!("{cause}; give --tournament a number")));
            }
            Some(_) => continue,
        };
        for byte in bytes {
            if byte == b'\n' {
                shared.with_core(|core, now| core.on_console_line(is_line_empty, now));
            }
            is_line_empty = byte == b'\n' || (is_line_empty && byte.is_ascii_whitespace());
        }
    }
    Ok(())
}

/// Returns the standings, or `None` while the entrants are still gathering.
fn standings_if_started(server: &Server) -> Option<Arc<Standings>> {
    let standings = server.shared().with_core(|core, _| core.standings());
    standings
        .filter(|standings| !matches!(standings.progress, TournamentProgress::Gathering { .. }))
}

/// Prints the announcement, and then each note as it comes. This never returns, because the games go
/// on even if nobody reads the output.
async fn follow(
    announcement: &str,
    notes: &mut broadcast::Receiver<ConsoleNote>,
    stdout: &mut Stdout,
) {
    let _ = print(announcement, stdout).await;
    loop {
        let _ = print(&next_line(notes).await, stdout).await;
    }
}

async fn next_line(notes: &mut broadcast::Receiver<ConsoleNote>) -> String {
    match notes.recv().await {
        Ok(note) => note.line() + "\n",
        Err(RecvError::Lagged(count)) => format!("({count} lines were left out)\n"),
        Err(RecvError::Closed) => std::future::pending().await,
    }
}

async fn print(text: &str, stdout: &mut Stdout) -> io::Result<()> {
    stdout.write_all(text.as_bytes()).await?;
    stdout.flush().await
}
