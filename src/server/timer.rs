//! A task's timer, and the present time in the form that the core takes.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use tokio::time::{Sleep, sleep_until};

/// The time by tokio's clock, which tests can move forward.
pub fn now() -> Instant {
    tokio::time::Instant::now().into_std()
}

/// A timer for a deadline that keeps changing. It takes no memory until its first deadline, which a
/// game against the computer may never have.
#[derive(Default)]
pub struct Timer(Option<Pin<Box<Sleep>>>);

impl Timer {
    /// Waits for `deadline`, or for ever if there is none. Cancel safe.
    pub fn until(&mut self, deadline: Option<Instant>) -> impl Future<Output = ()> {
        poll_fn(move |cx| self.poll_until(deadline, cx))
    }

    pub fn poll_until(&mut self, deadline: Option<Instant>, cx: &mut Context) -> Poll<()> {
        let Some(deadline) = deadline else { return Poll::Pending };
        let deadline = deadline.into();
        let sleep = self.0.get_or_insert_with(|| Box::pin(sleep_until(deadline)));
        // Nearly every move postpones the deadline. Leaving the timer as it is, and resetting it
        // if it fires early, costs less than resetting it for each move.
        if deadline < sleep.deadline() {
            sleep.as_mut().reset(deadline);
        }
        ready!(sleep.as_mut().poll(cx));
        if sleep.deadline() < deadline {
            sleep.as_mut().reset(deadline);
            ready!(sleep.as_mut().poll(cx));
        }
        Poll::Ready(())
    }
}
