//! The fitted numbers as `weights.bin` has them, in the order that `Weights::parse` takes them.

use tictactoe::tuning::{FEATURE_SCALE, FEATURES, LAYER_SCALE, LOGIT, PROMISE_SCALE};

use crate::model::Model;

pub fn bytes(model: &Model) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut put = |values: &[f32], scale: f32| {
        bytes
            .extend(values.iter().flat_map(|value| ((value * scale).round() as i16).to_le_bytes()));
    };
    for combination in 0..model.promises.values.len() {
        put(&model.traits(combination), LOGIT);
    }
    for row in &model.lines.values {
        put(&row[..FEATURES], FEATURE_SCALE);
    }
    for (danger, weights) in model.feature_promises.values.iter().enumerate() {
        for promises in &model.promises.values {
            put(&promises[2 * danger..][..2], LOGIT);
        }
        put(weights, LOGIT * PROMISE_SCALE as f32 / FEATURE_SCALE);
    }
    put(model.nearness.values.as_flattened(), LOGIT);
    put(model.layer.values.as_flattened(), LAYER_SCALE);
    put(&model.tempo.values[0], LOGIT);
    bytes
}
