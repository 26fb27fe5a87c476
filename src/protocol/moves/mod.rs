//! Squares and lists of moves, as people and programs write them.

mod listed;
mod psq;
mod sgf;

pub use self::listed::is_marker;
pub use self::psq::is_psq;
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
        shape
            .square(number.wrapping_sub(1), usize::from(letter - b'a'))
            .ok_or_else(|| out_of_range(&format!("{}{}", char::from(letter), self.digits), shape))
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
pub struct MoveList<'a> {
    moves: Vec<ListedMove<'a>>,
    board: Option<Shape>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ListedMove<'a> {
    Named(SquareName<'a>),
    /// From a format that has coordinates of its own. It may be off the board.
    At(Square),
}

impl ListedMove<'_> {
    fn on(self, shape: Shape) -> Result<Square, Refusal> {
        match self {
            ListedMove::Named(name) => name.on(shape),
            ListedMove::At(square) => shape
                .square(square.row.into(), square.column.into())
                .ok_or_else(|| out_of_range(&square.to_string(), shape)),
        }
    }
}

fn out_of_range(name: &str, shape: Shape) -> Refusal {
    let last = Square { row: shape.rows() - 1, column: shape.columns() - 1 };
    Refusal::OutOfRange(name.into(), format!("a1-{last}"))
}

/// Returns the board that a record gives as its columns and rows. Every such format is of gomoku.
fn gomoku_board(columns: &str, rows: &str) -> Result<Shape, String> {
    format!("{columns}x{rows}").parse().map_err(|cause| {
        format!("its board is {}x{}, but {cause}.", Excerpt::from(columns), Excerpt::from(rows))
    })
}

impl<'a> MoveList<'a> {
    /// Reads a list as people type it, or a record as a site or a program writes it. An error is a
    /// sentence that names the move or the line at fault.
    pub fn parse(text: &'a str) -> Result<MoveList<'a>, String> {
        let start = text.trim_start();
        let list = if start.starts_with('(') {
            sgf::parse(start)?
        } else if psq::is_psq(start) {
            psq::parse(text)?
        } else {
            listed::parse(start)?
        };
        if list.moves.is_empty() {
            return Err("it has no moves; list them like 5,1,9.".into());
        }
        Ok(list)
    }

    pub fn of_squares(squares: impl IntoIterator<Item = Square>) -> MoveList<'a> {
        MoveList { moves: squares.into_iter().map(ListedMove::At).collect(), board: None }
    }

    /// The board that the record names, if it names one.
    pub fn board(&self) -> Option<Shape> {
        self.board
    }

    /// The same, but a record that gives only the size of `usual` keeps that board's rule.
    pub fn board_like(&self, usual: Shape) -> Option<Shape> {
        self.board.map(|board| if board.exact() == Some(usual) { usual } else { board })
    }

    pub fn has_letters(&self) -> bool {
        self.moves
            .iter()
            .any(|listed| !matches!(listed, ListedMove::Named(SquareName { column: None, .. })))
    }

    /// Whether these moves are meant for gomoku, where no board is named and `usual` would be taken.
    /// One number that is too large is likelier to be a slip.
    pub fn needs_gomoku(&self, usual: Shape) -> bool {
        let fit = |shape| self.moves.iter().filter(|name| name.on(shape).is_ok()).count();
        let is_meant = self.has_letters() || (self.moves.len() > 1 && fit(usual) == 0);
        is_meant && fit(usual) < fit(Shape::GOMOKU)
    }

    /// Plays the moves on from `game`. An error is a sentence that names the move at fault.
    pub fn play(&self, mut game: Game) -> Result<Game, String> {
        let size = |shape: Shape| (shape.columns(), shape.rows());
        if let Some(own) = self.board.filter(|&own| size(own) != size(game.shape())) {
            return Err(format!(
                "it was played on {}, and not on {}.",
                own.short_name(),
                game.shape().short_name()
            ));
        }
        for (number, name) in (1..).zip(&self.moves) {
            if game.outcome().is_some() {
                return Err(after_the_end(number, &game));
            }
            let played = name.on(game.shape()).and_then(|square| Ok(game.play(square)?));
            played.map_err(|refusal| match (refusal, name.on(game.shape())) {
                // The square's number may be nowhere in the record.
                (Refusal::Occupied(_), Ok(square)) if self.has_letters() => {
                    format!("at move {number}, {square} is already taken.")
                }
                (refusal, _) => format!("at move {number}, {refusal}"),
            })?;
        }
        Ok(game)
    }

    /// The squares of an opening, if it is legal and leaves a game to play.
    pub fn opening(&self, rules: Rules) -> Result<Vec<Square>, String> {
        let game = self.play(Game::new(rules))?;
        if game.outcome().is_some() {
            return Err(format!("move {} ends the game.", self.moves.len()));
        }
        Ok(game.moves().to_vec())
    }
}

/// Says that the move with that number follows the end of `game`, and what may be the reason.
fn after_the_end(number: usize, game: &Game) -> String {
    let goes_on = |&exact: &Shape| {
        let mut again = Game::new(Rules::standard(exact));
        game.moves().iter().all(|&square| again.play(square).is_ok()) && again.outcome().is_none()
    };
    match game.shape().exact().filter(goes_on) {
        Some(exact) => format!(
            "move {number} comes after six in a row, so it was played by the rule of exactly five. Ask for the board {}.",
            exact.short_name()
        ),
        None => format!("move {number} comes after the end of the game."),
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

    fn names(text: &str) -> Result<String, String> {
        let list = MoveList::parse(text)?;
        let shape = list.board().unwrap_or(Shape::GOMOKU);
        let game = list.play(Game::new(Rules::standard(shape)))?;
        let squares: Vec<String> = game.moves().iter().map(Square::to_string).collect();
        Ok(format!("{} {}", shape.short_name(), squares.join(",")))
    }

    #[test]
    fn records_are_read_as_their_sites_and_programs_write_them() {
        for (record, game) in [
            ("1. h8 i9 2. j10 g7 1-0", "gomoku h8,i9,j10,g7"),
            ("1. d11 e13 2. e14 white 3. -- d10 4. e9 f9 1-0", "gomoku d11,e13,e14,d10,e9,f9"),
            ("1.h8 i9 2.j10 g7\r\n3.f6 black 4.-- a1 1/2-1/2\r\n", "gomoku h8,i9,j10,g7,f6,a1"),
            ("[Black \"a]b; c\"]\n[GameType \"61,19\"]\n\n1. s19 i9 *", "19x19 s19,i9"),
            ("h8_i9_i7_g9", "gomoku h8,i9,i7,g9"),
            ("H8-I9-J10", "gomoku h8,i9,j10"),
            ("(;FF[4]GM[4]SZ[15];B[hh];W[ii])", "gomoku h8,i9"),
            ("(;GM[4]C[a \\] and ;B[aa\\]]\n;B[hi]\n(;W[ia];B[])(;W[cc]))", "gomoku h9,i1"),
            ("(;SZ[20]RU[1]AB[ab][aa]AW[tt];W[ba])", "20x20-exact a1,t20,a2,b1"),
            ("(;GM[4]SZ[9:6];B[if])", "9x6 i6"),
            (
                "Piskvorky 20x20, 11:11, 0\r\n10,9,0\r\n20,1,5830\r\nONE.zip\r\nTwo 2.zip\r\n-1\r\n1,Freestyle\r\n",
                "20x20 j9,t1",
            ),
            ("Piskvorky 15x15, 11:11, 0 8,8,0 9,9,0", "gomoku h8,i9"),
        ] {
            assert_eq!(names(record).as_deref(), Ok(game), "{record}");
        }
    }

    #[test]
    fn a_bad_record_is_told_its_move_or_line() {
        for (record, error) in [
            ("1. h8 i9 1-0 1. a1", "'1.' follows the result, after move 2"),
            ("1. h8 i9 4. j10", "move 3, '4.', is not"),
            ("h8_i9_9", "move 2, 'i9_9', is not"),
            ("[Black \"a\n1. h8", "has no end"),
            ("(;GM[4];B[hh];W[ii];B[j", "after move 2"),
            ("(;GM[4];B[hh];B[ii])", "move 2, B[ii], is the second in a row"),
            ("(;GM[4];B[hh];W[];B[ii])", "move 2, W[], is a pass"),
            ("(;GM[4];B[hh];W[pa])", "at move 2, p1 is out of range"),
            ("(;GM[3];B[hh])", "another game"),
            ("(;AB[aa:ZZ])", "move 1, B[aa:ZZ], is not a position"),
            ("(;GM[4]SZ[25];B[hh])", "its board is 25x25"),
            ("(;GM[4];B[hh])(;GM[4];B[aa])", "it holds 2 games"),
            (&"(;".repeat(400_000), "over 4000"),
            ("Piskvorky 15x15, 11:11, 0\n8,8,0\n16,1,0", "line 3, '16,1,0', is off the board"),
            ("Piskvorky 15x15, 11:11, 0\n8,8,0\nnine\n7,7,0", "line 3, 'nine', is not a move"),
            ("Piskvorky 15x15, 11:11, 0\n8,8,0\n9,x,0\n-1", "line 3, '9,x,0', is not a move"),
            (
                "a1 a9 b1 c9 c1 e9 e1 g9 f1 i9 d1 k9",
                "exactly five. Ask for the board gomoku-exact.",
            ),
            ("a1 a9 b1 c9 c1 e9 e1 g9 d1 k9", "move 10 comes after the end"),
        ] {
            let said = names(record).unwrap_err();
            assert!(said.contains(error), "{said}");
        }
        assert!(
            read("(;GM[4];B[aa])", "9x9").unwrap_err().contains("played on gomoku, and not on 9x9")
        );
    }

    #[test]
    fn the_deepest_sgf_that_is_allowed_fits_on_a_small_stack() {
        let record = format!("(;B[hh]{})", ";".repeat(3999));
        let thread = std::thread::Builder::new().stack_size(1 << 20).spawn(move || names(&record));
        assert_eq!(thread.unwrap().join().unwrap().as_deref(), Ok("gomoku h8"));
    }
}
