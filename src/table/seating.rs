//! Guests arriving and leaving, and what that means for the seats and the game.

use super::conduct::SITTINGS;
use super::guest::Slot;
use super::lobby::MAX_WATCHERS;
use super::seats::{Holder, Seat};
use super::{Destination, Phase, Table, Traveller, Venue, whole_seconds};
use crate::protocol::{Bye, Cause, Ending, Event, Menu, Refusal, Score, Setup, Viewer};
use crate::rules::{Game, Mark, Player, Shape};

impl Table {
    pub(super) fn arrive(&mut self, traveller: Traveller) {
        if let Err(refusal) = self.admit(&traveller.to) {
            return self.leaving.push(traveller.turned_away(&refusal));
        }
        let Traveller { guest, to } = traveller;
        let slot = self.guests.add(guest);
        let settings = &self.hall.settings;
        match to {
            Destination::Idle | Destination::Watch(_) => self.recap(slot),
            Destination::Menu => {
                self.phase = Phase::Menu(Menu::new(settings.setup, settings.network));
                self.recap(slot);
            }
            Destination::Solo(setup, opening) => {
                self.opening = opening;
                self.seat_alone(slot, setup);
            }
            Destination::Exhibition => {
                self.venue = Venue::Exhibition;
                self.seats
                    .0
                    .iter_mut()
                    .for_each(|seat| seat.holder = Holder::Computer(settings.setup.level));
                self.start_game();
            }
            Destination::Queue(shape) => {
                self.open(Venue::Public, shape);
                self.seat_newcomer(slot);
            }
            Destination::Room(room, shape) => {
                let created =
                    shape.is_some_and(|shape| self.open(Venue::Room(room.clone()), shape));
                self.guests[slot].tell(Event::Entered {
                    room: &room,
                    created,
                    shape: self.game.shape(),
                });
                self.seat_newcomer(slot);
            }
            Destination::Resume(token) => {
                self.resume(self.seat_of(&token).expect("the token was just checked"), slot);
            }
            Destination::Exit(_) => unreachable!("the hall closes connections itself"),
        }
        self.publish();
    }

    /// The lobby pointed the way here, but the table may have moved on since.
    fn admit(&mut self, to: &Destination) -> Result<(), Refusal> {
        let free_seat = self.seats.find(Seat::is_empty);
        let seat = match (to, free_seat) {
            (Destination::Watch(_), Some(_)) => return Err(Refusal::UnknownGame),
            (Destination::Watch(_) | Destination::Room(..), None)
                if self.watchers().count() >= MAX_WATCHERS =>
            {
                return Err(Refusal::TooManyWatchers);
            }
            (Destination::Room(..), Some(seat)) => seat,
            (Destination::Resume(token), _) => self.seat_of(token).ok_or(Refusal::UnknownToken)?,
            _ => return Ok(()),
        };
        self.seats[seat]
            .sittings
            .allow(SITTINGS, self.now)
            .then_some(())
            .ok_or(Refusal::SeatTooBusy)
    }

    /// Makes a new table into one that others can come to. Says whether it was new.
    fn open(&mut self, venue: Venue, shape: Shape) -> bool {
        let is_new = self.venue == Venue::Private;
        if is_new {
            (self.venue, self.phase) = (venue, Phase::Waiting);
            self.game = Game::new(shape, self.hall.settings.early_draw);
        }
        is_new
    }

    fn seat_alone(&mut self, slot: Slot, setup: Setup) {
        self.game = Game::new(setup.shape, self.hall.settings.early_draw);
        self.game.first_mark = setup.first_mark;
        if setup.against_computer {
            self.sit(setup.seat, slot);
            self.seats[!setup.seat].holder = Holder::Computer(setup.level);
        } else {
            self.seats.0.iter_mut().for_each(|seat| seat.holder = Holder::Guest(slot));
            self.guests[slot].viewer = Viewer::Both;
        }
        self.start_game();
    }

    /// A free seat if there is one, with a fresh score; otherwise they watch.
    fn seat_newcomer(&mut self, slot: Slot) {
        let Some(player) = self.seats.find(Seat::is_empty) else { return self.recap(slot) };
        self.seats[player].ready = true;
        (self.seats[player].wins, self.seats[!player].wins, self.draws) = (0, 0, 0);
        self.sit(player, slot);
        let other = &self.seats[!player];
        if other.ready {
            return self.regroup();
        }
        if let Some(other) = other.slot() {
            self.guests[other].tell(Event::Ready(player));
        }
        self.recap(slot);
    }

    fn resume(&mut self, player: Player, slot: Slot) {
        let seat = &mut self.seats[player];
        match seat.holder {
            Holder::HeldUntil(until) => seat.grace = until.saturating_duration_since(self.now),
            Holder::Guest(old) => self.send_off(old, Destination::Exit(Bye::Replaced)),
            Holder::Nobody | Holder::Computer(_) => {}
        }
        let guest = &mut self.guests[slot];
        guest.name = guest.name.take().or(self.seats[player].name.take());

        self.sit(player, slot);

        for other in self.guests.slots().filter(|&other| other != slot) {
            let playing = self.is_playing();
            let Some(guest) = self.guests.get_mut(other) else { continue };
            guest.tell(Event::Returned(player));
            if playing {
                guest.tell(Event::Board(&self.game));
                // A bot that heard of its own turn twice would move twice.
                if !guest.viewer.is(self.game.to_move()) {
                    guest.tell(Event::Turn(&self.game));
                }
            }
        }
        self.recap(slot);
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

    /// Those who have not answered the offer of a rematch become idle.
    pub(super) fn lapse(&mut self) {
        let silent = Player::BOTH.map(|player| {
            self.seats[player].slot().filter(|_| !self.seats[player].ready).zip(Some(player))
        });
        for (slot, _) in silent.into_iter().flatten() {
            self.guests[slot].tell(Event::Lapsed);
            if self.seats.iter().any(|seat| seat.ready) {
                self.invite_back(slot);
            }
            self.send_off(slot, Destination::Idle);
        }
        for (_, player) in silent.into_iter().flatten() {
            self.seats[player].vacate();
            self.guests.tell_all(Event::Gone(player));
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

    /// Everyone leaves at once, with no result.
    pub(super) fn close(&mut self, bye: Bye) {
        if self.is_playing() {
            self.log_end(None, bye.code());
        }
        self.seats.0.iter_mut().for_each(Seat::vacate);
        for slot in self.guests.slots() {
            self.send_off(slot, Destination::Exit(bye));
        }
    }

    /// For someone who is idle for stalling: their friend is in the room, not in the queue.
    fn invite_back(&mut self, slot: Slot) {
        if let Some(room) = self.venue.room() {
            self.guests[slot].tell(Event::Vacancy(room));
        }
    }

    /// Moves a guest off the table, leaving the seats to the caller.
    fn send_off(&mut self, slot: Slot, to: Destination) {
        self.keep_for_review(slot);
        self.leaving.extend(self.guests.remove(slot).map(|guest| Traveller { guest, to }));
    }
}
