//! The network as a test drives it, one line at a time.

use std::time::Duration;

use super::network::Network;
use crate::Config;
use crate::config::Roster;
use crate::core::{ClientId, Core};

/// A simulated server on which every client starts in the bot view.
pub struct Script {
    pub network: Network,
}

impl Script {
    pub fn new(flags: &str) -> Script {
        Script { network: Network::new(&format!("--view bot --seed 1 {flags}")) }
    }

    /// A tournament with that text as its roster.
    pub fn with_roster(flags: &str, roster: &str) -> Script {
        let mut script = Script::new(flags);
        let mut config = Config::clone(&script.network.core.state().config);
        config.tournament.as_mut().unwrap().roster = Some(Roster::parse(roster).unwrap().into());
        script.network.core = Core::new(config.into());
        script
    }

    /// All that a tournament's console has printed.
    pub fn console(&self) -> String {
        self.network.notes.iter().map(|note| note.line() + "\n").collect()
    }

    /// A new client that has sent these lines, with all that it was shown forgotten.
    pub fn bot(&mut self, lines: &str) -> ClientId {
        self.bot_at(1, lines)
    }

    /// The same, at the address 127.0.0.`host`.
    pub fn bot_at(&mut self, host: u8, lines: &str) -> ClientId {
        let id = self.network.connect(host);
        self.ask(id, lines);
        id
    }

    /// A new client at that address, which sends nothing and has been there for a second.
    pub fn silent(&mut self, host: u8) -> ClientId {
        let id = self.network.connect(host);
        self.wait(1);
        id
    }

    /// Has a client stop reading, with the kernel's buffers full.
    pub fn stall(&mut self, id: ClientId) {
        self.network.socket(id).is_reading = false;
    }

    /// Has it read again. Returns the size of its outbox, and all that it is then shown.
    pub fn catch_up(&mut self, id: ClientId) -> (usize, String) {
        let socket = self.network.socket(id);
        socket.is_reading = true;
        let unsent = socket.link().expect("it was closed").unsent().map_or(0, <[u8]>::len);
        (unsent, self.shown(id))
    }

    /// Two at a public table, after these moves, with their tokens.
    pub fn pair(&mut self, moves: &[&str]) -> [(ClientId, String); 2] {
        let ids = [self.network.connect(1), self.network.connect(1)];
        self.wait(1);
        let tokens = ids.map(|id| self.shown(id).split_once("token=").unwrap().1[..20].to_owned());
        for (id, line) in ids.into_iter().cycle().zip(moves) {
            self.ask(id, line);
        }
        for id in ids {
            self.shown(id);
        }
        [0, 1].map(|index| (ids[index], tokens[index].clone()))
    }

    /// Has a client's task, and no other, take a line as far as it can.
    pub fn send(&mut self, id: ClientId, line: &str) {
        self.network.socket(id).typed.extend(line.bytes().chain([b'\n']));
        while self.network.run_client(id) {}
    }

    pub fn ask(&mut self, id: ClientId, line: &str) -> String {
        self.send(id, line);
        self.shown(id)
    }

    /// What a client has been shown since the last call, once all is at rest.
    pub fn shown(&mut self, id: ClientId) -> String {
        self.network.settle();
        String::from_utf8_lossy(&std::mem::take(&mut self.network.socket(id).shown))
            .replace("\r\n", "\n")
    }

    pub fn reset(&mut self, id: ClientId) {
        self.network.socket(id).is_reset = true;
        self.network.settle();
    }

    pub fn wait(&mut self, seconds: u64) {
        self.wait_millis(1000 * seconds);
    }

    pub fn wait_millis(&mut self, millis: u64) {
        self.network.wait(Duration::from_millis(millis));
    }
}
