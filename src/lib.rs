//! A tic-tac-toe server that anyone can play with `nc` or telnet.
//!
//! [`main`] is the whole program. To embed it, make a [`Server`] from a [`Config`].
//! `docs/architecture.md` follows a move through the code.

// Each module imports only from those below it.
mod app;

#[cfg(any(test, feature = "fuzz"))]
#[cfg_attr(not(test), allow(dead_code, reason = "the fuzzer uses only part of it"))]
mod simulation;

mod server;

mod os;

// From here down there is no I/O, no task, no lock and no clock.
mod link;

mod core;

mod config;
mod time;
mod view;

mod protocol;

mod computer;

mod rules;

pub use app::main;
pub use computer::Level;
/// For benches/tune alone: it may change in any release.
#[cfg(feature = "tune")]
#[doc(hidden)]
pub use computer::tuning;
pub use config::{Config, Opponent};
pub use protocol::ViewKind;
pub use rules::{Shape, ShapeError};
pub use server::{Load, Server};
#[cfg(feature = "fuzz")]
pub use simulation::fuzz::fuzz;
