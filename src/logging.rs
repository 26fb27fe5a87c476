//! The log on standard error, which can neither stall the server nor be flooded.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};
use std::{env, panic, thread};

use tracing::subscriber::Interest;
use tracing::{Level, Metadata, Subscriber};
use tracing_appender::non_blocking::{NonBlocking, NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;

/// After a burst of this many lines, one more is allowed each `REFILL`: at worst about 20 MB a day
/// for each ration.
const BURST: u32 = 1000;
const REFILL: Duration = Duration::from_millis(500);
/// How long the exit waits for the last lines to be written.
const LAST_FLUSH: Duration = Duration::from_millis(200);

/// Keeps the log's thread running.
pub struct Log(WorkerGuard);

/// It logs from the `usual` level up, unless `RUST_LOG` says otherwise.
pub fn start(usual: Level) -> Log {
    // If standard error is not being read, lines are dropped.
    let (writer, guard) =
        NonBlockingBuilder::default().buffered_lines_limit(2 * BURST as usize).finish(io::stderr());
    let wanted = env::var("RUST_LOG").ok().filter(|wanted| !wanted.is_empty());
    let levels = wanted.as_deref().unwrap_or(usual.as_str()).parse().unwrap_or_else(|error| {
        let _ = writeln!(writer.clone(), "RUST_LOG is ignored: {error}");
        Targets::new().with_default(usual)
    });
    let rations = [(); 2].map(|()| Mutex::new(Ration::new(Instant::now())));
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_target(false).with_writer(writer.clone()))
        .with(Rationing { rations, writer })
        .with(levels)
        .init();
    // The usual hook would wait for standard error on one of the runtime's threads.
    panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    Log(guard)
}

impl Log {
    pub fn finish(self) {
        let (done, flushed) = mpsc::channel::<()>();
        // Dropping the guard flushes, but waits over a second for a stuck standard error.
        let _ = thread::Builder::new().spawn(move || drop((self.0, done)));
        let _ = flushed.recv_timeout(LAST_FLUSH);
    }
}

struct Rationing {
    /// Refusals have their own, so that a flood of them hides nothing else.
    rations: [Mutex<Ration>; 2],
    writer: NonBlocking,
}

impl<S: Subscriber> Layer<S> for Rationing {
    fn register_callsite(&self, _: &'static Metadata) -> Interest {
        Interest::sometimes()
    }

    /// This is asked before a line's fields and its span are worked out.
    fn enabled(&self, metadata: &Metadata, _: Context<S>) -> bool {
        if metadata.is_span() {
            return true;
        }
        let ration = &self.rations[usize::from(*metadata.level() == Level::WARN)];
        let granted = ration.lock().unwrap_or_else(PoisonError::into_inner).take(Instant::now());
        if let Some(skipped @ 1..) = granted {
            let _ = self
                .writer
                .clone()
                .write_all(format!("({skipped} lines like the next were left out)\n").as_bytes());
        }
        granted.is_some()
    }
}

struct Ration {
    /// When all that has been taken will have been refilled.
    full_at: Instant,
    skipped: u64,
}

impl Ration {
    fn new(now: Instant) -> Ration {
        Ration { full_at: now, skipped: 0 }
    }

    /// If a line is allowed now, how many were not since the last one.
    fn take(&mut self, now: Instant) -> Option<u64> {
        let full_at = self.full_at.max(now) + REFILL;
        if full_at > now + REFILL * BURST {
            self.skipped += 1;
            return None;
        }
        self.full_at = full_at;
        Some(std::mem::take(&mut self.skipped))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_gets_one_burst_and_then_a_trickle_that_counts_the_rest() {
        let start = Instant::now();
        let mut ration = Ration::new(start);
        assert_eq!((0..5000).filter_map(|_| ration.take(start)).count(), 1000);
        assert_eq!(ration.take(start + REFILL), Some(4000));
        assert_eq!(ration.take(start + REFILL), None);
    }
}
