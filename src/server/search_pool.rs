//! The threads that work out the computer's slow answers, off the runtime and on a shared budget.

use std::cell::Cell;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};
use std::{io, thread};

use tokio::sync::oneshot;

use crate::computer::{self, Answer, Effort, Question, TranspositionTable};
use crate::os;

/// Each thread has a transposition table, so this bounds their memory too.
const MAX_SEARCH_THREADS: usize = 8;

/// Under load, the queue is worked off within this many think times. With one
/// more for the search itself, an answer takes at most three.
const QUEUE_THINK_TIMES: u32 = 2;

/// The search that a task is waiting for, if any. Dropping it stops the search.
#[derive(Default)]
pub struct PendingSearch(Option<oneshot::Receiver<Answer>>);

impl PendingSearch {
    pub fn cancel(&mut self) {
        self.0 = None;
    }

    /// Waits for the answer, or for ever if there is no search. Returns `None` if the search
    /// panicked. Cancel safe.
    pub async fn answer(&mut self) -> Option<Answer> {
        let Some(receiver) = &mut self.0 else { return std::future::pending().await };
        let answer = receiver.await.ok();
        self.0 = None;
        answer
    }
}

/// The threads end when this is dropped and their queues are empty.
pub struct SearchPool {
    searchers: Pool,
    /// Solving takes milliseconds and cannot be cut short, so it never queues behind searches.
    solver: Pool,
}

impl SearchPool {
    pub fn start(think_time: Duration) -> io::Result<SearchPool> {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        Ok(SearchPool {
            searchers: Pool::start(
                "searcher",
                cores.min(MAX_SEARCH_THREADS),
                think_time,
                os::lower_thread_priority,
            )?,
            solver: Pool::start("solver", 1, think_time, computer::prepare)?,
        })
    }

    /// How many searches are queued or running.
    #[cfg(test)]
    pub fn jobs(&self) -> usize {
        self.searchers.shared.jobs.load(Relaxed)
    }

    pub fn submit(&self, question: Question) -> PendingSearch {
        match question.effort() {
            Effort::Instant | Effort::Solve => self.solver.submit(question, 1),
            Effort::Search(think_times) => self.searchers.submit(question, think_times),
        }
    }
}

struct Job {
    question: Question,
    think_times: u32,
    submitted: Instant,
    reply: oneshot::Sender<Answer>,
}

struct Pool {
    /// A connection has one search at a time, and an abandoned job is skipped, which bounds this.
    queue: mpsc::Sender<Box<Job>>,
    shared: Arc<Shared>,
}

struct Shared {
    queue: Mutex<mpsc::Receiver<Box<Job>>>,
    /// Queued and running.
    jobs: AtomicUsize,
    threads: usize,
    think_time: Duration,
}

impl Pool {
    fn start(name: &str, threads: usize, think_time: Duration, prepare: fn()) -> io::Result<Pool> {
        let (queue, jobs) = mpsc::channel();
        let shared =
            Arc::new(Shared { queue: Mutex::new(jobs), jobs: 0.into(), threads, think_time });
        for _ in 0..threads {
            let shared = shared.clone();
            thread::Builder::new().name(name.into()).spawn(move || {
                prepare();
                shared.work();
            })?;
        }
        Ok(Pool { queue, shared })
    }

    fn submit(&self, question: Question, think_times: u32) -> PendingSearch {
        let (reply, answer) = oneshot::channel();
        self.shared.jobs.fetch_add(1, Relaxed);
        // This cannot fail, as `shared` holds the receiver.
        let _ = self.queue.send(Box::new(Job {
            question,
            think_times,
            submitted: Instant::now(),
            reply,
        }));
        PendingSearch(Some(answer))
    }
}

impl Shared {
    fn work(&self) {
        let mut memory = TranspositionTable::default();
        while let Some(job) = self.next_job() {
            let (started, was_cut) = (Instant::now(), Cell::new(false));
            let clock = || {
                let allowed = self.allowance(job.think_times, started - job.submitted);
                let spent = match job.reply.is_closed() || allowed.is_zero() {
                    true => 1.0,
                    false => started.elapsed().div_duration_f32(allowed),
                };
                was_cut.set(was_cut.get() || (spent >= 1.0 && allowed < self.think_time));
                spent
            };
            // A panic drops the reply, which ends the task that asked, and the thread goes on.
            let answer = (!job.reply.is_closed()).then(|| {
                catch_unwind(AssertUnwindSafe(|| job.question.answer(&mut memory, &clock)))
            });
            self.jobs.fetch_sub(1, Relaxed);
            if let Some(Ok(mut answer)) = answer {
                if let Answer::Hint(hint) = &mut answer {
                    hint.is_hurried = was_cut.get();
                }
                let _ = job.reply.send(answer);
            }
        }
    }

    fn next_job(&self) -> Option<Box<Job>> {
        self.queue.lock().ok()?.recv().ok()
    }

    /// How long a search may run, having queued for `waited`. It shrinks as others arrive.
    fn allowance(&self, think_times: u32, waited: Duration) -> Duration {
        let jobs = self.jobs.load(Relaxed);
        if jobs <= self.threads {
            return self.think_time * think_times;
        }
        let left = (self.think_time * QUEUE_THINK_TIMES).saturating_sub(waited);
        (left * self.threads as u32 / jobs as u32).min(self.think_time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::computer::Level;
    use crate::rules::Game;

    fn gomoku_move() -> Question {
        Question::Move(Level::Advanced, Game::after("15x15", &[113, 1]).into(), 0)
    }

    #[test]
    fn a_search_gets_its_whole_time_alone_and_a_share_under_load() {
        let ms = Duration::from_millis;
        let pool = Pool::start("test", 2, ms(500), || {}).unwrap();
        let allowance = |jobs, think_times, waited| {
            pool.shared.jobs.store(jobs, Relaxed);
            pool.shared.allowance(think_times, waited)
        };
        assert_eq!(allowance(2, 1, ms(0)), ms(500));
        assert_eq!(allowance(2, 4, ms(0)), ms(2000));
        assert_eq!(allowance(3, 4, ms(0)), ms(500));
        assert_eq!(allowance(50, 1, ms(500)), ms(20));
        assert_eq!(allowance(50, 1, ms(5000)), ms(0));
    }

    #[tokio::test]
    async fn a_hint_says_whether_load_has_cut_its_time() {
        for (think_time, others) in [(1, 0), (3_600_000, 1_000_000)] {
            let pool = Pool::start("test", 1, Duration::from_millis(think_time), || {}).unwrap();
            pool.shared.jobs.store(others, Relaxed);
            let answer =
                pool.submit(Question::Hint(Game::after("15x15", &[1]).into()), 1).answer().await;
            assert!(matches!(answer, Some(Answer::Hint(it)) if it.is_hurried == (others > 0)));
        }
    }

    #[tokio::test]
    async fn an_abandoned_search_frees_its_thread() {
        let pool = Pool::start("test", 1, Duration::from_secs(3600), || {}).unwrap();
        let endless = pool.submit(gomoku_move(), 1);
        let mut quick = pool.submit(Question::Hint(Game::after("4x4", &[1]).into()), 1);
        drop(endless);
        let answer = tokio::time::timeout(Duration::from_secs(60), quick.answer()).await;
        assert!(matches!(answer, Ok(Some(Answer::Hint(_)))), "{answer:?}");
    }
}
