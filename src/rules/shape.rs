//! A board's dimensions, and the squares and lines that they give it.

use std::fmt;
use std::str::FromStr;

/// A place on a board, counted from the top left and from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    pub row: u8,
    pub column: u8,
}

impl Square {
    pub fn column_letter(self) -> char {
        char::from(b'a' + self.column)
    }
}

/// Shows the square as `h8`: column letter, then row from the top.
impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.column_letter(), self.row + 1)
    }
}

const EXACT: &str = "-exact";

/// A step of (rows, columns) along a line.
pub type Direction = (i8, i8);

/// A board's dimensions: its columns, its rows, and how many marks in a row win. Parse it from
/// `15x15` or `5x5x4`. With `-exact` after it, a line of five has to be exactly that long.
///
/// ```
/// use tictactoe::{Shape, ShapeError};
///
/// let gomoku: Shape = "gomoku".parse()?;
/// assert_eq!(gomoku, "15x15x5".parse()?);
/// assert_eq!("chess".parse::<Shape>(), Err(ShapeError::Spelling));
/// # Ok::<(), ShapeError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    columns: u8,
    rows: u8,
    line: u8,
    is_exact: bool,
}

/// Why some text could not be parsed as a [`Shape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// The text has the wrong form.
    #[error("a board is COLUMNSxROWS or COLUMNSxROWSxLINE, like 4x4 or 5x5x4, or gomoku")]
    Spelling,
    /// A side is outside the limits.
    #[error("a board has 3 to 20 columns and 3 to 20 rows")]
    Side,
    /// The line is outside the limits.
    #[error("the line to win is 3 to 6 long, and at most the longer side")]
    Line,
    /// The line has to be exact, but is not five long.
    #[error("only five in a row can be -exact, like gomoku-exact")]
    Exact,
}

impl Shape {
    /// The side of Gomocup's board, and the most that fits an 80x24 terminal.
    pub(crate) const MAX_SIDE: usize = 20;
    pub(crate) const MAX_NUMBERED_SIDE: u8 = 5;
    /// The most marks in a row that a board can require for a win.
    pub(crate) const MAX_LINE: usize = 6;
    /// Across, down and the two diagonals. Their opposites lie along the same lines.
    pub(crate) const DIRECTIONS: [Direction; 4] = [(0, 1), (1, 0), (1, 1), (1, -1)];
    pub(crate) const CLASSIC: Shape = Shape { columns: 3, rows: 3, line: 3, is_exact: false };
    pub(crate) const GOMOKU: Shape = Shape { columns: 15, rows: 15, line: 5, is_exact: false };

    pub(crate) fn columns(self) -> u8 {
        self.columns
    }

    pub(crate) fn rows(self) -> u8 {
        self.rows
    }

    /// Returns how many marks in a row win.
    pub(crate) fn line(self) -> u8 {
        self.line
    }

    /// Whether a longer line, an overline, does not win.
    pub(crate) fn is_exact(self) -> bool {
        self.is_exact
    }

    /// Returns whether that many marks in a row, and no more, are a win.
    pub(crate) fn is_winning_run(self, length: u8) -> bool {
        if self.is_exact { length == self.line } else { length >= self.line }
    }

    /// Returns this board under the rule of exactly five, if its line is five long.
    pub(crate) fn exact(self) -> Option<Shape> {
        (self.line == 5).then_some(Shape { is_exact: true, ..self })
    }

    fn suffix(self) -> &'static str {
        if self.is_exact { EXACT } else { "" }
    }

    /// Whether the board is small enough to show every square's number. People name the squares of
    /// a larger one by column and row.
    pub(crate) fn is_numbered(self) -> bool {
        self.columns.max(self.rows) <= Shape::MAX_NUMBERED_SIDE
    }

    /// Returns the name that people use, such as `3x3` or `gomoku`. It parses to this board.
    pub(crate) fn short_name(self) -> String {
        match (self.columns, self.rows, self.line) {
            (15, 15, 5) => format!("gomoku{}", self.suffix()),
            (columns, rows, line) if line == usual_line(columns, rows) => {
                format!("{columns}x{rows}{}", self.suffix())
            }
            _ => self.to_string(),
        }
    }

    pub(crate) fn area(self) -> usize {
        usize::from(self.columns) * usize::from(self.rows)
    }

    /// Returns the number that players call `square` by. Numbers run from 1, row by row.
    pub(crate) fn number(self, square: Square) -> usize {
        usize::from(square.row) * usize::from(self.columns) + usize::from(square.column) + 1
    }

    /// Returns the square with this number, if there is one. It is the inverse of
    /// [`Shape::number`].
    pub(crate) fn numbered(self, number: usize) -> Option<Square> {
        let index = number.checked_sub(1)?;
        let columns = usize::from(self.columns);
        self.square(index / columns, index % columns)
    }

    pub(crate) fn square(self, row: usize, column: usize) -> Option<Square> {
        (row < self.rows.into() && column < self.columns.into())
            .then_some(Square { row: row as u8, column: column as u8 })
    }

    pub(crate) fn row(self, row: u8) -> impl Iterator<Item = Square> + Clone {
        (0..self.columns).map(move |column| Square { row, column })
    }

    /// Returns every square, in the order of their numbers.
    pub(crate) fn squares(self) -> impl Iterator<Item = Square> + Clone {
        (0..self.rows).flat_map(move |row| self.row(row))
    }

    /// Returns whether `square` is the centre, or with an even side one of the middle squares.
    pub(crate) fn is_central(self, square: Square) -> bool {
        let middle = |at: u8, side: u8| at == side / 2 || at == (side - 1) / 2;
        middle(square.row, self.rows) && middle(square.column, self.columns)
    }

    /// Returns the next square in a direction, unless that is off the board.
    pub(crate) fn step(self, from: Square, (down, right): Direction) -> Option<Square> {
        let row = from.row.wrapping_add_signed(down);
        let column = from.column.wrapping_add_signed(right);
        self.square(row.into(), column.into())
    }

    /// Returns `from` and the squares after it in `direction`, up to the edge.
    pub(crate) fn ray(
        self,
        from: Square,
        direction: Direction,
    ) -> impl Iterator<Item = Square> + Clone {
        std::iter::successors(Some(from), move |&square| self.step(square, direction))
    }

    /// Returns every run of squares that wins when one player fills it.
    pub(crate) fn lines(self) -> impl Iterator<Item = impl Iterator<Item = Square> + Clone> {
        let length = usize::from(self.line);
        self.squares()
            .flat_map(move |from| Self::DIRECTIONS.map(|way| self.ray(from, way).take(length)))
            .filter(move |line| line.clone().count() == length)
    }
}

/// Returns the line to win on a board whose name does not give one.
fn usual_line(columns: u8, rows: u8) -> u8 {
    columns.min(rows).min(5)
}

impl FromStr for Shape {
    type Err = ShapeError;

    fn from_str(text: &str) -> Result<Shape, ShapeError> {
        let stem = text.len().saturating_sub(EXACT.len());
        let is_exact = text.get(stem..).is_some_and(|end| end.eq_ignore_ascii_case(EXACT));
        let text = if is_exact { &text[..stem] } else { text };
        let text = if text.eq_ignore_ascii_case("gomoku") { "15x15" } else { text };
        let size = |digits: &str| {
            if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
                return Err(ShapeError::Spelling);
            }
            // Too many digits is a size beyond the limits, not a misspelling.
            Ok(digits.parse().unwrap_or(u8::MAX))
        };
        let sizes: Vec<u8> = text.split(['x', 'X']).map(size).collect::<Result<_, _>>()?;
        let (columns, rows, line) = match sizes[..] {
            [columns, rows] => (columns, rows, usual_line(columns, rows)),
            [columns, rows, line] => (columns, rows, line),
            _ => return Err(ShapeError::Spelling),
        };
        if columns.min(rows) < 3 || usize::from(columns.max(rows)) > Self::MAX_SIDE {
            return Err(ShapeError::Side);
        }
        if line < 3 || usize::from(line) > Self::MAX_LINE || line > columns.max(rows) {
            return Err(ShapeError::Line);
        }
        let shape = Shape { columns, rows, line, is_exact: false };
        if is_exact { shape.exact().ok_or(ShapeError::Exact) } else { Ok(shape) }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}x{}{}", self.columns, self.rows, self.line, self.suffix())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Result<String, ShapeError> {
        text.parse::<Shape>().map(|shape| shape.to_string())
    }

    #[test]
    fn the_line_defaults_to_the_shorter_side_and_at_most_five() {
        assert_eq!(parsed("4x4").unwrap(), "4x4x4");
        assert_eq!(parsed("7X3").unwrap(), "7x3x3");
        assert_eq!(parsed("19x019").unwrap(), "19x19x5");
        assert_eq!(parsed("3x6x6").unwrap(), "3x6x6");
    }

    #[test]
    fn a_bad_board_is_told_which_limit_it_broke() {
        for text in ["", "4", "4x", "x4", "4x4x4x4", "+4x4", "4 x 4", "fourxfour"] {
            assert_eq!(parsed(text), Err(ShapeError::Spelling), "{text}");
        }
        for text in ["2x3", "3x21", "0x0", "99999999999x3"] {
            assert_eq!(parsed(text), Err(ShapeError::Side), "{text}");
        }
        for text in ["3x3x2", "3x3x4", "19x19x7"] {
            assert_eq!(parsed(text), Err(ShapeError::Line), "{text}");
        }
    }

    #[test]
    fn numbers_run_row_by_row() {
        let gomoku: Shape = "15x15".parse().unwrap();
        assert_eq!(gomoku.numbered(113).unwrap().to_string(), "h8");
        let wide: Shape = "5x3".parse().unwrap();
        assert!(wide.squares().map(|square| wide.number(square)).eq(1..=15));
        assert_eq!(wide.numbered(6).unwrap().to_string(), "a2");
        assert_eq!((wide.numbered(0), wide.numbered(16)), (None, None));
    }

    #[test]
    fn every_line_is_listed_once() {
        for (text, lines) in [("3x3", 8), ("4x4", 10), ("7x6x4", 69), ("15x15", 572), ("3x5x5", 3)]
        {
            assert_eq!(text.parse::<Shape>().unwrap().lines().count(), lines, "{text}");
        }
    }
}
