//! A client's task: it holds the socket for life, and feeds the client's state machine.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::task::coop::consume_budget;

use super::alarm::{self, now};
use super::hub::Hub;
use super::mailbox::{Receiver, Sender};
use super::search_pool::{self, PendingSearch};
use super::source::Source;
use crate::client::{Client, Intake, Peer, Stimulus, World};
use crate::computer::Question;
use crate::lobby::Host;
use crate::protocol::{Bye, ClientId, TableId, Update};
use crate::table::Input;

/// Every connection holds this much all the time, and nearly every line is far shorter.
const READ_SIZE: usize = 64;

pub struct ClientTask {
    client: Client,
    updates: Receiver<Update>,
    reach: Reach,
    buffer: [u8; READ_SIZE],
}

impl ClientTask {
    /// Greets a new connection and finds it a place. It does not await, so connections keep their
    /// order.
    pub fn new(hub: &Arc<Hub>, peer: Peer) -> Box<ClientTask> {
        let (id, updates) = hub.add_client();
        let mut reach = Reach { hub: hub.clone(), id, table: None, search: None };
        let client = Client::new(id, peer, hub.config().clone(), &mut reach, now());
        Box::new(ClientTask { client, updates, reach, buffer: [0; READ_SIZE] })
    }

    /// Runs until the connection is to close. Gives the reason, and the last bytes to send.
    pub async fn run(
        mut self: Box<Self>,
        mut reader: impl Source,
        mut writer: impl AsyncWrite + Unpin,
    ) -> (Bye, Vec<u8>) {
        let mut timer = pin!(tokio::time::sleep(Duration::ZERO));
        loop {
            let intake = self.client.intake();
            // Every branch is cancel safe. Updates come before input, so that a line is judged by
            // the game as it now stands.
            let stimulus = tokio::select! {
                biased;
                written = writer.write(self.client.unsent().unwrap_or_default()),
                    if self.client.unsent().is_some() => Stimulus::Wrote(written.ok()),
                update = self.updates.recv() => match update {
                    Some(update) => Stimulus::Update(update),
                    None => Stimulus::Close(Bye::Slow),
                },
                read = reader.receive(&mut self.buffer), if intake == Intake::Read => match read {
                    Ok(length) => Stimulus::Read(&self.buffer[..length]),
                    Err(_) => Stimulus::Close(Bye::Lost),
                },
                // tokio makes a task yield after so many reads and writes, and this is neither.
                () = consume_budget(), if intake == Intake::Continue => Stimulus::Continue,
                answer = search_pool::answer(&mut self.reach.search) => match answer {
                    Some(answer) => Stimulus::Answer(answer),
                    None => Stimulus::Close(Bye::Fault),
                },
                () = alarm::until(timer.as_mut(), || self.client.deadline()) => Stimulus::Time,
            };
            let (client, reach) = (&mut self.client, &mut self.reach);
            // After a panic the client can still be told, and its terminal restored.
            let handled = catch_unwind(AssertUnwindSafe(|| client.handle(stimulus, reach, now())));
            if let Some(bye) = handled.unwrap_or(Some(Bye::Fault)) {
                return (bye, client.close(bye, reach, now()));
            }
            reach.search.take_if(|_| !client.is_searching());
            reach.table.take_if(|(table, _)| client.status().table != Some(*table));
        }
    }
}

/// The rest of the server, as one client reaches it.
struct Reach {
    hub: Arc<Hub>,
    id: ClientId,
    /// Copied from the hub, so that a move takes no lock.
    table: Option<(TableId, Sender<Input>)>,
    search: Option<PendingSearch>,
}

impl World for Reach {
    fn host<T>(&mut self, call: impl FnOnce(&mut dyn Host) -> T) -> T {
        self.hub.host(call)
    }

    fn send(&mut self, table: TableId, input: Input) {
        if self.table.as_ref().is_none_or(|&(known, _)| known != table) {
            self.table = self.hub.table(table).map(|sender| (table, sender));
        }
        if let Some((_, sender)) = &self.table {
            sender.send(input);
        }
    }

    fn search(&mut self, question: Question) {
        self.search = Some(self.hub.search_pool().ask(question));
    }
}

/// However the task ends, the host forgets the client.
impl Drop for Reach {
    fn drop(&mut self) {
        self.hub.remove_client(self.id);
    }
}
