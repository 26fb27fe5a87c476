//! The levels that can be beaten. Each mixes a careful look at the board with a careless one, so
//! its mistakes are things overlooked. None reads the clock, so load does not weaken them.

use std::cell::Cell;

use super::perfect;
use super::search::{self, Aim, Glance};
use super::transposition_table::TranspositionTable;
use crate::rules::{Board, Game, Square};

/// `hard` stops after this many readings of the search's clock, beyond the first. There is one for
/// every 256 positions and one after each round, so that is enough to look a few moves ahead.
const HARD_WORK: f32 = 2.0;

/// Returns a list from which a random draw is `odds` times as likely to come from `first` as from
/// `second`.
fn mix(odds: usize, first: &[Square], second: &[Square]) -> Vec<Square> {
    [first.repeat(odds * second.len()), second.repeat(first.len())].concat()
}

fn top(squares: &[Square], count: usize) -> &[Square] {
    &squares[..count.min(squares.len())]
}

/// Returns the choices of `easy` on a board that can be solved. It always takes a win, but half the
/// time it is too busy with its own line to block.
pub fn easy_small(board: &Board) -> Vec<Square> {
    let me = board.to_move();
    let wins: Vec<Square> = board.winning_moves(me).collect();
    let blocks: Vec<Square> = board.winning_moves(!me).collect();
    let free: Vec<Square> = board.free().collect();
    if !wins.is_empty() {
        return wins;
    }
    if blocks.is_empty() {
        return free;
    }
    let builds = |&square: &Square| {
        !blocks.contains(&square) && board.after(square).winning_moves(me).next().is_some()
    };
    let own: Vec<Square> = free.iter().copied().filter(builds).collect();
    mix(1, &blocks, if own.is_empty() { &free } else { &own })
}

/// Returns the choices of `medium` and `hard` on a board that can be solved, when there is nothing
/// to win or block. It plays perfectly with odds of `odds` to one, and otherwise anywhere.
pub fn small(board: &Board, transpositions: &mut TranspositionTable, odds: usize) -> Vec<Square> {
    mix(odds, &perfect::solve(board, transpositions).best, &board.free().collect::<Vec<_>>())
}

/// Returns the choices of `easy` on a large board. Half the time it notices an open three, and
/// otherwise it plays something that looks sensible.
pub fn easy(game: &Game) -> Vec<Square> {
    let Glance { pressing, ranked } = search::glance(game);
    let sensible = top(&ranked, 4);
    if pressing.is_empty() { sensible.to_vec() } else { mix(1, top(&pressing, 2), sensible) }
}

/// Returns the choices of `medium` on a large board. It always notices an open three, and never
/// looks ahead.
pub fn medium(game: &Game) -> Vec<Square> {
    let Glance { pressing, ranked } = search::glance(game);
    let best = if pressing.is_empty() { &ranked } else { &pressing };
    mix(1, top(best, 1), top(best, 2))
}

/// Returns the choices of `hard` on a large board. It usually looks a few moves ahead, and
/// otherwise plays as `medium` does.
pub fn hard(game: &Game, transpositions: &mut TranspositionTable) -> Vec<Square> {
    let readings = Cell::new(0.0);
    let work = || readings.replace(readings.get() + 1.0) / HARD_WORK;
    mix(3, &[search::search(game, Aim::Verdict, transpositions, &work).square], &medium(game))
}
