//! Numbers that are being fitted, by Adam (Kingma and Ba, 2014).

use std::array::from_fn;

use tictactoe::tuning::{self, BARE, FEATURES, Lines, PATTERNS, THREATS};

/// Rows of `N` numbers that are being fitted, with the optimiser's state for each.
pub struct Parameters<const N: usize> {
    pub values: Vec<[f32; N]>,
    pub gradients: Vec<[f32; N]>,
    /// The running means of each gradient, and of its square.
    means: Vec<f32>,
    squares: Vec<f32>,
}

impl<const N: usize> Parameters<N> {
    pub fn new(rows: usize, mut value: impl FnMut() -> f32) -> Self {
        let values = (0..rows).map(|_| [(); N].map(|()| value())).collect();
        let zeros = vec![0.0; rows * N];
        Parameters { values, gradients: vec![[0.0; N]; rows], means: zeros.clone(), squares: zeros }
    }

    /// Moves down the gradients, which it clears. `pull` draws each number towards zero, and none goes
    /// beyond `limit`.
    #[inline(always)]
    pub fn step(&mut self, rate: f32, pull: f32, limit: f32) {
        let values =
            self.values.as_flattened_mut().iter_mut().zip(self.gradients.as_flattened_mut());
        for ((value, gradient), (mean, square)) in
            values.zip(self.means.iter_mut().zip(&mut self.squares))
        {
            // The last term keeps the means from becoming denormal, which is slow.
            let gradient = std::mem::take(gradient) + pull * *value + 1e-10;
            *mean += 0.1 * (gradient - *mean);
            *square += 0.005 * (gradient * gradient - *square);
            *value = (*value - rate * *mean / (square.sqrt() + 1e-3)).clamp(-limit, limit);
        }
    }
}

/// A row for each combination: the sum of one for each of its patterns, one for its threat, and one
/// of its own. So a rare combination starts from what its parts are worth.
pub struct ByCombination<const N: usize> {
    pub values: Vec<[f32; N]>,
    pub gradients: Vec<[f32; N]>,
    /// For each combination, its rows of `shared`.
    parts: Vec<[usize; 5]>,
    shared: Parameters<N>,
    own: Parameters<N>,
}

impl<const N: usize> ByCombination<N> {
    pub fn new(value: impl FnMut() -> f32) -> Self {
        let parts = |([a, b, c, d], threat): ([usize; 4], usize)| [a, b, c, d, PATTERNS + threat];
        let parts: Vec<_> = tuning::combinations().into_iter().map(parts).collect();
        let shared = Parameters::new(PATTERNS + THREATS, value);
        let own = Parameters::new(parts.len(), || 0.0);
        let zeros = own.values.clone();
        ByCombination { values: zeros.clone(), gradients: zeros, parts, shared, own }
    }

    #[inline(always)]
    pub fn step(&mut self, rate: f32, pull: f32, limit: f32) {
        for (parts, gradient) in self.parts.iter().zip(&self.gradients) {
            for &part in parts {
                add(&mut self.shared.gradients[part], 1.0, gradient);
            }
        }
        std::mem::swap(&mut self.gradients, &mut self.own.gradients);
        self.shared.step(rate, 0.0, limit);
        self.own.step(rate, pull, limit);
        self.values.clone_from(&self.own.values);
        for (parts, value) in self.parts.iter().zip(&mut self.values) {
            for &part in parts {
                add(value, 1.0, &self.shared.values[part]);
            }
            *value = value.map(|number| number.clamp(-limit, limit));
        }
    }
}

/// A row for each line, with the features of the side to move and then the other's. Each half is the sum of
/// a row for the line's pair of patterns, and one of its own. So a rare line starts from its patterns.
pub struct ByLine {
    pub values: Vec<[f32; 2 * FEATURES]>,
    pub gradients: Vec<[f32; 2 * FEATURES]>,
    pairs: Parameters<FEATURES>,
    own: Parameters<FEATURES>,
}

impl ByLine {
    /// Four such rows of `pairs` and `own` together are far within an `i16`, once they are scaled.
    const LIMIT: f32 = 8.0;

    pub fn new(value: impl FnMut() -> f32) -> ByLine {
        let zeros = vec![[0.0; 2 * FEATURES]; Lines::get().pairs.len()];
        let pairs = Parameters::new(1 + PATTERNS * PATTERNS, value);
        let own = Parameters::new(zeros.len(), || 0.0);
        let mut rows = ByLine { values: zeros.clone(), gradients: zeros, pairs, own };
        rows.step(0.0, 0.0);
        rows
    }

    #[inline(always)]
    pub fn step(&mut self, rate: f32, pull: f32) {
        let Lines { pairs, opposites, .. } = Lines::get();
        for (line, (&pair, &opposite)) in pairs.iter().zip(opposites).enumerate() {
            let (own, other) = (&self.gradients[line], &self.gradients[usize::from(opposite)]);
            let gradient = from_fn(|lane| own[lane] + other[FEATURES + lane]);
            add(&mut self.pairs.gradients[usize::from(pair)], 1.0, &gradient);
            // A pair of patterns has no row of its own.
            if line != usize::from(pair) {
                self.own.gradients[line] = gradient;
            }
        }
        self.gradients.fill([0.0; 2 * FEATURES]);
        self.pairs.step(rate, 0.0, ByLine::LIMIT);
        self.own.step(rate, pull, ByLine::LIMIT);
        for (line, (&pair, &opposite)) in pairs.iter().zip(opposites).enumerate() {
            if pair != BARE {
                let mut row = self.own.values[line];
                add(&mut row, 1.0, &self.pairs.values[usize::from(pair)]);
                self.values[line][..FEATURES].copy_from_slice(&row);
                self.values[usize::from(opposite)][FEATURES..].copy_from_slice(&row);
            }
        }
    }
}

#[inline(always)]
pub fn add<const N: usize>(sum: &mut [f32; N], times: f32, row: &[f32; N]) {
    // Working on copies shows the compiler that the two do not overlap, so that it adds whole vectors.
    let (mut total, row) = (*sum, *row);
    for index in 0..N {
        total[index] += times * row[index];
    }
    *sum = total;
}

/// Adds the products in eight sums at once, in the same order on every processor.
#[inline(always)]
pub fn dot(one: &[f32; 32], other: &[f32; 32]) -> f32 {
    let mut sums = [0.0; 8];
    for (one, other) in one.as_chunks::<8>().0.iter().zip(other.as_chunks::<8>().0) {
        for lane in 0..8 {
            sums[lane] += one[lane] * other[lane];
        }
    }
    let [a, b, c, d, e, f, g, h] = sums;
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

pub fn chance(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}
