//! What the search knows of one free square.

use super::combination::{Combinations, Cross};
use super::pattern::Pattern;
use crate::rules::{ByPlayer, Player};

/// What a mark of either player would make on one free square. The default cell counts for nothing.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub crosses: ByPlayer<Cross>,
    pub combinations: ByPlayer<u16>,
    /// The numbers of its four lines, 16 bits each. An array would not stay in a register.
    lines: u64,
}

impl Cell {
    pub fn line(self, direction: usize) -> u16 {
        (self.lines >> (16 * direction)) as u16
    }

    /// Returns the cell with another line in that direction, which makes those patterns.
    #[inline(always)]
    pub fn with(
        mut self,
        direction: usize,
        line: u16,
        patterns: ByPlayer<Pattern>,
        combinations: &Combinations,
    ) -> Cell {
        self.lines ^= u64::from(self.line(direction) ^ line) << (16 * direction);
        for player in Player::BOTH {
            self.crosses[player] = self.crosses[player].with(direction, patterns[player]);
            self.combinations[player] = combinations.number(self.crosses[player]);
        }
        self
    }
}
