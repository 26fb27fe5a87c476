//! What clients and tables need of whoever decides where each client goes.

use std::sync::Arc;
use std::time::Instant;

use super::destination::Destination;
use super::orders::Order;
use crate::protocol::{Bye, Census, ClientId, Listing, Name, Refusal, Standings, Subnet, TableId};
use crate::rules::Shape;
use crate::table::{Output, Presence};

/// A server has one: the lobby, or else a tournament.
pub trait Host: Send {
    /// What the calls since the last have left to be done.
    fn take_orders(&mut self) -> Vec<Order>;

    /// Takes in a new connection, and sends it to its first place. Says whether that is a queue,
    /// where nobody sees it until [`Host::announce`].
    fn enter(&mut self, client: ClientId, subnet: Subnet, now: Instant) -> bool;

    fn set_presence(&mut self, client: ClientId, presence: Presence, now: Instant);

    /// Forgets a connection that has closed, if that has not been done already.
    fn exit(&mut self, client: ClientId, bye: Bye, now: Instant);

    /// Moves a client on, or refuses and changes nothing. The outcome is an update.
    fn go(&mut self, client: ClientId, to: Destination, now: Instant);

    /// Takes a table's output, if it has reports. Its updates go first, so that everyone hears the
    /// last of one place before the first of the next.
    fn report(&mut self, table: TableId, output: Output, now: Instant);

    /// Closes the connections at a table that has failed, or on their way to it.
    fn abort(&mut self, table: TableId);

    /// Starts no more games, and says goodbye to each client once it has none on.
    fn drain(&mut self, now: Instant);

    fn name(&self, client: ClientId) -> Option<Name>;

    /// Gives the table that has to be told, if any.
    fn rename(
        &mut self,
        client: ClientId,
        name: Name,
        now: Instant,
    ) -> Result<Option<TableId>, Refusal>;

    fn census(&self, asker: ClientId) -> Census;

    /// How many clients are at tables.
    fn at_tables(&self) -> usize;

    #[cfg(test)]
    fn is_empty(&self) -> bool;

    // Only the lobby has queues and public games.

    /// Lets others see a client in its queue. If it is `eager`, it does not wait for its partner
    /// to be announced either. Says whether it is at a table now.
    fn announce(&mut self, _client: ClientId, _eager: bool, _now: Instant) -> bool {
        false
    }

    /// A board that a person is waiting to play on. If there is none, the client is told when
    /// there is.
    fn ask_who_waits(&mut self, _client: ClientId) -> Option<Shape> {
        None
    }

    /// The newest public games, and how many there are in all.
    fn games(&self) -> (Box<[Listing]>, usize) {
        Default::default()
    }

    /// How many queues, rooms, tokens and listed games there are.
    fn entries(&self) -> usize {
        0
    }

    // Only a tournament has a start, standings, deadlines and an end.

    /// Starts with whoever is there.
    fn start(&mut self, _now: Instant) {}

    fn standings(&self) -> Option<Arc<Standings>> {
        None
    }

    /// The client has sent a move for a game that was over.
    fn note_late_move(&mut self, _client: ClientId, _now: Instant) {}

    /// When it next needs [`Host::wake`].
    fn deadline(&self) -> Option<Instant> {
        None
    }

    fn wake(&mut self, _now: Instant) {}

    /// Everyone is about to be disconnected, and nobody is to lose by that.
    fn close(&mut self, _bye: Bye) {}
}
