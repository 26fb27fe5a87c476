//! What to type instead of a line that was not understood.

use super::command::{COMMANDS, HELP, WATCH};
use super::refusal::{Excerpt, Refusal};
use super::status::{GameKind, Status};
use crate::computer::Level;
use crate::protocol::Takeback;
use crate::rules::Shape;

/// Returns `refusal`, with the likeliest way to type what `line` meant added to its text. The
/// refusal's code stays the same.
pub fn advise(refusal: Refusal, line: &str, status: &Status, has_chat: bool) -> Refusal {
    let shape = status.playing().ok().map(|(game, _)| game.shape());
    let last_word = line.split_whitespace().last().unwrap_or_default();
    let chat = || {
        let may_chat = has_chat && status.game_kind().is_some_and(GameKind::is_between_people);
        let is_words = line.chars().filter(|c| c.is_alphabetic()).count() >= 2;
        (may_chat && is_words).then(|| format!("To chat, type: say {}", Excerpt::from(line)))
    };
    let advice = match refusal {
        Refusal::Unknown(_) => shape
            .and_then(|shape| suggest_square(line, shape))
            .or_else(|| suggest_for_synonym(line))
            .or_else(|| suggest_command(line))
            .or_else(chat)
            .or(Some("Try 'help'.".into())),
        Refusal::BadAnswer(..) => {
            suggest_for_synonym(line).or_else(|| suggest_command(line)).or_else(chat)
        }
        Refusal::Usage(HELP) => {
            suggest_command(last_word).or(Some("'help' alone lists the commands.".into()))
        }
        Refusal::Usage(WATCH) => Some("For a room: watch room NAME".into()),
        Refusal::Usage(_) => chat(),
        Refusal::BadOption(..) | Refusal::BadLevel(_) => {
            suggest_spelling(last_word, Level::NAMES.iter().chain(&["gomoku"]))
        }
        Refusal::NothingToAnswer if status.is_playing_a_person() => {
            Some("To make one, type 'draw' or 'undo'.".into())
        }
        Refusal::NoOffer if status.table.takeback == Takeback::ByAgreement => {
            Some("To agree to a draw or an undo, type 'draw' or 'undo'.".into())
        }
        _ => None,
    };
    match advice {
        Some(advice) => Refusal::Advised(Box::new(refusal), advice),
        None => refusal,
    }
}

/// Suggests a square for coordinates such as `2,3` or `b 3`. They may put either the row or the
/// column first, so they are never played as a move.
fn suggest_square(line: &str, shape: Shape) -> Option<String> {
    let parts: Vec<&str> =
        line.split([',', ' ', '(', ')']).filter(|part| !part.is_empty()).collect();
    let [first, second] = parts[..] else { return None };
    let second: usize = second.parse().ok()?;
    let (row, column) = match first.to_ascii_lowercase().as_bytes() {
        &[letter @ b'a'..=b'z'] => (second, usize::from(letter - b'a') + 1),
        _ => (first.parse().ok()?, second),
    };
    let square = shape.square(row.checked_sub(1)?, column.checked_sub(1)?)?;
    Some(format!("For row {row}, column {column}, type {} or {square}.", shape.number(square)))
}

/// Suggests a command for another word for it, or for a level or a board typed without `play`.
fn suggest_for_synonym(line: &str) -> Option<String> {
    let command = match &*line.to_lowercase() {
        "back" | "take back" | "takeback" => "undo".into(),
        "give up" | "surrender" => "resign".into(),
        "tie" => "draw".into(),
        "new" | "new game" | "restart" | "menu" => "play".into(),
        word if Level::named(word).is_some() || word.parse::<Shape>().is_ok() => {
            format!("play {word}")
        }
        _ => return None,
    };
    Some(format!("Did you mean '{command}'?"))
}

fn suggest_command(line: &str) -> Option<String> {
    suggest_spelling(
        line,
        COMMANDS.iter().flat_map(|spec| spec.spellings).filter(|name| name.len() >= 3),
    )
}

/// Suggests the one of `names` that is nearest to the first word of `line`, if it is near enough
/// for that word to be a typo.
fn suggest_spelling<'a>(line: &str, names: impl Iterator<Item = &'a &'a str>) -> Option<String> {
    /// No command is near a word this long, and comparing takes time in proportion to its length.
    const MAX_WORD: usize = 16;
    let word = line.split_whitespace().next().filter(|word| word.len() <= MAX_WORD)?.to_lowercase();
    let (distance, name) = names
        .map(|name| (strsim::osa_distance(&word, name), name))
        .min_by_key(|&(distance, _)| distance)?;
    // Short words are all near each other: "hey" and "way" are chat.
    let allowed = match word.len() {
        ..3 => 0,
        3 if line.contains(' ') => 0,
        3..7 => 1,
        _ => 2,
    };
    (1..=allowed).contains(&distance).then(|| format!("Did you mean '{name}'?"))
}
