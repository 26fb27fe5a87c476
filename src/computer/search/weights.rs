//! What each combination of patterns is worth, to evaluate positions and to order moves.
//!
//! The numbers are in `weights.txt`, which `benches/tune` writes.

use std::sync::LazyLock;

use super::combination::Combinations;
use super::grid::{SIDE, SPOTS, Spot};
use super::pattern::Threat;

/// What the free squares add up to for one player: fitted traits, and then how many of them make
/// each of the strongest threats.
pub type Tally = [i16; TRAITS + COUNTED];
/// How many of a tally's numbers are traits.
pub const TRAITS: usize = 10;
/// How many are counts.
pub const COUNTED: usize = Threat::COUNT - Threat::ThreeThree as usize;
/// The evaluation takes both tallies through one layer of this many units.
pub const UNITS: usize = 16;
/// Each unit has this many inputs.
pub const INPUTS: usize = 2 * (TRAITS + COUNTED);
/// Moves are ordered by other weights as the danger grows: none, a double threat, an open three.
pub const DANGERS: usize = 3;
/// The rows or columns from a recent move that are told apart.
pub const DISTANCES: usize = 6;

pub static WEIGHTS: LazyLock<Weights> =
    LazyLock::new(|| Weights::parse(include_str!("weights.txt")));

/// Scores and promises have this many points to a logit.
pub const LOGIT: f32 = 200.0;
/// The layer's numbers are in parts of this.
pub const LAYER_SCALE: f32 = 1024.0;
/// More squares than this with the same threat are no better.
pub const MOST_COUNTED: i16 = 2;

/// All the fitted numbers, laid out for the search.
pub struct Weights {
    /// By combination, as are the next two.
    tallies: Vec<Tally>,
    threats: Vec<Threat>,
    /// For each danger: what a square is worth to take, and to deny to the other.
    promises: [Vec<[i16; 2]>; DANGERS],
    /// What its distance from the last move adds to that, and from the one before. The index is the
    /// difference of their spots.
    nearness: Box<[[i16; 2]; 2 * SPOTS]>,
    layer: [[f32; UNITS]; INPUTS],
    biases: [f32; UNITS],
    outputs: [f32; UNITS],
    /// What having the move is worth.
    tempo: f32,
}

/// Where a tally counts that threat.
pub fn lane(threat: Threat) -> usize {
    TRAITS + threat as usize - Threat::ThreeThree as usize
}

impl Weights {
    /// Takes whole numbers, in the order that the file's comments give.
    pub fn parse(text: &str) -> Weights {
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        let mut words = lines.flat_map(str::split_whitespace);
        let mut next = || -> i16 { words.next().and_then(|it| it.parse().ok()).expect("a weight") };
        let threats: Vec<_> = Combinations::get().all.iter().map(|&it| Threat::of(it)).collect();
        let (mut tallies, mut promises) = (Vec::new(), <[Vec<_>; DANGERS]>::default());
        for &threat in &threats {
            let counts = |index| i16::from(threat >= Threat::ThreeThree && index == lane(threat));
            tallies.push(std::array::from_fn(|it| if it < TRAITS { next() } else { counts(it) }));
            promises.iter_mut().for_each(|list| list.push([next(), next()]));
        }
        let by_distance: Vec<_> = (0..DISTANCES * DISTANCES).map(|_| [next(), next()]).collect();
        // Spread out by the difference of two spots, which spares the search some divisions.
        let (mut nearness, middle) = (Box::new([[0; 2]; 2 * SPOTS]), (SPOTS + SIDE) / 2);
        nearness.fill(by_distance[distance(middle, 0)]);
        (0..SPOTS).for_each(|it| nearness[SPOTS + it - middle] = by_distance[distance(middle, it)]);
        let mut row = || [(); UNITS].map(|()| f32::from(next()) / LAYER_SCALE);
        let (layer, biases, outputs) = ([(); INPUTS].map(|()| row()), row(), row());
        Weights {
            tallies,
            threats,
            promises,
            nearness,
            layer,
            biases,
            outputs,
            tempo: next().into(),
        }
    }

    pub(super) fn tally(&self, combination: usize) -> &Tally {
        &self.tallies[combination]
    }

    pub(super) fn threat(&self, combination: usize) -> Threat {
        self.threats[combination]
    }

    pub(super) fn promises(&self, danger: usize) -> &[[i16; 2]] {
        &self.promises[danger]
    }

    pub(super) fn nearness(&self, [last, before]: [Spot; 2], spot: Spot) -> i16 {
        let from = |recent: Spot| self.nearness[(SPOTS + spot - recent) % (2 * SPOTS)];
        from(last)[0] + from(before)[1]
    }

    /// How good a position looks for the side to move. The first trait is what a square is worth on
    /// turn, and the second off turn. The layer adds what they and the rest are worth together.
    pub(super) fn evaluate(&self, mine: &Tally, theirs: &Tally) -> i32 {
        let weigh = |tally: &Tally, rows: &[[f32; UNITS]], mut units: [f32; UNITS]| {
            let traits = tally[..TRAITS].iter().map(|&it| f32::from(it) * (1.0 / LOGIT));
            let counts = tally[TRAITS..].iter().map(|&it| f32::from(it.min(MOST_COUNTED)));
            traits.chain(counts).zip(rows).for_each(|(input, row)| {
                units = std::array::from_fn(|unit| units[unit] + input * row[unit]);
            });
            units
        };
        let (my_rows, their_rows) = self.layer.split_at(INPUTS / 2);
        let units = weigh(theirs, their_rows, weigh(mine, my_rows, self.biases));
        let sum: f32 = units.iter().zip(self.outputs).map(|(unit, it)| unit.max(0.0) * it).sum();
        (self.tempo + LOGIT * sum) as i32 + i32::from(mine[0]) - i32::from(theirs[1])
    }
}

/// The rows and columns between two spots, the greater first, as one number.
pub fn distance(from: Spot, to: Spot) -> usize {
    let apart = [(from / SIDE).abs_diff(to / SIDE), (from % SIDE).abs_diff(to % SIDE)];
    let [rows, columns] = apart.map(|it| it.min(DISTANCES - 1));
    rows.max(columns) * DISTANCES + rows.min(columns)
}
