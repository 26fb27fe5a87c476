//! What the host needs to hear from a client besides its commands.

use std::time::{Duration, Instant};

use super::world::World;
use crate::protocol::{ClientId, Event};
use crate::table::Presence;

/// How long a new connection goes unseen. A health probe, a browser or a piped `join` has shown
/// itself by then, and a person does not notice it.
const UNSEEN: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Standing {
    presence: Presence,
    /// When the lobby should try again to pair this client: once it is not new, or not confined.
    new_until: Option<Instant>,
    confined_until: Option<Instant>,
}

impl Standing {
    pub fn new(is_queued: bool, now: Instant) -> Standing {
        Standing { new_until: is_queued.then(|| now + UNSEEN), ..Standing::default() }
    }

    pub fn observe(&mut self, events: &[Event], now: Instant) {
        if let [Event::Confined { seconds }] = *events {
            self.confined_until = Some(now + Duration::from_secs(seconds));
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.new_until.or(self.confined_until)
    }

    /// Called at every stimulus, so that no flood can keep a client unseen and its partner waiting.
    pub fn report(&mut self, id: ClientId, seen: Presence, world: &mut impl World, now: Instant) {
        let presence = Presence { has_spoken: seen.has_spoken || self.presence.has_spoken, ..seen };
        if std::mem::replace(&mut self.presence, presence) != presence {
            world.host(|host| host.set_presence(id, presence, now));
        }
        let has_passed = |time: &mut Instant| *time <= now;
        if self
            .new_until
            .take_if(has_passed)
            .or_else(|| self.confined_until.take_if(has_passed))
            .is_some()
        {
            world.host(|host| host.announce(id, false, now));
        }
    }
}
