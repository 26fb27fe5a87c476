//! The user-space instructions that a line costs. callgrind counts them, so the machine's noise does
//! not move the figure.

use tokio::task::JoinSet;

use crate::players::Matchup;
use crate::subject::Subject;
use crate::{CLIENTS, driver};

/// The lines that each game sends in a short run and in a long one. Starting and stopping cost the
/// same in both, so the difference is the cost of the lines alone.
const SHORT: usize = 50;
const LONG: usize = 250;

pub fn run() {
    if std::process::Command::new("valgrind").arg("--version").output().is_err() {
        return println!("SKIPPED: this part needs valgrind");
    }
    for (matchup, flags, games, label) in [
        (Matchup::Computer, "-c 2 -a", CLIENTS, "against the computer"),
        (Matchup::People, "--seed 1", CLIENTS / 2, "between people"),
    ] {
        let extra = count(matchup, flags, games, LONG) - count(matchup, flags, games, SHORT);
        println!("instructions a line, {label}: {}", extra / (games * (LONG - SHORT)));
    }
}

#[tokio::main(flavor = "current_thread")]
async fn count(matchup: Matchup, flags: &str, games: usize, lines: usize) -> usize {
    let output = format!("{}/callgrind.out", env!("CARGO_TARGET_TMPDIR"));
    let server = Subject::under_callgrind(flags, &output);
    let mut playing = JoinSet::new();
    for mut party in driver::connect(&server, matchup, true, games).await {
        playing.spawn(async move {
            for _ in 0..lines {
                party.step().await;
            }
        });
    }
    playing.join_all().await;
    server.stop();
    let counts = std::fs::read_to_string(output).unwrap();
    counts.lines().find_map(|line| line.strip_prefix("summary: ")).unwrap().parse().unwrap()
}
