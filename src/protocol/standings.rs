//! What a tournament makes known: its standings, each game's result, and news for its organiser.

use std::sync::Arc;

use super::{Bye, Cause, Ending, Name};
use crate::rules::{ByPlayer, Game};

#[derive(Debug)]
pub struct Standings {
    pub progress: TournamentProgress,
    /// Best first.
    pub rows: Vec<StandingsRow>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TournamentProgress {
    /// With how many more entrants it needs, unless its organiser starts it.
    Gathering {
        missing: Option<usize>,
    },
    Playing {
        round: usize,
        rounds: usize,
        played: u64,
        games: u64,
    },
    Stopped {
        played: u64,
        games: u64,
    },
    Finished {
        games: u64,
    },
}

#[derive(Debug)]
pub struct StandingsRow {
    /// Equal points share one.
    pub rank: usize,
    pub name: Name,
    pub tally: Tally,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub won: u32,
    pub drawn: u32,
    pub lost: u32,
    /// The forfeits among those lost, by their cause.
    pub timeout: u32,
    pub illegal: u32,
    pub left: u32,
}

impl Standings {
    /// Those with equal points stay in the order given.
    pub fn new(
        progress: TournamentProgress,
        entrants: impl Iterator<Item = (Name, Tally)>,
    ) -> Standings {
        let mut rows: Vec<_> =
            entrants.map(|(name, tally)| StandingsRow { rank: 0, name, tally }).collect();
        rows.sort_by(|one, other| other.tally.points().total_cmp(&one.tally.points()));
        for index in 0..rows.len() {
            let points = rows[index].tally.points();
            rows[index].rank = 1 + rows.partition_point(|it| it.tally.points() > points);
        }
        Standings { progress, rows }
    }
}

impl TournamentProgress {
    pub fn is_over(self) -> bool {
        matches!(self, TournamentProgress::Stopped { .. } | TournamentProgress::Finished { .. })
    }
}

impl Tally {
    pub fn points(self) -> f64 {
        f64::from(self.won) + f64::from(self.drawn) / 2.0
    }

    pub fn forfeits(self) -> u32 {
        self.timeout + self.illegal + self.left
    }
}

/// One game, or several alike that were forfeited together.
#[derive(Debug)]
pub struct GameResult {
    pub players: ByPlayer<Name>,
    pub ending: Ending,
    /// `None` if it never started.
    pub game: Option<Arc<Game>>,
    pub count: u32,
}

#[derive(Clone, Debug)]
pub enum ConsoleNote {
    /// With how many have entered now.
    Entered(Name, usize),
    Gone(Name, usize),
    Renamed(Name, Name),
    /// The organiser has asked for a start with only this many.
    TooFew(usize),
    Started {
        entrants: usize,
        games: u64,
    },
    Progress(Arc<Standings>),
    /// One of the server's limits has closed that entrant's connection.
    Closed(Name, Bye),
    Withdrawn {
        name: Name,
        cause: Cause,
        games: u32,
    },
}
