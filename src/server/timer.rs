//! A task's timer, and the present time in the form that the core takes.

use std::future::pending;
use std::pin::Pin;
use std::time::{Duration, Instant};

use tokio::time::Sleep;

/// The time by tokio's clock, which tests can move forward.
pub fn now() -> Instant {
    tokio::time::Instant::now().into_std()
}

/// A timer for a deadline that keeps changing. Each task holds one for as long as it runs.
pub struct Timer(Pin<Box<Sleep>>);

impl Timer {
    pub fn new() -> Timer {
        Timer(Box::pin(tokio::time::sleep(Duration::ZERO)))
    }

    /// Waits for `deadline`, or for ever if there is none. Cancel safe.
    pub async fn until(&mut self, deadline: Option<Instant>) {
        let Some(deadline) = deadline else { return pending().await };
        let deadline = deadline.into();
        // Nearly every move postpones the deadline. Leaving the timer as it is, and resetting it
        // if it fires early, costs less than resetting it for each move.
        if deadline < self.0.deadline() {
            self.0.as_mut().reset(deadline);
        }
        self.0.as_mut().await;
        if self.0.deadline() < deadline {
            self.0.as_mut().reset(deadline);
            self.0.as_mut().await;
        }
    }
}
