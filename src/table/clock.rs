//! The clock of a game: the time for each move, and the pause before it.

use std::mem::replace;
use std::time::{Duration, Instant};

use crate::rules::Player;
use crate::time::{earliest, whole_seconds};

/// The notice that a player gets, or half of a shorter move time.
const WARNING: Duration = Duration::from_secs(15);
/// The most that a first move gets while a third person is waiting: from a client that has sent
/// nothing at all, and from any other. A quarter of it is the least notice that is given.
const FIRST_MOVE_IN_SILENCE: Duration = Duration::from_secs(20);
const FIRST_MOVE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The time for a move.
    pub limit: Option<Duration>,
    /// Whether the players came from a queue, where others may be waiting.
    pub public: bool,
    pub pace: Duration,
}

#[derive(Debug)]
pub struct Clock {
    timing: Timing,
    game_started: Instant,
    /// When this turn started, or during a pause when it will.
    started: Instant,
    is_paused: bool,
    warned: bool,
    first_move: Duration,
    hurry: Hurry,
}

/// Whether this turn is cut short for someone who is waiting for a game.
#[derive(Clone, Copy, Debug)]
enum Hurry {
    Never,
    /// Most turns are over before then, and never trouble the lobby.
    AskAt(Instant),
    Asked,
    Until(Instant),
}

/// What a clock needs its table to do.
#[derive(Debug, PartialEq, Eq)]
pub enum Signal {
    Warn { seconds: u64 },
    Reprieve,
    TellWhen { someone_waits: bool },
}

/// What a deadline that has passed was for.
pub enum Alarm {
    PauseIsOver,
    Signal(Signal),
    TimeIsUp,
}

impl Clock {
    pub fn new(timing: Timing, now: Instant) -> Clock {
        let (first_move, hurry) = (FIRST_MOVE_IN_SILENCE, Hurry::Never);
        Clock {
            timing,
            game_started: now,
            started: now,
            is_paused: false,
            warned: false,
            first_move,
            hurry,
        }
    }

    /// How long `player` has kept the other waiting, in a game in which they have not both moved.
    pub fn time_taken(&self, player: Player, to_move: Player, now: Instant) -> Duration {
        match player {
            Player::One if to_move == player => now - self.game_started,
            Player::One => self.started - self.game_started,
            Player::Two if to_move == player => now - self.started,
            Player::Two => Duration::ZERO,
        }
    }

    pub fn start_turn(&mut self, is_first_move: bool, now: Instant) {
        *self = Clock { game_started: self.game_started, ..Clock::new(self.timing, now) };
        if is_first_move && self.timing.public {
            self.ask_later();
        }
    }

    /// Puts the next turn off, if there is a pace to keep. Says whether it has.
    pub fn pause(&mut self, now: Instant) -> bool {
        self.start_turn(false, now + self.timing.pace);
        self.is_paused = !self.timing.pace.is_zero();
        self.is_paused
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// The player to move has shown that someone is there.
    pub fn note_spoken(&mut self) -> Option<Signal> {
        if matches!(self.hurry, Hurry::Never)
            || replace(&mut self.first_move, FIRST_MOVE) == FIRST_MOVE
        {
            return None;
        }
        let was_hurried = matches!(self.hurry, Hurry::Until(_));
        self.ask_later();
        was_hurried.then_some(Signal::Reprieve)
    }

    fn ask_later(&mut self) {
        self.hurry =
            Hurry::AskAt(self.started + self.first_move - WARNING.min(self.first_move / 2));
    }

    pub fn deadline(&self) -> Option<Instant> {
        earliest([
            self.is_paused.then_some(self.started),
            self.warning(),
            self.question(),
            self.end(),
        ])
    }

    /// Call this when the deadline has passed.
    pub fn ring(&mut self) -> Alarm {
        let due = self.deadline();
        let warning = self.warning().filter(|&at| Some(at) == due);
        if self.is_paused {
            Alarm::PauseIsOver
        } else if let Some((warning, end)) = warning.zip(self.end()) {
            self.warned = true;
            Alarm::Signal(Signal::Warn { seconds: whole_seconds(end - warning) })
        } else if self.question() == due {
            self.hurry = Hurry::Asked;
            Alarm::Signal(Signal::TellWhen { someone_waits: true })
        } else {
            Alarm::TimeIsUp
        }
    }

    /// Takes the lobby's answer.
    pub fn someone_waits(&mut self, waits: bool, now: Instant) -> Vec<Signal> {
        let sooner = (self.started + self.first_move).max(now + self.first_move / 4);
        match (self.hurry, waits) {
            (Hurry::Asked, true) if self.end().is_none_or(|usual| sooner < usual) => {
                self.hurry = Hurry::Until(sooner);
                let seconds = whole_seconds(sooner - now);
                vec![Signal::Warn { seconds }, Signal::TellWhen { someone_waits: false }]
            }
            (Hurry::Until(then), false) => {
                // Not at once, or someone who comes and goes could flood the table with warnings.
                self.hurry = Hurry::AskAt(then);
                vec![Signal::Reprieve]
            }
            _ => Vec::new(),
        }
    }

    /// The seconds that are left, if a warning has been given: whoever comes later needs it too.
    pub fn warned_of(&self, now: Instant) -> Option<u64> {
        let warned = self.warned || matches!(self.hurry, Hurry::Until(_));
        self.end().filter(|_| warned).map(|end| whole_seconds(end - now))
    }

    fn warning(&self) -> Option<Instant> {
        let limit =
            self.timing.limit.filter(|_| !self.warned && !matches!(self.hurry, Hurry::Until(_)))?;
        Some(self.started + limit - WARNING.min(limit / 2))
    }

    fn question(&self) -> Option<Instant> {
        if let Hurry::AskAt(time) = self.hurry { Some(time) } else { None }
    }

    fn end(&self) -> Option<Instant> {
        match self.hurry {
            Hurry::Until(sooner) => Some(sooner),
            _ => self.timing.limit.map(|limit| self.started + limit),
        }
    }
}
