//! The order in which moves are tried: by their promise, and by how they have done elsewhere.

use super::bitboard::{SPOTS, Spot};
use super::constants::Constants;
use super::position::SearchPosition;
use crate::rules::ByPlayer;

/// The moves that are waiting to be tried, and the history and countermove heuristics that help to
/// rank them. It starts empty for each search.
pub struct MoveOrdering<'a> {
    constants: &'a Constants,
    /// The moves of every node on the present path, as one stack. Each is its promise and then its
    /// spot, in one number, so that the best is found by comparing several at once.
    moves: Vec<i32>,
    /// How well each move has done lately, from -1024 to 1024.
    history: ByPlayer<Box<[i32; SPOTS]>>,
    /// For each player and each move of the other, the reply that last refuted that move.
    countermoves: ByPlayer<Box<[Spot; SPOTS]>>,
}

/// This value replaces a move in the stack once it has been picked.
const PICKED: i32 = i32::MIN;

impl MoveOrdering<'_> {
    pub fn new(constants: &Constants) -> MoveOrdering<'_> {
        MoveOrdering {
            constants,
            moves: Vec::new(),
            history: ByPlayer::from_fn(|_| Box::new([0; SPOTS])),
            countermoves: ByPlayer::from_fn(|_| Box::new([0; SPOTS])),
        }
    }

    /// Returns where the next node's moves will start in the stack.
    pub fn start(&self) -> usize {
        self.moves.len()
    }

    /// Pushes a node's moves onto the stack.
    pub fn list(&mut self, position: &SearchPosition) {
        position.simd().run(
            #[inline(always)]
            || self.push_moves(position),
        );
    }

    #[inline(always)]
    fn push_moves(&mut self, position: &SearchPosition) {
        let promise = position.promise();
        let history = &self.history[position.to_move()];
        let [last, _] = position.recent();
        let countermove = self.countermoves[position.to_move()][last];
        let Constants { history_bonus, countermove_bonus, .. } = *self.constants;
        position.each_move(
            #[inline(always)]
            |spot| {
                if let Some(mut promise) = promise(spot) {
                    // The shift divides by the history's scale of 1024.
                    promise += (history[spot % SPOTS] * history_bonus) >> 10;
                    if spot == countermove {
                        promise += countermove_bonus;
                    }
                    self.moves.push(promise << 16 | spot as i32);
                }
            },
        );
    }

    /// Removes and returns the best of a node's remaining moves, with its promise. Most nodes need
    /// only a few moves, so sorting them would be wasted.
    pub fn pick(&mut self, start: usize) -> Option<(Spot, i32)> {
        let moves = &mut self.moves[start..];
        let best = moves.iter().copied().max().filter(|&best| best != PICKED)?;
        // Writing every element, with no early exit, lets the compiler vectorise this loop.
        for packed in moves {
            *packed = if *packed == best { PICKED } else { *packed };
        }
        Some((best as u16 as Spot, best >> 16))
    }

    /// Pops a finished node's moves off the stack.
    pub fn forget(&mut self, start: usize) {
        self.moves.truncate(start);
    }

    /// Records whether a move in that position refuted the one before it, in a search of that many
    /// plies.
    pub fn note(&mut self, position: &SearchPosition, spot: Spot, refuted: bool, plies: i32) {
        if refuted {
            let [last, _] = position.recent();
            self.countermoves[position.to_move()][last] = spot;
        }
        let record = &mut self.history[position.to_move()][spot];
        let weight = plies.min(8);
        *record +=
            if refuted { (1024 - *record) * weight / 32 } else { (-1024 - *record) * weight / 64 };
    }
}
