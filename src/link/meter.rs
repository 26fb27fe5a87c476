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
    /// What the present step is working for.
    work: Work,
}

/// The cause of a step, which decides who pays for its time.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Work {
    /// Updates from others, or nothing at all.
    #[default]
    NotOwn,
    OwnMove,
    /// Any other input, and all that it calls for: a frame, a review, or a new view's state.
    OwnInput,
}

impl WorkMeter {
    pub fn on_input(&mut self) {
        self.work = Work::OwnInput;
    }

    /// The input has turned out to be a legal move.
    pub fn on_move(&mut self) {
        self.work = Work::OwnMove;
    }

    /// Returns what is to be charged for the step, if anything. Its `time` is asked for only if the
    /// step was the connection's own, and is `None` if that is free.
    pub fn end_step(
        &mut self,
        owes_frame: bool,
        time: impl FnOnce() -> Option<Duration>,
    ) -> Option<Duration> {
        let work = self.work;
        // A frame may be drawn some steps after the key that called for it.
        if !(work == Work::OwnInput && owes_frame) {
            self.work = Work::NotOwn;
        }
        if work == Work::NotOwn {
            return None;
        }
        let cost = time()?.min(MAX_STEP) + STEP_OVERHEAD;
        if work == Work::OwnMove {
            self.credit = MAX_CREDIT.min(self.credit + cost);
            return None;
        }
        let owed = cost.saturating_sub(self.credit);
        self.credit = self.credit.saturating_sub(cost);
        (!owed.is_zero()).then_some(owed)
    }
}
