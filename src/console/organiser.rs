//! `--tournament`: the console starts it, follows its progress, and prints its standings.

use std::fmt::Write;
use std::io;

use tokio::io::{AsyncWriteExt, Stdout};
use tokio::sync::broadcast::{self, error::RecvError};
use tokio::sync::mpsc;

use super::console::output_failed;
use crate::core::Core;
use crate::os::{self, Typed};
use crate::protocol::{Bye, ConsoleNote, TournamentProgress};
use crate::server::Server;
use crate::view::standings;

/// Serves until the tournament is over or `stop` completes. An error is one line with the cause.
pub async fn organise(server: &Server, stop: impl Future<Output = ()>) -> io::Result<()> {
    let shared = server.shared();
    let mut stdout = tokio::io::stdout();
    let mut notes = shared.notes().expect("this server runs a tournament");
    let mut failure = None;
    let stop = async {
        tokio::select! {
            () = stop => {}
            Err(error) = start_on_enter(server) => failure = Some(error),
        }
    };
    tokio::select! {
        () = server.run_until(stop, os::another_stop_signal()) => {}
        () = follow(&mut notes, &mut stdout) => {}
    }

    let mut text = String::new();
    while !notes.is_empty() {
        text += &next_line(&mut notes).await;
    }
    match server.shared().with_core(|core, _| core.standings()).filter(|_| has_started(server)) {
        Some(all) => standings::table(&all, true, &mut |line| _ = writeln!(text, "{line}")),
        None => text += "The tournament had not started.\n",
    }
    let mut finished = shared.finish_results();
    if shared.with_core(|core, _| core.tournament_end()) == Some(Bye::Fault) {
        finished = finished.and(Err(io::Error::other("an internal error stopped the tournament")));
    }
    tokio::select! {
        printed = print(&text, &mut stdout) => printed.or_else(output_failed)?,
        () = os::another_stop_signal() => {}
    }
    failure.map_or(finished, Err)
}

/// Reads standard input for as long as the start is left to it.
async fn start_on_enter(server: &Server) -> io::Result<()> {
    if server.shared().config.tournament.as_ref().is_some_and(|terms| terms.entrants.is_some()) {
        return Ok(());
    }
    let (sender, mut typed) = mpsc::channel(1);
    os::read_console(sender, false)?;
    while !has_started(server) {
        match typed.recv().await {
            Some(Typed::Bytes(bytes)) if bytes.contains(&b'\n') => {
                server.shared().with_core(Core::start_tournament)
            }
            Some(Typed::End) | None => {
                let cause = "the input ended, so Enter cannot start the tournament";
                return Err(io::Error::other(format!("{cause}; give --tournament a number")));
            }
            Some(_) => {}
        }
    }
    Ok(())
}

fn has_started(server: &Server) -> bool {
    let standings = server.shared().with_core(|core, _| core.standings());
    standings.is_some_and(|it| !matches!(it.progress, TournamentProgress::Gathering { .. }))
}

/// Prints each note, and never ends: the games go on even if nobody is reading.
async fn follow(notes: &mut broadcast::Receiver<ConsoleNote>, stdout: &mut Stdout) {
    loop {
        let _ = print(&next_line(notes).await, stdout).await;
    }
}

async fn next_line(notes: &mut broadcast::Receiver<ConsoleNote>) -> String {
    match notes.recv().await {
        Ok(note) => standings::note(&note) + "\n",
        Err(RecvError::Lagged(count)) => format!("({count} lines were left out)\n"),
        Err(RecvError::Closed) => std::future::pending().await,
    }
}

async fn print(text: &str, stdout: &mut Stdout) -> io::Result<()> {
    stdout.write_all(text.as_bytes()).await?;
    stdout.flush().await
}
