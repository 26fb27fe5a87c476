//! The transposition table: a fixed-size cache of what searches have found.

use crate::rules::Shape;

/// The table has 2^19 entries of 16 bytes. That is 8 MiB, about what a search of one second fills.
/// A table eight times as large searches no deeper at the default think time.
const ENTRIES: usize = 1 << 19;

/// How an entry's score relates to the true one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Bound {
    #[default]
    Exact,
    AtLeast,
    AtMost,
}

/// What a search found out about one position. The solver uses only `key` and `score`.
#[derive(Clone, Copy, Debug, Default)]
pub struct CacheEntry {
    pub key: u64,
    pub score: i16,
    /// The spot of the best move, which a later search tries first.
    pub best: u16,
    /// How deeply the position was searched, in 32nds of a ply.
    pub depth: i16,
    pub bound: Bound,
}

/// A cache of positions that have been searched, so that one reached again by another order of
/// moves is not searched twice. Each search thread holds one for as long as it runs. It allocates
/// nothing until the first entry is stored. Keys include the board's shape, so one table serves
/// game after game without being cleared.
#[derive(Default)]
pub struct TranspositionTable(Vec<CacheEntry>);

impl TranspositionTable {
    pub(super) fn get(&self, key: u64) -> Option<CacheEntry> {
        self.0.get(key as usize % ENTRIES).copied().filter(|entry| entry.key == key)
    }

    /// Stores an entry, replacing whichever one was in its slot.
    pub(super) fn put(&mut self, entry: CacheEntry) {
        if self.0.is_empty() {
            self.0 = vec![CacheEntry::default(); ENTRIES];
        }
        self.0[entry.key as usize % ENTRIES] = entry;
    }
}

/// Returns a key for a `fact` of up to 40 bits about a board of this shape.
pub fn key(shape: Shape, fact: u64) -> u64 {
    let shape = u64::from_be_bytes([shape.columns(), shape.rows(), shape.line(), 0, 0, 0, 0, 0]);
    scramble(shape | fact)
}

/// Mixes the bits of a number. Each step can be undone, so two different numbers never give the
/// same result.
pub fn scramble(bits: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    (0..3).fold(bits, |bits, _| (bits ^ (bits >> 32)).wrapping_mul(ODD)).rotate_left(32)
}
