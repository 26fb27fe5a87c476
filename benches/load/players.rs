//! Clients that play random legal games of 3x3 in the text view, and check each result.

use std::net::SocketAddr;
use std::time::Duration;

use rand::prelude::*;
use tokio::io::AsyncReadExt;
use tokio::net::TcpSocket;

use crate::support::Client;

const LINES: [u16; 8] = [0o7, 0o70, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matchup {
    Computer,
    People,
}

/// Connects from the address 127.0.0.`host`.
pub async fn connect_from(host: u8, address: SocketAddr) -> Client {
    let socket = TcpSocket::new_v4().unwrap();
    if host != 1 {
        socket.bind(([127, 0, 0, host], 0).into()).unwrap();
    }
    let stream = socket.connect(address).await.unwrap();
    stream.set_nodelay(true).unwrap();
    // Closing by reset leaves no ports in TIME_WAIT for the next round to run out of.
    socket2::SockRef::from(&stream).set_linger(Some(Duration::ZERO)).unwrap();
    Client::over(stream)
}

/// Reads one reply into `received`, in place of the last. This is the hot path of a load run, so it
/// skips the client's own timeout and buffer.
async fn receive_reply(client: &mut Client) {
    client.received.clear();
    while !REPLY_ENDINGS.iter().any(|end| client.received.ends_with(end.as_bytes())) {
        let read = client.stream.read_buf(&mut client.received).await.unwrap();
        assert!(read > 0, "closed after {:?}", reply(client));
    }
}

fn reply(client: &Client) -> &str {
    str::from_utf8(&client.received).unwrap()
}

/// The connections of one game: Player 1's, and between people Player 2's.
pub struct Party {
    pub clients: Vec<Client>,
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
        let mut clients = vec![connect_from(1, address).await];
        if matchup == Matchup::People {
            clients.push(connect_from(1, address).await);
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
            receive_reply(client).await;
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
            let announced = reply(&self.clients[0])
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
        self.clients[sender].send_bytes([character, b'\n']).await;
        for client in &mut self.clients {
            receive_reply(client).await;
        }
    }

    fn check(&mut self) {
        let result = self.result();
        if result.is_some() {
            self.games += 1;
        }
        for reply in self.clients.iter().map(reply).filter(|_| self.checked) {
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
