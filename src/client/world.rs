//! All that a client can reach. The server gives it channels and a lock, and the simulation lists.

use crate::computer::Question;
use crate::lobby::Host;
use crate::protocol::TableId;
use crate::table::Input;

pub trait World {
    /// Calls the host, and carries out its orders.
    fn host<T>(&mut self, call: impl FnOnce(&mut dyn Host) -> T) -> T;

    /// If the table has ended, this is lost, and an update that says so is on its way.
    fn send(&mut self, table: TableId, input: Input);

    /// Starts a search, whose answer comes as a stimulus.
    fn search(&mut self, question: Question);
}
