//! The terms in which the solver and the search report what they have found.

use std::ops::Not;

use crate::rules::Square;

/// What a player can force from a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GameValue {
    Loss,
    Draw,
    Win,
}

/// `!value` is the value of the same position to the other player.
impl Not for GameValue {
    type Output = GameValue;

    fn not(self) -> GameValue {
        match self {
            GameValue::Loss => GameValue::Win,
            GameValue::Draw => GameValue::Draw,
            GameValue::Win => GameValue::Loss,
        }
    }
}

/// What the side to move can force, and the squares that do it. The solver makes one
/// for a single position, and a move, a hint or a review is then made from it.
#[derive(Debug)]
pub struct Analysis {
    pub prospect: GameValue,
    pub best: Vec<Square>,
}
