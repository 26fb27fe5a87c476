//! Reads moves that are written by their names, one after another.
//!
//! That is `h8,i9`, `h8 i9`, `h8i9`, `h8_i9` or `1. h8 i9`; what `moves` prints; a cell of a CSV file;
//! and PlayOK's records, which are like chess's PGN.

use super::{ListedMove, MoveList, SquareName, gomoku_board, is_padding};
use crate::protocol::Excerpt;

const RESULTS: [&str; 4] = ["1-0", "0-1", "1/2-1/2", "*"];
/// What PlayOK writes in place of a move, where a player has chosen a colour or passed the choice.
const COLOUR_CHOICES: [&str; 3] = ["white", "black", "--"];

/// Whether `word` belongs in a record, though it is no move.
pub fn is_marker(word: &str) -> bool {
    RESULTS.iter().chain(&COLOUR_CHOICES).any(|marker| word.eq_ignore_ascii_case(marker))
}

/// A list that is being read. It lives for one call of [`parse`].
#[derive(Default)]
struct Reader<'a> {
    list: MoveList<'a>,
    /// The choices of colour so far, which the numbers of the moves count too.
    choices: usize,
    has_result: bool,
}

pub fn parse(text: &str) -> Result<MoveList<'_>, String> {
    let mut reader = Reader::default();
    let text = match text.split_at_checked("moves:".len()) {
        Some((label, rest)) if label.eq_ignore_ascii_case("moves:") => rest,
        _ => reader.take_tags(text)?,
    };
    let text = text.trim_matches(is_padding);
    for item in text.split_terminator([',', ';']) {
        let mut words = item.trim_matches(is_padding).split_whitespace().peekable();
        if words.peek().is_none() {
            return Err(format!("move {} is missing between two commas.", reader.next_number()));
        }
        while let Some(word) = words.next() {
            reader.take_word(word, words.peek().is_some())?;
        }
    }
    Ok(reader.list)
}

impl<'a> Reader<'a> {
    fn next_number(&self) -> usize {
        self.list.moves.len() + 1
    }

    /// Reads any headers like `[GameType "61,15"]`, and returns what follows them.
    fn take_tags(&mut self, mut text: &'a str) -> Result<&'a str, String> {
        while let Some(tag) = text.strip_prefix('[') {
            let unended = || format!("the header '{}' has no end.", Excerpt::from(text));
            let (tag, rest) = tag.split_once("\"]").ok_or_else(unended)?;
            // 61 is gomoku, and the board's side follows it.
            if let Some(options) = tag.strip_prefix("GameType \"61,") {
                let side = options.split(',').next().unwrap_or_default();
                self.list.board = Some(gomoku_board(side, side)?);
            }
            text = rest.trim_start();
        }
        Ok(text)
    }

    fn take_word(&mut self, word: &'a str, has_next_word: bool) -> Result<(), String> {
        if self.has_result {
            let (word, last) = (Excerpt::from(word), self.list.moves.len());
            return Err(format!(
                "'{word}' follows the result, after move {last}; give one game at a time."
            ));
        }
        match self.strip_move_number(word, has_next_word) {
            word if RESULTS.contains(&word) => self.has_result = true,
            word if is_marker(word) => self.choices += 1,
            word => self.take_moves(word)?,
        }
        Ok(())
    }

    /// Takes `2.` off the front of `word`, if that is the number of the next move or pair of moves.
    /// Anything else with a dot, such as `5.1`, is left to be refused.
    fn strip_move_number(&self, word: &'a str, has_next_word: bool) -> &'a str {
        let Some((number, rest)) = word.split_once('.') else { return word };
        let rest = rest.trim_start_matches('.');
        let played = self.list.moves.len() + self.choices;
        let is_next = number.parse().is_ok_and(|n: usize| n == played + 1 || n == played / 2 + 1);
        let precedes_a_move = match rest.chars().next() {
            Some(first) => first.is_ascii_alphabetic() || is_marker(rest),
            None => has_next_word,
        };
        if is_next && precedes_a_move { rest } else { word }
    }

    /// Adds one move, or several that are run together or joined by `_` or `-`. Each of those starts
    /// with its letter.
    fn take_moves(&mut self, mut word: &'a str) -> Result<(), String> {
        let has_letter = |text: &str| text.starts_with(|c: char| c.is_ascii_alphabetic());
        while !word.is_empty() {
            let (mut text, mut rest) = (word, "");
            if has_letter(word) {
                let digits = word[1..].bytes().take_while(u8::is_ascii_digit).count();
                let (first, after) = word.split_at(1 + digits);
                let after = after.strip_prefix(['_', '-']).unwrap_or(after);
                if digits > 0 && (has_letter(after) || after.is_empty()) {
                    (text, rest) = (first, after);
                }
            }
            let Some(name) = SquareName::parse(text) else {
                return Err(format!(
                    "move {}, '{}', is not a position.",
                    self.next_number(),
                    Excerpt::from(text)
                ));
            };
            self.list.moves.push(ListedMove::Named(name));
            word = rest;
        }
        Ok(())
    }
}
