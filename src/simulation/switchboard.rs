//! The host and the tables, with lists where the server has channels.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use super::referee::Referee;
use crate::client::World;
use crate::computer::{Answer, Memory, Question};
use crate::config::Config;
use crate::lobby::{Host, Order};
use crate::protocol::{ClientId, GameResult, TableId, Update};
use crate::table::{Input, Table};
use crate::tournament;

pub struct Switchboard {
    host: Box<dyn Host>,
    tables: BTreeMap<TableId, Running>,
    updates: BTreeMap<ClientId, VecDeque<Update>>,
    /// What the client that is being run has just asked for.
    search: Option<Question>,
    memory: Memory,
    referee: Referee,
    /// What a tournament has put on record.
    pub results: Vec<GameResult>,
}

struct Running {
    table: Box<Table>,
    inputs: VecDeque<Input>,
    search: Option<Question>,
    is_overdue: bool,
    is_closed: bool,
}

impl Switchboard {
    pub fn new(config: Arc<Config>) -> Switchboard {
        let (tables, updates, memory, referee, results) = Default::default();
        Switchboard {
            host: tournament::or_lobby(config),
            tables,
            updates,
            search: None,
            memory,
            referee,
            results,
        }
    }

    pub fn referee(&self) -> &Referee {
        &self.referee
    }

    pub fn tables(&self) -> Vec<TableId> {
        self.tables.keys().copied().collect()
    }

    pub fn deadline(&self, table: TableId) -> Option<Instant> {
        self.tables[&table].table.deadline()
    }

    pub fn updates(&mut self, client: ClientId) -> &mut VecDeque<Update> {
        self.updates.entry(client).or_default()
    }

    pub fn forget(&mut self, client: ClientId) {
        self.updates.remove(&client);
    }

    pub fn take_search(&mut self) -> Option<Question> {
        self.search.take()
    }

    /// Every search has run out of time as it starts.
    pub fn answer(&mut self, question: &Question) -> Answer {
        question.answer(&mut self.memory, &|| 1.0)
    }

    pub fn host_deadline(&self) -> Option<Instant> {
        self.host.deadline()
    }

    /// Meets the host's deadline. Says whether it was due.
    pub fn run_host(&mut self, now: Instant) -> bool {
        let is_due = self.host_deadline().is_some_and(|due| due <= now);
        if is_due {
            self.host(|host| host.wake(now));
        }
        is_due
    }

    /// One turn of a table's task. Says whether there was anything to do.
    pub fn run_table(&mut self, id: TableId, searches_end: bool, now: Instant) -> bool {
        let Some(running) = self.tables.get_mut(&id) else { return false };
        let is_due = running.table.deadline().is_some_and(|due| due <= now);
        let input = if let Some(input) =
            (!running.is_overdue).then(|| running.inputs.pop_front()).flatten()
        {
            input
        } else if is_due {
            Input::Time
        } else if let Some(question) = running.search.take_if(|_| searches_end) {
            let Answer::Move(squares) = question.answer(&mut self.memory, &|| 1.0) else {
                panic!()
            };
            Input::Searched(squares)
        } else {
            return running.is_closed && self.tables.remove(&id).is_some();
        };
        assert!(running.inputs.len() < 200, "nothing bounds a table's inputs");
        let mut output = self.referee.oversee(&mut running.table, input, now);
        running.is_overdue = running.table.deadline().is_some_and(|due| due <= now);
        let wanted = running.search.take().filter(|_| running.table.is_searching());
        running.search = output.search.take().or(wanted);
        if output.reports.is_empty() {
            output.updates.into_iter().for_each(|(client, update)| self.deliver(client, update));
        } else {
            self.host(|host| host.report(id, output, now));
        }
        true
    }

    fn deliver(&mut self, client: ClientId, update: Update) {
        self.referee.check_outcome(client, &update);
        self.updates.entry(client).and_modify(|updates| updates.push_back(update));
    }
}

impl World for Switchboard {
    fn host<T>(&mut self, call: impl FnOnce(&mut dyn Host) -> T) -> T {
        let result = call(&mut *self.host);
        for order in self.host.take_orders() {
            match order {
                Order::Open(table) => {
                    let (id, inputs) = (table.id(), VecDeque::new());
                    let running = Running {
                        table,
                        inputs,
                        search: None,
                        is_overdue: false,
                        is_closed: false,
                    };
                    assert!(self.tables.insert(id, running).is_none(), "an id was reused");
                }
                Order::Tell(table, input) => self.send(table, input),
                Order::Close(table) => {
                    _ = self.tables.entry(table).and_modify(|it| it.is_closed = true)
                }
                Order::Update(client, update) => self.deliver(client, update),
                Order::Record(result) => self.results.push(result),
                Order::Publish(_) | Order::Finish(_) => {}
            }
        }
        result
    }

    fn send(&mut self, table: TableId, input: Input) {
        match self.tables.get_mut(&table).filter(|running| !running.is_closed) {
            Some(running) => running.inputs.push_back(input),
            None => assert!(!matches!(input, Input::Arrive(..)), "sent to a table that has ended"),
        }
    }

    fn search(&mut self, question: Question) {
        self.search = Some(question);
    }
}
