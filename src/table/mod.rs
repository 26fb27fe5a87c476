//! A table: the connections that share a game, and all that can happen to them.
//!
//! Every connection is at exactly one table, even when it is idle or waiting. One task runs a
//! table (`task.rs`), and feeds it one [`Stimulus`] at a time. Handling that never awaits.

mod alarms;
mod arriving;
mod commands;
mod conduct;
mod finding;
mod guest;
mod hall;
mod leaving;
mod lobby;
mod rematch;
mod seats;
mod showing;
mod task;
#[cfg(test)]
mod tests;
mod turns;

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use crate::computer::Answer;
use crate::connection::Incoming;
use crate::protocol::{Bye, Ending, Menu, Room, Setup, Token, Viewer};
use crate::rules::{ByPlayer, Game, Shape, Square};
use guest::{Guest, Guests, Slot};
pub use hall::Hall;
use lobby::Registration;
use seats::Seat;

/// Where a connection is going.
#[derive(Debug)]
enum Destination {
    Idle,
    Menu,
    /// Against the computer, or two at one keyboard, from these opening moves.
    Solo(Setup, Vec<Square>),
    Exhibition,
    Queue(Shape),
    /// With a board, the room is created if need be.
    Room(Room, Option<Shape>),
    Watch(u64),
    Resume(Token),
    Exit(Bye),
}

/// A connection between tables.
struct Traveller {
    guest: Box<Guest>,
    to: Destination,
}

enum Stimulus {
    Arrival(Box<Traveller>),
    Incoming(Slot, Incoming),
    /// The computer's answer to what was asked for this guest.
    Answer(Slot, Answer),
    /// A deadline may have passed.
    Time,
    /// Everyone has to go.
    Close(Bye),
}

/// Who can come to a table. It never changes: to do something else, a guest moves to another.
#[derive(Debug, PartialEq, Eq)]
enum Venue {
    /// One connection: idle, at the menu, or in a game that needs no other.
    Private,
    /// One connection, watching two computers.
    Exhibition,
    Public,
    Room(Room),
}

#[derive(Debug)]
enum Phase {
    Idle,
    Menu(Menu),
    /// One seat is taken, by someone who wants a game.
    Waiting,
    Playing(alarms::TurnClock),
    Over {
        ending: Ending,
        since: Instant,
    },
}

impl Phase {
    /// Whether `viewer` is watching others: without a seat, at a table that has seats.
    fn is_watched_by(&self, viewer: Viewer) -> bool {
        viewer == Viewer::Onlooker && !matches!(self, Phase::Idle | Phase::Menu(_))
    }
}

struct Table {
    hall: Arc<Hall>,
    /// The way in for others, if there is one.
    registration: Option<Box<Registration>>,
    id: u64,
    venue: Venue,
    phase: Phase,
    guests: Guests,
    seats: ByPlayer<Seat>,
    draws: u32,
    game: Game,
    /// The moves that each game here starts from.
    opening: Vec<Square>,
    /// When to look next whether someone is waiting in the lobby.
    next_look: Option<Instant>,
    /// Guests who have got up, for the task to send on.
    leaving: Vec<Traveller>,
    /// The time of the stimulus in hand.
    now: Instant,
}

impl Table {
    /// An empty table, whose first arrival will say what it is for.
    fn new(hall: Arc<Hall>, registration: Option<Box<Registration>>, now: Instant) -> Table {
        Table {
            game: Game::new(hall.settings.setup.shape, hall.settings.early_draw),
            hall,
            registration,
            id: 0,
            venue: Venue::Private,
            phase: Phase::Idle,
            guests: Guests::default(),
            seats: ByPlayer::default(),
            draws: 0,
            opening: Vec::new(),
            next_look: None,
            leaving: Vec::new(),
            now,
        }
    }

    fn handle(&mut self, stimulus: Stimulus, now: Instant) {
        self.now = now;
        self.excuse_silence();
        match stimulus {
            Stimulus::Arrival(traveller) => self.arrive(*traveller),
            Stimulus::Incoming(slot, incoming) => self.receive(slot, incoming),
            Stimulus::Answer(slot, answer) => self.answered(slot, answer),
            Stimulus::Time => self.ring_alarm(),
            Stimulus::Close(bye) => self.close(bye),
        }
        self.prompt_everyone();
    }

    /// Calls `visit` for each guest, with the whole table to hand.
    fn for_each_guest(&mut self, mut visit: impl FnMut(&mut Table, Slot)) {
        for slot in self.guests.slots() {
            if self.guests.get_mut(slot).is_some() {
                visit(self, slot);
            }
        }
    }

    /// Whether nobody is here, and nobody's seat is being held.
    fn is_deserted(&self) -> bool {
        self.guests.is_empty() && !self.seats.iter().any(Seat::is_held)
    }

    fn is_between_people(&self) -> bool {
        matches!(self.venue, Venue::Public | Venue::Room(_))
    }

    fn is_playing(&self) -> bool {
        matches!(self.phase, Phase::Playing(_))
    }

    /// Whether a game between two people is on, and both have moved in it.
    fn counts(&self) -> bool {
        self.is_between_people() && self.is_playing() && self.game.moves().len() >= 2
    }
}

/// Rounded up, as people count time that is left.
fn whole_seconds(time: Duration) -> u64 {
    time.as_secs_f64().ceil() as u64
}
