//! The samples to which the weights are fitted, from seeded games of the search against itself.

use std::iter;

use rand::prelude::*;
use tictactoe::tuning::{self, Constants, Engine, Sample, Weights};

use crate::games::{self, MAX_MOVES, SIDE};

/// An opening is kept if its score is within this of even, which is one logit. That is wider than a
/// match allows, because the weights have to judge uneven positions too.
const EVEN: i32 = 200;
/// The games are shared among the cores in this many batches.
const BATCHES: u64 = 32;
/// How often a move is replaced by a random one near it. The samples need such slips, because most
/// of the moves that a search looks at are mistakes.
const SLIP_CHANCE: f64 = 0.04;

/// Plays games on every core, and returns about `samples` samples from them.
pub fn play(
    weights: &Weights,
    constants: Constants,
    samples: usize,
    effort: u16,
    seed: u64,
) -> Vec<Sample> {
    let batches = games::on_every_core(BATCHES, |number| {
        let mut rng = SmallRng::seed_from_u64(seed * BATCHES + number);
        let mut engine = Engine::new(weights, constants);
        let games = iter::repeat_with(|| game(&mut engine, weights, effort, &mut rng));
        games.flatten().take(samples / BATCHES as usize).collect::<Vec<_>>()
    });
    batches.into_iter().flatten().collect()
}

fn game(engine: &mut Engine, weights: &Weights, effort: u16, rng: &mut SmallRng) -> Vec<Sample> {
    let mut moves = games::opening(engine, 1, EVEN, rng);
    // Each sample is kept with the number of its move.
    let mut samples = Vec::new();
    // The game's result says nothing about the positions before a slip, so it counts only from
    // this move on.
    let mut fair_from = 0;
    let mut first_players_result = 0.5;
    while moves.len() < MAX_MOVES {
        let (square, score) = engine.think(&moves, effort);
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
