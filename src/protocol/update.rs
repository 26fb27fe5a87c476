//! The one message that a client gets from a table or the host: what happened, and where it is
//! now.

use std::sync::Arc;

use super::{Event, Menu, Prompt, Refusal, Room, TableId, Viewer};
use crate::computer::Level;
use crate::rules::{Game, Player};

#[derive(Debug)]
pub struct Update {
    pub events: Vec<Event>,
    /// `None` if the client stays as it was.
    pub status: Option<Status>,
    /// Whether this is the outcome of what the client last asked for.
    pub answers: bool,
}

impl Update {
    /// An event that moves nobody and answers nothing.
    pub fn news(event: Event) -> Update {
        Update { events: vec![event], status: None, answers: false }
    }
}

/// Where a client is, and what it may do there.
#[derive(Clone, Debug)]
pub struct Status {
    pub table: Option<TableId>,
    pub room: Option<Room>,
    pub viewer: Viewer,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Place {
    Idle,
    Menu(Menu),
    /// Between two places. Word of the next is on its way.
    Moving,
    /// Waiting to watch a room that nobody has made yet.
    Outside(Room),
    /// In a queue or a room, with no game yet.
    Waiting,
    /// In a tournament, with no game on: to play in it, or to watch.
    Entrant,
    Audience,
    Playing(Arc<Game>, GameKind),
    /// In a tournament's game, between a move and the next turn.
    Paused(Arc<Game>),
    Finished {
        game: Arc<Game>,
        contest: GameKind,
        /// Whether the viewer has yet to answer the offer of a rematch.
        offered: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameKind {
    AgainstComputer(Level),
    OneKeyboard,
    /// Between two computers.
    Exhibition,
    /// Between two people who have not both moved. Leaving it gives no result.
    Provisional,
    /// Between two people who have. Leaving it loses.
    Binding,
    /// It counts from its first turn, and no seat is held.
    Tournament,
}

impl GameKind {
    pub fn is_between_people(self) -> bool {
        matches!(self, GameKind::Provisional | GameKind::Binding | GameKind::Tournament)
    }
}

impl Status {
    /// At no table.
    pub fn alone(place: Place) -> Status {
        Status { table: None, room: None, viewer: Viewer::Onlooker, place }
    }

    /// The game that the viewer is playing, and their side: at one keyboard, the side to move.
    pub fn playing(&self) -> Result<(&Arc<Game>, Player), Refusal> {
        match (&self.place, self.viewer) {
            _ if self.is_nowhere() => Err(Refusal::NoGame),
            _ if self.is_watching() => Err(Refusal::Watching),
            (Place::Playing(game, _) | Place::Paused(game), Viewer::Player(me)) => Ok((game, me)),
            (Place::Playing(game, _), _) => Ok((game, game.to_move())),
            (Place::Finished { offered: true, .. }, _) => Err(Refusal::GameOver),
            _ => Err(Refusal::NotStarted),
        }
    }

    /// The game in which it is the viewer's turn.
    pub fn on_turn(&self) -> Result<&Arc<Game>, Refusal> {
        match (&self.place, self.playing()) {
            (Place::Entrant, _) => Err(Refusal::LateMove),
            (_, Err(refusal)) => Err(refusal),
            (Place::Playing(..), Ok((game, me))) if me == game.to_move() => Ok(game),
            _ => Err(Refusal::NotYourTurn),
        }
    }

    /// The game on show, whether or not it is over.
    pub fn game(&self) -> Result<&Arc<Game>, Refusal> {
        match &self.place {
            Place::Playing(game, _) | Place::Paused(game) | Place::Finished { game, .. } => {
                Ok(game)
            }
            Place::Waiting => Err(Refusal::NotStarted),
            _ => Err(Refusal::NoGame),
        }
    }

    /// Whether the viewer is a player in that kind of game, and it is on.
    pub fn is_playing(&self, kind: GameKind) -> bool {
        self.contest() == Some(kind) && !matches!(self.place, Place::Finished { .. })
    }

    /// Whether the viewer would lose a game by leaving.
    pub fn is_committed(&self) -> bool {
        self.is_playing(GameKind::Binding) || self.is_playing(GameKind::Tournament)
    }

    /// Whether the viewer is neither at a game nor waiting for one in a queue or a room.
    pub fn is_nowhere(&self) -> bool {
        use Place::{Finished, Paused, Playing, Waiting};
        !matches!(self.place, Waiting | Playing(..) | Paused(_) | Finished { .. })
    }

    pub fn is_watching(&self) -> bool {
        self.table.is_some() && self.viewer == Viewer::Onlooker
    }

    /// Whether the viewer is watching, or is between two games of a tournament that they watch.
    pub fn is_in_audience(&self) -> bool {
        self.is_watching() || matches!(self.place, Place::Audience)
    }

    /// What kind of game the viewer is playing, or has just played.
    pub fn contest(&self) -> Option<GameKind> {
        match self.place {
            _ if self.is_watching() => None,
            Place::Playing(_, contest) | Place::Finished { contest, .. } => Some(contest),
            Place::Paused(_) => Some(GameKind::Tournament),
            _ => None,
        }
    }

    pub fn is_playing_a_person(&self) -> bool {
        self.is_playing(GameKind::Provisional) || self.is_committed()
    }

    pub fn awaits_the_computer(&self) -> bool {
        matches!(self.place, Place::Playing(_, GameKind::AgainstComputer(_)))
            && self.awaits_a_move()
    }

    pub fn awaits_own_turn(&self) -> bool {
        matches!(&self.place, Place::Paused(game) if self.viewer.is(game.to_move()))
    }

    pub fn awaits_a_move(&self) -> bool {
        matches!(&self.place, Place::Playing(game, _) if !self.viewer.is(game.to_move()))
    }

    /// `y` and `n` are for a player whose game has just ended.
    pub fn check_offer(&self) -> Result<(), Refusal> {
        let offered = matches!(self.place, Place::Finished { .. }) && !self.is_watching();
        offered.then_some(()).ok_or(Refusal::NoOffer)
    }

    pub fn prompt(&self) -> Option<Prompt> {
        match &self.place {
            Place::Menu(menu) => Some(Prompt::Menu(*menu)),
            Place::Playing(game, _) if self.viewer.is(game.to_move()) => {
                Some(Prompt::Move(game.to_move(), game.shape()))
            }
            Place::Finished { offered: true, .. } => Some(Prompt::PlayAgain),
            _ => None,
        }
    }
}
