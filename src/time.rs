//! Arithmetic on times that are handed in: rate limits, deadlines, and seconds as people count them.

use std::time::{Duration, Instant};

use crate::protocol::Refusal;

/// A sliding-window rate limit, which allows something `MOST` times within any `SECONDS`.
#[derive(Debug, Default)]
pub struct RateLimit<const MOST: usize, const SECONDS: u64> {
    /// The latest times, newest first. Most limits are never used, and then take no room for these.
    times: Option<Box<[Option<Instant>; MOST]>>,
}

/// For chat, and for anything else that one client can make others read, such as a change of name.
/// Five lines in five seconds is faster than people type.
pub type ChatRateLimit = RateLimit<5, 5>;

impl<const MOST: usize, const SECONDS: u64> RateLimit<MOST, SECONDS> {
    pub const WINDOW: Duration = Duration::from_secs(SECONDS);

    /// How long it is until `count` more would be allowed, or `None` if they are now.
    pub fn wait_for(&self, count: usize, now: Instant) -> Option<Duration> {
        let blocking = self.times.as_ref()?[MOST - count]?;
        let wait = (blocking + Self::WINDOW).duration_since(now);
        (!wait.is_zero()).then_some(wait)
    }

    /// Counts one more, whether or not that is over the rate.
    pub fn record(&mut self, now: Instant) {
        let times = self.times.get_or_insert_with(|| Box::new([None; MOST]));
        times.rotate_right(1);
        times[0] = Some(now);
    }

    /// Counts one more, or refuses it if that would be over the rate.
    pub fn allow(&mut self, now: Instant) -> Result<(), Refusal> {
        if self.wait_for(1, now).is_some() {
            return Err(Refusal::TooFast);
        }
        self.record(now);
        Ok(())
    }
}

/// Seconds rounded up, as people count time that is left.
pub fn whole_seconds(time: Duration) -> u64 {
    time.as_secs_f64().ceil() as u64
}

/// The first of some deadlines, where `None` is never.
pub fn earliest(deadlines: impl IntoIterator<Item = Option<Instant>>) -> Option<Instant> {
    deadlines.into_iter().flatten().min()
}

/// Whether `deadline` comes before `other`, where `None` is never.
pub fn is_earlier(deadline: Option<Instant>, other: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| other.is_none_or(|other| deadline < other))
}

/// Postpones a deadline once, if it is noticed late. Being late means that the process was paused,
/// so a move that was sent in time may not have been read yet. Each table and client holds one.
#[derive(Debug, Default)]
pub struct PauseGrace {
    until: Option<Instant>,
}

impl PauseGrace {
    /// Far later than a busy server ever is.
    const LATE: Duration = Duration::from_millis(500);
    /// Long enough to read what every client has sent during the pause.
    const EXTRA: Duration = Duration::from_secs(1);

    /// The deadline to wait for, in place of `due`.
    pub fn apply(&self, due: Instant) -> Instant {
        self.until.map_or(due, |until| due.max(until))
    }

    /// Whether the deadline is to be met now. If it is being noticed late, it is postponed instead.
    pub fn has_passed(&mut self, due: Instant, now: Instant) -> bool {
        if now > due + Self::LATE && self.until.is_none_or(|until| until < due) {
            self.until = Some(now + Self::EXTRA);
        }
        self.apply(due) <= now
    }
}
