//! What a table can reach while it is being called, and what it reports to the lobby or tournament.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::core::challengers::Challengers;
use crate::core::session::Sessions;
use crate::core::{ClientId, Subnet};
use crate::protocol::{Ending, TableId};
use crate::rules::{ByPlayer, Game, Player, Shape};

/// The rest of the core, lent to a table for the length of one call.
pub struct Context<'a> {
    pub table: TableId,
    pub sessions: &'a mut Sessions,
    pub challengers: &'a mut Challengers,
    pub reports: &'a mut VecDeque<(TableId, Report)>,
    pub now: Instant,
}

impl Context<'_> {
    pub fn report(&mut self, report: Report) {
        self.reports.push_back((self.table, report));
    }
}

/// Work that a table leaves for the lobby or tournament. A table cannot call them, since they call
/// it. They work off every report before the core is unlocked.
#[derive(Debug)]
pub enum Report {
    /// The client is no longer at the table, and needs somewhere to go.
    Left(ClientId, Exit),
    /// The people at a table that others can come to may have changed.
    Changed,
    /// A start at a public table came to nothing, after that much of the leaver's own time on turn.
    Abandoned { by: Subnet, against: Subnet, after: Duration },
    /// Asks for one call of `Table::on_queue_change`, as soon as `someone_waits` has this value.
    WatchQueue { someone_waits: bool },
    /// A tournament's game has ended.
    Played(Played),
    /// The table has panicked, or its search has. It has to be closed, with a goodbye.
    Failed,
}

/// Where a client goes when a table sends it away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Idle,
    /// To the queue for this board, ahead of all who have asked since it did.
    Queue(Shape),
    /// Its seat has been resumed from another connection, so this one is closed.
    Replaced,
}

/// How a tournament's game ended.
#[derive(Debug)]
pub struct Played {
    pub game: Arc<Game>,
    pub ending: Ending,
    /// Who has made a move, beyond any opening.
    pub has_moved: ByPlayer<bool>,
    /// The client that was next to move, if the game did not end on the board. It may yet send a move.
    pub awaited: Option<Player>,
}
