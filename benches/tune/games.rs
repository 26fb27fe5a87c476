//! Seeded games of the search against itself, from openings that it rates as roughly even.

use std::sync::Mutex;
use std::{iter, thread};

use rand::prelude::*;
use tictactoe::tuning::{self, Sample, TranspositionTable, Weights};

const SIDE: u8 = 15;
/// A logit either way. Wider than a match's, as the weights have to judge uneven positions too.
const EVEN: i32 = 200;
/// A game that is still open by then is called a draw.
const MAX_MOVES: usize = 120;
/// Each batch has its own seed and memory, so the number of cores changes nothing.
const BATCHES: u64 = 32;
/// How often a move is a random one near the last, as most that a search looks at are mistakes.
const SLIPS: f64 = 0.04;

/// About that many samples.
pub fn play(weights: &Weights, samples: usize, effort: u16, seed: u64) -> Vec<Sample> {
    let batch = |number: u64| {
        let (mut rng, mut memory) =
            (SmallRng::seed_from_u64(seed * BATCHES + number), TranspositionTable::default());
        let games = iter::repeat_with(|| game(weights, effort, &mut rng, &mut memory));
        games.flatten().take(samples / BATCHES as usize).collect::<Vec<_>>()
    };
    let (numbers, done) = (Mutex::new(0..BATCHES), Mutex::new(Vec::new()));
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
    memory: &mut TranspositionTable,
) -> Vec<Sample> {
    let mut moves = loop {
        let moves = opening(rng);
        // benches/match.py has the openings that add up to an odd number.
        let sum: usize = moves.iter().map(|&(row, column)| usize::from(row + column)).sum();
        if sum.is_multiple_of(2) && tuning::think(weights, &moves, 1, memory).1.abs() <= EVEN {
            break moves;
        }
    };
    // With the number of each sample's move. A result says nothing of what came before a slip.
    let (mut samples, mut fair_from, mut first_players_result) = (Vec::new(), 0, 0.5);
    while moves.len() < MAX_MOVES {
        let (square, score) = tuning::think(weights, &moves, effort, memory);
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
        if is_free && rng.random_bool(SLIPS) && !moves.contains(&slip) {
            (*moves.last_mut().unwrap(), fair_from) = (slip, moves.len() + 1);
        }
    }
    let finish = |(number, sample): (usize, Sample)| {
        let result =
            if number % 2 == 1 { first_players_result } else { 1.0 - first_players_result };
        Sample { result: (number >= fair_from).then_some(result), ..sample }
    };
    samples.into_iter().map(finish).collect()
}

/// Two to eight marks, within seven rows and columns of each other.
fn opening(rng: &mut SmallRng) -> Vec<(u8, u8)> {
    let [top, left] = [(); 2].map(|()| rng.random_range(0..=SIDE - 7));
    let count = rng.random_range(2..=8);
    let cells = rand::seq::index::sample(rng, 49, count);
    cells.iter().map(|cell| (top + cell as u8 / 7, left + cell as u8 % 7)).collect()
}
