//! The fitted numbers as `weights.txt` has them.

use tictactoe::tuning::{INPUTS, LAYER_SCALE, LOGIT};

use crate::evaluation::Evaluation;
use crate::ordering::OrderingModel;

pub fn text(evaluation: &Evaluation, ordering: &OrderingModel) -> String {
    let row = |values: &[f32], scale: f32| {
        let numbers = values.iter().map(|value| ((value * scale).round() as i16).to_string());
        numbers.collect::<Vec<_>>().join(" ")
    };
    let mut lines = vec![
        "# Written by benches/tune. Do not edit it: see docs/measuring.md.".into(),
        "# For each combination: its traits, and for each danger its worth to take and to deny."
            .into(),
    ];
    let combination =
        |number| [&evaluation.traits(number)[..], &ordering.promises.values[number]].concat();
    lines
        .extend((0..ordering.promises.values.len()).map(|number| row(&combination(number), LOGIT)));
    lines
        .push("# For each distance: its worth from the last move, and from the one before.".into());
    lines.extend(ordering.nearness.values.iter().map(|values| row(values, LOGIT)));
    lines.push(format!(
        "# The layer, a column a unit: {INPUTS} inputs, the biases and the outputs."
    ));
    lines.extend(evaluation.layer.values.iter().map(|values| row(values, LAYER_SCALE)));
    lines.push("# What having the move is worth.".into());
    lines.push(row(&evaluation.tempo.values[0], LOGIT));
    lines.join("\n") + "\n"
}
