//! Clients on pretend sockets, and a clock that moves only when it is told to.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::switchboard::Switchboard;
use crate::cli::{Flags, Mode};
use crate::client::{Client, Intake, Peer, Stimulus, World};
use crate::computer::Question;
use crate::config::Config;
use crate::protocol::{Bye, ClientId};

pub struct Network {
    pub now: Instant,
    /// While this is false, every search goes on.
    pub searches_end: bool,
    pub switchboard: Switchboard,
    pub sockets: BTreeMap<ClientId, Socket>,
    config: Arc<Config>,
    connections: u64,
}

pub struct Socket {
    /// `None` once the server has closed it.
    pub client: Option<Client>,
    /// Sent to the server, and not read by it yet.
    pub typed: Vec<u8>,
    /// Written by the server.
    pub shown: Vec<u8>,
    pub is_reading: bool,
    pub is_reset: bool,
    search: Option<Question>,
}

impl Network {
    pub fn new(flags: &str) -> Network {
        let Ok(Mode::Play(config)) = Flags::read(flags.split_whitespace()) else {
            panic!("{flags}")
        };
        let config = Arc::<Config>::from(config);
        let (switchboard, sockets) = (Switchboard::new(config.clone()), BTreeMap::new());
        let now = Instant::now();
        Network { now, searches_end: true, switchboard, sockets, config, connections: 0 }
    }

    /// From the address 127.0.0.`host`.
    pub fn connect(&mut self, host: u8) -> ClientId {
        self.connections += 1;
        let (id, peer) = (ClientId(self.connections), Peer::Socket(([127, 0, 0, host], 1).into()));
        self.switchboard.updates(id);
        let client =
            Some(Client::new(id, peer, self.config.clone(), &mut self.switchboard, self.now));
        let (typed, shown) = Default::default();
        let socket =
            Socket { client, typed, shown, is_reading: true, is_reset: false, search: None };
        self.sockets.insert(id, socket);
        id
    }

    pub fn socket(&mut self, id: ClientId) -> &mut Socket {
        self.sockets.get_mut(&id).unwrap()
    }

    /// One turn of a client's task. Says whether there was anything to do.
    pub fn run_client(&mut self, id: ClientId) -> bool {
        let (socket, world) = (self.sockets.get_mut(&id).unwrap(), &mut self.switchboard);
        let Some(client) = &mut socket.client else { return false };
        let read;
        let stimulus =
            if let Some(bytes) = client.unsent().filter(|_| socket.is_reading || socket.is_reset) {
                socket.shown.extend(bytes);
                Stimulus::Wrote((!socket.is_reset).then_some(bytes.len()))
            } else if let Some(update) = world.updates(id).pop_front() {
                Stimulus::Update(update)
            } else if client.intake() == Intake::Read && !socket.typed.is_empty() {
                read = take(&mut socket.typed);
                Stimulus::Read(&read)
            } else if client.intake() == Intake::Read && socket.is_reset {
                Stimulus::Close(Bye::Lost)
            } else if client.intake() == Intake::Continue {
                Stimulus::Continue
            } else if let Some(question) = socket.search.take_if(|_| self.searches_end) {
                Stimulus::Answer(world.answer(&question))
            } else if client.deadline().is_some_and(|due| due <= self.now) {
                Stimulus::Time
            } else {
                return false;
            };
        let bye = client.handle(stimulus, world, self.now);
        socket.search =
            world.take_search().or(socket.search.take()).filter(|_| client.is_searching());
        if let Some(bye) = bye {
            socket.shown.extend(client.close(bye, world, self.now));
            socket.client = None;
            // As its task does, however it ends.
            world.host(|host| host.exit(id, Bye::Lost, self.now));
            world.forget(id);
        }
        true
    }

    /// Runs every task until none has anything to do. Gives the number of turns that they took.
    pub fn settle(&mut self) -> usize {
        let mut turns = 0;
        loop {
            let before = turns;
            for id in self.sockets.keys().copied().collect::<Vec<_>>() {
                turns += usize::from(self.run_client(id));
            }
            for id in self.switchboard.tables() {
                turns += usize::from(self.switchboard.run_table(id, self.searches_end, self.now));
            }
            turns += usize::from(self.switchboard.run_host(self.now));
            if turns == before {
                return turns;
            }
            assert!(turns < 1_000_000, "some task never rests");
        }
    }

    /// Lets that much time pass, meeting each deadline on the way.
    pub fn wait(&mut self, time: Duration) {
        let end = self.now + time;
        while self.now < end {
            self.settle();
            let clients = self.sockets.values().filter_map(|it| it.client.as_ref()?.deadline());
            let tables = self
                .switchboard
                .tables()
                .into_iter()
                .filter_map(|it| self.switchboard.deadline(it));
            self.now = clients
                .chain(tables)
                .chain(self.switchboard.host_deadline())
                .fold(end, Instant::min);
        }
        self.settle();
    }
}
