//! A tournament that has started: its rounds, the games that are due, and what each result does.

use std::sync::Arc;
use std::time::Instant;

use super::entrants::{Contender, Entrants};
use super::meeting::Meeting;
use super::schedule::Schedule;
use crate::protocol::{
    Bulletin, Cause, ClientId, Ending, Event, GameResult, Name, Progress, Score, Standings, TableId,
};
use crate::rules::{ByPlayer, Game, Player};
use crate::state::{Effect, State};
use crate::table::Played;

#[derive(Debug)]
pub struct RoundRobin {
    field: Entrants,
    schedule: Schedule,
    /// Between each pair.
    games: u32,
    /// Counted from 1.
    round: usize,
    /// Those of this round that are not over. The first is the one that watchers see.
    meetings: Vec<Meeting>,
}

/// A game that is to start now.
#[derive(Debug)]
pub struct Fixture {
    pub names: ByPlayer<Name>,
    pub score: Score,
}

impl RoundRobin {
    pub fn new(field: Entrants, games: u32) -> RoundRobin {
        assert!(field.len() >= 2, "a tournament needs two entrants");
        let schedule = Schedule { entrants: field.len() };
        RoundRobin { field, schedule, games, round: 0, meetings: Vec::new() }
    }

    pub fn field(&self) -> &Entrants {
        &self.field
    }

    pub fn round(&self) -> usize {
        self.round
    }

    pub fn games_in_all(&self) -> u64 {
        self.schedule.pairs() as u64 * u64::from(self.games)
    }

    /// Whether that client has games still to play.
    pub fn needs(&self, client: ClientId) -> bool {
        self.field.find(client).is_some_and(|entrant| self.field.is_in(entrant))
    }

    pub fn tables(&self) -> impl Iterator<Item = TableId> {
        self.meetings.iter().filter_map(Meeting::table)
    }

    /// `None` while the leading pair are between games.
    pub fn leading_table(&self) -> Option<TableId> {
        self.meetings.first()?.table()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.meetings.iter().filter_map(Meeting::deadline).min()
    }

    /// After [`RoundRobin::advance`]: whether every game has a result.
    pub fn is_over(&self) -> bool {
        self.meetings.is_empty()
    }

    /// Ends the meetings that are over, starts the next round once all are, and has `open` make a
    /// table for each game that is due. Returns those games.
    pub fn advance(
        &mut self,
        now: Instant,
        mut open: impl FnMut(ByPlayer<Contender>) -> TableId,
    ) -> Vec<(TableId, Fixture)> {
        let leaders = self.meetings.first().map(Meeting::seats);
        self.meetings.retain(|meeting| meeting.games_left() > 0 || !meeting.has_rested(now));
        while self.meetings.is_empty() && self.round < self.schedule.rounds() {
            self.round += 1;
            let pairs = self.schedule.round(self.round);
            let pairs = pairs.filter(|pair| pair.iter().all(|&it| self.field.is_in(it)));
            self.meetings.extend(pairs.map(|pair| Meeting::new(pair, self.games, now)));
        }
        // Watchers stay with one pair until its last game.
        if self.meetings.first().map(Meeting::seats) != leaders {
            let best = |it: &Meeting| {
                it.seats().iter().map(|&it| self.field.points(it)).fold(0.0, f64::max)
            };
            self.meetings.sort_by(|one, other| best(other).total_cmp(&best(one)));
        }
        let start = |meeting: &mut Meeting| {
            let seats = ByPlayer(meeting.seats().0.map(|it| self.field.contender(it)));
            let names = ByPlayer(meeting.seats().0.map(|it| self.field.name(it)));
            let table = open(seats);
            (table, Fixture { names, score: meeting.start_game(table) })
        };
        self.meetings.iter_mut().filter(|meeting| meeting.has_rested(now)).map(start).collect()
    }

    /// Takes the end of the game at `table`, and gives its two entrants.
    pub fn record(
        &mut self,
        table: TableId,
        played: &Played,
        state: &mut State,
        now: Instant,
    ) -> Option<[usize; 2]> {
        let meeting = self.meetings.iter_mut().find(|meeting| meeting.table() == Some(table))?;
        let seats = meeting.seats();
        meeting.end_game(played, &state.config, now);
        if played.ending.is_a_result() {
            self.field.note_timekeeping(seats, played.ending, played.game.moves().len());
            self.score(seats, played.ending, Some(played.game.clone()), 1, state);
        }
        Some(seats.0)
    }

    /// Whether that entrant will next play in another round.
    pub fn awaits_a_round(&self, entrant: usize) -> bool {
        let is_done = |meeting: &Meeting| meeting.has(entrant) && meeting.games_left() == 0;
        self.field.is_in(entrant)
            && self.round < self.schedule.rounds()
            && self.meetings.iter().any(is_done)
    }

    pub fn stop_waiting_for(&mut self, entrant: usize) {
        self.meetings.iter_mut().for_each(|meeting| meeting.stop_waiting_for(entrant));
    }

    /// Has an entrant who is in no game forfeit all that they have still to play.
    pub fn withdraw(&mut self, entrant: usize, cause: Cause, state: &mut State) {
        self.stop_waiting_for(entrant);
        if !self.field.is_in(entrant) {
            return;
        }
        let later = (self.round + 1..=self.schedule.rounds())
            .filter_map(|round| self.schedule.pair(entrant, round))
            .filter(|pair| pair.iter().all(|&it| self.field.is_in(it)))
            .map(|pair| (ByPlayer(pair), self.games));
        let present = self.meetings.iter_mut().find(|meeting| meeting.has(entrant));
        let unplayed: Vec<_> =
            present.map(|it| (it.seats(), it.call_off())).into_iter().chain(later).collect();
        self.field.withdraw(entrant);
        let games = unplayed.iter().map(|&(_, count)| count).sum();
        for (mut seats, count) in unplayed {
            for count in [count.div_ceil(2), count / 2] {
                let loser = if seats[Player::One] == entrant { Player::One } else { Player::Two };
                self.score(seats, Ending::Forfeit(loser, cause), None, count, state);
                seats.swap();
            }
        }
        if let Some(client) = self.field.client(entrant).filter(|_| games > 0) {
            state.sessions.tell(client, Event::Withdrawn { games });
            let name = self.field.name(entrant);
            state.publish(Bulletin::Withdrawn { name, cause, games });
        }
    }

    fn score(
        &mut self,
        seats: ByPlayer<usize>,
        ending: Ending,
        game: Option<Arc<Game>>,
        count: u32,
        state: &mut State,
    ) {
        self.field.score(seats, ending, count);
        let players = ByPlayer(seats.0.map(|entrant| self.field.name(entrant)));
        state.effects.push_back(Effect::Record(GameResult { players, ending, game, count }));
    }

    pub fn standings(&self) -> Standings {
        let (played, games) = (self.field.played(), self.games_in_all());
        let (round, rounds) = (self.round, self.schedule.rounds());
        self.field.standings(Progress::Playing { round, rounds, played, games })
    }

    pub fn last_standings(&self) -> Standings {
        self.field.standings(match (self.field.played(), self.games_in_all()) {
            (played, games) if played < games => Progress::Stopped { played, games },
            (_, games) => Progress::Finished { games },
        })
    }
}
