//! A tournament of 100 bots that answer at once: how long it takes, and whether its memory grows.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;

use crate::subject::Subject;
use crate::support::field;
use crate::{Target, bot};

const BOTS: usize = 100;
const PAIRS: usize = BOTS * (BOTS - 1) / 2;

pub fn run() {
    let [(seconds, memory), (_, later_memory)] = [10, 100].map(measure);
    println!("seconds for 10 games a pair: {}", Target::AtMost(30.0).verdict(seconds));
    let growth = later_memory / memory;
    println!("memory for ten times the games: {growth:.3} {}", Target::AtMost(1.1).verdict(growth));
}

/// The seconds from the first connection to the last goodbye, and the most KiB that were resident.
#[tokio::main(flavor = "current_thread")]
async fn measure(games: usize) -> (f64, f64) {
    let results = format!("{}/tournament.csv", env!("CARGO_TARGET_TMPDIR"));
    let _ = std::fs::remove_file(&results);
    let flags = format!("--tournament {BOTS} --games {games} --view bot --results");
    let server = Subject::with_args(flags.split(' ').chain([&*results]));
    let started = Instant::now();
    let mut memory = 0.0_f64;
    let bots: JoinSet<_> = (0..BOTS as u64).map(|seed| entrant(server.address, seed)).collect();
    let sample = async {
        for _ in 0..1200 {
            tokio::time::sleep(Duration::from_millis(500)).await;
            memory = memory.max(server.resident_kib());
        }
    };
    let points: f64 = tokio::select! {
        points = bots.join_all() => points.into_iter().sum(),
        () = sample => panic!("it has not ended in ten minutes"),
    };
    let seconds = started.elapsed().as_secs_f64();
    let rows = std::fs::read_to_string(&results).unwrap().lines().count() - 1;
    assert_eq!((rows, points), (PAIRS * games, (PAIRS * games) as f64));
    println!("{rows} games: {seconds:.1} seconds, {memory} KiB");
    (seconds, memory)
}

/// Plays at random, and gives its points, once it has checked them against the standings.
async fn entrant(address: SocketAddr, seed: u64) -> f64 {
    let (mut points, mut ranked) = (0.0, None);
    bot::play(address, seed, |line, me| match line.split(' ').next() {
        Some("end") if field(line, "winner") == "none" => points += 0.5,
        Some("end") => points += f64::from(field(line, "winner") == me),
        Some("standing") if field(line, "name") == format!("b{seed}") => {
            ranked = field(line, "points").parse().ok()
        }
        _ => {}
    })
    .await;
    assert_eq!(ranked, Some(points));
    points
}
