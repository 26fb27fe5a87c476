//! A tournament in English: its standings, and the news on its organiser's console.

use super::phrases::{Count, Sink, say};
use crate::protocol::{Bulletin, Cause, Placing, Progress, Standings, Tally};

pub fn heading(progress: Progress) -> String {
    match progress {
        Progress::Gathering { missing: Some(missing @ 1..) } => {
            format!("Waiting for {}", Count(missing as u64, "more entrant"))
        }
        Progress::Gathering { .. } => "Waiting for the start".into(),
        Progress::Playing { round, rounds, played, games } => {
            format!(
                "Round {} of {rounds}: {played} of {} played",
                round.max(1),
                Count(games, "game")
            )
        }
        Progress::Stopped { played, games } => {
            format!("Stopped after {played} of {}", Count(games, "game"))
        }
        Progress::Finished { games } => format!("Final standings, after {}", Count(games, "game")),
    }
}

/// Unless `aligned`, it is in sentences, for a screen reader.
pub fn table(Standings { progress, placings }: &Standings, aligned: bool, to: Sink) {
    say!(to, "{}.", heading(*progress));
    if aligned && !placings.is_empty() {
        say!(to, "Rank  Name              Points    Won  Drawn   Lost  Forfeits");
    }
    for Placing { rank, name, tally } in placings {
        let (points, forfeits) = (tally.points(), forfeits(*tally));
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
}

/// "0", or "2 timeout, 7 left".
fn forfeits(Tally { timeout, illegal, left, .. }: Tally) -> String {
    let causes = [(timeout, "timeout"), (illegal, "illegal"), (left, "left")];
    let causes = causes.iter().filter(|(count, _)| *count > 0);
    let parts: Vec<String> = causes.map(|(count, cause)| format!("{count} {cause}")).collect();
    if parts.is_empty() { "0".into() } else { parts.join(", ") }
}

pub fn bulletin(bulletin: &Bulletin) -> String {
    match *bulletin {
        Bulletin::Entered(ref name, count) => format!("{name} has entered ({count} so far)."),
        Bulletin::Gone(ref name, count) => format!("{name} is no longer entered ({count} so far)."),
        Bulletin::Renamed(ref old, ref new) => format!("{old} is now called {new}."),
        Bulletin::TooFew(count) => {
            format!(
                "Error: a tournament needs two entrants, and has {count}. Press Enter again later."
            )
        }
        Bulletin::Started { entrants, games } => {
            format!("The tournament has started: {entrants} entrants, {}.", Count(games, "game"))
        }
        Bulletin::Progress(ref standings) => match &standings.placings[..] {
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
        Bulletin::Closed(ref name, bye) => format!("{name} was disconnected: {}.", bye.code()),
        Bulletin::Withdrawn { ref name, cause, games } => {
            let what = if cause == Cause::Left { "has left" } else { "keeps running out of time" };
            format!("{name} {what}, and forfeits {}.", Count(games.into(), "more game"))
        }
    }
}
