//! Arithmetic on times that are handed in: rates, late deadlines, and seconds as people count them.

use std::time::{Duration, Instant};

use crate::protocol::Refusal;

/// Allows something `MOST` times within any `SECONDS`. It holds the latest times, newest first, and
/// takes no room for them until there is one.
#[derive(Debug, Default)]
pub struct RateLimit<const MOST: usize, const SECONDS: u64>(Option<Box<[Option<Instant>; MOST]>>);

impl<const MOST: usize, const SECONDS: u64> RateLimit<MOST, SECONDS> {
    pub const WINDOW: Duration = Duration::from_secs(SECONDS);

    /// How long it is until `more` would be allowed, unless they are now.
    pub fn wait_for(&self, more: usize, now: Instant) -> Option<Duration> {
        let blocking = self.0.as_ref()?[MOST - more]?;
        Some((blocking + Self::WINDOW).duration_since(now)).filter(|wait| !wait.is_zero())
    }

    pub fn note(&mut self, now: Instant) {
        let times = self.0.get_or_insert_with(|| Box::new([None; MOST]));
        times.rotate_right(1);
        times[0] = Some(now);
    }

    /// Counts one more, or refuses it if that would be over the rate.
    pub fn allow(&mut self, now: Instant) -> Result<(), Refusal> {
        if self.wait_for(1, now).is_some() {
            return Err(Refusal::TooFast);
        }
        self.note(now);
        Ok(())
    }
}

/// Lines that others have to see, such as chat.
pub type ChatRateLimit = RateLimit<5, 5>;

/// Rounded up, as people count time that is left.
pub fn whole_seconds(time: Duration) -> u64 {
    time.as_secs_f64().ceil() as u64
}

pub fn earliest(times: impl IntoIterator<Item = Option<Instant>>) -> Option<Instant> {
    times.into_iter().flatten().min()
}

/// Whether `deadline` comes before `other`, where `None` is never.
pub fn is_earlier(deadline: Option<Instant>, other: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| other.is_none_or(|other| deadline < other))
}

/// Puts a deadline off, once, if it is noticed late. That means that the process was paused, and
/// what was sent in time has yet to be read.
#[derive(Debug, Default)]
pub struct PauseGrace(Option<Instant>);

impl PauseGrace {
    const LATE: Duration = Duration::from_millis(500);
    const EXTRA: Duration = Duration::from_secs(1);

    pub fn apply(&self, due: Instant) -> Instant {
        self.0.map_or(due, |until| due.max(until))
    }

    /// Whether a deadline is to be met now.
    pub fn has_passed(&mut self, due: Instant, now: Instant) -> bool {
        if now > due + Self::LATE && self.0.is_none_or(|until| until < due) {
            self.0 = Some(now + Self::EXTRA);
        }
        self.apply(due) <= now
    }
}
