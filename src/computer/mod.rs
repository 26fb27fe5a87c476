//! The computer: its levels of play, its hints and its reviews.
//!
//! Nothing here does I/O, reads a clock or draws a random number. A level lists
//! the squares that it might play, and the caller draws one.

mod coach;
mod fallible;
mod levels;
mod memory;
mod perfect;
mod search;

use std::ops::Not;
use std::sync::Arc;

use crate::rules::{Board, Game, Shape, Square};
pub use coach::{Hint, Mistake, Reason, Review};
pub use levels::Level;
pub use memory::TranspositionTable;
pub use perfect::{can_solve, prepare};
use search::Aim;
#[cfg(feature = "tune")]
pub use search::tuning;

/// What the caller draws with.
pub type GameRng = rand::rngs::SmallRng;

/// How much of its time a search has spent: it stops at 1.
pub type Clock<'a> = &'a dyn Fn() -> f32;

/// What a player can force from a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GameValue {
    Loss,
    Draw,
    Win,
}

/// The same position from the other side.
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

/// Something to ask the computer. A move or a hint is for a game that is still on.
#[derive(Debug)]
pub enum Question {
    /// With a random number, by which a search varies its play.
    Move(Level, Arc<Game>, u64),
    Hint(Arc<Game>),
    Review(Arc<Game>),
}

#[derive(Debug)]
pub enum Answer {
    /// At least one square to draw from, with repeats for those that are likelier.
    Move(Vec<Square>),
    Hint(Hint),
    Review(Box<Review>),
}

/// What an answer costs, which decides where it is worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Microseconds.
    Instant,
    /// Milliseconds, and it must not be cut short.
    Solve,
    /// As long as it is given: this many think times, if they can be spared.
    Search(u32),
}

impl Question {
    pub fn effort(&self) -> Effort {
        let (shape, think_times) = match self {
            Question::Move(Level::Basic | Level::Book, ..) => return Effort::Instant,
            Question::Move(_, game, _)
                if !perfect::can_solve(game.shape()) && levels::urgent(game.board()).is_some() =>
            {
                return Effort::Instant;
            }
            Question::Move(Level::Advanced, game, _) | Question::Hint(game) => (game.shape(), 1),
            Question::Move(Level::Easy | Level::Medium | Level::Hard, game, _) => {
                return if game.shape() == Shape::CLASSIC {
                    Effort::Instant
                } else {
                    Effort::Solve
                };
            }
            Question::Review(game) => (game.shape(), 4),
        };
        if shape == Shape::CLASSIC {
            Effort::Instant
        } else if perfect::can_solve(shape) {
            Effort::Solve
        } else {
            Effort::Search(think_times)
        }
    }

    /// The answer, unless it needs a thread of its own.
    pub fn answer_at_once(&self) -> Option<Answer> {
        (self.effort() == Effort::Instant)
            .then(|| self.answer(&mut TranspositionTable::default(), &|| 0.0))
    }

    pub fn answer(&self, memory: &mut TranspositionTable, clock: Clock) -> Answer {
        match self {
            Question::Move(level, game, random) => {
                Answer::Move(level.choices(game.board(), *random, memory, clock))
            }
            Question::Hint(game) => Answer::Hint(coach::hint(game.board(), memory, clock)),
            Question::Review(game) => Answer::Review(coach::review(game, memory, clock).into()),
        }
    }
}

/// What the side to move can force, and the squares that do it.
#[derive(Debug)]
struct Analysis {
    prospect: GameValue,
    best: Vec<Square>,
    /// What a search made of it, where it is not solved.
    score: Option<i32>,
}

/// Exact where the board can be solved. Elsewhere a draw means only that no forced win was found.
fn analyse(board: &Board, memory: &mut TranspositionTable, clock: Clock) -> Analysis {
    if perfect::can_solve(board.shape()) {
        perfect::solve(board, memory)
    } else {
        let estimate = search::search(board, Aim::Verdict, memory, clock);
        Analysis {
            prospect: estimate.prospect,
            best: vec![estimate.square],
            score: Some(estimate.score),
        }
    }
}
