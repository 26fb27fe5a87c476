//! Honest players among clients that flood, stall, reset, babble and churn, for minutes on end.
//!
//! It is a program of its own because it counts the whole process's descriptors and memory.

mod support;

use std::net::SocketAddr;
use std::time::Duration;

use rand::prelude::*;
use support::*;
use tokio::io::AsyncWriteExt;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};

const FLAGS: &str = "--menu --view bot --move-time 10 --grace 1 --idle-timeout 15 \
    --think-time 20 --max-per-address 0";

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes five minutes, or SOAK_SECONDS, and needs Linux's /proc"]
async fn honest_games_end_rightly_and_everything_is_given_back() {
    let seconds = std::env::var("SOAK_SECONDS").map_or(300, |seconds| seconds.parse().unwrap());
    let (start, length) = (Instant::now(), Duration::from_secs(seconds));
    let server = serve(FLAGS);
    let (address, end) = (server.server.address(), start + length);
    let descriptors = open_descriptors();

    let (mut honest, mut hostile) = (JoinSet::new(), JoinSet::new());
    for index in 0..24 {
        let rng = SmallRng::seed_from_u64(index);
        honest.spawn(match index % 3 {
            0 => play_honestly(address, format!("join room{}", index / 6), true, rng, end),
            1 => play_honestly(address, "play computer advanced".into(), true, rng, end),
            _ => play_honestly(address, "play human".into(), false, rng, end),
        });
    }
    for index in 0..24 {
        hostile.spawn(misbehave(address, index, end));
    }

    sleep_until(start + length / 3).await;
    let warm = resident_kib();
    sleep_until(end).await;
    let late = resident_kib();
    let (games, visits) = (honest.join_all().await, hostile.join_all().await);
    let (total, visits) = (games.iter().sum::<u32>(), visits.iter().sum::<u32>());
    println!(
        "{total} results checked, {visits} hostile connections, {warm} KiB at a third, {late} KiB at the end"
    );
    assert!(games.iter().filter(|&&games| games > 0).count() >= 16, "{games:?}");
    server.until_empty().await;
    assert_eq!(open_descriptors(), descriptors);
    assert!(late <= warm + warm / 10 + 2048, "memory grew from {warm} KiB to {late} KiB");
}

fn open_descriptors() -> usize {
    std::fs::read_dir("/proc/self/fd").unwrap().count()
}

fn resident_kib() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

/// Plays random legal moves until `end`, and gives the number of games that it saw played out.
///
/// With `trusted` opponents every game has to be. Otherwise it must at least never be the one to
/// forfeit.
async fn play_honestly(
    address: SocketAddr,
    command: String,
    trusted: bool,
    mut rng: SmallRng,
    end: Instant,
) -> u32 {
    let mut bot = Client::connect(address).await;
    bot.send(&command).await;
    let (mut me, mut board, mut games) = (String::new(), [0; 9], 0);
    // Whatever arrives after the end may be the doing of an honest opponent who has stopped.
    while let Ok(line) = tokio::time::timeout_at(end, bot.line()).await
        && Instant::now() < end
    {
        bot.received.clear();
        match line.split(' ').next().unwrap() {
            "start" => (me, board) = (field(&line, "you").into(), [0; 9]),
            "turn" if field(&line, "player") == me => {
                sleep(Duration::from_millis(rng.random_range(0..5))).await;
                bot.send(&free_squares(&line).choose(&mut rng).unwrap().to_string()).await;
            }
            "move" => {
                board[field(&line, "square").parse::<usize>().unwrap() - 1] =
                    field(&line, "player").parse().unwrap()
            }
            "end" if result(board).is_some() || trusted => {
                assert_eq!(Some(line), result(board), "{board:?}");
                games += 1;
            }
            "end" => assert!(line.ends_with("abandoned") || field(&line, "winner") == me, "{line}"),
            // A stranger may never answer, so go and find another.
            "rematch" => bot.send(if trusted { "y" } else { &command }).await,
            // A move may cross with the opponent's leaving.
            "error"
                if !trusted
                    && ["no_game", "not_your_turn", "occupied"].contains(&field(&line, "code")) => {
            }
            "error" | "bye" | "idle" => panic!("{command}: {line}"),
            _ => {}
        }
    }
    games
}

/// The `end` line that a board of player numbers calls for.
fn result(board: [u8; 9]) -> Option<String> {
    let lines =
        [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];
    match [1, 2]
        .into_iter()
        .find(|&player| lines.iter().any(|line| line.map(|at| board[at]) == [player; 3]))
    {
        Some(winner) => Some(format!("end winner={winner} reason=line")),
        None => (!board.contains(&0)).then(|| "end winner=none reason=draw".into()),
    }
}

/// Connects and does one kind of harm, again and again until `end`. Gives the number of
/// connections.
async fn misbehave(address: SocketAddr, index: u64, end: Instant) -> u32 {
    let mut rng = SmallRng::seed_from_u64(index);
    let mut visits = 0;
    while Instant::now() < end {
        let mut client = Client::connect(address).await;
        let places = [
            "play human\n5\n",
            "watch\n",
            "play computer advanced 15x15\nh8\n",
            "join crowd\n",
            "view screen\n",
        ];
        let opening = places.choose(&mut rng).unwrap().as_bytes();
        let (bytes, reads, millis) = match index % 6 {
            // Floods that are read, a flood that is not, a stall, random bytes, and churn.
            0 => ("board\nsay spam\ngames\n".repeat(2000).into_bytes(), true, 500),
            1 => (vec![b'7'; 200_000], true, 200),
            2 => ("help\n".repeat(20_000).into_bytes(), false, rng.random_range(0..40_000)),
            3 => (Vec::new(), false, rng.random_range(0..20_000)),
            4 => ((0..5000).map(|_| rng.random()).collect(), true, 50),
            _ => (Vec::new(), false, rng.random_range(0..10)),
        };
        let (mut reader, mut writer) = client.stream.split();
        let harm = async {
            let write = async { writer.write_all(&[opening, &bytes].concat()).await };
            let read = async {
                if reads {
                    tokio::io::copy(&mut reader, &mut tokio::io::sink()).await
                } else {
                    Ok(0)
                }
            };
            let _ = tokio::join!(write, read);
            std::future::pending::<()>().await;
        };
        let _ = timeout(Duration::from_millis(millis).min(end - Instant::now()), harm).await;
        if rng.random_bool(0.8) {
            client.reset();
        }
        visits += 1;
    }
    visits
}
