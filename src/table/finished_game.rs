//! The time between two games at a table: the offer of a rematch, and perhaps of another board.

use std::time::{Duration, Instant};

use super::members::Members;
use super::offers::Offers;
use super::record::Record;
use super::seats::Intent;
use crate::protocol::{ClientId, Event, Proposal, Refusal, Viewer};
use crate::rules::{Player, Shape};

const REMATCH_OFFER: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct FinishedGame {
    record: Record,
    offers: Offers,
    ends: Instant,
}

impl FinishedGame {
    pub fn new(record: Record, now: Instant) -> FinishedGame {
        FinishedGame { record, offers: Offers::default(), ends: now + REMATCH_OFFER }
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    pub fn offers(&self) -> impl Iterator<Item = Event> {
        self.offers.events()
    }

    /// When the offer of a rematch lapses.
    pub fn deadline(&self) -> Instant {
        self.ends
    }

    /// Takes a `y`, which turns down any other board. Says whether nobody is left to answer.
    pub fn accept_rematch(&mut self, client: ClientId, members: &mut Members) -> bool {
        let Some((player, intent)) = members.seats().of_client(client) else { return false };
        if intent == Intent::Undecided && self.withdraw_offers() {
            members.tell_all(Event::SameBoard(self.record.lineup().game.shape()));
        }
        let seats = members.seats_mut();
        seats.make_ready(client);
        let is_settled = seats.client(!player).is_none() || seats.is_ready(!player);
        if !is_settled {
            let hears = |viewer: Viewer| intent == Intent::Undecided || viewer.is(player);
            members.tell_those(hears, Event::Ready(player));
        }
        is_settled
    }

    /// Says whether everyone in the seats has now asked for that board.
    pub fn offer_board(
        &mut self,
        player: Player,
        shape: Shape,
        members: &mut Members,
        now: Instant,
    ) -> Result<bool, Refusal> {
        let (seats, proposal) = (members.seats_mut(), Proposal::Board(shape));
        let is_agreed = self.offers.would_agree(player, proposal)?
            || seats.client(!player).is_none_or(|other| Some(other) == seats.client(player));
        seats.allow_remark(player, now)?;
        if !is_agreed {
            members.tell_all(self.offers.add(player, proposal));
        }
        Ok(is_agreed)
    }

    /// Says whether there were any.
    pub fn withdraw_offers(&mut self) -> bool {
        std::mem::take(&mut self.offers).events().next().is_some()
    }
}
