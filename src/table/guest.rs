//! A connection together with what follows it from table to table, and a table's list of them.

use std::sync::Arc;
use std::task::{Context, Poll};

use rand::rngs::SmallRng;
use tokio::time::Instant;

use super::Stimulus;
use super::conduct::Conduct;
use crate::connection::{Appetite, Connection};
use crate::protocol::{Bye, Event, Name, Refusal, Viewer};
use crate::rules::Game;
use crate::thinkers::Thought;

pub struct Guest {
    pub connection: Connection,
    /// Which seats at their present table point to them.
    pub viewer: Viewer,
    pub name: Option<Name>,
    pub muted: bool,
    /// Draws the computer's choices, so that `--seed` restarts with each connection.
    pub rng: SmallRng,
    /// The one search that a connection may have running.
    pub thought: Option<Thought>,
    /// The game to review, until the next one starts. It is only set when they ask, or move on.
    pub last_game: Option<Arc<Game>>,
    /// Of two who meet, the one with the lower ticket asked first, and is Player 1.
    pub ticket: u64,
    /// The last time that they sent a line, or had no need to.
    pub heard: Instant,
    pub conduct: Conduct,
}

impl Guest {
    pub fn new(connection: Connection, rng: SmallRng, ticket: u64) -> Box<Guest> {
        Box::new(Guest {
            connection,
            viewer: Viewer::Onlooker,
            name: None,
            muted: false,
            rng,
            thought: None,
            last_game: None,
            ticket,
            heard: Instant::now(),
            conduct: Conduct::default(),
        })
    }

    pub fn tell(&mut self, event: Event) {
        self.connection.send(event, self.viewer);
    }

    pub fn refuse(&mut self, refusal: &Refusal) {
        self.tell(Event::Refused(refusal));
        if refusal.is_a_limit() {
            self.connection.log_limit(refusal.code());
        }
    }

    /// Drops a search whose answer would no longer fit. If that was a review, they are told.
    pub fn stop_thinking(&mut self) {
        if self.thought.take().is_some() && self.last_game.is_some() {
            self.refuse(&Refusal::ReviewCutShort);
        }
    }

    /// The computer's answer or the connection's next input, whichever is ready.
    pub fn poll(&mut self, cx: &mut Context, slot: Slot, appetite: Appetite) -> Poll<Stimulus> {
        if let Some(thought) = &mut self.thought
            && let Poll::Ready(answer) = std::pin::Pin::new(thought).poll(cx)
        {
            self.thought = None;
            return Poll::Ready(
                answer.map_or(Stimulus::Close(Bye::Fault), |answer| Stimulus::Answer(slot, answer)),
            );
        }
        self.connection
            .poll_incoming(cx, appetite)
            .map(|incoming| Stimulus::Incoming(slot, incoming))
    }
}

/// A guest's place in [`Guests`], which stays the same while others come and go.
pub type Slot = usize;

#[derive(Default)]
pub struct Guests(Vec<Option<Box<Guest>>>);

impl Guests {
    pub fn add(&mut self, guest: Box<Guest>) -> Slot {
        let slot = self.0.iter().position(Option::is_none).unwrap_or(self.0.len());
        if slot == self.0.len() {
            self.0.push(None);
        }
        self.0[slot] = Some(guest);
        slot
    }

    pub fn remove(&mut self, slot: Slot) -> Option<Box<Guest>> {
        let mut guest = self.0.get_mut(slot)?.take()?;
        guest.viewer = Viewer::Onlooker;
        guest.stop_thinking();
        Some(guest)
    }

    pub fn get_mut(&mut self, slot: Slot) -> Option<&mut Guest> {
        self.0.get_mut(slot)?.as_deref_mut()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Slot, &Guest)> {
        self.0.iter().enumerate().filter_map(|(slot, guest)| Some((slot, guest.as_deref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Guest> {
        self.0.iter_mut().filter_map(Option::as_deref_mut)
    }

    pub fn tell_all(&mut self, event: Event) {
        self.iter_mut().for_each(|guest| guest.tell(event));
    }

    /// Every slot that may hold a guest. It borrows nothing, so guests can come and go meanwhile.
    pub fn slots(&self) -> std::ops::Range<Slot> {
        0..self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }
}

/// For a slot that is known to be taken, such as the one that a line has just come from.
impl std::ops::Index<Slot> for Guests {
    type Output = Guest;

    fn index(&self, slot: Slot) -> &Guest {
        self.0[slot].as_deref().expect("a guest is in this slot")
    }
}

impl std::ops::IndexMut<Slot> for Guests {
    fn index_mut(&mut self, slot: Slot) -> &mut Guest {
        self.get_mut(slot).expect("a guest is in this slot")
    }
}
