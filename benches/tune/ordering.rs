//! The order of moves, fitted by a softmax regression on the move that each search chose.

use tictactoe::tuning::{DANGERS, DISTANCES, Sample, is_proven};

use crate::parameters::{ByCombination, Model, Parameters};

/// The order of moves while it is being fitted. It computes what `SearchPosition::promise` does,
/// but in logits.
pub struct OrderingModel {
    /// What a combination is worth to take and to deny, for each level of danger.
    pub promises: ByCombination<{ 2 * DANGERS }>,
    pub nearness: Parameters<2>,
}

impl OrderingModel {
    pub fn new() -> OrderingModel {
        OrderingModel {
            promises: ByCombination::new(|| 0.0),
            nearness: Parameters::new(DISTANCES * DISTANCES, || 0.0),
        }
    }
}

impl Model for OrderingModel {
    fn learn(&mut self, sample: &Sample) -> f32 {
        // Where every move loses, the choice shows nothing.
        if is_proven(sample.score) && sample.score < 0 {
            return 0.0;
        }
        let column = 2 * sample.danger;
        let odds = |&(combinations, distances): &([u16; 2], [u8; 2])| {
            let part = |side: usize| {
                self.promises.values[usize::from(combinations[side])][column + side]
                    + self.nearness.values[usize::from(distances[side])][side]
            };
            (part(0) + part(1)).exp()
        };
        let odds: Vec<f32> = sample.moves.iter().map(odds).collect();
        let total: f32 = odds.iter().sum();
        for (index, (combinations, distances)) in sample.moves.iter().enumerate() {
            let error = odds[index] / total - f32::from(index == sample.chosen);
            for side in 0..2 {
                self.promises.gradients[usize::from(combinations[side])][column + side] += error;
                self.nearness.gradients[usize::from(distances[side])][side] += error;
            }
        }
        -(odds[sample.chosen] / total).ln()
    }

    fn step(&mut self, pace: f32) {
        self.promises.step(0.02 * pace, 0.01);
        self.nearness.step(0.02 * pace, 0.001);
    }
}
