//! A client's dealings with the server: it acts on each line, and follows the updates that come of
//! it.

use std::sync::Arc;
use std::time::Instant;

use super::action::Action;
use super::coach::Coach;
use super::conduct::RateLimits;
use super::connection::{Connection, Incoming, Wanted};
use super::display::{Display, Switch};
use super::feed::Feed;
use super::world::World;
use crate::computer::Answer;
use crate::config::Config;
use crate::lobby::Destination;
use crate::protocol::{
    self, Bye, Chat, ClientId, Command, Event, GameKind, Occasion, Place, Refusal, Status, TableId,
    Update,
};
use crate::rules::Player;
use crate::table::{Input, Request};

/// What a session works with, for the length of one stimulus.
pub struct Context<'a, W> {
    pub connection: &'a mut Connection,
    pub world: &'a mut W,
    pub now: Instant,
}

/// Whose answer a client is waiting for. It takes no line meanwhile, which keeps lines in order.
#[derive(Debug)]
enum Pending {
    Host,
    /// With what to say if the table turns out to have sent this client away first.
    Table(TableId, Option<&'static Refusal>),
}

pub struct Session {
    id: ClientId,
    config: Arc<Config>,
    status: Status,
    pending: Option<Pending>,
    feed: Feed,
    coach: Coach,
    conduct: RateLimits,
    /// The last time that it sent a line, or had no need to.
    heard: Instant,
    bye: Option<Bye>,
}

impl Session {
    pub fn new(id: ClientId, config: Arc<Config>, now: Instant) -> Session {
        let (status, pending) = (Status::alone(Place::Moving), Some(Pending::Host));
        let (feed, coach, conduct) = Default::default();
        Session { id, config, status, pending, feed, coach, conduct, heard: now, bye: None }
    }

    pub fn id(&self) -> ClientId {
        self.id
    }

    #[cfg(test)]
    pub fn status(&self) -> &Status {
        &self.status
    }

    pub fn is_searching(&self) -> bool {
        self.coach.is_searching()
    }

    pub fn end(&mut self, bye: Bye) {
        self.bye.get_or_insert(bye);
    }

    pub fn bye(&self) -> Option<Bye> {
        match self.bye? {
            Bye::EndOfInput if self.status.playing().is_ok() => Some(Bye::EndOfInputInGame),
            bye => Some(bye),
        }
    }

    /// `None` while an answer or a new place is on its way.
    pub fn wanted(&self) -> Option<Wanted> {
        match self.status.place {
            _ if self.pending.is_some() || self.bye.is_some() => None,
            Place::Moving => None,
            _ if self.is_searching() || self.status.awaits_the_computer() => Some(Wanted::NoLines),
            _ if self.status.awaits_own_turn() => Some(Wanted::NoLines),
            Place::Outside(_) | Place::Audience => Some(Wanted::LinesIfAny),
            _ if self.status.is_watching() => Some(Wanted::LinesIfAny),
            _ => Some(Wanted::Lines),
        }
    }

    /// Ends a batch of output. The prompt follows from the status, so no command has to repeat it.
    pub fn settle(&mut self, cx: &mut Context<impl World>) {
        if self.wanted().is_some() {
            cx.connection.settle(self.status.prompt().filter(|_| !self.is_searching()), cx.now);
        }
        cx.connection.note_queued(cx.now);
    }

    pub fn obey(&mut self, incoming: Incoming, cx: &mut Context<impl World>) {
        if matches!(incoming, Incoming::Line(_) | Incoming::Unreadable(_)) {
            self.heard = cx.now;
        }
        let outcome = match incoming {
            Incoming::Line(line) if self.hastens_a_game(&line, cx) => {
                self.status.place = Place::Moving;
                return cx.connection.put_back(line);
            }
            Incoming::Line(line) => self.obey_line(&line, cx),
            Incoming::Unreadable(refusal) => Err(refusal),
            Incoming::Switch(switch) => self.switched(switch, cx),
            Incoming::Close(bye) => return self.end(bye),
        };
        outcome.unwrap_or_else(|refusal| self.refuse(refusal, cx));
    }

    /// In a queue, a command that needs a game starts it at once, if there is anyone to start it
    /// with.
    fn hastens_a_game(&self, line: &str, cx: &mut Context<impl World>) -> bool {
        matches!(self.status, Status { table: None, place: Place::Waiting, .. })
            && protocol::parse(&Command::tidy(line), true).is_ok_and(|command| command.needs_game())
            && cx.world.host(|host| host.announce(self.id, true, cx.now))
    }

    /// A line that is refused has changed nothing.
    fn obey_line(&mut self, line: &str, cx: &mut Context<impl World>) -> Result<(), Refusal> {
        cx.connection.display_mut().owe_prompt();
        if let Some(action) = Action::read(&Command::tidy(line), &mut self.status, &self.config)? {
            self.act(action, cx)?;
            if self.pending.is_none() {
                self.conduct.note_accepted();
            }
        }
        Ok(())
    }

    fn act(&mut self, action: Action, cx: &mut Context<impl World>) -> Result<(), Refusal> {
        let event = match action {
            Action::Ask(request) => return self.ask(request, cx),
            Action::Go(to) => return self.go(to, cx),
            Action::WatchNewest => {
                let own = self.status.table.filter(|_| !self.status.is_watching());
                let newest = cx.world.host(|host| host.games().0);
                let game = newest.iter().find(|game| Some(game.id) != own);
                return self.go(Destination::Watch(game.ok_or(Refusal::UnknownGame)?.id), cx);
            }
            Action::Switch(kind) => {
                let switch = cx.connection.display_mut().switch(kind, cx.now);
                return self.switched(switch, cx);
            }
            Action::Say(text) => {
                self.conduct.allow_remark(cx.now)?;
                if self.status.table.is_some() {
                    return self.ask(Request::Say(text), cx);
                }
                let name = cx.world.host(|host| host.name(self.id));
                Some(Event::Chat(Arc::new(Chat { player: Some(Player::One), name, text })))
            }
            Action::Rename(name) => {
                if let Some(table) =
                    cx.world.host(|host| host.rename(self.id, name.clone(), cx.now))?
                {
                    self.send(table, Request::Rename(None, name.clone()), cx);
                }
                Some(Event::Named(name))
            }
            Action::Show(event) => Some(event),
            Action::ListGames => {
                let (newest, total) = cx.world.host(|host| host.games());
                Some(Event::Games { newest, total })
            }
            Action::Count => {
                Some(Event::Census(Box::new(cx.world.host(|host| host.census(self.id)))))
            }
            Action::Standings => {
                let standings = cx.world.host(|host| host.standings());
                Some(Event::Standings(standings.ok_or(Refusal::NoTournament)?))
            }
            Action::LastMoves => Some(Event::Moves(self.coach.last_game().ok_or(Refusal::NoGame)?)),
            Action::Consult(question) => self.coach.ask(question, cx.world),
            Action::Review => self.coach.ask(self.coach.review()?, cx.world),
            Action::Mute => Some(self.feed.toggle_mute()),
            Action::Quit => {
                self.end(Bye::Quit);
                None
            }
        };
        event.into_iter().for_each(|event| self.show(&event, cx));
        Ok(())
    }

    /// Asks the table, unless the answer is already known to be no.
    fn ask(&mut self, request: Request, cx: &mut Context<impl World>) -> Result<(), Refusal> {
        request.check(&self.status)?;
        self.send(self.status.table.ok_or(Refusal::NoGame)?, request, cx);
        Ok(())
    }

    fn send(&mut self, table: TableId, request: Request, cx: &mut Context<impl World>) {
        self.pending = Some(Pending::Table(table, request.too_late(&self.status)));
        cx.world.send(table, Input::Request(self.id, request));
    }

    fn go(&mut self, to: Destination, cx: &mut Context<impl World>) -> Result<(), Refusal> {
        if self.status.is_committed() {
            return Err(Refusal::InGame);
        } else if matches!(to, Destination::Queue(_)) {
            self.conduct.allow_queueing(self.status.is_playing(GameKind::Provisional), cx.now)?;
        }
        self.pending = Some(Pending::Host);
        cx.world.host(|host| host.go(self.id, to, cx.now));
        Ok(())
    }

    /// A new view starts with the whole present state.
    fn switched(&mut self, switch: Switch, cx: &mut Context<impl World>) -> Result<(), Refusal> {
        if switch == Switch::Done
            && self.status.is_in_audience()
            && let Some(standings) = cx.world.host(|host| host.standings())
        {
            self.show(&Event::Audience(standings), cx);
        }
        let event = match (switch, self.status.table, &self.status.place) {
            (Switch::Refused(refusal), ..) => return Err(refusal),
            (Switch::Asked, ..) | (Switch::Done, _, Place::Moving | Place::Audience) => {
                return Ok(());
            }
            (Switch::Done, Some(_), _) => {
                self.feed.show_token_again();
                return self.ask(Request::Recap, cx);
            }
            (Switch::Done, None, Place::Menu(_)) => Event::Menu,
            (Switch::Done, None, Place::Waiting) => Event::Waiting(None),
            (Switch::Done, None, Place::Entrant) => Event::Entrant(self.config.move_time),
            (Switch::Done, None, Place::Outside(room)) => Event::Outside(room.clone()),
            (Switch::Done, None, _) => Event::Idle,
        };
        self.observe(event, true, cx);
        Ok(())
    }

    fn refuse(&mut self, refusal: Refusal, cx: &mut Context<impl World>) {
        if refusal.is_a_limit() {
            cx.connection.display().log_limit(refusal.code());
        }
        self.bye = self.bye.or(self.conduct.note_refused(&refusal));
        let turn = self.status.on_turn().ok().filter(|_| refusal.may_be_of_a_move()).cloned();
        // From a person, a line that is no position is likelier to be chat than a move.
        let is_a_try = matches!(refusal, Refusal::Occupied(_) | Refusal::OutOfRange(..))
            || !cx.connection.display().is_for_a_person();
        if refusal == Refusal::LateMove {
            cx.world.host(|host| host.note_late_move(self.id, cx.now));
        }
        self.show(&Event::Refused(Box::new(refusal)), cx);
        let Some((game, table)) = turn.zip(self.status.table).filter(|_| self.bye.is_none()) else {
            return;
        };
        if self.status.is_playing(GameKind::Tournament) && is_a_try && self.conduct.note_miss() {
            self.send(table, Request::Disqualify, cx);
        } else {
            self.show(&Event::Turn(game), cx);
        }
    }

    pub fn update(&mut self, update: Update, cx: &mut Context<impl World>) {
        let was_at = self.status.table;
        if let Some(status) = update.status {
            self.status = status;
        }
        let token =
            self.feed.token(&update.events).filter(|_| self.status.is_playing(GameKind::Binding));
        cx.connection.display_mut().hand_over(token, self.config.grace);
        let is_leaving = matches!(self.status.place, Place::Moving);
        let is_wanted = update.answers || is_leaving || self.status.table != was_at;
        let is_refused = update.events.iter().any(|event| matches!(event, Event::Refused(_)));
        // An event may lead to a request of its own.
        self.pending.take_if(|_| update.answers);
        if update.answers && !is_refused {
            self.conduct.note_accepted();
        }
        for event in self.feed.sift(update.events, is_wanted, &self.status) {
            self.observe(event, update.answers, cx);
        }
        match self.pending.take() {
            // The request crossed with this, and the table will ignore it.
            Some(Pending::Table(table, too_late))
                if is_leaving && self.status.table == Some(table) =>
            {
                too_late.into_iter().for_each(|refusal| self.refuse(refusal.clone(), cx))
            }
            pending => self.pending = pending,
        }
    }

    pub fn answered(&mut self, answer: Answer, cx: &mut Context<impl World>) {
        self.coach.answered(answer).into_iter().for_each(|event| self.show(&event, cx));
    }

    /// Shows the present to a client that has caught up with its output.
    pub fn keep_up(&mut self, is_backed_up: bool, cx: &mut Context<impl World>) {
        if (is_backed_up || self.wanted().is_some())
            && let Some((events, needs_recap)) =
                self.feed.keep_up(is_backed_up, cx.connection.display())
        {
            events.into_iter().for_each(|event| self.observe(event, false, cx));
            if let Some(table) =
                self.status.table.filter(|_| needs_recap && self.status.is_watching())
            {
                self.send(table, Request::Recap, cx);
            }
        }
    }

    /// Shows an event, and does whatever else it calls for.
    fn observe(&mut self, event: Event, is_own: bool, cx: &mut Context<impl World>) {
        if let Err(refusal) = self.coach.observe(&event, &self.status) {
            cx.connection.refuse_held_moves();
            self.show(&Event::Refused(Box::new(refusal)), cx);
        }
        match event {
            Event::Bye(bye) => return self.end(bye),
            Event::Refused(refusal) => return self.refuse(*refusal, cx),
            Event::Start(_, Occasion::NewGame) => {
                self.heard = cx.now;
                self.conduct.note_new_turn();
            }
            Event::Moved(_) => self.conduct.note_new_turn(),
            Event::End(ending, _) => self.conduct.note_ending(ending, self.status.viewer, cx.now),
            _ => {}
        }
        let display = cx.connection.display_mut();
        self.feed.show(&event, is_own, &self.status, display, cx.now);
        if let Some(more) = self.feed.follow_up(&event, self.id, &self.status, display, cx.world) {
            self.show(&more, cx);
        }
    }

    fn show(&self, event: &Event, cx: &mut Context<impl World>) {
        cx.connection.display_mut().show(event, self.status.viewer);
    }

    /// Meets the idle deadline, or else the connection's.
    pub fn wake(&mut self, cx: &mut Context<impl World>) {
        if self.idle_deadline().is_some_and(|due| due <= cx.now) {
            self.end(Bye::Idle);
        } else if let Some(incoming) = cx.connection.wake(cx.now) {
            self.obey(incoming, cx);
        }
    }

    pub fn ask_for_next_move(&mut self, cx: &mut Context<impl World>) {
        if self.next_move_due(cx.connection.display()).is_some_and(|due| due <= cx.now) {
            self.feed.note_next_move_asked();
            self.status.table.into_iter().for_each(|table| self.send(table, Request::Next, cx));
        }
    }

    pub fn next_move_due(&self, display: &Display) -> Option<Instant> {
        self.feed.next_move_due(display, !self.config.pace.is_zero())
    }

    /// Restarts the idle clock if there has been no reason to speak, before anything can give one.
    pub fn excuse_silence(&mut self, now: Instant) {
        if self.may_be_silent() {
            self.heard = now;
        }
    }

    pub fn idle_deadline(&self) -> Option<Instant> {
        self.config.idle_timeout.filter(|_| !self.may_be_silent()).map(|limit| self.heard + limit)
    }

    fn may_be_silent(&self) -> bool {
        let is_timed = self.config.move_time.is_some() && self.status.is_playing_a_person();
        is_timed || self.status.is_watching() || self.status.awaits_a_move() || self.is_searching()
    }
}
