//! The evaluation, fitted to a blend of each search's score and its game's result.

use rand::prelude::*;
use tictactoe::tuning::{self, CLOSED_TWO, INPUTS, LOGIT, MOST_COUNTED, Sample, TRAITS, UNITS};

use crate::parameters::{ByCombination, Model, Parameters, add};

/// The share of the game's result in the training target. The rest is the search's score.
const RESULT_SHARE: f32 = 0.25;

/// The evaluation while it is being fitted. It computes what `Weights::evaluate` does, but in
/// logits.
pub struct Evaluation {
    traits: ByCombination<TRAITS>,
    /// Whether each combination needs a mark nearby. Those of bare squares count for nothing.
    is_near_a_mark: Vec<bool>,
    /// A row for each input, then the units' biases, then their outputs.
    pub layer: Parameters<UNITS>,
    pub tempo: Parameters<1>,
}

impl Evaluation {
    pub fn new(rng: &mut SmallRng) -> Evaluation {
        let is_near_a_mark =
            tuning::combinations().iter().map(|(patterns, _)| patterns[3] >= CLOSED_TWO).collect();
        Evaluation {
            traits: ByCombination::new(|| rng.random_range(-0.005..0.005)),
            is_near_a_mark,
            layer: Parameters::new(INPUTS + 2, || rng.random_range(-0.2..0.2)),
            tempo: Parameters::new(1, || 0.0),
        }
    }

    pub fn traits(&self, combination: usize) -> [f32; TRAITS] {
        if self.is_near_a_mark[combination] {
            self.traits.values[combination]
        } else {
            [0.0; TRAITS]
        }
    }
}

impl Model for Evaluation {
    fn learn(&mut self, sample: &Sample) -> f32 {
        let inputs = [0, 1].map(|side| {
            let mut traits = [0.0; TRAITS];
            let mut inputs = [0.0; INPUTS / 2];
            for &(combination, count) in &sample.combinations[side] {
                add(&mut traits, count.into(), &self.traits(combination.into()));
            }
            inputs[..TRAITS].copy_from_slice(&traits);
            inputs[TRAITS..]
                .copy_from_slice(&sample.counts[side].map(|count| count.min(MOST_COUNTED).into()));
            inputs
        });
        let rows = &self.layer.values;
        let gradients = &mut self.layer.gradients;
        let mut units = rows[INPUTS];
        let outputs = rows[INPUTS + 1];
        for (&input, row) in inputs.as_flattened().iter().zip(rows) {
            add(&mut units, input, row);
        }
        let units = units.map(|unit| unit.max(0.0));
        let logit = self.tempo.values[0][0] + inputs[0][0] - inputs[1][1] + dot(&units, &outputs);

        let searched = chance(sample.score as f32 / LOGIT);
        let aim =
            sample.result.map_or(searched, |result| searched + RESULT_SHARE * (result - searched));
        let error = chance(logit) - aim;
        self.tempo.gradients[0][0] += error;
        let errors =
            std::array::from_fn(|unit| if units[unit] > 0.0 { error * outputs[unit] } else { 0.0 });
        add(&mut gradients[INPUTS + 1], error, &units);
        add(&mut gradients[INPUTS], 1.0, &errors);
        for (&input, row) in inputs.as_flattened().iter().zip(gradients) {
            add(row, input, &errors);
        }
        for side in 0..2 {
            let mut back: [f32; TRAITS] =
                std::array::from_fn(|index| dot(&rows[side * INPUTS / 2 + index], &errors));
            back[side] += [error, -error][side];
            for &(combination, count) in &sample.combinations[side] {
                if self.is_near_a_mark[usize::from(combination)] {
                    add(&mut self.traits.gradients[usize::from(combination)], count.into(), &back);
                }
            }
        }
        error * error
    }

    fn step(&mut self, pace: f32) {
        self.traits.step(0.0007 * pace, 0.2);
        self.layer.step(0.007 * pace, 0.005);
        self.tempo.step(0.005 * pace, 0.0);
    }
}

fn chance(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

fn dot(one: &[f32; UNITS], other: &[f32; UNITS]) -> f32 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}
