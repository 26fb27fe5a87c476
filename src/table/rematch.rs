//! Between games: the offer of a rematch, and whether the table plays on, waits or breaks up.

use super::guest::Slot;
use super::seats::{Holder, Seat};
use super::{Destination, Phase, Table, Venue};
use crate::protocol::{Event, Refusal, Score};
use crate::rules::{Mark, Player};

impl Table {
    pub(super) fn player_with_offer(&self, slot: Slot) -> Result<Player, Refusal> {
        self.player(slot)
            .filter(|_| matches!(self.phase, Phase::Over { .. }))
            .ok_or(Refusal::NoOffer)
    }

    pub(super) fn accept_rematch(&mut self, slot: Slot) -> Result<(), Refusal> {
        let player = self.player_with_offer(slot)?;
        let was_ready = self.seats[player].ready;
        for seat in self.seats.iter_mut().filter(|seat| seat.slot() == Some(slot)) {
            seat.ready = true;
        }
        let other = &self.seats[!player];
        if other.slot().is_none() || other.ready {
            self.regroup();
        } else if was_ready {
            self.guests[slot].tell(Event::Ready(player));
        } else {
            self.guests.tell_all(Event::Ready(player));
        }
        Ok(())
    }

    /// Those who have not answered the offer of a rematch become idle.
    pub(super) fn lapse(&mut self) {
        let is_silent = |seat: &Seat| !seat.ready && seat.slot().is_some();
        let someone_stays = self.seats.iter().any(|seat| seat.ready);
        while let Some(player) = self.seats.find(is_silent)
            && let Some(slot) = self.seats[player].slot()
        {
            self.guests[slot].tell(Event::Lapsed);
            if someone_stays {
                self.invite_back(slot);
            }
            self.send_off(slot, Destination::Idle);
            self.seats[player].vacate();
            if someone_stays {
                self.guests.tell_all(Event::Gone(player));
            }
        }
        self.regroup();
    }

    /// Between games, does what the seats now call for: start, wait, or break up.
    pub(super) fn regroup(&mut self) {
        let ready = |seat: &Seat| seat.ready || matches!(seat.holder, Holder::Computer(_));
        if self.seats.iter().all(ready) {
            return self.start_next_game();
        }
        let empty = self.seats.iter().filter(|seat| seat.is_empty()).count();
        if empty == 2 || (empty == 1 && self.venue == Venue::Public) {
            for slot in self.watchers().collect::<Vec<_>>() {
                self.guests[slot].tell(Event::TableClosed);
                self.send_off(slot, Destination::Idle);
            }
        }
        if let Some(player) = self.seats.find(|seat| empty == 1 && seat.ready)
            && let Some(slot) = self.seats[player].slot()
        {
            self.for_each_guest(Table::keep_for_review);
            self.phase = Phase::Waiting;
            match &self.venue {
                Venue::Room(_) => self.for_each_guest(Table::recap),
                _ => {
                    // Their ticket is older than that of anyone who has queued since.
                    self.seats[player].vacate();
                    self.send_off(slot, Destination::Queue(self.game.shape()));
                }
            }
        }
        self.publish();
    }

    fn start_next_game(&mut self) {
        if self.is_between_people() {
            let ticket = |player| self.seats[player].slot().map(|slot| self.guests[slot].ticket);
            // A newcomer resets the score, so any result means that these two have met.
            let is_rematch = self.score() != Score::default();
            if is_rematch || ticket(Player::Two) < ticket(Player::One) {
                self.swap_seats();
            }
            if !is_rematch {
                self.game.first_mark = Mark::X;
            }
        }
        self.start_game();
    }
}
