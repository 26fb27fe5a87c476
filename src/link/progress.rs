//! When to tell a person how far their review has got.

use std::time::{Duration, Instant};

use crate::protocol::{Event, StatedResult};

/// A review that is over sooner than this needs no word of its progress.
const FIRST_REPORT: Duration = Duration::from_secs(1);
/// The time between later reports, each of which is a line in the views that scroll.
const REPORT_INTERVAL: Duration = Duration::from_secs(2);

/// How far one review has got.
pub struct ReviewProgress {
    pub judged: usize,
    total: usize,
    /// The result that the game's record states, if it is from one.
    pub record: Option<StatedResult>,
    /// What the client was last told, if anything.
    reported: Option<usize>,
    pub next_report: Instant,
}

impl ReviewProgress {
    pub fn new(total: usize, record: Option<StatedResult>, now: Instant) -> ReviewProgress {
        ReviewProgress { judged: 0, total, record, reported: None, next_report: now + FIRST_REPORT }
    }

    /// Whether the client has been told that it can cancel the review. Lines that came before that,
    /// as from a pipe, wait for it instead.
    pub fn has_reported(&self) -> bool {
        self.reported.is_some()
    }

    pub fn schedule_next_report(&mut self, now: Instant) {
        self.next_report = now + REPORT_INTERVAL;
    }

    /// Returns a report, unless it would only repeat the last.
    pub fn take_news(&mut self) -> Option<Event> {
        let is_news = self.reported.replace(self.judged) != Some(self.judged);
        is_news.then_some(Event::ReviewProgress { judged: self.judged, total: self.total })
    }
}
