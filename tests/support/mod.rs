//! The real server on a loopback port, and clients that talk to it over raw sockets.

#![allow(dead_code, reason = "each test program uses its own part of this")]

use std::sync::Arc;
use std::time::Duration;

use tictactoe::{Load, Server};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinHandle;
use tokio::time::{self, timeout};
use tokio_util::sync::CancellationToken;

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(30);
/// The flags that put a server on any free loopback port.
pub const LOOPBACK: &str = "--bind 127.0.0.1 --port 0";

pub const PROMPT_1: &str = "Player 1, please enter a move(1-9): ";
pub const PROMPT_2: &str = "Player 2, please enter a move(1-9): ";
pub const AGAIN: &str = "Play again? (y/n): ";
/// Between the score and the first offer of a rematch on a connection.
pub const TIP: &str = "Type 'review' to see where the game was decided.\r\n";
pub const WAITING: &str = "Waiting for an opponent...\r\n";
pub const IDLE: &str = "Type 'play human' or 'play computer' to start one.\r\n";

pub struct TestServer {
    pub server: Arc<Server>,
    stop: CancellationToken,
    running: JoinHandle<()>,
}

pub fn serve(flags: &str) -> TestServer {
    let flags = LOOPBACK.split(' ').chain(flags.split_whitespace());
    let server = Arc::new(Server::bind(flags).unwrap());
    let stop = CancellationToken::new();
    let to_run = server.clone();
    let stopped = stop.clone().cancelled_owned();
    TestServer {
        server,
        stop,
        running: tokio::spawn(async move { to_run.run(stopped).await.unwrap() }),
    }
}

impl TestServer {
    pub async fn connect(&self) -> Client {
        Client::connect(self.server.address()).await
    }

    /// A new client that has read as far as `text`.
    pub async fn connect_until(&self, text: &str) -> Client {
        let mut client = self.connect().await;
        client.until(text).await;
        client
    }

    /// Player 1 and Player 2 of a new game in text, with all that they were sent read.
    pub async fn pair(&self) -> [Client; 2] {
        let mut one = self.connect().await;
        let mut two = self.connect().await;
        one.until(PROMPT_1).await;
        two.until("It is Player 1's turn.\r\n").await;
        [one, two]
    }

    /// As `pair`, after the moves 5 and 1, so that the game counts.
    pub async fn pair_in_game(&self) -> [Client; 2] {
        let mut players = self.pair().await;
        play(&mut players, &[5, 1]).await;
        players
    }

    /// As `pair`, after Player 1 has won.
    pub async fn pair_after_game(&self) -> [Client; 2] {
        let mut players = self.pair_in_game().await;
        players[1].ask("resign", AGAIN).await;
        players[0].until(AGAIN).await;
        players
    }

    /// Waits until the server's load passes `test`.
    pub async fn until_load(&self, test: impl Fn(Load) -> bool) {
        let reached = timeout(PATIENCE, async {
            while !test(self.server.load()) {
                time::sleep(Duration::from_millis(2)).await;
            }
        });
        assert!(reached.await.is_ok(), "the load stayed at {:?}", self.server.load());
    }

    pub async fn until_empty(&self) {
        self.until_load(|load| load == Load::default()).await;
    }

    /// Starts to stop, and does not wait.
    pub fn shut_down(&self) {
        self.stop.cancel();
    }

    pub async fn stop(self) {
        self.stop.cancel();
        self.running.await.unwrap();
    }
}

/// Plays moves that do not end the game, in turn from Player 1, and reads all that they cause.
pub async fn play(players: &mut [Client; 2], moves: &[usize]) {
    for (index, square) in moves.iter().enumerate() {
        players[index % 2].ask(&square.to_string(), "'s turn.\r\n").await;
        players[1 - index % 2].until("please enter a move").await;
        players[1 - index % 2].until("): ").await;
    }
}

/// Moves the runtime's clock on. It is not left paused, or it would race ahead during every read.
pub async fn skip_seconds(seconds: u64) {
    time::pause();
    time::advance(Duration::from_secs(seconds)).await;
    time::resume();
}

/// The value of `key` in a line of the bot view.
pub fn field<'a>(line: &'a str, key: &str) -> &'a str {
    let value = line.split_whitespace().find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
    value.unwrap_or_else(|| panic!("no {key} in {line:?}"))
}

/// The numbers of the free squares in a `turn` line.
pub fn free_squares(turn: &str) -> Vec<usize> {
    field(turn, "board").match_indices('.').map(|(index, _)| index + 1).collect()
}

pub struct Client<S = TcpStream> {
    pub stream: S,
    unread: Vec<u8>,
    /// All that has been received.
    pub received: Vec<u8>,
}

impl Client {
    pub async fn connect(address: std::net::SocketAddr) -> Client {
        let stream = TcpStream::connect(address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        Client::over(stream)
    }

    pub async fn end_input(&mut self) {
        self.stream.shutdown().await.unwrap();
    }

    pub fn reset(self) {
        socket2::SockRef::from(&self.stream).set_linger(Some(Duration::ZERO)).unwrap();
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> Client<S> {
    pub fn over(stream: S) -> Client<S> {
        Client { stream, unread: Vec::new(), received: Vec::new() }
    }

    pub async fn send_bytes(&mut self, bytes: impl AsRef<[u8]>) {
        self.stream.write_all(bytes.as_ref()).await.unwrap();
    }

    pub async fn send(&mut self, line: &str) {
        self.send_bytes(format!("{line}\n")).await;
    }

    /// Sends a line, and reads as far as `text`.
    pub async fn ask(&mut self, line: &str, text: &str) -> String {
        self.send(line).await;
        self.until(text).await
    }

    /// Sends a line in the bot view, and gives the code of the error that has to come next.
    pub async fn refused(&mut self, line: &str) -> String {
        let answer = self.ask(line, "\r\n").await;
        assert!(answer.starts_with("error "), "{line:?} got {answer:?}");
        field(&answer, "code").into()
    }

    /// Reads once more. False at the end of the stream.
    pub async fn receive(&mut self) -> bool {
        let mut chunk = [0; 4096];
        let Ok(read) = timeout(PATIENCE, self.stream.read(&mut chunk)).await else {
            panic!("nothing more came after:\n{}", String::from_utf8_lossy(&self.received));
        };
        let chunk = &chunk[..read.unwrap_or(0)];
        self.unread.extend(chunk);
        self.received.extend(chunk);
        !chunk.is_empty()
    }

    /// Takes everything up to and including `wanted`.
    pub async fn until_bytes(&mut self, wanted: &[u8]) -> Vec<u8> {
        let mut from = 0;
        loop {
            if let Some(at) =
                self.unread[from..].windows(wanted.len()).position(|window| window == wanted)
            {
                return self.unread.drain(..from + at + wanted.len()).collect();
            }
            from = self.unread.len().saturating_sub(wanted.len());
            let open = self.receive().await;
            let text = String::from_utf8_lossy;
            assert!(open, "closed before {:?}, after:\n{}", text(wanted), text(&self.unread));
        }
    }

    pub async fn until(&mut self, text: &str) -> String {
        String::from_utf8_lossy(&self.until_bytes(text.as_bytes()).await).into()
    }

    /// The very next bytes have to be these.
    pub async fn expect(&mut self, wanted: impl AsRef<[u8]>) {
        let wanted = wanted.as_ref();
        while self.unread.len() < wanted.len()
            && wanted.starts_with(&self.unread)
            && self.receive().await
        {}
        let got: Vec<u8> = self.unread.drain(..wanted.len().min(self.unread.len())).collect();
        assert_eq!(got.escape_ascii().to_string(), wanted.escape_ascii().to_string());
    }

    pub async fn line(&mut self) -> String {
        self.until("\r\n").await.trim_end().into()
    }

    /// `None` once the stream has ended or broken.
    pub async fn line_if_any(&mut self) -> Option<String> {
        while !self.unread.contains(&b'\n') {
            self.receive().await.then_some(())?;
        }
        Some(self.line().await)
    }

    /// To a server that may have gone.
    pub async fn try_send(&mut self, line: &str) {
        let _ = self.stream.write_all(format!("{line}\n").as_bytes()).await;
    }

    /// The next line that starts with `start`.
    pub async fn event(&mut self, start: &str) -> String {
        loop {
            let line = self.line().await;
            if line.starts_with(start) {
                return line;
            }
        }
    }

    /// Everything up to the end of the stream.
    pub async fn rest(mut self) -> String {
        while self.receive().await {}
        String::from_utf8_lossy(&self.unread).into()
    }

    /// The word after the last `marker` that has been received.
    pub fn word_after(&self, marker: &str) -> String {
        let text = String::from_utf8_lossy(&self.received);
        text.rsplit_once(marker).unwrap().1.split_whitespace().next().unwrap().into()
    }

    /// The latest resume token that the text view has shown.
    pub fn token(&self) -> String {
        self.word_after("type: resume ")
    }
}
