//! The lobby: which table each queue, room, token and public game leads to.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use tokio::sync::mpsc;

use super::{Destination, Hall, Traveller};
use crate::protocol::{Listing, Refusal, Room, Token};
use crate::rules::Shape;

/// Each move is rendered and written once for every watcher, on the players' time.
pub const MAX_WATCHERS: usize = 50;
/// One screenful.
const MAX_LISTED: usize = 20;

/// The way to a table. Only admitted connections go through it, so `--max-connections` bounds it.
pub type Door = mpsc::UnboundedSender<Box<Traveller>>;

#[derive(Default)]
pub struct Lobby {
    /// The one table on each board that has someone waiting.
    queues: HashMap<Shape, Door>,
    rooms: HashMap<Room, RoomEntry>,
    tokens: HashMap<Token, Door>,
    games: BTreeMap<u64, (Door, Listing)>,
}

struct RoomEntry {
    door: Door,
    is_full: bool,
}

/// What one table wants the lobby to say about it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Entries {
    pub room: Option<Room>,
    pub room_is_full: bool,
    pub tokens: Vec<Token>,
    pub listing: Option<Listing>,
}

impl Lobby {
    /// The table that `to` leads to, or `None` if it needs a new one.
    pub fn find(&self, to: &Destination) -> Result<Option<&Door>, Refusal> {
        match to {
            Destination::Queue(shape) => Ok(self.queues.get(shape)),
            Destination::Room(room, shape) => match self.rooms.get(room) {
                Some(entry) if entry.is_full => Err(Refusal::TooManyWatchers),
                Some(entry) => Ok(Some(&entry.door)),
                None if shape.is_some() => Ok(None),
                None => Err(Refusal::UnknownRoom),
            },
            Destination::Watch(id) => match self.games.get(id) {
                Some((_, listing)) if listing.watchers >= MAX_WATCHERS => {
                    Err(Refusal::TooManyWatchers)
                }
                Some((door, _)) => Ok(Some(door)),
                None => Err(Refusal::UnknownGame),
            },
            Destination::Resume(token) => {
                self.tokens.get(token).map(Some).ok_or(Refusal::UnknownToken)
            }
            _ => Ok(None),
        }
    }

    /// As [`Lobby::find`], for someone who is really going: a waiting table's one free seat is now
    /// theirs.
    pub fn claim(&mut self, to: &Destination) -> Result<Option<Door>, Refusal> {
        match to {
            Destination::Queue(shape) => Ok(self.queues.remove(shape)),
            _ => Ok(self.find(to)?.cloned()),
        }
    }

    /// Enters a new table as the one that `to` leads to, if others can go there too.
    pub fn register(&mut self, hall: &Arc<Hall>, to: &Destination) -> Option<Box<Registration>> {
        let (queue, room) = match to {
            Destination::Queue(shape) => (Some(*shape), None),
            Destination::Room(room, _) => (None, Some(room.clone())),
            _ => return None,
        };
        let (door, arrivals) = mpsc::unbounded_channel();
        let entries = Entries { room, ..Entries::default() };
        self.queues.extend(queue.map(|shape| (shape, door.clone())));
        self.insert(&entries, &door);
        Some(Box::new(Registration { hall: hall.clone(), door, arrivals, queue, entries }))
    }

    pub fn is_someone_waiting(&self, shape: Shape) -> bool {
        self.queues.contains_key(&shape)
    }

    /// A board that someone is waiting to play on: `usual`, if that is one.
    pub fn wanted_board(&self, usual: Shape) -> Option<Shape> {
        self.is_someone_waiting(usual)
            .then_some(usual)
            .or_else(|| self.queues.keys().next().copied())
    }

    /// The newest public games, and how many there are in all.
    pub fn games(&self) -> (Vec<Listing>, usize) {
        let newest = self.games.values().rev().take(MAX_LISTED);
        (newest.map(|(_, listing)| listing.clone()).collect(), self.games.len())
    }

    pub fn entries(&self) -> usize {
        self.queues.len() + self.rooms.len() + self.tokens.len() + self.games.len()
    }

    fn insert(&mut self, entries: &Entries, door: &Door) {
        if let Some(room) = entries.room.clone() {
            self.rooms
                .insert(room, RoomEntry { door: door.clone(), is_full: entries.room_is_full });
        }
        self.tokens.extend(entries.tokens.iter().map(|token| (token.clone(), door.clone())));
        self.games
            .extend(entries.listing.clone().map(|listing| (listing.id, (door.clone(), listing))));
    }

    fn remove(&mut self, entries: &Entries) {
        if let Some(room) = &entries.room {
            self.rooms.remove(room);
        }
        for token in &entries.tokens {
            self.tokens.remove(token);
        }
        if let Some(listing) = &entries.listing {
            self.games.remove(&listing.id);
        }
    }
}

/// A table's presence in the lobby. Dropping it removes every entry, however the table ended.
pub struct Registration {
    hall: Arc<Hall>,
    door: Door,
    arrivals: mpsc::UnboundedReceiver<Box<Traveller>>,
    queue: Option<Shape>,
    entries: Entries,
}

impl Registration {
    /// Cancel safe.
    pub async fn arrival(&mut self) -> Box<Traveller> {
        self.arrivals.recv().await.expect("this registration holds a sender")
    }

    pub fn update(&mut self, entries: Entries) {
        if entries != self.entries {
            let mut lobby = self.hall.lobby();
            lobby.remove(&self.entries);
            lobby.insert(&entries, &self.door);
            self.entries = entries;
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut lobby = self.hall.lobby();
        lobby.remove(&self.entries);
        if let Some(shape) = self.queue
            && lobby.queues.get(&shape).is_some_and(|door| door.same_channel(&self.door))
        {
            lobby.queues.remove(&shape);
        }
        drop(lobby);
        // Travellers are only sent under the lock, so all who were on their way are here by now.
        while let Ok(traveller) = self.arrivals.try_recv() {
            self.hall.send(*traveller);
        }
    }
}
