//! Everyone who is at a table, and the output that is being gathered for them.

use std::mem::take;
use std::sync::Arc;
use std::time::Instant;

use super::messages::{Card, Exit, Guest, Output, Presence, Report};
use super::seats::Seats;
use crate::computer::Question;
use crate::protocol::{
    Chat, ClientId, Event, Lineup, Name, Place, Refusal, Room, Status, TableId, Update, Viewer,
};
use crate::rules::{Game, Player};

#[derive(Debug)]
pub struct Members {
    table: TableId,
    room: Option<Room>,
    seats: Seats,
    members: Vec<Member>,
    /// What the lobby was last told.
    published: Option<Box<Card>>,
    output: Output,
}

#[derive(Debug)]
struct Member {
    client: ClientId,
    name: Option<Name>,
    presence: Presence,
    events: Vec<Event>,
    is_answered: bool,
}

impl Members {
    pub fn new(table: TableId, room: Option<Room>, seats: Seats) -> Members {
        Members {
            table,
            room,
            seats,
            members: Vec::new(),
            published: None,
            output: Output::default(),
        }
    }

    pub fn table(&self) -> TableId {
        self.table
    }

    pub fn room(&self) -> Option<&Room> {
        self.room.as_ref()
    }

    pub fn status(&self, client: ClientId, place: Place) -> Status {
        Status {
            table: Some(self.table),
            room: self.room.clone(),
            viewer: self.seats.viewer(client),
            place,
        }
    }

    pub fn seats(&self) -> &Seats {
        &self.seats
    }

    pub fn seats_mut(&mut self) -> &mut Seats {
        &mut self.seats
    }

    pub fn lineup(&self, game: &Arc<Game>) -> Lineup {
        let (players, score) = (self.seats.players(), self.seats.score());
        Lineup { id: self.table, game: game.clone(), players, score }
    }

    pub fn has(&self, client: ClientId) -> bool {
        self.members.iter().any(|member| member.client == client)
    }

    pub fn clients(&self) -> Vec<ClientId> {
        self.members.iter().map(|member| member.client).collect()
    }

    pub fn add(&mut self, client: ClientId, Guest { name, presence, .. }: Guest) {
        // Most tables never have more than one or two.
        self.members.reserve_exact(1);
        self.members.push(Member {
            client,
            name,
            presence,
            events: Vec::new(),
            is_answered: false,
        });
    }

    /// Sends someone away, with all that they have been told. Their seat is left to the caller.
    pub fn dismiss(&mut self, client: ClientId, exit: Exit) {
        let Some(index) = self.members.iter().position(|m| m.client == client) else { return };
        let status = self.status(client, Place::Moving);
        self.output.updates.push(self.members.remove(index).update(status));
        self.report(Report::Left(client, exit));
    }

    pub fn dismiss_watchers(&mut self) {
        for client in self.clients() {
            if self.seats.of_client(client).is_none() {
                self.tell(client, Event::TableClosed);
                self.dismiss(client, Exit::Idle);
            }
        }
    }

    pub fn presence(&self, player: Player) -> Presence {
        let seated = self.members.iter().find(|it| Some(it.client) == self.seats.client(player));
        seated.map(|member| member.presence).unwrap_or_default()
    }

    pub fn set_presence(&mut self, client: ClientId, presence: Presence) {
        self.member(client).into_iter().for_each(|member| member.presence = presence);
    }

    /// Gives the seat whose name that has changed, if any.
    pub fn rename(&mut self, client: ClientId, name: &Name) -> Option<Player> {
        self.member(client)?.name = Some(name.clone());
        let (player, _) = self.seats.of_client(client)?;
        self.seats.rename(player, name.clone()).then_some(player)
    }

    /// Beyond the seat's allowance a name still changes, but unannounced.
    pub fn announce_name(&mut self, player: Player, name: Name, now: Instant) {
        if self.seats.allow_remark(player, now).is_ok() {
            self.tell_those(|viewer| !viewer.is(player), Event::Renamed(player, name));
        }
    }

    /// At one keyboard, where the name is not the client's own.
    pub fn name_seat(&mut self, player: Player, name: Name) {
        self.seats.rename(player, name.clone());
        self.tell_all(Event::Renamed(player, name));
    }

    /// For someone who is idle for stalling: their friend is in the room, not in the queue.
    pub fn invite_back(&mut self, client: ClientId) {
        if let Some(room) = self.room.clone() {
            self.tell(client, Event::Vacancy(room));
        }
    }

    pub fn say(&mut self, client: ClientId, text: String, now: Instant) -> Result<(), Refusal> {
        let player = self.seats.of_client(client).map(|(player, _)| player);
        player.map_or(Ok(()), |player| self.seats.allow_remark(player, now))?;
        let name = self.member(client).and_then(|member| member.name.clone());
        // Watchers may talk among themselves, but not coach or heckle the players.
        let hears = |viewer| player.is_some() || viewer == Viewer::Onlooker;
        self.tell_those(hears, Event::Chat(Arc::new(Chat { player, name, text })));
        Ok(())
    }

    /// Makes their next update the outcome of their request, even if it has no event.
    pub fn answer(&mut self, client: ClientId) {
        self.member(client).into_iter().for_each(|member| member.is_answered = true);
    }

    pub fn tell(&mut self, client: ClientId, event: Event) {
        if let Some(member) = self.member(client) {
            member.hear(event);
        }
    }

    pub fn tell_all(&mut self, event: Event) {
        self.members.iter_mut().for_each(|member| member.hear(event.clone()));
    }

    pub fn tell_those(&mut self, hears: impl Fn(Viewer) -> bool, event: Event) {
        for member in self.members.iter_mut().filter(|m| hears(self.seats.viewer(m.client))) {
            member.hear(event.clone());
        }
    }

    pub fn report(&mut self, report: Report) {
        self.output.reports.push(report);
    }

    /// Tells the lobby who is in the seats, if that has changed.
    pub fn publish(&mut self) {
        let card = self.seats.card();
        if self.published.as_deref() != Some(&card) {
            self.report(Report::Card(Box::new(card.clone())));
            self.published = Some(Box::new(card));
        }
    }

    pub fn ask_for_search(&mut self, question: Question) {
        self.output.search = Some(question);
    }

    /// All that has been gathered, with the present status of each who has been told something.
    pub fn take_output(&mut self, place: impl Fn(&Seats, ClientId) -> Place) -> Output {
        for index in 0..self.members.len() {
            let Member { client, is_answered, ref events, .. } = self.members[index];
            if is_answered || !events.is_empty() {
                let status = self.status(client, place(&self.seats, client));
                self.output.updates.push(self.members[index].update(status));
            }
        }
        take(&mut self.output)
    }

    fn member(&mut self, client: ClientId) -> Option<&mut Member> {
        self.members.iter_mut().find(|member| member.client == client)
    }
}

impl Member {
    fn hear(&mut self, event: Event) {
        if self.events.is_empty() {
            // A move, the computer's reply and the end of the game.
            self.events.reserve(6);
        }
        self.events.push(event);
    }

    fn update(&mut self, status: Status) -> (ClientId, Update) {
        let (events, answers) = (take(&mut self.events), take(&mut self.is_answered));
        (self.client, Update { events, status: Some(status), answers })
    }
}
