//! Those who have entered a tournament that has yet to start, in the order that they came.

use std::time::{Duration, Instant};

use super::field::{Contender, Field};
use crate::computer::Level;
use crate::protocol::{Bulletin, ClientId, Name};
use crate::time::Remarks;

/// A connection counts once it has stayed this long. By then a health probe has gone, and a script
/// has sent its `name` or `watch`.
const STAY: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Roster {
    entries: Vec<Entry>,
    /// How many of the first have stayed.
    stayed: usize,
}

struct Entry {
    client: ClientId,
    name: Option<Name>,
    since: Instant,
    renamings: Remarks,
}

impl Roster {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn stayed(&self) -> usize {
        self.stayed
    }

    pub fn add(&mut self, client: ClientId, name: Option<Name>, now: Instant) {
        self.entries.push(Entry { client, name, since: now, renamings: Remarks::default() });
    }

    pub fn remove(&mut self, client: ClientId) -> Option<Bulletin> {
        let index = self.find(client)?;
        let (name, had_stayed) = (self.name(index), index < self.stayed);
        self.entries.remove(index);
        self.stayed -= usize::from(had_stayed);
        had_stayed.then_some(Bulletin::Gone(name, self.stayed))
    }

    pub fn rename(&mut self, client: ClientId, name: Name, now: Instant) -> Option<Bulletin> {
        let index = self.find(client)?;
        let (old, entry) = (self.name(index), &mut self.entries[index]);
        entry.name = Some(name.clone());
        (index < self.stayed && entry.renamings.allow(now)).then_some(Bulletin::Renamed(old, name))
    }

    /// When the next will have stayed.
    pub fn deadline(&self) -> Option<Instant> {
        self.entries.get(self.stayed).map(|entry| entry.since + STAY)
    }

    /// Counts the next, who has stayed.
    pub fn admit(&mut self) -> Bulletin {
        self.stayed += 1;
        Bulletin::Entered(self.name(self.stayed - 1), self.stayed)
    }

    /// The clients after the first `count`.
    pub fn beyond(&self, count: usize) -> impl Iterator<Item = ClientId> {
        self.entries[count..].iter().map(|entry| entry.client)
    }

    /// The computers and the first `count` clients.
    pub fn field(&self, computers: &[Level], count: usize) -> Field {
        let computer = |&level| (Contender::Computer(level), Name::of_level(level));
        let client =
            |index: usize| (Contender::Client(self.entries[index].client), self.name(index));
        Field::new(computers.iter().map(computer).chain((0..count).map(client)).collect())
    }

    fn find(&self, client: ClientId) -> Option<usize> {
        self.entries.iter().position(|entry| entry.client == client)
    }

    fn name(&self, index: usize) -> Name {
        self.entries[index].name.clone().unwrap_or_else(|| Name::of_entrant(index + 1))
    }
}
