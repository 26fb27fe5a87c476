//! Numbers the lines that can run through a free square, so that each can have weights of its own.

use std::sync::LazyLock;

use super::pattern::{self, Pattern};
use crate::rules::{ByPlayer, Player, Shape};

/// The number of a line with no mark in it, which counts for nothing.
pub const BARE: u16 = 0;
const PATTERNS: u16 = Pattern::ALL.len() as u16;
/// The lower bit of each of a square's neighbours.
const LOW_BITS: usize = usize::MAX / 3;

/// After [`BARE`] come the 144 pairs of the two players' patterns, by which a line is known on most boards.
/// Then come the 7,366 ways to fill a square's eight neighbours, for five in a row. Mirror images are one.
pub struct Lines {
    /// The index is the neighbours, as [`pattern::blocks`] describes them.
    numbers: Box<[u16; 1 << 16]>,
    /// For each line, the same with the two players' marks exchanged.
    pub opposites: Vec<u16>,
    /// For each line, the number of its pair of patterns.
    #[cfg_attr(not(feature = "tune"), expect(dead_code, reason = "only the tuner reads it"))]
    pub pairs: Vec<u16>,
}

impl Lines {
    /// Returns the one that the process has, which is built on first use.
    pub fn get() -> &'static Lines {
        static INSTANCE: LazyLock<Lines> = LazyLock::new(Lines::new);
        &INSTANCE
    }

    fn new() -> Lines {
        let exchanged = |bits: u16| (bits & 0x5555) << 1 | (bits >> 1) & 0x5555;
        let mirrored = |bits: u16| exchanged(bits.reverse_bits());
        // Beyond the edge of the board there is only more edge.
        let ends_at_the_edge = |bits: u16| {
            (4..7).all(|place| bits >> (2 * place) & 3 != 3 || bits >> (2 * place + 2) & 3 == 3)
        };
        let is_listed = |&bits: &u16| {
            bits <= mirrored(bits)
                && has_mark(bits.into())
                && ends_at_the_edge(bits)
                && ends_at_the_edge(mirrored(bits))
        };
        let listed: Vec<u16> = (0..=u16::MAX).filter(is_listed).collect();
        let mut numbers = Box::new([BARE; 1 << 16]);
        for (number, &bits) in (1 + PATTERNS * PATTERNS..).zip(&listed) {
            numbers[usize::from(bits)] = number;
            numbers[usize::from(mirrored(bits))] = number;
        }
        let opposite_pairs =
            (0..PATTERNS * PATTERNS).map(|pair| 1 + pair % PATTERNS * PATTERNS + pair / PATTERNS);
        let opposites = listed.iter().map(|&bits| numbers[usize::from(exchanged(bits))]);
        let patterns = pattern::table(Shape::GOMOKU);
        let pairs = listed.iter().map(|&bits| pair(patterns[usize::from(bits)]));
        Lines {
            opposites: [BARE].into_iter().chain(opposite_pairs).chain(opposites).collect(),
            pairs: (BARE..=PATTERNS * PATTERNS).chain(pairs).collect(),
            numbers,
        }
    }

    /// Returns the number of a square's line, from the `neighbours` that bear on its `patterns`.
    #[inline(always)]
    pub fn number(&self, shape: Shape, neighbours: usize, patterns: ByPlayer<Pattern>) -> u16 {
        let best = patterns[Player::One].max(patterns[Player::Two]);
        match shape.line() {
            // The exact rule looks one square further to each side.
            5 => self.numbers[neighbours >> (2 * usize::from(shape.is_exact())) & 0xffff],
            // The weights are fitted to five in a row, where a line with less than a two is bare.
            _ if has_mark(neighbours) && best >= Pattern::ClosedTwo => pair(patterns),
            _ => BARE,
        }
    }
}

fn has_mark(neighbours: usize) -> bool {
    (neighbours ^ neighbours >> 1) & LOW_BITS != 0
}

fn pair(patterns: ByPlayer<Pattern>) -> u16 {
    1 + patterns[Player::One] as u16 * PATTERNS + patterns[Player::Two] as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_counts_once_a_mark_on_it_gives_someone_a_two() {
        let counts = |shape: &str, marks: u32| {
            let shape = shape.parse().unwrap();
            // Player 1's marks are next to the square, on one side.
            let neighbours = ((LOW_BITS << 1) % 4usize.pow(marks)) << (2 * pattern::reach(shape));
            Lines::get().number(shape, neighbours, pattern::table(shape)[neighbours]) != BARE
        };
        for (shape, least) in [("7x7x4", 1), ("15x15", 1), ("gomoku-exact", 1), ("19x19x6", 2)] {
            assert!(!counts(shape, least - 1) && counts(shape, least), "{shape}");
        }
    }
}
