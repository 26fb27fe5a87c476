//! What the four lines through each free square add up to, and the totals of that over the board.

use super::bitboard::{SPOTS, Spot};

/// How many features a square has, for each player.
pub const FEATURES: usize = 16;
/// A feature is a whole number of parts, of which this many make 1.
pub const FEATURE_SCALE: f32 = 128.0;
/// A feature is cut to between 0 and this. So the squares that one move changes, at most 41, cannot
/// change a total by more than an `i16` holds.
pub const MAX_FEATURE: i16 = 767;

/// A number for each of Player 1's features, and then for each of Player 2's. It fills a cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Row(pub [i16; 2 * FEATURES]);

impl Row {
    #[inline(always)]
    fn replace(&mut self, old: Row, new: Row) {
        for lane in 0..2 * FEATURES {
            self.0[lane] += new.0[lane] - old.0[lane];
        }
    }
}

pub type Totals = [i32; 2 * FEATURES];

/// A move has changed one of the lines through a free square. `lines.rs` gives the numbers.
#[derive(Clone, Copy)]
pub struct LineChange {
    pub spot: u16,
    pub old: u16,
    pub new: u16,
}

/// The features of one position. They may be some moves behind it, since many positions are settled without
/// an evaluation.
pub struct Features<'a> {
    /// What each line adds to its square.
    rows: &'a [Row],
    /// For each square, the sum of its four rows. Those of taken squares are stale.
    sums: Box<[Row; SPOTS]>,
    /// The totals on the empty board, and after each move that has been applied.
    totals: Vec<Totals>,
}

impl Features<'_> {
    pub fn new(rows: &[Row]) -> Features<'_> {
        Features { rows, sums: Box::new([Row::default(); SPOTS]), totals: vec![Totals::default()] }
    }

    pub fn moves_applied(&self) -> usize {
        self.totals.len() - 1
    }

    pub fn totals(&self) -> &Totals {
        &self.totals[self.moves_applied()]
    }

    /// Returns the sum of a free square's features, each multiplied by its weight.
    #[inline(always)]
    pub fn weigh(&self, spot: Spot, weights: &Row) -> i32 {
        let mut total = 0;
        for (&sum, &weight) in self.sums[spot % SPOTS].0.iter().zip(&weights.0) {
            total += i32::from(sum.clamp(0, MAX_FEATURE)) * i32::from(weight);
        }
        total
    }

    /// Returns the features of a free square.
    #[inline(always)]
    fn of(&self, spot: Spot) -> Row {
        let mut row = self.sums[spot % SPOTS];
        for feature in &mut row.0 {
            *feature = (*feature).clamp(0, MAX_FEATURE);
        }
        row
    }

    /// Applies the move that has `taken` that square.
    #[inline(always)]
    pub fn apply(&mut self, taken: Spot, changes: impl Iterator<Item = LineChange>) {
        let mut gain = Row::default();
        gain.replace(self.of(taken), Row::default());
        for LineChange { spot, old, new } in changes {
            let before = self.of(spot.into());
            self.replace(spot, old, new);
            gain.replace(before, self.of(spot.into()));
        }
        let mut totals = *self.totals();
        for (total, gain) in totals.iter_mut().zip(&gain.0) {
            *total += i32::from(*gain);
        }
        self.totals.push(totals);
    }

    /// Takes back the last move that was applied.
    #[inline(always)]
    pub fn revert(&mut self, changes: impl Iterator<Item = LineChange>) {
        for LineChange { spot, old, new } in changes {
            self.replace(spot, new, old);
        }
        self.totals.pop();
    }

    #[inline(always)]
    fn replace(&mut self, spot: u16, old: u16, new: u16) {
        self.sums[usize::from(spot) % SPOTS]
            .replace(self.rows[usize::from(old)], self.rows[usize::from(new)]);
    }
}
