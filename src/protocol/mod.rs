//! What goes over the wire: bytes to commands on the way in, and events on the way out.
//!
//! Nothing here does I/O or reads a clock.

mod advice;
mod bye;
mod command;
mod commands;
mod ending;
mod event;
pub mod input;
mod menu;
mod names;
mod negotiation;
mod position;
mod refusal;
mod seat;
mod standings;
mod status;
mod view_kind;

pub use advice::advise;
pub use bye::Bye;
pub use command::{Command, ComputerGame};
pub use commands::{COMMANDS, Spec, parse};
pub use ending::{Cause, Ending};
pub use event::{
    Census, Chat, Event, Lineup, Listing, Occasion, Prompt, Proposal, Score, Topic, Viewer, Who,
};
pub use menu::{Menu, Setup};
pub use names::{ClientId, Name, Room, Subnet, TableId, Token};
pub use negotiation::{Agreement, Negotiation};
pub use position::Position;
pub use refusal::{MAX_LINE, Refusal};
pub use seat::Seat;
pub use standings::{Bulletin, GameResult, Placing, Progress, Standings, Tally};
pub use status::{GameKind, GameStatus, Location, Status, Update};
pub use view_kind::ViewKind;
