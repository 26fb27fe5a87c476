//! What `benches/tune` needs of the search: games with other weights, and positions as numbers.

#![allow(missing_docs, reason = "it is no part of the public interface")]

use std::cell::Cell;

use super::combination::Combinations;
use super::grid::{spot_of, square_of};
use super::pattern::{Pattern, Threat};
use super::position::Position;
use super::search::PROVEN;
pub use super::weights::{
    COUNTED, DANGERS, DISTANCES, INPUTS, LAYER_SCALE, LOGIT, MOST_COUNTED, TRAITS, UNITS, Weights,
};
use super::{Aim, fours, search_with, weights};
pub use crate::computer::TranspositionTable;
use crate::rules::{Board, Square};

pub const PATTERNS: usize = Pattern::ALL.len();
pub const CLOSED_TWO: usize = Pattern::ClosedTwo as usize;
pub const THREATS: usize = Threat::COUNT;

/// For each combination: its four patterns, worst first, and its threat.
pub fn combinations() -> Vec<([usize; 4], usize)> {
    let describe = |&it: &[Pattern; 4]| (it.map(|it| it as usize), Threat::of(it) as usize);
    Combinations::get().all.iter().map(describe).collect()
}

/// A position of a game, and what the search made of it.
pub struct Sample {
    /// The combinations of the side to move, and of the other, each with its number of squares.
    pub combinations: [Vec<(u16, u16)>; 2],
    /// The squares that make each of the strongest threats, likewise.
    pub counts: [[i16; COUNTED]; 2],
    pub danger: usize,
    /// For each move: the two combinations there, and its distance from the last two moves.
    pub moves: Vec<([u16; 2], [u8; 2])>,
    pub chosen: usize,
    pub score: i32,
    /// For the side to move: 1, a half or 0, if the game went on fairly from here.
    pub result: Option<f32>,
}

/// The best move on 15x15 after `moves`, as a row and a column, and its score. The search stops
/// after `effort` times 256 positions.
pub fn think(
    weights: &Weights,
    moves: &[(u8, u8)],
    effort: u16,
    memory: &mut TranspositionTable,
) -> ((u8, u8), i32) {
    let mut board = empty_board();
    moves.iter().for_each(|&(row, column)| board.place(Square { row, column }));
    let readings = Cell::new(0.0);
    let clock = || readings.replace(readings.get() + 1.0) / f32::from(effort);
    let estimate = search_with(weights, &board, Aim::Verdict, memory, &clock);
    ((estimate.square.row, estimate.square.column), estimate.score)
}

/// Whether a score is a forced win or loss.
pub fn is_proven(score: i32) -> bool {
    score.abs() >= PROVEN
}

/// The position before the last of `moves`, unless fours decide it: the search needs no weights
/// for those.
pub fn sample(weights: &Weights, moves: &[(u8, u8)], score: i32) -> Option<Sample> {
    let mut spots: Vec<_> =
        moves.iter().map(|&(row, column)| spot_of(Square { row, column })).collect();
    let (chosen, mut board) = (spots.pop()?, empty_board());
    let recent = spots.split_off(spots.len().saturating_sub(2));
    spots.into_iter().for_each(|spot| board.place(square_of(spot)));
    let mut position = Position::new(&board, weights);
    for spot in recent {
        position.play(spot);
        board.place(square_of(spot));
    }
    let sides = [position.to_move(), !position.to_move()];
    if sides.iter().any(|&side| position.count(side, Threat::Five) > 0)
        || fours::winning_plies(&mut position).is_some()
    {
        return None;
    }
    let combinations = sides.map(|side| {
        let mut all: Vec<_> =
            board.free().map(|it| position.combination(side, spot_of(it)) as u16).collect();
        all.sort_unstable();
        all.chunk_by(u16::eq).map(|same| (same[0], same.len() as u16)).collect()
    });
    use Threat::{Five, Four, FourPlus, FourThree, ThreeThree, Unstoppable};
    let counted = [ThreeThree, Four, FourPlus, FourThree, Unstoppable, Five];
    let counts = sides.map(|side| counted.map(|threat| position.count(side, threat)));
    let mut spots = Vec::new();
    position.each_move(|spot| spots.push(spot));
    let describe = |&spot| {
        let distances = position.recent().map(|from| weights::distance(from, spot) as u8);
        (sides.map(|side| position.combination(side, spot) as u16), distances)
    };
    let (moves, chosen) =
        (spots.iter().map(describe).collect(), spots.iter().position(|&it| it == chosen)?);
    Some(Sample {
        combinations,
        counts,
        danger: position.danger(),
        moves,
        chosen,
        score,
        result: None,
    })
}

fn empty_board() -> Board {
    Board::new("gomoku".parse().expect("it is a board"))
}
