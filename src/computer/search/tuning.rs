//! What `benches/tune` needs of the search: games with other numbers, and positions as numbers.

#![allow(missing_docs, reason = "it is no part of the public interface")]

use std::cell::Cell;

use super::bitboard::{Spot, spot_of};
use super::combination::Combinations;
pub use super::constants::Constants;
pub use super::lines::{BARE, Lines};
use super::pattern::{Pattern, Threat};
use super::position::SearchPosition;
pub use super::simd::Simd;
pub use super::tally::{COUNTED, FEATURES, TRAITS};
pub use super::weights::{
    DANGERS, DISTANCES, FEATURE_SCALE, INPUTS, LAYER_SCALE, LOGIT, MAX_FEATURE, MOST_COUNTED,
    PROMISE_SCALE, SQUARES, UNITS, Weights,
};
use super::{Aim, PROVEN, fours, search_with, weights};
use crate::computer::transposition_table::TranspositionTable;
use crate::rules::{Game, Player, Rules, Shape, Square};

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

/// A position as the side to move sees it, and the move that a search chose there.
pub struct Sample {
    /// Each free square that has a mark in a line: its four lines, and both sides' combinations.
    pub squares: Vec<([u16; 4], [u16; 2])>,
    /// For the same two sides, how many squares make each of the strongest threats.
    pub counts: [[i32; COUNTED]; 2],
    pub danger: usize,
    /// For each move: its index in `squares`, and its distance from the last two moves.
    pub moves: Vec<(u8, [u8; 2])>,
    /// The index in `moves` of the move that the search chose.
    pub chosen: usize,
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
    /// readings of its clock: one for every 256 positions, and one after each round.
    pub fn think(&mut self, moves: &[(u8, u8)], effort: u16) -> ((u8, u8), i32) {
        let game = game(moves);
        let effort = if is_forced(moves) { 1 } else { effort };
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

/// Returns whether the side to move after `moves` has a five to block.
pub fn is_forced(moves: &[(u8, u8)]) -> bool {
    let game = game(moves);
    game.board().winning_moves(!game.to_move()).next().is_some()
}

/// Returns whether that side has a five to block, or an open three.
pub fn is_threatened(moves: &[(u8, u8)]) -> bool {
    SearchPosition::new(&game(moves), &weights::WEIGHTS).is_threatened()
}

/// Plays through a game, to describe its positions.
pub struct Replay<'a> {
    position: SearchPosition<'a>,
    free: Vec<Spot>,
}

impl Replay<'_> {
    pub fn new(weights: &Weights) -> Replay<'_> {
        let free = Shape::GOMOKU.squares().map(spot_of).collect();
        Replay { position: SearchPosition::new(&game(&[]), weights), free }
    }

    pub fn play(&mut self, (row, column): (u8, u8)) {
        let spot = spot_of(Square { row, column });
        self.position.play(spot);
        self.free.retain(|&other| other != spot);
    }

    /// Describes the present position. Returns `None` if fours decide it, because the search needs no
    /// weights for such a position.
    pub fn sample(&self, (row, column): (u8, u8)) -> Option<Sample> {
        use Threat::{Five, Four, FourPlus, FourThree, ThreeThree, Unstoppable};
        let Replay { position, free } = self;
        let sides = [position.to_move(), !position.to_move()];
        if sides.iter().any(|&side| position.count(side, Five) > 0)
            || fours::winning_plies(position).is_some()
        {
            return None;
        }
        let mut spots = free.clone();
        let lines = |spot| [0, 1, 2, 3].map(|direction| position.cell(spot).line(direction));
        spots.retain(|&spot| lines(spot) != [BARE; 4]);
        let opposites = &Lines::get().opposites;
        let as_seen =
            |line: u16| if sides[0] == Player::One { line } else { opposites[usize::from(line)] };
        let describe = |&spot: &Spot| {
            (lines(spot).map(as_seen), sides.map(|side| position.cell(spot).combinations[side]))
        };
        let (mut moves, mut chosen, recent) =
            (Vec::with_capacity(spots.len()), None, position.recent());
        position.each_move(|spot| {
            if spot == spot_of(Square { row, column }) {
                chosen = Some(moves.len());
            }
            let index = spots.partition_point(|&other| other < spot);
            moves.push((index as u8, recent.map(|from| weights::distance(from, spot) as u8)));
        });
        let counted = [ThreeThree, Four, FourPlus, FourThree, Unstoppable, Five];
        let counts = sides.map(|side| counted.map(|threat| position.count(side, threat)));
        Some(Sample {
            squares: spots.iter().map(describe).collect(),
            counts,
            danger: position.danger() as usize,
            moves,
            chosen: chosen?,
        })
    }
}

fn game(moves: &[(u8, u8)]) -> Game {
    let mut game = Game::new(Rules::standard("gomoku".parse().expect("it is a board")));
    for &(row, column) in moves {
        game.play(Square { row, column }).expect("the tuner plays legal moves");
    }
    game
}
