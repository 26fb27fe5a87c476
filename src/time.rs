//! Arithmetic on times that are handed in: deadlines, and seconds as people count them.

use std::time::{Duration, Instant};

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
/// so a move that was sent in time may not have been read yet.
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
