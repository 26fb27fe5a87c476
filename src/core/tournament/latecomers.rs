//! Watchers who came after the start, and may have meant to play.

use std::collections::BTreeMap;
use std::time::Instant;

use super::registrations::STAY;
use crate::core::state::State;
use crate::core::{ClientId, ConsoleNote};
use crate::protocol::{Event, Name};

/// A part of the `Audience`, which has each of these clients too.
#[derive(Debug, Default)]
pub struct Latecomers {
    /// In the order that they connected.
    latecomers: BTreeMap<ClientId, Latecomer>,
}

#[derive(Debug)]
struct Latecomer {
    is_told: bool,
    /// When the organiser is to hear of it, unless it says who it is before then.
    report_at: Option<Instant>,
}

impl Latecomers {
    /// Takes a client that has come after the start. One that `may_be_back` from a drop is not told
    /// that it is late until it has had time to give its name.
    pub fn add(&mut self, client: ClientId, may_be_back: bool, state: &mut State, now: Instant) {
        self.latecomers
            .insert(client, Latecomer { is_told: !may_be_back, report_at: Some(now + STAY) });
        if !may_be_back {
            state.sessions.tell(client, Event::Late);
        }
    }

    pub fn has_told(&self, client: ClientId) -> bool {
        self.latecomers.get(&client).is_some_and(|latecomer| latecomer.is_told)
    }

    /// The client only ever wanted to watch, or is playing after all, or has gone.
    pub fn remove(&mut self, client: ClientId) {
        self.latecomers.remove(&client);
    }

    /// Tells the client and the organiser that it is late, unless they have heard.
    pub fn report(&mut self, client: ClientId, name: Option<Name>, state: &mut State) {
        let Some(latecomer) = self.latecomers.get_mut(&client) else { return };
        if !std::mem::replace(&mut latecomer.is_told, true) {
            state.sessions.tell(client, Event::Late);
        }
        if latecomer.report_at.take().is_some() {
            state.publish(ConsoleNote::Late(name, state.sessions[client].subnet));
        }
    }

    /// When the next one that has given no name is to be reported.
    pub fn deadline(&self) -> Option<Instant> {
        self.latecomers.values().find_map(|latecomer| latecomer.report_at)
    }

    /// Reports those who are due to be by then.
    pub fn report_until(&mut self, time: Instant, state: &mut State) {
        let is_due =
            |(_, latecomer): &(_, &Latecomer)| latecomer.report_at.is_some_and(|due| due <= time);
        let due: Vec<ClientId> =
            self.latecomers.iter().filter(is_due).map(|(&client, _)| client).collect();
        for client in due {
            self.report(client, state.sessions[client].name.clone(), state);
        }
    }
}
