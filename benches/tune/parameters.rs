//! Numbers that are being fitted, by Adam (Kingma and Ba, 2014).

use rand::prelude::*;
use tictactoe::tuning::{self, PATTERNS, Sample, THREATS};

/// How many samples add to the gradients before each step.
const BATCH: usize = 1024;

/// Something that can be fitted to samples by gradient descent.
pub trait Model {
    /// Adds one sample's gradients to the totals, and returns its loss.
    fn learn(&mut self, sample: &Sample) -> f32;

    /// Moves the parameters down the gradients. `pace` falls from 1 to 0 in the course of a fit.
    fn step(&mut self, pace: f32);

    /// Goes through the samples `passes` times, and returns the mean loss in the last pass.
    fn fit(&mut self, samples: &[Sample], passes: usize, seed: u64) -> f32 {
        let mut rng = SmallRng::seed_from_u64(seed);
        let mut order = Vec::from_iter(samples);
        let batches = samples.len().div_ceil(BATCH);
        let mut loss = 0.0;
        for pass in 0..passes {
            order.shuffle(&mut rng);
            loss = 0.0;
            for (index, batch) in order.chunks(BATCH).enumerate() {
                loss += batch.iter().map(|sample| self.learn(sample)).sum::<f32>();
                self.step(1.0 - (pass * batches + index) as f32 / (passes * batches) as f32);
            }
        }
        loss / samples.len() as f32
    }
}

/// Rows of `N` numbers that are being fitted, with the optimiser's state for each.
pub struct Parameters<const N: usize> {
    pub values: Vec<[f32; N]>,
    pub gradients: Vec<[f32; N]>,
    /// The running means of each gradient, and of its square.
    moments: Vec<[(f32, f32); N]>,
}

impl<const N: usize> Parameters<N> {
    pub fn new(rows: usize, mut value: impl FnMut() -> f32) -> Self {
        let values = (0..rows).map(|_| [(); N].map(|()| value())).collect();
        Parameters { values, gradients: vec![[0.0; N]; rows], moments: vec![[(0.0, 0.0); N]; rows] }
    }

    /// Moves down the gradients, which it clears. `pull` draws each number towards zero.
    pub fn step(&mut self, rate: f32, pull: f32) {
        let gradients =
            self.gradients.as_flattened_mut().iter_mut().zip(self.moments.as_flattened_mut());
        for (value, (gradient, (mean, square))) in
            self.values.as_flattened_mut().iter_mut().zip(gradients)
        {
            // The last term keeps the means from becoming denormal, which is slow.
            let gradient = std::mem::take(gradient) + pull * *value + 1e-10;
            *mean += 0.1 * (gradient - *mean);
            *square += 0.005 * (gradient * gradient - *square);
            *value -= rate * *mean / (square.sqrt() + 1e-3);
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

    pub fn step(&mut self, rate: f32, pull: f32) {
        for (parts, gradient) in self.parts.iter().zip(&self.gradients) {
            for &part in parts {
                add(&mut self.shared.gradients[part], 1.0, gradient);
            }
        }
        std::mem::swap(&mut self.gradients, &mut self.own.gradients);
        self.shared.step(rate, 0.0);
        self.own.step(rate, pull);
        self.values.clone_from(&self.own.values);
        for (parts, value) in self.parts.iter().zip(&mut self.values) {
            for &part in parts {
                add(value, 1.0, &self.shared.values[part]);
            }
        }
    }
}

pub fn add<const N: usize>(sum: &mut [f32; N], times: f32, row: &[f32; N]) {
    *sum = std::array::from_fn(|index| sum[index] + times * row[index]);
}
