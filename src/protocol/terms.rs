//! What two friends can choose for the games in their room.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::rules::{Shape, Square};

/// The board, opening and clock of a table's games, as they are or as a player proposes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terms {
    pub shape: Shape,
    pub opening: Arc<[Square]>,
    pub clock: MoveTime,
    /// Whether the clock is news: it differs from the room's last, or for a newcomer from the server's.
    pub is_clock_new: bool,
    /// The same for the board or the opening.
    pub is_board_new: bool,
}

/// The time for a move, or `None` for no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MoveTime(pub Option<Duration>);

impl MoveTime {
    /// Time to see the opponent's move and answer it, over a slow link.
    pub const LEAST: Duration = Duration::from_secs(5);

    /// Parses `off`, or a number of seconds with or without an `s`.
    pub fn parse(word: &str) -> Option<MoveTime> {
        if word.eq_ignore_ascii_case("off") {
            return Some(MoveTime(None));
        }
        let seconds = word.strip_suffix(['s', 'S']).unwrap_or(word).parse().ok()?;
        Some(MoveTime(Some(Duration::from_secs(seconds))))
    }
}

/// Shows it as `clock` takes it.
impl fmt::Display for MoveTime {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Some(time) => time.as_secs().fmt(f),
            None => f.write_str("off"),
        }
    }
}
