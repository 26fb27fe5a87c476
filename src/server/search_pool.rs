//! The threads that work out the computer's slow answers, off the runtime and on a shared budget.

use std::cell::Cell;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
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
    /// Returns a search, and the way to answer it.
    pub fn new() -> (PendingSearch, oneshot::Sender<Answer>) {
        let (sender, receiver) = oneshot::channel();
        (PendingSearch(Some(receiver)), sender)
    }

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

/// The server's search threads. `Shared` holds them, and they end once it has been dropped and their
/// queues are empty.
pub struct SearchPool {
    searchers: ThreadPool,
    /// Solving takes milliseconds and cannot be cut short, so it never queues behind searches.
    solver: ThreadPool,
}

impl SearchPool {
    pub fn start(think_time: Duration) -> io::Result<SearchPool> {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        Ok(SearchPool {
            searchers: ThreadPool::start(
                "searcher",
                cores.min(MAX_SEARCH_THREADS),
                think_time,
                os::lower_thread_priority,
            )?,
            solver: ThreadPool::start("solver", 1, think_time, computer::prepare)?,
        })
    }

    /// How many searches are queued or running.
    #[cfg(test)]
    pub fn jobs(&self) -> usize {
        self.searchers.queue.jobs.load(Relaxed)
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
    /// How many think times it may take if nobody else is waiting.
    think_times: u32,
    submitted: Instant,
    reply: oneshot::Sender<Answer>,
}

/// Threads that take jobs from one queue.
struct ThreadPool {
    /// The channel is unbounded, but a task has one search at a time, and a cancelled job is
    /// skipped at once.
    sender: mpsc::Sender<Box<Job>>,
    queue: Arc<JobQueue>,
}

/// What the threads of a pool share.
struct JobQueue {
    receiver: Mutex<mpsc::Receiver<Box<Job>>>,
    /// How many jobs are queued or running.
    jobs: AtomicUsize,
    threads: usize,
    think_time: Duration,
}

impl ThreadPool {
    /// Each thread calls `prepare` before its first job.
    fn start(
        name: &str,
        threads: usize,
        think_time: Duration,
        prepare: fn(),
    ) -> io::Result<ThreadPool> {
        let (sender, receiver) = mpsc::channel();
        let receiver = Mutex::new(receiver);
        let queue = Arc::new(JobQueue { receiver, jobs: AtomicUsize::new(0), threads, think_time });
        for _ in 0..threads {
            let queue = queue.clone();
            thread::Builder::new().name(name.into()).spawn(move || {
                prepare();
                queue.work();
            })?;
        }
        Ok(ThreadPool { sender, queue })
    }

    fn submit(&self, question: Question, think_times: u32) -> PendingSearch {
        let (search, reply) = PendingSearch::new();
        let job = Job { question, think_times, submitted: Instant::now(), reply };
        self.queue.jobs.fetch_add(1, Relaxed);
        // This cannot fail, since `queue` holds the receiver.
        let _ = self.sender.send(Box::new(job));
        search
    }
}

impl JobQueue {
    /// A thread's whole life: it runs jobs until the pool is dropped.
    fn work(&self) {
        let mut table = TranspositionTable::default();
        while let Some(job) = self.next_job() {
            let answer = if job.reply.is_closed() { None } else { self.run(&job, &mut table) };
            self.jobs.fetch_sub(1, Relaxed);
            // After a panic the reply is dropped unsent, which tells the task that asked.
            if let Some(answer) = answer {
                let _ = job.reply.send(answer);
            }
        }
    }

    fn next_job(&self) -> Option<Box<Job>> {
        self.receiver.lock().ok()?.recv().ok()
    }

    /// Returns `None` if the search panics.
    fn run(&self, job: &Job, table: &mut TranspositionTable) -> Option<Answer> {
        let started = Instant::now();
        let was_hurried = Cell::new(false);
        // The search keeps asking what share of its time it has spent, and stops at 1.
        let spent = || {
            let allowed = self.allowance(job.think_times, started - job.submitted);
            let spent = if job.reply.is_closed() || allowed.is_zero() {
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

    /// How long a search may run, having queued for `waited`. It shrinks as other jobs arrive.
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
        let pool = ThreadPool::start("test", 2, ms(500), || {}).unwrap();
        let allowance = |jobs, think_times, waited| {
            pool.queue.jobs.store(jobs, Relaxed);
            pool.queue.allowance(think_times, waited)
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
            let pool =
                ThreadPool::start("test", 1, Duration::from_millis(think_time), || {}).unwrap();
            pool.queue.jobs.store(others, Relaxed);
            let answer =
                pool.submit(Question::Hint(Game::after("15x15", &[1]).into()), 1).answer().await;
            assert!(matches!(answer, Some(Answer::Hint(hint)) if hint.is_hurried == (others > 0)));
        }
    }

    #[tokio::test]
    async fn an_abandoned_search_frees_its_thread() {
        let pool = ThreadPool::start("test", 1, Duration::from_secs(3600), || {}).unwrap();
        let endless = pool.submit(gomoku_move(), 1);
        let mut quick = pool.submit(Question::Hint(Game::after("4x4", &[1]).into()), 1);
        drop(endless);
        let answer = tokio::time::timeout(Duration::from_secs(60), quick.answer()).await;
        assert!(matches!(answer, Ok(Some(Answer::Hint(_)))), "{answer:?}");
    }
}
