//! Squares and lists of moves, as people write them.

use super::refusal::{Excerpt, Refusal};
use crate::rules::{Game, Rules, Shape, Square};

/// Text that is spelled like a square, such as `5` or `h8`. Whether that square exists depends on
/// the board, which the parser does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SquareName<'a> {
    /// The column's letter in lower case. With a letter `digits` is the row, and without one it is
    /// the square's number.
    column: Option<u8>,
    digits: &'a str,
}

impl<'a> SquareName<'a> {
    pub(super) fn parse(text: &'a str) -> Option<SquareName<'a>> {
        let column =
            text.bytes().next().filter(u8::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase());
        let number = if column.is_some() { &text[1..] } else { text };
        Some(SquareName { column, digits: significant_digits(number)? })
    }

    /// Returns the square that this names on a board of `shape`, or a refusal that gives the range.
    pub fn on(self, shape: Shape) -> Result<Square, Refusal> {
        let number = self.digits.parse::<usize>().unwrap_or(usize::MAX);
        let Some(letter) = self.column else {
            let refusal = || Refusal::OutOfRange(self.digits.into(), format!("1-{}", shape.area()));
            return shape.numbered(number).ok_or_else(refusal);
        };
        shape.square(number.wrapping_sub(1), usize::from(letter - b'a')).ok_or_else(|| {
            let last = Square { row: shape.rows() - 1, column: shape.columns() - 1 };
            let place = format!("{}{}", char::from(letter), self.digits);
            Refusal::OutOfRange(place.as_str().into(), format!("a1-{last}"))
        })
    }
}

/// Returns `text` without its leading zeros, if it is all digits. Zero itself keeps one digit.
pub(super) fn significant_digits(text: &str) -> Option<&str> {
    let zeros = text.bytes().take_while(|&byte| byte == b'0').count();
    let start = zeros.min(text.len().checked_sub(1)?);
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| &text[start..])
}

/// A list of moves that is spelled correctly, and has yet to be tried on a board. Every command and
/// file that takes moves reads them with this.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct MoveList<'a>(Vec<SquareName<'a>>);

impl<'a> MoveList<'a> {
    /// Reads `h8,i9,j10`, `h8 i9 j10`, `h8i9j10` or `1. h8 i9 2. j10`. It also reads what `moves`
    /// prints, and a cell of a CSV file. An error is a sentence that names the move at fault.
    pub fn parse(text: &'a str) -> Result<MoveList<'a>, String> {
        let text = match text.trim_start().split_at_checked("moves:".len()) {
            Some((label, rest)) if label.eq_ignore_ascii_case("moves:") => rest,
            _ => text,
        };
        let text = text.trim_matches(is_padding);
        if text.is_empty() {
            return Err("list its positions like 5,1,9.".into());
        }
        let mut list = MoveList::default();
        for item in text.split([',', ';']) {
            let mut words = item.trim_matches(is_padding).split_whitespace().peekable();
            if words.peek().is_none() {
                return Err(format!("move {} is missing between two commas.", list.0.len() + 1));
            }
            while let Some(word) = words.next() {
                list.push_word(list.strip_move_number(word, words.peek().is_some()))?;
            }
        }
        Ok(list)
    }

    /// Takes `2.` off the front of `word`, if that is the number of the next move or pair of moves.
    /// Anything else with a dot, such as `5.1`, is left to be refused.
    fn strip_move_number(&self, word: &'a str, has_next_word: bool) -> &'a str {
        let Some((number, rest)) = word.split_once('.') else { return word };
        let rest = rest.trim_start_matches('.');
        let played = self.0.len();
        let is_next = number.parse().is_ok_and(|n: usize| n == played + 1 || n == played / 2 + 1);
        let precedes_a_move = match rest.chars().next() {
            Some(first) => first.is_ascii_alphabetic(),
            None => has_next_word,
        };
        if is_next && precedes_a_move { rest } else { word }
    }

    /// Adds one move, or several that are run together. Each of those starts with its letter.
    fn push_word(&mut self, mut word: &'a str) -> Result<(), String> {
        while !word.is_empty() {
            let mut end = word.len();
            if word.starts_with(|c: char| c.is_ascii_alphabetic()) {
                let digits = word[1..].bytes().take_while(u8::is_ascii_digit).count();
                if digits > 0 && word[1 + digits..].starts_with(|c: char| c.is_ascii_alphabetic()) {
                    end = 1 + digits;
                }
            }
            let (text, rest) = word.split_at(end);
            let Some(name) = SquareName::parse(text) else {
                let number = self.0.len() + 1;
                return Err(format!(
                    "move {number}, '{}', is not a position.",
                    Excerpt::from(text)
                ));
            };
            self.0.push(name);
            word = rest;
        }
        Ok(())
    }

    pub fn has_letters(&self) -> bool {
        self.0.iter().any(|name| name.column.is_some())
    }

    /// Whether these moves are meant for gomoku, where no board is named and `usual` would be taken.
    /// One number that is too large is likelier to be a slip.
    pub fn needs_gomoku(&self, usual: Shape) -> bool {
        let fit = |shape| self.0.iter().filter(|name| name.on(shape).is_ok()).count();
        let is_meant = self.has_letters() || (self.0.len() > 1 && fit(usual) == 0);
        is_meant && fit(usual) < self.0.len() && fit(Shape::GOMOKU) == self.0.len()
    }

    /// Plays the moves on from `game`. An error is a sentence that names the move at fault.
    pub fn play(&self, mut game: Game) -> Result<Game, String> {
        for (number, name) in (1..).zip(&self.0) {
            if game.outcome().is_some() {
                return Err(format!("move {number} comes after the end of the game."));
            }
            let played = name.on(game.shape()).and_then(|square| Ok(game.play(square)?));
            played.map_err(|refusal| format!("at move {number}, {refusal}"))?;
        }
        Ok(game)
    }

    /// The squares of an opening, if it is legal and leaves a game to play.
    pub fn opening(&self, rules: Rules) -> Result<Vec<Square>, String> {
        let game = self.play(Game::new(rules))?;
        if game.outcome().is_some() {
            return Err(format!("move {} ends the game.", self.0.len()));
        }
        Ok(game.moves().to_vec())
    }
}

/// Whether `c` means nothing at either end of a list. Spreadsheets add quotes and empty cells.
pub fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | '"')
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;
    use crate::rules::Rules;

    fn read(text: &str, shape: &str) -> Result<Vec<Square>, String> {
        let game =
            MoveList::parse(text)?.play(Game::new(Rules::standard(shape.parse().unwrap())))?;
        Ok(game.moves().to_vec())
    }

    #[test]
    fn every_spelling_of_a_random_game_gives_the_same_moves() {
        let mut rng = SmallRng::seed_from_u64(1);
        for shape in ["3x3", "5x4", "15x15", "19x19x6"].repeat(25) {
            let mut game = Game::new(Rules::standard(shape.parse().unwrap()));
            for _ in 0..rng.random_range(1..=game.shape().area()) {
                if game.outcome().is_none() {
                    game.play(game.board().free().choose(&mut rng).unwrap()).unwrap();
                }
            }
            let letters: Vec<String> = game.moves().iter().map(Square::to_string).collect();
            let numbers: Vec<String> = game
                .moves()
                .iter()
                .map(|&square| game.shape().number(square).to_string())
                .collect();
            let numbered = |moves: &[String], size, dot| -> Vec<String> {
                let groups = (1..).zip(moves.chunks(size));
                groups.map(|(number, group)| format!("{number}{dot}{}", group.join(" "))).collect()
            };
            let mut spellings = vec![letters.concat(), numbered(&letters, 2, ".").join(" ")];
            for moves in [&letters, &numbers] {
                spellings.extend([",", ", ", " , ", " ", "\t", ";"].map(|gap| moves.join(gap)));
                spellings.extend([1, 2].map(|size| numbered(moves, size, ". ").join(" ")));
            }
            for text in spellings {
                for text in [
                    text.to_uppercase(),
                    format!("{text},"),
                    format!("\"{text}\""),
                    format!("Moves: {text}"),
                    text,
                ] {
                    assert_eq!(read(&text, shape).as_deref(), Ok(game.moves()), "{text}");
                }
            }
        }
    }

    #[test]
    fn an_error_names_the_move_at_fault() {
        for (text, error) in [
            ("5,1,x", "move 3, 'x', is not a position."),
            ("b2a1cc3", "move 3, 'cc3', is not a position."),
            ("5a1", "move 1, '5a1', is not a position."),
            ("5.1", "move 1, '5.1', is not a position."),
            ("1.5", "move 1, '1.5', is not a position."),
            ("5 1 2.", "move 3, '2.', is not a position."),
            ("5,,1", "move 2 is missing between two commas."),
            ("5 1 5", "at move 3, position 5 is already taken."),
            ("1. b2 d1", "at move 2, d1 is out of range; choose a1-c3."),
            ("1,4,2,5,3,6", "move 6 comes after the end of the game."),
        ] {
            assert_eq!(read(text, "3x3").unwrap_err(), error);
        }
    }
}
