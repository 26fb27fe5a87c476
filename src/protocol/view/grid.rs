//! The board in ASCII art, with or without colour.

use super::{Output, palette};
use crate::rules::{Game, Shape, Square};

/// Whether a board is small enough to show every square's number.
pub fn is_numbered(shape: Shape) -> bool {
    shape.columns().max(shape.rows()) <= 5
}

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

    /// What stands before and after the mark on `square`.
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

pub fn draw(game: &Game, color: bool, out: &mut Output) {
    let numbered = is_numbered(game.shape());
    let highlights = match (color, numbered) {
        (true, _) => Highlights::of(game),
        (false, true) => Highlights::default(),
        (false, false) => Highlights { last: game.last_move(), winning: Vec::new() },
    };
    out.break_line();
    let mut grid = Grid { game, color, highlights, out };
    if numbered {
        grid.side_by_side()
    } else {
        grid.labelled()
    }
    out.end_line();
}

struct Grid<'a> {
    game: &'a Game,
    color: bool,
    highlights: Highlights,
    out: &'a mut Output,
}

impl Grid<'_> {
    /// This is most of what a busy server writes, so it is put together without `format!`.
    fn side_by_side(&mut self) {
        const NUMBERS: &[u8] = b" 1 2 3 4 5 6 7 8 910111213141516171819202122232425";
        const GAP: &str = "      ";
        const RULE: &[u8] = &[b'-'; 24];
        let shape = self.game.shape();
        let columns = usize::from(shape.columns());
        let digits = if shape.area() > 9 { 2 } else { 1 };
        let (left, right) = (4 * columns - 1, (3 + digits) * columns - 1);

        self.out.push(&"Game Board:        "[..left]);
        self.out.push(GAP);
        self.out.push("Positions:");
        self.out.end_line();
        self.out.end_line();
        for row in 0..shape.rows() {
            if row > 0 {
                self.out.push(&RULE[..left]);
                self.out.push(GAP);
                self.out.push(&RULE[..right]);
                self.out.end_line();
            }
            for square in shape.row(row) {
                let [before, after] = self.highlights.brackets(square);
                if square.column > 0 {
                    self.out.push("|");
                }
                self.out.push([before]);
                self.mark(square, b' ');
                self.out.push([after]);
            }
            self.out.push(GAP);
            for square in shape.row(row) {
                if square.column > 0 {
                    self.out.push(" |");
                }
                let end = 2 * shape.number(square);
                self.out.push(" ");
                self.out.push(&NUMBERS[end - digits..end]);
            }
            self.out.end_line();
        }
    }

    fn labelled(&mut self) {
        let shape = self.game.shape();
        self.out.line("Game Board:");
        self.out.end_line();
        self.out.push("   ");
        for square in shape.row(0) {
            self.out.put(format_args!(" {}", square.column_letter()));
        }
        self.out.end_line();
        for row in 0..shape.rows() {
            self.out.put(format_args!("{:3}", row + 1));
            // Neighbours share the one column between them.
            let mut between = b' ';
            for square in shape.row(row) {
                let [before, after] = self.highlights.brackets(square);
                self.out.push([before.max(between)]);
                self.mark(square, b'.');
                between = after;
            }
            self.out.push([between].trim_ascii());
            self.out.end_line();
        }
    }

    fn mark(&mut self, square: Square, free: u8) {
        match self.game.mark_at(square) {
            None => self.out.push([free]),
            Some(mark) if !self.color => self.out.push([mark.letter() as u8]),
            Some(mark) => {
                let style = palette::mark(mark);
                let style =
                    if self.highlights.winning.contains(&square) { style.invert() } else { style };
                self.out.put(format_args!("{style}{mark}{style:#}"));
            }
        }
    }
}
