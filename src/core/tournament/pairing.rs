//! The games of one pair, one after another, and the rest after each.

use std::time::{Duration, Instant};

use crate::config::Config;
use crate::core::table::Played;
use crate::protocol::{Cause, Ending, Score, TableId, Tally};
use crate::rules::{ByPlayer, Player};

/// How long the next game waits for a move from an entrant that has ended a game on its own turn.
/// It owes none, and if it sends one all the same it does so at once. This is a slow round trip.
const SHORT_WAIT: Duration = Duration::from_millis(200);

/// Two entrants' games against each other. It lasts for one round.
#[derive(Debug)]
pub struct Pairing {
    /// The entrants' seats in the game that is on, or else the next, and their score in that order.
    seats: ByPlayer<usize>,
    score: Score,
    /// How many games are still to start.
    games_left: u32,
    state: PairingState,
}

#[derive(Debug)]
enum PairingState {
    Playing(TableId),
    /// Between games. The last one stays on show `until` then. The rest is longer while a late move
    /// for that game may be on its way, since it would otherwise be played in the next.
    Resting {
        until: Instant,
        late_move: Option<LateMove>,
    },
}

/// A move that an entrant may still send for a game that is over.
#[derive(Clone, Copy, Debug)]
struct LateMove {
    from: usize,
    awaited_until: Instant,
}

impl Pairing {
    /// The first of the `pair` has that tally from any of their `games` that are already played.
    pub fn new(pair: [usize; 2], games: u32, played: Tally, now: Instant) -> Pairing {
        let mut seats = ByPlayer(pair);
        let mut score = Score { wins: ByPlayer([played.won, played.lost]), draws: played.drawn };
        if played.games() % 2 == 1 {
            seats.swap();
            score.wins.swap();
        }
        let state = PairingState::Resting { until: now, late_move: None };
        Pairing { seats, score, games_left: games - played.games(), state }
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
        if let PairingState::Playing(table) = self.state { Some(table) } else { None }
    }

    /// When the rest between games is over.
    pub fn deadline(&self) -> Option<Instant> {
        let PairingState::Resting { until, late_move } = self.state else { return None };
        Some(late_move.map_or(until, |late| late.awaited_until.max(until)))
    }

    pub fn has_rested(&self, now: Instant) -> bool {
        self.deadline().is_some_and(|due| due <= now)
    }

    /// Returns the score so far.
    pub fn start_game(&mut self, table: TableId) -> Score {
        self.games_left -= 1;
        self.state = PairingState::Playing(table);
        self.score
    }

    pub fn end_game(
        &mut self,
        &Played { ending, awaited, .. }: &Played,
        config: &Config,
        now: Instant,
    ) {
        let patience = |player: Player| match ending {
            Ending::Forfeit(loser, Cause::Resigned | Cause::Illegal) if loser == player => {
                SHORT_WAIT
            }
            _ => config.move_time.unwrap_or_default(),
        };
        let late_move = awaited.map(|player| LateMove {
            from: self.seats[player],
            awaited_until: now + config.pace + patience(player),
        });
        self.state = PairingState::Resting { until: now + config.pace, late_move };
        match ending.winner() {
            Some(winner) => self.score.wins[winner] += 1,
            None => self.score.draws += 1,
        }
        self.seats.swap();
        self.score.wins.swap();
    }

    pub fn awaits_late_move_from(&self) -> Option<usize> {
        let PairingState::Resting { late_move, .. } = self.state else { return None };
        late_move.map(|late| late.from)
    }

    pub fn stop_waiting_for(&mut self, entrant: usize) {
        if let PairingState::Resting { late_move, .. } = &mut self.state {
            late_move.take_if(|late| late.from == entrant);
        }
    }

    /// Calls off the games that are still to start.
    pub fn call_off(&mut self) {
        self.games_left = 0;
    }
}
