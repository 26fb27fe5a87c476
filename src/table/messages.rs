//! All that goes into a table, and all that comes out.

use std::sync::Arc;
use std::time::Duration;

use crate::computer::{GameRng, Question};
use crate::protocol::{
    Bye, ClientId, Ending, GameKind, Name, Refusal, Score, Status, Subnet, Token, Update, Who,
};
use crate::rules::{ByPlayer, Game, Mark, Player, Shape, Square};

#[derive(Debug)]
pub enum Input {
    /// The host has found them a place here. They are turned away only if what they came for has
    /// ended.
    Arrive(ClientId, Guest, Purpose),
    /// From a tournament, once all have arrived: the two entrants, and their score so far.
    Begin(ByPlayer<Name>, Score),
    Changed(ClientId, Presence),
    /// It gets exactly one answer, unless its sender has been sent away meanwhile.
    Request(ClientId, Request),
    /// They have a place reserved elsewhere. The table reports that they have left, or stay.
    Leave(ClientId),
    /// Their connection has closed, for this reason.
    Disconnect(ClientId, Bye),
    /// From the lobby, when asked: whether someone is waiting for this table's board.
    SomeoneWaits(bool),
    /// The outcome of a search: the squares that the computer likes equally.
    Searched(Vec<Square>),
    /// The deadline has passed.
    Time,
    /// The server is stopping: any game that is on is the last, and nobody can resume it.
    Drain,
    /// Everyone is being disconnected, and no result stands.
    Close(Bye),
}

/// What the host and a table know of a client.
#[derive(Clone, Debug)]
pub struct Guest {
    pub name: Option<Name>,
    pub subnet: Subnet,
    pub presence: Presence,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Presence {
    /// Whether the client has sent anything at all.
    pub has_spoken: bool,
    /// Whether its output is going unread. Nobody is given a new opponent then.
    pub is_backed_up: bool,
}

#[derive(Debug)]
pub enum Purpose {
    /// To take a free seat, or else to watch.
    Sit,
    /// The same, in a room.
    Join {
        created: bool,
    },
    /// A public game, while it has both its players.
    Watch,
    WatchRoom,
    Resume(Token),
}

#[derive(Debug)]
pub enum Request {
    Move(Square),
    Mark(Mark),
    Undo,
    Draw,
    Resign,
    /// In a tournament: the sender has had too many moves refused.
    Disqualify,
    Rematch,
    /// The next game on this board.
    Board(Shape),
    Swap,
    Say(String),
    /// At one keyboard, it says whose name.
    Rename(Option<Player>, Name),
    /// The whole present state.
    Recap,
    /// The next move between two computers, who play at their watcher's pace.
    Next,
}

impl Request {
    /// Whether someone in that position may ask for this. In a game, it gives their side.
    pub fn check(&self, status: &Status) -> Result<Option<Player>, Refusal> {
        match self {
            Request::Move(_) => Ok(Some(status.on_turn()?.to_move())),
            Request::Undo
                if status.check_offer().is_ok()
                    && !status.contest().is_some_and(GameKind::is_between_people) =>
            {
                Ok(None)
            }
            Request::Mark(_)
            | Request::Undo
            | Request::Draw
            | Request::Resign
            | Request::Disqualify => Ok(Some(status.playing()?.1)),
            Request::Rematch => status.check_offer().map(|()| None),
            Request::Board(_) if status.playing().is_ok() => Err(Refusal::AlreadyThere),
            Request::Swap if status.contest() != Some(GameKind::OneKeyboard) => {
                Err(Refusal::NoSwap)
            }
            Request::Board(_)
            | Request::Swap
            | Request::Say(_)
            | Request::Rename(..)
            | Request::Recap
            | Request::Next => Ok(None),
        }
    }

    /// What its sender is told if the table has sent them away before it arrives.
    pub fn too_late(&self, status: &Status) -> Option<&'static Refusal> {
        match self {
            Request::Rename(..) | Request::Recap | Request::Next | Request::Disqualify => None,
            Request::Move(_) if status.is_playing(GameKind::Tournament) => Some(&Refusal::LateMove),
            Request::Rematch => Some(&Refusal::NoOffer),
            _ => Some(&Refusal::NoGame),
        }
    }
}

#[derive(Debug, Default)]
pub struct Output {
    /// At most one for each client, so that a move costs each a single write.
    pub updates: Vec<(ClientId, Update)>,
    /// For the host, which has to take them in order, and in one step with the updates.
    pub reports: Vec<Report>,
    /// A search to run, in place of any that is running.
    pub search: Option<Question>,
}

#[derive(Debug)]
pub enum Report {
    Left(ClientId, Exit),
    /// They may not leave, as their game counts.
    Stays(ClientId),
    /// They have resumed a seat, and go by its name.
    Named(ClientId, Name),
    /// The rng that they brought for the computer, as they are now.
    GameRng(ClientId, GameRng),
    /// A start at a public table came to nothing, after that much of the leaver's own thinking.
    Abandoned {
        by: Subnet,
        against: Subnet,
        after: Duration,
    },
    /// A tournament's game has ended.
    Played(Played),
    Card(Box<Card>),
    /// Asks for [`Input::SomeoneWaits`], once, as soon as it has this value.
    TellWhen {
        someone_waits: bool,
    },
}

#[derive(Debug)]
pub struct Played {
    pub game: Arc<Game>,
    pub ending: Ending,
    /// Who had been asked for a move that has not come.
    pub awaited: Option<Player>,
}

/// Where someone goes from a table, unless they have a place reserved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Idle,
    /// To the queue for this board, ahead of all who have asked since they did.
    Queue(Shape),
    /// Their seat has been resumed from another connection.
    Replaced,
}

/// What the lobby knows of a table that others can come to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Card {
    pub clients: ByPlayer<Option<ClientId>>,
    pub tokens: ByPlayer<Option<Token>>,
    pub players: ByPlayer<Who>,
    pub subnets: ByPlayer<Subnet>,
    /// Seats that are kept for someone who has dropped.
    pub held: usize,
}

impl Card {
    pub fn seated(&self) -> usize {
        self.clients.iter().flatten().count()
    }

    pub fn has_free_seat(&self) -> bool {
        self.seated() + self.held < 2
    }
}
