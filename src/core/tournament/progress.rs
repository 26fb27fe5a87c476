//! Keeps a tournament's organiser informed: how far it has got, and whom a round is waiting for.

use std::time::{Duration, Instant};

use super::round_robin::RoundRobin;
use crate::core::ConsoleNote;
use crate::core::state::State;
use crate::protocol::Standings;

/// In a long round, each kind of note comes this often. That shows life, and buries nothing.
const INTERVAL: Duration = Duration::from_secs(10);
/// A round of working bots is over long before this.
const LONG_ROUND: Duration = Duration::from_secs(3);
/// An entrant is named if its present move has taken this long. A working bot on a busy server
/// takes a fraction of it.
const SLOW_MOVE: Duration = Duration::from_millis(100);

/// When the organiser is next to hear what.
#[derive(Debug)]
pub struct ProgressReporter {
    /// The round that the organiser last heard of.
    round: usize,
    next_progress: Instant,
    next_look_for_stragglers: Instant,
    next_word_of_the_absent: Instant,
}

impl ProgressReporter {
    pub fn new(now: Instant) -> ProgressReporter {
        ProgressReporter {
            round: 0,
            next_progress: now,
            next_look_for_stragglers: now,
            next_word_of_the_absent: now + INTERVAL,
        }
    }

    pub fn deadline(&self) -> Instant {
        self.next_look_for_stragglers.min(self.next_word_of_the_absent)
    }

    /// Publishes whatever note is due. Progress is only told when a game `is_starting`, since it
    /// has not changed otherwise.
    pub fn report(
        &mut self,
        games: &RoundRobin,
        is_starting: bool,
        state: &mut State,
        now: Instant,
    ) {
        if self.round != games.round() {
            self.round = games.round();
            self.next_progress = now;
            self.next_look_for_stragglers = now + LONG_ROUND;
        }
        if is_starting && self.next_progress <= now {
            self.next_progress = now + INTERVAL;
            let Standings { progress, rows, .. } = games.standings();
            let leader = (rows[1].rank > 1).then(|| (rows[0].name.clone(), rows[0].tally.points()));
            state.publish(ConsoleNote::Progress(progress, leader));
        }
        if self.next_word_of_the_absent <= now {
            self.next_word_of_the_absent = now + INTERVAL;
            let away = games.away(now);
            if !away.is_empty() {
                state.publish(ConsoleNote::Away(away));
            }
        }
        if self.next_look_for_stragglers <= now {
            let names = games.awaited(SLOW_MOVE, state, now);
            if names.is_empty() {
                self.next_look_for_stragglers = now + SLOW_MOVE;
            } else {
                self.next_look_for_stragglers = now + INTERVAL;
                state.publish(ConsoleNote::WaitingFor { round: self.round, names });
            }
        }
    }
}
