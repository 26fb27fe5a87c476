//! The work of a thread that finds the computer's moves and hints, each in one go.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use super::fair_queue::{Demand, FairQueue};
use super::pending::Responder;
use crate::computer::{Answer, Question, TranspositionTable};
use crate::core::Subnet;

/// Under load, an address's jobs are worked off within this many think times. With one more for the
/// search itself, an answer takes at most three.
const QUEUE_THINK_TIMES: u32 = 2;

/// The moves and hints that some threads share.
pub struct Moves {
    pub queue: FairQueue<MoveJob>,
    threads: usize,
    think_time: Duration,
}

pub struct MoveJob {
    question: Question,
    submitted: Instant,
    responder: Responder,
}

impl Moves {
    pub fn new(threads: usize, think_time: Duration) -> Moves {
        Moves { queue: FairQueue::new(), threads, think_time }
    }

    pub fn submit(&self, from: Subnet, question: Question, responder: Responder) {
        self.queue.push(from, |waiting| {
            // A task has one search at a time, so without those that were cancelled, this is bounded.
            waiting.retain(|job| job.responder.is_wanted());
            waiting.push_back(MoveJob { question, submitted: Instant::now(), responder });
        });
    }

    /// A thread's whole life.
    pub fn work(&self) {
        let mut table = TranspositionTable::default();
        while let Some((from, job)) = self.queue.pop() {
            let answer =
                if job.responder.is_wanted() { self.run(from, &job, &mut table) } else { None };
            self.queue.finish(from);
            if let Some(answer) = answer {
                job.responder.answer(answer);
            }
        }
    }

    /// Returns `None` if the search panics.
    fn run(&self, from: Subnet, job: &MoveJob, table: &mut TranspositionTable) -> Option<Answer> {
        let started = Instant::now();
        let was_hurried = Cell::new(false);
        // The search keeps asking what share of its time it has spent, and stops at 1.
        let spent = || {
            let allowed = self.allowance(self.queue.demand(from), started - job.submitted);
            let spent = if !job.responder.is_wanted() || allowed.is_zero() {
                1.0
            } else {
                started.elapsed().div_duration_f32(allowed)
            };
            if spent >= 1.0 && allowed < self.think_time {
                was_hurried.set(true);
            }
            spent
        };
        let mut answer =
            catch_unwind(AssertUnwindSafe(|| job.question.answer(table, &spent))).ok()?;
        if let Answer::Hint(hint) = &mut answer {
            hint.is_hurried = was_hurried.get();
        }
        Some(answer)
    }

    /// How long a search may run, having queued for `waited`. The addresses share the threads
    /// equally, and the jobs of one address share its part.
    fn allowance(&self, Demand { addresses, own_jobs }: Demand, waited: Duration) -> Duration {
        let shares = addresses * own_jobs;
        if shares <= self.threads {
            return self.think_time;
        }
        let left = (self.think_time * QUEUE_THINK_TIMES).saturating_sub(waited);
        (left * self.threads as u32 / shares as u32).min(self.think_time)
    }
}

#[cfg(test)]
mod tests {
    use super::super::PendingSearch;
    use super::*;
    use crate::rules::Game;

    #[test]
    fn a_search_gets_its_whole_time_unless_its_own_address_or_many_others_are_busy() {
        let ms = Duration::from_millis;
        let moves = Moves::new(2, ms(500));
        let allowance = |addresses, own_jobs, waited| {
            moves.allowance(Demand { addresses, own_jobs }, ms(waited))
        };
        assert_eq!(allowance(1, 2, 0), ms(500));
        assert_eq!(allowance(2, 1, 900), ms(500));
        assert_eq!(allowance(1, 50, 500), ms(20));
        assert_eq!(allowance(2, 50, 500), ms(10));
        assert_eq!(allowance(50, 1, 500), ms(20));
        assert_eq!(allowance(1, 50, 5000), ms(0));
    }

    #[test]
    fn a_hint_says_whether_load_has_cut_its_time() {
        for (think_time, others) in [(1, 0), (1000, 99)] {
            let moves = Moves::new(1, Duration::from_millis(think_time));
            let mut pending = Vec::new();
            for _ in 0..=others {
                let (search, responder) = PendingSearch::new();
                moves.submit(
                    Subnet::default(),
                    Question::Hint(Game::after("15x15", &[1]).into()),
                    responder,
                );
                pending.push(search);
            }
            let (from, job) = moves.queue.pop().unwrap();
            let answer = moves.run(from, &job, &mut TranspositionTable::default());
            assert!(matches!(answer, Some(Answer::Hint(hint)) if hint.is_hurried == (others > 0)));
        }
    }
}
