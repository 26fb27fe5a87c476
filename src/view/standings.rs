//! A tournament's standings in English.

use super::phrases::{Count, Sink, say};
use crate::protocol::{Standings, StandingsRow, Tally, TournamentProgress};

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
            format!("Not final. Stopped after {played} of {}", Count(games, "game"))
        }
        TournamentProgress::Finished { games } => {
            format!("Final standings, after {}", Count(games, "game"))
        }
    }
}

/// Explains the standings, when anyone has been withdrawn. It fits in one line of 79 columns.
pub const WITHDRAWAL_RULE: &str =
    "Every game against one who came and withdrew counts as won, unless both did.";

/// Writes the standings: in columns if `aligned`, or else in sentences for a screen reader.
pub fn table(standings: &Standings, aligned: bool, to: Sink) {
    let Standings { progress, rows, entrants, withdrawn } = standings;
    say!(to, "{}.", heading(*progress));
    let is_stopped = matches!(progress, TournamentProgress::Stopped { .. });
    let has_mistakes = rows.iter().any(|row| row.mistakes.is_some());
    // These columns are shown only when they say something.
    let extras = |row: &StandingsRow| {
        let mistakes = row.mistakes.map_or("-".into(), |count| count.to_string());
        let columns = [
            has_mistakes.then_some(("Mistakes", mistakes)),
            is_stopped.then(|| ("Remaining", row.remaining.to_string())),
        ];
        columns.into_iter().flatten()
    };
    if let Some(first) = rows.first().filter(|_| aligned) {
        let titles: String = extras(first).map(|(title, _)| format!(" {title}")).collect();
        say!(to, "Rank  Name              Points   Won Drawn  Lost{titles}  Forfeits");
    }
    for row @ StandingsRow { rank, name, tally, is_withdrawn, .. } in rows {
        let points = tally.points();
        let forfeits = forfeits(*tally) + if *is_withdrawn { "; withdrawn" } else { "" };
        let Tally { won, drawn, lost, .. } = tally;
        if aligned {
            let name = name.as_str();
            let more: String =
                extras(row).map(|(title, count)| format!(" {count:>0$}", title.len())).collect();
            say!(
                to,
                "{rank:4}  {name:16} {points:7.1} {won:5} {drawn:5} {lost:5}{more}  {forfeits}"
            );
        } else {
            let more: String = extras(row)
                .map(|(title, count)| format!("{} {count}, ", title.to_lowercase()))
                .collect();
            say!(
                to,
                "{rank}. {name}: points {points}, won {won}, drawn {drawn}, \
                lost {lost}, {more}forfeits {forfeits}."
            );
        }
    }
    if rows.len() < *entrants {
        say!(to, "Those are {} of the {entrants} entrants.", rows.len());
    }
    if *withdrawn > 0 && withdrawn == entrants {
        say!(to, "Nobody finished: every entrant was withdrawn, so these standings rank nobody.");
    } else if *withdrawn > 0 {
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
