//! The command line: parses the flags, and refuses those that make no sense together.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser, value_parser};

use super::{
    Config, DEFAULT_BOARD, DEFAULT_DRAIN_SECONDS, DEFAULT_GRACE_SECONDS, DEFAULT_IDLE_SECONDS,
    DEFAULT_LEVEL, DEFAULT_MAX_PER_ADDRESS, DEFAULT_MOVE_SECONDS, DEFAULT_PACE_MILLIS,
    DEFAULT_PORT, DEFAULT_THINK_MILLIS, DEFAULT_TOURNAMENT_GAMES, DEFAULT_TOURNAMENT_MOVE_SECONDS,
    DEFAULT_VIEW, MAX_TIME, Opponent, TournamentConfig,
};
use crate::computer::Level;
use crate::protocol::ViewKind;
use crate::rules::{Player, Shape};

const USAGE: &str = "tictactoe [-c [1|2] [-a]] [OPTIONS]";

const EXAMPLES: &str = "\
Examples:
  tictactoe                      pair up those who run: nc localhost 4000
  tictactoe --connect HOST       play there, with the mouse
  tictactoe -c 2 -a              everyone moves first against perfect play
  tictactoe -c 2 -a --board 15x15
                                 the same, at gomoku
  tictactoe --local              two people at this keyboard
  tictactoe --local --menu --view screen
                                 choose a game, and play it with the mouse
  tictactoe --tournament 12 --with basic,advanced --results class.csv
                                 rank twelve bots and two computers
  tictactoe --review game.sgf    see where a game of gomoku was decided

RUST_LOG sets what is logged to standard error: info, warn or off. The default
is info, or warn for a tournament.";

/// The flags that mean nothing to `--review` and `--gomocup`, which have no clients.
const SERVING_FLAGS: [&str; 17] = [
    "computer",
    "advanced",
    "early_draw",
    "pace",
    "menu",
    "local",
    "tournament",
    "connect",
    "port",
    "bind",
    "drain",
    "move_time",
    "grace",
    "idle_timeout",
    "max_connections",
    "max_per_address",
    "no_chat",
];

const MAX_SECONDS: u64 = MAX_TIME.as_secs();

// clap makes `--help` from the doc comments of this struct and its fields. Where a help text names
// a default that clap does not know, it is built with `format!` instead.
/// A tic-tac-toe server that anyone can play with nc or telnet.
#[derive(Debug, Parser)]
#[command(name = "tictactoe", version, override_usage = USAGE)]
#[command(after_help = EXAMPLES, next_line_help = true)]
pub struct Flags {
    /// Seat the computer as Player 1 or 2; alone, watch two computers
    #[arg(short = 'c', value_name = "1|2", value_parser = parse_seat, help_heading = "Opponent")]
    computer: Option<Option<Player>>,
    /// The same as --level advanced
    #[arg(short = 'a', help_heading = "Opponent")]
    advanced: bool,
    #[arg(help = format!(
        "easy, medium, hard, advanced, basic or book [default: {}]",
        DEFAULT_LEVEL.name()
    ))]
    #[arg(long, value_name = "LEVEL")]
    #[arg(value_parser = parse_level, help_heading = "Opponent")]
    level: Option<Level>,
    #[arg(help = format!("Advanced's time for a move on boards of over 16 squares [default: {DEFAULT_THINK_MILLIS}]"))]
    #[arg(long, value_name = "MS", help_heading = "Opponent")]
    #[arg(value_parser = value_parser!(u64).range(1..=3_600_000))]
    think_time: Option<u64>,
    /// Make its choices on 3x3 repeatable, for each connection
    #[arg(long, value_name = "N", help_heading = "Opponent")]
    seed: Option<u64>,

    #[arg(help = format!("Columns, rows (3-20), line (3-6); or gomoku[-exact] [default: {DEFAULT_BOARD}]"))]
    #[arg(long, value_name = "CxR[xK]", help_heading = "Game")]
    board: Option<Shape>,
    /// Call the draw as soon as nobody can fill a line
    #[arg(long, help_heading = "Game")]
    early_draw: bool,
    /// A pause before the computer's turns, or every turn of a tournament
    #[arg(long, value_name = "MS", help_heading = "Game", conflicts_with = "connect")]
    #[arg(value_parser = value_parser!(u64).range(..=3_600_000))]
    pace: Option<u64>,
    /// Start at the new-game menu
    #[arg(long, help_heading = "Game")]
    menu: bool,
    #[arg(help = format!(
        "How the game is shown at first [default: {}; screen for --connect]",
        DEFAULT_VIEW.name()
    ))]
    #[arg(long, value_name = "text|color|spoken|screen|bot")]
    #[arg(value_parser = parse_view, help_heading = "Game")]
    view: Option<ViewKind>,
    /// Play on standard input and output, with no network and no timers
    #[arg(long, help_heading = "Game")]
    #[arg(conflicts_with_all = ["port", "bind", "move_time", "grace", "idle_timeout"])]
    #[arg(conflicts_with_all = ["max_connections", "max_per_address"])]
    local: bool,

    /// Review the game in that file, or in - for standard input, and exit
    #[arg(long, value_name = "FILE", help_heading = "Gomoku", conflicts_with_all = SERVING_FLAGS)]
    #[arg(conflicts_with_all = ["gomocup", "level", "think_time", "seed"])]
    review: Option<PathBuf>,
    /// Be an engine for Gomocup's managers, as under a name like pbrain-x
    #[arg(long, help_heading = "Gomoku", conflicts_with_all = SERVING_FLAGS)]
    #[arg(conflicts_with_all = ["board", "view"])]
    gomocup: bool,

    #[arg(help = format!(
        "Rank N or more bots, or all until Enter; --move-time becomes {DEFAULT_TOURNAMENT_MOVE_SECONDS}"
    ))]
    #[arg(long, value_name = "N", help_heading = "Tournament")]
    #[arg(conflicts_with_all = ["computer", "advanced", "level", "menu", "local", "connect"])]
    #[arg(conflicts_with = "idle_timeout")]
    tournament: Option<Option<u16>>,
    #[arg(help = format!("Games between each pair [default: {DEFAULT_TOURNAMENT_GAMES}]"))]
    #[arg(long, value_name = "G", help_heading = "Tournament", requires = "tournament")]
    #[arg(value_parser = value_parser!(u32).range(1..=10_000))]
    games: Option<u32>,
    /// Computers to enter too, like basic,advanced
    #[arg(long, value_name = "LEVEL,...", help_heading = "Tournament", requires = "tournament")]
    #[arg(value_parser = parse_level, value_delimiter = ',')]
    with: Vec<Level>,
    /// The class list: a CSV file whose header says name, and maybe key
    #[arg(long, value_name = "FILE", help_heading = "Tournament", requires = "tournament")]
    roster: Option<PathBuf>,
    /// A new CSV file, which gets a row as each game ends
    #[arg(long, value_name = "FILE", help_heading = "Tournament", requires = "tournament")]
    results: Option<PathBuf>,
    /// A new CSV file, which gets the final standings
    #[arg(long, value_name = "FILE", help_heading = "Tournament", requires = "tournament")]
    standings: Option<PathBuf>,
    /// Openings for every pair to play with both seats: one a line, like 5,1
    #[arg(long, value_name = "FILE", help_heading = "Tournament", requires = "tournament")]
    openings: Option<PathBuf>,

    #[arg(help = format!(
        "Play on the server there, and do not serve [default: localhost:{DEFAULT_PORT}]"
    ))]
    #[arg(long, value_name = "HOST[:PORT]", help_heading = "Network")]
    #[arg(num_args = 0..=1, default_missing_value = "localhost", value_parser = parse_address)]
    #[arg(conflicts_with_all = ["computer", "advanced", "level", "think_time", "seed", "board"])]
    #[arg(conflicts_with_all = ["early_draw", "menu", "local", "port", "bind", "move_time"])]
    #[arg(conflicts_with_all = ["grace", "idle_timeout", "max_connections", "max_per_address"])]
    connect: Option<HostAndPort>,
    /// The port to listen on; 0 picks a free one
    #[arg(long, value_name = "N", help_heading = "Network")]
    #[arg(default_value_t = DEFAULT_PORT)]
    port: u16,
    /// The address to listen on [default: every interface, IPv4 and IPv6]
    #[arg(long, value_name = "ADDR", help_heading = "Network")]
    bind: Option<String>,
    /// Seconds for games to finish on a stop signal, port freed
    #[arg(long, value_name = "S", help_heading = "Network")]
    #[arg(default_value_t = DEFAULT_DRAIN_SECONDS)]
    #[arg(value_parser = value_parser!(u64).range(..=MAX_SECONDS))]
    #[arg(conflicts_with_all = ["local", "connect"])]
    drain: u64,

    #[arg(help = format!(
        "Seconds for a move between two people; 0 is off [default: {DEFAULT_MOVE_SECONDS}]"
    ))]
    #[arg(long, value_name = "S", help_heading = "Limits")]
    #[arg(value_parser = value_parser!(u64).range(..=MAX_SECONDS))]
    move_time: Option<u64>,
    /// Seconds to wait for whoever has dropped; 0 is off
    #[arg(long, value_name = "S", help_heading = "Limits")]
    #[arg(default_value_t = DEFAULT_GRACE_SECONDS)]
    #[arg(value_parser = value_parser!(u64).range(..=MAX_SECONDS))]
    grace: u64,
    /// Seconds until a silent connection is closed; 0 is off
    #[arg(long, value_name = "S", help_heading = "Limits")]
    #[arg(default_value_t = DEFAULT_IDLE_SECONDS)]
    #[arg(value_parser = value_parser!(u64).range(..=MAX_SECONDS))]
    idle_timeout: u64,
    /// Connections in all [default: what the open-file limit allows]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    max_connections: Option<u32>,
    /// Connections per IPv4 address or IPv6 /64; 0 is off
    #[arg(long, value_name = "N", help_heading = "Limits")]
    #[arg(default_value_t = DEFAULT_MAX_PER_ADDRESS)]
    max_per_address: u32,
    /// Refuse chat, and show no names to strangers
    #[arg(long, help_heading = "Limits", conflicts_with_all = ["local", "connect"])]
    no_chat: bool,
}

/// What the flags ask the program to do.
#[derive(Debug, PartialEq, Eq)]
pub enum RunMode {
    /// Host games, as a server or with `--local`.
    Play(Box<Config>),
    /// Be a client of the server at this address, in the view that `--view` names, if any.
    Connect(HostAndPort, Option<ViewKind>),
    /// Print a review of the game in this file, on the board that `--board` names, if any.
    Review(PathBuf, Option<Shape>, ViewKind),
    Gomocup(EngineConfig),
}

/// How the engine of `--gomocup` plays.
#[derive(Debug, PartialEq, Eq)]
pub struct EngineConfig {
    pub level: Level,
    /// The most time for a move, whatever the manager allows.
    pub max_think_time: Option<Duration>,
    /// The time for a move if the manager sets no limit.
    pub usual_think_time: Duration,
    pub seed: u64,
}

/// A host's name or IP address, and a port.
pub type HostAndPort = (String, u16);

impl Flags {
    /// Parses the arguments after the program's name. Every error has the usage line.
    pub fn read(args: impl IntoIterator<Item: Into<OsString>>) -> Result<RunMode, clap::Error> {
        let args = ["tictactoe".into()].into_iter().chain(args.into_iter().map(Into::into));
        let flags = Flags::try_parse_from(args).map_err(|mut error| {
            // clap leaves the usage line out when a value is at fault.
            error.insert(
                ContextKind::Usage,
                ContextValue::StyledStr(Flags::command().render_usage()),
            );
            error
        })?;
        let config = flags.config();
        if let Some(cause) = flags.conflict().or(config.conflict()) {
            return Err(Flags::command().error(ErrorKind::ArgumentConflict, cause));
        }
        if let Some(path) = flags.review {
            return Ok(RunMode::Review(path, flags.board, config.view));
        }
        if flags.gomocup {
            return Ok(RunMode::Gomocup(EngineConfig {
                level: flags.level.unwrap_or(Level::Advanced),
                max_think_time: flags.think_time.map(Duration::from_millis),
                usual_think_time: config.think_time,
                seed: flags.seed.unwrap_or_else(rand::random),
            }));
        }
        match flags.connect {
            Some(address) => Ok(RunMode::Connect(address, flags.view)),
            None => Ok(RunMode::Play(Box::new(config))),
        }
    }

    /// Returns why the flags make no sense together, for the cases that clap's attributes do not
    /// cover.
    fn conflict(&self) -> Option<&'static str> {
        match (self.computer, self.advanced, self.level) {
            (.., Some(Level::Book)) if self.gomocup => {
                Some("--level book is for the 3x3 board only")
            }
            _ if self.gomocup => None,
            _ if self.review.is_some() && self.view == Some(ViewKind::Screen) => {
                Some("--review prints its review, so choose text, color, spoken or bot")
            }
            (None, true, _) => Some("-a needs -c"),
            (None, _, Some(_)) => Some("--level needs -c"),
            (None, ..) if self.pace.is_some() && self.tournament.is_none() => {
                Some("--pace needs -c or --tournament")
            }
            (_, true, Some(level)) if level != Level::Advanced => {
                Some("-a conflicts with that --level")
            }
            _ => None,
        }
    }

    fn config(&self) -> Config {
        // A timer is off if it is set to 0, and always with `--local`.
        let timer = |seconds| (seconds > 0 && !self.local).then(|| Duration::from_secs(seconds));
        let default_move_seconds = if self.tournament.is_some() {
            DEFAULT_TOURNAMENT_MOVE_SECONDS
        } else {
            DEFAULT_MOVE_SECONDS
        };
        Config {
            bind: self.bind.clone(),
            port: self.port,
            opponent: match self.computer {
                None => Opponent::Person,
                Some(Some(Player::One)) => Opponent::ComputerFirst,
                Some(Some(Player::Two)) => Opponent::ComputerSecond,
                Some(None) => Opponent::Exhibition,
            },
            menu: self.menu,
            level: self.level.unwrap_or(if self.advanced {
                Level::Advanced
            } else {
                DEFAULT_LEVEL
            }),
            board: self.board.unwrap_or(DEFAULT_BOARD),
            early_draw: self.early_draw,
            view: self.view.unwrap_or(DEFAULT_VIEW),
            seed: self.seed,
            think_time: Duration::from_millis(self.think_time.unwrap_or(DEFAULT_THINK_MILLIS)),
            pace: Duration::from_millis(self.pace.unwrap_or(DEFAULT_PACE_MILLIS)),
            move_time: timer(self.move_time.unwrap_or(default_move_seconds)),
            grace: Duration::from_secs(self.grace),
            idle_timeout: timer(self.idle_timeout).filter(|_| self.tournament.is_none()),
            max_connections: self.max_connections.map(|most| most as usize),
            max_per_address: Some(self.max_per_address as usize).filter(|&most| most > 0),
            drain: Duration::from_secs(self.drain),
            chat: !self.no_chat,
            network: !self.local,
            tournament: self.tournament.map(|entrants| TournamentConfig {
                entrants: entrants.map(usize::from),
                computers: self.with.clone(),
                games: self.games.unwrap_or(DEFAULT_TOURNAMENT_GAMES),
                results: self.results.clone(),
                standings: self.standings.clone(),
                openings_file: self.openings.clone(),
                openings: Vec::new(),
                roster_file: self.roster.clone(),
                roster: None,
            }),
        }
    }
}

/// Parses `HOST[:PORT]`, where either part may be left out.
fn parse_address(text: &str) -> Result<HostAndPort, &'static str> {
    let (host, port) = match text.rsplit_once(':') {
        // Without brackets, all of an IPv6 address is the host.
        Some((host, port)) if host.ends_with(']') || !host.contains(':') => (host, Some(port)),
        _ => (text, None),
    };
    let port = match port {
        Some(port) => port.parse().map_err(|_| "the port is a number up to 65535")?,
        None => DEFAULT_PORT,
    };
    let host = match host.trim_matches(['[', ']']) {
        "" => "localhost",
        host => host,
    };
    Ok((host.into(), port))
}

fn parse_seat(text: &str) -> Result<Player, &'static str> {
    Player::BOTH
        .into_iter()
        .find(|player| text == player.number().to_string())
        .ok_or("choose 1 or 2")
}

fn parse_level(text: &str) -> Result<Level, &'static str> {
    Level::named(text.trim()).ok_or("choose easy, medium, hard, advanced, basic or book")
}

fn parse_view(text: &str) -> Result<ViewKind, &'static str> {
    ViewKind::named(text).ok_or("choose text, color, spoken, screen or bot")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_flags_are_the_default_config() {
        assert_eq!(Flags::read([""; 0]).unwrap(), RunMode::Play(Box::default()));
    }

    #[test]
    fn an_address_may_leave_out_its_host_or_its_port() {
        for (text, host, port) in [
            ("example.org", "example.org", 4000),
            ("example.org:23", "example.org", 23),
            (":23", "localhost", 23),
            ("[::1]:23", "::1", 23),
            ("[::1]", "::1", 4000),
            ("::1", "::1", 4000),
        ] {
            assert_eq!(parse_address(text), Ok((host.into(), port)));
        }
        assert!(parse_address("example.org:telnet").is_err());
        let default = RunMode::Connect(("localhost".into(), 4000), None);
        assert_eq!(Flags::read(["--connect"]).unwrap(), default);
    }
}
