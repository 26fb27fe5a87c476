//! Draws the board on the screen.

use anstyle::Style;

use super::frame::{Frame, Rect, Target};
use super::layout::Tile;
use super::theme;
use crate::rules::{Game, Mark, Player, Square};
use crate::view::Orientation;
use crate::view::grid::Highlights;

const BIG_X: [&str; 3] = ["XXX  XXX", "  XXXX  ", "XXX  XXX"];
const BIG_O: [&str; 3] = [" OOOOOO ", "OO    OO", " OOOOOO "];

/// How one square stands out. Each way has characters as well as a colour.
struct SquareStyle {
    mark: Option<Mark>,
    /// The square's place in a line, from 1, and the mark that would be on it.
    in_line: Option<(usize, Mark)>,
    brackets: [char; 2],
    background: Style,
}

/// The squares that are pointed out to a player.
#[derive(Clone, Copy, Default)]
pub struct Pointers<'a> {
    pub cursor: Option<Square>,
    pub hint: Option<Square>,
    /// Moves that could have been played in place of the last one. They are shown in their order.
    pub line: &'a [Square],
}

pub fn draw(
    frame: &mut Frame,
    stage: Rect,
    tile: Tile,
    orientation: Orientation,
    game: &Game,
    pointers: Pointers,
) {
    let Pointers { cursor, hint, line } = pointers;
    let shape = game.shape();
    let highlights = Highlights::of(game);
    for square in shape.squares() {
        let place = Square { row: orientation.map_row(square.row, shape), ..square };
        let area = tile.place(place, shape, stage);
        let mut look = SquareStyle {
            mark: game.mark_at(square),
            in_line: line.iter().position(|&other| other == square).map(|index| {
                (index + 1, game.mark(Player::of_move(game.moves().len() - 1 + index)))
            }),
            brackets: highlights.brackets(square).map(char::from),
            background: if highlights.winning.contains(&square) {
                theme::WINNING
            } else {
                theme::PLAIN
            },
        };
        if cursor == Some(square) {
            look.brackets = ['[', ']'];
            look.background = look.mark.map_or(theme::CURSOR, theme::cursor_on);
        }
        if hint == Some(square) {
            look.brackets = ['<', '>'];
            look.background = theme::HINT;
        }
        frame.add_target(area, Target::Square(square));
        if shape.is_numbered() {
            grid_lines(frame, area, square);
            numbered(frame, area, shape.number(square), &look);
        } else {
            labels(frame, area, square, place.row == 0, cursor);
            point(frame, area, &look);
        }
    }
}

/// Draws the lines to the left of a square and above it.
fn grid_lines(frame: &mut Frame, area: Rect, square: Square) {
    if square.column > 0 {
        for row in area.top..area.bottom() {
            frame.put(area.left - 2, row, theme::GRID, "||");
        }
    }
    if square.row > 0 {
        let crossing = if square.column > 0 { "++" } else { "" };
        frame.put(
            area.left - crossing.len(),
            area.top - 1,
            theme::GRID,
            crossing.to_owned() + &"-".repeat(area.width),
        );
    }
}

/// Draws a square of a small board: its mark, or its number if it is free.
fn numbered(
    frame: &mut Frame,
    area: Rect,
    number: usize,
    &SquareStyle { mark, in_line, brackets, background }: &SquareStyle,
) {
    let big = mark.filter(|_| area.height > BIG_X.len());
    let (style, label) = match mark {
        Some(_) if big.is_some() => (
            if background.is_plain() { theme::STRONG } else { background },
            " ".repeat(BIG_X[0].len() + 2),
        ),
        Some(mark) if background.is_plain() => (theme::chip(mark), mark.to_string()),
        Some(mark) => (background, mark.to_string()),
        None => match in_line {
            // A digit would pass for the square's number, so a line is shown in small letters.
            Some((_, mark)) => {
                let style = if background.is_plain() { theme::mark(mark) } else { background };
                (style, format!("{number}{}", mark.letter().to_ascii_lowercase()))
            }
            None if background.is_plain() => (theme::FAINT, number.to_string()),
            None => (background, number.to_string()),
        },
    };
    let label = format!("{}{label}{}", brackets[0], brackets[1]);
    for row in area.top..area.bottom() {
        let text = if row == area.top + area.height / 2 { label.as_str() } else { "" };
        frame.put(area.left, row, style, format!("{text:^0$}", area.width));
    }
    if let Some(mark) = big {
        let art = if mark == Mark::X { BIG_X } else { BIG_O };
        let place = area.centre(art[0].len(), art.len());
        for (row, line) in (place.top..).zip(art) {
            for (column, letter) in
                (place.left..).zip(line.chars()).filter(|&(_, letter)| letter != ' ')
            {
                frame.put(column, row, theme::solid(mark), letter);
            }
        }
    }
}

/// Draws the column's letter and the row's number at the edges, in bold if in line with the cursor.
fn labels(frame: &mut Frame, area: Rect, square: Square, is_at_top: bool, cursor: Option<Square>) {
    let style = |in_line: bool| if in_line { theme::STRONG } else { theme::FAINT };
    if is_at_top {
        let in_line = cursor.is_some_and(|cursor| cursor.column == square.column);
        frame.put(point_column(area), area.top - 1, style(in_line), square.column_letter());
    }
    if square.column == 0 {
        let in_line = cursor.is_some_and(|cursor| cursor.row == square.row);
        frame.put(area.left - 3, area.top, style(in_line), format!("{:2}", square.row + 1));
    }
}

fn point_column(area: Rect) -> usize {
    area.left + (area.width - 1) / 2
}

/// Draws a square of a large board as one character: its mark, or a dot.
fn point(
    frame: &mut Frame,
    area: Rect,
    &SquareStyle { mark, in_line, brackets: [before, after], background }: &SquareStyle,
) {
    let column = point_column(area);
    let (letter, style) = match (mark, in_line) {
        (Some(mark), _) => (mark.letter(), theme::mark(mark)),
        // After nine moves the line goes on in small letters.
        (None, Some((place, mark))) => {
            let digit = char::from_digit(place as u32, 10);
            (digit.unwrap_or(mark.letter().to_ascii_lowercase()), theme::chip(mark))
        }
        (None, None) => ('.', theme::FAINT),
    };
    if before == ' ' {
        frame.put(column, area.top, style, letter);
    } else {
        let style = mark.filter(|_| background.is_plain()).map_or(background, theme::chip);
        frame.put(column - 1, area.top, style, format!("{before}{letter}{after}"));
    }
}
