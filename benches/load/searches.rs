//! What many searches at once do to each other, and to everyone else.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, timeout};

use crate::Target;
use crate::driver::{self, STUCK_TIMEOUT};
use crate::players::{BenchClient, Matchup};
use crate::subject::Subject;

const GAMES: usize = 50;
const REVIEWERS: usize = 98;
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

async fn greeted(address: SocketAddr) -> BenchClient {
    let mut client = BenchClient::connect(address).await;
    client.receive(&["): "]).await;
    client
}

/// How long the computer takes over its first move in a game with these options.
async fn answer_time(client: &mut BenchClient, options: &str) -> Duration {
    let asked = Instant::now();
    client.send(format!("play computer {options}\n").as_bytes()).await;
    timeout(STUCK_TIMEOUT, client.receive(&["): "])).await.unwrap();
    assert!(client.text().contains("Player 1 chooses position"), "{}", client.text());
    asked.elapsed()
}

/// One honest player's wait for the computer, while many have long games reviewed again and again
/// and one holds Ctrl-L on a large screen.
#[tokio::main(flavor = "current_thread")]
pub async fn reviews() {
    let server = Subject::server("-c 2 -a");
    let mut load = JoinSet::new();
    // In each row the marks alternate in pairs, so nobody gets five.
    let square = |index: usize| {
        let row = index / 16;
        let at = [0, 2, 1, 3][index % 4];
        format!("{}\n", 19 * row + index % 16 / 4 * 4 + (at + 2 * row) % 4 + 1)
    };
    for index in 0..REVIEWERS / 2 {
        let mut pair = [greeted(server.address).await, greeted(server.address).await];
        for (client, end) in pair.iter_mut().zip(["instead.\r\n", "turn.\r\n"]) {
            client.send(format!("join r{index} 19x19\n").as_bytes()).await;
            client.receive(&[end]).await;
        }
        pair[0].receive(&["): "]).await;
        for (index, line) in (0..300).map(square).chain(["resign\n".into()]).enumerate() {
            pair[index % 2].send(line.as_bytes()).await;
            for client in &mut pair {
                client.receive(&["): ", "turn.\r\n"]).await;
            }
        }
        for mut client in pair {
            load.spawn(async move {
                loop {
                    client.send(b"review\n").await;
                    client.receive(&["): "]).await;
                }
            });
        }
    }
    let mut screen = greeted(server.address).await;
    screen.send(&[b"play computer 19x19\n", crate::flood::SCREEN].concat()).await;
    load.spawn(async move {
        loop {
            screen.send(&[0x0c; 100]).await;
            screen.send(b"\x1b[A").await;
            let _ = timeout(Duration::from_millis(1), screen.receive(&[])).await;
        }
    });
    let waits = gomoku(server.address, 0, Instant::now() + RUN).await;
    let slowest = waits.iter().max().unwrap().div_duration_f64(THINK_TIME);
    let verdict = Target::AtMost(4.0).verdict(slowest);
    println!("{} honest answers, in think times: slowest {slowest:.2}  {verdict}", waits.len());
    assert!(load.try_join_next().is_none(), "part of the load has stopped");
}
