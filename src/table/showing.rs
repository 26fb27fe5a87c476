//! Shows a table's state: as a prompt, as a recap for a newcomer, and in the lobby.

use super::guest::Slot;
use super::lobby::{Entries, MAX_WATCHERS};
use super::seats::{Holder, Seat};
use super::{Phase, Table, Venue, whole_seconds};
use crate::protocol::{Event, Lineup, Listing, Occasion, Prompt, Room};
use crate::rules::Player;

impl Table {
    /// Prompts follow from the state, so no handler has to remember to repeat one.
    pub(super) fn prompt_everyone(&mut self) {
        self.for_each_guest(|table, slot| {
            let prompt = table.prompt(slot);
            table.guests[slot].connection.settle(prompt, table.now);
        });
    }

    pub(super) fn prompt(&self, slot: Slot) -> Option<Prompt> {
        let (guest, to_move) = (&self.guests[slot], self.game.to_move());
        match self.phase {
            _ if guest.thought.is_some() => None,
            Phase::Menu(menu) => Some(Prompt::Menu(menu)),
            Phase::Playing(_) if guest.viewer.is(to_move) => {
                Some(Prompt::Move(to_move, self.game.shape()))
            }
            Phase::Over { .. } if !self.seats[self.player(slot)?].ready => Some(Prompt::PlayAgain),
            _ => None,
        }
    }

    /// Brings one guest up to date, as if they knew nothing.
    pub(super) fn recap(&mut self, slot: Slot) {
        let ready = self.player(slot).is_some_and(|player| self.seats[player].ready);
        match self.phase {
            Phase::Idle => self.guests[slot].tell(Event::Idle),
            Phase::Menu(_) => self.guests[slot].tell(Event::Menu),
            Phase::Playing(_) => {
                self.introduce(slot, Occasion::Update);
                for player in Player::BOTH {
                    if let Holder::HeldUntil(until) = self.seats[player].holder {
                        let seconds = whole_seconds(until - self.now);
                        self.guests[slot].tell(Event::Dropped { player, seconds });
                    }
                }
                self.guests[slot].tell(Event::Turn(&self.game));
            }
            Phase::Over { ending, .. } if !ready => {
                self.introduce(slot, Occasion::Update);
                self.guests[slot].tell(Event::End(ending));
                self.show_score(slot);
            }
            Phase::Waiting | Phase::Over { .. } => match self.venue.room() {
                Some(room) if !ready => self.guests[slot].tell(Event::Vacancy(room)),
                room => self.guests[slot].tell(Event::Waiting(room)),
            },
        }
    }

    /// Who is playing, the guest's own token, and the board.
    pub(super) fn introduce(&mut self, slot: Slot, occasion: Occasion) {
        self.show_lineup(slot, occasion);
        if let Some(token) = self.player(slot).and_then(|player| self.seats[player].token.as_ref())
        {
            self.guests[slot].tell(Event::Token(token));
        }
        self.guests[slot].tell(Event::Board(&self.game));
    }

    pub(super) fn show_lineup(&mut self, slot: Slot, occasion: Occasion) {
        let lineup = Lineup {
            id: self.id,
            game: &self.game,
            players: self.players(),
            score: self.score(),
            occasion,
        };
        self.guests[slot].tell(Event::Start(&lineup));
    }

    /// The score, and to a player the offer of a rematch.
    pub(super) fn show_score(&mut self, slot: Slot) {
        let score = self.score();
        self.guests[slot].tell(Event::Score(score));
        if self.player(slot).is_some() {
            self.guests[slot].tell(Event::Offer);
        }
    }

    /// Makes the lobby agree with the table. Whatever changes who is here calls this.
    pub(super) fn publish(&mut self) {
        if self.registration.is_none() {
            return;
        }
        let watchers = self.watchers().count();
        let seat_is_free = self.seats.iter().any(Seat::is_empty);
        let is_listed = self.venue == Venue::Public && !seat_is_free;
        let entries = Entries {
            room: self.venue.room().filter(|_| !self.is_deserted()).cloned(),
            room_is_full: !seat_is_free && watchers >= MAX_WATCHERS,
            tokens: self.seats.iter().filter_map(|seat| seat.token.clone()).collect(),
            listing: is_listed.then(|| Listing {
                id: self.id,
                shape: self.game.shape(),
                players: self.players(),
                watchers,
            }),
        };
        if let Some(registration) = &mut self.registration {
            registration.update(entries);
        }
    }
}

impl Venue {
    pub(super) fn room(&self) -> Option<&Room> {
        match self {
            Venue::Room(room) => Some(room),
            _ => None,
        }
    }
}
