//! One player's four patterns on a square, and the number of that combination in any order.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::pattern::{Pattern, Threat};

/// The patterns on a square's four lines, four bits each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cross(u16);

impl Cross {
    pub fn along(self, direction: usize) -> Pattern {
        let index = usize::from(self.0 >> (4 * direction) & 0xf);
        Pattern::ALL.get(index).copied().unwrap_or(Pattern::Dead)
    }

    pub fn with(self, direction: usize, pattern: Pattern) -> Cross {
        Cross(self.0 & !(0xf << (4 * direction)) | (pattern as u16) << (4 * direction))
    }

    fn sorted(self) -> [Pattern; 4] {
        let mut patterns = [0, 1, 2, 3].map(|direction| self.along(direction));
        patterns.sort();
        patterns
    }
}

/// The numbering of the 1,365 ways to choose four of the twelve patterns, with repeats. The process
/// has one, which is built on first use.
pub struct Combinations {
    /// The combinations in the order of their numbers, each with its worst pattern first. Number 0
    /// is four dead patterns.
    pub all: Vec<[Pattern; 4]>,
    /// The threat that each combination makes.
    threats: Vec<Threat>,
    numbers: Box<[u16; 1 << 16]>,
}

impl Combinations {
    pub fn get() -> &'static Combinations {
        static INSTANCE: LazyLock<Combinations> = LazyLock::new(|| {
            let sorted: Vec<_> = (0..=u16::MAX).map(|bits| Cross(bits).sorted()).collect();
            let all = Vec::from_iter(BTreeSet::from_iter(sorted.clone()));
            let number = |patterns| all.partition_point(|other| other < patterns) as u16;
            let numbers = sorted.iter().map(number).collect::<Vec<_>>().try_into();
            let threats = all.iter().copied().map(Threat::of).collect();
            Combinations { numbers: numbers.expect("there is one for each cross"), all, threats }
        });
        &INSTANCE
    }

    pub fn number(&self, cross: Cross) -> u16 {
        self.numbers[usize::from(cross.0)]
    }

    pub fn threat(&self, number: usize) -> Threat {
        self.threats[number]
    }
}
