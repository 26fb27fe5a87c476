//! A match's task, which runs the table's clock and the computer's searches.
//!
//! People's moves do not pass through here: their connections play them on the core directly.

use std::sync::Arc;

use super::search_pool::PendingSearch;
use super::shared::Shared;
use super::timer::{Timer, now};
use crate::core::Task;
use crate::protocol::TableId;

pub fn spawn(shared: &Arc<Shared>, table: TableId) {
    shared.tasks.spawn(run(shared.clone(), table));
}

/// Runs until the table closes.
async fn run(shared: Arc<Shared>, table: TableId) {
    let waker = shared.add_waker(Task::Match(table));
    let mut timer = Timer::default();
    let mut search = PendingSearch::default();
    loop {
        // The block ends `needs` before any await, which keeps it out of the task's memory.
        let deadline = {
            let Some(needs) = shared.with_core(|core, _| core.poll_match(table)) else { break };
            if let Some(question) = needs.new_search {
                search = shared.searches.submit(question);
            } else if !needs.is_searching {
                search.cancel();
            }
            needs.deadline
        };

        if deadline.is_some_and(|deadline| deadline <= now()) {
            // A tokio timer takes a millisecond even when it is overdue. Yielding instead lets the
            // runtime look at its sockets, so games between computers hold up nobody.
            tokio::task::yield_now().await;
            shared.with_core(|core, now| core.on_timeout(table, now));
            continue;
        }
        // Every branch is cancel safe, and each is followed by a fresh look at the table.
        tokio::select! {
            () = waker.notified() => {}
            () = timer.until(deadline) => {}
            answer = search.answer() => {
                shared.with_core(|core, now| core.on_search(table, answer, now));
            }
        }
    }
    shared.remove_waker(Task::Match(table));
}
