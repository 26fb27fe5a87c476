//! A tournament in English: its standings, and the news on its organiser's console.

use super::phrases::{Count, Sink, say};
use crate::protocol::{
    Cause, ConsoleNote, Name, RefusedLine, Standings, StandingsRow, Tally, TournamentProgress,
};

pub fn heading(progress: TournamentProgress) -> String {
    match progress {
        TournamentProgress::Gathering { missing: Some(missing @ 1..) } => {
            format!("Waiting for {}", Count(missing as u64, "more entrant"))
        }
        TournamentProgress::Gathering { .. } => "Waiting for the start".into(),
        TournamentProgress::Playing { round, rounds, played, games } => {
            format!(
                "Round {} of {rounds}: {played} of {} played",
                round.max(1),
                Count(games, "game")
            )
        }
        TournamentProgress::Stopped { played, games } => {
            format!("Stopped after {played} of {}", Count(games, "game"))
        }
        TournamentProgress::Finished { games } => {
            format!("Final standings, after {}", Count(games, "game"))
        }
    }
}

/// Explains the standings, when anyone has been withdrawn. It fits in one line of 79 columns.
pub const WITHDRAWAL_RULE: &str =
    "Every game against a withdrawn entrant counts as won, unless both withdrew.";

/// Writes the standings: in columns if `aligned`, or else in sentences for a screen reader.
pub fn table(standings: &Standings, aligned: bool, to: Sink) {
    let Standings { progress, rows, entrants, has_withdrawals } = standings;
    say!(to, "{}.", heading(*progress));
    if aligned && !rows.is_empty() {
        say!(to, "Rank  Name              Points    Won  Drawn   Lost  Forfeits");
    }
    for StandingsRow { rank, name, tally, is_withdrawn } in rows {
        let points = tally.points();
        let forfeits = forfeits(*tally) + if *is_withdrawn { "; withdrawn" } else { "" };
        let Tally { won, drawn, lost, .. } = tally;
        if aligned {
            let name = name.as_str();
            say!(to, "{rank:4}  {name:16} {points:7.1} {won:6} {drawn:6} {lost:6}  {forfeits}");
        } else {
            say!(
                to,
                "{rank}. {name}: points {points}, won {won}, drawn {drawn}, \
                lost {lost}, forfeits {forfeits}."
            );
        }
    }
    if rows.len() < *entrants {
        say!(to, "Those are {} of the {entrants} entrants.", rows.len());
    }
    if *has_withdrawals {
        say!(to, "{WITHDRAWAL_RULE}");
    }
}

/// Returns the forfeits by cause: "0", or "2 timeout, 7 left".
fn forfeits(Tally { timeout, illegal, left, .. }: Tally) -> String {
    let causes = [(timeout, "timeout"), (illegal, "illegal"), (left, "left")];
    let causes = causes.iter().filter(|(count, _)| *count > 0);
    let parts: Vec<String> = causes.map(|(count, cause)| format!("{count} {cause}")).collect();
    if parts.is_empty() { "0".into() } else { parts.join(", ") }
}

/// Returns the line that the organiser's console prints for `note`.
pub fn note(note: &ConsoleNote) -> String {
    match *note {
        ConsoleNote::Entered(ref name, count) => format!("{name} has entered ({count} so far)."),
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
            format!("The tournament has started: {entrants} entrants, {}.", Count(games, "game"))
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
        ConsoleNote::Closed(ref name, bye) => format!("{name} was disconnected: {}.", bye.code()),
        ConsoleNote::Withdrawn { ref name, cause, games } => {
            let what = if cause == Cause::Left { "has left" } else { "keeps running out of time" };
            format!(
                "{name} {what}, and is withdrawn with {} unplayed.",
                Count(games.into(), "game")
            )
        }
    }
}
