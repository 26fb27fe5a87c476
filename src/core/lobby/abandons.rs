//! How much of strangers' time each address has wasted lately, by abandoning the starts of games.
//!
//! An address that wastes too much is *confined*: for a while it is paired only with itself.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use crate::core::Subnet;

/// The least that a start costs. Even one that is abandoned at once is a screenful for its victim.
const LEAST_COST: Duration = Duration::from_secs(5);
/// The cost at which an address is confined: three silent first moves, or twelve quick exits.
const LIMIT: Duration = Duration::from_secs(60);
/// How long a start counts for, and how long an address is then confined. With `LIMIT`, it lets an
/// address waste a fifth of strangers' time at most.
const WINDOW: Duration = Duration::from_secs(300);
/// Beyond this many starts, the oldest are forgotten early. It takes thousands of addresses.
const MAX_STARTS: usize = 1 << 16;

/// The recent abandoned starts of every address.
#[derive(Debug, Default)]
pub struct Abandons {
    /// Oldest first.
    starts: VecDeque<AbandonedStart>,
    totals: HashMap<Subnet, WastedTime>,
}

#[derive(Debug)]
struct AbandonedStart {
    at: Instant,
    by: Subnet,
    cost: Duration,
}

#[derive(Debug, Default)]
struct WastedTime {
    cost: Duration,
    confined_until: Option<Instant>,
}

impl Abandons {
    /// Counts a start that `by` has abandoned. Returns whether that address is now confined.
    pub fn record(&mut self, by: Subnet, took: Duration, now: Instant) -> bool {
        self.forget_old_starts(now);
        let cost = took.max(LEAST_COST);
        self.starts.push_back(AbandonedStart { at: now, by, cost });
        let total = self.totals.entry(by).or_default();
        total.cost += cost;
        if total.cost >= LIMIT {
            total.confined_until = Some(now + WINDOW);
        }
        total.cost >= LIMIT
    }

    fn forget_old_starts(&mut self, now: Instant) {
        while let Some(&AbandonedStart { at, by, cost }) = self.starts.front()
            && (at + WINDOW <= now || self.starts.len() >= MAX_STARTS)
        {
            self.starts.pop_front();
            let total = self.totals.entry(by).or_default();
            total.cost -= cost;
            // A confinement lasts just as long as the start that began it, so it is over too.
            if total.cost.is_zero() {
                self.totals.remove(&by);
            }
        }
    }

    /// Until when the address is confined, if it is now.
    pub fn confinement(&self, subnet: Subnet, now: Instant) -> Option<Instant> {
        self.totals.get(&subnet)?.confined_until.filter(|&until| now < until)
    }
}
