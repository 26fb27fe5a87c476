//! The board in ASCII art, with or without colour.

use std::sync::OnceLock;

use anstyle::{AnsiColor, Style};

use super::buffer::OutputBuffer;
use crate::rules::{Game, Mark, Shape, Square};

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

/// Which way up one client sees the boards that have labels. Small boards are always upright.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Orientation {
    pub is_flipped: bool,
}

impl Orientation {
    pub fn flips(self, shape: Shape) -> bool {
        self.is_flipped && !shape.is_numbered()
    }

    /// Returns how far from the top a row is drawn, or equally which row is drawn that far down.
    pub fn map_row(self, row: u8, shape: Shape) -> u8 {
        if self.flips(shape) { shape.rows() - 1 - row } else { row }
    }
}

pub fn draw(game: &Game, color: bool, orientation: Orientation, out: &mut OutputBuffer) {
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
        grid.labelled(orientation, out)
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
        let blank = BlankBoard::of(self.game.shape(), out.has_crlf());
        let mut copied = 0;
        for &(square, start) in &blank.cells {
            if self.game.board()[square].is_some() {
                let [before, after] = self.highlights.brackets(square);
                out.push(&blank.text.as_bytes()[copied..start]);
                out.push([before]);
                self.mark(square, b' ', out);
                out.push([after]);
                copied = start + 3;
            }
        }
        out.push(&blank.text.as_bytes()[copied..]);
    }

    /// Draws a large board, with column letters above it and row numbers to its left.
    fn labelled(&self, orientation: Orientation, out: &mut OutputBuffer) {
        let shape = self.game.shape();
        out.line("Game Board:");
        out.end_line();
        out.push("   ");
        for square in shape.row(0) {
            out.push([b' ', square.column_letter() as u8]);
        }
        out.end_line();
        for row in (0..shape.rows()).map(|place| orientation.map_row(place, shape)) {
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

/// The picture of a small board with no marks, and its key. It is made once for each size.
struct BlankBoard {
    text: String,
    /// Each square, and where its three blanks start in the text.
    cells: Vec<(Square, usize)>,
}

impl BlankBoard {
    fn of(shape: Shape, has_crlf: bool) -> &'static BlankBoard {
        const SIDES: usize = Shape::MAX_NUMBERED_SIDE as usize + 1;
        static ALL: [[OnceLock<BlankBoard>; 2]; SIDES * SIDES] =
            [const { [OnceLock::new(), OnceLock::new()] }; _];
        let size = usize::from(shape.columns()) * SIDES + usize::from(shape.rows());
        ALL[size][usize::from(has_crlf)]
            .get_or_init(|| BlankBoard::new(shape, if has_crlf { "\r\n" } else { "\n" }))
    }

    fn new(shape: Shape, line_end: &str) -> BlankBoard {
        let digits = if shape.area() > 9 { 2 } else { 1 };
        let columns = usize::from(shape.columns());
        let (left, right) = (4 * columns - 1, (digits + 3) * columns - 1);
        let mut text = format!("{:left$}      Positions:{line_end}{line_end}", "Game Board:");
        let mut cells = Vec::new();
        for row in 0..shape.rows() {
            if row > 0 {
                text += &format!("{}      {}{line_end}", "-".repeat(left), "-".repeat(right));
            }
            cells.extend(shape.row(row).zip((text.len()..).step_by(4)));
            let blanks = vec!["   "; columns].join("|");
            let numbers: Vec<String> =
                shape.row(row).map(|square| format!("{:digits$}", shape.number(square))).collect();
            text += &format!("{blanks}       {}{line_end}", numbers.join(" | "));
        }
        BlankBoard { text, cells }
    }
}

/// Returns a mark's colour, one of the 16 that every terminal theme keeps readable.
fn mark_style(mark: Mark) -> Style {
    match mark {
        Mark::X => AnsiColor::Red.on_default().bold(),
        Mark::O => AnsiColor::Cyan.on_default().bold(),
    }
}
