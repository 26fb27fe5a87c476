//! What `benches/tune` needs of the search: games with other numbers, and positions as numbers.

#![allow(missing_docs, reason = "it is no part of the public interface")]

use std::cell::Cell;

use super::bitboard::spot_of;
use super::combination::Combinations;
pub use super::constants::Constants;
use super::pattern::{Pattern, Threat};
use super::position::SearchPosition;
pub use super::weights::{
    COUNTED, DANGERS, DISTANCES, INPUTS, LAYER_SCALE, LOGIT, MOST_COUNTED, TRAITS, UNITS, Weights,
};
use super::{Aim, PROVEN, fours, search_with, weights};
use crate::computer::transposition_table::TranspositionTable;
use crate::rules::{Game, Rules, Square};

pub const PATTERNS: usize = Pattern::ALL.len();
pub const CLOSED_TWO: usize = Pattern::ClosedTwo as usize;
pub const THREATS: usize = Threat::COUNT;

/// Returns each combination's four patterns, worst first, and its threat.
pub fn combinations() -> Vec<([usize; 4], usize)> {
    let describe = |&patterns: &[Pattern; 4]| {
        (patterns.map(|pattern| pattern as usize), Threat::of(patterns) as usize)
    };
    Combinations::get().all.iter().map(describe).collect()
}

/// A position of a game, and what the search made of it.
pub struct Sample {
    /// The combinations of the side to move, and of the other, each with its number of squares.
    pub combinations: [Vec<(u16, u16)>; 2],
    /// For the same two sides, how many squares make each of the strongest threats.
    pub counts: [[i16; COUNTED]; 2],
    pub danger: usize,
    /// For each move: the two combinations there, and its distance from the last two moves.
    pub moves: Vec<([u16; 2], [u8; 2])>,
    /// The index in `moves` of the move that the search chose.
    pub chosen: usize,
    pub score: i32,
    /// The game's result for the side to move: 1, a half or 0. It is `None` if a random move was
    /// played later in the game.
    pub result: Option<f32>,
}

/// The search with weights and constants of the tuner's choosing. It plays on 15x15, and takes and
/// gives a move as a row and a column.
pub struct Engine<'a> {
    weights: &'a Weights,
    constants: Constants,
    transpositions: TranspositionTable,
}

impl<'a> Engine<'a> {
    pub fn new(weights: &'a Weights, constants: Constants) -> Engine<'a> {
        Engine { weights, constants, transpositions: TranspositionTable::default() }
    }

    /// Returns the best move after `moves`, and its score. The search stops after `effort`
    /// readings of its clock: one for every 256 positions, and one after each round. Where there is
    /// a five to block, the effort is 1.
    pub fn think(&mut self, moves: &[(u8, u8)], effort: u16) -> ((u8, u8), i32) {
        let game = game(moves);
        let is_forced = game.board().winning_moves(!game.to_move()).next().is_some();
        let effort = if is_forced { 1 } else { effort };
        let readings = Cell::new(0.0);
        let time_spent = || readings.replace(readings.get() + 1.0) / f32::from(effort);
        let Engine { weights, constants, transpositions } = self;
        let estimate =
            search_with(weights, constants, &game, Aim::Verdict, transpositions, &time_spent);
        ((estimate.square.row, estimate.square.column), estimate.score)
    }
}

/// Returns whether a score is a forced win or loss.
pub fn is_proven(score: i32) -> bool {
    score.abs() >= PROVEN
}

/// Describes the position before the last of `moves`. Returns `None` if fours decide it, because
/// the search needs no weights for such a position.
pub fn sample(weights: &Weights, moves: &[(u8, u8)], score: i32) -> Option<Sample> {
    let (&(row, column), earlier) = moves.split_last()?;
    let chosen = spot_of(Square { row, column });
    let game = game(earlier);
    let position = SearchPosition::new(&game, weights);
    let sides = [position.to_move(), !position.to_move()];
    if sides.iter().any(|&side| position.count(side, Threat::Five) > 0)
        || fours::winning_plies(&position).is_some()
    {
        return None;
    }
    let combinations = sides.map(|side| {
        let mut all: Vec<_> = game
            .board()
            .free()
            .map(|square| position.combination(side, spot_of(square)) as u16)
            .collect();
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
    let moves = spots.iter().map(describe).collect();
    let chosen = spots.iter().position(|&spot| spot == chosen)?;
    Some(Sample {
        combinations,
        counts,
        danger: position.danger() as usize,
        moves,
        chosen,
        score,
        result: None,
    })
}

fn game(moves: &[(u8, u8)]) -> Game {
    let mut game = Game::new(Rules::standard("gomoku".parse().expect("it is a board")));
    for &(row, column) in moves {
        game.play(Square { row, column }).expect("the tuner plays legal moves");
    }
    game
}
