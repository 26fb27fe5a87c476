//! What each combination of patterns is worth, to evaluate positions and to order moves.
//!
//! The numbers are in `weights.txt`, which `benches/tune` writes.

use std::sync::LazyLock;

use super::bitboard::{SIDE, SPOTS, Spot};
use super::combination::Combinations;
use super::pattern::{Danger, Threat};

/// What the free squares add up to for one player: fitted traits, and then how many of them make
/// each of the strongest threats.
pub type PatternTally = [i16; TRAITS + COUNTED];
/// How many of a tally's numbers are traits.
pub const TRAITS: usize = 10;
/// How many of a tally's numbers are counts of threats.
pub const COUNTED: usize = Threat::COUNT - Threat::ThreeThree as usize;
/// The evaluation takes both tallies through one layer of this many units.
pub const UNITS: usize = 16;
/// Each unit has this many inputs.
pub const INPUTS: usize = 2 * (TRAITS + COUNTED);
/// Moves are ordered by a separate set of weights for each [`Danger`].
pub const DANGERS: usize = Danger::OpenThree as usize + 1;
/// How many distances from a recent move, in rows or columns, are told apart.
pub const DISTANCES: usize = 6;

pub static WEIGHTS: LazyLock<Weights> =
    LazyLock::new(|| Weights::parse(include_str!("weights.txt")));

/// Scores and promises have this many points to a logit.
pub const LOGIT: f32 = 200.0;
/// The file holds the layer's numbers multiplied by this, so that they are whole numbers.
pub const LAYER_SCALE: f32 = 1024.0;
/// The evaluation counts at most this many squares with the same threat, as more are no better.
pub const MOST_COUNTED: i16 = 2;

/// All the fitted numbers, laid out for the search. Every search in the server borrows the one in
/// [`WEIGHTS`], which is parsed on first use. The tuner parses its own for each round.
pub struct Weights {
    /// What one free square adds to a tally. The index is the number of its combination, as it is
    /// for `promises`.
    tallies: Vec<PatternTally>,
    /// The promises for each level of danger.
    promises: [Vec<Promise>; DANGERS],
    /// What a square's distance from the last move, and from the one before, adds to its promise.
    /// The index is the difference of the two spots.
    nearness: Box<[[i16; 2]; 2 * SPOTS]>,
    layer: [[f32; UNITS]; INPUTS],
    biases: [f32; UNITS],
    outputs: [f32; UNITS],
    /// What having the move is worth.
    tempo: f32,
}

/// What one player's combination on a square adds to the promise of a move there.
pub(super) struct Promise {
    /// This applies if the combination belongs to the side to move.
    pub to_take: i16,
    /// This applies if it belongs to the opponent.
    pub to_deny: i16,
}

/// Returns the index at which a tally counts that threat.
pub fn lane(threat: Threat) -> usize {
    TRAITS + threat as usize - Threat::ThreeThree as usize
}

impl Weights {
    /// Parses whole numbers, in the order that the comments in `weights.txt` give. It panics if one
    /// is missing or malformed.
    pub fn parse(text: &str) -> Weights {
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        let mut words = lines.flat_map(str::split_whitespace);
        let mut next =
            || -> i16 { words.next().and_then(|word| word.parse().ok()).expect("a weight") };
        let mut tallies = Vec::new();
        let mut promises: [Vec<Promise>; DANGERS] = Default::default();
        for threat in Combinations::get().all.iter().copied().map(Threat::of) {
            let counts = |index| i16::from(threat >= Threat::ThreeThree && index == lane(threat));
            tallies.push(std::array::from_fn(
                |index| if index < TRAITS { next() } else { counts(index) },
            ));
            for list in &mut promises {
                list.push(Promise { to_take: next(), to_deny: next() });
            }
        }
        let by_distance: Vec<_> = (0..DISTANCES * DISTANCES).map(|_| [next(), next()]).collect();
        // Spread out by the difference of two spots, which spares the search some divisions.
        let mut nearness = Box::new([[0; 2]; 2 * SPOTS]);
        let middle = (SPOTS + SIDE) / 2;
        nearness.fill(by_distance[distance(middle, 0)]);
        for spot in 0..SPOTS {
            nearness[SPOTS + spot - middle] = by_distance[distance(middle, spot)];
        }
        let mut row = || [(); UNITS].map(|()| f32::from(next()) / LAYER_SCALE);
        let layer = [(); INPUTS].map(|()| row());
        let biases = row();
        let outputs = row();
        Weights { tallies, promises, nearness, layer, biases, outputs, tempo: next().into() }
    }

    pub(super) fn tally(&self, combination: usize) -> &PatternTally {
        &self.tallies[combination]
    }

    pub(super) fn promises(&self, danger: Danger) -> &[Promise] {
        &self.promises[danger as usize]
    }

    pub(super) fn nearness(&self, [last, before]: [Spot; 2], spot: Spot) -> i16 {
        let from = |recent: Spot| self.nearness[(SPOTS + spot - recent) % (2 * SPOTS)];
        from(last)[0] + from(before)[1]
    }

    /// Returns how good a position looks for the side to move. The first trait is what a square is
    /// worth to the side to move, and the second to the side that waits. The layer adds what those
    /// and the other inputs are worth together.
    pub(super) fn evaluate(&self, mine: &PatternTally, theirs: &PatternTally) -> i32 {
        let weigh = |tally: &PatternTally, rows: &[[f32; UNITS]], mut units: [f32; UNITS]| {
            let traits = tally[..TRAITS].iter().map(|&sum| f32::from(sum) * (1.0 / LOGIT));
            let counts = tally[TRAITS..].iter().map(|&count| f32::from(count.min(MOST_COUNTED)));
            traits.chain(counts).zip(rows).for_each(|(input, row)| {
                units = std::array::from_fn(|unit| units[unit] + input * row[unit]);
            });
            units
        };
        let (my_rows, their_rows) = self.layer.split_at(INPUTS / 2);
        let units = weigh(theirs, their_rows, weigh(mine, my_rows, self.biases));
        let sum: f32 =
            units.iter().zip(self.outputs).map(|(unit, weight)| unit.max(0.0) * weight).sum();
        (self.tempo + LOGIT * sum) as i32 + i32::from(mine[0]) - i32::from(theirs[1])
    }
}

/// Returns the rows and the columns between two spots, the greater first, as one number.
pub fn distance(from: Spot, to: Spot) -> usize {
    let apart = [(from / SIDE).abs_diff(to / SIDE), (from % SIDE).abs_diff(to % SIDE)];
    let [rows, columns] = apart.map(|steps| steps.min(DISTANCES - 1));
    rows.max(columns) * DISTANCES + rows.min(columns)
}
