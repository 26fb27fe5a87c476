//! A tournament of 300 bots, while 99 connections from one other address keep sending.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::subject::Subject;
use crate::{Target, median};

const BOTS: usize = 300;
const FLOODERS: usize = 99;
/// Each is a quiet spell and then a flooded one.
const ROUNDS: usize = 3;
const SPELL: Duration = Duration::from_secs(3);
/// What a telnet client sends to get the full screen.
pub const SCREEN: &[u8] = b"view screen\n\xff\xfb\x1f\xff\xfd\x01\xff\xfd\x03";

/// What each flooding connection sends.
#[derive(Clone)]
struct Flood {
    opening: &'static [u8],
    repeated: Vec<u8>,
}

/// The endings that the bots have been told of. Each game is counted by its Player 1.
#[derive(Default)]
struct Endings {
    games: AtomicUsize,
    on_time: AtomicUsize,
}

pub fn run() {
    let long_words = format!("{0}\n{0}\nmute\n", "x".repeat(400));
    for (name, opening, repeated) in [
        ("long unknown words", &b""[..], long_words.as_str()),
        ("standings", b"", "standings\n"),
        ("help", b"view text\n", "help\n"),
        ("blank lines", b"", "\n"),
        ("reviews", b"", "review 5,2,1,9,7,3,4\n"),
        ("keys on the full screen", SCREEN, "x\x7f\x0c\x1b[A"),
    ] {
        measure(name, Flood { opening, repeated: repeated.repeat(100).into() });
    }
}

#[tokio::main(flavor = "current_thread")]
async fn measure(name: &str, flood: Flood) {
    let flags = format!("--tournament {BOTS} --games 1000 --move-time 1 --view bot");
    let server = Subject::server(&flags);
    let endings = Arc::new(Endings::default());
    let _bots: JoinSet<_> = (0..BOTS).map(|_| bot(server.address, endings.clone())).collect();
    // The tournament starts two seconds after its last entrant has come.
    sleep(Duration::from_secs(3)).await;
    let mut rates = Vec::new();
    for _ in 0..ROUNDS {
        let quiet = games_a_second(&endings).await;
        let mut flooders: JoinSet<_> =
            (0..FLOODERS).map(|_| flooder(server.address, flood.clone())).collect();
        rates.push((quiet, games_a_second(&endings).await));
        assert!(flooders.try_join_next().is_none(), "a flooding connection was closed");
        drop(flooders);
        // Let the server work off what the kernel still holds for it.
        sleep(Duration::from_secs(1)).await;
    }
    let quiet = median(rates.iter().map(|&(quiet, _)| quiet));
    let ratio = median(rates.iter().map(|(quiet, flooded)| flooded / quiet));
    let lost = endings.on_time.load(Relaxed);
    println!(
        "{name:24} quiet {quiet:5.0} games a second  ratio {ratio:.2} {}  lost on time {lost} {}",
        Target::AtLeast(0.5).verdict(ratio),
        Target::AtMost(0.0).verdict(lost as f64),
    );
}

async fn games_a_second(endings: &Endings) -> f64 {
    let (start, before) = (Instant::now(), endings.games.load(Relaxed));
    sleep(SPELL).await;
    (endings.games.load(Relaxed) - before) as f64 / start.elapsed().as_secs_f64()
}

/// Plays the first free square at once.
async fn bot(address: SocketAddr, endings: Arc<Endings>) {
    let mut stream = BufReader::new(TcpStream::connect(address).await.unwrap());
    stream.get_ref().set_nodelay(true).unwrap();
    let mut line = String::new();
    let mut me = String::new();
    while stream.read_line(&mut line).await.unwrap() > 0 {
        let values: Vec<&str> = line.split([' ', '=']).step_by(2).collect();
        match values[..] {
            ["start", _, you, ..] => me = you.into(),
            ["turn", player, board] if player == me => {
                let square = board.find('.').unwrap() + 1;
                stream.write_all(format!("{square}\n").as_bytes()).await.unwrap();
            }
            ["end", _, reason, ..] if me == "1" => {
                endings.games.fetch_add(1, Relaxed);
                endings.on_time.fetch_add(reason.starts_with("timeout").into(), Relaxed);
            }
            _ => {}
        }
        line.clear();
    }
}

/// Sends as fast as the server reads, and reads every answer. Returns if the server closes it.
async fn flooder(address: SocketAddr, flood: Flood) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 2], 0).into()).unwrap();
    // Otherwise filling the kernel's buffers would take the bots' share of this thread.
    socket.set_send_buffer_size(16 * 1024).unwrap();
    let mut stream = socket.connect(address).await.unwrap();
    let (mut reader, mut writer) = stream.split();
    let send = async {
        let _ = writer.write_all(flood.opening).await;
        while writer.write_all(&flood.repeated).await.is_ok() {}
    };
    let mut sink = tokio::io::sink();
    tokio::select! {
        () = send => {}
        _ = tokio::io::copy(&mut reader, &mut sink) => {}
    }
}
