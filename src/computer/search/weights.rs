//! What patterns and lines are worth, to evaluate positions and to order moves.
//!
//! The numbers are in `weights.bin`, which `benches/tune` writes.

use std::array::from_fn;
use std::sync::LazyLock;

use super::bitboard::{SIDE, SPOTS, Spot};
use super::combination::Combinations;
use super::features::{FEATURE_SCALE, FEATURES, Features, Row, Totals};
use super::lines::Lines;
use super::pattern::{Danger, Threat};
use crate::rules::{ByPlayer, Player};

/// What the free squares add up to for one player: fitted traits, and then how many of them make
/// each of the strongest threats.
pub type PatternTally = [i32; TRAITS + COUNTED];
/// What one square adds to that, or what one move changes.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct SquareTally(pub [i16; TRAITS + COUNTED]);

impl SquareTally {
    #[inline(always)]
    pub fn replace(&mut self, old: &SquareTally, new: &SquareTally) {
        for lane in 0..TRAITS + COUNTED {
            self.0[lane] += new.0[lane] - old.0[lane];
        }
    }
}

/// How many of a tally's numbers are traits.
pub const TRAITS: usize = 10;
/// How many of a tally's numbers are counts of threats.
pub const COUNTED: usize = Threat::COUNT - Threat::ThreeThree as usize;
/// The evaluation takes both players' tallies and features through one layer of this many units.
pub const UNITS: usize = 32;
/// Each unit has this many inputs.
pub const INPUTS: usize = 2 * (TRAITS + COUNTED + FEATURES);
/// Moves are ordered by a separate set of weights for each [`Danger`].
pub const DANGERS: usize = Danger::OpenThree as usize + 1;
/// How many distances from a recent move, in rows or columns, are told apart.
pub const DISTANCES: usize = 6;

pub static WEIGHTS: LazyLock<Weights> =
    LazyLock::new(|| Weights::parse(include_bytes!("weights.bin")));

/// Scores and promises have this many points to a logit.
pub const LOGIT: f32 = 200.0;
/// The file holds the layer's numbers multiplied by this, so that they are whole numbers.
pub const LAYER_SCALE: f32 = 4096.0;
/// It holds the weights of a square's features multiplied by this, for the same reason.
pub const PROMISE_SCALE: i32 = 256;
/// A feature's total is over many squares, so the layer takes it divided by this.
pub const SQUARES: f32 = 16.0;
/// The evaluation counts at most this many squares with the same threat, as more are no better.
pub const MOST_COUNTED: i32 = 2;

/// All the fitted numbers, laid out for the search. Every search in the server borrows the one in
/// [`WEIGHTS`], which is parsed on first use. The tuner parses its own for each round.
pub struct Weights {
    /// What one free square adds to a tally. The index is the number of its combination.
    tallies: Vec<SquareTally>,
    /// What each line adds to the features of its square.
    rows: Vec<Row>,
    /// The promises for each level of danger.
    promises: [Promises; DANGERS],
    /// What a square's distance from the last move, and from the one before, adds to its promise.
    /// The index is the difference of the two spots.
    nearness: Box<[[i16; 2]; 2 * SPOTS]>,
    /// A row for each input: those of the side to move, and then the other's.
    layer: [[f32; UNITS]; INPUTS],
    biases: [f32; UNITS],
    outputs: [f32; UNITS],
    /// What having the move is worth.
    tempo: f32,
}

/// What a square's patterns and features add to the promise of a move there, at one level of danger.
pub(super) struct Promises {
    /// What each combination is worth to take, and to deny the opponent.
    combinations: Vec<[i16; 2]>,
    /// What each feature is worth, when that player is to move.
    features: ByPlayer<Row>,
}

impl Promises {
    #[inline(always)]
    pub fn of(
        &self,
        to_move: Player,
        [mine, theirs]: [usize; 2],
        features: &Features,
        spot: Spot,
    ) -> i32 {
        features.weigh(spot, &self.features[to_move]) / PROMISE_SCALE
            + i32::from(self.combinations[mine][0] + self.combinations[theirs][1])
    }
}

/// Returns the index at which a tally counts that threat.
pub fn lane(threat: Threat) -> usize {
    TRAITS + threat as usize - Threat::ThreeThree as usize
}

impl Weights {
    /// Parses little-endian `i16`s, in the order in which they are taken here. It panics if there are too few.
    pub fn parse(bytes: &[u8]) -> Weights {
        let mut numbers = bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes);
        let mut next = || numbers.next().expect("a weight");
        let combinations = &Combinations::get().all;
        let tally = |threat| {
            let counts = |index| i16::from(threat >= Threat::ThreeThree && index == lane(threat));
            SquareTally(from_fn(|index| if index < TRAITS { next() } else { counts(index) }))
        };
        let tallies = combinations.iter().copied().map(Threat::of).map(tally).collect();
        // A line has numbers for Player 1, and Player 2 takes those of its opposite.
        let join = |halves: [[i16; FEATURES]; 2]| Row(from_fn(|lane| halves.as_flattened()[lane]));
        let opposites = &Lines::get().opposites;
        let halves: Vec<[i16; FEATURES]> = opposites.iter().map(|_| from_fn(|_| next())).collect();
        let rows = halves
            .iter()
            .zip(opposites)
            .map(|(&own, &other)| join([own, halves[usize::from(other)]]))
            .collect();
        let promises = from_fn(|_| {
            let combinations = combinations.iter().map(|_| [next(), next()]).collect();
            let [mine, theirs] = from_fn(|_| from_fn(|_| next()));
            Promises {
                combinations,
                features: ByPlayer([join([mine, theirs]), join([theirs, mine])]),
            }
        });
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
        Weights { tallies, rows, promises, nearness, layer, biases, outputs, tempo: next().into() }
    }

    pub(super) fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub(super) fn tally(&self, combination: usize) -> &SquareTally {
        &self.tallies[combination]
    }

    pub(super) fn promises(&self, danger: Danger) -> &Promises {
        &self.promises[danger as usize]
    }

    pub(super) fn nearness(&self, [last, before]: [Spot; 2], spot: Spot) -> i16 {
        let from = |recent: Spot| self.nearness[(SPOTS + spot - recent) % (2 * SPOTS)];
        from(last)[0] + from(before)[1]
    }

    /// Returns how good a position looks for the side to move. The first trait is what a square is
    /// worth to the side to move, and the second to the side that waits. The layer adds what those
    /// and the other inputs are worth together.
    #[inline(always)]
    pub(super) fn evaluate(
        &self,
        to_move: Player,
        tallies: &ByPlayer<PatternTally>,
        totals: &Totals,
    ) -> i32 {
        let mut inputs = [[0.0; INPUTS / 2]; 2];
        for (player, inputs) in [to_move, !to_move].into_iter().zip(&mut inputs) {
            let (tally, features) = inputs.split_at_mut(TRAITS + COUNTED);
            for (lane, (input, &sum)) in tally.iter_mut().zip(&tallies[player]).enumerate() {
                *input = if lane < TRAITS {
                    sum as f32 * (1.0 / LOGIT)
                } else {
                    sum.min(MOST_COUNTED) as f32
                };
            }
            for (input, &total) in features.iter_mut().zip(&totals[player as usize * FEATURES..]) {
                *input = total as f32 * (1.0 / (FEATURE_SCALE * SQUARES));
            }
        }
        // Each side has sums of its own, so that neither waits for the other's additions.
        let (mut mine, mut theirs) = (self.biases, [0.0; UNITS]);
        for (index, (my_input, their_input)) in inputs[0].iter().zip(&inputs[1]).enumerate() {
            for unit in 0..UNITS {
                mine[unit] += my_input * self.layer[index][unit];
                theirs[unit] += their_input * self.layer[INPUTS / 2 + index][unit];
            }
        }
        for unit in 0..UNITS {
            mine[unit] = (mine[unit] + theirs[unit]).max(0.0) * self.outputs[unit];
        }
        let mut sums = [0.0; 4];
        for units in mine.as_chunks::<4>().0 {
            for lane in 0..4 {
                sums[lane] += units[lane];
            }
        }
        let sum: f32 = sums.iter().sum();
        (self.tempo + LOGIT * sum) as i32 + tallies[to_move][0] - tallies[!to_move][1]
    }
}

/// Returns the rows and the columns between two spots, the greater first, as one number.
pub fn distance(from: Spot, to: Spot) -> usize {
    let apart = [(from / SIDE).abs_diff(to / SIDE), (from % SIDE).abs_diff(to % SIDE)];
    let [rows, columns] = apart.map(|steps| steps.min(DISTANCES - 1));
    rows.max(columns) * DISTANCES + rows.min(columns)
}

#[cfg(test)]
mod tests {
    use super::super::constants::TUNED;
    use super::super::features::MAX_FEATURE;
    use super::*;

    fn largest<'a>(numbers: impl IntoIterator<Item = &'a i16>) -> i32 {
        numbers.into_iter().map(|&number| i32::from(number).abs()).max().unwrap()
    }

    /// What one square or one move adds up to is an `i16`. The totals of 400 such squares are `i32`s.
    #[test]
    fn no_position_can_overflow_a_sum() {
        // A move takes a square, and changes at most five to each side of it in four directions.
        let changed = 1 + 2 * 5 * 4;
        let nearness = 2 * largest(WEIGHTS.nearness.as_flattened());
        let promises = WEIGHTS.promises.iter().map(|Promises { combinations, features }| {
            let weights: i32 = features[Player::One].0.iter().map(|weight| largest([weight])).sum();
            weights * i32::from(MAX_FEATURE) / PROMISE_SCALE
                + 2 * largest(combinations.as_flattened())
        });
        for (what, bound) in [
            ("a square's four lines", 4 * largest(WEIGHTS.rows.iter().flat_map(|row| &row.0))),
            ("a move's features", changed * i32::from(MAX_FEATURE)),
            (
                "a move's traits",
                changed * 2 * largest(WEIGHTS.tallies.iter().flat_map(|tally| &tally.0)),
            ),
            (
                "a promise",
                promises.max().unwrap() + nearness + TUNED.history_bonus + TUNED.countermove_bonus,
            ),
        ] {
            assert!(bound <= i16::MAX.into(), "{what}: {bound}");
        }
    }
}
