//! Those who watch a tournament: they are shown its leading game, and its standings as they change.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::latecomers::Latecomers;
use super::stand_ins::StandIns;
use crate::core::ClientId;
use crate::core::session::Sessions;
use crate::core::state::State;
use crate::core::table::{Arrival, MAX_WATCHERS};
use crate::protocol::{Event, Location, Standings, TableId};

/// The least time between two scoreboards. Thousands of games may end in a second, and nobody reads
/// that fast.
const REFRESH: Duration = Duration::from_millis(250);

/// A tournament's watchers, whether or not they are at a table just now.
#[derive(Debug, Default)]
pub struct Audience {
    watchers: BTreeSet<ClientId>,
    pub latecomers: Latecomers,
    pub stand_ins: StandIns,
    /// When their scoreboard is to be refreshed, if it is out of date.
    refresh_at: Option<Instant>,
    /// Whether they are sent to no table until then.
    is_resting: bool,
}

impl Audience {
    pub fn len(&self) -> usize {
        self.watchers.len()
    }

    pub fn contains(&self, client: ClientId) -> bool {
        self.watchers.contains(&client)
    }

    pub fn add(&mut self, client: ClientId, standings: Arc<Standings>, sessions: &mut Sessions) {
        self.watchers.insert(client);
        sessions.place(client, Location::Audience, Some(Event::Audience(standings)));
    }

    pub fn remove(&mut self, client: ClientId) {
        self.watchers.remove(&client);
        self.latecomers.remove(client);
    }

    /// Sends the first [`MAX_WATCHERS`] who are reading to that table, but for any who are at one
    /// already.
    pub fn send_to(&self, id: TableId, state: &mut State, now: Instant) {
        if self.is_resting {
            return;
        }
        // One who has stopped reading may still be at the table, and takes up room there.
        let watching = state.table(id).map_or(0, |table| table.members().watchers());
        let sessions = &state.sessions;
        let free: Vec<ClientId> = (self.watchers.iter().copied())
            .filter(|&client| !sessions[client].presence.is_backed_up)
            .take(MAX_WATCHERS)
            .filter(|&client| sessions[client].location == Location::Audience)
            .take(MAX_WATCHERS.saturating_sub(watching))
            .collect();
        for client in free {
            state.admit(id, client, Arrival::Watch, now);
        }
    }

    pub fn on_standings_change(&mut self, now: Instant) {
        self.refresh_at.get_or_insert(now + REFRESH);
    }

    /// Shows them no new game until the next refresh. When a class drops, each drop ends a game, and
    /// a watcher that was sent to every one would be buried in standings.
    pub fn rest(&mut self) {
        self.is_resting = true;
    }

    /// When [`Audience::refresh`] is due.
    pub fn deadline(&self) -> Option<Instant> {
        self.refresh_at
    }

    pub fn refresh(&mut self, standings: Arc<Standings>, sessions: &mut Sessions) {
        self.refresh_at = None;
        self.is_resting = false;
        for &client in &self.watchers {
            sessions.tell(client, Event::Scoreboard(standings.clone()));
        }
    }
}
