//! Results: how one game has ended, and the standings of a tournament.

use std::ops::{Add, Sub};
use std::sync::Arc;

use super::names::Name;
use crate::rules::Player;

/// How a game has ended. The rules know only lines and draws, and this adds the ways in which
/// players end a game off the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// This player made a line.
    Line(Player),
    Draw,
    /// Both players agreed to a draw.
    Agreed,
    /// This player lost without a line being made.
    Forfeit(Player, Cause),
    /// This player ended the game, and it has no result.
    Abandoned(Player, Cause),
}

/// Why a player forfeited or abandoned a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Resigned,
    Left,
    OutOfTime,
    /// The player had too many moves refused in one turn of a tournament.
    Illegal,
}

impl Ending {
    pub fn winner(self) -> Option<Player> {
        match self {
            Ending::Line(winner) => Some(winner),
            Ending::Forfeit(loser, _) => Some(!loser),
            Ending::Draw | Ending::Agreed | Ending::Abandoned(..) => None,
        }
    }

    /// Returns the bot view's `cause` field, for a cause that [`Ending::code`] has no word for.
    pub fn cause_code(self) -> Option<&'static str> {
        matches!(self, Ending::Forfeit(_, Cause::Illegal)).then_some("illegal")
    }

    pub fn is_a_result(self) -> bool {
        !matches!(self, Ending::Abandoned(..))
    }

    /// Returns the bot view's `reason` field. Programs rely on these codes, so they never change.
    pub fn code(self) -> &'static str {
        match self {
            Ending::Line(_) => "line",
            Ending::Draw | Ending::Agreed => "draw",
            Ending::Forfeit(_, Cause::Resigned | Cause::Illegal) => "resigned",
            Ending::Forfeit(_, Cause::Left) => "left",
            Ending::Forfeit(_, Cause::OutOfTime) => "timeout",
            Ending::Abandoned(..) => "abandoned",
        }
    }
}

/// A snapshot of a tournament's ranking.
#[derive(Debug)]
pub struct Standings {
    pub progress: TournamentProgress,
    /// One row for each entrant, best first, unless these standings have been abridged.
    pub rows: Vec<StandingsRow>,
    pub entrants: usize,
    /// How many have been withdrawn, even if their rows have been left out.
    pub withdrawn: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TournamentProgress {
    /// The tournament has not started.
    Gathering {
        /// How many more entrants it needs, or `None` if its organiser starts it.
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

#[derive(Clone, Debug)]
pub struct StandingsRow {
    /// The entrant's place, from 1. Entrants with equal points share a rank.
    pub rank: usize,
    pub name: Name,
    pub tally: Tally,
    pub is_withdrawn: bool,
    /// Its games that were still to play when the tournament was stopped.
    pub remaining: u32,
    /// How many of its moves and resignations threw away a win or a draw. It is `None` beyond 3x3,
    /// and for an entrant that has done neither.
    pub mistakes: Option<u32>,
}

/// One entrant's wins, draws and losses in a tournament.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub won: u32,
    pub drawn: u32,
    pub lost: u32,
    /// The games forfeited on time. These, `illegal` and `left` are also counted in `lost`.
    pub timeout: u32,
    pub illegal: u32,
    pub left: u32,
}

impl Standings {
    /// Beyond this many entrants, sending every row to everyone would take seconds.
    const MAX_UNASKED: usize = 500;
    /// More than any projector shows.
    const ABRIDGED: usize = 100;

    /// Sorts the rows by points, and sets their ranks. Equal rows stay in the order given.
    pub fn new(progress: TournamentProgress, mut rows: Vec<StandingsRow>) -> Standings {
        rows.sort_by(|one, other| other.tally.points().total_cmp(&one.tally.points()));
        for index in 0..rows.len() {
            let points = rows[index].tally.points();
            rows[index].rank = 1 + rows.partition_point(|row| row.tally.points() > points);
        }
        let withdrawn = rows.iter().filter(|row| row.is_withdrawn).count();
        Standings { progress, entrants: rows.len(), rows, withdrawn }
    }

    /// The standings to send to someone who has not asked for them. In a large tournament, those
    /// are the first rows and the `reader`'s own.
    pub fn unasked(self: &Arc<Self>, reader: Option<&Name>) -> Arc<Standings> {
        if self.rows.len() <= Standings::MAX_UNASKED {
            return self.clone();
        }
        let (first, rest) = self.rows.split_at(Standings::ABRIDGED);
        let own = reader.and_then(|reader| rest.iter().find(|row| row.name == *reader));
        Arc::new(Standings { rows: first.iter().chain(own).cloned().collect(), ..**self })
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

    pub fn games(self) -> u32 {
        self.won + self.drawn + self.lost
    }

    fn zip_with(self, other: Tally, combine: fn(u32, u32) -> u32) -> Tally {
        Tally {
            won: combine(self.won, other.won),
            drawn: combine(self.drawn, other.drawn),
            lost: combine(self.lost, other.lost),
            timeout: combine(self.timeout, other.timeout),
            illegal: combine(self.illegal, other.illegal),
            left: combine(self.left, other.left),
        }
    }
}

impl Add for Tally {
    type Output = Tally;

    fn add(self, other: Tally) -> Tally {
        self.zip_with(other, u32::add)
    }
}

impl Sub for Tally {
    type Output = Tally;

    fn sub(self, other: Tally) -> Tally {
        self.zip_with(other, u32::sub)
    }
}
