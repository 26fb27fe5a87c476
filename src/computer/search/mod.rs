//! The timed search, for boards too large to solve.
//!
//! It is a principal variation search with iterative deepening, which follows promising moves
//! furthest. A "ply" is one player's move, and a move's "promise" is how good it looks before it is
//! searched. `pattern.rs` defines threes, fours and fives.

mod bitboard;
mod combination;
mod constants;
mod fours;
mod glance;
mod ordering;
mod pattern;
mod position;
mod root;
mod selection;
#[cfg(test)]
mod tests;
mod tree;
#[cfg(feature = "tune")]
pub mod tuning;
mod weights;

use bitboard::square_of;
use constants::{Constants, TUNED};
use glance::opening;
pub use glance::{Glance, glance};
use position::SearchPosition;
use tree::Tree;
use weights::{WEIGHTS, Weights};

use super::analysis::GameValue;
use super::transposition_table::TranspositionTable;
use crate::rules::{Game, Square};

/// A win in `n` plies scores `WIN - n`.
const WIN: i32 = 30_000;
/// Scores from here up are forced wins. An evaluation is clamped to stay below it.
const PROVEN: i32 = 29_000;

/// Returns the fraction of its time that a search has spent. The search stops when that reaches 1.
/// A caller that wants the same result every time counts the calls, instead of reading a clock.
pub type TimeSpent<'a> = &'a dyn Fn() -> f32;

/// What the caller wants from a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// A move to play. The search stops once all moves but one are proven to lose. It chooses among
    /// nearly equal moves by this random number, so that what beat it once does not beat it every
    /// time.
    Play(u64),
    /// The best move, and all that can be proven of it.
    Verdict,
}

/// The best move found, and what the search could prove about it.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub square: Square,
    /// `Draw` stands for "no forced win was found for either side".
    pub prospect: GameValue,
    /// The score for the side to move, with 200 points to a logit of the chance of winning.
    pub score: i32,
}

/// Searches a game that is still on, until `time_spent` runs out or the result is proven.
pub fn search(
    game: &Game,
    aim: Aim,
    transpositions: &mut TranspositionTable,
    time_spent: TimeSpent,
) -> Estimate {
    search_with(&WEIGHTS, &TUNED, game, aim, transpositions, time_spent)
}

fn search_with(
    weights: &Weights,
    constants: &Constants,
    game: &Game,
    aim: Aim,
    transpositions: &mut TranspositionTable,
    time_spent: TimeSpent,
) -> Estimate {
    let position = || SearchPosition::new(game, weights);
    let (square, score) =
        match root::deepen(Tree::new(position(), constants, transpositions), aim, time_spent) {
            Some(best) => (square_of(best.spot), best.score),
            None => (opening(&position(), game.board()), 0),
        };
    let prospect = match score {
        PROVEN.. => GameValue::Win,
        _ if score <= -PROVEN => GameValue::Loss,
        _ => GameValue::Draw,
    };
    Estimate { square, prospect, score }
}
