//! The lobby: who is where, and the way to each queue, room, token and public game.
//!
//! It is a state machine. Clients call it, tables report to it, and what it wants done in return
//! comes out as [`Order`]s.

mod abandons;
mod deserted;
mod destination;
mod directory;
mod host;
#[expect(clippy::module_inception, reason = "each file is named for the type that it holds")]
mod lobby;
mod orders;
mod queue;
mod queues;
mod visitor;

pub use destination::Destination;
pub use host::Host;
pub use lobby::Lobby;
pub use orders::{Order, Orders};
