//! The core and its clients on pretend sockets, with a clock that moves only when it is told to.
//!
//! Like a real task, each pretend one runs only when its socket, its search, its deadline or a
//! wake-up from the core calls for it. So a wake-up that the core forgets shows as a stuck client.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::referee::Referee;
use crate::computer::{Answer, Question, TranspositionTable};
use crate::config::{Flags, RunMode};
use crate::core::{ClientId, ConsoleNote, Core, Effect, GameResult, Task};
use crate::link::{Link, Peer, Wakeup};
use crate::protocol::TableId;

/// `view screen`, and then telnet's WILL NAWS, DO ECHO and DO SUPPRESS-GO-AHEAD.
pub const SCREEN: &[u8] = b"view screen\n\xff\xfb\x1f\xff\xfd\x01\xff\xfd\x03";

/// One simulated server, and everything that is connected to it.
pub struct Network {
    pub now: Instant,
    /// While this is false, every search goes on.
    pub searches_end: bool,
    /// How long each step of a connection is said to have taken. The clock does not move for it.
    pub step_time: Duration,
    pub core: Core,
    pub sockets: BTreeMap<ClientId, FakeSocket>,
    pub matches: BTreeMap<TableId, FakeMatchTask>,
    pub referee: Referee,
    /// What a tournament has put on record.
    pub results: Vec<GameResult>,
    pub notes: Vec<ConsoleNote>,
    woken: BTreeSet<Task>,
    timer: Option<Instant>,
    transpositions: TranspositionTable,
}

pub struct FakeSocket {
    /// `None` once the server has closed the socket.
    pub link: Option<Link>,
    /// Sent to the server, and not read by it yet.
    pub typed: Vec<u8>,
    /// Written by the server.
    pub shown: Vec<u8>,
    pub is_reading: bool,
    pub is_reset: bool,
    search: Option<Question>,
}

/// What a match's task is waiting for.
#[derive(Default)]
pub struct FakeMatchTask {
    pub deadline: Option<Instant>,
    pub search: Option<Question>,
}

impl Network {
    pub fn new(flags: &str) -> Network {
        let Ok(RunMode::Play(config)) = Flags::read(flags.split_whitespace()) else {
            panic!("{flags}")
        };
        Network {
            now: Instant::now(),
            searches_end: true,
            step_time: Duration::ZERO,
            core: Core::new(Arc::from(config)),
            sockets: BTreeMap::new(),
            matches: BTreeMap::new(),
            referee: Referee::default(),
            results: Vec::new(),
            notes: Vec::new(),
            woken: BTreeSet::from([Task::Timer]),
            timer: None,
            transpositions: TranspositionTable::default(),
        }
    }

    /// Calls the core, has the referee check the outcome, and carries out the effects.
    pub fn with_core<T>(&mut self, call: impl FnOnce(&mut Core, Instant) -> T) -> T {
        let result = call(&mut self.core, self.now);
        self.after_call();
        result
    }

    fn after_call(&mut self) {
        self.referee.check(self.core.state());
        while let Some(effect) = self.core.poll_effect() {
            match effect {
                Effect::Wake(task) => _ = self.woken.insert(task),
                Effect::SpawnMatch(id) => {
                    assert!(self.matches.insert(id, FakeMatchTask::default()).is_none());
                    self.woken.insert(Task::Match(id));
                }
                Effect::Record(result) => self.results.push(result),
                Effect::Publish(note) => self.notes.push(note),
                Effect::RecordStandings(_) => {}
            }
        }
    }

    /// Connects from the address 127.0.0.`host`.
    pub fn connect(&mut self, host: u8) -> ClientId {
        let peer = Peer::Socket(([127, 0, 0, host], 1).into());
        let id = self.core.add_client(peer.subnet());
        let mut client = Link::new(peer, self.core.state().config.clone(), self.now);
        client.greet(self.now);
        self.with_core(|core, now| core.connect(id, now));
        let socket = FakeSocket {
            link: Some(client),
            typed: Vec::new(),
            shown: Vec::new(),
            is_reading: true,
            is_reset: false,
            search: None,
        };
        self.sockets.insert(id, socket);
        self.serve_request(id, Wakeup::Notified);
        id
    }

    pub fn socket(&mut self, id: ClientId) -> &mut FakeSocket {
        self.sockets.get_mut(&id).unwrap()
    }

    /// Wakes a connection once, if anything is ready for it. Returns whether anything was.
    pub fn run_client(&mut self, id: ClientId) -> bool {
        let socket = self.sockets.get_mut(&id).unwrap();
        let Some(client) = &socket.link else { return false };
        let read;
        let wakeup = if let Some(bytes) = client.unsent()
            && (socket.is_reading || socket.is_reset)
        {
            socket.shown.extend(bytes);
            Wakeup::Written((!socket.is_reset).then_some(bytes.len()))
        } else if client.wants_bytes() && !socket.typed.is_empty() {
            read = take(&mut socket.typed);
            Wakeup::Read(&read)
        } else if client.wants_bytes() && socket.is_reset {
            Wakeup::ReadFailed
        } else if self.woken.remove(&Task::Connection(id)) {
            Wakeup::Notified
        } else if let Some(question) = socket.search.take_if(|_| self.searches_end) {
            Wakeup::Answer(Some(answer(&question, &mut self.transpositions)))
        } else if client.deadline().is_some_and(|due| due <= self.now) {
            Wakeup::Timeout
        } else {
            return false;
        };
        self.serve_request(id, wakeup);
        true
    }

    fn serve_request(&mut self, id: ClientId, wakeup: Wakeup) {
        let now = self.now;
        let mut client = self.socket(id).link.take().unwrap();
        client.on_wakeup(wakeup, now);
        let mut has_served = true;
        while has_served {
            let request = client.next_request(now);
            has_served = request.is_some();
            if let Some((request, presence)) = request {
                let reply = self.referee.oversee(&mut self.core, id, presence, request, now);
                self.after_call();
                if let Some(question) = client.show(reply, now) {
                    self.socket(id).search = Some(question);
                }
            }
            if let Some(cost) = client.cost_of_step(|| self.step_time) {
                client.pause_input(self.core.charge(id, cost, now));
            }
        }
        self.socket(id).search.take_if(|_| !client.is_searching());
        if let Some(bye) = client.bye() {
            self.with_core(|core, now| core.disconnect(id, bye, now));
            self.woken.remove(&Task::Connection(id));
            self.socket(id).shown.extend(client.close(bye));
        } else {
            self.socket(id).link = Some(client);
        }
    }

    /// Wakes a match's task once, if anything is ready for it. Returns whether anything was.
    pub fn run_match(&mut self, id: TableId) -> bool {
        let Some(task) = self.matches.get_mut(&id) else { return false };
        // A search may end just as the task is woken for something else.
        if let Some(question) = task.search.take_if(|_| self.searches_end) {
            let answer = answer(&question, &mut self.transpositions);
            self.with_core(|core, now| core.on_search(id, Some(answer), now));
        } else if task.deadline.is_some_and(|due| due <= self.now) {
            self.with_core(|core, now| core.on_timeout(id, now));
        } else if !self.woken.contains(&Task::Match(id)) {
            return false;
        }
        self.woken.remove(&Task::Match(id));
        let Some(needs) = self.core.poll_match(id) else {
            self.matches.remove(&id);
            return true;
        };
        let task = self.matches.get_mut(&id).unwrap();
        task.deadline = needs.deadline;
        task.search = needs.new_search.or(task.search.take()).filter(|_| needs.is_searching);
        true
    }

    /// Wakes the timer of the lobby or tournament, if it is due. Returns whether it was.
    pub fn run_timer(&mut self) -> bool {
        let is_due =
            self.woken.remove(&Task::Timer) || self.timer.is_some_and(|due| due <= self.now);
        if is_due {
            self.timer = self.with_core(Core::poll_timer);
        }
        is_due
    }

    pub fn match_ids(&self) -> Vec<TableId> {
        self.matches.keys().copied().collect()
    }

    /// Runs every task until none has anything to do. Returns the number of turns that they took.
    pub fn settle(&mut self) -> usize {
        let mut turns = 0;
        loop {
            let before = turns;
            for id in self.sockets.keys().copied().collect::<Vec<_>>() {
                turns += usize::from(self.run_client(id));
            }
            for id in self.match_ids() {
                turns += usize::from(self.run_match(id));
            }
            turns += usize::from(self.run_timer());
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
            let clients = self.sockets.values().filter_map(|socket| socket.link.as_ref());
            let matches = self.matches.values().filter_map(|task| task.deadline);
            let deadlines = clients.filter_map(Link::deadline).chain(matches).chain(self.timer);
            self.now = deadlines.fold(end, Instant::min);
        }
        self.settle();
    }
}

/// Every search has run out of time as it starts.
fn answer(question: &Question, transpositions: &mut TranspositionTable) -> Answer {
    question.answer(transpositions, &|| 1.0)
}
