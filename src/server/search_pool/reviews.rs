//! The work of a review thread: one move of one review at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::fair_queue::FairQueue;
use super::pending::Responder;
use crate::computer::{Answer, Reviewer, TranspositionTable, can_solve};
use crate::core::Subnet;
use crate::rules::Game;

/// The reviews that are waiting or under way.
pub struct Reviews {
    pub queue: FairQueue<Box<ReviewJob>>,
}

pub struct ReviewJob {
    reviewer: Reviewer,
    /// A solved board takes milliseconds.
    is_solved: bool,
    responder: Responder,
}

impl Reviews {
    pub fn new() -> Reviews {
        Reviews { queue: FairQueue::new() }
    }

    pub fn submit(&self, from: Subnet, game: Arc<Game>, responder: Responder) {
        let is_solved = can_solve(game.shape());
        let job = ReviewJob { reviewer: Reviewer::new(game), is_solved, responder };
        self.queue.push(from, |waiting| {
            waiting.retain(|job| job.responder.is_wanted());
            // Quick reviews go before long ones.
            let place = waiting.iter().position(|other| is_solved && !other.is_solved);
            waiting.insert(place.unwrap_or(waiting.len()), Box::new(job));
        });
    }

    /// A thread's whole life.
    pub fn work(&self) {
        let mut shared_table = TranspositionTable::default();
        while let Some((from, job)) = self.queue.pop() {
            if let Ok(Some(job)) = catch_unwind(AssertUnwindSafe(|| job.step(&mut shared_table))) {
                // It goes on before the others of its kind from that address.
                self.queue.push(from, |waiting| {
                    let place = waiting.iter().position(|other| job.is_solved || !other.is_solved);
                    waiting.insert(place.unwrap_or(waiting.len()), job);
                });
            }
            self.queue.finish(from);
        }
    }
}

impl ReviewJob {
    /// Judges one move. Returns the job, if there is more of it to do.
    fn step(mut self: Box<Self>, shared_table: &mut TranspositionTable) -> Option<Box<ReviewJob>> {
        let abandoned = || if self.responder.is_wanted() { 0.0 } else { 1.0 };
        if let Some(review) = self.reviewer.step(shared_table, &abandoned) {
            self.responder.answer(Answer::Review(Box::new(review)));
            return None;
        }
        self.responder.report_progress(self.reviewer.progress());
        self.responder.is_wanted().then_some(self)
    }
}
