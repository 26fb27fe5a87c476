//! What a host wants done, for whoever holds it to carry out.

use crate::protocol::{
    Bulletin, Bye, ClientId, Event, GameResult, Place, Refusal, Status, TableId, Update,
};
use crate::table::{Input, Table};

/// They are to be carried out in order, and before the host is called again.
#[derive(Debug)]
pub enum Order {
    Open(Box<Table>),
    Tell(TableId, Input),
    /// Nobody will be sent to this table again.
    Close(TableId),
    Update(ClientId, Update),
    /// For a tournament's results file.
    Record(GameResult),
    Publish(Bulletin),
    /// The tournament is over, and everyone has been told.
    Finish(Bye),
}

#[derive(Default)]
pub struct Orders(Vec<Order>);

impl Orders {
    pub fn take(&mut self) -> Vec<Order> {
        std::mem::take(&mut self.0)
    }

    pub fn push(&mut self, order: Order) {
        self.0.push(order);
    }

    pub fn tell_table(&mut self, table: TableId, input: Input) {
        self.push(Order::Tell(table, input));
    }

    pub fn tell(&mut self, client: ClientId, event: Event) {
        self.push(Order::Update(client, Update::news(event)));
    }

    pub fn publish(&mut self, bulletin: impl Into<Option<Bulletin>>) {
        self.0.extend(bulletin.into().map(Order::Publish));
    }

    /// Puts a client somewhere that has no table.
    pub fn place(&mut self, client: ClientId, place: Place, event: Option<Event>) {
        let (events, status) = (Vec::from_iter(event), Some(Status::alone(place)));
        self.push(Order::Update(client, Update { events, status, answers: false }));
    }

    /// Answers a client that has asked to go somewhere.
    pub fn answer(&mut self, client: ClientId, outcome: Result<(), Refusal>) {
        let status = outcome.is_ok().then(|| Status::alone(Place::Moving));
        let events = Vec::from_iter(outcome.err().map(|refusal| Event::Refused(Box::new(refusal))));
        self.push(Order::Update(client, Update { events, status, answers: true }));
    }
}
