//! The order in which moves are tried: by their promise, and by how they have done elsewhere.

use super::grid::{SPOTS, Spot};
use super::position::Position;
use crate::rules::{ByPlayer, Player};

/// The most that its record adds to a move's promise, or takes from it.
const RECORD: i32 = 300;

pub struct Ordering {
    /// The moves of every node on the present path, as one stack. Each is its promise and then its
    /// spot, in one number, so that the best is found by comparing several at once.
    moves: Vec<i32>,
    /// How well each move has done lately, from -1024 to 1024.
    records: ByPlayer<Box<[i32; SPOTS]>>,
}

/// Stands for a move that has been picked.
const PICKED: i32 = i32::MIN;

impl Ordering {
    pub fn new() -> Ordering {
        Ordering { moves: Vec::new(), records: ByPlayer::from_fn(|_| Box::new([0; SPOTS])) }
    }

    /// Where the next node's moves will start.
    pub fn start(&self) -> usize {
        self.moves.len()
    }

    /// Adds a node's moves.
    pub fn list(&mut self, position: &Position) {
        let (promise, records) = (position.promise(), &self.records[position.to_move()]);
        position.each_move(|spot| {
            if let Some(promise) = promise(spot) {
                let promise = promise + ((records[spot % SPOTS] * RECORD) >> 10);
                self.moves.push(promise << 16 | spot as i32);
            }
        });
    }

    /// The best of a node's moves that is left, and its promise. Most nodes need only a few, so
    /// sorting would be wasted.
    pub fn pick(&mut self, start: usize) -> Option<(Spot, i32)> {
        let moves = &mut self.moves[start..];
        let best = moves.iter().copied().max().filter(|&best| best != PICKED)?;
        moves.iter_mut().for_each(|it| *it = if *it == best { PICKED } else { *it });
        Some((best as u16 as Spot, best >> 16))
    }

    pub fn forget(&mut self, start: usize) {
        self.moves.truncate(start);
    }

    /// Takes whether a move refuted the one before, in a search of that many plies.
    pub fn note(&mut self, player: Player, spot: Spot, refuted: bool, plies: i32) {
        let (record, weight) = (&mut self.records[player][spot], plies.min(8));
        *record +=
            if refuted { (1024 - *record) * weight / 32 } else { (-1024 - *record) * weight / 64 };
    }
}
