//! The files that a tournament writes: a row for each game as it ends, and the final standings.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::tournament_rows::{RESULT_COLUMNS, STANDINGS_COLUMNS, result_row, standings_row};
use crate::config::TournamentConfig;
use crate::core::GameResult;
use crate::protocol::Standings;

/// The files of `--results` and `--standings`. `Shared` holds them from before the start, so that a
/// name which cannot be used stops the server at once.
#[derive(Default)]
pub struct TournamentFiles {
    results: Option<CsvFile>,
    standings: Option<CsvFile>,
}

impl TournamentFiles {
    /// An error is one line that names the cause and the flag to change.
    pub fn create(config: &TournamentConfig) -> io::Result<TournamentFiles> {
        let mut files = TournamentFiles::default();
        if let Some(path) = &config.results {
            files.results = Some(CsvFile::create(path, "--results", &RESULT_COLUMNS)?);
        }
        if let Some(path) = &config.standings {
            files.standings = Some(CsvFile::create(path, "--standings", &STANDINGS_COLUMNS)?);
        }
        Ok(files)
    }

    /// This blocks, for the microseconds that the kernel needs to take a row. If another thread
    /// wrote it, a server that is killed could lose a result that its players have been told.
    pub fn add_result(&mut self, result: &GameResult) {
        if let Some(file) = &mut self.results {
            let row = result_row(result);
            file.append((0..result.count).map(|_| &row));
        }
    }

    pub fn add_standings(&mut self, standings: &Standings) {
        if let Some(file) = &mut self.standings {
            file.append(standings.rows.iter().map(standings_row));
        }
    }

    /// Closes the files, and returns an error unless every row is in them.
    pub fn finish(self) -> io::Result<()> {
        self.results.iter().chain(&self.standings).try_for_each(CsvFile::check)
    }
}

/// A new CSV file that only ever holds whole rows. If it gets none, dropping it removes it, so that
/// its name will do for the next attempt.
struct CsvFile {
    path: PathBuf,
    /// The open file, which can tell whether `path` still leads to it.
    handle: Handle,
    /// The length up to the end of the last whole row.
    length: u64,
    has_rows: bool,
    /// After an error nothing more is written, so the file has no gap.
    error: Option<io::Error>,
}

impl CsvFile {
    fn create(path: &Path, flag: &str, columns: &[&str]) -> io::Result<CsvFile> {
        let failed = |error: io::Error| {
            let cause = match error.kind() {
                ErrorKind::AlreadyExists => "it exists, and is never overwritten".into(),
                _ => error.to_string(),
            };
            let text = format!("cannot write {path:?}: {cause}; choose another with {flag}");
            io::Error::new(error.kind(), text)
        };
        let handle = File::create_new(path).and_then(Handle::from_file).map_err(failed)?;
        let mut file =
            CsvFile { path: path.into(), handle, length: 0, has_rows: false, error: None };
        file.write([columns]).map_err(failed)?;
        Ok(file)
    }

    fn append(&mut self, rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<[u8]>>>) {
        self.has_rows = true;
        if self.error.is_none()
            && let Err(error) = self.write(rows)
        {
            tracing::error!(%error, file = ?self.path, "cannot write; the games go on");
            self.error = Some(error);
        }
    }

    fn write(
        &mut self,
        rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<[u8]>>>,
    ) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in rows {
            writer.write_record(row)?;
        }
        let bytes = writer.into_inner().map_err(|error| error.into_error())?;
        if let Err(error) = self.handle.as_file().write_all(&bytes) {
            // A full disk may have taken part of a row.
            let _ = self.handle.as_file().set_len(self.length);
            return Err(error);
        }
        self.length += bytes.len() as u64;
        Ok(())
    }

    /// Whether the path still leads to this file. Someone may have removed it, and another server
    /// may have created its own there.
    fn is_at_its_path(&self) -> bool {
        Handle::from_path(&self.path).is_ok_and(|found| found == self.handle)
    }

    fn check(&self) -> io::Result<()> {
        let path = &self.path;
        match &self.error {
            Some(error) => Err(io::Error::other(format!("{path:?} is incomplete: {error}"))),
            None if self.has_rows && !self.is_at_its_path() => Err(io::Error::other(format!(
                "{path:?} was moved or removed during the tournament, so its rows are not there"
            ))),
            None => Ok(()),
        }
    }
}

impl Drop for CsvFile {
    fn drop(&mut self) {
        if !self.has_rows && self.is_at_its_path() {
            let _ = fs::remove_file(&self.path);
        }
    }
}
