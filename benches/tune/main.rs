//! Fits the search's weights from nothing, by self-play, and writes the file that it uses.
//!
//! `cargo bench --features tune --bench tune` runs it, and docs/tuning.md explains it.

mod evaluation;
mod games;
mod ordering;
mod parameters;
mod samples;
mod weights_file;

use std::thread;
use std::time::Instant;

use rand::prelude::*;
use tictactoe::tuning::Weights;

use evaluation::Evaluation;
use ordering::OrderingModel;
use parameters::Model;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/computer/search/weights.txt");

/// One round of playing games and then fitting the weights to them.
struct TrainingRound {
    /// How many samples the round's games add.
    new_samples: usize,
    /// Each search visits this many times 256 positions.
    effort: u16,
    /// How many of the latest samples the weights are fitted to.
    kept_samples: usize,
}

/// Each round plays with the weights that the round before it fitted.
const ROUNDS: [TrainingRound; 7] = [
    TrainingRound { new_samples: 20_000, effort: 1, kept_samples: 20_000 },
    TrainingRound { new_samples: 40_000, effort: 2, kept_samples: 60_000 },
    TrainingRound { new_samples: 100_000, effort: 3, kept_samples: 140_000 },
    TrainingRound { new_samples: 200_000, effort: 4, kept_samples: 300_000 },
    TrainingRound { new_samples: 400_000, effort: 6, kept_samples: 600_000 },
    TrainingRound { new_samples: 500_000, effort: 8, kept_samples: 900_000 },
    TrainingRound { new_samples: 500_000, effort: 12, kept_samples: 1_400_000 },
];
/// How often a round's fit goes through its samples. The order of moves gets half as many passes.
const PASSES: usize = 12;

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let seed = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(1);
    let mut rng = SmallRng::seed_from_u64(seed);
    let started = Instant::now();
    let mut evaluation = Evaluation::new(&mut rng);
    let mut ordering = OrderingModel::new();
    let mut samples = Vec::new();
    for (round, TrainingRound { new_samples, effort, kept_samples }) in (1..).zip(ROUNDS) {
        let weights = Weights::parse(&weights_file::text(&evaluation, &ordering));
        let seed = rng.random::<u32>().into();
        samples.extend(samples::play(&weights, new_samples, effort, seed));
        samples.drain(..samples.len().saturating_sub(kept_samples));
        let (error, entropy) = thread::scope(|scope| {
            let error = scope.spawn(|| evaluation.fit(&samples, PASSES, seed));
            let entropy = ordering.fit(&samples, PASSES / 2, seed);
            (error.join().unwrap(), entropy)
        });
        let seconds = started.elapsed().as_secs();
        println!(
            "round {round}, {seconds} s: squared error {error:.5}, cross-entropy {entropy:.4}"
        );
    }
    std::fs::write(FILE, weights_file::text(&evaluation, &ordering)).unwrap();
}
