//! How a server is set up. The flags parse into this.

mod flags;
mod roster;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use flags::{EngineConfig, Flags, HostAndPort, RunMode};
use rand::SeedableRng;
pub use roster::{Roster, Student};

use crate::computer::{GameRng, Level};
use crate::protocol::{ServerKind, Setup, ViewKind};
use crate::rules::{Mark, Player, Rules, Shape, Square};

/// The longest that any configured time may be. A year keeps every deadline far from overflowing.
const MAX_TIME: Duration = Duration::from_secs(365 * 24 * 60 * 60);

// The defaults, which `Config::default`, the flags and `--help` share. Times are in the units of
// their flags. docs/hosting.md explains how to choose the limits.
const DEFAULT_PORT: u16 = 4000;
const DEFAULT_LEVEL: Level = Level::Basic;
const DEFAULT_BOARD: Shape = Shape::CLASSIC;
const DEFAULT_VIEW: ViewKind = ViewKind::Text;
const DEFAULT_THINK_MILLIS: u64 = 500;
const DEFAULT_PACE_MILLIS: u64 = 0;
const DEFAULT_MOVE_SECONDS: u64 = 120;
const DEFAULT_GRACE_SECONDS: u64 = 60;
const DEFAULT_IDLE_SECONDS: u64 = 900;
const DEFAULT_DRAIN_SECONDS: u64 = 0;
const DEFAULT_MAX_PER_ADDRESS: u32 = 100;
const DEFAULT_TOURNAMENT_MOVE_SECONDS: u64 = 5;
const DEFAULT_TOURNAMENT_GAMES: u32 = 10;

/// How a [`Server`](crate::Server) is set up. The default is `tictactoe` with no flags.
///
/// The server takes it when it is made, and it does not change afterwards.
///
/// ```
/// use tictactoe::{Config, Level, Opponent, ViewKind};
///
/// // The same as: tictactoe -c 2 --level hard --board gomoku --view color
/// let mut config = Config::default();
/// config.opponent = Opponent::ComputerSecond;
/// config.level = Level::Hard;
/// config.board = "gomoku".parse()?;
/// config.view = ViewKind::Color;
/// assert_eq!(config.port, 4000);
/// # Ok::<(), tictactoe::ShapeError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// The address or host name to listen on. `None` is every interface, IPv4 and IPv6.
    pub bind: Option<String>,
    /// The port to listen on. 0 picks a free one.
    pub port: u16,
    /// Whom a new connection plays.
    pub opponent: Opponent,
    /// Whether a new connection starts at the menu, with the rest of this as its defaults.
    pub menu: bool,
    /// How well the computer plays, unless a player chooses.
    pub level: Level,
    /// The board, unless a player chooses.
    pub board: Shape,
    /// Whether a game is drawn as soon as nobody can fill a line.
    pub early_draw: bool,
    /// The view that a connection starts in.
    pub view: ViewKind,
    /// Makes the computer's choices among equal squares the same for each connection.
    pub seed: Option<u64>,
    /// The computer's time for a move on boards of over 16 squares.
    pub think_time: Duration,
    /// A pause before each of the computer's turns, and each turn in a tournament.
    pub pace: Duration,
    /// The time for a move between two people.
    pub move_time: Option<Duration>,
    /// How long a dropped player's seat is held, in total for each game, or a dropped entrant's place,
    /// in total for a tournament.
    pub grace: Duration,
    /// How long a connection may be silent.
    pub idle_timeout: Option<Duration>,
    /// The most connections in all. `None` is what the open-file limit allows.
    pub max_connections: Option<usize>,
    /// The most connections from one IPv4 address or IPv6 /64. `None` is no limit.
    pub max_per_address: Option<usize>,
    /// How long games in progress may go on, once the server has been told to stop.
    pub drain: Duration,
    /// Whether `say` works, and strangers see each other's names.
    pub chat: bool,
    /// False for `--local`, where two people share the keyboard and nothing is timed.
    pub(crate) network: bool,
    pub(crate) tournament: Option<TournamentConfig>,
}

/// How a tournament is run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TournamentConfig {
    /// The least number of connections that starts it. `None` leaves the start to its organiser, or
    /// to the roster.
    pub entrants: Option<usize>,
    /// The computers that are entered as well.
    pub computers: Vec<Level>,
    /// How many games each pair plays.
    pub games: u32,
    /// The CSV file to create, which gets a row as each game ends.
    pub results: Option<PathBuf>,
    /// The CSV file to create, which gets the standings at the end.
    pub standings: Option<PathBuf>,
    pub openings_file: Option<PathBuf>,
    /// What that file holds, once the server has read it. With none, games start on an empty board.
    pub openings: Vec<Vec<Square>>,
    pub roster_file: Option<PathBuf>,
    /// What that file holds, once the server has read it. With none, anyone may enter.
    pub roster: Option<Arc<Roster>>,
}

impl TournamentConfig {
    /// Returns the opening of a pair's game, counted from 0. Each is played twice, so that both
    /// entrants get both seats.
    pub fn opening(&self, game: u32) -> Vec<Square> {
        if self.openings.is_empty() {
            return Vec::new();
        }
        self.openings[game as usize / 2 % self.openings.len()].clone()
    }

    fn conflict(&self, config: &Config) -> Option<&'static str> {
        if self.entrants.is_some_and(|count| count + self.computers.len() < 2) {
            Some("a tournament needs at least two entrants, counting those of --with")
        } else if self.entrants.zip(config.max_connections).is_some_and(|(all, most)| all > most) {
            Some("--max-connections leaves no room for that many entrants")
        } else if !self.computers.iter().all(|level| level.plays(config.board)) {
            Some("--with book is for the 3x3 board only")
        } else if self.results.is_some() && self.results == self.standings {
            Some("--results and --standings need a file each")
        } else if config.move_time.is_none() {
            Some("with --move-time 0 a tournament might never end")
        } else {
            None
        }
    }
}

/// Whom a new connection plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Opponent {
    /// The next connection.
    Person,
    /// The computer, which moves first.
    ComputerFirst,
    /// The computer, which moves second.
    ComputerSecond,
    /// Nobody: it watches two computers play once.
    Exhibition,
}

impl Default for Config {
    fn default() -> Config {
        Config {
            bind: None,
            port: DEFAULT_PORT,
            opponent: Opponent::Person,
            menu: false,
            level: DEFAULT_LEVEL,
            board: DEFAULT_BOARD,
            early_draw: false,
            view: DEFAULT_VIEW,
            seed: None,
            think_time: Duration::from_millis(DEFAULT_THINK_MILLIS),
            pace: Duration::from_millis(DEFAULT_PACE_MILLIS),
            move_time: Some(Duration::from_secs(DEFAULT_MOVE_SECONDS)),
            grace: Duration::from_secs(DEFAULT_GRACE_SECONDS),
            idle_timeout: Some(Duration::from_secs(DEFAULT_IDLE_SECONDS)),
            max_connections: None,
            max_per_address: Some(DEFAULT_MAX_PER_ADDRESS as usize),
            drain: Duration::from_secs(DEFAULT_DRAIN_SECONDS),
            chat: true,
            network: true,
            tournament: None,
        }
    }
}

impl Config {
    /// Returns why these settings cannot be used, if they cannot, worded in terms of the flags.
    pub(crate) fn conflict(&self) -> Option<&'static str> {
        let times = [self.think_time, self.pace, self.grace, self.drain];
        let mut times = times.into_iter().chain(self.move_time).chain(self.idle_timeout);
        if !self.level.plays(self.board) {
            Some("--level book is for the 3x3 board only")
        } else if self.menu && self.opponent == Opponent::Exhibition {
            Some("--menu conflicts with watching two computers; use -c 1 or -c 2")
        } else if times.any(|time| time > MAX_TIME) {
            Some("a time is over a year")
        } else {
            self.tournament.as_ref()?.conflict(self)
        }
    }

    /// Returns the rules of this server's games on that board.
    pub(crate) fn rules(&self, shape: Shape) -> Rules {
        Rules { shape, early_draw: self.early_draw }
    }

    /// The most time for a move that a room may choose.
    pub(crate) fn longest_clock(&self) -> Duration {
        self.idle_timeout.unwrap_or(MAX_TIME)
    }

    pub(crate) fn server_kind(&self) -> ServerKind {
        let is_tournament = self.tournament.is_some();
        ServerKind { has_network: self.network, has_chat: self.chat, is_tournament }
    }

    /// Returns a generator for the computer's choices, which `seed` makes repeatable.
    pub(crate) fn new_rng(&self) -> GameRng {
        GameRng::seed_from_u64(self.seed.unwrap_or_else(rand::random))
    }

    /// Returns the server's default game, for a new connection, the menu and `play human`.
    pub(crate) fn setup(&self) -> Setup {
        Setup {
            against_computer: self.opponent != Opponent::Person,
            level: self.level,
            seat: if self.opponent == Opponent::ComputerFirst { Player::Two } else { Player::One },
            first_mark: Mark::X,
            shape: self.board,
        }
    }
}
