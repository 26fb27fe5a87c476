//! The queue for each board, and those who have asked to hear when someone is waiting in one.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::time::{Duration, Instant};

use super::abandons::Abandons;
use super::orders::Orders;
use super::queue::{Queue, Waiter};
use crate::protocol::{ClientId, Event, Subnet, TableId};
use crate::rules::Shape;
use crate::table::Input;

#[derive(Default)]
pub struct Queues {
    queues: BTreeMap<Shape, Queue>,
    abandons: Abandons,
    /// Tables to tell, once, when someone is or is not waiting for their board.
    tables: BTreeMap<(Shape, bool), BTreeSet<TableId>>,
    /// Those who play the computer, to tell once when a person is waiting.
    listeners: BTreeSet<ClientId>,
}

impl Queues {
    /// After any change to it, call [`Queues::pair_up`].
    pub fn queue(&mut self, shape: Shape) -> &mut Queue {
        self.queues.entry(shape).or_default()
    }

    pub fn change(&mut self, shape: Shape, client: ClientId, change: impl Fn(&mut Waiter)) {
        self.queue(shape).waiter(client).into_iter().for_each(change);
    }

    pub fn leave(&mut self, shape: Shape, client: ClientId) {
        self.queue(shape).leave(client);
        if self.queue(shape).len() == 0 {
            self.queues.remove(&shape);
        }
    }

    /// Gives the pairs that can start on that board, and tells whoever has asked how it stands.
    pub fn pair_up(
        &mut self,
        shape: Shape,
        eager: Option<ClientId>,
        orders: &mut Orders,
        now: Instant,
    ) -> Vec<[ClientId; 2]> {
        let queue = self.queues.entry(shape).or_default();
        let pairs = queue.pair_up(eager, &self.abandons, orders, now);
        let someone_waits = queue.someone_waits();
        if queue.len() == 0 {
            self.queues.remove(&shape);
        }
        for table in self.tables.remove(&(shape, someone_waits)).unwrap_or_default() {
            orders.tell_table(table, Input::SomeoneWaits(someone_waits));
        }
        if someone_waits {
            for client in take(&mut self.listeners) {
                orders.tell(client, Event::SomeoneWaits(shape));
            }
        }
        pairs
    }

    /// Gives the boards whose queues this changes.
    pub fn note_abandoned(&mut self, by: Subnet, took: Duration, now: Instant) -> Vec<Shape> {
        let is_confined = self.abandons.note(by, took, now);
        self.queues.keys().copied().filter(|_| is_confined).collect()
    }

    /// A board that a person is waiting to play on: `usual`, if that is one. If there is none,
    /// `client` is told when there is.
    pub fn ask_who_waits(&mut self, client: ClientId, usual: Shape) -> Option<Shape> {
        let is_wanted = |shape: &Shape| self.queues.get(shape).is_some_and(Queue::someone_waits);
        let wanted = [usual].into_iter().chain(self.queues.keys().copied()).find(is_wanted);
        self.listeners.extend(wanted.is_none().then_some(client));
        wanted
    }

    /// How many are waiting for each board.
    pub fn counts(&self, asker: ClientId) -> Vec<(Shape, usize)> {
        let counts = self.queues.iter().map(|(&shape, queue)| (shape, queue.count(asker)));
        counts.filter(|&(_, count)| count > 0).collect()
    }

    pub fn tell_when(&mut self, shape: Shape, someone_waits: bool, table: TableId) {
        self.tables.entry((shape, someone_waits)).or_default().insert(table);
    }

    pub fn forget_table(&mut self, shape: Shape, table: TableId) {
        for someone_waits in [false, true] {
            self.tables.entry((shape, someone_waits)).and_modify(|it| _ = it.remove(&table));
        }
    }

    pub fn forget_client(&mut self, client: ClientId) {
        self.listeners.remove(&client);
    }

    pub fn entries(&self) -> usize {
        self.queues.len()
    }

    #[cfg(test)]
    pub fn has_nobody_to_tell(&self) -> bool {
        self.listeners.is_empty() && self.tables.values().all(BTreeSet::is_empty)
    }
}
