//! Tunes the search's constants by SPSA (Spall, 1992).
//!
//! Each trial moves every constant up or down at random, and plays that against the opposite moves.
//! The constants then go a little way towards the winner. So every game informs all of them.

use std::time::Instant;

use rand::prelude::*;
use tictactoe::tuning::{self, Constants, Engine, Weights};

use crate::games::{self, MAX_MOVES};

/// One constant to tune: where it is kept, its starting value, and its step. The step is how far a
/// trial moves it, which must be far enough to change some results.
type Knob = (fn(&mut Constants) -> &mut i32, f32, f32);

const KNOBS: [Knob; 23] = [
    (|all| &mut all.reply_to_three_cost, 16.0, 5.0),
    (|all| &mut all.three_cost, 23.0, 5.0),
    (|all| &mut all.four_extra_cost, 3.0, 7.0),
    (|all| &mut all.unseen_cost, 14.0, 12.0),
    (|all| &mut all.lateness_reduction, 14.0, 4.0),
    (|all| &mut all.gap_reduction, 15.0, 4.0),
    (|all| &mut all.reduction_growth, 41.0, 25.0),
    (|all| &mut all.threatened_percent, 143.0, 40.0),
    (|all| &mut all.root_percent, 73.0, 22.0),
    (|all| &mut all.shortfall_reduction, 36.0, 12.0),
    (|all| &mut all.most_moves.base, 33.0, 10.0),
    (|all| &mut all.most_moves.per_ply, 25.0, 7.0),
    (|all| &mut all.widest_gap.base, 1098.0, 300.0),
    (|all| &mut all.widest_gap.per_ply, 107.0, 60.0),
    (|all| &mut all.fall_margin.base, 10.0, 25.0),
    (|all| &mut all.fall_margin.per_ply, 42.0, 18.0),
    (|all| &mut all.rise_margin.base, 46.0, 50.0),
    (|all| &mut all.rise_margin.per_ply, 167.0, 45.0),
    (|all| &mut all.three_margin, 272.0, 90.0),
    (|all| &mut all.fork_margin, 118.0, 80.0),
    (|all| &mut all.history_bonus, 309.0, 120.0),
    (|all| &mut all.countermove_bonus, 362.0, 130.0),
    (|all| &mut all.aspiration_margin, 76.0, 30.0),
];

/// The constants while they are being tuned: how many steps each is from its starting value.
type Offsets = [f32; KNOBS.len()];

const BATCHES: u64 = 90;
/// The constants move after each batch of this many trials. A trial is two games.
const TRIALS: u64 = 20;
/// Each search visits at most about this many times 256 positions.
const EFFORT: u16 = 128;
/// How many steps the constants move, in the first batch, when one side wins both games of a trial.
/// It is small because the starting values are already good, and one trial is mostly luck.
const RATE: f32 = 0.035;
/// After this many batches they move half as far, so that they settle.
const HALVING: f32 = 60.0;
/// An opening is kept if its score is within this of even, as in benches/match.py.
const EVEN: i32 = 100;
/// A game is over once both sides give one of them this score, which is a chance of 97%.
const DECISIVE: i32 = 700;

/// Returns the constants from which tuning starts.
pub fn starting() -> Constants {
    constants_at(Offsets::default())
}

/// Returns the constants that play best with those weights.
pub fn tune(weights: &Weights, seed: u64) -> Constants {
    let started = Instant::now();
    let mut offsets = Offsets::default();
    for batch in 0..BATCHES {
        let trials = games::on_every_core(TRIALS, |number| {
            trial(weights, offsets, (seed * BATCHES + batch) * TRIALS + number)
        });
        let rate = RATE / (1.0 + batch as f32 / HALVING);
        for towards_winner in trials {
            offsets = moved(offsets, rate, towards_winner);
        }
        println!("batch {}, {} s: {offsets:+.1?}", batch + 1, started.elapsed().as_secs());
    }
    constants_at(offsets)
}

/// Plays one opening with both colours, between two opposite changes to the constants. Returns the
/// change that won, scaled by how clearly it did.
fn trial(weights: &Weights, offsets: Offsets, seed: u64) -> Offsets {
    let mut rng = SmallRng::seed_from_u64(seed);
    let change: Offsets = std::array::from_fn(|_| if rng.random() { 1.0 } else { -1.0 });
    let engine = |way| Engine::new(weights, constants_at(moved(offsets, way, change)));
    let opening = games::opening(&mut engine(0.0), EFFORT / 16, EVEN, &mut rng);
    let as_first = play([engine(1.0), engine(-1.0)], opening.clone());
    let as_second = -play([engine(-1.0), engine(1.0)], opening);
    change.map(|step| step * (as_first + as_second) / 2.0)
}

/// Plays on from `moves`. Returns 1 if the first player wins, -1 if the second does, and else 0.
fn play(mut engines: [Engine; 2], mut moves: Vec<(u8, u8)>) -> f32 {
    let mut last_lead = 0;
    while moves.len() < MAX_MOVES {
        let seat = moves.len() % 2;
        let (square, score) = engines[seat].think(&moves, EFFORT);
        moves.push(square);
        let lead = if seat == 0 { score } else { -score };
        let is_agreed = lead.min(last_lead) >= DECISIVE || lead.max(last_lead) <= -DECISIVE;
        if is_agreed || tuning::is_proven(score) {
            return lead.signum() as f32;
        }
        last_lead = lead;
    }
    0.0
}

fn moved(offsets: Offsets, times: f32, change: Offsets) -> Offsets {
    std::array::from_fn(|index| offsets[index] + times * change[index])
}

fn constants_at(offsets: Offsets) -> Constants {
    let mut constants = Constants::default();
    for ((place, start, step), offset) in KNOBS.into_iter().zip(offsets) {
        *place(&mut constants) = (start + offset * step).round().max(0.0) as i32;
    }
    constants
}
