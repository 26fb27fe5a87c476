//! A table's task. This is the turn loop, for sockets, the console and computers alike.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::alarm::{self, now};
use super::hub::Hub;
use super::mailbox::{Receiver, Sender};
use super::search_pool::{self, PendingSearch};
use crate::computer::Answer;
use crate::protocol::{ClientId, Update};
use crate::table::{Input, Output, Table};

struct TableTask {
    table: Table,
    inputs: Receiver<Input>,
    search: Option<PendingSearch>,
    hub: Arc<Hub>,
    /// Copied from the hub, so that a move takes no lock.
    clients: Vec<(ClientId, Sender<Update>)>,
}

pub fn spawn(hub: &Arc<Hub>, table: Table, inputs: Receiver<Input>) {
    let task = TableTask { table, inputs, search: None, hub: hub.clone(), clients: Vec::new() };
    hub.tasks().spawn(Box::new(task).run());
}

impl TableTask {
    /// Runs until the host has closed the table and its last client has let go of the channel.
    async fn run(mut self: Box<Self>) {
        let mut timer = pin!(tokio::time::sleep(Duration::ZERO));
        let mut is_overdue = false;
        loop {
            // Every branch is cancel safe. No flood of inputs can put a deadline off.
            let input = tokio::select! {
                biased;
                input = self.inputs.recv(), if !is_overdue => match input {
                    Some(input) => input,
                    None => return,
                },
                answer = search_pool::answer(&mut self.search) => match answer {
                    Some(Answer::Move(squares)) => Input::Searched(squares),
                    _ => return,
                },
                () = alarm::until(timer.as_mut(), || self.table.deadline()) => Input::Time,
            };
            let now = now();
            let output = self.table.handle(input, now);
            is_overdue = self.table.deadline().is_some_and(|due| due <= now);
            self.deliver(output, now);
        }
    }

    /// It never waits.
    fn deliver(&mut self, mut output: Output, now: Instant) {
        self.search.take_if(|_| !self.table.is_searching());
        if let Some(question) = output.search.take() {
            self.search = Some(self.hub.search_pool().ask(question));
        }
        if output.reports.is_empty() {
            return output.updates.into_iter().for_each(|(client, it)| self.send(client, it));
        }
        self.clients.retain(|&(client, _)| !output.sends_away(client));
        self.hub.host(|host| host.report(self.table.id(), output, now));
    }

    fn send(&mut self, client: ClientId, update: Update) {
        if let Some((_, sender)) = self.clients.iter().find(|&&(known, _)| known == client) {
            sender.send(update);
        } else if let Some(sender) = self.hub.client(client) {
            sender.send(update);
            self.clients.reserve_exact(1);
            self.clients.push((client, sender));
        }
    }
}

/// If the task ends early, as by a panic, whoever is still at the table is told.
impl Drop for TableTask {
    fn drop(&mut self) {
        if self.hub.table(self.table.id()).is_some() {
            self.hub.host(|host| host.abort(self.table.id()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::Peer;
    use crate::config::Config;
    use crate::lobby::Destination;
    use crate::protocol::Bye;
    use crate::rules::{Shape, Square};
    use crate::server::client_task::ClientTask;
    use crate::table::{StartPosition, TableKind};

    #[tokio::test]
    async fn a_panic_at_a_table_closes_its_connections_with_a_goodbye() {
        let hub = Hub::new(Config { menu: true, ..Config::default() }, spawn).unwrap();
        let client = ClientTask::new(&hub, Peer::Console(None));
        // No command gets such an opening past its check, and the table panics on it.
        let twice = StartPosition {
            opening: vec![Square { row: 0, column: 0 }; 2],
            ..StartPosition::empty(Shape::CLASSIC)
        };
        hub.host(|host| {
            host.go(ClientId(1), Destination::Alone(TableKind::Keyboard, twice), now())
        });
        let (input, _far_end) = tokio::io::duplex(1);
        let (bye, last_bytes) = client.run(input, tokio::io::sink()).await;
        assert!(bye == Bye::Fault && last_bytes.ends_with(b"Sorry, and goodbye.\n"));
    }
}
