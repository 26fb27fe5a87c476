//! What a table is for: who can come to it, and how each of its games starts.

use super::clock::Timing;
use crate::computer::Level;
use crate::config::Config;
use crate::protocol::{Contest, Room};
use crate::rules::{ByPlayer, Game, Mark, Player, Shape, Square};

/// It never changes. To do something else, a client goes to another table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Venue {
    /// One client, with the computer in this seat.
    Computer(Player, Level),
    /// One client, in both seats.
    Keyboard,
    /// One client, who watches two computers play once.
    Exhibition(Level),
    /// Two from a queue, and anyone who wants to watch.
    Public,
    Room(Room),
    /// One game of a tournament, with a computer in either seat or both.
    Tournament(ByPlayer<Option<Level>>),
}

impl Venue {
    pub fn is_between_people(&self) -> bool {
        matches!(self, Venue::Public | Venue::Room(_))
    }

    pub(super) fn is_tournament(&self) -> bool {
        matches!(self, Venue::Tournament(_))
    }

    pub fn room(&self) -> Option<&Room> {
        match self {
            Venue::Room(room) => Some(room),
            _ => None,
        }
    }

    /// A name is text too, which a server with no chat passes on to no stranger.
    pub(super) fn hides_names(&self, config: &Config) -> bool {
        !config.chat && *self == Venue::Public
    }

    pub(super) fn computers(&self) -> ByPlayer<Option<Level>> {
        ByPlayer::from_fn(|player| match *self {
            Venue::Computer(seat, level) if seat == player => Some(level),
            Venue::Exhibition(level) => Some(level),
            Venue::Tournament(computers) => computers[player],
            _ => None,
        })
    }

    pub(super) fn timing(&self, config: &Config) -> Option<Timing> {
        let timing = Timing { limit: config.move_time, public: false, pace: config.pace };
        match self {
            Venue::Public => Some(Timing { public: true, ..timing }),
            Venue::Room(_) | Venue::Tournament(_) => Some(timing),
            Venue::Computer(..) | Venue::Exhibition(_) if !config.pace.is_zero() => {
                Some(Timing { limit: None, ..timing })
            }
            Venue::Computer(..) | Venue::Exhibition(_) | Venue::Keyboard => None,
        }
    }

    /// What a game here is at its start.
    pub(super) fn contest(&self) -> Contest {
        match self {
            Venue::Computer(_, level) => Contest::AgainstComputer(*level),
            Venue::Keyboard => Contest::OneKeyboard,
            Venue::Exhibition(_) => Contest::Exhibition,
            Venue::Public | Venue::Room(_) => Contest::Opening,
            Venue::Tournament(_) => Contest::Tournament,
        }
    }
}

/// The position that each game at a table starts from.
#[derive(Clone, Debug)]
pub struct Plan {
    pub shape: Shape,
    pub first_mark: Mark,
    /// Legal moves that do not end the game.
    pub opening: Vec<Square>,
}

impl Plan {
    pub fn empty(shape: Shape) -> Plan {
        Plan { shape, first_mark: Mark::X, opening: Vec::new() }
    }

    pub(super) fn game(&self, early_draw: bool) -> Game {
        let mut game = Game::new(self.shape, early_draw);
        game.first_mark = self.first_mark;
        for &square in &self.opening {
            game.play(square).expect("the opening was checked when it was asked for");
        }
        game
    }
}
