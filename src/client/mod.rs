//! One client: its bytes, its view, and what its commands ask of the host and its table.
//!
//! It is a state machine. [`Client::handle`] takes one [`Stimulus`] and the time, and
//! [`Client::unsent`], [`Client::intake`] and [`Client::deadline`] say what it needs next.

mod action;
mod backlog;
#[expect(clippy::module_inception, reason = "each file is named for the type that it holds")]
mod client;
mod coach;
mod conduct;
mod connection;
mod display;
mod feed;
mod flow;
mod reader;
mod session;
mod standing;
mod world;

pub use client::{Client, Stimulus};
pub use connection::Intake;
pub use display::{Display, Peer};
pub use flow::MAX_STALL;
pub use world::World;
