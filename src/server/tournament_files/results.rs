//! The results file, which gets a row for each game.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::csv_file::{CsvFile, encode};
use super::rows::{RESULT_COLUMNS, holds_no_result, result_row};
use crate::core::{GameResult, Withdrawal, Withdrawals};

/// The thread for unplayed games rests after this many rows. A mutex is not fair, so without a rest
/// the row of a game that has just ended might wait for millions.
const ROWS_BETWEEN_RESTS: usize = 2000;
const REST: Duration = Duration::from_micros(200);

/// The file of `--results`.
///
/// A game that was played is written at once, so that a server which is killed has every result
/// that a player has heard. The games that a withdrawal forfeits can be millions, so a thread writes
/// those, outside the core's lock.
pub struct ResultsFile {
    file: Arc<Mutex<CsvFile>>,
    /// An entrant is withdrawn only once, so the entrants bound the channel.
    unplayed: mpsc::Sender<Withdrawal>,
    writer: JoinHandle<()>,
}

impl ResultsFile {
    pub fn create(path: &Path) -> io::Result<ResultsFile> {
        let file = Arc::new(Mutex::new(CsvFile::create(path, &RESULT_COLUMNS, holds_no_result)?));
        let (unplayed, receiver) = mpsc::channel();
        // The thread must not keep an unused file from being removed.
        let weak = Arc::downgrade(&file);
        let writer = thread::Builder::new().name("results".into()).spawn(move || {
            let mut rows_since_rest = 0;
            let mut withdrawals = Withdrawals::default();
            for withdrawal in receiver {
                let Some(file) = weak.upgrade() else { return };
                for result in withdrawals.results(&withdrawal) {
                    write_unplayed(&file, &result, &mut rows_since_rest);
                }
            }
        })?;
        Ok(ResultsFile { file, unplayed, writer })
    }

    /// This blocks, for the microseconds that the kernel takes.
    pub fn add(&mut self, result: &GameResult) {
        lock(&self.file).append(&encode(&result_row(result)), 1);
    }

    pub fn add_withdrawal(&mut self, withdrawal: Withdrawal) {
        // If the thread has panicked, `finish` says so.
        let _ = self.unplayed.send(withdrawal);
    }

    /// Waits for the last rows, and returns an error unless all are in the file.
    pub fn finish(self) -> io::Result<()> {
        drop(self.unplayed);
        self.writer.join().map_err(|_| io::Error::other("the results file is incomplete"))?;
        let file = lock(&self.file);
        file.check()?;
        file.sync()
    }
}

fn write_unplayed(file: &Mutex<CsvFile>, result: &GameResult, rows_since_rest: &mut usize) {
    let row = encode(&result_row(result));
    let mut left = result.count as usize;
    while left > 0 {
        let count = left.min(ROWS_BETWEEN_RESTS - *rows_since_rest);
        lock(file).append(&row, count);
        left -= count;
        *rows_since_rest = (*rows_since_rest + count) % ROWS_BETWEEN_RESTS;
        if *rows_since_rest == 0 {
            thread::sleep(REST);
        }
    }
}

fn lock(file: &Mutex<CsvFile>) -> MutexGuard<'_, CsvFile> {
    file.lock().unwrap_or_else(PoisonError::into_inner)
}
