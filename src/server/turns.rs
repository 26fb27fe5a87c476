//! Has addresses take turns at the runtime, however many connections each has.
//!
//! tokio is fair to tasks, so an address with a hundred busy connections would get a hundred turns
//! to another's one. Here each poll of a connection's task is timed, whatever it does. An address
//! that has had its turn waits until the runtime has looked at every other socket.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::task::Poll;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;
use tokio::task::yield_now;

/// How long one address may work before the others are served. It is some thirty moves, so that
/// changing turns costs little, and still far less than anyone could notice.
pub const TURN: Duration = Duration::from_micros(500);

const TURN_NANOS: u64 = TURN.as_nanos() as u64;

/// The turn of an address where nobody is playing. Games come first, even if it is one against one.
const SHORT_TURN_NANOS: u64 = TURN_NANOS / 5;

/// A poll that seems longer than this was interrupted, as when the process is paused.
const MAX_POLL: Duration = Duration::from_millis(20);

/// Counts those who have a [`Share`] of one server.
#[derive(Clone, Default)]
pub struct Competitors(Arc<AtomicUsize>);

impl Competitors {
    /// Whether there is anyone to take turns with. An address that is alone is never slowed.
    fn are_several(&self) -> bool {
        self.0.load(Relaxed) > 1
    }

    /// Adds a competitor, which counts until its share is dropped.
    pub fn join(&self) -> Share {
        self.0.fetch_add(1, Relaxed);
        Share {
            competitors: self.clone(),
            spent_nanos: AtomicU64::new(0),
            is_playing: AtomicBool::new(false),
            contested_nanos: AtomicU64::new(0),
            queue: Mutex::new(()),
        }
    }
}

/// One address's claim on the runtime. All its connections share it.
pub struct Share {
    competitors: Competitors,
    /// The work of the present turn. Whatever goes beyond a turn counts against the next ones.
    spent_nanos: AtomicU64,
    /// Whether any of that work was for someone who is playing a game.
    is_playing: AtomicBool,
    contested_nanos: AtomicU64,
    /// The tasks that are waiting for the next turn. tokio's mutex is first come, first served.
    queue: Mutex<()>,
}

impl Share {
    /// Runs `task` to its end, polling it only in this share's turns.
    pub async fn run<F: Future>(&self, mut task: Pin<&mut F>) -> F::Output {
        loop {
            let is_contested = self.competitors.are_several();
            if is_contested && self.is_spent() {
                // Few connections ever wait, and unboxed this future would enlarge them all.
                Box::pin(self.wait_for_turn()).await;
            }
            let start = is_contested.then(Instant::now);
            let poll = poll_fn(|cx| Poll::Ready(task.as_mut().poll(cx))).await;
            if let Some(start) = start {
                self.charge(start.elapsed());
            }
            match poll {
                Poll::Ready(output) => return output,
                Poll::Pending => until_woken().await,
            }
        }
    }

    pub fn charge(&self, work: Duration) {
        if self.competitors.are_several() {
            self.spent_nanos.fetch_add(work.min(MAX_POLL).as_nanos() as u64, Relaxed);
        }
    }

    pub fn note_a_player(&self) {
        self.is_playing.store(true, Relaxed);
    }

    fn is_spent(&self) -> bool {
        self.spent_nanos.load(Relaxed) >= TURN_NANOS
    }

    async fn wait_for_turn(&self) {
        let _first_in_line = self.queue.lock().await;
        while self.is_spent() {
            // This returns once the runtime has polled its sockets, and has run what they woke.
            yield_now().await;
            let turn =
                if self.is_playing.swap(false, Relaxed) { TURN_NANOS } else { SHORT_TURN_NANOS };
            self.spent_nanos.fetch_sub(turn, Relaxed);
            self.contested_nanos.fetch_add(turn, Relaxed);
        }
    }

    /// Returns how much work has had to take turns since this was last called.
    pub fn take_contested_work(&self) -> Duration {
        Duration::from_nanos(self.contested_nanos.swap(0, Relaxed))
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.competitors.0.fetch_sub(1, Relaxed);
    }
}

/// Returns `Pending` once. It registers no waker, so the caller must have had that done.
fn until_woken() -> impl Future<Output = ()> {
    let mut has_waited = false;
    poll_fn(
        move |_| {
            if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending }
        },
    )
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use super::*;

    /// Spawns `tasks` that each work for a whole turn in each of `polls`, and write `name` in the
    /// log for each.
    fn spawn_busy(
        set: &mut tokio::task::JoinSet<()>,
        (name, share): (char, Share),
        (tasks, polls): (usize, usize),
        log: &Arc<std::sync::Mutex<String>>,
    ) {
        let share = Arc::new(share);
        for _ in 0..tasks {
            let (share, log) = (share.clone(), log.clone());
            set.spawn(async move {
                let work = pin!(async {
                    for _ in 0..polls {
                        std::thread::sleep(TURN);
                        log.lock().unwrap().push(name);
                        yield_now().await;
                    }
                });
                share.run(work).await
            });
        }
    }

    #[tokio::test]
    async fn an_address_with_one_task_does_not_wait_behind_every_task_of_another() {
        let (competitors, log, mut set) =
            (Competitors::default(), Arc::default(), Default::default());
        spawn_busy(&mut set, ('f', competitors.join()), (50, 2), &log);
        spawn_busy(&mut set, ('h', competitors.join()), (1, 1), &log);
        set.join_all().await;
        let log = log.lock().unwrap();
        assert_eq!((log.find('h'), log.len()), (Some(1), 101));
    }

    #[tokio::test]
    async fn an_address_that_is_alone_takes_no_turns() {
        let competitors = Competitors::default();
        let share = competitors.join();
        drop(competitors.join());
        let work = || async {
            std::thread::sleep(2 * TURN);
            yield_now().await;
        };
        share.run(pin!(work())).await;
        assert_eq!(share.take_contested_work(), Duration::ZERO);

        let _other = competitors.join();
        share.run(pin!(work())).await;
        assert!(share.take_contested_work() >= TURN);
    }
}
