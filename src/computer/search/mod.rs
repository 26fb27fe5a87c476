//! The timed search, for boards too large to solve.

mod combination;
mod fours;
mod grid;
mod ordering;
mod pattern;
mod position;
#[expect(clippy::module_inception, reason = "each file is named for the type that it holds")]
mod search;
#[cfg(test)]
mod tests;
#[cfg(feature = "tune")]
pub mod tuning;
mod weights;

use std::cmp::Reverse;

use super::{Clock, GameValue, TranspositionTable};
use crate::rules::{Board, Square};
use grid::{Spot, spot_of, square_of};
use pattern::Threat;
use position::Position;
pub use search::Aim;
use search::{PROVEN, Search};
use weights::{WEIGHTS, Weights};

/// The best move found, and what the search could prove about it.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub square: Square,
    /// `Draw` stands for "no forced win was found for either side".
    pub prospect: GameValue,
    /// For the side to move, with 200 to a logit.
    pub score: i32,
}

/// Searches a board that has a free square until `clock` runs out or the result is proven.
pub fn search(board: &Board, aim: Aim, memory: &mut TranspositionTable, clock: Clock) -> Estimate {
    search_with(&WEIGHTS, board, aim, memory, clock)
}

fn search_with(
    weights: &Weights,
    board: &Board,
    aim: Aim,
    memory: &mut TranspositionTable,
    clock: Clock,
) -> Estimate {
    let position = || Position::new(board, weights);
    let (square, score) = match Search::new(position(), memory, clock).deepen(aim) {
        Some((spot, score)) => (square_of(spot), score),
        None => (opening(&position(), board), 0),
    };
    let prospect = match score {
        PROVEN.. => GameValue::Win,
        _ if score <= -PROVEN => GameValue::Loss,
        _ => GameValue::Draw,
    };
    Estimate { square, prospect, score }
}

/// What can be seen without looking ahead. Each list has its most promising square first.
pub struct Glance {
    /// The squares that turn an open three into a four, or else those that stop the opponent's.
    pub pressing: Vec<Square>,
    /// At least one square.
    pub ranked: Vec<Square>,
}

pub fn glance(board: &Board) -> Glance {
    let (position, me) = (Position::new(board, &WEIGHTS), board.to_move());
    let rank = |spots: &mut dyn Iterator<Item = Spot>| -> Vec<Square> {
        let mut ranked: Vec<_> =
            spots.filter_map(|spot| Some((Reverse(position.promise()(spot)?), spot))).collect();
        ranked.sort();
        ranked.into_iter().map(|(_, spot)| square_of(spot)).collect()
    };
    let pressing = match [me, !me].map(|player| position.find(player, Threat::Unstoppable)) {
        [Some(own), _] => vec![square_of(own)],
        [None, Some(danger)] => rank(&mut position.defences(!me, danger)),
        [None, None] => Vec::new(),
    };
    let ranked = Some(rank(&mut position.candidates())).filter(|ranked| !ranked.is_empty());
    Glance { pressing, ranked: ranked.unwrap_or_else(|| vec![opening(&position, board)]) }
}

/// With no useful square near a mark, the most promising one, and of those the most central.
fn opening(position: &Position, board: &Board) -> Square {
    let shape = board.shape();
    let off_centre = |at: u8, side: u8| (2 * at + 1).abs_diff(side);
    let rank = |&square: &Square| {
        let distance =
            off_centre(square.row, shape.rows()) + off_centre(square.column, shape.columns());
        (position.promise()(spot_of(square)).is_some(), Reverse(distance))
    };
    board.free().max_by_key(rank).expect("the game is not over")
}
