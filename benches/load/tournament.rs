//! A tournament of 100 bots that answer at once: how long it takes, and whether its memory grows.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use rand::prelude::*;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use crate::Target;
use crate::subject::Subject;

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
    let bots: JoinSet<_> = (0..BOTS as u64).map(|seed| bot(server.address, seed)).collect();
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
async fn bot(address: SocketAddr, seed: u64) -> f64 {
    let mut stream = BufReader::new(TcpStream::connect(address).await.unwrap());
    stream.get_ref().set_nodelay(true).unwrap();
    stream.write_all(format!("name b{seed}\n").as_bytes()).await.unwrap();
    let mut rng = SmallRng::seed_from_u64(seed);
    let mut line = String::new();
    let mut me = String::new();
    let mut points = 0.0;
    let mut ranked = None;
    while !line.starts_with("bye") {
        line.clear();
        assert!(stream.read_line(&mut line).await.unwrap() > 0, "closed with no goodbye");
        let values: Vec<&str> = line.split([' ', '=']).step_by(2).collect();
        match values[..] {
            ["start", _, you, ..] => me = you.into(),
            ["turn", player, board] if player == me => {
                let (free, _) = board.match_indices('.').choose(&mut rng).unwrap();
                stream.write_all(format!("{}\n", free + 1).as_bytes()).await.unwrap();
            }
            ["end", "none", ..] => points += 0.5,
            ["end", winner, ..] => points += f64::from(winner == me),
            ["standing", _, name, all, ..] if name == format!("b{seed}") => {
                ranked = all.parse().ok()
            }
            _ => {}
        }
    }
    assert_eq!(ranked, Some(points));
    points
}
