//! The board in ASCII art, with or without colour.

use anstyle::{AnsiColor, Style};

use super::buffer::OutputBuffer;
use crate::rules::{Game, Mark, Square};

/// The square numbers, already formatted. Each row of the key beside a board is a slice of one of
/// these.
const NUMBERS: &str = " 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 |";
const WIDE_NUMBERS: &str = "  1 |  2 |  3 |  4 |  5 |  6 |  7 |  8 |  9 | 10 | 11 | 12 | 13 | \
    14 | 15 | 16 | 17 | 18 | 19 | 20 | 21 | 22 | 23 | 24 | 25 |";

/// The squares that stand out. They get characters of their own, so that colour is never the only
/// sign.
#[derive(Default)]
pub struct Highlights {
    pub last: Option<Square>,
    pub winning: Vec<Square>,
}

impl Highlights {
    pub fn of(game: &Game) -> Highlights {
        Highlights { last: game.last_move(), winning: game.winning_squares() }
    }

    /// Returns the characters that stand before and after the mark on `square`.
    pub fn brackets(&self, square: Square) -> [u8; 2] {
        if self.winning.contains(&square) {
            *b"**"
        } else if self.last == Some(square) {
            *b"()"
        } else {
            *b"  "
        }
    }
}

pub fn draw(game: &Game, color: bool, out: &mut OutputBuffer) {
    let numbered = game.shape().is_numbered();
    let highlights = match (color, numbered) {
        (true, _) => Highlights::of(game),
        (false, true) => Highlights::default(),
        (false, false) => Highlights { last: game.last_move(), winning: Vec::new() },
    };
    let grid = AsciiBoard { game, highlights, color };
    out.break_line();
    if numbered {
        grid.beside_its_numbers(out)
    } else {
        grid.labelled(out)
    }
    out.end_line();
}

/// A board and how to show it, for the length of one call to [`draw`].
struct AsciiBoard<'a> {
    game: &'a Game,
    highlights: Highlights,
    color: bool,
}

impl AsciiBoard<'_> {
    /// Draws a small board, with a key to its square numbers on the right.
    fn beside_its_numbers(&self, out: &mut OutputBuffer) {
        const TITLE: &str = "Game Board:              ";
        const RULE: &str = "------------------------";
        const GAP: &str = "      ";
        let shape = self.game.shape();
        let (numbers, pitch) = if shape.area() > 9 { (WIDE_NUMBERS, 5) } else { (NUMBERS, 4) };
        let columns = usize::from(shape.columns());
        let left = 4 * columns - 1;
        let right = pitch * columns - 1;
        out.push(&TITLE[..left + GAP.len()]);
        out.push("Positions:");
        out.end_line();
        out.end_line();
        for row in 0..shape.rows() {
            if row > 0 {
                out.push(&RULE[..left]);
                out.push(GAP);
                out.push(&RULE[..right]);
                out.end_line();
            }
            for square in shape.row(row) {
                let [before, after] = self.highlights.brackets(square);
                out.push([before]);
                self.mark(square, b' ', out);
                out.push([after, if square.column + 1 < shape.columns() { b'|' } else { b' ' }]);
            }
            out.push(&GAP[1..]);
            out.push(&numbers[usize::from(row) * (right + 1)..][..right - 1]);
            out.end_line();
        }
    }

    /// Draws a large board, with column letters above it and row numbers to its left.
    fn labelled(&self, out: &mut OutputBuffer) {
        let shape = self.game.shape();
        out.line("Game Board:");
        out.end_line();
        out.push("   ");
        for square in shape.row(0) {
            out.push([b' ', square.column_letter() as u8]);
        }
        out.end_line();
        for row in 0..shape.rows() {
            out.put(format_args!("{:3}", row + 1));
            // Neighbours share the column between them.
            let mut closing = b' ';
            for square in shape.row(row) {
                let [before, after] = self.highlights.brackets(square);
                out.push([if closing == b' ' { before } else { closing }]);
                self.mark(square, b'.', out);
                closing = after;
            }
            if closing != b' ' {
                out.push([closing]);
            }
            out.end_line();
        }
    }

    fn mark(&self, square: Square, empty: u8, out: &mut OutputBuffer) {
        let mark = self.game.mark_at(square);
        if self.color
            && let Some(mark) = mark
        {
            let style = mark_style(mark);
            let wins = self.highlights.winning.contains(&square);
            out.put(format_args!("{0}{mark}{0:#}", if wins { style.invert() } else { style }));
        } else {
            out.push([mark.map_or(empty, |mark| mark.letter() as u8)]);
        }
    }
}

/// Returns a mark's colour, one of the 16 that every terminal theme keeps readable.
fn mark_style(mark: Mark) -> Style {
    match mark {
        Mark::X => AnsiColor::Red.on_default().bold(),
        Mark::O => AnsiColor::Cyan.on_default().bold(),
    }
}
