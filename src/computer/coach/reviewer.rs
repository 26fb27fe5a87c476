//! Works out a review, a move at a time, so that a thread can take turns between several.
//!
//! It goes from the last move back. A position is worth the better of the move that was played from
//! it and the best other move, so the review cannot contradict itself.

use std::sync::Arc;

use super::{Chance, Judgement, Mistake, Review, ReviewedMove, counting, hint};
use crate::computer::search::{self, Aim, Estimate, PROVEN, TimeSpent, WIN};
use crate::computer::{GameValue, TranspositionTable, perfect};
use crate::rules::{Game, Outcome, Square};

/// The work for one search, in readings of its clock. A move takes one search, and another for each
/// better move that has to be checked.
const SEARCH_WORK: u32 = 850;
/// A game with more moves than this shares out the work of this many, which bounds its review.
const FULL_EFFORT_MOVES: usize = 100;
/// The most other moves that are checked in one position.
const MAX_CHECKS: usize = 3;
const TABLE_BYTES: usize = 2 << 20;

/// A review that is being worked out. It depends on the game alone: it counts positions and not
/// time, and each move is searched with an empty table.
pub struct Reviewer {
    game: Arc<Game>,
    /// The moves that have been judged, last move first.
    judged: Vec<ReviewedMove>,
    /// The best move in the earliest position that has been searched, with that position's score.
    reply: Option<Estimate>,
}

impl Reviewer {
    pub fn new(game: Arc<Game>) -> Reviewer {
        Reviewer { game, judged: Vec::new(), reply: None }
    }

    /// How many moves have been judged.
    pub fn progress(&self) -> usize {
        self.judged.len()
    }

    /// Judges one more move, and returns the review once it is complete. A solved board uses the
    /// `shared` table, which cannot change a solution. `abandoned` reaches 1 when nobody wants the
    /// review any more.
    pub fn step(
        &mut self,
        shared: &mut TranspositionTable,
        abandoned: TimeSpent,
    ) -> Option<Review> {
        if let Some(index) = self.game.moves().len().checked_sub(self.judged.len() + 1) {
            let (before, after) = (self.game.rewound(index), self.game.rewound(index + 1));
            let mut reviewed = if perfect::can_solve(before.shape()) {
                judge_exactly(&before, &after, shared)
            } else {
                self.judge_by_search(&before, &after, abandoned)
            };
            if index < self.game.opening() {
                reviewed.mistake = None;
            }
            self.judged.push(reviewed);
        }
        (self.judged.len() == self.game.moves().len()).then(|| Review {
            game: Game::clone(&self.game),
            moves: self.judged.drain(..).rev().collect(),
        })
    }

    fn judge_by_search(
        &mut self,
        before: &Game,
        after: &Game,
        abandoned: TimeSpent,
    ) -> ReviewedMove {
        // The table lasts for one step, so any number of reviews can be under way.
        let table = &mut TranspositionTable::within(TABLE_BYTES);
        let square = after.last_move().expect("it is the game after a move");
        let (played, reply) = match self.reply {
            Some(reply) => (Estimate { square, score: one_ply_back(reply.score) }, Some(reply)),
            None => self.check(before, square, table, abandoned),
        };
        let mut best = self.best_move(before, played, table, abandoned);
        let chance = Chance::of_score(played.score);
        let mut mistake = None;
        if let Some(judgement) = Judgement::of(Chance::of_score(best.score), chance) {
            let better = hint::searched(before, best, table);
            best.score = better.score.unwrap_or(best.score);
            let allowed = reply.map(|reply| hint::searched(after, reply, table));
            mistake = Some(Box::new(Mistake { judgement, better, allowed }));
        }
        self.reply = Some(best);
        ReviewedMove { before: Chance::of_score(best.score), after: chance, mistake }
    }

    /// Returns the better of the move that was `played` and the best other move. A move that would
    /// get the played one marked is first checked as deeply as that was.
    fn best_move(
        &self,
        game: &Game,
        played: Estimate,
        table: &mut TranspositionTable,
        abandoned: TimeSpent,
    ) -> Estimate {
        let mut best = played;
        let mut tried = vec![played.square];
        while best.prospect() != GameValue::Win {
            let clock = self.clock(abandoned);
            let other = search::search_others(game, &tried, table, &clock);
            let Some(other) = other.filter(|other| other.score > best.score) else { break };
            if !is_marked(played, other) {
                return other;
            }
            if tried.len() > MAX_CHECKS {
                // One move is left that may hold, so the position is not proved to be lost.
                best.score = best.score.max(1 - PROVEN);
                break;
            }
            let (checked, _) = self.check(game, other.square, table, abandoned);
            if checked.score > best.score {
                best = checked;
            }
            if !is_marked(checked, other) {
                break;
            }
            tried.push(other.square);
        }
        best
    }

    /// Scores a move by searching the position after it. Returns the best reply too, if there is one.
    fn check(
        &self,
        game: &Game,
        square: Square,
        table: &mut TranspositionTable,
        abandoned: TimeSpent,
    ) -> (Estimate, Option<Estimate>) {
        let mut after = game.clone();
        after.play(square).expect("the move is legal");
        match after.outcome() {
            Some(Outcome::Win(_)) => (Estimate { square, score: WIN - 1 }, None),
            Some(Outcome::Draw) => (Estimate { square, score: 0 }, None),
            None => {
                let clock = self.clock(abandoned);
                let reply = search::search(&after, Aim::Verdict, table, &clock);
                search::remember_move(&after, reply, table);
                (Estimate { square, score: one_ply_back(reply.score) }, Some(reply))
            }
        }
    }

    /// Returns the clock for one search.
    fn clock<'a>(&self, abandoned: TimeSpent<'a>) -> impl Fn() -> f32 + use<'a> {
        let moves = self.game.moves().len().max(FULL_EFFORT_MOVES);
        let work = counting(SEARCH_WORK * FULL_EFFORT_MOVES as u32 / moves as u32);
        move || work().max(abandoned())
    }
}

/// Whether `other` is so much better than `played` that it would have that marked.
fn is_marked(played: Estimate, other: Estimate) -> bool {
    Judgement::of(Chance::of_score(other.score), Chance::of_score(played.score)).is_some()
}

/// Turns the score of a position into that of the move that led to it. A win is one ply further off.
fn one_ply_back(score: i32) -> i32 {
    if score.abs() > PROVEN { score.signum() - score } else { -score }
}

fn judge_exactly(
    before: &Game,
    after: &Game,
    transpositions: &mut TranspositionTable,
) -> ReviewedMove {
    let had = perfect::solve(before.board(), transpositions).prospect;
    let kept = match after.outcome() {
        Some(Outcome::Win(_)) => GameValue::Win,
        Some(Outcome::Draw) => GameValue::Draw,
        None => !perfect::solve(after.board(), transpositions).prospect,
    };
    let mistake = Judgement::of(had.into(), kept.into()).map(|judgement| {
        let allowed = after.outcome().is_none().then(|| hint::solved(after, transpositions));
        Box::new(Mistake { judgement, better: hint::solved(before, transpositions), allowed })
    });
    ReviewedMove { before: had.into(), after: kept.into(), mistake }
}
