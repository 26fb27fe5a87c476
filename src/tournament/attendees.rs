//! Everyone who is connected to a tournament, and the table that each is at.

use std::collections::BTreeMap;

use crate::lobby::Orders;
use crate::protocol::{ClientId, Name, Subnet, TableId};
use crate::table::{Guest, Input, Presence, Purpose};

#[derive(Default)]
pub struct Attendees(BTreeMap<ClientId, Attendee>);

struct Attendee {
    guest: Guest,
    /// Where they are, or are on their way to.
    table: Option<TableId>,
}

impl Attendees {
    pub fn add(&mut self, client: ClientId, subnet: Subnet) {
        let guest = Guest { name: None, subnet, presence: Presence::default() };
        self.0.insert(client, Attendee { guest, table: None });
    }

    pub fn remove(&mut self, client: ClientId) {
        self.0.remove(&client);
    }

    pub fn has(&self, client: ClientId) -> bool {
        self.0.contains_key(&client)
    }

    pub fn clients(&self) -> impl ExactSizeIterator<Item = ClientId> {
        self.0.keys().copied()
    }

    pub fn table(&self, client: ClientId) -> Option<TableId> {
        self.0.get(&client)?.table
    }

    pub fn name(&self, client: ClientId) -> Option<Name> {
        self.0.get(&client)?.guest.name.clone()
    }

    pub fn is_backed_up(&self, client: ClientId) -> bool {
        self.0.get(&client).is_some_and(|it| it.guest.presence.is_backed_up)
    }

    pub fn rename(&mut self, client: ClientId, name: Name) {
        self.0.entry(client).and_modify(|it| it.guest.name = Some(name));
    }

    pub fn set_presence(&mut self, client: ClientId, presence: Presence) {
        self.0.entry(client).and_modify(|it| it.guest.presence = presence);
    }

    pub fn send(
        &mut self,
        client: ClientId,
        table: TableId,
        purpose: Purpose,
        orders: &mut Orders,
    ) {
        let Some(attendee) = self.0.get_mut(&client) else { return };
        attendee.table = Some(table);
        orders.tell_table(table, Input::Arrive(client, attendee.guest.clone(), purpose));
    }

    pub fn note_back(&mut self, client: ClientId) {
        self.0.entry(client).and_modify(|it| it.table = None);
    }
}
