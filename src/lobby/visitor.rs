//! What the lobby keeps for one client.

use super::destination::Destination;
use super::queue::Ticket;
use crate::computer::GameRng;
use crate::protocol::{Room, TableId};
use crate::rules::Shape;
use crate::table::Guest;

pub struct Visitor {
    pub guest: Guest,
    /// For the computer's choices. They go from table to table, so that a seed covers a connection.
    pub rng: GameRng,
    pub ticket: Ticket,
    pub at: Whereabouts,
    pub reserved: Option<Box<Reservation>>,
}

#[derive(Default)]
pub enum Whereabouts {
    #[default]
    Nowhere,
    Outside(Room),
    Queue(Shape),
    Table(TableId),
}

/// Where a client goes if its table lets it.
pub struct Reservation {
    pub to: Destination,
    /// The table at which this keeps it a place.
    pub table: Option<TableId>,
}

impl Visitor {
    pub fn table(&self) -> Option<TableId> {
        if let Whereabouts::Table(table) = self.at { Some(table) } else { None }
    }
}
