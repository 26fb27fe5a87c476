//! Guests arriving: to start a table, take a free seat, take their own back, or watch.

use super::conduct::SITTINGS;
use super::guest::Slot;
use super::lobby::MAX_WATCHERS;
use super::seats::{Holder, Seat};
use super::{Destination, Phase, Table, Traveller, Venue};
use crate::protocol::{Bye, Event, Menu, Refusal, Setup, Viewer};
use crate::rules::{Game, Player, Shape};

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
                for seat in self.seats.iter_mut() {
                    seat.holder = Holder::Computer(settings.setup.level);
                }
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
        let allowed = self.seats[seat].sittings.allow(SITTINGS, self.now);
        if allowed { Ok(()) } else { Err(Refusal::SeatTooBusy) }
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
            self.seats.iter_mut().for_each(|seat| seat.holder = Holder::Guest(slot));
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

        let playing = self.is_playing();
        // Only the guest who has just sat down has this seat's point of view.
        for guest in self.guests.iter_mut().filter(|guest| guest.viewer != Viewer::Player(player)) {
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
}
