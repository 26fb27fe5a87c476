//! What goes over the wire: bytes to commands on the way in, events to bytes on the way out.
//!
//! Nothing here does I/O or reads a clock.

mod bye;
mod command;
mod event;
pub mod input;
mod menu;
mod names;
mod negotiation;
mod refusal;
pub mod view;

pub use bye::Bye;
pub use command::{Command, ComputerGame, Place};
pub use event::{Cause, Ending, Event, Lineup, Listing, Occasion, Prompt, Score, Viewer, Who};
pub use menu::{Menu, Setup};
pub use names::{Name, Room, Token};
pub use negotiation::{Agreement, Negotiation};
pub use refusal::Refusal;
