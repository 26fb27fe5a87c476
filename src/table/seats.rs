//! A player's seat, which outlasts the connection in it.

use std::time::Duration;

use tokio::time::Instant;

use super::Table;
use super::conduct::Recent;
use super::guest::Slot;
use crate::computer::Level;
use crate::protocol::{Name, Score, Token, Viewer, Who};
use crate::rules::{ByPlayer, Player};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Holder {
    #[default]
    Nobody,
    /// At a shared keyboard, both seats have the same slot.
    Guest(Slot),
    Computer(Level),
    /// The player's connection has dropped, and they may resume until then.
    HeldUntil(Instant),
}

#[derive(Debug, Default)]
pub struct Seat {
    pub holder: Holder,
    pub name: Option<Name>,
    pub token: Option<Token>,
    /// What is left of this game's grace, while the player is here.
    pub grace: Duration,
    pub wins: u32,
    /// Whether its player wants the next game: they have just arrived, or said `y`.
    pub ready: bool,
    pub sittings: Recent,
}

impl Seat {
    pub fn slot(&self) -> Option<Slot> {
        match self.holder {
            Holder::Guest(slot) => Some(slot),
            _ => None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.holder == Holder::Nobody
    }

    pub fn is_held(&self) -> bool {
        matches!(self.holder, Holder::HeldUntil(_))
    }

    /// The name and the wins stay, to show with the finished game.
    pub fn vacate(&mut self) {
        (self.holder, self.token, self.ready) = (Holder::Nobody, None, false);
    }
}

impl Table {
    pub(super) fn sit(&mut self, player: Player, slot: Slot) {
        let (seat, guest) = (&mut self.seats[player], &mut self.guests[slot]);
        seat.holder = Holder::Guest(slot);
        seat.name.clone_from(&guest.name);
        guest.viewer = Viewer::Player(player);
    }

    pub(super) fn swap_seats(&mut self) {
        self.seats.swap();
        for player in Player::BOTH {
            if let Some(slot) = self.seats[player].slot() {
                self.guests[slot].viewer = Viewer::Player(player);
            }
        }
    }

    /// The side that a guest speaks for: at a shared keyboard, the side to move.
    pub(super) fn player(&self, slot: Slot) -> Option<Player> {
        match self.guests[slot].viewer {
            Viewer::Player(player) => Some(player),
            Viewer::Both => Some(self.game.to_move()),
            Viewer::Onlooker => None,
        }
    }

    pub(super) fn seat_of(&self, token: &Token) -> Option<Player> {
        self.seats.find(|seat| seat.token.as_ref() == Some(token))
    }

    pub(super) fn watchers(&self) -> impl Iterator<Item = Slot> {
        self.guests
            .iter()
            .filter(|(_, guest)| self.phase.is_watched_by(guest.viewer))
            .map(|(slot, _)| slot)
    }

    pub(super) fn players(&self) -> ByPlayer<Who> {
        ByPlayer::from_fn(|player| match self.seats[player].holder {
            Holder::Computer(level) => Who::Computer(level),
            _ => Who::Person(self.seats[player].name.clone()),
        })
    }

    pub(super) fn score(&self) -> Score {
        Score { wins: ByPlayer::from_fn(|player| self.seats[player].wins), draws: self.draws }
    }

    pub(super) fn has_computer(&self) -> bool {
        self.seats.iter().any(|seat| matches!(seat.holder, Holder::Computer(_)))
    }
}
