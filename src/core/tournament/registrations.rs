//! Those who have entered a tournament that has yet to start, in the order that they came.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::attendance::Credentials;
use crate::config::Roster;
use crate::core::rate_limit::ChatRateLimit;
use crate::core::{ClientId, ConsoleNote, Subnet};
use crate::protocol::{Name, Refusal};

/// A connection counts once it has stayed this long. By then a health probe has gone, and a script
/// has sent its `name` or `watch`.
pub const STAY: Duration = Duration::from_secs(2);

/// The clients that have entered.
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
    subnet: Subnet,
    /// An entrant that stays without a name is given a number.
    name: Option<Name>,
    /// There are none until the entrant has named itself.
    credentials: Option<Credentials>,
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

    pub fn add(
        &mut self,
        client: ClientId,
        subnet: Subnet,
        who: Option<(Name, Credentials)>,
        now: Instant,
    ) {
        let (name, credentials) = who.unzip();
        let renamings = ChatRateLimit::default();
        self.entries.push(Registration {
            client,
            subnet,
            name,
            credentials,
            since: now,
            renamings,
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

    /// Takes out those who have neither stayed long enough to count nor `has_sent_a_line`.
    pub fn remove_undecided(&mut self, has_sent_a_line: impl Fn(ClientId) -> bool) {
        let recent = self.entries.split_off(self.stayed);
        self.entries.extend(recent.into_iter().filter(|entry| has_sent_a_line(entry.client)));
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
        entry.credentials = Some(Credentials::new(&name, false, entry.subnet));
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
        let entry = &mut self.entries[self.stayed];
        entry.name = Some(name.clone());
        self.stayed += 1;
        self.last_number += 1;
        ConsoleNote::Entered(name, entry.subnet, self.stayed)
    }

    /// Each client, with the name that it has entered under.
    pub fn clients(&self) -> impl Iterator<Item = (ClientId, Name)> {
        (0..self.len()).map(|index| (self.entries[index].client, self.name(index)))
    }

    /// Each client that has named itself, with its credentials.
    pub fn credentials(&self) -> impl Iterator<Item = (ClientId, &Credentials)> {
        self.entries.iter().filter_map(|entry| Some((entry.client, entry.credentials.as_ref()?)))
    }

    /// The client that has entered under that name, with its credentials.
    pub fn holder_of(&self, name: &Name) -> Option<(ClientId, &Credentials)> {
        let entry = self.entries.iter().find(|entry| entry.name.as_ref() == Some(name))?;
        Some((entry.client, entry.credentials.as_ref()?))
    }

    /// Those on the roster who have not entered.
    pub fn missing(&self, roster: &Roster) -> Vec<Name> {
        let present: HashSet<&Name> =
            self.entries.iter().filter_map(|entry| entry.name.as_ref()).collect();
        roster
            .students()
            .iter()
            .map(|row| &row.name)
            .filter(|name| !present.contains(name))
            .cloned()
            .collect()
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
