//! The pairings that wait for an entrant to come back, while the rounds go on without them.

use std::collections::{BTreeMap, BTreeSet};

use super::pairing::Pairing;

/// Two entrants, the lower index first.
type Pair = [usize; 2];

/// The round robin holds it. Since nobody else waits meanwhile, entrants that crash in different
/// rounds are all waited for at once.
#[derive(Debug, Default)]
pub struct Postponed {
    pairings: BTreeMap<Pair, Pairing>,
    /// Those that can be played as soon as both entrants are free.
    due: BTreeSet<Pair>,
}

impl Postponed {
    pub fn is_empty(&self) -> bool {
        self.pairings.is_empty()
    }

    pub fn add(&mut self, pairing: Pairing) {
        let [one, other] = pairing.seats().0;
        self.pairings.insert(pair(one, other), pairing);
    }

    pub fn remove(&mut self, one: usize, other: usize) -> Option<Pairing> {
        self.due.remove(&pair(one, other));
        self.pairings.remove(&pair(one, other))
    }

    /// Has the pairing of those two played when they are free, if it has been postponed.
    pub fn make_due(&mut self, one: usize, other: usize) {
        if self.pairings.contains_key(&pair(one, other)) {
            self.due.insert(pair(one, other));
        }
    }

    /// Moves the pairings that are due into `playing`, as far as their entrants are free.
    pub fn resume_into(&mut self, playing: &mut Vec<Pairing>) {
        if self.due.is_empty() {
            return;
        }
        let mut busy: BTreeSet<usize> =
            playing.iter().flat_map(|pairing| pairing.seats().0).collect();
        self.due.retain(|pair| {
            let must_wait = pair.iter().any(|entrant| busy.contains(entrant));
            if !must_wait {
                busy.extend(pair);
                playing.extend(self.pairings.remove(pair));
            }
            must_wait
        });
    }
}

fn pair(one: usize, other: usize) -> Pair {
    [one.min(other), one.max(other)]
}
