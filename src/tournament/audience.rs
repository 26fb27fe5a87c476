//! Those who watch a tournament: they are shown its leading game, and its standings as they change.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::attendees::Attendees;
use crate::lobby::Orders;
use crate::protocol::{ClientId, Event, Place, Standings, TableId};
use crate::table::{MAX_WATCHERS, Purpose};

/// Thousands of games may end in a second, and nobody reads that fast.
const REFRESH: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Audience {
    watchers: BTreeSet<ClientId>,
    /// When their scoreboard is to be refreshed, if it is out of date.
    refresh_at: Option<Instant>,
}

impl Audience {
    pub fn len(&self) -> usize {
        self.watchers.len()
    }

    pub fn has(&self, client: ClientId) -> bool {
        self.watchers.contains(&client)
    }

    pub fn add(&mut self, client: ClientId, standings: Arc<Standings>, orders: &mut Orders) {
        self.watchers.insert(client);
        orders.place(client, Place::Audience, Some(Event::Audience(standings)));
    }

    pub fn remove(&mut self, client: ClientId) {
        self.watchers.remove(&client);
    }

    /// Sends them to that table, but for any who are at one, or are not reading.
    pub fn show(&self, table: TableId, attendees: &mut Attendees, orders: &mut Orders) {
        let reading = self.watchers.iter().copied().filter(|&it| !attendees.is_backed_up(it));
        let free = reading.take(MAX_WATCHERS).filter(|&it| attendees.table(it).is_none());
        for client in free.collect::<Vec<_>>() {
            attendees.send(client, table, Purpose::Watch, orders);
        }
    }

    /// The standings have changed.
    pub fn note_change(&mut self, now: Instant) {
        self.refresh_at.get_or_insert(now + REFRESH);
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.refresh_at
    }

    pub fn refresh(&mut self, standings: Arc<Standings>, orders: &mut Orders) {
        self.refresh_at = None;
        self.watchers.iter().for_each(|&it| orders.tell(it, Event::Scoreboard(standings.clone())));
    }
}
