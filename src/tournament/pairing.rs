//! The games of one pair, one after another, and the rest after each.

use std::time::{Duration, Instant};

use crate::config::Config;
use crate::protocol::{Cause, Ending, Score, TableId};
use crate::rules::{ByPlayer, Player};
use crate::table::Played;

/// Someone who has ended a game on their own turn owes no move. If they send one all the same, they
/// do it at once, and this is a slow round trip.
const REFLEX: Duration = Duration::from_millis(200);

#[derive(Debug)]
pub struct Pairing {
    /// The entrants' seats in the game that is on, or else the next, and their score in that order.
    seats: ByPlayer<usize>,
    score: Score,
    /// How many games are still to start.
    games_left: u32,
    state: State,
}

#[derive(Debug)]
enum State {
    Playing(TableId),
    /// The last game stays on show until then. It goes on while a move for that game may be on its
    /// way, which would otherwise be played in the next.
    Resting {
        until: Instant,
        late_move: Option<(usize, Instant)>,
    },
}

impl Pairing {
    pub fn new(pair: [usize; 2], games: u32, now: Instant) -> Pairing {
        let state = State::Resting { until: now, late_move: None };
        Pairing { seats: ByPlayer(pair), score: Score::default(), games_left: games, state }
    }

    pub fn seats(&self) -> ByPlayer<usize> {
        self.seats
    }

    pub fn has(&self, entrant: usize) -> bool {
        self.seats.0.contains(&entrant)
    }

    pub fn games_left(&self) -> u32 {
        self.games_left
    }

    pub fn table(&self) -> Option<TableId> {
        if let State::Playing(table) = self.state { Some(table) } else { None }
    }

    /// When its rest is over.
    pub fn deadline(&self) -> Option<Instant> {
        let State::Resting { until, late_move } = self.state else { return None };
        Some(late_move.map_or(until, |(_, awaited_until)| awaited_until.max(until)))
    }

    pub fn has_rested(&self, now: Instant) -> bool {
        self.deadline().is_some_and(|due| due <= now)
    }

    /// Gives the score so far.
    pub fn start_game(&mut self, table: TableId) -> Score {
        (self.games_left, self.state) = (self.games_left - 1, State::Playing(table));
        self.score
    }

    pub fn end_game(
        &mut self,
        &Played { ending, awaited, .. }: &Played,
        config: &Config,
        now: Instant,
    ) {
        let patience = |player: Player| match ending {
            Ending::Forfeit(loser, Cause::Resigned | Cause::Illegal) if loser == player => REFLEX,
            _ => config.move_time.unwrap_or_default(),
        };
        let late_move = awaited.map(|player| (self.seats[player], now + patience(player)));
        self.state = State::Resting { until: now + config.pace, late_move };
        match ending.winner() {
            Some(winner) => self.score.wins[winner] += 1,
            None => self.score.draws += 1,
        }
        self.seats.swap();
        self.score.wins.swap();
    }

    pub fn stop_waiting_for(&mut self, entrant: usize) {
        if let State::Resting { late_move, .. } = &mut self.state {
            late_move.take_if(|(awaited, _)| *awaited == entrant);
        }
    }

    /// Calls off the games that are still to start, and gives their number.
    pub fn call_off(&mut self) -> u32 {
        std::mem::take(&mut self.games_left)
    }
}
