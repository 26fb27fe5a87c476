//! The lobby's state machine: it moves clients between queues and tables.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use rand::SeedableRng;

use super::destination::Destination;
use super::directory::{Directory, Use};
use super::host::Host;
use super::orders::{Order, Orders};
use super::queue::{Ticket, Waiter};
use super::queues::Queues;
use super::visitor::{Reservation, Visitor, Whereabouts};
use crate::computer::GameRng;
use crate::config::Config;
use crate::protocol::{
    Bye, Census, ClientId, Event, Listing, Menu, Name, Place, Refusal, Subnet, TableId,
};
use crate::rules::Shape;
use crate::table::{
    Exit, Guest, Input, Output, Presence, Purpose, Report, StartPosition, Table, TableKind,
};

pub struct Lobby {
    config: Arc<Config>,
    visitors: BTreeMap<ClientId, Box<Visitor>>,
    directory: Directory,
    /// The tables with one client: who is playing, and who is watching.
    alone: [BTreeSet<TableId>; 2],
    queues: Queues,
    last_ticket: Ticket,
    last_table: u64,
    is_draining: bool,
    orders: Orders,
}

impl Host for Lobby {
    fn take_orders(&mut self) -> Vec<Order> {
        self.orders.take()
    }

    fn enter(&mut self, client: ClientId, subnet: Subnet, now: Instant) -> bool {
        let rng = GameRng::seed_from_u64(self.config.seed.unwrap_or_else(rand::random));
        let guest = Guest { name: None, subnet, presence: Presence::default() };
        let (ticket, at) = (self.next_ticket(), Whereabouts::Nowhere);
        self.visitors.insert(client, Box::new(Visitor { guest, rng, ticket, at, reserved: None }));
        let to = Destination::first(&self.config);
        let Destination::Queue(shape) = to else {
            self.go(client, to, now);
            return false;
        };
        self.orders.answer(client, Ok(()));
        self.enqueue(client, shape, false, now);
        true
    }

    fn announce(&mut self, client: ClientId, eager: bool, now: Instant) -> bool {
        if let Some(&Whereabouts::Queue(shape)) = self.visitors.get(&client).map(|it| &it.at) {
            self.queues.change(shape, client, |waiter| waiter.is_announced = true);
            self.pair_up(shape, eager.then_some(client), now);
        }
        self.visitors.get(&client).is_some_and(|visitor| visitor.table().is_some())
    }

    fn set_presence(&mut self, client: ClientId, presence: Presence, now: Instant) {
        let Some(visitor) = self.visitors.get_mut(&client) else { return };
        visitor.guest.presence = presence;
        match visitor.at {
            Whereabouts::Table(table) => {
                self.orders.tell_table(table, Input::Changed(client, presence))
            }
            Whereabouts::Queue(shape) => {
                self.queues.change(shape, client, |it| it.is_backed_up = presence.is_backed_up);
                self.pair_up(shape, None, now);
            }
            Whereabouts::Nowhere | Whereabouts::Outside(_) => {}
        }
    }

    fn exit(&mut self, client: ClientId, bye: Bye, now: Instant) {
        self.cancel(client);
        self.queues.forget_client(client);
        match self.visitors.remove(&client).map(|visitor| visitor.at).unwrap_or_default() {
            Whereabouts::Table(table) => {
                self.orders.tell_table(table, Input::Disconnect(client, bye))
            }
            at => self.stop_waiting(client, at, now),
        }
    }

    /// In three steps: reserve the new place unseen, ask the old table, commit. Either of the first
    /// two may refuse.
    fn go(&mut self, client: ClientId, to: Destination, now: Instant) {
        let Some(visitor) = self.visitors.get_mut(&client) else { return };
        if self.is_draining {
            return self.orders.answer(client, Err(Refusal::Draining));
        }
        let reservation = match self.directory.reserve(client, &to, now) {
            Ok(table) => Reservation { to, table },
            Err(refusal) => return self.orders.answer(client, Err(refusal)),
        };
        if let Some(table) = visitor.table() {
            // The table reports back, and then this is committed or cancelled.
            visitor.reserved = Some(Box::new(reservation));
            return self.orders.tell_table(table, Input::Leave(client));
        }
        let at = std::mem::take(&mut visitor.at);
        self.stop_waiting(client, at, now);
        self.commit(client, reservation, now);
    }

    fn report(&mut self, table: TableId, output: Output, now: Instant) {
        output.updates.into_iter().for_each(|(to, it)| self.orders.push(Order::Update(to, it)));
        let mut leavers = Vec::new();
        for report in output.reports {
            match report {
                Report::Left(client, exit) => leavers.push((client, exit)),
                Report::Stays(client) => {
                    self.cancel(client);
                    self.orders.answer(client, Err(Refusal::InGame));
                }
                Report::Named(client, name) => {
                    self.change(client, |it| _ = it.guest.name.get_or_insert(name))
                }
                Report::GameRng(client, rng) => self.change(client, |it| it.rng = rng),
                // People behind one address never lock each other out.
                Report::Abandoned { by, against, .. } if by == against => {}
                Report::Abandoned { by, after, .. } => {
                    for shape in self.queues.note_abandoned(by, after, now) {
                        self.pair_up(shape, None, now);
                    }
                }
                Report::Played(_) => {}
                Report::Card(card) => self.directory.update(table, *card),
                Report::TellWhen { someone_waits } => {
                    let Some(shape) = self.directory.shape(table) else { continue };
                    self.queues.tell_when(shape, someone_waits, table);
                    self.pair_up(shape, None, now);
                }
            }
        }
        // Whoever was left behind gets the next opponent before the one who left them.
        leavers.sort_by_key(|&(_, exit)| !matches!(exit, Exit::Queue(_)));
        for (client, exit) in leavers {
            self.directory.release(table);
            self.send_on(client, exit, now);
        }
        self.close_if_unused(table);
    }

    fn abort(&mut self, table: TableId) {
        for (&client, visitor) in &self.visitors {
            let reserved = visitor.reserved.as_ref().and_then(|reservation| reservation.table);
            if [visitor.table(), reserved].contains(&Some(table)) {
                self.orders.tell(client, Event::Bye(Bye::Fault));
            }
        }
        self.close_table(table);
    }

    fn drain(&mut self, _: Instant) {
        self.is_draining = true;
        for &table in self.directory.tables().chain(self.alone.iter().flatten()) {
            self.orders.tell_table(table, Input::Drain);
        }
        for (&client, _) in self.visitors.iter().filter(|(_, it)| it.table().is_none()) {
            self.orders.tell(client, Event::Bye(Bye::Shutdown));
        }
    }

    fn name(&self, client: ClientId) -> Option<Name> {
        self.visitors.get(&client)?.guest.name.clone()
    }

    fn rename(
        &mut self,
        client: ClientId,
        name: Name,
        _: Instant,
    ) -> Result<Option<TableId>, Refusal> {
        self.change(client, |visitor| visitor.guest.name = Some(name));
        Ok(self.visitors.get(&client).and_then(|visitor| visitor.table()))
    }

    fn ask_who_waits(&mut self, client: ClientId) -> Option<Shape> {
        self.queues.ask_who_waits(client, self.config.board)
    }

    fn games(&self) -> (Box<[Listing]>, usize) {
        self.directory.games()
    }

    fn census(&self, asker: ClientId) -> Census {
        let [playing, watching] =
            [0, 1].map(|it| self.directory.totals()[it] + self.alone[it].len());
        Census {
            connections: self.visitors.len(),
            waiting: self.queues.counts(asker),
            playing,
            watching,
        }
    }

    fn entries(&self) -> usize {
        self.queues.entries() + self.directory.entries()
    }

    #[cfg(test)]
    fn is_empty(&self) -> bool {
        let Census { connections, playing, watching, .. } = self.census(ClientId(0));
        self.entries() + connections + playing + watching == 0 && self.queues.has_nobody_to_tell()
    }

    fn at_tables(&self) -> usize {
        self.visitors.values().filter_map(|visitor| visitor.table()).count()
    }
}

impl Lobby {
    pub fn new(config: Arc<Config>) -> Lobby {
        let (visitors, directory, alone, queues, orders) = Default::default();
        let (last_ticket, last_table, is_draining) = (0, 0, false);
        Lobby {
            config,
            visitors,
            directory,
            alone,
            queues,
            last_ticket,
            last_table,
            is_draining,
            orders,
        }
    }

    /// Sends someone who has just left a table to their next: the one reserved, or else by `exit`.
    fn send_on(&mut self, client: ClientId, exit: Exit, now: Instant) {
        if exit == Exit::Replaced || self.is_draining {
            self.cancel(client);
        }
        let Some(visitor) = self.visitors.get_mut(&client) else { return };
        visitor.at = Whereabouts::Nowhere;
        match (visitor.reserved.take(), exit) {
            (Some(reservation), _) => self.commit(client, *reservation, now),
            (None, Exit::Replaced) => self.orders.tell(client, Event::Bye(Bye::Replaced)),
            (None, _) if self.is_draining => self.orders.tell(client, Event::Bye(Bye::Shutdown)),
            (None, Exit::Queue(shape)) => self.enqueue(client, shape, true, now),
            (None, Exit::Idle) => self.orders.place(client, Place::Idle, Some(Event::Idle)),
        }
    }

    fn commit(&mut self, client: ClientId, Reservation { to, table }: Reservation, now: Instant) {
        let ticket = self.next_ticket();
        self.change(client, |visitor| visitor.ticket = ticket);
        self.orders.answer(client, Ok(()));
        match (self.directory.commit(table, &to, now), to) {
            (Some(table), Destination::Watch(_)) => self.seat(client, table, Purpose::Watch),
            (Some(table), Destination::WatchRoom(_)) => {
                self.seat(client, table, Purpose::WatchRoom)
            }
            (Some(table), Destination::Resume(token)) => {
                self.seat(client, table, Purpose::Resume(token))
            }
            (Some(table), _) => self.seat(client, table, Purpose::Join { created: false }),
            (None, Destination::Room(room, Some(shape))) => {
                let watchers = self.directory.let_in(&room);
                let everyone = [&[client], &watchers[..]].concat();
                let table =
                    self.open(TableKind::Room(room), StartPosition::empty(shape), &everyone);
                self.seat(client, table, Purpose::Join { created: true });
                watchers.into_iter().for_each(|it| self.seat(it, table, Purpose::WatchRoom));
            }
            (None, Destination::WatchRoom(room)) => {
                self.change(client, |visitor| visitor.at = Whereabouts::Outside(room.clone()));
                self.directory.wait_outside(room.clone(), client);
                self.orders.place(client, Place::Outside(room.clone()), Some(Event::Outside(room)));
            }
            (None, Destination::Alone(venue, plan)) => {
                let table = self.open(venue, plan, &[client]);
                self.seat(client, table, Purpose::Sit);
            }
            (None, Destination::Queue(shape)) => self.enqueue(client, shape, true, now),
            (None, Destination::Menu) => {
                let menu = Menu::new(self.config.setup(), self.config.network);
                self.orders.place(client, Place::Menu(menu), Some(Event::Menu));
            }
            (None, to) => unreachable!("no table was reserved for {to:?}"),
        }
    }

    fn cancel(&mut self, client: ClientId) {
        let reserved = self.visitors.get_mut(&client).and_then(|visitor| visitor.reserved.take());
        if let Some(table) = reserved.and_then(|reservation| reservation.table) {
            self.directory.release(table);
            self.close_if_unused(table);
        }
    }

    fn enqueue(&mut self, client: ClientId, shape: Shape, is_announced: bool, now: Instant) {
        let Some(visitor) = self.visitors.get_mut(&client) else { return };
        visitor.at = Whereabouts::Queue(shape);
        let Guest { subnet, presence: Presence { is_backed_up, .. }, .. } = visitor.guest;
        self.queues.queue(shape).enter(Waiter {
            client,
            ticket: visitor.ticket,
            subnet,
            is_announced,
            is_backed_up,
            knows_of_wait: false,
            confined_until: None,
        });
        self.orders.place(client, Place::Waiting, None);
        self.pair_up(shape, None, now);
    }

    fn stop_waiting(&mut self, client: ClientId, at: Whereabouts, now: Instant) {
        match at {
            Whereabouts::Queue(shape) => {
                self.queues.leave(shape, client);
                self.pair_up(shape, None, now);
            }
            Whereabouts::Outside(room) => self.directory.stop_waiting(&room, client),
            Whereabouts::Nowhere | Whereabouts::Table(_) => {}
        }
    }

    fn pair_up(&mut self, shape: Shape, eager: Option<ClientId>, now: Instant) {
        if self.is_draining {
            return;
        }
        for pair in self.queues.pair_up(shape, eager, &mut self.orders, now) {
            let table = self.open(TableKind::Public, StartPosition::empty(shape), &pair);
            pair.into_iter().for_each(|client| self.seat(client, table, Purpose::Sit));
        }
    }

    /// A new table, with places for these clients. The first lends it their rng.
    fn open(&mut self, venue: TableKind, plan: StartPosition, clients: &[ClientId]) -> TableId {
        self.last_table += 1;
        let (id, rng) = (TableId(self.last_table), self.visitors[&clients[0]].rng.clone());
        if venue.is_between_people() {
            self.directory.add(id, venue.room().cloned(), plan.shape, clients.len());
        } else {
            self.alone[usize::from(matches!(venue, TableKind::Exhibition(_)))].insert(id);
        }
        let table = Table::new(id, self.config.clone(), venue, plan, rng);
        self.orders.push(Order::Open(Box::new(table)));
        id
    }

    fn seat(&mut self, client: ClientId, table: TableId, purpose: Purpose) {
        let Some(visitor) = self.visitors.get_mut(&client) else { return };
        visitor.at = Whereabouts::Table(table);
        self.orders.tell_table(table, Input::Arrive(client, visitor.guest.clone(), purpose));
    }

    fn close_if_unused(&mut self, table: TableId) {
        match self.directory.check_use(table, &self.config) {
            Use::Kept => {}
            Use::None => self.close_table(table),
            Use::OverLimit(bye) => {
                self.orders.tell_table(table, Input::Close(bye));
                self.close_table(table);
            }
        }
    }

    fn close_table(&mut self, table: TableId) {
        if let Some(shape) = self.directory.shape(table) {
            self.queues.forget_table(shape, table);
        }
        self.directory.remove(table);
        self.alone.iter_mut().for_each(|tables| _ = tables.remove(&table));
        self.orders.push(Order::Close(table));
    }

    fn next_ticket(&mut self) -> Ticket {
        self.last_ticket += 1;
        self.last_ticket
    }

    fn change(&mut self, client: ClientId, change: impl FnOnce(&mut Visitor)) {
        if let Some(visitor) = self.visitors.get_mut(&client) {
            change(visitor);
        }
    }
}
