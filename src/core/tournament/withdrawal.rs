//! The games that a withdrawn entrant forfeits. When a whole class goes they are millions, so they
//! are worked out when they are needed, and never stored.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::records::{Diagnosis, GameResult};
use super::schedule::Schedule;
use crate::protocol::{Cause, Ending, Name};
use crate::rules::{ByPlayer, Player};

/// One entrant's withdrawal. Entrants are known by their index in `names`.
#[derive(Debug)]
pub struct Withdrawal {
    pub(super) entrant: usize,
    pub(super) cause: Cause,
    pub(super) names: Arc<[Name]>,
    /// How many games each pair was to play.
    pub(super) games: u32,
    /// How many games the entrant has played with each opponent that it has met.
    pub(super) played: FxHashMap<usize, u32>,
}

/// Turns a tournament's withdrawals, in their order, into results.
#[derive(Default)]
pub struct Withdrawals {
    withdrawn: FxHashSet<usize>,
}

impl Withdrawals {
    /// Returns a result for each seating of each pair that has games unplayed. Those against
    /// entrants that were withdrawn earlier have had theirs.
    pub fn results(&mut self, withdrawal: &Withdrawal) -> Vec<GameResult> {
        let Withdrawal { entrant, cause, ref names, games, ref played } = *withdrawal;
        self.withdrawn.insert(entrant);
        let schedule = Schedule { entrants: names.len() };
        let mut results = Vec::new();
        for (opponent, pair) in schedule.opponents(entrant, schedule.rounds()) {
            if self.withdrawn.contains(&opponent) {
                continue;
            }
            // The pair's games are numbered from 0, and their seats are swapped in the odd ones.
            let played = played.get(&opponent).copied().unwrap_or(0);
            let even = (pair, games.div_ceil(2) - played.div_ceil(2));
            let odd = ([pair[1], pair[0]], games / 2 - played / 2);
            for (seats, count) in [even, odd].into_iter().filter(|&(_, count)| count > 0) {
                let loser = if seats[0] == entrant { Player::One } else { Player::Two };
                results.push(GameResult {
                    players: ByPlayer(seats).map(|seat| names[seat].clone()),
                    ending: Ending::Forfeit(loser, cause),
                    game: None,
                    count,
                    diagnosis: Diagnosis::default(),
                });
            }
        }
        results
    }
}
