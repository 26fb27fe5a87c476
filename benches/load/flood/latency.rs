//! How long another address waits for a move, and for a new connection, under the default limits.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use tokio::time::sleep;

use super::list_floods;
use crate::players::BenchClient;
use crate::subject::Subject;
use crate::{Target, median};

const CONNECTIONS: usize = 8;
const MOVES: usize = 100;

#[tokio::main(flavor = "current_thread")]
pub async fn run() {
    let floods =
        list_floods(Subject::with_default_limits("--menu").address, "play basic\n5\n").await;
    for flood in floods {
        let server = Subject::with_default_limits("--menu");
        let _flooding = flood.start(server.address);
        let mut greeting = 0.0_f64;
        for _ in 0..CONNECTIONS {
            // The flood has the server to itself in between.
            sleep(Duration::from_millis(100)).await;
            let asked = Instant::now();
            BenchClient::connect(server.address).await.receive_line("Welcome").await;
            greeting = greeting.max(milliseconds(asked));
        }
        let median_move = median_move(server.address).await;
        println!(
            "{:36} median move {median_move:5.2} ms {}  slowest greeting {greeting:4.0} ms {}",
            flood.name,
            Target::AtMost(5.0).verdict(median_move),
            Target::AtMost(1000.0).verdict(greeting),
        );
    }
}

async fn median_move(server: SocketAddr) -> f64 {
    let mut player = BenchClient::connect(server).await;
    player.send(b"view bot\n").await;
    let mut waits = Vec::new();
    for _ in 0..MOVES {
        player.send(b"play basic\n").await;
        player.receive_line("turn").await;
        sleep(Duration::from_millis(3)).await;
        let asked = Instant::now();
        player.send(b"5\n").await;
        player.receive_line("turn player=1").await;
        waits.push(milliseconds(asked));
    }
    median(waits.into_iter())
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1000.0
}
