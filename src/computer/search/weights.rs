//! What patterns and threats are worth, to evaluate positions and to order moves.

use std::sync::LazyLock;

use super::pattern::{Pattern, Threat};

/// What having the move is worth.
pub const TEMPO: i32 = -43;

// Columns: on turn, off turn, to take, to deny. docs/computer.md says how they were fitted.
const PATTERNS: [[i16; 4]; Pattern::ALL.len()] = [
    [0, 0, 0, 0],       // Dead
    [0, -1, 6, 3],      // ClosedOne
    [0, 0, 11, 0],      // OpenOne
    [2, 1, 14, 2],      // ClosedTwo
    [-2, -1, 29, 13],   // OpenTwo
    [3, 3, 50, 18],     // WideTwo
    [12, 11, 53, 26],   // ClosedThree
    [-42, 6, 71, 4],    // OpenThree
    [-32, 10, 108, 32], // WideThree
    [123, 19, 131, 60], // ClosedFour
    [0, 101, 0, 108],   // OpenFour
    [0, 0, 0, 0],       // Five
];

const THREATS: [[i16; 4]; Threat::COUNT] = [
    [0, 0, 0, 0],         // None
    [18, 11, 4, -8],      // TwoTwo
    [23, 19, 4, 0],       // ClosedThreePlus
    [79, 25, 27, 49],     // Three
    [115, 56, 36, 55],    // ThreePlus
    [107, 53, 37, 101],   // ThreeThree
    [-50, 42, -28, 19],   // Four
    [16, 114, 2, 45],     // FourPlus
    [157, 304, 157, 123], // FourThree
    [0, 127, 0, 57],      // Unstoppable
    [0, 0, 0, 0],         // Five
];

/// One player's patterns on a square's four lines, four bits each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cross(u16);

impl Cross {
    pub fn along(self, direction: usize) -> Pattern {
        let index = usize::from(self.0 >> (4 * direction) & 0xf);
        Pattern::ALL.get(index).copied().unwrap_or(Pattern::Dead)
    }

    pub fn with(self, direction: usize, pattern: Pattern) -> Cross {
        Cross(self.0 & !(0xf << (4 * direction)) | (pattern as u16) << (4 * direction))
    }

    pub fn is_dead(self) -> bool {
        self.0 == 0
    }
}

/// The part of a square's worth that is summed over all free squares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// To the evaluation, when it is that player's turn, and when it is not.
    pub on_turn: i32,
    pub off_turn: i32,
    /// How many squares make each of the four strongest threats, in 16 bits each: one addition
    /// counts all four.
    threats: u64,
}

impl Tally {
    const WEAKEST_COUNTED: Threat = Threat::FourPlus;

    pub fn count(self, threat: Threat) -> u16 {
        (self.threats >> (16 * (threat as u8 - Self::WEAKEST_COUNTED as u8))) as u16
    }

    pub fn replace(&mut self, old: Tally, new: Tally) {
        self.on_turn += new.on_turn - old.on_turn;
        self.off_turn += new.off_turn - old.off_turn;
        self.threats = self.threats - old.threats + new.threats;
    }
}

/// What a free square is worth to one player.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worth {
    pub tally: Tally,
    /// As a move for that player, and for the opponent.
    pub to_take: i16,
    pub to_deny: i16,
    pub threat: Threat,
}

/// The [`Worth`] of every [`Cross`].
pub struct Weights(Vec<Worth>);

pub static WEIGHTS: LazyLock<Weights> =
    LazyLock::new(|| Weights((0..=u16::MAX).map(|bits| weigh(Cross(bits))).collect()));

impl Weights {
    pub fn of(&self, cross: Cross) -> &Worth {
        &self.0[usize::from(cross.0)]
    }
}

fn weigh(cross: Cross) -> Worth {
    let patterns = [0, 1, 2, 3].map(|direction| cross.along(direction));
    let threat = Threat::of(patterns);
    let [on_turn, off_turn, to_take, to_deny] = [0, 1, 2, 3].map(|column| {
        let lines = patterns.iter().map(|&pattern| PATTERNS[pattern as usize][column]);
        lines.sum::<i16>() + THREATS[threat as usize][column]
    });
    let rank = (threat as u8).checked_sub(Tally::WEAKEST_COUNTED as u8);
    let threats = rank.map_or(0, |rank| 1 << (16 * rank));
    Worth {
        tally: Tally { on_turn: on_turn.into(), off_turn: off_turn.into(), threats },
        to_take,
        to_deny,
        threat,
    }
}
