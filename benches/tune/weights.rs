//! Fits the weights from nothing, in rounds of playing games and learning from them.

use std::thread;
use std::time::Instant;

use rand::prelude::*;
use tictactoe::tuning::{Constants, Weights};

use crate::evaluation::Evaluation;
use crate::ordering::OrderingModel;
use crate::parameters::Model;
use crate::{samples, weights_file};

/// One round of playing games and then fitting the weights to them.
struct TrainingRound {
    /// How many samples the round's games add.
    new_samples: usize,
    /// Each search visits at most about this many times 256 positions.
    effort: u16,
    /// How many of the latest samples the weights are fitted to.
    kept_samples: usize,
}

/// Each round plays with the weights that the round before it fitted.
const ROUNDS: [TrainingRound; 7] = [
    TrainingRound { new_samples: 20_000, effort: 1, kept_samples: 20_000 },
    TrainingRound { new_samples: 40_000, effort: 2, kept_samples: 60_000 },
    TrainingRound { new_samples: 100_000, effort: 2, kept_samples: 140_000 },
    TrainingRound { new_samples: 200_000, effort: 3, kept_samples: 300_000 },
    TrainingRound { new_samples: 300_000, effort: 5, kept_samples: 500_000 },
    TrainingRound { new_samples: 500_000, effort: 8, kept_samples: 800_000 },
    TrainingRound { new_samples: 500_000, effort: 16, kept_samples: 1_100_000 },
];
/// How often a round's fit goes through its samples. The order of moves gets half as many passes.
const PASSES: usize = 12;

/// Returns the text of `weights.txt`, fitted to games that are played with those constants.
pub fn fit(constants: Constants, seed: u64) -> String {
    let mut rng = SmallRng::seed_from_u64(seed);
    let started = Instant::now();
    let mut evaluation = Evaluation::new(&mut rng);
    let mut ordering = OrderingModel::new();
    let mut samples = Vec::new();
    for (round, TrainingRound { new_samples, effort, kept_samples }) in (1..).zip(ROUNDS) {
        let weights = Weights::parse(&weights_file::text(&evaluation, &ordering));
        let seed = rng.random::<u32>().into();
        samples.extend(samples::play(&weights, constants, new_samples, effort, seed));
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
    weights_file::text(&evaluation, &ordering)
}
