//! What all tasks share: the host and the channel to each task, behind the one lock.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio_util::task::TaskTracker;

use super::alarm::now;
use super::desk::Desk;
use super::mailbox::{self, Receiver, Sender};
use super::search_pool::SearchPool;
use crate::config::Config;
use crate::lobby::{Host, Order};
use crate::protocol::{Bye, ClientId, Event, TableId, Update};
use crate::table::{Input, Table};
use crate::tournament;

/// Just over the second that a closing connection drains for, and well within the two that shutdown
/// may take.
const LAST_CALL: Duration = Duration::from_millis(1300);

/// Starts a table's task.
pub type Spawn = fn(&Arc<Hub>, Table, Receiver<Input>);

pub struct Hub {
    config: Arc<Config>,
    search_pool: SearchPool,
    desk: Desk,
    tasks: TaskTracker,
    spawn_table: Spawn,
    shared: Mutex<Shared>,
}

struct Shared {
    host: Box<dyn Host>,
    clients: HashMap<ClientId, Sender<Update>>,
    tables: HashMap<TableId, Sender<Input>>,
    last_client: u64,
}

impl Hub {
    pub fn new(config: Config, spawn_table: Spawn) -> io::Result<Arc<Hub>> {
        let (config, (clients, tables)) = (Arc::new(config), Default::default());
        let host = tournament::or_lobby(config.clone());
        Ok(Arc::new(Hub {
            search_pool: SearchPool::start(config.think_time)?,
            desk: Desk::new(&config)?,
            config,
            tasks: TaskTracker::new(),
            spawn_table,
            shared: Mutex::new(Shared { host, clients, tables, last_client: 0 }),
        }))
    }

    pub fn config(&self) -> &Arc<Config> {
        &self.config
    }

    pub fn search_pool(&self) -> &SearchPool {
        &self.search_pool
    }

    pub fn desk(&self) -> &Desk {
        &self.desk
    }

    pub fn tasks(&self) -> &TaskTracker {
        &self.tasks
    }

    /// Calls the host, and carries out its orders before anyone else can call it.
    pub fn host<T>(self: &Arc<Self>, call: impl FnOnce(&mut dyn Host) -> T) -> T {
        let mut shared = self.lock();
        let result = call(&mut *shared.host);
        for order in shared.host.take_orders() {
            match order {
                Order::Open(table) => {
                    let (sender, inputs) = mailbox::new();
                    shared.tables.insert(table.id(), sender);
                    (self.spawn_table)(self, *table, inputs);
                }
                Order::Tell(table, input) => _ = shared.tables.get(&table).map(|it| it.send(input)),
                Order::Close(table) => _ = shared.tables.remove(&table),
                Order::Update(client, update) => {
                    _ = shared.clients.get(&client).map(|it| it.send(update))
                }
                Order::Record(result) => self.desk.record(&result),
                Order::Publish(bulletin) => self.desk.publish(bulletin),
                Order::Finish(bye) => self.desk.note_end(bye),
            }
        }
        self.desk.set_deadline(shared.host.deadline());
        result
    }

    /// A new client's id, and where its updates arrive.
    pub fn add_client(&self) -> (ClientId, Receiver<Update>) {
        let (mut shared, (sender, updates)) = (self.lock(), mailbox::new());
        shared.last_client += 1;
        let id = ClientId(shared.last_client);
        shared.clients.insert(id, sender);
        (id, updates)
    }

    pub fn remove_client(self: &Arc<Self>, client: ClientId) {
        self.lock().clients.remove(&client);
        self.host(|host| host.exit(client, Bye::Lost, now()));
    }

    pub fn client(&self, client: ClientId) -> Option<Sender<Update>> {
        self.lock().clients.get(&client).cloned()
    }

    pub fn table(&self, table: TableId) -> Option<Sender<Input>> {
        self.lock().tables.get(&table).cloned()
    }

    /// Lets the games in progress finish, for as long as the configuration allows.
    pub async fn drain(self: &Arc<Self>) {
        self.host(|host| host.drain(now()));
        self.tasks.close();
        let _ = tokio::time::timeout(self.config.drain, self.tasks.wait()).await;
    }

    /// Tells everyone, and waits a bounded time for their connections to close.
    pub async fn close(self: &Arc<Self>, bye: Bye) {
        self.host(|host| host.close(bye));
        {
            // Tables first, so that nobody is seen to lose by leaving.
            let shared = self.lock();
            shared.tables.values().for_each(|table| table.send(Input::Close(bye)));
            for client in shared.clients.values() {
                client.send(Update::news(Event::Bye(bye)));
            }
        }
        self.tasks.close();
        let _ = tokio::time::timeout(LAST_CALL, self.tasks.wait()).await;
    }

    /// Nothing is awaited under it, so it is the standard library's lock and not tokio's.
    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
