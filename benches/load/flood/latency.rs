//! How long another address waits for a move, and for a new connection, under the default limits.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use tokio::time::sleep;

use super::list_floods;
use crate::players::connect_from;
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
            connect_from(1, server.address).await.event("Welcome").await;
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
    let mut player = connect_from(1, server).await;
    player.send_bytes(b"view bot\n").await;
    let mut waits = Vec::new();
    for _ in 0..MOVES {
        player.send_bytes(b"play basic\n").await;
        player.event("turn").await;
        sleep(Duration::from_millis(3)).await;
        let asked = Instant::now();
        player.send_bytes(b"5\n").await;
        player.event("turn player=1").await;
        waits.push(milliseconds(asked));
    }
    median(waits.into_iter())
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1000.0
}
