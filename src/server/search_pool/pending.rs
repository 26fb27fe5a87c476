//! The two ends of the channel by which a search thread answers a task.

use std::future::poll_fn;
use std::task::{Poll, ready};

use tokio::sync::mpsc;

use crate::computer::Answer;

/// Room for one word of progress, and for the answer.
const CAPACITY: usize = 2;

/// The search that a task is waiting for, if any. Dropping it stops the search.
#[derive(Default)]
pub struct PendingSearch(Option<mpsc::Receiver<Answer>>);

/// The way to answer one [`PendingSearch`]. Dropping it unanswered says that the search panicked.
pub struct Responder(mpsc::Sender<Answer>);

impl PendingSearch {
    pub fn new() -> (PendingSearch, Responder) {
        let (sender, receiver) = mpsc::channel(CAPACITY);
        (PendingSearch(Some(receiver)), Responder(sender))
    }

    pub fn cancel(&mut self) {
        self.0 = None;
    }

    /// Waits for the answer or for word of progress, or for ever if there is no search. Returns
    /// `None` if the search panicked. Cancel safe.
    pub fn answer(&mut self) -> impl Future<Output = Option<Answer>> {
        poll_fn(|cx| {
            let Some(receiver) = &mut self.0 else { return Poll::Pending };
            let answer = ready!(receiver.poll_recv(cx));
            if !matches!(answer, Some(Answer::Progress(_))) {
                self.0 = None;
            }
            Poll::Ready(answer)
        })
    }
}

impl Responder {
    pub fn is_wanted(&self) -> bool {
        !self.0.is_closed()
    }

    /// Says how many moves a review has judged, unless the last such word is still unread.
    pub fn report_progress(&self, moves: usize) {
        if self.0.capacity() == CAPACITY {
            let _ = self.0.try_send(Answer::Progress(moves));
        }
    }

    pub fn answer(self, answer: Answer) {
        // This fails only if the task no longer wants the answer.
        let _ = self.0.try_send(answer);
    }
}
