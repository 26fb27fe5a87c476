//! All the state that connections share, as one value with no I/O and no clock inside.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashMap;

use crate::computer::{Answer, Question};
use crate::config::Config;
use crate::lobby::{Host, Order};
use crate::protocol::{Bulletin, Bye, ClientId, Event, GameResult, Standings, TableId, Update};
use crate::table::{Input, Table};
use crate::tournament;

/// Something that the core needs done outside itself.
#[derive(Debug)]
pub enum Effect {
    Wake(Task),
    SpawnMatch(TableId),
    Record(GameResult),
    Publish(Bulletin),
}

/// A task that the core can wake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Task {
    Connection(ClientId),
    Match(TableId),
    Timer,
}

/// What a table needs of its task.
pub struct MatchNeeds {
    pub deadline: Option<Instant>,
    pub new_search: Option<Question>,
    pub is_searching: bool,
}

pub struct Core {
    host: Box<dyn Host>,
    tables: FxHashMap<TableId, OpenTable>,
    updates: FxHashMap<ClientId, VecDeque<Update>>,
    orders: VecDeque<Order>,
    effects: VecDeque<Effect>,
    last_client: u64,
    timer: Option<Instant>,
    end: Option<Bye>,
}

struct OpenTable {
    table: Box<Table>,
    new_search: Option<Question>,
    /// A tournament's game starts in its own task, or computers would play on under one lock.
    start: Option<(Input, Instant)>,
}

impl Core {
    pub fn new(config: Arc<Config>) -> Core {
        Core {
            host: tournament::or_lobby(config),
            tables: FxHashMap::default(),
            updates: FxHashMap::default(),
            orders: VecDeque::new(),
            effects: VecDeque::new(),
            last_client: 0,
            timer: None,
            end: None,
        }
    }

    pub fn add_client(&mut self) -> ClientId {
        self.last_client += 1;
        self.updates.insert(ClientId(self.last_client), VecDeque::new());
        ClientId(self.last_client)
    }

    pub fn remove_client(&mut self, client: ClientId) {
        self.updates.remove(&client);
    }

    pub fn take_update(&mut self, client: ClientId) -> Option<Update> {
        self.updates.get_mut(&client)?.pop_front()
    }

    pub fn host<T>(&mut self, now: Instant, call: impl FnOnce(&mut dyn Host) -> T) -> T {
        let result = call(&mut *self.host);
        self.carry_out_orders(now);
        result
    }

    pub fn send(&mut self, table: TableId, input: Input, now: Instant) {
        self.orders.push_back(Order::Tell(table, input));
        self.carry_out_orders(now);
    }

    pub fn poll_match(&mut self, table: TableId) -> Option<MatchNeeds> {
        let open = self.tables.get_mut(&table)?;
        Some(MatchNeeds {
            deadline: open.start.as_ref().map(|&(_, at)| at).or(open.table.deadline()),
            new_search: open.new_search.take(),
            is_searching: open.table.is_searching(),
        })
    }

    pub fn on_timeout(&mut self, table: TableId, now: Instant) {
        let start = self.tables.get_mut(&table).and_then(|open| open.start.take());
        self.handle(table, start.map_or(Input::Time, |(start, _)| start), now);
        self.carry_out_orders(now);
    }

    pub fn on_search(&mut self, table: TableId, answer: Option<Answer>, now: Instant) {
        match answer {
            _ if self.tables.get(&table).is_none_or(|open| open.new_search.is_some()) => {}
            Some(Answer::Move(squares)) => self.send(table, Input::Searched(squares), now),
            _ => self.host(now, |host| host.abort(table)),
        }
    }

    pub fn poll_timer(&mut self, now: Instant) -> Option<Instant> {
        self.host(now, |host| host.wake(now));
        self.timer
    }

    pub fn poll_effect(&mut self) -> Option<Effect> {
        self.effects.pop_front()
    }

    pub fn drain(&mut self, now: Instant) {
        self.host(now, |host| host.drain(now));
    }

    pub fn close(&mut self, bye: Bye, now: Instant) {
        self.host(now, |host| host.close(bye));
        for &client in self.updates.keys() {
            self.orders.push_back(Order::Update(client, Update::news(Event::Bye(bye))));
        }
        for &table in self.tables.keys() {
            self.orders.push_back(Order::Tell(table, Input::Close(bye)));
        }
        self.carry_out_orders(now);
    }

    pub fn start_tournament(&mut self, now: Instant) {
        self.host(now, |host| host.start(now));
    }

    pub fn standings(&self) -> Option<Arc<Standings>> {
        self.host.standings()
    }

    pub fn tournament_end(&self) -> Option<Bye> {
        self.end
    }

    fn carry_out_orders(&mut self, now: Instant) {
        self.orders.extend(self.host.take_orders());
        while let Some(order) = self.orders.pop_front() {
            match order {
                Order::Open(table) => {
                    self.effects.push_back(Effect::SpawnMatch(table.id()));
                    let open = OpenTable { table, new_search: None, start: None };
                    self.tables.insert(open.table.id(), open);
                }
                Order::Tell(table, start @ Input::Begin(..)) => {
                    self.tables.entry(table).and_modify(|open| open.start = Some((start, now)));
                }
                Order::Tell(table, input) => self.handle(table, input, now),
                Order::Close(table) => {
                    self.tables.remove(&table);
                    self.effects.push_back(Effect::Wake(Task::Match(table)));
                }
                Order::Update(client, update) => self.deliver(client, update),
                Order::Record(result) => self.effects.push_back(Effect::Record(result)),
                Order::Publish(bulletin) => self.effects.push_back(Effect::Publish(bulletin)),
                Order::Finish(bye) => {
                    self.end = Some(bye);
                    self.effects.push_back(Effect::Wake(Task::Timer));
                }
            }
            self.orders.extend(self.host.take_orders());
        }
        if std::mem::replace(&mut self.timer, self.host.deadline()) != self.timer {
            self.effects.push_back(Effect::Wake(Task::Timer));
        }
    }

    fn handle(&mut self, table: TableId, input: Input, now: Instant) {
        // Whatever else reaches a table must find its game started.
        if let Some((start, _)) = self.tables.get_mut(&table).and_then(|open| open.start.take()) {
            self.handle(table, start, now);
        }
        let Some(open) = self.tables.get_mut(&table) else { return };
        self.effects.push_back(Effect::Wake(Task::Match(table)));
        let Ok(mut output) = catch_unwind(AssertUnwindSafe(|| open.table.handle(input, now)))
        else {
            return self.host.abort(table);
        };
        open.new_search = output.search.take().or(open.new_search.take());
        if output.reports.is_empty() {
            for (client, update) in output.updates {
                self.orders.push_back(Order::Update(client, update));
            }
        } else {
            self.host.report(table, output, now);
        }
    }

    fn deliver(&mut self, client: ClientId, update: Update) {
        if let Some(updates) = self.updates.get_mut(&client) {
            updates.push_back(update);
            self.effects.push_back(Effect::Wake(Task::Connection(client)));
        }
    }
}
