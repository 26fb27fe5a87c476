//! The clock of a game: the time for each move, the warning before it runs out, and any pause.

use std::time::{Duration, Instant};

use crate::rules::Player;
use crate::time::{earliest, whole_seconds};

/// How long before the end of a turn the player is warned: time to look back at the window and
/// move. A shorter turn is warned of at its half.
const WARNING: Duration = Duration::from_secs(15);
/// The most that a first move gets while a third person is waiting for a game. It leaves a newcomer
/// time to read the greeting.
const FIRST_MOVE: Duration = Duration::from_secs(60);
/// The same for a client that has sent nothing at all, and may well be no player.
const FIRST_MOVE_IN_SILENCE: Duration = Duration::from_secs(20);

/// How the games at a table are timed.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The time for a move.
    pub limit: Option<Duration>,
    /// Whether the players came from a queue, where others may be waiting.
    pub is_public: bool,
    /// The pause before a turn, for `--pace`.
    pub pace: Duration,
}

/// Times the turns of one game.
#[derive(Debug)]
pub struct Clock {
    timing: Timing,
    game_started: Instant,
    /// When this turn started, or during a pause when it will.
    turn_started: Instant,
    is_paused: bool,
    is_stopped: bool,
    has_warned: bool,
    /// What this turn is cut to, if it is a first move and someone is waiting.
    first_move_limit: Duration,
    hurry: Hurry,
}

/// Whether this turn is being cut short, for the sake of someone who is waiting for a game.
#[derive(Clone, Copy, Debug)]
enum Hurry {
    /// It is not a first move at a public table.
    Never,
    /// The lobby will be asked then whether anyone is waiting. Most turns are over sooner.
    AskAt(Instant),
    /// The lobby will say when someone is.
    Asked,
    /// Someone is, and the turn ends then.
    Until(Instant),
}

/// What a clock needs its game to pass on.
#[derive(Debug, PartialEq, Eq)]
pub enum ClockNotice {
    /// Tell everyone how long the player has left.
    Warn { seconds: u64 },
    /// Tell everyone that the last warning no longer holds.
    Reprieve,
    /// Ask the lobby to say when someone is, or is not, waiting.
    WatchQueue { someone_waits: bool },
}

/// What a deadline that has passed was for.
pub enum ClockTimeout {
    PauseIsOver,
    Notice(ClockNotice),
    TooLateToWarn,
    TimeIsUp,
}

impl Clock {
    pub fn new(timing: Timing, now: Instant) -> Clock {
        Clock {
            timing,
            game_started: now,
            turn_started: now,
            is_paused: false,
            is_stopped: false,
            has_warned: false,
            first_move_limit: FIRST_MOVE_IN_SILENCE,
            hurry: Hurry::Never,
        }
    }

    pub fn start_turn(&mut self, is_first_move: bool, now: Instant) {
        *self = Clock { game_started: self.game_started, ..Clock::new(self.timing, now) };
        // Between friends, a first move keeps nobody else waiting.
        self.is_stopped = is_first_move && !self.timing.is_public;
        if is_first_move && self.timing.is_public {
            self.ask_later();
        }
    }

    /// Postpones the next turn, if there is a pace to keep. Returns whether it has.
    pub fn pause(&mut self, now: Instant) -> bool {
        self.start_turn(false, now + self.timing.pace);
        self.is_paused = !self.timing.pace.is_zero();
        self.is_paused
    }

    /// Counts that much of this turn as if it had not passed.
    pub fn stop_for(&mut self, time: Duration) {
        self.turn_started += time;
    }

    pub fn turn_started(&self) -> Instant {
        self.turn_started
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub fn deadline(&self) -> Option<Instant> {
        let pause_ends = self.is_paused.then_some(self.turn_started);
        earliest([pause_ends, self.warn_at(), self.ask_at(), self.turn_ends()])
    }

    /// Call this when the deadline has passed.
    pub fn on_timeout(&mut self, now: Instant) -> ClockTimeout {
        let due = self.deadline();
        if self.is_paused {
            ClockTimeout::PauseIsOver
        } else if let (Some(warn_at), Some(end)) = (self.warn_at(), self.turn_ends())
            && Some(warn_at) == due
        {
            self.has_warned = true;
            // This may be noticed late, as after the process was stopped.
            match whole_seconds(end - now) {
                0 => ClockTimeout::TooLateToWarn,
                seconds => ClockTimeout::Notice(ClockNotice::Warn { seconds }),
            }
        } else if self.ask_at() == due {
            self.hurry = Hurry::Asked;
            ClockTimeout::Notice(ClockNotice::WatchQueue { someone_waits: true })
        } else {
            ClockTimeout::TimeIsUp
        }
    }

    /// The player to move has sent something, so a first move gets its longer limit.
    pub fn on_player_spoke(&mut self) -> Option<ClockNotice> {
        if matches!(self.hurry, Hurry::Never) || self.first_move_limit == FIRST_MOVE {
            return None;
        }
        let was_hurried = self.is_hurried();
        self.first_move_limit = FIRST_MOVE;
        self.ask_later();
        was_hurried.then_some(ClockNotice::Reprieve)
    }

    /// Takes the lobby's word on whether someone is waiting.
    pub fn on_queue_change(&mut self, someone_waits: bool, now: Instant) -> Vec<ClockNotice> {
        // However late someone comes, the player gets a quarter of the limit as notice.
        let limit = self.first_move_limit;
        let sooner = (self.turn_started + limit).max(now + limit / 4);
        match self.hurry {
            Hurry::Asked
                if someone_waits && self.turn_ends().is_none_or(|usual| sooner < usual) =>
            {
                self.hurry = Hurry::Until(sooner);
                vec![
                    ClockNotice::Warn { seconds: whole_seconds(sooner - now) },
                    ClockNotice::WatchQueue { someone_waits: false },
                ]
            }
            Hurry::Until(then) if !someone_waits => {
                // Asking again at once would let someone who comes and goes flood the table with
                // warnings.
                self.hurry = Hurry::AskAt(then);
                vec![ClockNotice::Reprieve]
            }
            _ => Vec::new(),
        }
    }

    /// The seconds that are left, if a warning has been given. Whoever arrives later needs it too.
    pub fn warned_of(&self, now: Instant) -> Option<u64> {
        let end = self.turn_ends()?;
        ((self.has_warned || self.is_hurried()) && now < end).then(|| whole_seconds(end - now))
    }

    /// How long `player` has kept the other waiting, in a game in which they have not both moved.
    pub fn time_taken(&self, player: Player, to_move: Player, now: Instant) -> Duration {
        match player {
            Player::One if to_move == player => now - self.game_started,
            Player::One => self.turn_started - self.game_started,
            Player::Two if to_move == player => now - self.turn_started,
            Player::Two => Duration::ZERO,
        }
    }

    fn ask_later(&mut self) {
        self.hurry = Hurry::AskAt(self.warning_for(self.first_move_limit));
    }

    fn is_hurried(&self) -> bool {
        matches!(self.hurry, Hurry::Until(_))
    }

    /// When a warning is due, for a turn that lasts for `limit`.
    fn warning_for(&self, limit: Duration) -> Instant {
        self.turn_started + limit - WARNING.min(limit / 2)
    }

    fn limit(&self) -> Option<Duration> {
        self.timing.limit.filter(|_| !self.is_stopped)
    }

    fn warn_at(&self) -> Option<Instant> {
        let limit = self.limit()?;
        (!self.has_warned && !self.is_hurried()).then(|| self.warning_for(limit))
    }

    fn ask_at(&self) -> Option<Instant> {
        if let Hurry::AskAt(time) = self.hurry { Some(time) } else { None }
    }

    pub fn turn_ends(&self) -> Option<Instant> {
        match self.hurry {
            Hurry::Until(sooner) => Some(sooner),
            _ => self.limit().map(|limit| self.turn_started + limit),
        }
    }
}
