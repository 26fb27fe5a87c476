//! What many searches at once do to each other, and to everyone else.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::Instant;

use crate::Target;
use crate::driver;
use crate::players::{Matchup, connect_from};
use crate::subject::Subject;
use crate::support::Client;

const GAMES: usize = 50;
const THINK_TIME: Duration = Duration::from_millis(500);
const RUN: Duration = Duration::from_secs(10);
/// Every board that is solved, and not from the 3x3 table.
const SMALL_BOARDS: [&str; 12] = [
    "4x4x4", "4x4x3", "4x3x3", "4x3x4", "3x4x3", "3x4x4", "5x3x3", "5x3x4", "5x3x5", "3x5x3",
    "3x5x4", "3x5x5",
];

#[tokio::main(flavor = "current_thread")]
pub async fn run() {
    let server = Subject::server("-c 2 -a");
    let classic = async |label: &str| {
        eprintln!("3x3 players, {label}");
        let parties = driver::connect(&server, Matchup::Computer, true, 20).await;
        let p99 = driver::play(parties, RUN, Some(2000.0)).await.1.micros.value_at_quantile(0.99);
        println!("99th-percentile 3x3 reply, {label}: {p99} microseconds");
    };
    classic("unloaded").await;

    let mut games = JoinSet::new();
    for index in 0..GAMES {
        games.spawn(gomoku(server.address, index, Instant::now() + RUN));
    }
    let small = async {
        let mut slowest = Duration::ZERO;
        for board in SMALL_BOARDS {
            slowest = slowest.max(
                answer_time(&mut greeted(server.address).await, &format!("second {board}")).await,
            );
        }
        slowest
    };
    let ((), small, waits) = tokio::join!(classic("during the searches"), small, games.join_all());

    let mut waits = waits.concat();
    waits.sort();
    let think_times = |wait: Duration| wait.div_duration_f64(THINK_TIME);
    let median = think_times(waits[waits.len() / 2]);
    let slowest = think_times(waits[waits.len() - 1]);
    let verdict = Target::AtMost(4.0).verdict(slowest);
    println!(
        "{} gomoku answers, in think times: median {median:.2}, slowest {slowest:.2}  {verdict}",
        waits.len()
    );
    let verdict = Target::AtMost(1.0).verdict(think_times(small));
    println!(
        "slowest first move on a solved board, in think times: {:.2}  {verdict}",
        think_times(small)
    );
}

/// Asks for one move after another. Each is from a fresh opening, where no search can end early
/// with a proof.
async fn gomoku(address: SocketAddr, index: usize, until: Instant) -> Vec<Duration> {
    let mut client = greeted(address).await;
    let mut waits = Vec::new();
    while Instant::now() < until {
        let first = 50 + index;
        let second = 110 + waits.len() % 100;
        waits.push(answer_time(&mut client, &format!("second 15x15 from {first},{second}")).await);
    }
    waits
}

async fn greeted(address: SocketAddr) -> Client {
    let mut client = connect_from(1, address).await;
    client.until("): ").await;
    client
}

/// How long the computer takes over its first move in a game with these options.
async fn answer_time(client: &mut Client, options: &str) -> Duration {
    let asked = Instant::now();
    client.send_bytes(format!("play computer {options}\n")).await;
    let reply = client.until("): ").await;
    assert!(reply.contains("Player 1 chooses position"), "{reply}");
    asked.elapsed()
}
