//! Choosing squares without looking ahead, for the weaker levels and for the first move of a game.

use std::cmp::Reverse;

use super::bitboard::{Spot, spot_of, square_of};
use super::pattern::Threat;
use super::position::SearchPosition;
use super::weights::WEIGHTS;
use crate::rules::{Board, Game, Square};

/// What can be seen without looking ahead. Each list has its most promising square first.
pub struct Glance {
    /// The squares that turn an open three into a four, or else those that stop the opponent's.
    pub pressing: Vec<Square>,
    /// The useful squares near a mark, or else an opening move. There is always at least one.
    pub ranked: Vec<Square>,
}

pub fn glance(game: &Game) -> Glance {
    let position = SearchPosition::new(game, &WEIGHTS);
    let me = game.to_move();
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
    let mut ranked = rank(&mut position.candidates());
    if ranked.is_empty() {
        ranked.push(opening(&position, game.board()));
    }
    Glance { pressing, ranked }
}

/// Returns a move for when no square near a mark is useful. It prefers a square that is of some
/// use, and then the most central.
pub fn opening(position: &SearchPosition, board: &Board) -> Square {
    let shape = board.shape();
    let off_centre = |at: u8, side: u8| (2 * at + 1).abs_diff(side);
    let rank = |&square: &Square| {
        let distance =
            off_centre(square.row, shape.rows()) + off_centre(square.column, shape.columns());
        (position.promise()(spot_of(square)).is_some(), Reverse(distance))
    };
    board.free().max_by_key(rank).expect("the game is not over")
}
