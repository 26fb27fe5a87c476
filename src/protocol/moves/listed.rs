//! Reads moves that are written by their names, one after another.
//!
//! That is `h8,i9`, `h8 i9`, `h8i9`, `h8_i9` or `1. h8 i9`; what `moves` prints; a cell of a CSV file;
//! and PlayOK's records, which are like chess's PGN.

use super::{
    ListedMove, MoveList, RecordError, Rule, SquareName, StatedResult, gomoku_board, is_padding,
};
use crate::protocol::Excerpt;
use crate::rules::Player;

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
    /// Whether the last word was a move.
    is_after_move: bool,
    has_result: bool,
}

pub fn parse(text: &str) -> Result<MoveList<'_>, RecordError> {
    if text.contains(|c: char| c.is_control() && !c.is_whitespace()) {
        return Err(RecordError::NotText);
    }
    if is_yixin_save(text) {
        return Err(RecordError::YixinSave);
    }
    let mut reader = Reader::default();
    let text = match text.split_at_checked("moves:".len()) {
        Some((label, rest)) if label.eq_ignore_ascii_case("moves:") => rest,
        _ => reader.take_tags(text)?,
    };
    let text = text.trim_matches(is_padding);
    for item in text.split_terminator([',', ';']) {
        let mut words = item.trim_matches(is_padding).split_whitespace().peekable();
        if words.peek().is_none() {
            return Err(RecordError::MissingMove(reader.next_number()));
        }
        while let Some(word) = words.next() {
            reader.take_word(word, words.peek().is_some())?;
        }
    }
    Ok(reader.list)
}

/// Whether `text` is two sides of a board and a count, each on a line, and then that many pairs.
fn is_yixin_save(text: &str) -> bool {
    let mut lines = text.lines();
    let mut number = || lines.next()?.trim().parse::<usize>().ok();
    let (Some(5..), Some(5..), Some(count)) = (number(), number(), number()) else { return false };
    count > 0
        && lines
            .map(|line| line.split_whitespace().count())
            .filter(|&words| words > 0)
            .eq(std::iter::repeat_n(2, count))
}

impl<'a> Reader<'a> {
    fn next_number(&self) -> usize {
        self.list.moves.len() + 1
    }

    /// Reads any headers like `[GameType "61,15"]`, and returns what follows them.
    fn take_tags(&mut self, mut text: &'a str) -> Result<&'a str, RecordError> {
        // Headers are PlayOK's, unless they name another site.
        let mut is_playok = text.starts_with('[');
        while let Some(tag) = text.strip_prefix('[') {
            let unended = || RecordError::UnendedHeader(text.into());
            let (tag, rest) = tag.split_once("\"]").ok_or_else(unended)?;
            let (name, value) = tag.split_once('"').unwrap_or((tag, ""));
            let value = value.to_lowercase();
            match (name.trim(), value.split_once(',').unwrap_or((&value, "15"))) {
                ("Event" | "Game" | "GameType", _) if value.contains("renju") => {
                    self.list.rule = Some(Rule::Renju)
                }
                ("Rule" | "Rules" | "Variant", _) => {
                    let other = || Rule::Other(Excerpt::from(tag).to_string());
                    self.list.rule = Some(Rule::named(&value).unwrap_or_else(other));
                }
                // 61 is gomoku, and the board's side follows it.
                ("GameType", ("61", options)) => {
                    let side = options.split(',').next().unwrap_or_default();
                    self.list.board = Some(gomoku_board(side, side)?);
                    self.list.rule.get_or_insert(Rule::Exact);
                }
                ("GameType", (game, _)) => {
                    return Err(RecordError::OtherGame(format!(
                        "GameType {}",
                        Excerpt::from(game)
                    )));
                }
                ("Site", _) => {
                    is_playok = value == "?" || value.contains("playok") || value.contains("kurnik")
                }
                _ => {}
            }
            text = rest.trim_start();
        }
        if is_playok {
            self.list.rule.get_or_insert(Rule::Exact);
        }
        Ok(text)
    }

    fn take_word(&mut self, word: &'a str, has_next_word: bool) -> Result<(), RecordError> {
        if self.has_result {
            return Err(RecordError::AfterResult(word.into(), self.list.moves.len()));
        }
        match self.strip_move_number(word, has_next_word) {
            word if RESULTS.contains(&word) => self.take_result(word),
            word if is_marker(word) => self.take_choice(word)?,
            word => self.take_moves(word)?,
        }
        Ok(())
    }

    fn take_result(&mut self, result: &str) {
        self.has_result = true;
        self.list.result = match result {
            "1/2-1/2" => StatedResult::Draw,
            // The result goes by seats, and after a choice of colours either seat may be Player 1.
            _ if self.choices > 0 => StatedResult::Unknown,
            "1-0" => StatedResult::Win(Player::One),
            "0-1" => StatedResult::Win(Player::Two),
            _ => StatedResult::Unknown,
        };
    }

    /// Takes `white`, `black` or `--`, which only PlayOK writes.
    fn take_choice(&mut self, word: &str) -> Result<(), RecordError> {
        let moves = self.list.moves.len();
        // Gomoku's opening has at most five moves, and a colour is chosen after them.
        if word == "--" && self.is_after_move && moves >= 5 {
            return Err(RecordError::OfferedFifthMoves);
        }
        // No colour is chosen before the third move, so this is some other use of the word.
        if word != "--" && moves < 3 {
            return Err(RecordError::NotAPosition(self.next_number(), word.into()));
        }
        // Whoever placed the marks so far did not know which side they would play.
        if word != "--" && moves <= 5 {
            self.list.set_up = moves;
        }
        self.list.rule.get_or_insert(Rule::Exact);
        self.choices += 1;
        self.is_after_move = false;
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
    fn take_moves(&mut self, mut word: &'a str) -> Result<(), RecordError> {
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
                return Err(RecordError::NotAPosition(self.next_number(), text.into()));
            };
            self.list.moves.push(ListedMove::Named(name));
            self.is_after_move = true;
            word = rest;
        }
        Ok(())
    }
}
