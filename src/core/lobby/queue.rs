//! Those who are waiting for an opponent on one board, and who is paired with whom.

use std::collections::BTreeSet;
use std::mem::{replace, take};
use std::time::Instant;

use super::abandons::Abandons;
use crate::core::session::{Session, Sessions};
use crate::core::{ClientId, Subnet};
use crate::protocol::{Event, TableId};
use crate::time::{earliest, whole_seconds};

/// The queue for one board. The lobby keeps it while anyone is in it or is asking about it.
///
/// Two who can be paired leave at once, so it holds little but the last moment's new connections.
#[derive(Debug, Default)]
pub struct Queue {
    /// In the order of their tickets.
    waiters: Vec<Waiter>,
    /// Whether there is someone here whom anyone could meet.
    someone_waits: bool,
    deadline: Option<Instant>,
    /// Tables that are timing a first move, and want to hear once when someone is waiting.
    tell_when_waiting: BTreeSet<TableId>,
    /// Tables that have cut a first move short, and want to hear once when nobody is waiting.
    tell_when_empty: BTreeSet<TableId>,
}

#[derive(Debug)]
struct Waiter {
    client: ClientId,
    ticket: u64,
    /// A new connection keeps its place, but nobody sees it until it has shown that it is staying.
    hidden_until: Option<Instant>,
    knows_of_wait: bool,
    /// The end of its address's confinement, as the client was last told it.
    confined_until: Option<Instant>,
}

impl Queue {
    pub fn add(&mut self, client: ClientId, ticket: u64, hidden_until: Option<Instant>) {
        let index = self.waiters.partition_point(|other| other.ticket < ticket);
        let waiter =
            Waiter { client, ticket, hidden_until, knows_of_wait: false, confined_until: None };
        self.waiters.insert(index, waiter);
    }

    pub fn remove(&mut self, client: ClientId) {
        self.waiters.retain(|waiter| waiter.client != client);
    }

    /// Matches neighbours afresh, so that whoever loses a partner keeps their place. It removes and
    /// returns the pairs that can start: neither is hidden, or one of them is `eager`.
    pub fn pair_up(
        &mut self,
        eager: Option<ClientId>,
        abandons: &Abandons,
        sessions: &mut Sessions,
        now: Instant,
    ) -> Vec<[ClientId; 2]> {
        for waiter in &mut self.waiters {
            waiter.hidden_until.take_if(|until| *until <= now || Some(waiter.client) == eager);
        }
        let mut pairs = Vec::new();
        // The one waiter who has no partner so far in each pool. A confined address is a pool of
        // its own, and everyone else is in the pool `None`.
        let mut singles: Vec<(Option<Subnet>, usize)> = Vec::new();
        for (index, waiter) in self.waiters.iter().enumerate() {
            let session = &sessions[waiter.client];
            if !can_be_paired(session) {
                continue;
            }
            let pool = abandons.confinement(session.subnet, now).map(|_| session.subnet);
            let Some(found) = singles.iter().position(|&(other, _)| other == pool) else {
                singles.push((pool, index));
                continue;
            };
            let pair = [&self.waiters[singles.swap_remove(found).1], waiter];
            if pair.iter().all(|waiter| waiter.hidden_until.is_none())
                || pair.iter().any(|waiter| Some(waiter.client) == eager)
            {
                pairs.push(pair.map(|waiter| waiter.client));
            }
        }
        for (_, index) in singles {
            self.waiters[index].tell_of_the_wait(abandons, sessions, now);
        }
        self.waiters.retain(|waiter| !pairs.as_flattened().contains(&waiter.client));
        self.take_stock(abandons, sessions, now);
        pairs
    }

    /// Works out whether anyone is left waiting, and when time alone will next change the queue.
    fn take_stock(&mut self, abandons: &Abandons, sessions: &Sessions, now: Instant) {
        self.someone_waits = false;
        self.deadline = None;
        for waiter in &self.waiters {
            let session = &sessions[waiter.client];
            let confined_until = abandons.confinement(session.subnet, now);
            self.someone_waits |=
                waiter.hidden_until.is_none() && confined_until.is_none() && can_be_paired(session);
            self.deadline = earliest([self.deadline, waiter.hidden_until, confined_until]);
        }
    }

    pub fn someone_waits(&self) -> bool {
        self.someone_waits
    }

    /// When [`Queue::pair_up`] should be called again.
    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// How many here `asker` could know of.
    pub fn visible_to(&self, asker: ClientId, sessions: &Sessions) -> usize {
        let is_visible = |waiter: &&Waiter| waiter.hidden_until.is_none() || waiter.client == asker;
        let is_waiting = |waiter: &&Waiter| !sessions[waiter.client].is_choosing();
        self.waiters.iter().filter(is_visible).filter(is_waiting).count()
    }

    pub fn tell_when(&mut self, someone_waits: bool, table: TableId) {
        self.tables_to_tell(someone_waits).insert(table);
    }

    /// The tables that have asked to hear what [`Queue::someone_waits`] now says.
    pub fn take_tables_to_tell(&mut self) -> BTreeSet<TableId> {
        take(self.tables_to_tell(self.someone_waits))
    }

    fn tables_to_tell(&mut self, someone_waits: bool) -> &mut BTreeSet<TableId> {
        if someone_waits { &mut self.tell_when_waiting } else { &mut self.tell_when_empty }
    }

    pub fn forget_table(&mut self, table: TableId) {
        self.tell_when_waiting.remove(&table);
        self.tell_when_empty.remove(&table);
    }

    pub fn is_empty(&self) -> bool {
        self.waiters.is_empty()
    }

    pub fn is_unused(&self) -> bool {
        self.is_empty() && self.tell_when_waiting.is_empty() && self.tell_when_empty.is_empty()
    }
}

impl Waiter {
    fn tell_of_the_wait(&mut self, abandons: &Abandons, sessions: &mut Sessions, now: Instant) {
        if !replace(&mut self.knows_of_wait, true) {
            sessions.tell_waiting(self.client);
        }
        let confined_until = abandons.confinement(sessions[self.client].subnet, now);
        if replace(&mut self.confined_until, confined_until) != confined_until
            && let Some(until) = confined_until
        {
            sessions.tell(self.client, Event::Confined { seconds: whole_seconds(until - now) });
        }
    }
}

/// Whether a waiter wants a game, and would see its start.
fn can_be_paired(session: &Session) -> bool {
    !session.presence.is_backed_up && !session.is_choosing() && !session.is_closing()
}
