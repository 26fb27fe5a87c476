//! One run: starts a server or a floor, has the clients play, and takes the readings.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use hdrhistogram::Histogram;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};

use crate::RUN;
use crate::players::{Matchup, Party};
use crate::subject::{Subject, data_segments};

const WARM_UP: Duration = Duration::from_millis(300);
/// A run that has not ended this long after it should have is stuck.
pub const STUCK_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub struct Workload {
    pub matchup: Matchup,
    pub connections: usize,
    /// Lines a second in all. `None` is as fast as the replies come.
    pub rate: Option<f64>,
}

pub struct Measurement {
    pub rate: f64,
    /// Microseconds a line.
    pub cpu: f64,
    /// Microseconds from sending a line to having every reply to it.
    pub p99: f64,
    /// KiB a connection.
    pub memory: f64,
    pub reply_bytes: f64,
    pub writes: f64,
    pub games: u64,
}

/// Measures the server, or else a floor whose replies have that many bytes. All clients share one
/// thread.
#[tokio::main(flavor = "current_thread")]
pub async fn measure(load: Workload, floor_bytes: Option<usize>) -> Measurement {
    let subject = match (floor_bytes, load.matchup) {
        (Some(bytes), matchup) => Subject::floor(matchup == Matchup::People, bytes),
        (None, Matchup::Computer) => Subject::server("-c 2 -a"),
        (None, Matchup::People) => Subject::server(""),
    };
    let seats = if load.matchup == Matchup::People { 2 } else { 1 };
    let connect = |count| connect(&subject, load.matchup, floor_bytes.is_none(), count);
    // What is set up once for all connections is no part of what each costs.
    let _first = play(connect(128).await, WARM_UP, None).await;
    let empty = subject.resident_kib();
    let (parties, _) = play(connect(load.connections / seats).await, WARM_UP, None).await;

    let started = Instant::now();
    let cpu = subject.cpu_microseconds();
    let segments = data_segments();
    let (parties, stats) = play(parties, RUN, load.rate).await;
    let lines = stats.micros.len() as f64;
    let replies = lines * seats as f64;
    Measurement {
        rate: lines / started.elapsed().as_secs_f64(),
        cpu: (subject.cpu_microseconds() - cpu) / lines,
        p99: stats.micros.value_at_quantile(0.99) as f64,
        memory: (subject.resident_kib() - empty) / load.connections as f64,
        reply_bytes: stats.bytes as f64 / replies,
        writes: (data_segments() - segments - lines) / replies,
        games: parties.iter().map(|party| party.games).sum(),
    }
}

pub async fn connect(
    subject: &Subject,
    matchup: Matchup,
    checked: bool,
    count: usize,
) -> Vec<Party> {
    let mut parties = Vec::new();
    for seed in 0..count as u64 {
        parties.push(
            timeout(STUCK_TIMEOUT, Party::connect(subject.address, matchup, checked, seed))
                .await
                .unwrap(),
        );
    }
    // Only now, as a new pair waits a moment for its game.
    for party in &mut parties {
        timeout(STUCK_TIMEOUT, party.read_greeting()).await.unwrap();
    }
    parties
}

pub struct ReplyStats {
    pub micros: Histogram<u64>,
    bytes: usize,
}

pub async fn play(
    parties: Vec<Party>,
    time: Duration,
    rate: Option<f64>,
) -> (Vec<Party>, ReplyStats) {
    let stats = Arc::new(Mutex::new(ReplyStats { micros: Histogram::new(3).unwrap(), bytes: 0 }));
    let start = Instant::now();
    let count = parties.len() as u32;
    let gap = rate.map(|rate| Duration::from_secs_f64(1.0 / rate));
    let mut playing = JoinSet::new();
    for (index, mut party) in (0..).zip(parties) {
        let stats = stats.clone();
        playing.spawn(async move {
            // The parties take turns on one timetable.
            for turn in (index..).step_by(count as usize) {
                if let Some(gap) = gap {
                    sleep_until(start + gap * turn).await;
                }
                let sent = Instant::now();
                if sent >= start + time {
                    break;
                }
                party.step().await;
                let mut stats = stats.lock().unwrap();
                stats.micros.record(sent.elapsed().as_micros() as u64).unwrap();
                stats.bytes +=
                    party.clients.iter().map(|client| client.received.len()).sum::<usize>();
            }
            party
        });
    }
    let parties = timeout(time + STUCK_TIMEOUT, playing.join_all()).await.unwrap();
    (parties, Arc::into_inner(stats).unwrap().into_inner().unwrap())
}
