//! The standings file, which appears whole or not at all.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::csv_file::{CsvFile, encode};
use super::rows::{STANDINGS_COLUMNS, holds_no_standing, standings_row};
use crate::config::Student;
use crate::protocol::{Name, Standings};

/// The file of `--standings`.
///
/// Until the end there is only a draft beside it, whose lock keeps the name from other tournaments.
pub struct StandingsFile {
    path: PathBuf,
    draft: CsvFile,
    students: HashMap<Name, Student>,
    outcome: io::Result<()>,
}

impl StandingsFile {
    pub fn create(path: &Path, students: &[Student]) -> io::Result<StandingsFile> {
        // This refuses a file that holds games, and removes one that holds none.
        drop(CsvFile::create(path, &STANDINGS_COLUMNS, holds_no_standing)?);
        let mut draft = path.as_os_str().to_owned();
        draft.push(".part");
        let draft = CsvFile::create(draft.as_ref(), &STANDINGS_COLUMNS, holds_no_standing)?;
        let students = students.iter().map(|who| (who.name.clone(), who.clone())).collect();
        Ok(StandingsFile { path: path.into(), draft, students, outcome: Ok(()) })
    }

    pub fn write(&mut self, standings: &Standings) {
        for row in &standings.rows {
            self.draft.append(&encode(&standings_row(row, self.students.get(&row.name))), 1);
        }
        self.outcome = self.publish();
    }

    fn publish(&mut self) -> io::Result<()> {
        self.draft.check().inspect_err(|_| self.draft.discard())?;
        let (path, draft) = (&self.path, self.draft.path());
        let moved = self.draft.sync().and_then(|()| match fs::symlink_metadata(path) {
            Ok(_) => Err(io::Error::other("it has been created since the start")),
            Err(_) => fs::rename(draft, path),
        });
        moved.map_err(|error| {
            io::Error::other(format!(
                "cannot write {path:?}: {error}; the standings are in {draft:?}"
            ))
        })
    }

    pub fn finish(self) -> io::Result<()> {
        self.outcome
    }
}
