//! What a tournament needs of the server that the lobby does not: a timer, a file and a console.

use std::io;
use std::pin::pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::{broadcast, watch};

use super::alarm;
use super::results_file::ResultsFile;
use crate::config::Config;
use crate::protocol::{Bulletin, Bye, GameResult};

/// A console that is this many lines behind loses the oldest, and holds up no game.
const MAX_BULLETINS: usize = 1024;

pub struct Desk {
    deadline: watch::Sender<Option<Instant>>,
    /// Why it has ended, once it has.
    end: watch::Sender<Option<Bye>>,
    bulletins: broadcast::Sender<Bulletin>,
    results: Mutex<Option<ResultsFile>>,
}

impl Desk {
    pub fn new(config: &Config) -> io::Result<Desk> {
        let path = config.tournament.as_ref().and_then(|terms| terms.results.as_deref());
        Ok(Desk {
            deadline: watch::Sender::new(None),
            end: watch::Sender::new(None),
            bulletins: broadcast::Sender::new(MAX_BULLETINS),
            results: Mutex::new(path.map(ResultsFile::create).transpose()?),
        })
    }

    pub fn set_deadline(&self, deadline: Option<Instant>) {
        self.deadline.send_if_modified(|old| std::mem::replace(old, deadline) != deadline);
    }

    /// Calls `wake` now, and whenever the deadline has passed, until the end.
    pub async fn keep_time(&self, wake: impl Fn()) {
        let (mut deadline, mut end) = (self.deadline.subscribe(), self.end.subscribe());
        let mut timer = pin!(tokio::time::sleep(Duration::ZERO));
        wake();
        while end.borrow_and_update().is_none() {
            let due = *deadline.borrow_and_update();
            tokio::select! {
                _ = end.changed() => {}
                _ = deadline.changed() => {}
                () = alarm::until(timer.as_mut(), || due) => wake(),
            }
        }
    }

    pub fn note_end(&self, bye: Bye) {
        self.end.send_replace(Some(bye));
    }

    pub fn publish(&self, bulletin: Bulletin) {
        // An embedded server has no console.
        let _ = self.bulletins.send(bulletin);
    }

    pub fn bulletins(&self) -> broadcast::Receiver<Bulletin> {
        self.bulletins.subscribe()
    }

    pub fn record(&self, result: &GameResult) {
        self.results().iter_mut().for_each(|file| file.add(result));
    }

    /// Closes the results file, and says whether all went well.
    pub fn finish(&self) -> io::Result<()> {
        self.results().take().map_or(Ok(()), ResultsFile::finish)?;
        match *self.end.borrow() {
            Some(Bye::Fault) => Err(io::Error::other("an internal error stopped the tournament")),
            _ => Ok(()),
        }
    }

    fn results(&self) -> MutexGuard<'_, Option<ResultsFile>> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
