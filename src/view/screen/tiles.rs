//! Draws the board on the screen.

use anstyle::Style;

use super::frame::{Frame, Rect, Target};
use super::layout::Tile;
use super::theme;
use crate::rules::{Game, Mark, Square};
use crate::view::grid::{Highlights, is_numbered};

const BIG_X: [&str; 3] = ["XXX  XXX", "  XXXX  ", "XXX  XXX"];
const BIG_O: [&str; 3] = [" OOOOOO ", "OO    OO", " OOOOOO "];

/// How one square stands out. Each way has characters as well as a colour.
struct Look {
    mark: Option<Mark>,
    brackets: [char; 2],
    paper: Style,
}

pub fn draw(frame: &mut Frame, stage: Rect, tile: Tile, game: &Game, cursor: Option<Square>) {
    let shape = game.shape();
    let highlights = Highlights::of(game);
    for square in shape.squares() {
        let area = tile.place(square, shape, stage);
        let mut look = Look {
            mark: game.mark_at(square),
            brackets: highlights.brackets(square).map(char::from),
            paper: if highlights.winning.contains(&square) { theme::WINNING } else { theme::PLAIN },
        };
        if cursor == Some(square) {
            (look.brackets, look.paper) = (['[', ']'], theme::CURSOR);
        }
        frame.add_target(area, Target::Square(square));
        if is_numbered(shape) {
            grid_lines(frame, area, square);
            numbered(frame, area, shape.number(square), &look);
        } else {
            labels(frame, area, square, cursor);
            point(frame, area, &look);
        }
    }
}

/// The lines to the left of a square and above it.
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

fn numbered(frame: &mut Frame, area: Rect, number: usize, &Look { mark, brackets, paper }: &Look) {
    let big = mark.filter(|_| area.height > BIG_X.len());
    let (style, label) = match mark {
        Some(_) if big.is_some() => {
            (if paper.is_plain() { theme::STRONG } else { paper }, " ".repeat(BIG_X[0].len() + 2))
        }
        Some(mark) if paper.is_plain() => (theme::chip(mark), mark.to_string()),
        Some(mark) => (paper, mark.to_string()),
        None => (if paper.is_plain() { theme::FAINT } else { paper }, number.to_string()),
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

/// The column's letter and the row's number, at the edges, picked out in line with the cursor.
fn labels(frame: &mut Frame, area: Rect, square: Square, cursor: Option<Square>) {
    let style = |in_line: bool| if in_line { theme::STRONG } else { theme::FAINT };
    if square.row == 0 {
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

fn point(frame: &mut Frame, area: Rect, &Look { mark, brackets: [before, after], paper }: &Look) {
    let (column, letter) = (point_column(area), mark.map_or('.', Mark::letter));
    if before == ' ' {
        frame.put(column, area.top, mark.map_or(theme::FAINT, theme::mark), letter);
    } else {
        let style = mark.filter(|_| paper.is_plain()).map_or(paper, theme::chip);
        frame.put(column - 1, area.top, style, format!("{before}{letter}{after}"));
    }
}
