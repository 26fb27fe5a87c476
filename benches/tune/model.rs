//! The evaluation and the order of moves while they are being fitted. They share the squares' features, so
//! they are fitted together. This computes what the search does, but in logits.

use std::array::from_fn;

use rand::prelude::*;
use tictactoe::tuning::{
    self, CLOSED_TWO, COUNTED, DANGERS, DISTANCES, FEATURE_SCALE, FEATURES, INPUTS, LOGIT,
    MAX_FEATURE, MOST_COUNTED, SQUARES, Sample, TRAITS, UNITS,
};

use crate::parameters::{ByCombination, ByLine, Parameters, add, chance, dot};
use crate::records::Lesson;

/// How much the choice of a move counts for the features, beside the position's chances.
const CHOICE_WEIGHT: f32 = 0.03;
const MOST: f32 = MAX_FEATURE as f32 / FEATURE_SCALE;
/// The traits of the 41 squares that a move can change must not change a tally by more than an `i16` holds.
const MAX_TRAIT: f32 = 399.0 / LOGIT;
/// Where a side's inputs to the layer have its features' totals.
const TOTALS: usize = TRAITS + COUNTED;

type Row = [f32; 2 * FEATURES];

pub struct Model {
    pub lines: ByLine,
    traits: ByCombination<TRAITS>,
    /// Whether each combination needs a mark nearby. The traits of bare squares count for nothing.
    is_near_a_mark: Vec<bool>,
    /// A row for each input, then the units' biases, then their outputs.
    pub layer: Parameters<UNITS>,
    pub tempo: Parameters<1>,
    /// What a combination is worth to take and to deny, for each level of danger.
    pub promises: ByCombination<{ 2 * DANGERS }>,
    /// What each feature adds to a move's promise, for each level of danger.
    pub feature_promises: Parameters<{ 2 * FEATURES }>,
    pub nearness: Parameters<2>,
    /// The features of the present sample's squares, and their gradients.
    features: Vec<Row>,
    feature_gradients: Vec<Row>,
}

impl Model {
    pub fn new(rng: &mut SmallRng) -> Model {
        Model {
            lines: ByLine::new(|| rng.random_range(-0.2..0.2)),
            traits: ByCombination::new(|| rng.random_range(-0.005..0.005)),
            is_near_a_mark: tuning::combinations()
                .iter()
                .map(|(patterns, _)| patterns[3] >= CLOSED_TWO)
                .collect(),
            layer: Parameters::new(INPUTS + 2, || rng.random_range(-0.15..0.15)),
            tempo: Parameters::new(1, || 0.0),
            promises: ByCombination::new(|| 0.0),
            feature_promises: Parameters::new(DANGERS, || 0.0),
            nearness: Parameters::new(DISTANCES * DISTANCES, || 0.0),
            features: Vec::new(),
            feature_gradients: Vec::new(),
        }
    }

    pub fn traits(&self, combination: usize) -> [f32; TRAITS] {
        if self.is_near_a_mark[combination] {
            self.traits.values[combination]
        } else {
            [0.0; TRAITS]
        }
    }

    /// Adds one lesson's gradients to the totals. Returns the squared error of its chances, and the
    /// cross-entropy of its choice.
    #[inline(always)]
    pub fn learn(&mut self, Lesson { sample, target, is_lost }: &Lesson) -> [f32; 2] {
        self.features.clear();
        for (lines, _) in &sample.squares {
            let mut sum: Row = [0.0; 2 * FEATURES];
            for &line in lines {
                add(&mut sum, 1.0, &self.lines.values[usize::from(line)]);
            }
            for feature in &mut sum {
                *feature = feature.clamp(0.0, MOST);
            }
            self.features.push(sum);
        }
        let error = self.learn_chances(sample, *target);
        let entropy = if *is_lost { 0.0 } else { self.learn_choice(sample) };
        for (((lines, _), features), gradient) in
            sample.squares.iter().zip(&self.features).zip(&mut self.feature_gradients)
        {
            for (gradient, &feature) in gradient.iter_mut().zip(features) {
                *gradient = if (0.0 < feature) & (feature < MOST) { *gradient } else { 0.0 };
            }
            for &line in lines {
                add(&mut self.lines.gradients[usize::from(line)], 1.0, gradient);
            }
        }
        [error * error, entropy]
    }

    /// Logistic regression on the position's chances. It sets `feature_gradients`, and returns the error.
    #[inline(always)]
    fn learn_chances(&mut self, sample: &Sample, target: f32) -> f32 {
        let mut totals: Row = [0.0; 2 * FEATURES];
        for features in &self.features {
            add(&mut totals, 1.0 / SQUARES, features);
        }
        let mut inputs = [[0.0; INPUTS / 2]; 2];
        let mut combinations = [0, 1].map(|_| Vec::with_capacity(sample.squares.len()));
        for (side, inputs) in inputs.iter_mut().enumerate() {
            let all = sample.squares.iter().map(|(_, both)| usize::from(both[side]));
            combinations[side].extend(all.filter(|&number| self.is_near_a_mark[number]));
            let mut traits = [0.0; TRAITS];
            for &number in &combinations[side] {
                add(&mut traits, 1.0, &self.traits.values[number]);
            }
            inputs[..TRAITS].copy_from_slice(&traits);
            inputs[TRAITS..TOTALS]
                .copy_from_slice(&sample.counts[side].map(|count| count.min(MOST_COUNTED) as f32));
            inputs[TOTALS..].copy_from_slice(&totals[side * FEATURES..][..FEATURES]);
        }
        let (rows, gradients) = (&self.layer.values, &mut self.layer.gradients);
        let (mut units, outputs) = (rows[INPUTS], rows[INPUTS + 1]);
        for (&input, row) in inputs.as_flattened().iter().zip(rows) {
            add(&mut units, input, row);
        }
        let units = units.map(|unit| unit.max(0.0));
        let logit = self.tempo.values[0][0] + inputs[0][0] - inputs[1][1] + dot(&units, &outputs);

        let error = chance(logit) - target;
        self.tempo.gradients[0][0] += error;
        let errors = from_fn(|unit| if units[unit] > 0.0 { error * outputs[unit] } else { 0.0 });
        add(&mut gradients[INPUTS + 1], error, &units);
        add(&mut gradients[INPUTS], 1.0, &errors);
        let mut back = [[0.0; INPUTS / 2]; 2];
        for (index, &input) in inputs.as_flattened().iter().enumerate() {
            add(&mut gradients[index], input, &errors);
            back.as_flattened_mut()[index] = dot(&rows[index], &errors);
        }
        back[0][0] += error;
        back[1][1] -= error;
        for (back, combinations) in back.iter().zip(combinations) {
            for number in combinations {
                add(&mut self.traits.gradients[number], 1.0, &from_fn(|index| back[index]));
            }
        }
        let gradient = from_fn(|lane| back[lane / FEATURES][TOTALS + lane % FEATURES] / SQUARES);
        self.feature_gradients.clear();
        self.feature_gradients.resize(sample.squares.len(), gradient);
        error
    }

    /// Softmax regression on the move that the search chose. Returns the cross-entropy.
    #[inline(always)]
    fn learn_choice(&mut self, sample: &Sample) -> f32 {
        let (column, weights) = (2 * sample.danger, self.feature_promises.values[sample.danger]);
        let mut odds = Vec::with_capacity(sample.moves.len());
        for &(square, distances) in &sample.moves {
            let (_, combinations) = sample.squares[usize::from(square)];
            let mut logit = dot(&self.features[usize::from(square)], &weights);
            for side in 0..2 {
                logit += self.promises.values[usize::from(combinations[side])][column + side]
                    + self.nearness.values[usize::from(distances[side])][side];
            }
            odds.push(logit.exp());
        }
        let total: f32 = odds.iter().sum();
        for (index, &(square, distances)) in sample.moves.iter().enumerate() {
            let (square, error) =
                (usize::from(square), odds[index] / total - f32::from(index == sample.chosen));
            for (side, distance) in distances.into_iter().enumerate() {
                self.promises.gradients[usize::from(sample.squares[square].1[side])]
                    [column + side] += error;
                self.nearness.gradients[usize::from(distance)][side] += error;
            }
            add(&mut self.feature_promises.gradients[sample.danger], error, &self.features[square]);
            add(&mut self.feature_gradients[square], CHOICE_WEIGHT * error, &weights);
        }
        -(odds[sample.chosen] / total).ln()
    }

    /// Moves the parameters down the gradients. `pace` falls to 0 in the course of a fit.
    #[inline(always)]
    pub fn step(&mut self, pace: f32) {
        self.lines.step(0.01 * pace, 0.002);
        self.traits.step(0.0007 * pace, 0.2, MAX_TRAIT);
        self.layer.step(0.004 * pace, 0.005, 7.0);
        self.tempo.step(0.005 * pace, 0.0, 7.0);
        self.promises.step(0.02 * pace, 0.01, 20.0);
        self.feature_promises.step(0.01 * pace, 0.01, 7.0);
        self.nearness.step(0.02 * pace, 0.001, 7.0);
    }
}
