//! A tournament's results file, which gets each row as its game ends.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::protocol::GameResult;
use crate::view::results::{COLUMNS, row};

pub struct ResultsFile {
    path: PathBuf,
    /// After an error nothing more is written, so the file has no gap.
    writer: io::Result<csv::Writer<File>>,
    has_rows: bool,
}

impl ResultsFile {
    /// An error is one line that names the cause and the flag to change.
    pub fn create(path: &Path) -> io::Result<ResultsFile> {
        let failed = |error: io::Error| {
            let cause = match error.kind() {
                ErrorKind::AlreadyExists => "it exists, and is never overwritten".into(),
                _ => error.to_string(),
            };
            let text = format!("cannot write {path:?}: {cause}; choose another with --results");
            io::Error::new(error.kind(), text)
        };
        let mut writer = csv::Writer::from_writer(File::create_new(path).map_err(failed)?);
        writer.write_record(COLUMNS)?;
        writer.flush().map_err(failed)?;
        Ok(ResultsFile { path: path.into(), writer: Ok(writer), has_rows: false })
    }

    /// This blocks, for the microseconds that the kernel needs to take a row. On another thread, a
    /// server that is killed could lose a result that its players have already been told.
    pub fn add(&mut self, result: &GameResult) {
        let (Ok(writer), row) = (&mut self.writer, row(result)) else { return };
        let written = (0..result.count).try_for_each(|_| writer.write_record(&row));
        self.has_rows = true;
        if let Err(error) = written.map_err(io::Error::from).and_then(|()| writer.flush()) {
            tracing::error!(%error, "cannot write the results file; the games go on");
            self.writer = Err(error);
        }
    }

    /// Says whether every row was written. A file with none is removed, so that its name will do
    /// for the next attempt.
    pub fn finish(self) -> io::Result<()> {
        let incomplete =
            |error| io::Error::other(format!("{:?} is incomplete: {error}", self.path));
        drop(self.writer.map_err(incomplete)?);
        if self.has_rows { Ok(()) } else { fs::remove_file(&self.path) }
    }
}
