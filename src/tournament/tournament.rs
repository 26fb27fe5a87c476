//! The tournament's state machine: it gathers entrants, and sends them and its watchers to tables.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};

use super::attendees::Attendees;
use super::audience::Audience;
use super::entrants::Contender;
use super::roster::Roster;
use super::round_robin::{Fixture, RoundRobin};
use crate::computer::GameRng;
use crate::config::{Config, TournamentConfig};
use crate::lobby::{Destination, Host, Order, Orders};
use crate::protocol::{
    Bulletin, Bye, Cause, Census, ClientId, Event, Name, Place, Progress, Refusal, Standings,
    Subnet, TableId, Update,
};
use crate::rules::ByPlayer;
use crate::table::{Input, Output, Presence, Purpose, Report, StartPosition, Table, TableKind};
use crate::time::earliest;

/// In a long round, the organiser hears of its progress this often.
const PROGRESS: Duration = Duration::from_secs(10);

pub struct Tournament {
    config: Arc<Config>,
    terms: TournamentConfig,
    stage: Stage,
    /// Whether the games that are on are the last. Then nobody forfeits any other.
    is_draining: bool,
    attendees: Attendees,
    audience: Audience,
    /// The round that the organiser last heard of, and when.
    reported: Option<(usize, Instant)>,
    rng: GameRng,
    orders: Orders,
}

enum Stage {
    Gathering(Roster),
    Playing(RoundRobin),
    Over(Arc<Standings>, Bye),
}

impl Host for Tournament {
    fn take_orders(&mut self) -> Vec<Order> {
        self.orders.take()
    }

    fn enter(&mut self, client: ClientId, subnet: Subnet, now: Instant) -> bool {
        self.attendees.add(client, subnet);
        self.orders.answer(client, Ok(()));
        match self.stage {
            Stage::Gathering(_) => self.add_entrant(client, now),
            Stage::Playing(_) => self.add_watcher(client, now),
            Stage::Over(ref standings, bye) => self.orders.push(goodbye(client, standings, bye)),
        }
        false
    }

    fn set_presence(&mut self, client: ClientId, presence: Presence, now: Instant) {
        self.attendees.set_presence(client, presence);
        self.wake(now);
    }

    fn exit(&mut self, client: ClientId, bye: Bye, now: Instant) {
        if !self.attendees.has(client) {
            return;
        }
        if let (Stage::Playing(play), true) = (&self.stage, bye.is_a_limit())
            && let Some(entrant) = play.field().find(client)
        {
            self.orders.publish(Bulletin::Closed(play.field().name(entrant), bye));
        }
        let table = self.attendees.table(client);
        self.attendees.remove(client);
        self.audience.remove(client);
        self.strike_off(client, now);
        match (table, &mut self.stage) {
            // An entrant is withdrawn when that game has been reported.
            (Some(table), _) => self.orders.tell_table(table, Input::Disconnect(client, bye)),
            (None, Stage::Playing(play)) if !self.is_draining => {
                if let Some(entrant) = play.field().find(client) {
                    play.withdraw(entrant, Cause::Left, &mut self.orders);
                    self.audience.note_change(now);
                }
            }
            _ => {}
        }
        self.wake(now);
    }

    fn go(&mut self, client: ClientId, to: Destination, now: Instant) {
        let is_watcher = self.audience.has(client);
        let outcome = match (&to, &self.stage) {
            (Destination::Audience, _) if is_watcher => Err(Refusal::AlreadyThere),
            (Destination::Audience, Stage::Gathering(_)) => Ok(()),
            (Destination::Audience, Stage::Playing(play)) if !play.needs(client) => Ok(()),
            (Destination::Queue(_), Stage::Gathering(_)) if is_watcher => Ok(()),
            (Destination::Audience | Destination::Queue(_), _) => Err(Refusal::EntrantsFixed),
            _ => Err(Refusal::OnlyTournament),
        };
        let is_refused = outcome.is_err();
        self.orders.answer(client, outcome);
        match (is_refused, is_watcher) {
            (true, _) => {}
            (false, true) => self.add_entrant(client, now),
            (false, false) => self.add_watcher(client, now),
        }
    }

    fn report(&mut self, table: TableId, Output { updates, reports, .. }: Output, now: Instant) {
        // The result is on record before anyone hears of it.
        let mut pair = None;
        for report in &reports {
            if let (Report::Played(played), Stage::Playing(play)) = (report, &mut self.stage) {
                pair = play.record(table, played, &self.config, &mut self.orders, now);
            }
        }
        updates.into_iter().for_each(|(to, it)| self.orders.push(Order::Update(to, it)));
        if let Some(pair) = pair {
            self.orders.push(Order::Close(table));
            self.follow_up(pair, now);
        }
        for report in reports {
            if let Report::Left(client, _) = report {
                self.take_back(client);
            }
        }
        self.wake(now);
    }

    /// Its result is unknown, so no standings could be true.
    fn abort(&mut self, _: TableId) {
        self.close(Bye::Fault);
    }

    fn drain(&mut self, now: Instant) {
        self.is_draining = true;
        let Stage::Playing(play) = &self.stage else { return self.close(Bye::Shutdown) };
        play.tables().for_each(|table| self.orders.tell_table(table, Input::Drain));
        self.wake(now);
    }

    fn name(&self, client: ClientId) -> Option<Name> {
        self.attendees.name(client)
    }

    fn rename(
        &mut self,
        client: ClientId,
        name: Name,
        now: Instant,
    ) -> Result<Option<TableId>, Refusal> {
        if let Stage::Gathering(roster) = &mut self.stage {
            self.orders.publish(roster.rename(client, name.clone(), now)?);
            self.audience.note_change(now);
        } else if !self.audience.has(client) {
            return Err(Refusal::EntrantsFixed);
        }
        self.attendees.rename(client, name);
        Ok(self.attendees.table(client))
    }

    fn census(&self, _: ClientId) -> Census {
        let (connections, watching) = (self.attendees.clients().len(), self.audience.len());
        let is_playing =
            |&it: &ClientId| self.attendees.table(it).is_some() && !self.audience.has(it);
        let playing = self.attendees.clients().filter(is_playing).count();
        let waiting = vec![(self.config.board, connections - playing - watching)];
        Census { connections, waiting, playing, watching }
    }

    fn at_tables(&self) -> usize {
        self.attendees.clients().filter_map(|client| self.attendees.table(client)).count()
    }

    #[cfg(test)]
    fn is_empty(&self) -> bool {
        self.attendees.clients().len() + self.audience.len() == 0
    }

    fn start(&mut self, now: Instant) {
        let Stage::Gathering(roster) = &mut self.stage else { return };
        let count = roster.len() + self.terms.computers.len();
        if count < 2 {
            return self.orders.publish(Bulletin::TooFew(count));
        }
        self.terms.entrants = Some(roster.len());
        (roster.stayed()..roster.len()).for_each(|_| self.orders.publish(roster.admit()));
        self.wake(now);
    }

    fn standings(&self) -> Option<Arc<Standings>> {
        Some(self.present_standings())
    }

    fn note_late_move(&mut self, client: ClientId, now: Instant) {
        if let Stage::Playing(play) = &mut self.stage
            && let Some(entrant) = play.field().find(client)
        {
            play.stop_waiting_for(entrant);
            self.wake(now);
        }
    }

    fn deadline(&self) -> Option<Instant> {
        let own = match &self.stage {
            Stage::Gathering(roster) => roster.deadline(),
            Stage::Playing(play) if !self.is_draining => play.deadline(),
            Stage::Playing(_) | Stage::Over(..) => None,
        };
        earliest([own, self.audience.deadline()])
    }

    /// Does whatever is due. Every change ends with this.
    fn wake(&mut self, now: Instant) {
        self.gather(now);
        self.play(now);
        if self.audience.deadline().is_some_and(|due| due <= now) {
            self.audience.refresh(self.present_standings(), &mut self.orders);
        }
    }

    fn close(&mut self, bye: Bye) {
        let standings = match &self.stage {
            Stage::Gathering(_) => self.present_standings(),
            Stage::Playing(play) => {
                for table in play.tables() {
                    self.orders.tell_table(table, Input::Close(bye));
                    self.orders.push(Order::Close(table));
                }
                Arc::new(play.last_standings())
            }
            Stage::Over(..) => return,
        };
        self.attendees.clients().for_each(|it| self.orders.push(goodbye(it, &standings, bye)));
        self.stage = Stage::Over(standings, bye);
        self.orders.push(Order::Finish(bye));
    }
}

impl Tournament {
    pub fn new(config: Arc<Config>, terms: TournamentConfig) -> Tournament {
        let rng = GameRng::seed_from_u64(config.seed.unwrap_or_else(rand::random));
        let (roster, attendees, audience, orders) = Default::default();
        let (stage, is_draining) = (Stage::Gathering(roster), false);
        Tournament {
            config,
            terms,
            stage,
            is_draining,
            attendees,
            audience,
            reported: None,
            rng,
            orders,
        }
    }

    fn present_standings(&self) -> Arc<Standings> {
        match &self.stage {
            Stage::Gathering(roster) => {
                let missing = self.terms.entrants.map(|all| all.saturating_sub(roster.len()));
                let field = roster.field(&self.terms.computers, roster.len());
                Arc::new(field.standings(Progress::Gathering { missing }))
            }
            Stage::Playing(play) => Arc::new(play.standings()),
            Stage::Over(standings, _) => standings.clone(),
        }
    }

    fn add_entrant(&mut self, client: ClientId, now: Instant) {
        let Stage::Gathering(roster) = &mut self.stage else { return };
        roster.add(client, self.attendees.name(client), now);
        self.audience.remove(client);
        self.audience.note_change(now);
        self.orders.place(client, Place::Entrant, Some(Event::Entrant(self.config.move_time)));
    }

    fn add_watcher(&mut self, client: ClientId, now: Instant) {
        self.strike_off(client, now);
        self.audience.add(client, self.present_standings(), &mut self.orders);
        self.wake(now);
    }

    /// Takes a client off the roster, if there still is one.
    fn strike_off(&mut self, client: ClientId, now: Instant) {
        if let Stage::Gathering(roster) = &mut self.stage {
            self.orders.publish(roster.remove(client));
            self.audience.note_change(now);
        }
    }

    /// Counts those who have stayed, and starts once there are enough. Any others watch.
    fn gather(&mut self, now: Instant) {
        let Stage::Gathering(roster) = &mut self.stage else { return };
        while Some(roster.stayed()) != self.terms.entrants {
            if roster.deadline().is_none_or(|due| now < due) {
                return;
            }
            self.orders.publish(roster.admit());
        }
        let field = roster.field(&self.terms.computers, roster.stayed());
        for entrant in 0..field.len() {
            if let (Some(client), name) = (field.client(entrant), field.name(entrant))
                && self.attendees.name(client).as_ref() != Some(&name)
            {
                self.orders.publish(
                    self.attendees.name(client).map(|it| Bulletin::Renamed(it, name.clone())),
                );
                self.attendees.rename(client, name.clone());
                self.orders.tell(client, Event::Named(name));
            }
        }
        let play = RoundRobin::new(field, self.terms.games);
        let (entrants, games) = (play.field().len(), play.games_in_all());
        self.orders.publish(Bulletin::Started { entrants, games });
        let standings = Arc::new(play.standings());
        for client in roster.beyond(roster.stayed()) {
            self.audience.add(client, standings.clone(), &mut self.orders);
        }
        self.stage = Stage::Playing(play);
    }

    /// Starts the games that are due, or ends the tournament.
    fn play(&mut self, now: Instant) {
        let Stage::Playing(play) = &mut self.stage else { return };
        if self.is_draining {
            if play.tables().next().is_none() {
                self.close(Bye::Shutdown);
            }
            return;
        }
        let fixtures = play.advance(now);
        if play.is_over() {
            return self.close(Bye::Finished);
        }
        let is_news = |(round, at)| round != play.round() || at + PROGRESS <= now;
        if !fixtures.is_empty() && self.reported.is_none_or(is_news) {
            self.reported = Some((play.round(), now));
            self.orders.publish(Bulletin::Progress(Arc::new(play.standings())));
            self.audience.note_change(now);
        }
        let leading_table = play.leading_table();
        fixtures.iter().for_each(|fixture| self.open(fixture));
        // Before it begins, or a game between two computers would be over unseen.
        if let Some(table) = leading_table {
            self.audience.show(table, &mut self.attendees, &mut self.orders);
        }
        for Fixture { table, names, score, .. } in fixtures {
            self.orders.tell_table(table, Input::Begin(names, score));
        }
    }

    fn open(&mut self, &Fixture { table, seats, .. }: &Fixture) {
        let level = |seat| if let Contender::Computer(level) = seat { Some(level) } else { None };
        let (venue, plan) = (
            TableKind::Tournament(ByPlayer(seats.0.map(level))),
            StartPosition::empty(self.config.board),
        );
        let rng = GameRng::seed_from_u64(self.rng.random());
        let opened = Table::new(table, self.config.clone(), venue, plan, rng);
        self.orders.push(Order::Open(Box::new(opened)));
        for seat in seats.0 {
            if let Contender::Client(client) = seat {
                self.attendees.send(client, table, Purpose::Sit, &mut self.orders);
            }
        }
    }

    /// After a game, withdraws either entrant who has gone or keeps stalling.
    fn follow_up(&mut self, pair: [usize; 2], now: Instant) {
        self.audience.note_change(now);
        let (Stage::Playing(play), false) = (&mut self.stage, self.is_draining) else { return };
        for entrant in pair {
            if play.field().client(entrant).is_some_and(|client| !self.attendees.has(client)) {
                play.withdraw(entrant, Cause::Left, &mut self.orders);
            } else if play.field().has_stalled(entrant) {
                play.withdraw(entrant, Cause::OutOfTime, &mut self.orders);
            }
        }
        let waiting = pair.into_iter().filter(|&entrant| play.awaits_a_round(entrant));
        for client in waiting.filter_map(|entrant| play.field().client(entrant)) {
            self.orders.tell(client, Event::RoundPlayed);
        }
    }

    /// Takes someone whom a table has sent away.
    fn take_back(&mut self, client: ClientId) {
        self.attendees.note_back(client);
        if self.audience.has(client) {
            let standings = Event::Standings(self.present_standings());
            self.orders.place(client, Place::Audience, Some(standings));
        } else {
            self.orders.place(client, Place::Entrant, None);
        }
    }
}

/// In one update, so that a slow reader skips neither part.
fn goodbye(client: ClientId, standings: &Arc<Standings>, bye: Bye) -> Order {
    let events = vec![Event::Standings(standings.clone()), Event::Bye(bye)];
    Order::Update(client, Update { events, status: None, answers: false })
}
