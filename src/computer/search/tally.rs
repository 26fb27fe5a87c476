//! What the free squares add up to for each player. The evaluation sees nothing else of a position.

use super::pattern::Threat;
use crate::rules::{ByPlayer, Player};

/// How many fitted traits a combination of patterns has.
pub const TRAITS: usize = 10;
/// How many of the strongest threats are counted.
pub const COUNTED: usize = Threat::COUNT - Threat::ThreeThree as usize;
/// How many fitted features a square's lines have, for each player.
pub const FEATURES: usize = 16;
/// The features start at this index of a tally.
pub const FIRST_FEATURE: usize = TRAITS + COUNTED;

/// One player's sums: the traits, how many squares make each counted threat, and the features.
pub type Tally = [i32; FIRST_FEATURE + FEATURES];

/// Returns the index at which a tally counts that threat.
pub fn lane(threat: Threat) -> usize {
    TRAITS + threat as usize - Threat::ThreeThree as usize
}

/// A number for each of Player 1's features, and then for each of Player 2's. It fills a cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Row(pub [i16; 2 * FEATURES]);

/// What one move adds to the tallies. It changes at most 41 squares, so that fits in `i16`s, which are
/// quicker to add.
#[derive(Default)]
pub struct Gain {
    pub patterns: ByPlayer<[i16; FIRST_FEATURE]>,
    pub features: Row,
}

impl Gain {
    #[inline(always)]
    pub fn add_to(self, tallies: &mut ByPlayer<Tally>) {
        for player in Player::BOTH {
            let (patterns, features) = tallies[player].split_at_mut(FIRST_FEATURE);
            for (sum, &gain) in patterns.iter_mut().zip(&self.patterns[player]) {
                *sum += i32::from(gain);
            }
            for (sum, &gain) in
                features.iter_mut().zip(&self.features.0[player as usize * FEATURES..])
            {
                *sum += i32::from(gain);
            }
        }
    }
}
