//! Everything that a client can be told. Each view renders the same events.

use std::sync::Arc;
use std::time::Duration;

use super::{Bye, Ending, Menu, Name, Refusal, Room, Standings, TableId, Token, ViewKind};
use crate::computer::{Hint, Level, Review};
use crate::rules::{ByPlayer, Game, Player, Shape};

/// One event goes to many clients, so what is large in it is shared.
#[derive(Clone, Debug)]
pub enum Event {
    Welcome,
    /// The view has changed, and the whole present state follows.
    View(ViewKind),
    Help(Topic),

    Idle,
    Menu,
    /// The menu has come to a new question.
    Question(Menu),
    Entered {
        room: Room,
        created: bool,
        shape: Shape,
    },
    Waiting(Option<Room>),
    /// For someone who is waiting: how many others are connected.
    Others(usize),
    /// The viewer will watch this room once someone is in it.
    Outside(Room),
    /// The table's games are on this board from now on.
    NewBoard(Shape),
    /// An offer of another board has been turned down.
    SameBoard(Shape),
    Headcount(Box<Headcount>),
    /// For so long, the viewer is paired only with others at their own address.
    Confined {
        seconds: u64,
    },
    /// For someone without a seat: joining this room would give them one.
    Vacancy(Room),
    /// For someone playing the computer: a person wants a game on this board.
    SomeoneWaits(Shape),
    Games {
        newest: Box<[Listing]>,
        total: usize,
    },

    /// The viewer is in a tournament, with that time for a move, and has no game just now.
    Entrant(Option<Duration>),
    /// The same, where the last was the last against that opponent.
    RoundPlayed,
    /// The viewer has run out of time too often, and has lost that many games unplayed.
    Withdrawn {
        games: u32,
    },
    /// The viewer is watching a tournament, which stands like this.
    Audience(Arc<Standings>),
    Standings(Arc<Standings>),
    /// The same, as they change: for a view that shows them all the time.
    Scoreboard(Arc<Standings>),

    Start(Arc<Lineup>, StartReason),
    Token(Token),
    Board(Arc<Game>),
    /// The last move of this game has just been made.
    Moved(Arc<Game>),
    Turn(Arc<Game>),
    Moves(Arc<Game>),
    Offered(Player, OfferKind),
    /// Moves have been taken back, which leaves this game. The whole present state follows.
    Undone(Arc<Game>),
    Thinking,
    Hurry {
        player: Player,
        seconds: u64,
    },
    /// The deadline that this player was warned of no longer holds.
    Reprieved(Player),
    Dropped {
        player: Player,
        seconds: u64,
    },
    Returned(Player),
    /// The server is stopping, and gives this game that long to end.
    Draining {
        seconds: u64,
    },
    End(Ending, Arc<Game>),
    Score(Score),

    /// There is a `review` to be had.
    ReviewTip,
    /// A rematch is on offer to the viewer.
    RematchOffer,
    Ready(Player),
    Lapsed,
    /// A player has gone between games.
    Gone(Player),
    /// For watchers: there will be no more games here.
    TableClosed,

    Named(Name),
    Renamed(Player, Name),
    Muted(bool),
    Chat(Arc<Chat>),
    Hint(Hint),
    Review(Box<Review>),

    /// Some events were left out, as the client had fallen behind.
    Skipped,
    /// Says nothing. Only a write can show whether a client that has stopped sending is still
    /// there.
    Ping,
    /// The answer to telnet's "are you there".
    Here,
    Refused(Box<Refusal>),
    Bye(Bye),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// With or without those that need a network.
    Commands {
        network: bool,
    },
    /// By its index in [`COMMANDS`](super::COMMANDS).
    Command(usize),
    Rules(Shape),
}

/// Something that needs both players.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OfferKind {
    Undo,
    Draw,
    Board(Shape),
}

/// How many are on the server, and doing what.
#[derive(Clone, Debug, Default)]
pub struct Headcount {
    pub connections: usize,
    pub waiting: Vec<(Shape, usize)>,
    pub playing: usize,
    pub watching: usize,
}

#[derive(Debug)]
pub struct Chat {
    /// `None` for a watcher.
    pub player: Option<Player>,
    pub name: Option<Name>,
    pub text: String,
}

/// Whose eyes an event is rendered for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Viewer {
    Player(Player),
    /// Two people at one keyboard.
    Both,
    /// Anyone without a seat.
    #[default]
    Onlooker,
}

impl Viewer {
    pub fn is(self, player: Player) -> bool {
        self == Viewer::Player(player) || self == Viewer::Both
    }
}

/// What a client is being asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prompt {
    Move(Player, Shape),
    PlayAgain,
    Menu(Menu),
}

/// Who is playing what.
#[derive(Clone, Debug)]
pub struct Lineup {
    pub id: TableId,
    pub game: Arc<Game>,
    pub players: ByPlayer<Identity>,
    pub score: Score,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartReason {
    NewGame,
    /// The marks have changed, or the viewer is being brought up to date.
    Update,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Identity {
    Person(Option<Name>),
    Computer(Level),
}

impl Default for Identity {
    fn default() -> Identity {
        Identity::Person(None)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    pub wins: ByPlayer<u32>,
    pub draws: u32,
}

/// A public game, as `games` shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub id: TableId,
    pub shape: Shape,
    pub players: ByPlayer<Identity>,
    pub watchers: usize,
}
