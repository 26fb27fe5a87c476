//! Gives an entrant's place to a new connection, after the start.

use std::time::Instant;

use super::attendance::Credentials;
use super::audience::Audience;
use super::round_robin::RoundRobin;
use crate::core::state::State;
use crate::core::{ClientId, ConsoleNote};
use crate::protocol::{Bye, Event, Location, Name};

/// The parts of the core that a comeback changes, borrowed for one call.
pub struct Comeback<'a> {
    pub round_robin: &'a mut RoundRobin,
    pub audience: &'a mut Audience,
    pub state: &'a mut State,
    pub now: Instant,
}

impl Comeback<'_> {
    /// Takes a watcher's `name`, and returns the name that it now has. It takes the place of an
    /// entrant that is away, or whose key it has. If the entrant still seems to be there, it waits
    /// as a stand-in: a class behind one router shares an address.
    pub fn identify(mut self, client: ClientId, name: Name, credentials: Credentials) -> Name {
        let attendance = self.round_robin.attendance();
        match attendance.find(&credentials) {
            Some(entrant) if credentials.has_key() || attendance.is_away(entrant) => {
                return self.bring_back(entrant, client);
            }
            Some(_) => {
                self.audience.latecomers.add_stand_in(client, &name, credentials, self.state)
            }
            None => self.audience.latecomers.report(client, Some(name.clone()), self.state),
        }
        name
    }

    /// Gives an entrant's place to a stand-in, if one is waiting. Returns whether one was.
    pub fn call_stand_in(mut self, entrant: usize) -> bool {
        let fits =
            |credentials: &Credentials| self.round_robin.attendance().accepts(entrant, credentials);
        let Some(client) = self.audience.latecomers.take_stand_in(fits) else { return false };
        let name = self.bring_back(entrant, client);
        self.state.sessions[client].name = Some(name.clone());
        self.state.sessions.tell(client, Event::Named(name));
        true
    }

    /// Makes a watcher the connection of that entrant, and returns the entrant's name. Any
    /// connection that the entrant still has is closed, and loses the game that it is in.
    fn bring_back(&mut self, entrant: usize, client: ClientId) -> Name {
        let old = self.round_robin.entrants().client(entrant);
        self.round_robin.on_return(entrant, client, self.now);
        self.audience.remove(client);
        self.leave_table(client);
        self.state.sessions.place(client, Location::Entrant, Some(Event::Rejoined));
        if let Some(old) = old {
            self.leave_table(old);
            self.state.sessions.tell(old, Event::Bye(Bye::Replaced));
        }
        let name = self.round_robin.entrants().name(entrant);
        self.state.publish(ConsoleNote::Back(name.clone(), self.state.sessions[client].subnet));
        name
    }

    fn leave_table(&mut self, client: ClientId) {
        if let Some(id) =
            self.state.sessions.get(client).and_then(|session| session.location.table())
        {
            self.state.with_table(id, self.now, |table, cx| table.remove(client, None, cx));
        }
    }
}
