//! What one address's flood of reviews does to another's hints, computer moves and review.

use std::net::SocketAddr;
use std::time::Duration;

use rand::prelude::*;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use crate::median;
use crate::players::connect_from;
use crate::subject::Subject;
use crate::support::Client;

const FLOODERS: u64 = 99;
const HINTS: usize = 20;
const EASY_MOVES: usize = 200;
const HONEST_GAME: &str = "h8,i9,k11,h7,k10,g8,k9,k8,k12,k13,j11,f9,i6,g9,h9,g11";

/// A board, its number of squares, and the length of a random game that is reviewed on it.
type RandomGame = (&'static str, usize, usize);

const FLOODS: [(&str, &[RandomGame]); 3] = [
    ("quiet", &[]),
    ("gomoku", &[("gomoku", 225, 40)]),
    ("4x4x4 and 5x3x4", &[("4x4x4", 16, 6), ("5x3x4", 15, 6)]),
];

#[tokio::main(flavor = "current_thread")]
pub async fn run() {
    let mut quiet_review = None;
    for (name, games) in FLOODS {
        let server = Subject::server("--menu --view bot");
        let mut flood = JoinSet::new();
        for seed in (0..FLOODERS).filter(|_| !games.is_empty()) {
            flood.spawn(keep_reviewing(server.address, games, seed));
        }
        sleep(Duration::from_millis(500)).await;
        let mut honest = connect_from(1, server.address).await;
        let (hint, hurried, wins) = hints(&mut honest).await;
        let easy = easy_moves(&mut honest).await;
        let (review, verdicts) = review(&mut honest).await;
        let is_same = *quiet_review.get_or_insert(verdicts.clone()) == verdicts;
        println!(
            "{name}: slowest hint {hint:.0} ms, {hurried} of {HINTS} hurried, {wins} wins found; \
            median move of easy {easy:.2} ms; review {review:.0} ms, the same: {is_same}"
        );
        assert!(flood.try_join_next().is_none(), "part of the flood has stopped");
    }
}

async fn keep_reviewing(address: SocketAddr, games: &[RandomGame], seed: u64) {
    let mut client = connect_from(2, address).await;
    let mut rng = SmallRng::seed_from_u64(seed);
    client.event("menu").await;
    loop {
        let &(board, squares, length) = games.choose(&mut rng).unwrap();
        let mut moves: Vec<String> = (1..=squares).map(|square| square.to_string()).collect();
        let moves = moves.partial_shuffle(&mut rng, length).0.join(",");
        client.send_bytes(format!("review {board} {moves}\n")).await;
        // The menu's question follows the review, or the refusal of a game that someone has won.
        client.event("menu").await;
    }
}

/// Asks for hints in positions where Player 1 is far ahead, so that a search may prove a win.
/// Returns the slowest answer, how many were hurried, and how many found a win.
async fn hints(client: &mut Client) -> (f64, usize, usize) {
    let (mut slowest, mut hurried, mut wins) = (0.0_f64, 0, 0);
    for index in 0..HINTS {
        let far = 46 + index % 5 + 15 * (index / 5);
        let asked = Instant::now();
        client.send_bytes(format!("play basic gomoku from 113,{far},129,225\nhint\n")).await;
        let hint = client.event("hint").await;
        slowest = slowest.max(milliseconds(asked));
        hurried += usize::from(hint.contains("hurried=yes"));
        wins += usize::from(hint.contains("outlook=win"));
    }
    (slowest, hurried, wins)
}

async fn easy_moves(client: &mut Client) -> f64 {
    let mut waits = Vec::new();
    for _ in 0..EASY_MOVES {
        let asked = Instant::now();
        client.send_bytes(b"play easy second gomoku from h8,i9\n").await;
        client.event("turn player=2").await;
        waits.push(milliseconds(asked));
    }
    median(waits.into_iter())
}

async fn review(client: &mut Client) -> (f64, String) {
    let asked = Instant::now();
    client.send_bytes(format!("review gomoku {HONEST_GAME}\n")).await;
    client.event("review ").await;
    let verdicts = client.until("reviewed number=16").await;
    (milliseconds(asked), verdicts)
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1000.0
}
