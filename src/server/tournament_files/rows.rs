//! The rows of a tournament's two files. Later releases keep these formats: see docs/tournaments.md.

use crate::core::{Diagnosis, GameResult, RefusedLine};
use crate::protocol::{Name, Refusal, StandingsRow};
use crate::view::list;

pub const RESULT_COLUMNS: [&str; 6] = ["player1", "player2", "winner", "reason", "moves", "detail"];

pub const STANDINGS_COLUMNS: [&str; 10] = [
    "rank",
    "name",
    "points",
    "won",
    "drawn",
    "lost",
    "forfeits",
    "withdrawn",
    "remaining",
    "mistakes",
];

/// Whether `text` is a results file with no game in it: at most a header.
pub fn holds_no_result(text: &str) -> bool {
    RESULT_COLUMNS.join(",").starts_with(text.trim_end())
}

/// Whether `text` is a standings file in which nobody has a game. An older header is a shorter one.
pub fn holds_no_standing(text: &str) -> bool {
    let mut lines = text.lines();
    let is_without_games = |row: &str| row.split(',').skip(2).take(5).eq(["0"; 5]);
    STANDINGS_COLUMNS.join(",").starts_with(lines.next().unwrap_or_default())
        && lines.all(is_without_games)
}

pub fn standings_row(
    StandingsRow { rank, name, tally, is_withdrawn, remaining, mistakes }: &StandingsRow,
) -> [String; 10] {
    [
        rank.to_string(),
        as_text(name),
        tally.points().to_string(),
        tally.won.to_string(),
        tally.drawn.to_string(),
        tally.lost.to_string(),
        tally.forfeits().to_string(),
        if *is_withdrawn { "yes" } else { "no" }.into(),
        remaining.to_string(),
        mistakes.map(|count| count.to_string()).unwrap_or_default(),
    ]
}

pub fn result_row(GameResult { players, ending, game, diagnosis, .. }: &GameResult) -> [String; 6] {
    let [one, two] = players.0.each_ref().map(as_text);
    let winner = ending.winner().map(|winner| as_text(&players[winner]));
    let reason = ending.cause_code().unwrap_or(ending.code());
    let moves = game.as_ref().map(|game| list(game.shape(), game.moves()));
    let detail = if game.is_some() { describe(diagnosis) } else { "unplayed".into() };
    [one, two, winner.unwrap_or_default(), reason.into(), moves.unwrap_or_default(), detail]
}

/// Returns what was wrong with a bot. Each part starts with our own words, so it is no formula.
fn describe(diagnosis: &Diagnosis) -> String {
    let mut parts = Vec::new();
    if let Some(RefusedLine { text, refusal }) = &diagnosis.refused_line {
        let text = text.as_ref().map_or("unreadable".into(), |text| format!("'{text}'"));
        let why = match refusal {
            Refusal::LateMove => "too late, after its last game had ended".into(),
            _ => refusal.to_string(),
        };
        parts.push(format!("last refused line: {text} ({})", why.trim_end_matches('.')));
    }
    if diagnosis.has_unended_line {
        parts.push("no line end came after what it sent".into());
    }
    if diagnosis.is_not_in_bot_view {
        parts.push("never asked for the bot view".into());
    }
    parts.join("; ")
}

/// Returns the name, with an apostrophe before it if a spreadsheet might take it for a formula, a
/// number, a truth value, a date or a missing value. No name has an apostrophe of its own.
fn as_text(name: &Name) -> String {
    const MONTHS: [&str; 12] = [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    let lower = name.as_str().to_ascii_lowercase();
    let word = lower.trim_end_matches(|c: char| c == '-' || c.is_ascii_digit());
    let is_date =
        word.len() >= 3 && word != lower && MONTHS.iter().any(|month| month.starts_with(word));
    let is_plain = lower.starts_with(|c: char| c == '_' || c.is_ascii_alphabetic())
        && !is_date
        && !matches!(
            &*lower,
            "true" | "false" | "na" | "nan" | "none" | "null" | "inf" | "infinity"
        );
    format!("{}{name}", if is_plain { "" } else { "'" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_a_spreadsheet_would_change_gets_an_apostrophe() {
        let written = |name| as_text(&Name::parse(name).unwrap());
        for name in ["-A1", "-", "007", "1e5", "1-2", "3-mar", "TRUE", "false", "Mar-1", "sept2"] {
            assert_eq!(written(name), format!("'{name}"));
        }
        for name in ["None", "NA", "NULL", "nan", "inf", "Infinity"] {
            assert_eq!(written(name), format!("'{name}"));
        }
        for name in ["Nancy", "ann", "ann-2", "_1", "May", "mark-1", "entrant-3", "truely"] {
            assert_eq!(written(name), name);
        }
    }
}
