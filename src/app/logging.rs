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

use crate::server::LIFECYCLE;

/// After a burst of this many lines, one more is allowed each `REFILL_INTERVAL`. At worst that is
/// about 20 MB a day for each budget.
const BURST: u32 = 1000;
const REFILL_INTERVAL: Duration = Duration::from_millis(500);
/// How long the exit waits for the last lines. It is short, so that a stuck standard error cannot
/// hold up the exit.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(200);

/// Keeps the log's writer thread running. The program holds it for as long as it serves.
pub struct LogGuard(WorkerGuard);

/// Starts logging at `default_level` and above, unless `RUST_LOG` says otherwise.
pub fn start(default_level: Level) -> LogGuard {
    // If standard error is not being read, lines are dropped.
    let (writer, guard) =
        NonBlockingBuilder::default().buffered_lines_limit(2 * BURST as usize).finish(io::stderr());
    let wanted = env::var_os("RUST_LOG").unwrap_or_default();
    let levels = parse_levels(&wanted.to_string_lossy(), default_level).unwrap_or_else(|cause| {
        let _ = writeln!(
            writer.clone(),
            "RUST_LOG={wanted:?} is ignored: {cause}; use info, warn, error or off"
        );
        Targets::new().with_default(default_level)
    });
    let rate_limit = RateLimitLayer {
        warnings: Mutex::new(LineBudget::new(Instant::now())),
        others: Mutex::new(LineBudget::new(Instant::now())),
        writer: writer.clone(),
    };
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_target(false).with_writer(writer))
        .with(rate_limit)
        .with(levels)
        .init();
    // The default hook would wait for standard error on one of the runtime's threads.
    panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    LogGuard(guard)
}

/// Parses a value of `RUST_LOG`. To `tracing`, a word that is not a level is the name of a module, so
/// a misspelt level would turn this program's log off.
fn parse_levels(text: &str, default_level: Level) -> Result<Targets, String> {
    let directives: Vec<&str> =
        text.split(',').map(str::trim).filter(|part| !part.is_empty()).collect();
    if directives.is_empty() {
        return Ok(Targets::new().with_default(default_level));
    }
    let levels = directives.join(",").parse::<Targets>().map_err(|error| error.to_string())?;
    let is_ours = |target: &str| target.split("::").next() == Some(env!("CARGO_CRATE_NAME"));
    if levels.default_level().is_none() && !levels.iter().any(|(target, _)| is_ours(target)) {
        return Err("it sets no level for this program".into());
    }
    Ok(levels)
}

impl LogGuard {
    /// Writes the lines that are still queued, waiting at most `FLUSH_TIMEOUT`.
    pub fn finish(self) {
        let (done, flushed) = mpsc::channel::<()>();
        // Dropping the guard flushes, but waits over a second for a stuck standard error. So
        // another thread drops it, and then drops `done`, which ends the wait below.
        let _ = thread::Builder::new().spawn(move || drop((self.0, done)));
        let _ = flushed.recv_timeout(FLUSH_TIMEOUT);
    }
}

/// Drops the lines that exceed the rate limit, and reports how many it dropped. The global
/// subscriber holds it until the process ends.
struct RateLimitLayer {
    /// Refusals are logged as warnings. They have their own budget, so that a flood of them hides
    /// nothing else.
    warnings: Mutex<LineBudget>,
    others: Mutex<LineBudget>,
    writer: NonBlocking,
}

impl<S: Subscriber> Layer<S> for RateLimitLayer {
    /// Has `tracing` call `enabled` for every line, instead of caching the first answer.
    fn register_callsite(&self, _: &'static Metadata) -> Interest {
        Interest::sometimes()
    }

    /// `tracing` calls this before it works out a line's fields, so a dropped line is
    /// cheap.
    fn enabled(&self, metadata: &Metadata, _: Context<S>) -> bool {
        if metadata.target() == LIFECYCLE {
            return true;
        }
        let budget = if *metadata.level() == Level::WARN { &self.warnings } else { &self.others };
        let granted = budget.lock().unwrap_or_else(PoisonError::into_inner).take(Instant::now());
        if let Some(skipped @ 1..) = granted {
            let _ = self
                .writer
                .clone()
                .write_all(format!("({skipped} lines like the next were left out)\n").as_bytes());
        }
        granted.is_some()
    }
}

/// The lines that one part of the log may still write, and how many it has had to skip.
struct LineBudget {
    /// This is a token bucket. It keeps when it will be full in place of a count, and so needs no timer.
    full_at: Instant,
    skipped: u64,
}

impl LineBudget {
    fn new(now: Instant) -> LineBudget {
        LineBudget { full_at: now, skipped: 0 }
    }

    /// Allows a line, and returns how many were skipped since the last one. Returns `None` if this
    /// one has to be skipped too.
    fn take(&mut self, now: Instant) -> Option<u64> {
        let full_at = self.full_at.max(now) + REFILL_INTERVAL;
        if full_at <= now + REFILL_INTERVAL * BURST {
            self.full_at = full_at;
            return Some(std::mem::take(&mut self.skipped));
        }
        self.skipped += 1;
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_gets_one_burst_and_then_a_trickle_that_counts_the_rest() {
        let start = Instant::now();
        let mut budget = LineBudget::new(start);
        assert_eq!((0..5000).filter_map(|_| budget.take(start)).count(), 1000);
        assert_eq!(budget.take(start + REFILL_INTERVAL), Some(4000));
        assert_eq!(budget.take(start + REFILL_INTERVAL), None);
    }
}
