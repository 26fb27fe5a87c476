//! Those who have entered a tournament that has yet to start, in the order that they came.

use std::time::{Duration, Instant};

use super::entrants::{Entrants, Participant};
use crate::Shape;
use crate::computer::Level;
use crate::core::rate_limit::ChatRateLimit;
use crate::core::{ClientId, ConsoleNote};
use crate::protocol::{Name, Refusal};

/// A connection counts once it has stayed this long. By then a health probe has gone, and a script
/// has sent its `name` or `watch`.
const STAY: Duration = Duration::from_secs(2);

/// The clients that have entered. The tournament holds it until the start.
#[derive(Debug, Default)]
pub struct Registrations {
    entries: Vec<Registration>,
    /// How many entries have stayed long enough to count. They are the first ones.
    stayed: usize,
    /// The number of the last `entrant-N`. It counts those who have gone, so no number is reused.
    last_number: usize,
}

#[derive(Debug)]
struct Registration {
    client: ClientId,
    /// An entrant that stays without a name is given a number.
    name: Option<Name>,
    since: Instant,
    renamings: ChatRateLimit,
}

impl Registrations {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn stayed(&self) -> usize {
        self.stayed
    }

    pub fn add(&mut self, client: ClientId, name: Option<Name>, now: Instant) {
        self.entries.push(Registration {
            client,
            name,
            since: now,
            renamings: ChatRateLimit::default(),
        });
    }

    pub fn remove(&mut self, client: ClientId) -> Option<ConsoleNote> {
        let index = self.find(client)?;
        let name = self.name(index);
        self.entries.remove(index);
        if index >= self.stayed {
            return None;
        }
        self.stayed -= 1;
        Some(ConsoleNote::Gone(name, self.stayed))
    }

    /// Watchers see each new name, so renaming is limited as chat is.
    pub fn rename(
        &mut self,
        client: ClientId,
        name: Name,
        now: Instant,
    ) -> Result<Option<ConsoleNote>, Refusal> {
        let Some(index) = self.find(client) else { return Ok(None) };
        let old = self.name(index);
        let entry = &mut self.entries[index];
        entry.renamings.allow(now)?;
        entry.name = Some(name.clone());
        Ok((index < self.stayed).then_some(ConsoleNote::Renamed(old, name)))
    }

    /// When the next entry will have stayed long enough to count.
    pub fn deadline(&self) -> Option<Instant> {
        self.entries.get(self.stayed).map(|entry| entry.since + STAY)
    }

    /// Counts the next entry.
    pub fn admit(&mut self) -> ConsoleNote {
        let name = self.name(self.stayed);
        self.entries[self.stayed].name = Some(name.clone());
        self.stayed += 1;
        self.last_number += 1;
        ConsoleNote::Entered(name, self.stayed)
    }

    /// The clients after the first `count`.
    pub fn beyond(&self, count: usize) -> impl Iterator<Item = ClientId> {
        self.entries[count..].iter().map(|entry| entry.client)
    }

    /// The computers and the first `count` clients.
    pub fn entrants(&self, computers: &[Level], count: usize, board: Shape) -> Entrants {
        let computer = |&level| (Participant::Computer(level), Name::of_level(level));
        let client =
            |index: usize| (Participant::Client(self.entries[index].client), self.name(index));
        Entrants::new(computers.iter().map(computer).chain((0..count).map(client)).collect(), board)
    }

    /// The name that an entrant would be ranked under, as things stand.
    pub fn name_of(&self, client: ClientId) -> Option<Name> {
        self.find(client).map(|index| self.name(index))
    }

    fn find(&self, client: ClientId) -> Option<usize> {
        self.entries.iter().position(|entry| entry.client == client)
    }

    fn name(&self, index: usize) -> Name {
        let numbered = || Name::of_entrant(self.last_number + 1 + index - self.stayed);
        self.entries[index].name.clone().unwrap_or_else(numbered)
    }
}
