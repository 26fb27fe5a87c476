//! The tables that others can come to: what leads to each, and whether it can take one more.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Instant;

use super::deserted::Deserted;
use super::destination::Destination;
use crate::config::Config;
use crate::protocol::{Bye, ClientId, Listing, Refusal, Room, TableId, Token};
use crate::rules::Shape;
use crate::table::{Card, MAX_WATCHERS};
use crate::time::RateLimit;

/// One screenful.
const MAX_LISTED: usize = 20;

/// Each time that a seat is taken the opponent is sent the board, which must not add up to a flood.
type SeatRateLimit = RateLimit<20, 20>;

#[derive(Default)]
pub struct Directory {
    tables: BTreeMap<TableId, Entry>,
    rooms: HashMap<Room, TableId>,
    tokens: HashMap<Token, (TableId, SeatRateLimit)>,
    /// The public tables with two players.
    listed: BTreeSet<TableId>,
    deserted: Deserted,
    /// Those who will watch a room once it is made.
    outside: HashMap<Room, Vec<ClientId>>,
    /// How many at these tables are playing, and watching.
    totals: [usize; 2],
}

/// Whether a table is still needed.
pub enum Use {
    /// Someone is there, is expected there, or has a seat held there.
    Kept,
    None,
    /// Both players have dropped, and too many games are being kept like that.
    OverLimit(Bye),
}

struct Entry {
    room: Option<Room>,
    shape: Shape,
    card: Card,
    /// Those who are there, on their way there, or have a place reserved.
    clients: usize,
    joins: SeatRateLimit,
}

impl Entry {
    fn watchers(&self) -> usize {
        self.clients.saturating_sub(self.card.seated())
    }

    /// Someone alone in a room is neither playing nor watching.
    fn counts(&self) -> [usize; 2] {
        [if self.card.has_free_seat() { 0 } else { self.card.seated() }, self.watchers()]
    }
}

impl Directory {
    /// Enters a new table, with places for that many.
    pub fn add(&mut self, id: TableId, room: Option<Room>, shape: Shape, clients: usize) {
        self.rooms.extend(room.clone().map(|room| (room, id)));
        let (card, joins) = Default::default();
        self.tables.insert(id, Entry { room, shape, card, clients: 0, joins });
        self.edit(id, |entry| entry.clients = clients);
    }

    /// Keeps a place at the table that `to` leads to, or says why not. `None` if it needs no table,
    /// or a new one.
    pub fn reserve(
        &mut self,
        client: ClientId,
        to: &Destination,
        now: Instant,
    ) -> Result<Option<TableId>, Refusal> {
        let id = match to {
            Destination::Room(room, shape) => match self.rooms.get(room) {
                None if shape.is_some() => return Ok(None),
                id => *id.ok_or(Refusal::UnknownRoom)?,
            },
            Destination::WatchRoom(room) => match self.rooms.get(room) {
                Some(&id) => id,
                None if room.is_code() => return Err(Refusal::UnknownRoom),
                None if self
                    .outside
                    .get(room)
                    .is_some_and(|waiting| waiting.len() >= MAX_WATCHERS) =>
                {
                    return Err(Refusal::TooManyWatchers);
                }
                None => return Ok(None),
            },
            Destination::Watch(id) => *self.listed.get(id).ok_or(Refusal::UnknownGame)?,
            Destination::Resume(token) => self.tokens.get(token).ok_or(Refusal::UnknownToken)?.0,
            Destination::Audience => return Err(Refusal::NoTournament),
            Destination::Menu | Destination::Alone(..) | Destination::Queue(_) => return Ok(None),
        };
        let entry = &self.tables[&id];
        let seat = entry.card.clients.find(|&seated| seated == Some(client));
        let (is_there, is_full) = match to {
            Destination::Resume(token) => {
                (seat.is_some_and(|seat| entry.card.tokens[seat].as_ref() == Some(token)), false)
            }
            Destination::WatchRoom(_) => (seat.is_some(), entry.watchers() >= MAX_WATCHERS),
            _ => (seat.is_some(), entry.clients + entry.card.held >= 2 + MAX_WATCHERS),
        };
        if is_there {
            return Err(Refusal::AlreadyThere);
        } else if is_full {
            return Err(Refusal::TooManyWatchers);
        } else if self.sittings(id, to).is_some_and(|rate| rate.wait_for(1, now).is_some()) {
            return Err(Refusal::SeatTooBusy);
        }
        self.take_place(id);
        Ok(Some(id))
    }

    /// Takes the place that was reserved. Gives its table, unless that is still to be made.
    pub fn commit(
        &mut self,
        reserved: Option<TableId>,
        to: &Destination,
        now: Instant,
    ) -> Option<TableId> {
        let id = match (reserved, to) {
            // Someone else may have created the room since.
            (None, Destination::Room(room, _) | Destination::WatchRoom(room)) => {
                let id = *self.rooms.get(room)?;
                self.take_place(id);
                id
            }
            _ => reserved?,
        };
        self.sittings(id, to).into_iter().for_each(|rate| rate.note(now));
        Some(id)
    }

    fn take_place(&mut self, id: TableId) {
        self.edit(id, |entry| entry.clients += 1);
        self.deserted.remove(id);
    }

    /// The rate that going to `to` counts against, if it takes a seat.
    fn sittings(&mut self, id: TableId, to: &Destination) -> Option<&mut SeatRateLimit> {
        let entry = self.tables.get_mut(&id)?;
        match to {
            Destination::Resume(token) => self.tokens.get_mut(token).map(|(_, rate)| rate),
            Destination::Room(..) if entry.card.has_free_seat() => Some(&mut entry.joins),
            _ => None,
        }
    }

    /// Gives up one place.
    pub fn release(&mut self, id: TableId) {
        self.edit(id, |entry| entry.clients -= 1);
    }

    pub fn update(&mut self, id: TableId, card: Card) {
        let Some(entry) = self.tables.get_mut(&id) else { return };
        for token in entry.card.tokens.iter().flatten() {
            if !card.tokens.iter().flatten().any(|kept| kept == token) {
                self.tokens.remove(token);
            }
        }
        for token in card.tokens.iter().flatten() {
            if !entry.card.tokens.iter().flatten().any(|old| old == token) {
                self.tokens.insert(token.clone(), (id, SeatRateLimit::default()));
            }
        }
        if entry.room.is_none() && !card.has_free_seat() {
            self.listed.insert(id);
        } else {
            self.listed.remove(&id);
        }
        self.edit(id, |entry| entry.card = card);
    }

    /// Keeps the totals in step, as `who` must not have to visit every table.
    fn edit(&mut self, id: TableId, change: impl FnOnce(&mut Entry)) {
        let Some(entry) = self.tables.get_mut(&id) else { return };
        let before = entry.counts();
        change(entry);
        self.totals =
            [0, 1].map(|index| self.totals[index] - before[index] + entry.counts()[index]);
    }

    /// How many at these tables are playing, and watching.
    pub fn totals(&self) -> [usize; 2] {
        self.totals
    }

    pub fn wait_outside(&mut self, room: Room, client: ClientId) {
        self.outside.entry(room).or_default().push(client);
    }

    /// Takes everyone who is waiting for that room to be made.
    pub fn let_in(&mut self, room: &Room) -> Vec<ClientId> {
        self.outside.remove(room).unwrap_or_default()
    }

    pub fn stop_waiting(&mut self, room: &Room, client: ClientId) {
        let others = self.let_in(room).into_iter().filter(|&other| other != client);
        others.for_each(|other| self.wait_outside(room.clone(), other));
    }

    pub fn check_use(&mut self, id: TableId, config: &Config) -> Use {
        match self.tables.get(&id) {
            Some(entry) if entry.clients > 0 => Use::Kept,
            Some(entry) if entry.card.held > 0 => self
                .deserted
                .add(id, entry.card.subnets.0, config)
                .map_or_else(Use::OverLimit, |()| Use::Kept),
            _ => Use::None,
        }
    }

    pub fn remove(&mut self, id: TableId) {
        self.update(id, Card::default());
        self.edit(id, |entry| entry.clients = 0);
        self.deserted.remove(id);
        if let Some(room) = self.tables.remove(&id).and_then(|entry| entry.room) {
            self.rooms.remove(&room);
        }
    }

    pub fn tables(&self) -> impl Iterator<Item = &TableId> {
        self.tables.keys()
    }

    pub fn shape(&self, id: TableId) -> Option<Shape> {
        self.tables.get(&id).map(|entry| entry.shape)
    }

    /// The newest public games, and how many there are in all.
    pub fn games(&self) -> (Box<[Listing]>, usize) {
        let listing = |&id| {
            let entry = &self.tables[&id];
            let players = entry.card.players.clone();
            Listing { id, shape: entry.shape, players, watchers: entry.watchers() }
        };
        (self.listed.iter().rev().take(MAX_LISTED).map(listing).collect(), self.listed.len())
    }

    pub fn entries(&self) -> usize {
        self.rooms.len() + self.outside.len() + self.tokens.len() + self.listed.len()
    }
}
