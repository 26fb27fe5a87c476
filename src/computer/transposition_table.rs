//! The transposition table: a fixed-size cache of what searches have found.

use crate::rules::Shape;

/// The usual size of a table is about what a search of one second fills.
/// A table eight times as large searches no deeper at the default think time.
const USUAL_BYTES: usize = 8 << 20;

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
/// moves is not searched twice. It allocates nothing until the first entry is stored. Keys include
/// the board's shape, so one table serves game after game without being cleared.
pub struct TranspositionTable {
    entries: Vec<CacheEntry>,
    /// One less than the number of entries, which is a power of two.
    mask: usize,
}

impl Default for TranspositionTable {
    fn default() -> TranspositionTable {
        TranspositionTable::within(USUAL_BYTES)
    }
}

impl TranspositionTable {
    /// Returns the largest table that takes no more than that many bytes.
    pub fn within(bytes: usize) -> TranspositionTable {
        let entries = (bytes / size_of::<CacheEntry>()).max(1);
        TranspositionTable { entries: Vec::new(), mask: (1 << entries.ilog2()) - 1 }
    }

    pub(super) fn get(&self, key: u64) -> Option<CacheEntry> {
        self.entries.get(key as usize & self.mask).copied().filter(|entry| entry.key == key)
    }

    /// Stores an entry, replacing whichever one was in its slot.
    pub(super) fn put(&mut self, entry: CacheEntry) {
        if self.entries.is_empty() {
            self.entries = vec![CacheEntry::default(); self.mask + 1];
        }
        self.entries[entry.key as usize & self.mask] = entry;
    }
}

/// Returns a key for a `fact` of up to 40 bits about a board of this shape.
pub fn key(shape: Shape, fact: u64) -> u64 {
    let shape = u64::from_be_bytes([
        shape.columns(),
        shape.rows(),
        shape.line() + 8 * u8::from(shape.is_exact()),
        0,
        0,
        0,
        0,
        0,
    ]);
    scramble(shape | fact)
}

/// Mixes the bits of a number. Each step can be undone, so two different numbers never give the
/// same result.
pub fn scramble(bits: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    (0..3).fold(bits, |bits, _| (bits ^ (bits >> 32)).wrapping_mul(ODD)).rotate_left(32)
}
