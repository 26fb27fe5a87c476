//! The core and its clients on pretend sockets, with a clock that moves only when it is told to.
//!
//! The steps are those of the real tasks, and this stands in for their `select!`. A task runs only
//! when its socket, its search, its deadline or a wake-up from the core calls for it. So a wake-up
//! that the core forgets shows as a stuck client.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use super::referee::Referee;
use super::surprises::Occasion;
use crate::computer::{Question, TranspositionTable};
use crate::config::{Flags, RunMode};
use crate::core::{
    ClientId, ConsoleNote, Core, Effect, GameResult, Presence, Reply, Request, Subnet, Withdrawals,
};
use crate::link::{Link, Peer, Wakeup};
use crate::protocol::{Bye, TableId};
use crate::server::Connection;
use crate::server::backend::Backend;
use crate::server::match_task::{MatchTask, MatchWakeup};
use crate::server::search_pool::{PendingSearch, Responder};
use crate::server::shared::Task;

/// `view screen`, and then telnet's WILL NAWS, DO ECHO and DO SUPPRESS-GO-AHEAD.
pub const SCREEN: &[u8] = b"view screen\n\xff\xfb\x1f\xff\xfd\x01\xff\xfd\x03";

/// One simulated server, and everything that is connected to it.
pub struct Network {
    pub now: Instant,
    /// While this is false, every search goes on.
    pub searches_end: bool,
    pub core: Core,
    pub sockets: BTreeMap<ClientId, FakeSocket>,
    pub matches: BTreeMap<TableId, MatchTask>,
    pub referee: Referee,
    /// What a tournament has put on record.
    pub results: Vec<GameResult>,
    /// When each of those was recorded.
    pub result_times: Vec<Instant>,
    pub notes: Vec<ConsoleNote>,
    withdrawals: Withdrawals,
    woken: BTreeSet<Task>,
    timer: Option<Instant>,
    searches: Vec<(Question, Responder)>,
    transpositions: TranspositionTable,
}

pub struct FakeSocket {
    /// `None` once the server has closed the socket.
    pub connection: Option<Connection>,
    /// Sent to the server, and not read by it yet.
    pub typed: Vec<u8>,
    /// Written by the server.
    pub shown: Vec<u8>,
    pub is_reading: bool,
    pub is_reset: bool,
    pub has_ended_input: bool,
    /// When and why the server closed it.
    pub closed: Option<(Instant, Bye)>,
}

impl FakeSocket {
    /// The server's side of the socket, until it is closed.
    pub fn link(&self) -> Option<&Link> {
        Some(&self.connection.as_ref()?.link)
    }
}

impl Backend for Network {
    fn with_core<T>(&mut self, call: impl FnOnce(&mut Core, Instant) -> T) -> T {
        let result = call(&mut self.core, self.now);
        self.after_call();
        result
    }

    fn handle(&mut self, client: ClientId, presence: Presence, request: Request) -> Reply {
        let reply = self.referee.oversee(&mut self.core, client, presence, request, self.now);
        self.after_call();
        reply
    }

    fn start_search(&mut self, _: Subnet, question: Question) -> PendingSearch {
        let (search, reply) = PendingSearch::new();
        self.searches.push((question, reply));
        search
    }
}

impl Network {
    pub fn new(flags: &str) -> Network {
        let Ok(RunMode::Play(config)) = Flags::read(flags.split_whitespace()) else {
            panic!("{flags}")
        };
        Network {
            now: Instant::now(),
            searches_end: true,
            core: Core::new(Arc::from(config)),
            sockets: BTreeMap::new(),
            matches: BTreeMap::new(),
            referee: Referee::default(),
            results: Vec::new(),
            result_times: Vec::new(),
            notes: Vec::new(),
            withdrawals: Withdrawals::default(),
            woken: BTreeSet::from([Task::Timer]),
            timer: None,
            searches: Vec::new(),
            transpositions: TranspositionTable::default(),
        }
    }

    /// Has the referee check the outcome of a call, and carries out its effects.
    fn after_call(&mut self) {
        self.referee.check(self.core.state(), self.now);
        while let Some(id) = self.core.next_client_to_wake() {
            self.woken.insert(Task::Connection(id));
        }
        while let Some(effect) = self.core.next_effect() {
            match effect {
                Effect::WakeMatch(id) => _ = self.woken.insert(Task::Match(id)),
                Effect::WakeTimer => _ = self.woken.insert(Task::Timer),
                Effect::SpawnMatch(id) => {
                    assert!(self.matches.insert(id, MatchTask::new(id)).is_none());
                    self.woken.insert(Task::Match(id));
                }
                Effect::Record(result) => self.results.push(result),
                Effect::RecordWithdrawal(withdrawal) => {
                    self.results.extend(self.withdrawals.results(&withdrawal))
                }
                Effect::Publish(note) => self.notes.push(note),
                Effect::RecordStandings(_) => {}
            }
        }
        self.result_times.resize(self.results.len(), self.now);
    }

    /// Connects from the address 127.0.0.`host`.
    pub fn connect(&mut self, host: u8) -> ClientId {
        let peer = Peer::Socket(([127, 0, 0, host], 1).into());
        let id = self.core.add_client(peer.subnet());
        let link = Link::new(peer, self.core.state().config.clone(), self.now);
        let mut connection = Connection::new(id, link);
        connection.greet(self.now, self);
        let socket = FakeSocket {
            connection: Some(connection),
            typed: Vec::new(),
            shown: Vec::new(),
            is_reading: true,
            is_reset: false,
            has_ended_input: false,
            closed: None,
        };
        self.sockets.insert(id, socket);
        self.wake_client(id, Wakeup::Notified);
        id
    }

    pub fn socket(&mut self, id: ClientId) -> &mut FakeSocket {
        self.sockets.get_mut(&id).unwrap()
    }

    /// Wakes a connection once, if anything is ready for it. Returns whether anything was.
    pub fn run_client(&mut self, id: ClientId) -> bool {
        self.end_searches();
        let socket = self.sockets.get_mut(&id).unwrap();
        let Some(Connection { link, search, .. }) = &mut socket.connection else { return false };
        let read;
        let wakeup = if let Some(bytes) = link.unsent()
            && (socket.is_reading || socket.is_reset)
        {
            socket.shown.extend(bytes);
            Wakeup::Written((!socket.is_reset).then_some(bytes.len()))
        } else if link.wants_bytes() && !socket.typed.is_empty() {
            read = take(&mut socket.typed);
            Wakeup::Read(&read)
        } else if link.wants_bytes() && socket.is_reset {
            Wakeup::ReadFailed
        } else if link.wants_bytes() && socket.has_ended_input {
            Wakeup::Read(&[])
        } else if self.woken.remove(&Task::Connection(id)) {
            Wakeup::Notified
        } else if let Poll::Ready(answer) = poll_once(search.answer()) {
            Wakeup::Answer(answer)
        } else if link.deadline().is_some_and(|due| due <= self.now) {
            Wakeup::Timeout
        } else {
            return false;
        };
        self.wake_client(id, wakeup);
        true
    }

    fn wake_client(&mut self, id: ClientId, wakeup: Wakeup) {
        let mut connection = self.socket(id).connection.take().unwrap();
        connection.link.on_wakeup(wakeup, self.now);
        while connection.step(self.now, self) {}
        if let Some(bye) = connection.link.bye() {
            self.referee.occasion = Occasion::Goodbye(bye);
            connection.leave(bye, self);
            self.socket(id).closed = Some((self.now, bye));
            self.woken.remove(&Task::Connection(id));
            self.socket(id).shown.extend(connection.link.close(bye));
        } else {
            self.socket(id).connection = Some(connection);
        }
    }

    /// Wakes a match's task once, if anything is ready for it. Returns whether anything was.
    pub fn run_match(&mut self, id: TableId) -> bool {
        self.end_searches();
        let Some(task) = self.matches.get_mut(&id) else { return false };
        // A search may end just as the task is woken for something else.
        let wakeup = if let Poll::Ready(answer) = poll_once(task.search.answer()) {
            MatchWakeup::Answer(answer)
        } else if task.deadline.is_some_and(|due| due <= self.now) {
            MatchWakeup::Timeout
        } else if self.woken.remove(&Task::Match(id)) {
            MatchWakeup::Notified
        } else {
            return false;
        };
        let mut task = self.matches.remove(&id).unwrap();
        if task.step(wakeup, self) {
            self.matches.insert(id, task);
        }
        true
    }

    /// Answers the searches that are still wanted, as if each had run out of time as it started.
    fn end_searches(&mut self) {
        if !self.searches_end {
            return;
        }
        for (question, reply) in take(&mut self.searches) {
            if reply.is_wanted() {
                reply.answer(question.answer(&mut self.transpositions, &|| 1.0));
            }
        }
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
            let clients = self.sockets.values().filter_map(|socket| socket.link());
            let matches = self.matches.values().filter_map(|task| task.deadline);
            let deadlines = clients.filter_map(Link::deadline).chain(matches).chain(self.timer);
            self.now = deadlines.fold(end, Instant::min);
        }
        self.settle();
    }
}

fn poll_once<T>(future: impl Future<Output = T>) -> Poll<T> {
    pin!(future).poll(&mut Context::from_waker(Waker::noop()))
}
