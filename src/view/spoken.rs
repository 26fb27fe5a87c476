//! The board in sentences, for screen readers.

use super::phrases::Position;
use super::{OutputBuffer, grid};
use crate::rules::{Game, Mark, Square};

pub fn describe(game: &Game, out: &mut OutputBuffer) {
    let shape = game.shape();
    if game.moves().is_empty() {
        let (columns, rows, area) = (shape.columns(), shape.rows(), shape.area());
        out.sentence(format_args!("The board is empty. It has {rows} rows of {columns} squares."));
        return out.sentence(format_args!("They are numbered from 1 to {area}, row by row."));
    }
    for row in 0..shape.rows() {
        let parts =
            if grid::is_numbered(shape) { every_square(game, row) } else { marks_only(game, row) };
        if !parts.is_empty() {
            out.sentence(format_args!("Row {}: {parts}.", row + 1));
        }
    }
    let winning: Vec<String> =
        game.winning_squares().iter().map(|&square| Position(shape, square).short()).collect();
    if !winning.is_empty() {
        out.sentence(format_args!("The winning line is {}.", list(&winning)));
    }
}

/// "X on 1, 2 is empty, O on 3", or "4 to 6 are empty".
fn every_square(game: &Game, row: u8) -> String {
    let shape = game.shape();
    if shape.row(row).all(|square| game.mark_at(square).is_none()) {
        let first = shape.number(Square { row, column: 0 });
        return format!("{first} to {} are empty", first + usize::from(shape.columns()) - 1);
    }
    let square = |square: Square| match (game.mark_at(square), game.shape().number(square)) {
        (Some(mark), number) => format!("{mark} on {number}"),
        (None, number) => format!("{number} is empty"),
    };
    game.shape().row(row).map(square).collect::<Vec<_>>().join(", ")
}

/// "X on g8 and h8; O on i8".
fn marks_only(game: &Game, row: u8) -> String {
    let held = |mark| {
        let squares = game.shape().row(row).filter(|&square| game.mark_at(square) == Some(mark));
        let names: Vec<String> = squares.map(|square| square.to_string()).collect();
        (!names.is_empty()).then(|| format!("{mark} on {}", list(&names)))
    };
    [Mark::X, Mark::O].into_iter().filter_map(held).collect::<Vec<_>>().join("; ")
}

fn list(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}
