//! What the tasks' steps need from the server. It is a trait so that the simulation, which has no
//! runtime and no real time, can run the same steps.

use std::time::Instant;

use super::search_pool::PendingSearch;
use crate::computer::Question;
use crate::core::{ClientId, Core, Presence, Reply, Request, Subnet};

/// The server, as one step of a task sees it. The real one is `Arc<Shared>`.
pub trait Backend {
    /// Calls the core with the present time, and carries out the effects of the call.
    fn with_core<T>(&mut self, call: impl FnOnce(&mut Core, Instant) -> T) -> T;

    /// Passes a client's request to the core. The simulation's referee steps in here.
    fn handle(&mut self, client: ClientId, presence: Presence, request: Request) -> Reply {
        self.with_core(|core, now| core.handle(client, presence, request, now))
    }

    /// Starts a search on behalf of that address.
    fn start_search(&mut self, from: Subnet, question: Question) -> PendingSearch;
}
