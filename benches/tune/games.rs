//! What all the tuner's games share: their openings, and the threads that play them.

use std::sync::Mutex;
use std::{iter, thread};

use rand::prelude::*;
use tictactoe::tuning::Engine;

pub const SIDE: u8 = 15;
/// A game that is still open after this many moves is called a draw.
pub const MAX_MOVES: usize = 90;

/// Returns the results of `job` for the numbers below `count`, in that order. Each job must have its
/// own seed and engines, so that the number of cores changes nothing.
pub fn on_every_core<T: Send>(count: u64, job: impl Fn(u64) -> T + Sync) -> Vec<T> {
    let numbers = Mutex::new(0..count);
    let done = Mutex::new(Vec::new());
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                for number in iter::from_fn(|| numbers.lock().unwrap().next()) {
                    let result = job(number);
                    done.lock().unwrap().push((number, result));
                }
            });
        }
    });
    let mut results = done.into_inner().unwrap();
    results.sort_by_key(|&(number, _)| number);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Returns two to eight random marks, within seven rows and columns of each other. A search of that
/// `effort` scores them within `margin` of even.
pub fn opening(judge: &mut Engine, effort: u16, margin: i32, rng: &mut SmallRng) -> Vec<(u8, u8)> {
    loop {
        let top = rng.random_range(0..=SIDE - 7);
        let left = rng.random_range(0..=SIDE - 7);
        let count = rng.random_range(2..=8);
        let cells = rand::seq::index::sample(rng, 49, count);
        let moves: Vec<_> =
            cells.iter().map(|cell| (top + cell as u8 / 7, left + cell as u8 % 7)).collect();
        // benches/match.py has the openings that add up to an odd number.
        let sum: usize = moves.iter().map(|&(row, column)| usize::from(row + column)).sum();
        if sum.is_multiple_of(2) && judge.think(&moves, effort).1.abs() <= margin {
            return moves;
        }
    }
}
