//! Clients that play random legal games of 3x3 in the text view, and check each result.

use std::net::SocketAddr;
use std::time::Duration;

use rand::prelude::*;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};

const LINES: [u16; 8] = [0o7, 0o70, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matchup {
    Computer,
    People,
}

pub struct BenchClient {
    stream: TcpStream,
    pub reply: Vec<u8>,
}

impl BenchClient {
    pub async fn connect(address: SocketAddr) -> BenchClient {
        BenchClient::connect_from(1, address).await
    }

    /// Connects from the address 127.0.0.`host`.
    pub async fn connect_from(host: u8, address: SocketAddr) -> BenchClient {
        let socket = TcpSocket::new_v4().unwrap();
        if host != 1 {
            socket.bind(([127, 0, 0, host], 0).into()).unwrap();
        }
        let stream = socket.connect(address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        // Closing by reset leaves no ports in TIME_WAIT for the next round to run out of.
        socket2::SockRef::from(&stream).set_linger(Some(Duration::ZERO)).unwrap();
        BenchClient { stream, reply: Vec::with_capacity(1024) }
    }

    pub async fn send(&mut self, line: &[u8]) {
        self.stream.write_all(line).await.unwrap();
    }

    /// Reads one reply, which is whole when it ends in one of `ends`.
    pub async fn receive(&mut self, ends: &[&str]) {
        self.reply.clear();
        while !ends.iter().any(|end| self.reply.ends_with(end.as_bytes())) {
            let read = self.stream.read_buf(&mut self.reply).await.unwrap();
            assert!(read > 0, "closed after {:?}", self.text());
        }
    }

    /// Reads until a whole line that starts with `start` has come, and returns that line.
    pub async fn receive_line(&mut self, start: &str) -> String {
        self.reply.clear();
        loop {
            let mut lines = self.text().split_inclusive('\n');
            if let Some(line) = lines.find(|line| line.starts_with(start) && line.ends_with('\n')) {
                return line.into();
            }
            let read = self.stream.read_buf(&mut self.reply).await.unwrap();
            assert!(read > 0, "closed after {:?}", self.text());
        }
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.reply).unwrap()
    }
}

/// The connections of one game: Player 1's, and between people Player 2's.
pub struct Party {
    pub clients: Vec<BenchClient>,
    /// The floor plays no game, so there is nothing to check in its replies.
    checked: bool,
    marks: [u16; 2],
    /// How many have said `y` since the game ended.
    accepted: usize,
    pub games: u64,
    rng: SmallRng,
}

const REPLY_ENDINGS: &[&str] = &[": ", "turn.\r\n", "answer.\r\n"];

impl Party {
    pub async fn connect(address: SocketAddr, matchup: Matchup, checked: bool, seed: u64) -> Party {
        let mut clients = vec![BenchClient::connect(address).await];
        if matchup == Matchup::People {
            clients.push(BenchClient::connect(address).await);
        }
        Party {
            clients,
            checked,
            marks: [0; 2],
            accepted: 0,
            games: 0,
            rng: SmallRng::seed_from_u64(seed),
        }
    }

    pub async fn read_greeting(&mut self) {
        for client in &mut self.clients {
            client.receive(REPLY_ENDINGS).await;
        }
    }

    /// Sends the next line, a move or a `y`, and reads everyone's reply to it.
    pub async fn step(&mut self) {
        if self.result().is_some() {
            self.exchange(self.accepted, b'y').await;
            self.accepted += 1;
            if self.accepted == self.clients.len() {
                self.marks = [0; 2];
                self.accepted = 0;
                self.clients.reverse();
            }
            return;
        }
        let mover = self.to_move();
        let square = self.any_free_square();
        self.mark(square);
        self.exchange(mover, b'1' + square).await;
        if self.clients.len() == 1 && self.result().is_none() {
            let announced = self.clients[0]
                .text()
                .split_once("chooses position ")
                .map(|(_, rest)| rest.as_bytes()[0] - b'1');
            let square = if self.checked {
                announced.expect("the computer's move")
            } else {
                self.any_free_square()
            };
            self.mark(square);
        }
        self.check();
    }

    async fn exchange(&mut self, sender: usize, character: u8) {
        self.clients[sender].send(&[character, b'\n']).await;
        for client in &mut self.clients {
            client.receive(REPLY_ENDINGS).await;
        }
    }

    fn check(&mut self) {
        let result = self.result();
        if result.is_some() {
            self.games += 1;
        }
        for reply in self.clients.iter().map(BenchClient::text).filter(|_| self.checked) {
            assert_eq!(reply.ends_with("(y/n): "), result.is_some(), "{reply}");
            assert!(result.is_none_or(|result| reply.contains(result)), "{reply}");
            assert!(self.clients.len() == 2 || result != Some("Player 1 wins!"), "advanced lost");
        }
    }

    fn to_move(&self) -> usize {
        (self.marks[0] | self.marks[1]).count_ones() as usize % 2
    }

    fn any_free_square(&mut self) -> u8 {
        let taken = self.marks[0] | self.marks[1];
        (0..9).filter(|square| taken >> square & 1 == 0).choose(&mut self.rng).unwrap()
    }

    fn mark(&mut self, square: u8) {
        assert_eq!((self.marks[0] | self.marks[1]) >> square & 1, 0, "that square was taken");
        self.marks[self.to_move()] |= 1 << square;
    }

    fn result(&self) -> Option<&'static str> {
        match self.marks.map(|marks| LINES.iter().any(|line| line & !marks == 0)) {
            [true, _] => Some("Player 1 wins!"),
            [_, true] => Some("Player 2 wins!"),
            _ => (self.marks[0] | self.marks[1] == 0o777).then_some("The game is a draw."),
        }
    }
}
