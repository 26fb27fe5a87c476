//! The listener, a task for each client and each table, and the search threads.

mod admission;
mod alarm;
mod client_task;
mod closing;
mod desk;
mod hub;
mod listener;
mod mailbox;
mod results_file;
mod search_pool;
#[expect(clippy::module_inception, reason = "each file is named for the type that it holds")]
mod server;
mod source;
mod table_task;

pub use alarm::now;
pub use client_task::ClientTask;
pub use server::{Load, Server, open_hub};
