//! What patterns and lines are worth, to evaluate positions and to order moves.
//!
//! The numbers are in `weights.bin`, which `benches/tune` writes.

use std::array::from_fn;
use std::iter::repeat_with;
use std::sync::LazyLock;

use super::bitboard::{SIDE, SPOTS, Spot};
use super::cell::Cell;
use super::combination::Combinations;
use super::lines::Lines;
use super::pattern::{Danger, Threat};
use super::tally::{FEATURES, FIRST_FEATURE, Gain, Row, TRAITS, Tally, lane};
use crate::rules::{ByPlayer, Player};

/// The evaluation takes both tallies through one layer of this many units.
pub const UNITS: usize = 32;
/// Each unit has this many inputs.
pub const INPUTS: usize = 2 * (FIRST_FEATURE + FEATURES);
/// Moves are ordered by a separate set of weights for each [`Danger`].
pub const DANGERS: usize = Danger::OpenThree as usize + 1;
/// How many distances from a recent move, in rows or columns, are told apart.
pub const DISTANCES: usize = 6;
/// The tables of lines and of combinations are padded to these lengths, so that `%` spares a bounds check.
const MAX_LINES: usize = 1 << 13;
const MAX_COMBINATIONS: usize = 1 << 11;

pub static WEIGHTS: LazyLock<Weights> =
    LazyLock::new(|| Weights::parse(include_bytes!("weights.bin")));

/// Scores and promises have this many points to a logit.
pub const LOGIT: f32 = 200.0;
/// A feature is a whole number of parts, of which this many make 1.
pub const FEATURE_SCALE: f32 = 128.0;
/// A square's feature is clamped to between 0 and this.
pub const MAX_FEATURE: i16 = 767;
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
    /// What each combination adds to a tally.
    tallies: Box<[[i16; FIRST_FEATURE]; MAX_COMBINATIONS]>,
    /// What each line adds to the features of its square.
    rows: Box<[Row; MAX_LINES]>,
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
struct Promises {
    /// What each combination is worth to take, and to deny the opponent.
    combinations: Vec<[i16; 2]>,
    /// What each feature is worth, when that player is to move.
    features: ByPlayer<Row>,
}

impl Weights {
    /// Parses little-endian `i16`s, in the order in which they are taken here. It panics if there are too few.
    pub fn parse(bytes: &[u8]) -> Weights {
        let mut numbers = bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes);
        let mut next = || numbers.next().expect("a weight");
        let combinations = &Combinations::get().all;
        let tally = |threat| {
            let counts = |index| i16::from(threat >= Threat::ThreeThree && index == lane(threat));
            from_fn(|index| if index < TRAITS { next() } else { counts(index) })
        };
        let tallies = padded(combinations.iter().copied().map(Threat::of).map(tally));
        // A line has a row for Player 1, and Player 2 takes that of its opposite.
        let join = |halves: [[i16; FEATURES]; 2]| Row(from_fn(|lane| halves.as_flattened()[lane]));
        let opposites = &Lines::get().opposites;
        let rows: Vec<_> = opposites.iter().map(|_| from_fn(|_| next())).collect();
        let both = |(&row, &opposite)| join([row, rows[usize::from(opposite)]]);
        let rows = padded(rows.iter().zip(opposites).map(both));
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

    /// Adds to `gain` the difference that it makes when a square's `old` cell becomes `new`.
    #[inline(always)]
    pub(super) fn replace(&self, gain: &mut Gain, old: Cell, new: Cell) {
        for player in Player::BOTH {
            let tally = |cell: Cell| {
                &self.tallies[usize::from(cell.combinations[player]) % MAX_COMBINATIONS]
            };
            let (old, new) = (tally(old), tally(new));
            for lane in 0..FIRST_FEATURE {
                gain.patterns[player][lane] += new[lane] - old[lane];
            }
        }
        let (old, new) = (self.features(old), self.features(new));
        for lane in 0..2 * FEATURES {
            gain.features.0[lane] += new(lane) - old(lane);
        }
    }

    /// Returns a function that gives a square's feature in each lane of a [`Row`]: the sum of its four lines,
    /// clamped. Without the clamp, the tallies could not tell whether two lines cross.
    #[inline(always)]
    fn features(&self, cell: Cell) -> impl Fn(usize) -> i16 {
        let row = |direction| &self.rows[usize::from(cell.line(direction)) % MAX_LINES].0;
        let (a, b, c, d) = (row(0), row(1), row(2), row(3));
        move |lane| (a[lane] + b[lane] + c[lane] + d[lane]).clamp(0, MAX_FEATURE)
    }

    /// Returns what a square's cell adds to its promise, or `None` if it is of no use to either player.
    #[inline(always)]
    pub(super) fn promise(&self, cell: Cell, to_move: Player, danger: Danger) -> Option<i32> {
        let promises = &self.promises[danger as usize];
        let (feature, mut sum) = (self.features(cell), 0);
        for (lane, &weight) in promises.features[to_move].0.iter().enumerate() {
            sum += i32::from(feature(lane)) * i32::from(weight);
        }
        let mine = usize::from(cell.combinations[to_move]);
        let theirs = usize::from(cell.combinations[!to_move]);
        let patterns = promises.combinations[mine][0] + promises.combinations[theirs][1];
        (mine + theirs > 0).then_some(sum / PROMISE_SCALE + i32::from(patterns))
    }

    pub(super) fn nearness(&self, [last, before]: [Spot; 2], spot: Spot) -> i16 {
        let from = |recent: Spot| self.nearness[(SPOTS + spot - recent) % (2 * SPOTS)];
        from(last)[0] + from(before)[1]
    }

    /// Returns how good a position looks for the side to move, whose tally is first. The first trait is what a square is
    /// worth to the side to move, and the second to the side that waits. The layer adds what those
    /// and the other inputs are worth together.
    #[inline(always)]
    pub(super) fn evaluate(&self, tallies: [&Tally; 2]) -> i32 {
        let mut inputs = [[0.0; INPUTS / 2]; 2];
        for (inputs, tally) in inputs.iter_mut().zip(tallies) {
            for (lane, (input, &sum)) in inputs.iter_mut().zip(tally).enumerate() {
                *input = match lane {
                    ..TRAITS => sum as f32 * (1.0 / LOGIT),
                    TRAITS..FIRST_FEATURE => sum.min(MOST_COUNTED) as f32,
                    _ => sum as f32 * (1.0 / (FEATURE_SCALE * SQUARES)),
                };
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
        (self.tempo + LOGIT * sum) as i32 + tallies[0][0] - tallies[1][1]
    }
}

fn padded<T: Default, const N: usize>(rows: impl Iterator<Item = T>) -> Box<[T; N]> {
    let rows: Vec<T> = rows.chain(repeat_with(T::default)).take(N).collect();
    rows.try_into().ok().expect("it has that length")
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
    use super::*;

    fn largest<'a>(numbers: impl IntoIterator<Item = &'a i16>) -> i32 {
        numbers.into_iter().map(|&number| i32::from(number).abs()).max().unwrap()
    }

    #[test]
    fn no_board_of_400_squares_can_overflow_a_tally_or_the_evaluation() {
        // A trait counts from the empty board, so a square can change it by twice its size.
        let traits = 400.0 * 2.0 * largest(WEIGHTS.tallies.as_flattened()) as f32;
        let features = 400.0 * f32::from(MAX_FEATURE);
        let input = (traits / LOGIT).max(features / (FEATURE_SCALE * SQUARES));
        let unit = |unit: usize| {
            let weights: f32 = WEIGHTS.layer.iter().map(|row| row[unit].abs()).sum();
            (WEIGHTS.biases[unit].abs() + input * weights) * WEIGHTS.outputs[unit].abs()
        };
        let score = WEIGHTS.tempo.abs() + LOGIT * (0..UNITS).map(unit).sum::<f32>() + 2.0 * traits;
        assert!(score.max(features) < i32::MAX as f32, "{score}");
    }

    #[test]
    fn no_square_or_move_can_overflow_an_i16() {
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
            ("a move's traits", changed * 2 * largest(WEIGHTS.tallies.as_flattened())),
            (
                "a promise",
                promises.max().unwrap() + nearness + TUNED.history_bonus + TUNED.countermove_bonus,
            ),
        ] {
            assert!(bound <= i16::MAX.into(), "{what}: {bound}");
        }
    }
}
