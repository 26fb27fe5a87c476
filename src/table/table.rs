//! The table's state machine: people arrive and leave, and games start and end.

use std::sync::Arc;
use std::time::Instant;

use super::active_game::ActiveGame;
use super::finished_game::FinishedGame;
use super::kind::{StartPosition, TableKind};
use super::members::Members;
use super::messages::{Exit, Guest, Input, Output, Purpose, Report, Request};
use super::record::{Record, log_end};
use super::seats::{Intent, Occupant, Seats};
use super::state::State;
use crate::computer::GameRng;
use crate::config::Config;
use crate::protocol::{
    Bye, Cause, ClientId, Ending, Event, GameKind, Refusal, Status, TableId, Token, Viewer,
};
use crate::rules::{Mark, Player, Shape};
use crate::time::{PauseGrace, earliest, whole_seconds};

#[derive(Debug)]
pub struct Table {
    config: Arc<Config>,
    venue: TableKind,
    plan: StartPosition,
    state: State,
    members: Members,
    pause_grace: PauseGrace,
    is_draining: bool,
}

impl Table {
    pub fn new(
        id: TableId,
        config: Arc<Config>,
        venue: TableKind,
        plan: StartPosition,
        rng: GameRng,
    ) -> Table {
        let members = Members::new(id, venue.room().cloned(), Seats::new(venue.computers(), rng));
        let (state, pause_grace) = (State::Waiting, PauseGrace::default());
        Table { config, venue, plan, state, members, pause_grace, is_draining: false }
    }

    pub fn id(&self) -> TableId {
        self.members.table()
    }

    pub fn handle(&mut self, input: Input, now: Instant) -> Output {
        let is_move = matches!(input, Input::Request(_, Request::Move(_)));
        match (input, &mut self.state) {
            (Input::Arrive(client, guest, purpose), _) => self.arrive(client, guest, purpose, now),
            (Input::Begin(names, score), _) => {
                self.members.seats_mut().introduce(names, score);
                self.start_game(now);
            }
            (Input::Changed(client, presence), state) => {
                self.members.set_presence(client, presence);
                match state {
                    State::Playing(round) => round.note_presence(&mut self.members),
                    _ => _ = self.start_first_game(now),
                }
            }
            // They were sent away while this was on its way here.
            (
                Input::Request(client, _) | Input::Leave(client) | Input::Disconnect(client, _),
                _,
            ) if !self.members.has(client) => {}
            (Input::Request(client, request), _) => {
                self.members.answer(client);
                if let Err(refusal) = self.obey(client, request, now) {
                    self.members.tell(client, Event::Refused(Box::new(refusal)));
                }
            }
            (Input::Leave(client), _) => match self.status(client).is_playing(GameKind::Binding) {
                true => self.members.report(Report::Stays(client)),
                false => self.leave(client, Cause::Left, now),
            },
            (Input::Disconnect(client, bye), _) => self.disconnect(client, bye, now),
            (Input::SomeoneWaits(waits), State::Playing(round)) => {
                round.someone_waits(waits, &mut self.members, now)
            }
            (Input::Searched(squares), State::Playing(round)) => {
                round.searched(&squares, &mut self.members, now)
            }
            (Input::SomeoneWaits(_) | Input::Searched(_), _) => {}
            (Input::Time, _) => self.wake(now),
            (Input::Drain, _) => self.drain(now),
            (Input::Close(bye), _) => self.cut_short(bye.code()),
        }
        if let Some(ending) = self.round().and_then(ActiveGame::ending) {
            self.finish(ending, now);
        }
        if self.venue.is_between_people() && !(is_move && self.round().is_some()) {
            self.members.publish();
        }
        self.members.take_output(|seats, client| self.state.place(seats, client))
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.due().map(|due| self.pause_grace.apply(due))
    }

    /// It is worked out from the state, so there is no timer to set or cancel.
    fn due(&self) -> Option<Instant> {
        let held = self.members.seats().held().map(|(_, until)| Some(until));
        match &self.state {
            State::Waiting => None,
            State::Playing(round) => earliest(held.chain([round.deadline()])),
            State::Finished(after) => self.config.network.then(|| after.deadline()),
        }
    }

    /// Whether the last search that was asked for is still wanted.
    pub fn is_searching(&self) -> bool {
        self.round().is_some_and(ActiveGame::is_searching)
    }

    /// A request that is refused has changed nothing.
    fn obey(&mut self, client: ClientId, request: Request, now: Instant) -> Result<(), Refusal> {
        let player = request.check(&self.status(client))?;
        let members = &mut self.members;
        match (request, &mut self.state, player) {
            (Request::Move(square), State::Playing(round), _) => {
                round.play(square, members, now)?
            }
            (Request::Mark(mark), State::Playing(round), Some(player)) => {
                round.choose_mark(player, mark, members, now)?;
                self.plan.first_mark = mark;
            }
            (Request::Next, State::Playing(round), _) => round.move_computer(members, now),
            (Request::Undo, State::Playing(round), Some(player)) => {
                if round.undo(player, self.plan.opening.len(), members, now)? {
                    self.recap_all(now);
                }
            }
            (Request::Undo, State::Finished(after), _) => {
                let record = after.record();
                let mut round = record
                    .reopen(self.venue.timing(&self.config), now)
                    .ok_or(Refusal::NoReopening)?;
                let (player, _) = members.seats().of_client(client).ok_or(Refusal::NoUndo)?;
                round.undo(player, self.plan.opening.len(), members, now)?;
                members.seats_mut().retract(record.ending());
                self.state = State::Playing(round);
                self.recap_all(now);
            }
            (Request::Draw, State::Playing(round), Some(player)) => {
                if round.draw(player, members)? {
                    self.finish(Ending::Agreed, now);
                }
            }
            (Request::Resign, _, Some(player)) => self.forfeit(player, Cause::Resigned, now),
            (Request::Disqualify, _, Some(player)) => self.forfeit(player, Cause::Illegal, now),
            (Request::Rematch, State::Finished(after), _) => {
                if after.accept_rematch(client, members) {
                    self.regroup(now);
                }
            }
            (Request::Board(shape), ..) => self.offer_board(client, shape, now)?,
            (Request::Swap, State::Playing(round), _) if !round.game().moves().is_empty() => {
                return Err(Refusal::NoSwap);
            }
            (Request::Swap, state, _) => {
                members.seats_mut().swap();
                if let State::Playing(_) = state {
                    self.recap_all(now)
                } else {
                    self.start_game(now)
                }
            }
            (Request::Say(text), ..) => members.say(client, text, now)?,
            (Request::Rename(..), ..) if self.venue.hides_names(&self.config) => {}
            (Request::Rename(Some(player), name), ..) => members.name_seat(player, name),
            (Request::Rename(None, name), state, _) => {
                let player = members.rename(client, &name);
                if let (Some(player), State::Playing(_)) = (player, state) {
                    members.announce_name(player, name, now);
                }
            }
            (Request::Recap, ..) => self.recap(client, now),
            // The check has ruled the rest out, but for a `Next` that came after the end.
            (Request::Move(_) | Request::Mark(_) | Request::Undo | Request::Draw, ..) => {}
            (Request::Next | Request::Resign | Request::Disqualify | Request::Rematch, ..) => {}
        }
        Ok(())
    }

    /// Meets the nearest deadline, if it is due. The caller comes straight back for any other.
    fn wake(&mut self, now: Instant) {
        let Some(due) = self.due().filter(|&due| self.pause_grace.has_passed(due, now)) else {
            return;
        };
        let lost = self.members.seats().held().find(|&(_, until)| until == due);
        match (lost, &mut self.state) {
            (Some((player, _)), _) => self.give_up_seat(player, Cause::Left, now),
            (None, State::Playing(round)) => {
                if let Some(player) = round.ring(&mut self.members, now) {
                    self.forfeit(player, Cause::OutOfTime, now);
                }
            }
            (None, _) => self.lapse(now),
        }
    }

    fn arrive(&mut self, client: ClientId, mut guest: Guest, purpose: Purpose, now: Instant) {
        guest.name.take_if(|_| self.venue.hides_names(&self.config));
        self.members.add(client, guest.clone());
        if let (&Purpose::Join { created }, Some(room)) = (&purpose, self.venue.room().cloned()) {
            self.members.tell(client, Event::Entered { room, created, shape: self.plan.shape });
        }
        let seats = self.members.seats_mut();
        match (purpose, seats.free(), &self.venue) {
            (Purpose::Resume(token), ..) => self.resume(client, guest, &token, now),
            (Purpose::Sit, Some(player), TableKind::Tournament(_)) => {
                seats.sit(player, client, guest)
            }
            (_, Some(_), TableKind::Tournament(_)) => self.turn_away(client, None),
            (.., TableKind::Tournament(_)) if matches!(self.state, State::Waiting) => {}
            (Purpose::Watch, Some(_), _) => self.turn_away(client, Some(Event::TableClosed)),
            (Purpose::WatchRoom, ..) if seats.are_free() => {
                self.turn_away(client, Some(Event::TableClosed))
            }
            (Purpose::WatchRoom, ..) => self.recap(client, now),
            (_, _, TableKind::Exhibition(_)) => self.start_game(now),
            (_, _, TableKind::Keyboard) => {
                Player::BOTH.into_iter().for_each(|player| {
                    seats.sit(
                        player,
                        client,
                        Guest {
                            name: guest.name.clone().filter(|_| player == Player::One),
                            ..guest
                        },
                    )
                });
                self.start_game(now);
            }
            (_, Some(player), _) => self.seat(player, client, guest, now),
            (_, None, _) => self.recap(client, now),
        }
    }

    fn seat(&mut self, player: Player, client: ClientId, guest: Guest, now: Instant) {
        self.members.seats_mut().sit(player, client, guest);
        if self.venue.is_between_people() {
            self.plan.first_mark = Mark::X;
        }
        if !self.start_first_game(now) && self.venue != TableKind::Public {
            self.members.tell_those(|viewer| viewer.is(!player), Event::Ready(player));
            self.recap(client, now);
        }
    }

    /// Starts the game of two who have just met, if they are ready. In a room they have to be
    /// reading too, or someone who came and went could bury the other in starts.
    fn start_first_game(&mut self, now: Instant) -> bool {
        let is_backed_up = |player| self.members.presence(player).is_backed_up;
        let must_wait = self.venue.room().is_some() && Player::BOTH.into_iter().any(is_backed_up);
        let starts =
            matches!(self.state, State::Waiting) && self.members.seats().are_ready() && !must_wait;
        if starts {
            self.start_game(now);
        }
        starts
    }

    fn resume(&mut self, client: ClientId, guest: Guest, token: &Token, now: Instant) {
        let seats = self.members.seats();
        let Some(player) = seats.of_token(token) else { return self.turn_away(client, None) };
        if let Some(old) = seats.client(player) {
            self.members.dismiss(old, Exit::Replaced);
        }
        if let Some(name) = self.members.seats_mut().resume(player, client, guest, now) {
            self.members.rename(client, &name);
            self.members.report(Report::Named(client, name));
        }
        self.members.tell_those(|viewer| !viewer.is(player), Event::Returned(player));
        if let State::Playing(round) = &mut self.state {
            round.note_presence(&mut self.members);
            round.show_after_return(player, &mut self.members);
        }
        self.recap(client, now);
    }

    /// What they came for ended while they were on their way. They learn how, as if just in time.
    fn turn_away(&mut self, client: ClientId, last_word: Option<Event>) {
        let end = if let State::Finished(after) = &self.state {
            Some(after.record().end())
        } else {
            None
        };
        end.into_iter().chain(last_word).for_each(|event| self.members.tell(client, event));
        self.members.dismiss(client, Exit::Idle);
    }

    /// If a connection has dropped in a game that counts, its seat is held.
    fn disconnect(&mut self, client: ClientId, bye: Bye, now: Instant) {
        let status = self.status(client);
        let has_dropped = bye.is_a_drop() && status.is_committed();
        let (Viewer::Player(player), true) = (status.viewer, has_dropped) else {
            return self.leave(client, Cause::Left, now);
        };
        if self.is_draining {
            self.finish(Ending::Abandoned(player, Cause::Left), now);
        } else if let Some(grace) = self.members.seats_mut().hold(player, now) {
            self.members.dismiss(client, Exit::Idle);
            self.members.tell_all(Event::Dropped { player, seconds: whole_seconds(grace) });
        } else {
            self.leave(client, Cause::Left, now);
        }
    }

    fn drain(&mut self, now: Instant) {
        self.is_draining = true;
        let absent = self.members.seats().held().next();
        match (self.round(), absent) {
            (None, _) => self.clear(),
            (_, Some((player, _))) => self.finish(Ending::Abandoned(player, Cause::Left), now),
            _ => {
                self.members.tell_all(Event::Draining { seconds: whole_seconds(self.config.drain) })
            }
        }
    }

    /// Ends the game against `player`, who keeps their seat if the game has a result.
    fn forfeit(&mut self, player: Player, cause: Cause, now: Instant) {
        match (self.members.seats().client(player), self.round().map(ActiveGame::contest)) {
            (None, _) => self.give_up_seat(player, cause, now),
            (Some(client), Some(GameKind::Provisional)) => self.leave(client, cause, now),
            (Some(_), _) => self.finish(Ending::Forfeit(player, cause), now),
        }
    }

    fn leave(&mut self, client: ClientId, cause: Cause, now: Instant) {
        if !self.venue.is_between_people() && !self.venue.is_tournament() {
            self.members.report(Report::GameRng(client, self.members.seats().rng()));
            return self.cut_short("abandoned");
        }
        let status = self.status(client);
        if let Ok((game, player)) = status.playing()
            && status.is_playing(GameKind::Provisional)
        {
            self.members.tell(client, Event::End(Ending::Abandoned(player, cause), game.clone()));
            if cause != Cause::Left {
                self.members.invite_back(client);
            }
        }
        self.members.dismiss(client, Exit::Idle);
        if let Viewer::Player(player) = status.viewer {
            self.give_up_seat(player, cause, now);
        }
    }

    /// The seat of someone who is no longer here is free from now on.
    fn give_up_seat(&mut self, player: Player, cause: Cause, now: Instant) {
        self.members.seats_mut().vacate(player);
        if let State::Finished(after) = &mut self.state {
            after.withdraw_offers();
        }
        if let (State::Playing(round), TableKind::Public) = (&self.state, &self.venue) {
            round.report_abandoned(player, &mut self.members, now);
        }
        match (self.round().map(ActiveGame::contest), self.members.seats().client(!player)) {
            (Some(GameKind::Binding), Some(_)) | (Some(GameKind::Tournament), _) => {
                self.finish(Ending::Forfeit(player, cause), now)
            }
            (Some(_), _) => self.finish(Ending::Abandoned(player, cause), now),
            (None, _) => {
                self.members.tell_all(Event::Gone(player));
                self.regroup(now);
            }
        }
    }

    fn start_game(&mut self, now: Instant) {
        let between_people = self.venue.is_between_people();
        self.members.seats_mut().start_game(between_people, self.config.grace);
        let timing = self.venue.timing(&self.config);
        let (game, contest) = (self.plan.game(self.config.early_draw), self.venue.contest());
        self.state =
            State::Playing(ActiveGame::start(game, contest, timing, &mut self.members, now));
    }

    /// Ends the game, with a result or without.
    fn finish(&mut self, ending: Ending, now: Instant) {
        let State::Playing(round) = &self.state else { return };
        self.members.seats_mut().end_game(ending);
        let record = Record::new(self.members.lineup(round.game()), round.contest(), ending);
        self.members.tell_all(record.end());
        if round.contest() == GameKind::Exhibition {
            self.members.tell_all(Event::Bye(Bye::Finished));
        } else if ending.is_a_result() {
            self.members.tell_all(Event::Score(record.lineup().score));
        }
        if self.venue.is_tournament() {
            self.members.report(Report::Played(round.played(ending)));
        }
        if self.is_draining || self.venue.is_tournament() {
            return self.clear();
        } else if ending.is_a_result() && round.contest() != GameKind::Exhibition {
            self.members.tell_those(|viewer| viewer != Viewer::Onlooker, Event::Offer);
        }
        self.state = State::Finished(Box::new(FinishedGame::new(record, now)));
        if self.venue.is_between_people() {
            self.regroup(now);
        }
    }

    /// Sends everyone away, with no word of any game that this ends.
    fn cut_short(&mut self, reason: &str) {
        if let Some(round) = self.round() {
            log_end(&self.members.lineup(round.game()), None, reason);
        }
        self.clear();
    }

    fn clear(&mut self) {
        self.state = State::Waiting;
        self.members.clients().into_iter().for_each(|it| self.members.dismiss(it, Exit::Idle));
        Player::BOTH.into_iter().for_each(|player| self.members.seats_mut().vacate(player));
    }

    /// Changes the board between games, once everyone in its seats has asked for the same.
    fn offer_board(&mut self, client: ClientId, shape: Shape, now: Instant) -> Result<(), Refusal> {
        let seats = self.members.seats_mut();
        let seat = seats.of_client(client).filter(|_| shape != self.plan.shape);
        let (player, other) =
            seat.map(|(it, _)| (it, seats.client(!it))).ok_or(Refusal::AlreadyThere)?;
        let is_agreed = match &mut self.state {
            State::Finished(after) => after.offer_board(player, shape, &mut self.members, now)?,
            // Their game is about to start.
            _ if other.is_some() => return Err(Refusal::AlreadyThere),
            _ => seats.allow_remark(player, now).map(|()| true)?,
        };
        if is_agreed {
            let seats = self.members.seats_mut();
            other.into_iter().chain([client]).for_each(|client| seats.make_ready(client));
            self.plan.shape = shape;
            self.members.tell_all(Event::NewBoard(shape));
            self.regroup(now);
        }
        Ok(())
    }

    /// Those who have not answered the offer of a rematch become idle.
    fn lapse(&mut self, now: Instant) {
        for player in Player::BOTH {
            let seats = self.members.seats();
            let Occupant::Client(client, Intent::Undecided) = seats.occupant(player) else {
                continue;
            };
            let other_stays = seats.is_ready(!player);
            self.members.tell(client, Event::Lapsed);
            if other_stays || !self.venue.is_between_people() {
                self.members.invite_back(client);
                return self.leave(client, Cause::Left, now);
            }
            self.members.dismiss(client, Exit::Idle);
            self.members.seats_mut().vacate(player);
        }
        self.regroup(now);
    }

    /// Between games, does what the seats now call for: start, wait, or break up.
    fn regroup(&mut self, now: Instant) {
        let seats = self.members.seats();
        let Some(free) = seats.free() else {
            if seats.are_ready() {
                self.start_game(now);
            }
            return;
        };
        let (is_empty, one_waits) = (seats.are_free(), seats.is_ready(!free));
        if is_empty || self.venue == TableKind::Public {
            self.members.dismiss_watchers();
        }
        if is_empty || one_waits {
            self.state = State::Waiting;
            for client in self.members.clients() {
                if self.venue == TableKind::Public {
                    self.members.dismiss(client, Exit::Queue(self.plan.shape));
                    self.members.seats_mut().vacate(!free);
                } else {
                    self.recap(client, now);
                }
            }
        }
    }

    fn recap(&mut self, client: ClientId, now: Instant) {
        self.state.recap(client, &mut self.members, now);
    }

    fn recap_all(&mut self, now: Instant) {
        self.members.clients().into_iter().for_each(|client| self.recap(client, now));
    }

    fn status(&self, client: ClientId) -> Status {
        self.members.status(client, self.state.place(self.members.seats(), client))
    }

    fn round(&self) -> Option<&ActiveGame> {
        if let State::Playing(round) = &self.state { Some(round) } else { None }
    }
}
