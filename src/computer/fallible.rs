//! The levels that can be beaten. Each mixes a careful look at the board with a careless one, so
//! its mistakes are things overlooked. None reads the clock, so load does not weaken them.

use std::cell::Cell;

use super::search::{self, Aim, Glance};
use super::{TranspositionTable, perfect};
use crate::rules::{Board, Square};

/// How far `hard` searches: this many times 256 positions.
const HARD_WORK: f32 = 2.0;

/// A list in which `first` has `odds` chances to every one of `second`'s.
fn mix(odds: usize, first: &[Square], second: &[Square]) -> Vec<Square> {
    [first.repeat(odds * second.len()), second.repeat(first.len())].concat()
}

fn top(squares: &[Square], count: usize) -> &[Square] {
    &squares[..count.min(squares.len())]
}

/// On a small board it takes a win. Half the time it is too busy with its own line to block.
pub fn easy_small(board: &Board) -> Vec<Square> {
    let me = board.to_move();
    let (wins, blocks): (Vec<_>, Vec<_>) =
        (board.winning_moves(me).collect(), board.winning_moves(!me).collect());
    let free: Vec<Square> = board.free().collect();
    if !wins.is_empty() {
        return wins;
    } else if blocks.is_empty() {
        return free;
    }
    let builds = |&square: &Square| {
        !blocks.contains(&square) && board.after(square).winning_moves(me).next().is_some()
    };
    let own: Vec<Square> = free.iter().copied().filter(builds).collect();
    mix(1, &blocks, if own.is_empty() { &free } else { &own })
}

/// On a small board with nothing urgent, it sees to the end with these odds, and else sees no trap.
pub fn small(board: &Board, memory: &mut TranspositionTable, odds: usize) -> Vec<Square> {
    mix(odds, &perfect::solve(board, memory).best, &board.free().collect::<Vec<_>>())
}

/// It mostly notices an open three, and otherwise plays something that looks sensible.
pub fn easy(board: &Board) -> Vec<Square> {
    let Glance { pressing, ranked } = search::glance(board);
    let sensible = top(&ranked, 4);
    if pressing.is_empty() { sensible.to_vec() } else { mix(6, top(&pressing, 2), sensible) }
}

/// It always notices an open three, and never looks ahead.
pub fn medium(board: &Board) -> Vec<Square> {
    let Glance { pressing, ranked } = search::glance(board);
    let best = if pressing.is_empty() { &ranked } else { &pressing };
    mix(1, top(best, 1), top(best, 2))
}

/// It mostly looks a few moves ahead, and otherwise plays as `medium`.
pub fn hard(board: &Board, memory: &mut TranspositionTable) -> Vec<Square> {
    let readings = Cell::new(0.0);
    let work = || readings.replace(readings.get() + 1.0) / HARD_WORK;
    mix(3, &[search::search(board, Aim::Verdict, memory, &work).square], &medium(board))
}
