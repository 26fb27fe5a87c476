//! How selective the search is: how deeply each move is followed, and which are not tried at all.

use super::bitboard::Spot;
use super::constants::{Constants, PLY};
use super::pattern::{Danger, Threat};
use super::weights::LOGIT;

/// A move, with how many were tried before it, and how much less it promises than the best.
#[derive(Clone, Copy)]
pub struct Move {
    pub spot: Spot,
    pub index: i32,
    pub gap: i32,
}

impl Move {
    pub fn first(spot: Spot) -> Move {
        Move { spot, index: 0, gap: 0 }
    }
}

/// A position whose moves are being tried, as far as it bears on how deeply they are searched.
pub struct Node<'a> {
    pub constants: &'a Constants,
    /// The depth that is left to search.
    pub depth: i32,
    pub danger: Danger,
    /// The position's evaluation.
    pub estimate: i32,
}

impl Node<'_> {
    /// Returns the lowest and the highest score that a search of this position is expected to give.
    pub fn expected_scores(&self) -> (i32, i32) {
        let doubt = match self.danger {
            Danger::None => 0,
            Danger::Fork => self.constants.fork_margin,
            Danger::OpenThree => self.constants.three_margin,
        };
        let lowest = self.estimate - self.constants.fall_margin.at(self.depth) - doubt;
        let highest = self.estimate + self.constants.rise_margin.at(self.depth) + doubt;
        (lowest, highest)
    }

    /// Returns whether a move comes too late or promises too little to be tried at all.
    pub fn is_hopeless(&self, tried: Move) -> bool {
        tried.index >= self.constants.most_moves.at(self.depth) / 10
            || tried.gap > self.constants.widest_gap.at(self.depth)
    }

    /// Returns the depth that is left after a move that makes that threat.
    pub fn depth_after(&self, threat: Threat) -> i32 {
        let is_four = threat >= Threat::Four;
        let cost = if self.danger == Danger::OpenThree {
            self.constants.reply_to_three_cost
        } else if threat >= Threat::Three && !is_four {
            self.constants.three_cost
        } else {
            PLY
        };
        self.depth - cost - if is_four { self.constants.four_extra_cost } else { 0 }
    }

    /// Returns how much less deeply a move is searched, until it proves better than `alpha`.
    pub fn reduction(&self, tried: Move, alpha: i32) -> i32 {
        let mut reduction = plain_reduction(self.constants, tried, self.depth);
        if reduction == 0 {
            return 0;
        }
        if self.danger == Danger::OpenThree {
            reduction = reduction * self.constants.threatened_percent / 100;
        }
        // The further the position is from being good enough, the less a late move is likely to do.
        let logit = LOGIT as i32;
        let shortfall = (alpha - self.estimate).clamp(-logit, 2 * logit);
        reduction + self.constants.shortfall_reduction * shortfall / logit
    }
}

/// Returns how much less deeply a move at the root is searched, until it proves to be the best.
pub fn root_reduction(constants: &Constants, tried: Move, depth: i32) -> i32 {
    plain_reduction(constants, tried, depth) * constants.root_percent / 100
}

/// Returns the reduction that a move gets for its lateness and its gap alone.
fn plain_reduction(constants: &Constants, tried: Move, depth: i32) -> i32 {
    if tried.index == 0 || depth <= PLY {
        return 0;
    }
    let half_doublings = (tried.index + 1).pow(2).ilog2() as i32;
    let reduction = constants.lateness_reduction * half_doublings / 2
        + constants.gap_reduction * tried.gap / LOGIT as i32;
    reduction + reduction * constants.reduction_growth * depth / (1000 * PLY)
}
