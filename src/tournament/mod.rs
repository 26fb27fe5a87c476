//! A tournament: the host that has every entrant play every other, at ordinary tables.
//!
//! It is a state machine, which takes the lobby's place as the server's [`Host`].

mod attendees;
mod audience;
mod entrants;
mod meeting;
mod roster;
mod round_robin;
mod schedule;
#[expect(clippy::module_inception, reason = "each file is named for the type that it holds")]
mod tournament;

use std::sync::Arc;

use crate::config::Config;
use crate::lobby::{Host, Lobby};
use tournament::Tournament;

/// The host that `config` calls for.
pub fn or_lobby(config: Arc<Config>) -> Box<dyn Host> {
    match config.tournament.clone() {
        Some(terms) => Box::new(Tournament::new(config, terms)),
        None => Box::new(Lobby::new(config)),
    }
}
