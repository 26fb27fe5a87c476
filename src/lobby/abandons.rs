//! How much of strangers' time each address has wasted lately, and which are kept to themselves.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use crate::protocol::Subnet;

/// Even a start that is abandoned at once is a screenful for its victim.
const LEAST_COST: Duration = Duration::from_secs(5);
/// Three silent first moves, or twelve quick exits.
const LIMIT: Duration = Duration::from_secs(60);
/// How long a start counts for, and how long an address is then confined.
const MEMORY: Duration = Duration::from_secs(300);
/// With more than this, the oldest are forgotten early. It takes thousands of addresses.
const MAX_NOTES: usize = 1 << 16;

#[derive(Debug, Default)]
pub struct Abandons {
    /// Each start that still counts, oldest first, with its cost.
    notes: VecDeque<(Instant, Subnet, Duration)>,
    totals: HashMap<Subnet, Total>,
}

#[derive(Debug, Default)]
struct Total {
    cost: Duration,
    confined_until: Option<Instant>,
}

impl Abandons {
    /// Says whether the address is confined from now on.
    pub fn note(&mut self, subnet: Subnet, took: Duration, now: Instant) -> bool {
        while let Some(&(then, subnet, cost)) = self.notes.front()
            && (then + MEMORY <= now || self.notes.len() >= MAX_NOTES)
        {
            self.notes.pop_front();
            let total = self.totals.entry(subnet).or_default();
            total.cost -= cost;
            // A confinement lasts just as long as the note that began it.
            if total.cost.is_zero() {
                self.totals.remove(&subnet);
            }
        }
        let (cost, total) = (took.max(LEAST_COST), self.totals.entry(subnet).or_default());
        self.notes.push_back((now, subnet, cost));
        total.cost += cost;
        if total.cost >= LIMIT {
            total.confined_until = Some(now + MEMORY);
        }
        total.cost >= LIMIT
    }

    /// Until when the address is paired only with itself, if it is now.
    pub fn confinement(&self, subnet: Subnet, now: Instant) -> Option<Instant> {
        self.totals.get(&subnet)?.confined_until.filter(|&until| now < until)
    }
}
