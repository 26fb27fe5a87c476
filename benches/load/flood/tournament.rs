//! A tournament of 300 bots, while 99 connections from one other address keep sending.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use tokio::time::sleep;

use super::flooders::Flood;
use super::list_floods;
use crate::subject::Subject;
use crate::support::field;
use crate::{Target, bot};

const BOTS: usize = 300;

const SPELL: Duration = Duration::from_secs(2);

/// The endings that the bots have been told of. Each game is counted by its Player 1.
#[derive(Default)]
struct Endings {
    games: AtomicUsize,
    on_time: AtomicUsize,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run() {
    for flood in list_floods(start_server().address, "").await {
        measure(&flood).await;
    }
}

fn start_server() -> Subject {
    let flags = format!(
        "--tournament {BOTS} --max-per-address {BOTS} --games 1000 --move-time 1 --view bot"
    );
    Subject::with_default_limits(&flags)
}

/// Each flood gets a server of its own, since one goes on working off what the last has sent.
async fn measure(flood: &Flood) {
    let server = start_server();
    let endings = Arc::new(Endings::default());
    let _bots: JoinSet<_> =
        (0..BOTS as u64).map(|seed| entrant(server.address, seed, endings.clone())).collect();
    // The tournament starts two seconds after its last entrant has come.
    sleep(Duration::from_millis(2500)).await;
    let quiet = games_a_second(&endings).await;
    let _flooding = flood.start(server.address);
    let ratio = games_a_second(&endings).await / quiet;
    let lost = endings.on_time.load(Relaxed);
    println!(
        "{:36} quiet {quiet:5.0} games a second  ratio {ratio:.2} {}  lost on time {lost} {}",
        flood.name,
        Target::AtLeast(0.5).verdict(ratio),
        Target::AtMost(0.0).verdict(lost as f64),
    );
}

async fn games_a_second(endings: &Endings) -> f64 {
    let (start, before) = (Instant::now(), endings.games.load(Relaxed));
    sleep(SPELL).await;
    (endings.games.load(Relaxed) - before) as f64 / start.elapsed().as_secs_f64()
}

async fn entrant(address: SocketAddr, seed: u64, endings: Arc<Endings>) {
    bot::play(address, seed, |line, me| {
        if line.starts_with("end ") && me == "1" {
            endings.games.fetch_add(1, Relaxed);
            endings.on_time.fetch_add((field(line, "reason") == "timeout").into(), Relaxed);
        }
    })
    .await
}
