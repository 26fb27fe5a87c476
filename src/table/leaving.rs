//! Guests leaving or giving up, and what that means for the game.

use super::guest::Slot;
use super::seats::{Holder, Seat};
use super::{Destination, Table, Traveller, whole_seconds};
use crate::protocol::{Bye, Cause, Ending, Event};
use crate::rules::Player;

impl Table {
    /// Ends the game against `player`, who stays connected if they are here.
    pub(super) fn forfeit(&mut self, player: Player, cause: Cause) {
        match self.seats[player].slot() {
            None => self.give_up_seat(player, cause),
            Some(slot) if self.is_between_people() && !self.counts() => {
                self.leave(slot, cause, Destination::Idle)
            }
            Some(_) => self.finish(Ending::Forfeit(player, cause)),
        }
    }

    /// Closes a guest's connection. If it dropped in a game that counts, their seat is held.
    pub(super) fn disconnect(&mut self, slot: Slot, bye: Bye) {
        let in_game = self.player(slot).filter(|_| self.is_playing());
        let bye =
            if bye == Bye::EndOfInput && in_game.is_some() { Bye::EndOfInputInGame } else { bye };
        match in_game {
            Some(player)
                if bye.is_a_drop() && self.counts() && !self.seats[player].grace.is_zero() =>
            {
                let until = self.now + self.seats[player].grace;
                self.seats[player].holder = Holder::HeldUntil(until);
                self.send_off(slot, Destination::Exit(bye));
                self.guests
                    .tell_all(Event::Dropped { player, seconds: whole_seconds(until - self.now) });
            }
            _ => self.leave(slot, Cause::Left, Destination::Exit(bye)),
        }
    }

    /// A guest goes for good, giving up any seat.
    pub(super) fn leave(&mut self, slot: Slot, cause: Cause, to: Destination) {
        let Some(player) = self.player(slot).filter(|_| self.is_between_people()) else {
            if self.is_playing() && !self.is_between_people() {
                self.log_end(None, Ending::Abandoned(self.game.to_move(), cause).code());
            }
            self.send_off(slot, to);
            return self.publish();
        };
        if self.is_playing() && !self.counts() {
            let guest = &mut self.guests[slot];
            guest.conduct.note_abandoned(self.now);
            if !matches!(to, Destination::Exit(_)) {
                guest.tell(Event::End(Ending::Abandoned(player, cause)));
            }
        }
        if matches!(to, Destination::Idle) {
            self.invite_back(slot);
        }
        self.send_off(slot, to);
        self.give_up_seat(player, cause);
    }

    /// The seat of someone who is no longer here is empty from now on.
    pub(super) fn give_up_seat(&mut self, player: Player, cause: Cause) {
        self.seats[player].vacate();
        if self.counts() && !self.seats[!player].is_held() {
            return self.finish(Ending::Forfeit(player, cause));
        }
        if self.is_playing() {
            self.end_game(Ending::Abandoned(player, cause));
            // The other never got their game, so there is no need to ask whether they want one.
            self.seats[!player].ready = !self.seats[!player].is_empty();
        } else {
            self.guests.tell_all(Event::Gone(player));
        }
        self.regroup();
    }

    /// Everyone leaves at once, with no result.
    pub(super) fn close(&mut self, bye: Bye) {
        if self.is_playing() {
            self.log_end(None, bye.code());
        }
        self.seats.iter_mut().for_each(Seat::vacate);
        for slot in self.guests.slots() {
            self.send_off(slot, Destination::Exit(bye));
        }
    }

    /// For someone who is idle for stalling: their friend is in the room, not in the queue.
    pub(super) fn invite_back(&mut self, slot: Slot) {
        if let Some(room) = self.venue.room() {
            self.guests[slot].tell(Event::Vacancy(room));
        }
    }

    /// Moves a guest off the table, leaving the seats to the caller.
    pub(super) fn send_off(&mut self, slot: Slot, to: Destination) {
        self.keep_for_review(slot);
        self.leaving.extend(self.guests.remove(slot).map(|guest| Traveller { guest, to }));
    }
}
