//! A player who has lost their token comes back as a watcher, and asks for their seat.

use std::time::Instant;

use super::members::Members;
use crate::core::ClientId;
use crate::protocol::{Event, Offer, Refusal};
use crate::rules::Player;

/// The open request for a room's held seat, if there is one. The other player answers it as an offer.
/// Unlike other offers it outlasts moves and games, since the seat does.
#[derive(Debug, Default)]
pub struct Claim(Option<(ClientId, Player)>);

impl Claim {
    /// The seat that is held, if the other player is there to say whose it is.
    pub fn seat_to_claim(members: &Members) -> Result<Player, Refusal> {
        let (held, _) = members.seats.held().next().ok_or(Refusal::NoHeldSeat)?;
        members.seats.client(!held).map(|_| held).ok_or(Refusal::NobodyToAsk)
    }

    pub fn make(
        &mut self,
        client: ClientId,
        members: &mut Members,
        now: Instant,
    ) -> Result<(), Refusal> {
        let seat = Claim::seat_to_claim(members)?;
        if self.0.is_some() {
            return Err(Refusal::AlreadyClaimed);
        }
        members.seats.allow_chat(seat, now)?;
        self.0 = Some((client, seat));
        members.tell_all(Event::Offered(seat, Offer::Seat));
        Ok(())
    }

    /// The seat that has been asked for.
    pub fn seat(&self) -> Option<Player> {
        self.0.map(|(_, seat)| seat)
    }

    /// Closes the request, and returns who made it and for which seat.
    pub fn take(&mut self) -> Option<(ClientId, Player)> {
        self.0.take()
    }

    /// Closes the request if its maker has gone or the seat can no longer be given, and returns the seat.
    pub fn take_if_moot(&mut self, members: &Members) -> Option<Player> {
        let (client, seat) = self.0?;
        if Claim::seat_to_claim(members) == Ok(seat) && members.clients().contains(&client) {
            return None;
        }
        self.0 = None;
        Some(seat)
    }
}
