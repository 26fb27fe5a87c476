//! A review: each move of a game, judged by how far it lowered its player's chances.

use super::{Chance, Hint};
use crate::computer::perfect;
use crate::rules::{Game, Player};

/// A game with its mistakes marked. It is plain data, which each view puts into words.
#[derive(Clone, Debug)]
pub struct Review {
    pub game: Game,
    /// One for each move of the game.
    pub moves: Vec<ReviewedMove>,
}

/// What a review says of one move. Both chances are the mover's, and the move never raises them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReviewedMove {
    pub before: Chance,
    pub after: Chance,
    pub mistake: Option<Box<Mistake>>,
}

/// Why a move is marked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    pub judgement: Judgement,
    /// What to play instead.
    pub better: Hint,
    /// The reply that the move allowed, unless the move ended the game.
    pub allowed: Option<Hint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Judgement {
    Inaccuracy,
    Mistake,
    Blunder,
}

impl Judgement {
    /// Judges a fall in a player's chances. docs/measuring.md says how the thresholds were fitted.
    pub(super) fn of(before: Chance, after: Chance) -> Option<Judgement> {
        match before.percent().saturating_sub(after.percent()) {
            30.. => Some(Judgement::Blunder),
            // A player who is behind, as the second is in gomoku, has few points to lose.
            10.. if after.percent() <= 1 => Some(Judgement::Blunder),
            18.. => Some(Judgement::Mistake),
            14.. => Some(Judgement::Inaccuracy),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Judgement::Inaccuracy => "inaccuracy",
            Judgement::Mistake => "mistake",
            Judgement::Blunder => "blunder",
        }
    }
}

impl ReviewedMove {
    /// How many points of their chances the mover has lost.
    pub fn fall(&self) -> u8 {
        self.before.percent() - self.after.percent()
    }
}

impl Review {
    /// Whether the positions were solved, and not just searched.
    pub fn is_exact(&self) -> bool {
        perfect::can_solve(self.game.shape())
    }

    /// Player 1's chances after the move at `index`.
    pub fn first_players_chance(&self, index: usize) -> Chance {
        let after = self.moves[index].after;
        if Player::of_move(index) == Player::One { after } else { !after }
    }

    /// Each marked move, with its index.
    pub fn mistakes(&self) -> impl Iterator<Item = (usize, &Mistake)> {
        let moves = self.moves.iter().enumerate();
        moves.filter_map(|(index, reviewed)| Some((index, reviewed.mistake.as_deref()?)))
    }
}
