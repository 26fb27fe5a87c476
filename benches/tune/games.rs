//! Seeded games of the search against itself, from openings that it rates as roughly even.

use std::sync::Mutex;
use std::{iter, thread};

use rand::prelude::*;
use tictactoe::tuning::{self, Sample, TranspositionTable, Weights};

const SIDE: u8 = 15;
/// An opening is kept if its score is within this of even, which is one logit. That is wider than a
/// match allows, because the weights have to judge uneven positions too.
const EVEN: i32 = 200;
/// A game that is still open after this many moves is called a draw.
const MAX_MOVES: usize = 120;
/// Each batch has its own seed and transposition table, so the number of cores changes nothing.
const BATCHES: u64 = 32;
/// How often a move is replaced by a random one near it. The samples need such slips, because most
/// of the moves that a search looks at are mistakes.
const SLIP_CHANCE: f64 = 0.04;

/// Plays games on every core, and returns about `samples` samples from them.
pub fn play(weights: &Weights, samples: usize, effort: u16, seed: u64) -> Vec<Sample> {
    let batch = |number: u64| {
        let mut rng = SmallRng::seed_from_u64(seed * BATCHES + number);
        let mut transpositions = TranspositionTable::default();
        let games = iter::repeat_with(|| game(weights, effort, &mut rng, &mut transpositions));
        games.flatten().take(samples / BATCHES as usize).collect::<Vec<_>>()
    };
    let numbers = Mutex::new(0..BATCHES);
    let done = Mutex::new(Vec::new());
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                for number in iter::from_fn(|| numbers.lock().unwrap().next()) {
                    let samples = batch(number);
                    done.lock().unwrap().push((number, samples));
                }
            });
        }
    });
    let mut batches = done.into_inner().unwrap();
    batches.sort_by_key(|&(number, _)| number);
    batches.into_iter().flat_map(|(_, samples)| samples).collect()
}

fn game(
    weights: &Weights,
    effort: u16,
    rng: &mut SmallRng,
    transpositions: &mut TranspositionTable,
) -> Vec<Sample> {
    let mut moves = loop {
        let moves = opening(rng);
        // benches/match.py has the openings that add up to an odd number.
        let sum: usize = moves.iter().map(|&(row, column)| usize::from(row + column)).sum();
        if sum.is_multiple_of(2)
            && tuning::think(weights, &moves, 1, transpositions).1.abs() <= EVEN
        {
            break moves;
        }
    };
    // Each sample is kept with the number of its move.
    let mut samples = Vec::new();
    // The game's result says nothing about the positions before a slip, so it counts only from
    // this move on.
    let mut fair_from = 0;
    let mut first_players_result = 0.5;
    while moves.len() < MAX_MOVES {
        let (square, score) = tuning::think(weights, &moves, effort, transpositions);
        moves.push(square);
        let sample = tuning::sample(weights, &moves, score);
        let is_free = sample.as_ref().is_some_and(|sample| sample.danger == 0);
        samples.extend(sample.map(|sample| (moves.len(), sample)));
        if tuning::is_proven(score) {
            first_players_result = f32::from((score > 0) == (moves.len() % 2 == 1));
            break;
        }
        let mut near = |at: u8| (at + rng.random_range(0..5)).clamp(2, SIDE + 1) - 2;
        let slip = (near(square.0), near(square.1));
        if is_free && rng.random_bool(SLIP_CHANCE) && !moves.contains(&slip) {
            *moves.last_mut().unwrap() = slip;
            fair_from = moves.len() + 1;
        }
    }
    let finish = |(number, sample): (usize, Sample)| {
        let result =
            if number % 2 == 1 { first_players_result } else { 1.0 - first_players_result };
        Sample { result: (number >= fair_from).then_some(result), ..sample }
    };
    samples.into_iter().map(finish).collect()
}

/// Returns two to eight random marks, within seven rows and columns of each other.
fn opening(rng: &mut SmallRng) -> Vec<(u8, u8)> {
    let top = rng.random_range(0..=SIDE - 7);
    let left = rng.random_range(0..=SIDE - 7);
    let count = rng.random_range(2..=8);
    let cells = rand::seq::index::sample(rng, 49, count);
    cells.iter().map(|cell| (top + cell as u8 / 7, left + cell as u8 % 7)).collect()
}
