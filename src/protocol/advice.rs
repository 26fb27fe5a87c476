//! What to type instead of a line that was not understood.

use super::commands::COMMANDS;
use super::refusal::{Excerpt, Refusal};
use super::status::{GameKind, Status};
use crate::computer::Level;
use crate::rules::Shape;

/// `refusal`, with the likeliest way to say what was meant. Its code stays the same.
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
            .and_then(|shape| square(line, shape))
            .or_else(|| other_words(line))
            .or_else(|| near_command(line))
            .or_else(chat)
            .or(Some("Try 'help'.".into())),
        Refusal::BadAnswer(..) => other_words(line).or_else(|| near_command(line)).or_else(chat),
        Refusal::Usage(usage) if usage.starts_with("help") => {
            near_command(last_word).or(Some("'help' alone lists the commands.".into()))
        }
        Refusal::Usage(usage) if usage.starts_with("watch [") => {
            Some("For a room: watch room NAME".into())
        }
        Refusal::Usage(_) => chat(),
        Refusal::BadOption(..) | Refusal::BadLevel(_) => {
            near_miss(last_word, Level::NAMES.iter().chain(&["gomoku"]))
        }
        Refusal::NoOffer => Some("To agree to a draw or an undo, type 'draw' or 'undo'.".into()),
        _ => None,
    };
    advice.into_iter().fold(refusal, |refusal, advice| Refusal::Advised(Box::new(refusal), advice))
}

/// `2,3` or `b 3` may put either first, so it is never played.
fn square(line: &str, shape: Shape) -> Option<String> {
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

/// What people say for a command, or say without `play`.
fn other_words(line: &str) -> Option<String> {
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

fn near_command(line: &str) -> Option<String> {
    near_miss(line, COMMANDS.iter().flat_map(|spec| spec.spellings).filter(|name| name.len() >= 3))
}

/// For the first word of `line`.
fn near_miss<'a>(line: &str, names: impl Iterator<Item = &'a &'a str>) -> Option<String> {
    let word = line.split_whitespace().next()?.to_lowercase();
    let (distance, name) =
        names.map(|name| (strsim::osa_distance(&word, name), name)).min_by_key(|it| it.0)?;
    // Short words are all near each other: "hey" and "way" are chat.
    let allowed = match word.len() {
        ..3 => 0,
        3 => usize::from(!line.contains(' ')),
        4..7 => 1,
        _ => 2,
    };
    (1..=allowed).contains(&distance).then(|| format!("Did you mean '{name}'?"))
}
