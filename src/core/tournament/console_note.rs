//! The news on a tournament's console, and its wording.

use std::sync::Arc;

use super::records::RefusedLine;
use crate::protocol::{Bye, Cause, Name, Standings};
use crate::view::Count;
use crate::view::standings::heading;

/// News of a tournament, for its organiser at the server's console.
#[derive(Clone, Debug)]
pub enum ConsoleNote {
    /// Someone has entered, which makes this many entrants.
    Entered(Name, usize),
    Gone(Name, usize),
    /// An entrant has changed their name.
    Renamed(Name, Name),
    /// The organiser has asked for a start with only this many.
    TooFew(usize),
    Started {
        entrants: usize,
        games: u64,
    },
    Progress(Arc<Standings>),
    /// The round has gone on for a while, and these entrants are taking time over a move.
    WaitingFor {
        round: usize,
        names: Vec<Name>,
    },
    /// A client's `name` line has been refused. It has the name given here, if any.
    NameRefused(Option<Name>, RefusedLine),
    /// One of the server's limits has closed that entrant's connection.
    Closed(Name, Bye),
    Withdrawn {
        name: Name,
        cause: Cause,
        games: u32,
    },
}

impl ConsoleNote {
    /// Returns the line that the organiser's console prints.
    pub fn line(&self) -> String {
        match *self {
            ConsoleNote::Entered(ref name, count) => {
                format!("{name} has entered ({count} so far).")
            }
            ConsoleNote::Gone(ref name, count) => {
                format!("{name} is no longer entered ({count} so far).")
            }
            ConsoleNote::Renamed(ref old, ref new) => format!("{old} is now called {new}."),
            ConsoleNote::TooFew(count) => {
                format!(
                    "Error: a tournament needs two entrants, and has {count}. Press Enter again later."
                )
            }
            ConsoleNote::Started { entrants, games } => {
                format!(
                    "The tournament has started: {entrants} entrants, {}.",
                    Count(games, "game")
                )
            }
            ConsoleNote::Progress(ref standings) => match &standings.rows[..] {
                [first, second, ..] if second.rank > 1 => {
                    format!(
                        "{}. {} leads with {}.",
                        heading(standings.progress),
                        first.name,
                        first.tally.points()
                    )
                }
                _ => heading(standings.progress) + ".",
            },
            ConsoleNote::WaitingFor { round, ref names } => {
                const MAX_NAMES: usize = 8;
                let named: Vec<&str> = names.iter().take(MAX_NAMES).map(Name::as_str).collect();
                let others = match names.len() - named.len() {
                    0 => String::new(),
                    count => format!(" and {count} more"),
                };
                format!("Round {round} is waiting for {}{others}.", named.join(", "))
            }
            ConsoleNote::NameRefused(ref name, RefusedLine { ref text, ref refusal }) => {
                let who = name.as_ref().map_or("A watcher", Name::as_str);
                let text = text.as_ref().map(ToString::to_string).unwrap_or_default();
                format!("{who} sent '{text}', which was refused: {refusal}")
            }
            ConsoleNote::Closed(ref name, bye) => {
                format!("{name} was disconnected: {}.", bye.code())
            }
            ConsoleNote::Withdrawn { ref name, cause, games } => {
                let what =
                    if cause == Cause::Left { "has left" } else { "keeps running out of time" };
                format!(
                    "{name} {what}, and is withdrawn with {} unplayed.",
                    Count(games.into(), "game")
                )
            }
        }
    }
}
