//! Honest players among clients that flood, stall, reset, babble and churn, for minutes on end.
//!
//! It is a program of its own because it counts the whole process's descriptors and memory.

mod support;

use std::net::SocketAddr;
use std::time::Duration;

use rand::prelude::*;
use support::*;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpSocket;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};

const FLAGS: &str = "--menu --view bot --move-time 10 --grace 1 --idle-timeout 15 \
    --think-time 20 --max-per-address 0";

const SCREEN: &[u8] = b"view screen\n\xff\xfb\x1f\xff\xfd\x01\xff\xfd\x03";

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes five minutes, or SOAK_SECONDS, and needs Linux's /proc"]
async fn honest_games_end_rightly_and_everything_is_given_back() {
    let seconds = std::env::var("SOAK_SECONDS").map_or(300, |seconds| seconds.parse().unwrap());
    // One after the other, since each counts the descriptors and memory of the whole process.
    soak_the_lobby(Duration::from_secs(seconds) * 2 / 3).await;
    soak_a_tournament(Duration::from_secs(seconds) / 3).await;
}

async fn soak_the_lobby(length: Duration) {
    let start = Instant::now();
    let server = serve(FLAGS);
    let address = server.server.address();
    let end = start + length;
    let descriptors = open_descriptors();

    let mut honest = JoinSet::new();
    let mut hostile = JoinSet::new();
    for index in 0..24 {
        let rng = SmallRng::seed_from_u64(index);
        let (command, trusted) = match index % 3 {
            0 => (format!("join room{}", index / 6), true),
            1 => ("play computer advanced".into(), true),
            _ => ("play human".into(), false),
        };
        // The last of each kind are on a slow link.
        let bot = connect(address, 1, index >= 18).await;
        honest.spawn(play_honestly(bot, command, trusted, index >= 18, rng, end));
    }
    // The rooms' seats are for the honest.
    sleep(Duration::from_millis(500)).await;
    for index in 0..33 {
        hostile.spawn(misbehave(address, index, end));
    }
    let mut slow = JoinSet::new();
    for opening in [b"join room0\nview text\n".to_vec(), [b"join room1\n", SCREEN].concat()] {
        slow.spawn(watch_slowly(address, opening, end));
    }

    wait_and_check_memory(start, length).await;
    let games = honest.join_all().await;
    let visits = hostile.join_all().await;
    let total = games.iter().sum::<u32>();
    let visits = visits.iter().sum::<u32>();
    println!("lobby: {total} results checked, {visits} hostile connections");
    assert!(games.iter().filter(|&&games| games > 0).count() >= 16, "{games:?}");
    slow.join_all().await;
    server.until_empty().await;
    assert_eq!(open_descriptors(), descriptors);
    server.stop().await;
}

/// Ten honest entrants play on, two of them after a flood, while hostile watchers come and go.
async fn soak_a_tournament(length: Duration) {
    let server = serve(
        "--tournament 10 --with basic,advanced --games 10000 --view bot --move-time 10 \
        --max-per-address 0",
    );
    let address = server.server.address();
    let descriptors = open_descriptors();
    let mut entrants = Vec::new();
    for _ in 0..10 {
        entrants.push(connect(address, 1, false).await);
    }
    let start = Instant::now() + Duration::from_secs(2);
    let end = start + length;

    let mut honest = JoinSet::new();
    let mut hostile = JoinSet::new();
    for (index, bot) in (0..).zip(entrants) {
        let opening =
            format!("name b{index}") + &"\nstandings".repeat(if index < 2 { 500 } else { 0 });
        honest.spawn(play_honestly(bot, opening, true, false, SmallRng::seed_from_u64(index), end));
    }
    // Whoever connects after the start can only watch.
    sleep_until(start + Duration::from_millis(500)).await;
    for index in 0..10 {
        hostile.spawn(misbehave(address, index, end));
    }
    wait_and_check_memory(start, length).await;
    let games = honest.join_all().await;
    let visits: u32 = hostile.join_all().await.iter().sum();
    println!(
        "tournament: {} results checked, {visits} hostile connections",
        games.iter().sum::<u32>()
    );
    assert!(games.iter().all(|&games| games > 0), "{games:?}");
    let stopped = server.server.clone();
    server.stop().await;
    assert_eq!(stopped.load(), tictactoe::Load::default());
    assert_eq!(open_descriptors(), descriptors);
}

/// Waits out a run, in the last two thirds of which memory must not grow.
async fn wait_and_check_memory(start: Instant, length: Duration) {
    sleep_until(start + length / 3).await;
    let warm = resident_kib();
    sleep_until(start + length).await;
    let late = resident_kib();
    println!("{warm} KiB at a third, {late} KiB at the end");
    assert!(late <= warm + warm / 10 + 2048, "memory grew from {warm} KiB to {late} KiB");
}

fn open_descriptors() -> usize {
    std::fs::read_dir("/proc/self/fd").unwrap().count()
}

fn resident_kib() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

/// From 127.0.0.`host`. A `narrow` client's kernel holds little.
async fn connect(address: SocketAddr, host: u8, narrow: bool) -> Client {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, host], 0).into()).unwrap();
    socket.set_nodelay(true).unwrap();
    if narrow {
        socket.set_recv_buffer_size(2048).unwrap();
    }
    Client::over(socket.connect(address).await.unwrap())
}

/// How long that many bytes take at 100 kbit/s.
fn slow_link(bytes: usize) -> Duration {
    Duration::from_micros(80 * bytes as u64)
}

/// Watches two fast bots over a slow link, and must never be closed for it.
async fn watch_slowly(address: SocketAddr, opening: Vec<u8>, end: Instant) {
    // The players have to be in their seats first.
    sleep(Duration::from_secs(1)).await;
    let mut watcher = connect(address, 1, true).await;
    watcher.send_bytes(opening).await;
    let mut chunk = [0; 1024];
    while let Ok(read) = tokio::time::timeout_at(end, watcher.stream.read(&mut chunk)).await {
        let length = read.ok().filter(|&length| length > 0).expect("a slow watcher was closed");
        sleep(slow_link(length)).await;
    }
}

/// Plays random legal moves until `end`, and gives the number of games that it saw played out.
///
/// With `trusted` opponents every game has to be. Otherwise it must at least never be the one to
/// forfeit.
async fn play_honestly(
    mut bot: Client,
    command: String,
    trusted: bool,
    is_slow: bool,
    mut rng: SmallRng,
    end: Instant,
) -> u32 {
    bot.send(&command).await;
    let mut me = String::new();
    let mut board = [0; 9];
    let mut games = 0;
    // Whatever arrives after the end may be the doing of an honest opponent who has stopped.
    while let Ok(line) = tokio::time::timeout_at(end, bot.line()).await
        && Instant::now() < end
    {
        let bytes = std::mem::take(&mut bot.received).len();
        if is_slow && bytes > 0 {
            sleep(slow_link(bytes)).await;
        }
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

/// Connects and does one kind of harm, again and again until `end`. Returns the number of
/// connections.
async fn misbehave(address: SocketAddr, index: u64, end: Instant) -> u32 {
    let mut rng = SmallRng::seed_from_u64(index);
    let mut visits = 0;
    while Instant::now() < end {
        // Enough addresses that confining them takes a while.
        let mut client = connect(address, rng.random_range(2..200), false).await;
        let places = [
            "play human\n5\n",
            "watch\n",
            "play computer advanced 15x15\nh8\n",
            "join crowd\n",
            "view screen\n",
        ];
        let chat = format!("say {}\n", "x".repeat(500)).repeat(5);
        let opening = places.choose(&mut rng).unwrap().as_bytes();
        let (bytes, reads, millis) = match index % 11 {
            // Floods that are read, a flood that is not, a stall, random bytes, and churn.
            0 => ("board\nsay spam\ngames\n".repeat(2000).into_bytes(), true, 500),
            1 => (vec![b'7'; 200_000], true, 200),
            2 => ("help\n".repeat(20_000).into_bytes(), false, rng.random_range(0..40_000)),
            3 => (Vec::new(), false, rng.random_range(0..20_000)),
            4 => ((0..5000).map(|_| rng.random()).collect(), true, 50),
            5 => (Vec::new(), false, rng.random_range(0..10)),
            // Chat among watchers, Ctrl-L, reviews, a silent wait in the queue, and resuming.
            6 => (format!("join room0\n{chat}").into_bytes(), true, 300),
            7 => ([SCREEN, &b"\x0c\x1b[A".repeat(10_000)].concat(), true, 1000),
            8 => (b"play computer 19x19\n1\n3\n5\nresign\nreview\n".repeat(50), true, 1000),
            9 => (b"play human\n".to_vec(), true, 12_000),
            _ => {
                let _ = timeout(Duration::from_secs(2), resume_often(&mut client, address, &chat))
                    .await;
                (Vec::new(), false, 0)
            }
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

/// Gets a game to count, and takes its own seat again and again, with all the chat that it can.
async fn resume_often(client: &mut Client, address: SocketAddr, chat: &str) {
    client.send("play human").await;
    let token = field(&client.event("resume").await, "token").to_owned();
    client.send("5\n1").await;
    for _ in 0..25 {
        let mut next = connect(address, 200, false).await;
        next.send(&format!("resume {token}\n{chat}name done")).await;
        next.event("name").await;
        std::mem::replace(client, next).reset();
    }
}
