//! Fits the search's weights from nothing, by self-play, and writes the file that it uses.
//!
//! `cargo bench --features tune --bench tune` runs it, and docs/tuning.md explains it.

mod evaluation;
mod file;
mod games;
mod ordering;
mod parameters;

use std::thread;
use std::time::Instant;

use rand::prelude::*;
use tictactoe::tuning::Weights;

use evaluation::Evaluation;
use ordering::Ordering;
use parameters::Model;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/computer/search/weights.txt");

/// For each round: the thousands of samples that it plays, the search's effort for each, and the
/// thousands that it is fitted to, which are the latest.
const ROUNDS: [(usize, u16, usize); 7] = [
    (20, 1, 20),
    (40, 2, 60),
    (100, 3, 140),
    (200, 4, 300),
    (400, 6, 600),
    (500, 8, 900),
    (500, 12, 1400),
];
const PASSES: usize = 12;

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let seed = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(1);
    let (mut rng, started) = (SmallRng::seed_from_u64(seed), Instant::now());
    let (mut evaluation, mut ordering) = (Evaluation::new(&mut rng), Ordering::new());
    let mut samples = Vec::new();
    for (round, (count, effort, kept)) in (1..).zip(ROUNDS) {
        let (weights, seed) =
            (Weights::parse(&file::text(&evaluation, &ordering)), rng.random::<u32>().into());
        samples.extend(games::play(&weights, 1000 * count, effort, seed));
        samples.drain(..samples.len().saturating_sub(1000 * kept));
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
    std::fs::write(FILE, file::text(&evaluation, &ordering)).unwrap();
}
