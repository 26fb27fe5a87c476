//! Works out what a connection's work costs its address. The core's `Ledger` keeps the accounts.

use std::time::Duration;

/// What a step costs beyond the part that is timed: about one read, one write and a wake-up.
const STEP_OVERHEAD: Duration = Duration::from_micros(10);
/// A step that seems longer than this was interrupted, as when the process is paused.
const MAX_STEP: Duration = Duration::from_millis(20);
/// The most that a connection's moves can earn it. It covers the lines between two games.
const MAX_CREDIT: Duration = Duration::from_millis(1);

/// Works out what one connection's address owes for each step. The connection's `Link` holds it.
#[derive(Default)]
pub struct WorkMeter {
    /// Each move pays for as much other work as it took itself. So however fast a bot plays, the
    /// `y` between its games costs its address nothing.
    credit: Duration,
}

impl WorkMeter {
    /// Takes the time of a step, and returns what is to be charged for it, if anything.
    pub fn record(&mut self, time: Duration, was_a_move: bool) -> Option<Duration> {
        let cost = time.min(MAX_STEP) + STEP_OVERHEAD;
        if was_a_move {
            self.credit = MAX_CREDIT.min(self.credit + cost);
            return None;
        }
        let owed = cost.saturating_sub(self.credit);
        self.credit = self.credit.saturating_sub(cost);
        (!owed.is_zero()).then_some(owed)
    }
}
