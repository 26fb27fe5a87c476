//! Hints and reviews: the computer's analysis, put in terms that a beginner can use.

mod chance;
mod hint;
mod line;
mod review;
mod reviewer;
#[cfg(test)]
mod tests;

use std::cell::Cell;

pub use chance::Chance;
pub use hint::{Hint, Reason, hint};
pub use line::Line;
pub use review::{Judgement, Mistake, Review, ReviewedMove};
pub use reviewer::Reviewer;

/// Returns a clock for a search that counts work and not time, so that the search finds the same on
/// any machine. A search reads its clock once for every 256 positions, and once after each round.
fn counting(readings: u32) -> impl Fn() -> f32 {
    let taken = Cell::new(0);
    move || {
        taken.set(taken.get() + 1);
        taken.get() as f32 / readings as f32
    }
}
