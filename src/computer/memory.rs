//! The transposition table: a fixed-size cache of what searches have found.

use crate::rules::Shape;

/// 2^19 entries of 16 bytes: 8 MiB, about what one search of a second fills.
const ENTRIES: usize = 1 << 19;

/// How an entry's score relates to the true one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Bound {
    #[default]
    Exact,
    AtLeast,
    AtMost,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    pub key: u64,
    pub score: i16,
    pub best: u16,
    pub depth: i16,
    pub bound: Bound,
}

/// Takes no room until something is put in it. Keys include the board's
/// shape, so one table serves game after game without clearing.
#[derive(Default)]
pub struct TranspositionTable(Vec<Entry>);

impl TranspositionTable {
    pub(super) fn get(&self, key: u64) -> Option<Entry> {
        self.0.get(key as usize % ENTRIES).copied().filter(|entry| entry.key == key)
    }

    pub(super) fn put(&mut self, entry: Entry) {
        if self.0.is_empty() {
            self.0 = vec![Entry::default(); ENTRIES];
        }
        self.0[entry.key as usize % ENTRIES] = entry;
    }
}

/// A key for a `fact` of up to 40 bits about a board of this shape.
pub fn key(shape: Shape, fact: u64) -> u64 {
    let shape = u64::from_be_bytes([shape.columns(), shape.rows(), shape.line(), 0, 0, 0, 0, 0]);
    scramble(shape | fact)
}

/// Each step can be undone, so two different numbers never come out the same.
pub fn scramble(bits: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    (0..3).fold(bits, |bits, _| (bits ^ (bits >> 32)).wrapping_mul(ODD)).rotate_left(32)
}
