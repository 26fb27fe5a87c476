//! Those who are waiting for an opponent on one board, and who is paired with whom.

use std::mem::replace;
use std::time::Instant;

use super::abandons::Abandons;
use super::orders::Orders;
use crate::protocol::{ClientId, Event, Subnet};
use crate::time::whole_seconds;

/// Of two who meet, the one with the lower ticket asked first, and is Player 1.
pub type Ticket = u64;

/// In the order of their tickets. It holds little but the last moment's new connections.
#[derive(Default)]
pub struct Queue {
    waiters: Vec<Waiter>,
    someone_waits: bool,
}

pub struct Waiter {
    pub client: ClientId,
    pub ticket: Ticket,
    pub subnet: Subnet,
    /// A new connection keeps its place, but nobody sees it until it has shown that it is staying.
    pub is_announced: bool,
    pub is_backed_up: bool,
    pub knows_of_wait: bool,
    /// The end of their address's confinement, as they were last told it.
    pub confined_until: Option<Instant>,
}

impl Queue {
    pub fn enter(&mut self, waiter: Waiter) {
        let index = self.waiters.partition_point(|other| other.ticket < waiter.ticket);
        self.waiters.insert(index, waiter);
    }

    pub fn leave(&mut self, client: ClientId) {
        self.waiters.retain(|waiter| waiter.client != client);
    }

    pub fn waiter(&mut self, client: ClientId) -> Option<&mut Waiter> {
        self.waiters.iter_mut().find(|waiter| waiter.client == client)
    }

    pub fn len(&self) -> usize {
        self.waiters.len()
    }

    /// How many `asker` could know of.
    pub fn count(&self, asker: ClientId) -> usize {
        self.waiters.iter().filter(|waiter| waiter.is_announced || waiter.client == asker).count()
    }

    /// Whether there is someone here whom anyone could meet.
    pub fn someone_waits(&self) -> bool {
        self.someone_waits
    }

    /// Matches neighbours afresh, so that whoever loses a partner keeps their place. It takes out
    /// and gives the pairs that can start: both are announced, or one is `eager`.
    pub fn pair_up(
        &mut self,
        eager: Option<ClientId>,
        abandons: &Abandons,
        orders: &mut Orders,
        now: Instant,
    ) -> Vec<[ClientId; 2]> {
        let (mut pairs, mut singles) = (Vec::new(), Vec::<(Option<Subnet>, usize)>::new());
        for index in 0..self.waiters.len() {
            let waiter = &self.waiters[index];
            let circle = abandons.confinement(waiter.subnet, now).map(|_| waiter.subnet);
            if waiter.is_backed_up {
                continue;
            }
            let Some(found) = singles.iter().position(|&(other, _)| other == circle) else {
                singles.push((circle, index));
                continue;
            };
            let pair = [&self.waiters[singles.swap_remove(found).1], waiter];
            if pair.iter().all(|it| it.is_announced)
                || pair.iter().any(|it| Some(it.client) == eager)
            {
                pairs.push(pair.map(|it| it.client));
            }
        }
        for (_, index) in singles {
            self.waiters[index].tell_of_the_wait(abandons, orders, now);
        }
        self.waiters.retain(|waiter| !pairs.as_flattened().contains(&waiter.client));
        self.someone_waits = self.waiters.iter().any(|waiter| {
            waiter.is_announced
                && !waiter.is_backed_up
                && abandons.confinement(waiter.subnet, now).is_none()
        });
        pairs
    }
}

impl Waiter {
    fn tell_of_the_wait(&mut self, abandons: &Abandons, orders: &mut Orders, now: Instant) {
        let confinement = abandons.confinement(self.subnet, now);
        if !replace(&mut self.knows_of_wait, true) {
            orders.tell(self.client, Event::Waiting(None));
        }
        let until = confinement.map(|left| now + left);
        if replace(&mut self.confined_until, until) != until
            && let Some(left) = confinement
        {
            orders.tell(self.client, Event::Confined { seconds: whole_seconds(left) });
        }
    }
}
