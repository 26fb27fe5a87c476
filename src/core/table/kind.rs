//! What a table is for, and the policy that follows from that. No other file of the table asks
//! which kind it is.

use super::clock::Timing;
use crate::computer::{Level, can_solve};
use crate::config::Config;
use crate::protocol::{GameKind, MoveTime, Room, Takeback};
use crate::rules::{ByPlayer, Player, Shape};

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
    /// Friends, with the clock that the room starts with.
    Room(Room, MoveTime),
    /// One game of a tournament, with a computer in either seat or both.
    Tournament(ByPlayer<Option<Level>>),
}

/// The rules of one kind of table.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// The kind of game that starts here.
    pub game_kind: GameKind,
    pub seating: Seating,
    pub takeback: Takeback,
    /// Whether the table belongs to one client, and closes when that client leaves.
    pub is_private: bool,
    /// Whether others can come, through the lobby. The two players change places for a rematch.
    pub is_shared: bool,
    /// Whether the players get tokens, so that a dropped player's seat can be held.
    pub is_resumable: bool,
    /// Whether the players are strangers from a queue. Nobody can take a seat that one of them
    /// frees, so the other goes back to the queue, and an abandoned start is reported.
    pub is_public: bool,
    /// Whether the players are friends, who may talk between games for as long as they like.
    pub is_room: bool,
    pub offers_rematch: bool,
    /// Whether the table has one game, which it reports to the tournament.
    pub reports_result: bool,
    /// Whether the player is told when a person is waiting for a game.
    pub mentions_challengers: bool,
}

/// What a client gets by joining a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seating {
    /// A seat if one is free. The game starts when both are taken.
    FirstCome,
    /// A seat. The game starts when the tournament says so.
    Assigned,
    BothSeats,
    NoSeat,
}

impl TableKind {
    pub(super) fn policy(&self, shape: Shape, config: &Config) -> Policy {
        let private = Policy {
            game_kind: GameKind::OneKeyboard,
            seating: Seating::FirstCome,
            takeback: Takeback::Never,
            is_private: true,
            is_shared: false,
            is_resumable: false,
            is_public: false,
            is_room: false,
            offers_rematch: true,
            reports_result: false,
            mentions_challengers: false,
        };
        let shared = Policy {
            game_kind: GameKind::Provisional,
            takeback: Takeback::ByAgreement,
            is_private: false,
            is_shared: true,
            is_resumable: true,
            ..private
        };
        match *self {
            TableKind::Computer(_, level) => Policy {
                game_kind: GameKind::AgainstComputer(level),
                takeback: Takeback::OwnMove,
                mentions_challengers: true,
                // A game on a small board is over in less time than it takes to come back.
                is_resumable: config.network && !can_solve(shape),
                ..private
            },
            TableKind::Keyboard => {
                Policy { seating: Seating::BothSeats, takeback: Takeback::AnyMove, ..private }
            }
            TableKind::Exhibition(_) => Policy {
                game_kind: GameKind::Exhibition,
                seating: Seating::NoSeat,
                offers_rematch: false,
                ..private
            },
            TableKind::Public => Policy { is_public: true, ..shared },
            TableKind::Room(..) => Policy { is_room: true, ..shared },
            TableKind::Tournament(_) => Policy {
                game_kind: GameKind::Tournament,
                seating: Seating::Assigned,
                is_private: false,
                offers_rematch: false,
                reports_result: true,
                ..private
            },
        }
    }

    pub fn room(&self) -> Option<&Room> {
        match self {
            TableKind::Room(room, _) => Some(room),
            _ => None,
        }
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
            TableKind::Room(_, clock) => Some(Timing { limit: clock.0, ..timing }),
            TableKind::Tournament(_) => Some(timing),
            TableKind::Computer(..) | TableKind::Exhibition(_) if !config.pace.is_zero() => {
                Some(Timing { limit: None, ..timing })
            }
            TableKind::Computer(..) | TableKind::Exhibition(_) | TableKind::Keyboard => None,
        }
    }
}
