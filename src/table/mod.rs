//! A table: two seats, the games played in them, and those who watch.
//!
//! It is a state machine. [`Table::handle`] takes one [`Input`] and the time, and gives the
//! [`Output`]; [`Table::deadline`] says when it next needs [`Input::Time`].

mod active_game;
mod clock;
mod finished_game;
mod kind;
mod members;
mod messages;
mod offers;
mod record;
mod seats;
mod state;
#[expect(clippy::module_inception, reason = "each file is named for the type that it holds")]
mod table;

pub use kind::{StartPosition, TableKind};
pub use messages::{Card, Exit, Guest, Input, Output, Played, Presence, Purpose, Report, Request};
pub use table::Table;

/// Each move is sent to every watcher, on the players' time.
pub const MAX_WATCHERS: usize = 50;
