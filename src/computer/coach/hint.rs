//! Hints: a move, the reason for it, and the player's chances.

use super::line::{self, threats_after};
use super::{Chance, Line};
use crate::computer::search::{self, Aim, Estimate, PROVEN, TimeSpent};
use crate::computer::{GameValue, TranspositionTable, perfect};
use crate::rules::{Board, Game, Shape, Square};

/// A suggested move and the reason for it. It is plain data, which each view puts into words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    pub shape: Shape,
    /// The move, and what may follow it.
    pub line: Line,
    pub reason: Reason,
    /// A second reason that holds too.
    pub also: Option<Reason>,
    /// What the side to move can force, unless a search proved nothing.
    pub outlook: Option<GameValue>,
    pub chance: Chance,
    /// The search's score, or `None` if the board was solved.
    pub score: Option<i32>,
    /// Whether others' searches cut this one's time short. Only the caller can know.
    pub is_hurried: bool,
}

impl Hint {
    pub fn square(&self) -> Square {
        self.line.first()
    }

    /// Returns whether the board was solved, and not just searched for a while.
    pub fn is_exact(&self) -> bool {
        self.score.is_none()
    }
}

/// Why a hint suggests its square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Wins,
    Blocks,
    /// The move makes two threats at once.
    Forks,
    ForcesWin,
    HoldsDraw,
    /// Everything loses against best play.
    Lost,
    /// The search proved nothing.
    LooksBest,
}

pub fn hint(game: &Game, transpositions: &mut TranspositionTable, time_spent: TimeSpent) -> Hint {
    if perfect::can_solve(game.shape()) {
        return solved(game, transpositions);
    }
    let mut best = search::search(game, Aim::Verdict, transpositions, time_spent);
    if best.prospect() == GameValue::Win {
        best = line::quickest(game, best, transpositions);
    }
    searched(game, best, transpositions)
}

pub fn solved(game: &Game, transpositions: &mut TranspositionTable) -> Hint {
    let prospect = perfect::solve(game.board(), transpositions).prospect;
    explain(game.board(), Line::solved(game, transpositions), prospect, None)
}

/// Explains the move that a search has just found. A win is claimed only if a line shows it.
pub fn searched(game: &Game, mut best: Estimate, transpositions: &mut TranspositionTable) -> Hint {
    let line = Line::searched(game, best, transpositions);
    if !line.is_forced_win {
        best.score = best.score.clamp(1 - PROVEN, PROVEN - 1);
    }
    explain(game.board(), line, best.prospect(), Some(best.score))
}

/// With a `score`, a `prospect` of a draw means only that no forced win was found.
fn explain(board: &Board, line: Line, prospect: GameValue, score: Option<i32>) -> Hint {
    let me = board.to_move();
    let exact = score.is_none();
    let square = line.first();
    let reason = match prospect {
        _ if board.wins_at(me, square) => Reason::Wins,
        _ if board.wins_at(!me, square) => Reason::Blocks,
        GameValue::Win if threats_after(board, square) > 1 => Reason::Forks,
        GameValue::Win => Reason::ForcesWin,
        GameValue::Draw if exact => Reason::HoldsDraw,
        GameValue::Draw => Reason::LooksBest,
        GameValue::Loss => Reason::Lost,
    };
    let also = match reason {
        Reason::Wins => board.wins_at(!me, square).then_some(Reason::Blocks),
        Reason::Blocks => (prospect == GameValue::Win && threats_after(board, square) > 1)
            .then_some(Reason::Forks),
        _ => None,
    };
    let outlook = Some(prospect).filter(|&prospect| exact || prospect != GameValue::Draw);
    let chance = score.map_or(prospect.into(), Chance::of_score);
    Hint { shape: board.shape(), line, reason, also, outlook, chance, score, is_hurried: false }
}
