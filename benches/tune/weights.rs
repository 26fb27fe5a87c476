//! Fits the weights from nothing, in rounds of playing games and learning from them.

use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use rand::prelude::*;
use tictactoe::tuning::{Constants, Lines, Simd, Weights};

use crate::model::Model;
use crate::records::{self, Lesson, Record};
use crate::weights_file;

/// One round of playing games and then fitting the weights to them.
struct TrainingRound {
    new_games: u64,
    /// Each search visits at most about this many times 256 positions.
    effort: u16,
    /// How many of the latest games the weights are fitted to, and how often.
    kept_games: usize,
    passes: usize,
}

/// Each round plays with the weights that the round before it fitted.
const ROUNDS: [TrainingRound; 8] = [
    TrainingRound { new_games: 1_024, effort: 1, kept_games: 1_024, passes: 8 },
    TrainingRound { new_games: 2_048, effort: 2, kept_games: 2_048, passes: 8 },
    TrainingRound { new_games: 4_096, effort: 3, kept_games: 5_120, passes: 6 },
    TrainingRound { new_games: 10_240, effort: 5, kept_games: 14_336, passes: 4 },
    TrainingRound { new_games: 30_720, effort: 8, kept_games: 40_960, passes: 3 },
    TrainingRound { new_games: 61_440, effort: 10, kept_games: 102_400, passes: 8 },
    TrainingRound { new_games: 81_920, effort: 10, kept_games: 174_080, passes: 6 },
    TrainingRound { new_games: 61_440, effort: 14, kept_games: 204_800, passes: 8 },
];
/// How many lessons add to the gradients before each step.
const BATCH: usize = 1024;
/// The lessons of this many games are shuffled together.
const GAMES_AT_ONCE: usize = 1024;
/// The share of lessons in which a line is known only by its patterns, as it is on other boards.
const WITHOUT_LINES: f64 = 0.08;

/// Returns the bytes of `weights.bin`, fitted to games that are played with those constants.
pub fn fit(constants: Constants, seed: u64) -> Vec<u8> {
    let mut rng = SmallRng::seed_from_u64(seed);
    let started = Instant::now();
    let mut model = Model::new(&mut rng);
    let mut records = Vec::new();
    for (round, TrainingRound { new_games, effort, kept_games, passes }) in (1..).zip(ROUNDS) {
        let seed = rng.random::<u32>().into();
        let weights = weights_file::bytes(&model);
        records.extend(records::play(&weights, constants, new_games, effort, seed));

        let kept = &records[records.len() - kept_games..];
        let [error, entropy] = learn(&mut model, kept, passes, seed);
        let seconds = started.elapsed().as_secs();
        println!(
            "round {round}, {seconds} s: squared error {error:.5}, cross-entropy {entropy:.4}"
        );
    }
    weights_file::bytes(&model)
}

/// Goes through the games `passes` times, and returns the mean losses in the last pass.
fn learn(model: &mut Model, records: &[Record], passes: usize, seed: u64) -> [f32; 2] {
    let weights = Weights::parse(&weights_file::bytes(model));
    let (sender, receiver) = mpsc::sync_channel(1);
    thread::scope(|scope| {
        scope.spawn(move || {
            let mut rng = SmallRng::seed_from_u64(seed);
            let mut order = Vec::from_iter(records);
            for _ in 0..passes {
                order.shuffle(&mut rng);
                for games in order.chunks(GAMES_AT_ONCE) {
                    sender.send(shuffled_lessons(games, &weights, &mut rng)).unwrap();
                }
            }
        });
        let per_pass = records.len().div_ceil(GAMES_AT_ONCE);
        let (mut losses, mut count) = ([0.0; 2], 0);
        for (index, lessons) in receiver.into_iter().enumerate() {
            if index % per_pass == 0 {
                (losses, count) = ([0.0; 2], 0);
            }
            let pace = 1.0 - index as f32 / (passes * per_pass) as f32;
            for batch in lessons.chunks(BATCH) {
                let [error, entropy] = learn_batch(model, batch, pace);
                losses = [losses[0] + error, losses[1] + entropy];
            }
            count += lessons.len();
        }

        losses.map(|loss| loss / count as f32)
    })
}

fn shuffled_lessons(games: &[&Record], weights: &Weights, rng: &mut SmallRng) -> Vec<Lesson> {
    let mut lessons: Vec<Lesson> =
        games.iter().flat_map(|game| records::lessons(game, weights)).collect();
    for lesson in &mut lessons {
        if rng.random_bool(WITHOUT_LINES) {
            for (lines, _) in &mut lesson.sample.squares {
                *lines = lines.map(|line| Lines::get().pairs[usize::from(line)]);
            }
        }
    }
    lessons.shuffle(rng);
    lessons
}

/// Takes one step, and returns the sums of the losses before it.
fn learn_batch(model: &mut Model, batch: &[Lesson], pace: f32) -> [f32; 2] {
    Simd::default().run(
        #[inline(always)]
        || {
            let mut losses = [0.0; 2];
            for lesson in batch {
                let [error, entropy] = model.learn(lesson);
                losses = [losses[0] + error, losses[1] + entropy];
            }
            model.step(pace);
            losses
        },
    )
}
