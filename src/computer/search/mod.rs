//! The timed search, for boards too large to solve.
//!
//! It is a principal variation search with iterative deepening, which follows promising moves
//! furthest. A "ply" is one player's move, and a move's "promise" is how good it looks before it is
//! searched. `pattern.rs` defines threes, fours and fives.
//!
//! The evaluation is a small network. Its inputs are sums over the free squares, of what each one's patterns
//! (`combination.rs`) and whole lines (`lines.rs`) are worth, so a move changes only a few terms.

mod bitboard;
mod cell;
mod combination;
mod constants;
mod fours;
mod glance;
mod lines;
mod ordering;
mod pattern;
mod position;
mod root;
mod selection;
mod simd;
mod tally;
#[cfg(test)]
mod tests;
mod tree;
#[cfg(feature = "tune")]
pub mod tuning;
mod weights;

use bitboard::{spot_of, square_of};
use constants::{Constants, TUNED};
use glance::opening;
pub use glance::{Glance, glance};
use position::SearchPosition;
use root::RootMove;
use selection::Move;
use tree::Tree;
pub use weights::LOGIT;
use weights::{WEIGHTS, Weights};

use super::analysis::GameValue;
use super::transposition_table::{Bound, CacheEntry, TranspositionTable};
use crate::rules::{Game, Square};

/// A win in `n` plies scores `WIN - n`.
pub const WIN: i32 = 30_000;
/// Scores from here up are forced wins. An evaluation is clamped to stay below it.
pub const PROVEN: i32 = 29_000;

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
    /// As `Verdict`, but a proof does not end the search, which goes on to look for a quicker win.
    Quickest,
}

/// The best move found, and what the search could prove about it.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub square: Square,
    /// The score for the side to move, with 200 points to a logit of the chance of winning.
    pub score: i32,
}

impl Estimate {
    /// What the side to move is proven to get. `Draw` stands for "no forced win was found".
    pub fn prospect(self) -> GameValue {
        match self.score {
            PROVEN.. => GameValue::Win,
            score if score <= -PROVEN => GameValue::Loss,
            _ => GameValue::Draw,
        }
    }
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
    let mut tree = Tree::new(position(), constants, transpositions);
    let moves = root::list_moves(&mut tree, aim);
    match root::deepen(tree, moves, aim, time_spent) {
        Some(best) => Estimate { square: square_of(best.spot), score: best.score },
        None => Estimate { square: opening(&position(), game.board()), score: 0 },
    }
}

/// Searches for the best move that is not one of `tried`. Returns `None` if every other move loses
/// at once, or is of no use.
pub fn search_others(
    game: &Game,
    tried: &[Square],
    transpositions: &mut TranspositionTable,
    time_spent: TimeSpent,
) -> Option<Estimate> {
    let mut tree = Tree::new(SearchPosition::new(game, &WEIGHTS), &TUNED, transpositions);
    let mut moves = root::list_moves(&mut tree, Aim::Verdict);
    // The search keeps to the squares near a mark, so it would never leave a corner by itself.
    let centre = spot_of(opening(tree.position(), game.board()));
    if !tree.position().is_threatened() && moves.iter().all(|listed| listed.spot != centre) {
        moves.push(RootMove::unsearched(Move::first(centre)));
    }
    moves.retain(|listed| !tried.contains(&square_of(listed.spot)));
    let best = root::deepen(tree, moves, Aim::Verdict, time_spent)?;
    Some(Estimate { square: square_of(best.spot), score: best.score })
}

/// Stores a search's result for [`recall_move`]. A search itself stores only the positions below its root.
pub fn remember_move(game: &Game, best: Estimate, transpositions: &mut TranspositionTable) {
    let key = SearchPosition::new(game, &WEIGHTS).key();
    let (score, best) = (best.score as i16, spot_of(best.square) as u16);
    transpositions.put(CacheEntry { key, score, best, depth: 0, bound: Bound::Exact });
}

/// Returns the move that an earlier search found best here, if the table still has it.
pub fn recall_move(game: &Game, transpositions: &TranspositionTable) -> Option<Square> {
    let entry = transpositions.get(SearchPosition::new(game, &WEIGHTS).key())?;
    // Below such a bound every move has failed, and none is known to be the best.
    (entry.bound != Bound::AtMost).then(|| square_of(entry.best.into()))
}
