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
mod refusal;
mod resume_ticket;
mod square_name;
mod standings;
mod status;
mod view_kind;

pub use advice::advise;
pub use bye::Bye;
pub use command::{Command, ComputerGame};
pub use commands::{COMMANDS, CommandSpec, parse};
pub use ending::{Cause, Ending};
pub use event::{
    Chat, Event, Headcount, Identity, Lineup, Listing, OfferKind, Prompt, Score, StartReason,
    Topic, Viewer,
};
pub use menu::{Menu, Setup};
pub use names::{ClientId, Name, Room, Subnet, TableId, Token};
pub use negotiation::{Agreement, Negotiation};
pub use refusal::{MAX_LINE, Refusal};
pub use resume_ticket::ResumeTicket;
pub use square_name::SquareName;
pub use standings::{ConsoleNote, GameResult, Standings, StandingsRow, Tally, TournamentProgress};
pub use status::{GameKind, GameStatus, Location, Status, Update};
pub use view_kind::ViewKind;
