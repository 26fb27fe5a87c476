//! The board in sentences: for a screen reader, and for anyone who asks for one line of it.

use std::iter::successors;

use super::phrases::{Sink, SquareLabel, join_with_and, say};
use crate::protocol::{BoardPart, Viewer};
use crate::rules::{Game, Mark, Square};

/// Says the whole board, a row at a time. A large board's empty rows are left out.
pub fn board(game: &Game, to: Sink) {
    let shape = game.shape();
    if game.moves().is_empty() {
        say!(
            to,
            "The board is empty. It has {} rows of {} squares.",
            shape.rows(),
            shape.columns()
        );
        say!(to, "They are numbered from 1 to {}, row by row.", shape.area());
        if !shape.is_numbered() {
            say!(to, "Only moves are said. Ask for: board, board c3, board row 3 or board last.");
        }
        return;
    }
    for row in 0..shape.rows() {
        if shape.is_numbered() || shape.row(row).any(|square| game.mark_at(square).is_some()) {
            part(game, BoardPart::Row(row), to);
        }
    }
    winning_line(game, to);
}

/// Confirms the viewer's own move. A small board is then said once a turn, when it is needed.
pub fn after_move(game: &Game, viewer: Viewer, to: Sink) {
    let (shape, mover) = (game.shape(), !game.to_move());
    if let Some(square) = game.last_move().filter(|_| viewer.is(mover)) {
        say!(to, "{} on {}.", game.mark(mover), SquareLabel(shape, square).short());
    }
    if !shape.is_numbered() {
        winning_line(game, to);
    } else if viewer != Viewer::Player(mover) || game.outcome().is_some() {
        board(game, to);
    }
}

pub fn part(game: &Game, part: BoardPart, to: Sink) {
    let shape = game.shape();
    match part {
        BoardPart::Whole => board(game, to),
        BoardPart::Row(row) => {
            let squares: Vec<Square> = shape.row(row).collect();
            let is_empty = squares.iter().all(|&square| game.mark_at(square).is_none());
            if shape.is_numbered() && is_empty {
                let first = shape.number(squares[0]);
                say!(to, "Row {}: {first} to {} are empty.", row + 1, first + squares.len() - 1);
            } else {
                say!(to, "Row {}: {}.", row + 1, line(game, &squares));
            }
        }
        BoardPart::Column(column) => {
            let squares: Vec<Square> =
                (0..shape.rows()).map(|row| Square { row, column }).collect();
            say!(to, "Column {}: {}.", squares[0].column_letter(), line(game, &squares));
        }
        BoardPart::Through(square) => lines_through(game, square, to),
        BoardPart::LastMove => last_move(game, to),
    }
}

/// Says what is on the row, the column and the diagonals through `square`.
fn lines_through(game: &Game, square: Square, to: Sink) {
    let shape = game.shape();
    part(game, BoardPart::Row(square.row), to);
    part(game, BoardPart::Column(square.column), to);
    for right in [1, -1] {
        let top = successors(Some(square), |&square| shape.step(square, (-1, -right))).last();
        let squares: Vec<Square> =
            successors(top, |&square| shape.step(square, (1, right))).collect();
        // A corner has only one diagonal.
        if let [first, .., last] = squares[..] {
            let [first, last] = [first, last].map(|end| SquareLabel(shape, end).short());
            say!(to, "Diagonal from {first} to {last}: {}.", line(game, &squares));
        }
    }
}

pub fn last_move(game: &Game, to: Sink) {
    match game.last_move() {
        Some(square) => {
            let square = SquareLabel(game.shape(), square).short();
            say!(to, "The last move was {} on {square}.", game.mark(!game.to_move()));
        }
        None => say!(to, "No moves have been made."),
    }
}

fn winning_line(game: &Game, to: Sink) {
    let name = |&square: &Square| SquareLabel(game.shape(), square).short();
    let winning: Vec<String> = game.winning_squares().iter().map(name).collect();
    if !winning.is_empty() {
        say!(to, "The winning line is {}.", join_with_and(&winning));
    }
}

fn line(game: &Game, squares: &[Square]) -> String {
    if game.shape().is_numbered() { every_square(game, squares) } else { marks_only(game, squares) }
}

/// Describes a line of a small board: "X on 1, 2 is empty, O on 3".
fn every_square(game: &Game, squares: &[Square]) -> String {
    let describe = |&square: &Square| match (game.mark_at(square), game.shape().number(square)) {
        (Some(mark), number) => format!("{mark} on {number}"),
        (None, number) => format!("{number} is empty"),
    };
    squares.iter().map(describe).collect::<Vec<_>>().join(", ")
}

/// Describes a line of a large board: "X on g8 and h8; O on i8", or "empty".
fn marks_only(game: &Game, squares: &[Square]) -> String {
    let held = |mark| {
        let own = squares.iter().filter(|&&square| game.mark_at(square) == Some(mark));
        let names: Vec<String> = own.map(Square::to_string).collect();
        (!names.is_empty()).then(|| format!("{mark} on {}", join_with_and(&names)))
    };
    let parts: Vec<String> = [Mark::X, Mark::O].into_iter().filter_map(held).collect();
    if parts.is_empty() { "empty".into() } else { parts.join("; ") }
}
