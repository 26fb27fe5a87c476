//! A client's task: it holds the socket for life, and feeds the client's state machine.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::Notify;
use tokio::task::coop::consume_budget;

use super::search_pool::PendingSearch;
use super::shared::Shared;
use super::source::Source;
use super::timer::{Timer, now};
use crate::client::{Client, Intake, Peer, Stimulus, World};
use crate::computer::Question;
use crate::core::Task;
use crate::lobby::Host;
use crate::protocol::{Bye, ClientId, TableId};
use crate::table::Input;

/// Every connection holds this much all the time, and nearly every line is far shorter.
const READ_SIZE: usize = 64;

pub struct ClientTask {
    client: Client,
    waker: Arc<Notify>,
    reach: Reach,
    buffer: [u8; READ_SIZE],
}

impl ClientTask {
    /// Greets a new connection and finds it a place. It does not await, so connections keep their
    /// order.
    pub fn new(shared: &Arc<Shared>, peer: Peer) -> Box<ClientTask> {
        let id = shared.with_core(|core, _| core.add_client());
        let waker = shared.add_waker(Task::Connection(id));
        let mut reach = Reach { shared: shared.clone(), id, search: PendingSearch::default() };
        let client = Client::new(id, peer, shared.config.clone(), &mut reach, now());
        Box::new(ClientTask { client, waker, reach, buffer: [0; READ_SIZE] })
    }

    /// Runs until the connection is to close. Gives the reason, and the last bytes to send.
    pub async fn run(
        mut self: Box<Self>,
        mut reader: impl Source,
        mut writer: impl AsyncWrite + Unpin,
    ) -> (Bye, Vec<u8>) {
        let mut timer = Timer::new();
        loop {
            let intake = self.client.intake();
            // Every branch is cancel safe. Updates come before input, so that a line is judged by
            // the game as it now stands.
            let stimulus = tokio::select! {
                biased;
                written = writer.write(self.client.unsent().unwrap_or_default()),
                    if self.client.unsent().is_some() => Stimulus::Wrote(written.ok()),
                () = self.waker.notified() => {
                    let Reach { shared, id, .. } = &self.reach;
                    let Some(update) = shared.with_core(|core, _| core.take_update(*id)) else { continue };
                    self.waker.notify_one();
                    Stimulus::Update(update)
                }
                read = reader.receive(&mut self.buffer), if intake == Intake::Read => match read {
                    Ok(length) => Stimulus::Read(&self.buffer[..length]),
                    Err(_) => Stimulus::Close(Bye::Lost),
                },
                // tokio makes a task yield after so many reads and writes, and this is neither.
                () = consume_budget(), if intake == Intake::Continue => Stimulus::Continue,
                answer = self.reach.search.answer() => match answer {
                    Some(answer) => Stimulus::Answer(answer),
                    None => Stimulus::Close(Bye::Fault),
                },
                () = timer.until(self.client.deadline()) => Stimulus::Time,
            };
            let (client, reach) = (&mut self.client, &mut self.reach);
            // After a panic the client can still be told, and its terminal restored.
            let handled = catch_unwind(AssertUnwindSafe(|| client.handle(stimulus, reach, now())));
            if let Some(bye) = handled.unwrap_or(Some(Bye::Fault)) {
                let last_bytes = client.close(bye, reach, now());
                reach.shared.remove_waker(Task::Connection(reach.id));
                reach.shared.with_core(|core, _| core.remove_client(reach.id));
                return (bye, last_bytes);
            }
            if !client.is_searching() {
                reach.search.cancel();
            }
        }
    }
}

/// The rest of the server, as one client reaches it.
struct Reach {
    shared: Arc<Shared>,
    id: ClientId,
    search: PendingSearch,
}

impl World for Reach {
    fn host<T>(&mut self, call: impl FnOnce(&mut dyn Host) -> T) -> T {
        self.shared.with_core(|core, now| core.host(now, call))
    }

    fn send(&mut self, table: TableId, input: Input) {
        self.shared.with_core(|core, now| core.send(table, input, now));
    }

    fn search(&mut self, question: Question) {
        self.search = self.shared.searches.submit(question);
    }
}
