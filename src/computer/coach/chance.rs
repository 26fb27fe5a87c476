//! A player's chances, on the one scale that hints, reviews and charts share.

use std::fmt;
use std::ops::Not;

use crate::computer::GameValue;
use crate::computer::search::{LOGIT, PROVEN};

/// A player's expected score, from 0 to 100. Those two are kept for a result that is proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Chance(u8);

impl Chance {
    pub const LOST: Chance = Chance(0);
    pub const EVEN: Chance = Chance(50);
    pub const WON: Chance = Chance(100);

    /// Converts a search's score.
    pub(in crate::computer) fn of_score(score: i32) -> Chance {
        match score {
            // Going by the other player's makes the two add up to 100, however they are rounded.
            ..0 => !Chance::of_score(-score),
            PROVEN.. => Chance::WON,
            _ => {
                let odds_against = (-f64::from(score) / f64::from(LOGIT)).exp();
                Chance((100.0 / (1.0 + odds_against)).round().min(99.0) as u8)
            }
        }
    }

    pub fn percent(self) -> u8 {
        self.0
    }
}

impl From<GameValue> for Chance {
    fn from(value: GameValue) -> Chance {
        match value {
            GameValue::Loss => Chance::LOST,
            GameValue::Draw => Chance::EVEN,
            GameValue::Win => Chance::WON,
        }
    }
}

/// `!chance` is the other player's.
impl Not for Chance {
    type Output = Chance;

    fn not(self) -> Chance {
        Chance(100 - self.0)
    }
}

impl fmt::Display for Chance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
