//! The computer: its levels of play, its hints and its reviews.
//!
//! Nothing here does I/O, reads a clock or draws a random number. A level lists
//! the squares that it might play, and the caller draws one.

mod analysis;
mod coach;
mod fallible;
mod levels;
mod perfect;
mod search;
mod transposition_table;

use std::sync::Arc;

pub use analysis::GameValue;
pub use coach::{Chance, Hint, Judgement, Mistake, Reason, Review, ReviewedMove, Reviewer};
pub use levels::Level;
pub use perfect::{can_solve, count_mistakes, prepare};
use search::TimeSpent;
#[cfg(feature = "tune")]
pub use search::tuning;
pub use transposition_table::TranspositionTable;

use crate::rules::{Game, Shape, Square};

/// The random number generator with which callers draw one of the squares that a level lists.
pub type GameRng = rand::rngs::SmallRng;

/// Something to ask the computer. It shares the game through an `Arc`, so that it can be sent to a
/// search thread. A move or a hint may only be asked for a game that is still on.
#[derive(Debug)]
pub enum Question {
    /// Asks for a move. The number is a random one, by which a search varies its play.
    Move(Level, Arc<Game>, u64),
    Hint(Arc<Game>),
    Review(Arc<Game>),
}

/// The computer's reply to a [`Question`].
#[derive(Debug)]
pub enum Answer {
    /// The squares to draw from. There is at least one, and the likelier ones are repeated.
    Move(Vec<Square>),
    Hint(Box<Hint>),
    Review(Box<Review>),
    /// A review has judged this many moves, and goes on.
    Progress(usize),
}

/// What an answer costs, which decides where it is worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// The answer takes microseconds, so the caller can work it out in place.
    Instant,
    /// The answer takes milliseconds, and must not be cut short.
    Solve,
    /// The answer takes as long as it is given. That is `--think-time`, or less if the server is busy.
    Search,
    /// The answer is a review, which takes up to seconds, and must not be cut short.
    Review,
}

impl Question {
    pub fn game(&self) -> &Game {
        let (Question::Move(_, game, _) | Question::Hint(game) | Question::Review(game)) = self;
        game
    }

    pub fn effort(&self) -> Effort {
        let game = self.game();
        let is_solved = perfect::can_solve(game.shape());
        match self {
            _ if game.shape() == Shape::CLASSIC => Effort::Instant,
            Question::Move(Level::Basic | Level::Book, ..) => Effort::Instant,
            Question::Move(..) if !is_solved && levels::urgent(game.board()).is_some() => {
                Effort::Instant
            }
            Question::Move(Level::Easy | Level::Medium | Level::Hard, ..) => Effort::Solve,
            Question::Move(Level::Advanced, ..) | Question::Hint(_) if is_solved => Effort::Solve,
            Question::Move(Level::Advanced, ..) | Question::Hint(_) => Effort::Search,
            Question::Review(_) => Effort::Review,
        }
    }

    /// Returns the answer, or `None` if it is slow enough to need a thread of its own.
    pub fn answer_at_once(&self) -> Option<Answer> {
        (self.effort() == Effort::Instant)
            .then(|| self.answer(&mut TranspositionTable::default(), &|| 0.0))
    }

    /// Works out the answer, blocking the calling thread until it is done.
    pub fn answer(&self, transpositions: &mut TranspositionTable, time_spent: TimeSpent) -> Answer {
        match self {
            Question::Move(level, game, random) => {
                Answer::Move(level.choices(game, *random, transpositions, time_spent))
            }
            Question::Hint(game) => {
                Answer::Hint(coach::hint(game, transpositions, time_spent).into())
            }
            Question::Review(game) => {
                let mut reviewer = Reviewer::new(game.clone());
                loop {
                    if let Some(review) = reviewer.step(transpositions, time_spent) {
                        return Answer::Review(review.into());
                    }
                }
            }
        }
    }
}

/// Returns `advanced`'s move on a large board, as the first of the line that it expects, with its
/// chances. Unlike a hint, it takes no time beyond that of the search.
pub fn think_aloud(
    game: &Game,
    random: u64,
    transpositions: &mut TranspositionTable,
    time_spent: TimeSpent,
) -> (Vec<Square>, Chance) {
    let best = search::search(game, search::Aim::Play(random), transpositions, time_spent);
    (coach::Line::recalled(game, best.square, transpositions).squares, Chance::of_score(best.score))
}
