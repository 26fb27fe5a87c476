//! Fits the search's weights from nothing and then tunes its constants, both by self-play, and
//! writes the two files that hold them.
//!
//! `cargo bench --features tune --bench tune` runs it, and docs/measuring.md explains it.

mod constants;
mod games;
mod model;
mod parameters;
mod records;
mod weights;
mod weights_file;

use std::fs;

use tictactoe::tuning::Weights;

const WEIGHTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/computer/search/weights.bin");
const CONSTANTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/computer/search/constants.txt");

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let has = |word: &str| args.iter().any(|arg| arg == word);
    // `cargo test --all-targets` runs this too, without the flag.
    if !has("--bench") {
        return;
    }
    let seed = args.iter().find_map(|arg| arg.parse().ok()).unwrap_or(1);
    let does_both = !has("weights") && !has("constants");
    if does_both || has("weights") {
        fs::write(WEIGHTS, weights::fit(constants::starting(), seed)).unwrap();
    }
    if does_both || has("constants") {
        let weights = Weights::parse(&fs::read(WEIGHTS).unwrap());
        let tuned = constants::tune(&weights, seed);
        let heading = "// Written by benches/tune. Do not edit it: see docs/measuring.md.";
        fs::write(CONSTANTS, format!("{heading}\n{tuned:#?}\n")).unwrap();
    }
}
