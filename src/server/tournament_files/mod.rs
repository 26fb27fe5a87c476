//! The files that a tournament writes: a row for each game as it ends, and the final standings.

mod csv_file;
mod results;
pub mod rows;
mod standings;

use std::io;

use results::ResultsFile;
use standings::StandingsFile;

use crate::config::TournamentConfig;
use crate::core::{GameResult, Withdrawal};
use crate::protocol::Standings;

/// The files of `--results` and `--standings`. `Shared` holds them from before the start, so that a
/// name which cannot be used stops the server at once.
#[derive(Default)]
pub struct TournamentFiles {
    results: Option<ResultsFile>,
    standings: Option<StandingsFile>,
}

impl TournamentFiles {
    /// An error is one line that names the cause and the flag to change.
    pub fn create(config: &TournamentConfig) -> io::Result<TournamentFiles> {
        let advise = |flag: &'static str| {
            move |error: io::Error| {
                io::Error::new(error.kind(), format!("{error}; choose another with {flag}"))
            }
        };
        let results = config.results.as_deref().map(ResultsFile::create).transpose();
        let results = results.map_err(advise("--results"))?;
        let students = config.roster.as_ref().map_or(&[][..], |roster| roster.students());
        let standings = config
            .standings
            .as_deref()
            .map(|path| StandingsFile::create(path, students))
            .transpose();
        Ok(TournamentFiles { results, standings: standings.map_err(advise("--standings"))? })
    }

    pub fn add_result(&mut self, result: GameResult) {
        if let Some(file) = &mut self.results {
            file.add(&result);
        }
    }

    pub fn add_withdrawal(&mut self, withdrawal: Withdrawal) {
        if let Some(file) = &mut self.results {
            file.add_withdrawal(withdrawal);
        }
    }

    pub fn add_standings(&mut self, standings: &Standings) {
        if let Some(file) = &mut self.standings {
            file.write(standings);
        }
    }

    /// Closes the files, and returns an error unless every row is in them.
    pub fn finish(self) -> io::Result<()> {
        let results = self.results.map_or(Ok(()), ResultsFile::finish);
        results.and(self.standings.map_or(Ok(()), StandingsFile::finish))
    }
}
