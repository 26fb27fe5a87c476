//! What a table is for: who can come to it, and how each of its games starts.

use super::clock::Timing;
use crate::computer::Level;
use crate::config::Config;
use crate::protocol::{GameKind, Room};
use crate::rules::{ByPlayer, Game, Mark, Player, Rules, Square};

/// Who plays at a table. It never changes: to do something else, a client goes to another table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TableKind {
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

impl TableKind {
    pub fn is_public_or_room(&self) -> bool {
        matches!(self, TableKind::Public | TableKind::Room(_))
    }

    pub(super) fn is_tournament(&self) -> bool {
        matches!(self, TableKind::Tournament(_))
    }

    pub fn room(&self) -> Option<&Room> {
        match self {
            TableKind::Room(room) => Some(room),
            _ => None,
        }
    }

    /// Whether names are hidden here. A name is text too, so `--no-chat` shows none to strangers.
    pub(super) fn hides_names(&self, config: &Config) -> bool {
        !config.chat && *self == TableKind::Public
    }

    pub(super) fn computers(&self) -> ByPlayer<Option<Level>> {
        ByPlayer::from_fn(|player| match *self {
            TableKind::Computer(seat, level) if seat == player => Some(level),
            TableKind::Exhibition(level) => Some(level),
            TableKind::Tournament(computers) => computers[player],
            _ => None,
        })
    }

    pub(super) fn timing(&self, config: &Config) -> Option<Timing> {
        let timing = Timing { limit: config.move_time, is_public: false, pace: config.pace };
        match self {
            TableKind::Public => Some(Timing { is_public: true, ..timing }),
            TableKind::Room(_) | TableKind::Tournament(_) => Some(timing),
            TableKind::Computer(..) | TableKind::Exhibition(_) if !config.pace.is_zero() => {
                Some(Timing { limit: None, ..timing })
            }
            TableKind::Computer(..) | TableKind::Exhibition(_) | TableKind::Keyboard => None,
        }
    }

    /// The kind of game that starts here.
    pub(super) fn game_kind(&self) -> GameKind {
        match self {
            TableKind::Computer(_, level) => GameKind::AgainstComputer(*level),
            TableKind::Keyboard => GameKind::OneKeyboard,
            TableKind::Exhibition(_) => GameKind::Exhibition,
            TableKind::Public | TableKind::Room(_) => GameKind::Provisional,
            TableKind::Tournament(_) => GameKind::Tournament,
        }
    }
}

/// The position that each game at a table starts from.
#[derive(Clone, Debug)]
pub struct StartPosition {
    pub rules: Rules,
    pub first_mark: Mark,
    /// Legal moves that do not end the game.
    pub opening: Vec<Square>,
}

impl StartPosition {
    pub fn empty(rules: Rules) -> StartPosition {
        StartPosition { rules, first_mark: Mark::X, opening: Vec::new() }
    }

    pub(super) fn game(&self) -> Game {
        let mut game = Game::new(self.rules);
        game.first_mark = self.first_mark;
        for &square in &self.opening {
            game.play(square).expect("the opening was checked when it was asked for");
        }
        game
    }
}
