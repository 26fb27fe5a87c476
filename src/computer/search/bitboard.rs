//! The marks as bits, so that a line or a neighbourhood is a few shifts away.

use super::combination::Cross;
use super::pattern::{self, Pattern, blocks};
use crate::rules::{ByPlayer, Player, Shape, Square};

/// The board sits in a margin of squares that are never free, so that walking a line needs no test
/// for the edge.
const MARGIN: usize = Shape::MAX_LINE - 1;
/// The side of the padded grid. At this size a row is one `u32` of a [`SpotSet`], and any line is
/// one `u64`.
pub const SIDE: usize = u32::BITS as usize;
/// Every spot is less than this. Indexing with `% SPOTS` or `% SIDE` only spares a bounds check.
pub const SPOTS: usize = SIDE * SIDE;
/// The difference between neighbouring spots in each direction: across, down, and the two
/// diagonals.
const STEPS: [isize; 4] = [1, SIDE as isize, SIDE as isize + 1, 1 - SIDE as isize];
/// The lower bit of each square of a line.
const LOW_BITS: u64 = u64::MAX / 3;

/// A square as an index into the padded grid of `SIDE` by `SIDE`.
pub type Spot = usize;
type SpotSet = [u32; SIDE];

pub fn spot_of(square: Square) -> Spot {
    (usize::from(square.row) + MARGIN) * SIDE + usize::from(square.column) + MARGIN
}

pub fn square_of(spot: Spot) -> Square {
    Square { row: (spot / SIDE - MARGIN) as u8, column: (spot % SIDE - MARGIN) as u8 }
}

/// Where the marks are, as bits. It is updated with every move.
#[derive(Clone)]
pub struct Bitboard {
    /// For each direction, every line, as [`blocks`] describes it.
    lines: [[u64; 2 * SIDE]; 4],
    free: SpotSet,
    /// The squares within two steps of a mark that stays for the whole search.
    near: SpotSet,
    rows: usize,
    /// How many bits to one side of a square belong to squares that bear on its patterns.
    reach: usize,
    /// The table that [`pattern::table`] gives for this board.
    patterns: &'static [ByPlayer<Pattern>],
}

impl Bitboard {
    /// Returns an empty board.
    pub fn new(shape: Shape) -> Bitboard {
        // Every square starts blocked for both players, and those of the board are then freed.
        let lines = [[u64::MAX; 2 * SIDE]; 4];
        let rows = shape.rows().into();
        let reach = 2 * pattern::reach(shape);
        let mut bitboard = Bitboard {
            lines,
            free: SpotSet::default(),
            near: SpotSet::default(),
            rows,
            reach,
            patterns: pattern::table(shape),
        };
        for square in shape.squares() {
            bitboard.flip(spot_of(square), 0b11);
        }
        bitboard
    }

    /// Puts that player's mark on a free square, or takes it off again.
    pub fn toggle(&mut self, spot: Spot, player: Player) {
        self.flip(spot, blocks(!player));
    }

    fn flip(&mut self, spot: Spot, bits: u64) {
        self.free[spot / SIDE % SIDE] ^= 1 << (spot % SIDE);
        for direction in 0..4 {
            let (line, bit) = locate(spot, direction);
            self.lines[direction][line] ^= bits << bit;
        }
    }

    /// Returns the squares of one line that bear on a free square's patterns, as bits.
    pub fn neighbours(&self, spot: Spot, direction: usize) -> usize {
        let (line, bit) = locate(spot, direction);
        without_middle(self.lines[direction][line], bit, self.reach)
    }

    /// Returns what a mark of either player would make among those neighbours.
    #[inline(always)]
    pub fn patterns(&self, neighbours: usize) -> ByPlayer<Pattern> {
        self.patterns[neighbours]
    }

    /// Returns what that player's mark on a free square would make along all four lines.
    pub fn cross(&self, player: Player, spot: Spot) -> Cross {
        let mut cross = Cross::default();
        for direction in 0..4 {
            cross = cross.with(direction, self.patterns(self.neighbours(spot, direction))[player]);
        }
        cross
    }

    /// Returns the free squares that could share a winning line with `spot`, each with its
    /// [`Bitboard::neighbours`] on that line.
    #[inline(always)]
    pub fn along(
        &self,
        spot: Spot,
        direction: usize,
    ) -> impl Iterator<Item = (Spot, usize)> + use<> {
        let (line, bit) = locate(spot, direction);
        let line = self.lines[direction][line];
        let reach = self.reach;
        let span = ((1 << (2 * reach + 2)) - 1) << (bit - reach);
        let mut free = !(line | line >> 1) & LOW_BITS & span & !(1 << bit);
        std::iter::from_fn(move || {
            let other = (free != 0).then(|| free.trailing_zeros() as usize)?;
            free &= free - 1;
            let offset = ((other as isize - bit as isize) >> 1) * STEPS[direction];
            Some((spot.wrapping_add_signed(offset), without_middle(line, other, reach)))
        })
    }

    /// Counts the squares around `spot` as near a mark from now on.
    pub fn keep_near(&mut self, spot: Spot) {
        surround(&mut self.near, spot);
    }

    /// Returns the free squares within two steps of one of `marks`, or of a spot that was given to
    /// [`Bitboard::keep_near`].
    pub fn near(&self, marks: impl Iterator<Item = Spot>) -> Spots {
        let mut near = self.near;
        for spot in marks {
            surround(&mut near, spot);
        }
        let set = std::array::from_fn(|row| near[row] & self.free[row]);
        Spots { set, row: MARGIN, end: MARGIN + self.rows }
    }
}

/// An iterator over a set of spots. It borrows nothing, so moves can be played while it is in use.
pub struct Spots {
    set: SpotSet,
    row: usize,
    end: usize,
}

impl Iterator for Spots {
    type Item = Spot;

    fn next(&mut self) -> Option<Spot> {
        while *self.set[..self.end].get(self.row)? == 0 {
            self.row += 1;
        }
        let bits = &mut self.set[self.row];
        let column = bits.trailing_zeros() as usize;
        *bits &= *bits - 1;
        Some(self.row * SIDE + column)
    }
}

/// Returns which of the lines in that direction `spot` is on, and where its two bits are there.
fn locate(spot: Spot, direction: usize) -> (usize, usize) {
    let (row, column) = (spot / SIDE % SIDE, spot % SIDE);
    let line = [row, column, row + SIDE - column, row + column][direction];
    (line, 2 * if direction == 1 { row } else { column })
}

/// Returns `reach` bits of `line` from each side of the square at `bit`, joined together.
fn without_middle(line: u64, bit: usize, reach: usize) -> usize {
    let window = (line >> (bit - reach)) as usize;
    let side = (1 << reach) - 1;
    (window & side) | (window >> 2 & side << reach)
}

/// Adds the squares within two steps of `spot`, in any of the four directions, to `near`.
fn surround(near: &mut SpotSet, spot: Spot) {
    let star = [0b10101, 0b01110, 0b11111, 0b01110, 0b10101];
    for (row, bits) in near[spot / SIDE - 2..][..star.len()].iter_mut().zip(star) {
        *row |= bits << (spot % SIDE - 2);
    }
}
