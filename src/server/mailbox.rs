//! The channel to a task, whose sender never waits.
//!
//! It is the `futures` crate's, which holds no memory while it is empty. tokio's reserves 32 slots,
//! which would be half of all that a connection takes.

use futures_channel::mpsc;

/// Tasks take their messages whatever their sockets are doing, and a client has one request out at
/// a time. So only a task that is not being run at all gets this far behind.
const MAX_MESSAGES: usize = 4096;

pub struct Sender<T>(mpsc::UnboundedSender<T>);
pub struct Receiver<T>(mpsc::UnboundedReceiver<T>);

pub fn new<T>() -> (Sender<T>, Receiver<T>) {
    let (sender, receiver) = mpsc::unbounded();
    (Sender(sender), Receiver(receiver))
}

impl<T> Sender<T> {
    /// One message too many closes the channel, and so ends its task. If the task has ended
    /// already, the host has been told, and there is nothing to do.
    pub fn send(&self, message: T) {
        if self.0.len() >= MAX_MESSAGES {
            self.0.close_channel();
        }
        let _ = self.0.unbounded_send(message);
    }
}

impl<T> Clone for Sender<T> {
    fn clone(&self) -> Sender<T> {
        Sender(self.0.clone())
    }
}

impl<T> Receiver<T> {
    /// `None` once the channel is closed and empty. Cancel safe.
    pub async fn recv(&mut self) -> Option<T> {
        // Like tokio's own channels, it makes a task that always has a message yield now and then.
        tokio::task::coop::cooperative(self.0.recv()).await.ok()
    }
}
