//! Which entrants are away just now, how long they are waited for, and who may come back as them.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use crate::core::Subnet;
use crate::protocol::Name;

/// Who a connection says that it is. Two that are equal are taken for the same entrant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Credentials {
    /// In lower case.
    name: String,
    /// `None` if a key has proved the name, which holds from any address.
    subnet: Option<Subnet>,
}

impl Credentials {
    pub fn new(name: &Name, has_key: bool, subnet: Subnet) -> Credentials {
        Credentials { name: name.folded(), subnet: (!has_key).then_some(subnet) }
    }

    pub fn has_key(&self) -> bool {
        self.subnet.is_none()
    }
}

/// The entrants' comings and goings. The round robin holds it, and knows each by its index.
#[derive(Debug, Default)]
pub struct Attendance {
    /// Only an entrant that has named itself can come back.
    passes: HashMap<usize, Pass>,
    /// Those who have dropped, and when each will be withdrawn. One that had finished never is.
    away: BTreeMap<usize, Option<Instant>>,
}

#[derive(Debug)]
struct Pass {
    /// What the entrant sent, and the same with the name that it is ranked under, such as `ann-2`.
    sent: Credentials,
    ranked: Credentials,
    /// How much longer it would be waited for, if it dropped now.
    grace: Duration,
}

impl Attendance {
    pub fn admit(&mut self, entrant: usize, sent: Credentials, ranked_as: &Name, grace: Duration) {
        let ranked = Credentials { name: ranked_as.folded(), subnet: sent.subnet };
        self.passes.insert(entrant, Pass { sent, ranked, grace });
    }

    /// Marks an entrant as away, if it can come back. Returns how long it will be waited for.
    pub fn on_drop(&mut self, entrant: usize, now: Instant) -> Option<Duration> {
        let grace = self.passes.get(&entrant)?.grace;
        if grace.is_zero() {
            return None;
        }
        self.away.insert(entrant, Some(now + grace));
        Some(grace)
    }

    /// Marks an entrant that has played all its games as away. Nobody waits for it.
    pub fn on_drop_after_finishing(&mut self, entrant: usize) {
        if self.passes.contains_key(&entrant) {
            self.away.insert(entrant, None);
        }
    }

    pub fn on_return(&mut self, entrant: usize, now: Instant) {
        if let (Some(Some(until)), Some(pass)) =
            (self.away.remove(&entrant), self.passes.get_mut(&entrant))
        {
            pass.grace = until - now;
        }
    }

    /// Nobody can come back as this entrant any more.
    pub fn forget(&mut self, entrant: usize) {
        self.passes.remove(&entrant);
        self.away.remove(&entrant);
    }

    pub fn is_away(&self, entrant: usize) -> bool {
        self.away.contains_key(&entrant)
    }

    /// Each entrant that is being waited for, and when it will be withdrawn.
    pub fn absences(&self) -> impl Iterator<Item = (usize, Instant)> {
        self.away.iter().filter_map(|(&entrant, &until)| Some((entrant, until?)))
    }

    pub fn accepts(&self, entrant: usize, credentials: &Credentials) -> bool {
        self.passes
            .get(&entrant)
            .is_some_and(|pass| [&pass.sent, &pass.ranked].contains(&credentials))
    }

    /// The entrant that a connection with these credentials may be. Of two who sent one name, it is
    /// one that is away, and then the one that is ranked under that name.
    pub fn find(&self, credentials: &Credentials) -> Option<usize> {
        let fitting =
            self.passes.keys().copied().filter(|&entrant| self.accepts(entrant, credentials));
        fitting.min_by_key(|&entrant| {
            (!self.is_away(entrant), self.passes[&entrant].ranked != *credentials, entrant)
        })
    }

    /// Whether someone who is away might come back from that address.
    pub fn expects_someone_from(&self, subnet: Subnet) -> bool {
        self.away
            .keys()
            .any(|entrant| self.passes[entrant].sent.subnet.is_none_or(|own| own == subnet))
    }
}
