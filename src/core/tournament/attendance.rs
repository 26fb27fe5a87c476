//! Which entrants are away just now, how long they are waited for, and who may come back as them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::{Duration, Instant};

use super::entrants::Entrants;
use crate::core::Subnet;
use crate::protocol::{Name, Refusal};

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

/// The entrants' comings and goings. Each is known by its index.
#[derive(Debug, Default)]
pub struct Attendance {
    /// Only an entrant that has named itself can come back.
    passes: HashMap<usize, Pass>,
    /// Those who have dropped, and when each will be withdrawn. One that had finished never is.
    away: BTreeMap<usize, Option<Instant>>,
}

#[derive(Debug)]
struct Pass {
    sent: Credentials,
    /// The same with the name that tells it from a namesake: `ann-2` as it is ranked, or else `ann-1`.
    numbered: Credentials,
    /// How much longer it would be waited for, if it dropped now.
    grace: Duration,
}

impl Attendance {
    pub fn admit(&mut self, entrant: usize, sent: Credentials, ranked_as: &Name, grace: Duration) {
        let numbered = Credentials { name: ranked_as.folded(), subnet: sent.subnet };
        self.passes.insert(entrant, Pass { sent, numbered, grace });
    }

    /// Call this once all are admitted. It gives the first of any namesakes its own numbered name.
    pub fn number_namesakes(&mut self, entrants: &Entrants) {
        let renamed = self.passes.values().filter(|pass| pass.sent != pass.numbered);
        let shared: HashSet<Credentials> = renamed.map(|pass| pass.sent.clone()).collect();
        for (&entrant, pass) in &mut self.passes {
            if shared.contains(&pass.numbered) {
                pass.numbered.name = entrants.name(entrant).numbered(1).folded();
            }
        }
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
            .is_some_and(|pass| [&pass.sent, &pass.numbered].contains(&credentials))
    }

    /// The entrant that a connection with these credentials is, if any. Of namesakes at one address, it
    /// is the only one that is away. Any other choice would be a guess at whose games these are.
    pub fn find(&self, credentials: &Credentials) -> Result<Option<usize>, Refusal> {
        let fitting =
            self.passes.keys().copied().filter(|&entrant| self.accepts(entrant, credentials));
        let (away, present): (Vec<usize>, Vec<usize>) =
            fitting.partition(|&entrant| self.is_away(entrant));
        match (&away[..], &present[..]) {
            ([], []) => Ok(None),
            ([only], _) | ([], [only]) => Ok(Some(*only)),
            _ => Err(Refusal::Namesakes),
        }
    }

    /// Whether someone who is away might come back from that address.
    pub fn expects_someone_from(&self, subnet: Subnet) -> bool {
        self.away
            .keys()
            .any(|entrant| self.passes[entrant].sent.subnet.is_none_or(|own| own == subnet))
    }
}
