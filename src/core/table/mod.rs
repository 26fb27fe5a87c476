//! A table: two seats, the games played in them, and those who watch.

mod active_game;
mod clock;
mod context;
mod finished_game;
mod kind;
mod members;
mod offers;
mod phase;
mod seats;

use std::sync::Arc;
use std::time::Instant;

use active_game::ActiveGame;
pub use context::{Context, Exit, Played, Report};
use finished_game::{FinishedGame, log_end};
pub use kind::{StartPosition, TableKind};
use members::Members;
use phase::Phase;
use seats::{Occupant, Readiness, Seats};

use crate::computer::{GameRng, Question};
use crate::config::Config;
use crate::core::ClientId;
use crate::protocol::{
    Bye, Cause, Ending, Event, GameKind, Location, Name, Offer, Refusal, Score, Status, TableId,
    TableStatus, Token, Viewer,
};
use crate::rules::{ByPlayer, Mark, Player, Shape, Square};
use crate::time::{PauseGrace, earliest, whole_seconds};

/// Each watcher costs an update and a write for every move, which delays the players.
pub const MAX_WATCHERS: usize = 50;

/// One match: a game and its rematches. The core's `State` holds it, from when the lobby or the
/// tournament opens it until they close it.
///
/// Every call goes through `State::with_table`, which ends it with [`Table::finish_call`]. A call
/// that is refused has changed nothing. Whether a client may ask for something at all, such as
/// whether it is their turn, has already been checked against their [`Table::status`].
#[derive(Debug)]
pub struct Table {
    id: TableId,
    config: Arc<Config>,
    kind: TableKind,
    start: StartPosition,
    phase: Phase,
    members: Members,
    pause_grace: PauseGrace,
    is_draining: bool,
}

impl Table {
    pub fn new(
        id: TableId,
        config: Arc<Config>,
        kind: TableKind,
        start: StartPosition,
        rng: GameRng,
    ) -> Table {
        Table {
            id,
            config,
            members: Members::new(Seats::new(kind.computers(), rng)),
            kind,
            start,
            phase: Phase::Waiting,
            pause_grace: PauseGrace::default(),
            is_draining: false,
        }
    }

    /// Ends the game if the call has decided it, and sends everyone their update.
    pub fn finish_call(&mut self, cx: &mut Context) {
        if let Some(ending) = self.phase.active_game().and_then(ActiveGame::ending) {
            self.end_game(ending, cx);
        }
        while let Some((client, mut events)) = self.members.take_events() {
            let status = self.status(client);
            if let TableKind::Computer(..) = self.kind
                && let Some(session) = cx.sessions.get_mut(client)
            {
                cx.challengers.mention(client, session, &mut events, &status);
            }
            cx.sessions.send_from_table(client, events, status, cx.now);
        }
        if self.kind.is_public_or_room() {
            cx.report(Report::Changed);
        }
    }

    // What players and watchers ask for.

    /// Plays `square` for the side to move.
    pub fn play(&mut self, square: Square, cx: &mut Context) -> Result<(), Refusal> {
        let Phase::Playing(active) = &mut self.phase else { return Err(Refusal::NoGame) };
        active.play(square, &mut self.members, cx)
    }

    pub fn choose_mark(&mut self, player: Player, mark: Mark, cx: &Context) -> Result<(), Refusal> {
        let Phase::Playing(active) = &mut self.phase else { return Err(Refusal::NoGame) };
        active.choose_mark(player, mark, &mut self.members, cx)?;
        self.start.first_mark = mark;
        Ok(())
    }

    pub fn undo(&mut self, player: Player, cx: &mut Context) -> Result<(), Refusal> {
        let Phase::Playing(active) = &mut self.phase else { return Err(Refusal::NoGame) };
        if active.undo(player, &mut self.members, cx)? {
            self.recap_all(cx);
        }
        Ok(())
    }

    /// Takes back the end of a game against the computer or at one keyboard.
    pub fn reopen(&mut self, client: ClientId, cx: &mut Context) -> Result<(), Refusal> {
        let Phase::Finished(finished) = &self.phase else { return Err(Refusal::NoGame) };
        let timing = self.kind.timing(&self.config);
        let mut active = finished
            .reopen(self.start.opening.len(), timing, cx.now)
            .ok_or(Refusal::NoReopening)?;
        let (player, _) = self.members.seats.of_client(client).ok_or(Refusal::NoUndo)?;
        active.undo(player, &mut self.members, cx)?;
        self.members.seats.retract(finished.ending);
        self.phase = Phase::Playing(active);
        self.recap_all(cx);
        Ok(())
    }

    pub fn draw(&mut self, player: Player, cx: &mut Context) -> Result<(), Refusal> {
        let Phase::Playing(active) = &mut self.phase else { return Err(Refusal::NoGame) };
        if active.draw(player, &mut self.members)? {
            self.end_game(Ending::Agreed, cx);
        }
        Ok(())
    }

    /// Ends the game against `player`, who keeps their seat if the game has a result.
    pub fn forfeit(&mut self, player: Player, cause: Cause, cx: &mut Context) {
        match (self.members.seats.client(player), self.game_kind()) {
            (None, _) => self.vacate(player, cause, cx),
            (Some(client), Some(GameKind::Provisional)) => self.leave(client, cause, cx),
            (Some(_), _) => self.end_game(Ending::Forfeit(player, cause), cx),
        }
    }

    pub fn accept_rematch(&mut self, client: ClientId, cx: &mut Context) {
        if let Phase::Finished(finished) = &mut self.phase
            && finished.accept_rematch(client, &mut self.members)
        {
            self.regroup(cx);
        }
    }

    /// Changes the board or the opening, once everyone in the seats has asked for the same. It is
    /// for between games, or before the first move.
    pub fn offer_board(
        &mut self,
        client: ClientId,
        shape: Shape,
        opening: Vec<Square>,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let (player, _) = self.members.seats.of_client(client).ok_or(Refusal::AlreadyThere)?;
        if shape == self.start.rules.shape && opening == self.start.opening {
            return Err(Refusal::AlreadyThere);
        }
        if self.is_draining {
            return Err(Refusal::Draining);
        }
        let opponent = self.members.seats.client(!player).filter(|&other| other != client);
        if opponent.is_some() {
            // A table that has two players and no game is about to start one.
            let offers = self.phase.offers_mut().ok_or(Refusal::AlreadyThere)?;
            let offer = Offer::Board { shape, opening: opening.as_slice().into() };
            if !offers.would_agree(player, &offer)? {
                self.members.seats.allow_chat(player, cx.now)?;
                self.members.tell_all(offers.add(player, offer));
                return Ok(());
            }
        }
        self.members.seats.allow_chat(player, cx.now)?;
        self.start.rules.shape = shape;
        self.start.opening = opening;
        self.members.tell_all(Event::NewBoard(shape));
        if self.phase.active_game().is_some() {
            self.set_up_board(cx);
        } else {
            for client in opponent.into_iter().chain([client]) {
                self.members.seats.make_ready(client);
            }
            self.regroup(cx);
        }
        Ok(())
    }

    /// Agrees to the opponent's latest offer, which is the same as asking for it too.
    pub fn accept(&mut self, client: ClientId, cx: &mut Context) -> Result<(), Refusal> {
        let (player, _) = self.members.seats.of_client(client).ok_or(Refusal::NothingToAnswer)?;
        let offer = self.phase.offers().and_then(|offers| offers.to_answer(player));
        match offer.ok_or(Refusal::NothingToAnswer)? {
            Offer::Undo { .. } => self.undo(player, cx),
            Offer::Draw => self.draw(player, cx),
            Offer::Board { shape, opening } => {
                self.offer_board(client, *shape, opening.to_vec(), cx)
            }
        }
    }

    pub fn decline(&mut self, client: ClientId) -> Result<(), Refusal> {
        let (player, _) = self.members.seats.of_client(client).ok_or(Refusal::NothingToAnswer)?;
        let declined = self.phase.offers_mut().and_then(|offers| offers.decline(player));
        self.members.tell_all(declined.ok_or(Refusal::NothingToAnswer)?);
        Ok(())
    }

    /// At one keyboard, lets the other player start this game, or the next if this one is over.
    pub fn swap(&mut self, cx: &mut Context) -> Result<(), Refusal> {
        match self.phase.active_game() {
            Some(active) if !active.game().moves().is_empty() => return Err(Refusal::NoSwap),
            Some(_) => {
                self.members.seats.swap();
                self.recap_all(cx);
            }
            None => {
                self.members.seats.swap();
                self.start_game(cx);
            }
        }
        Ok(())
    }

    pub fn say(&mut self, client: ClientId, text: String, cx: &Context) -> Result<(), Refusal> {
        self.members.say(client, text, cx)
    }

    /// Gives a client's new name to its seat, if it has one.
    pub fn rename(&mut self, client: ClientId, name: Name, cx: &Context) {
        let seats = &mut self.members.seats;
        // Beyond the seat's allowance a name still changes, but unannounced.
        if !self.kind.hides_names(&self.config)
            && let Some((player, _)) = seats.of_client(client)
            && seats.rename(player, name.clone())
            && self.phase.active_game().is_some()
            && seats.allow_chat(player, cx.now).is_ok()
        {
            self.members.tell_all_but(player, Event::Renamed(player, name));
        }
    }

    /// Names one of the two at one keyboard.
    pub fn name_seat(&mut self, player: Player, name: Name) {
        self.members.seats.rename(player, name.clone());
        self.members.tell_all(Event::Renamed(player, name));
    }

    /// Makes the next move between two computers, who play at their watcher's pace.
    pub fn move_computer(&mut self, cx: &mut Context) {
        if let Phase::Playing(active) = &mut self.phase {
            active.move_computer(&mut self.members, cx);
        }
    }

    /// Tells a client the whole present state.
    pub fn recap(&mut self, client: ClientId, cx: &Context) {
        for event in self.phase.recap(client, &self.members.seats, self.kind.room(), cx) {
            self.members.tell(client, event);
        }
    }

    fn recap_all(&mut self, cx: &Context) {
        for client in self.members.clients() {
            self.recap(client, cx);
        }
    }

    // Arriving.

    /// Gives a client a free seat, or else lets it watch. A room's host has `created` it.
    pub fn join(&mut self, client: ClientId, created: bool, cx: &mut Context) {
        self.members.add(client, cx);
        if let Some(room) = self.kind.room().cloned() {
            self.members
                .tell(client, Event::Entered { room, created, shape: self.start.rules.shape });
        }
        let name = self.shown_name(client, cx);
        let subnet = cx.sessions[client].subnet;
        let seats = &mut self.members.seats;
        match (&self.kind, seats.free()) {
            (TableKind::Exhibition(_), _) => self.start_game(cx),
            (TableKind::Keyboard, _) => {
                seats.sit(Player::One, client, name, subnet);
                seats.sit(Player::Two, client, None, subnet);
                self.start_game(cx);
            }
            (TableKind::Tournament(_), Some(player)) => seats.sit(player, client, name, subnet),
            (_, Some(player)) => {
                seats.sit(player, client, name, subnet);
                if self.kind.is_public_or_room() {
                    self.start.first_mark = Mark::X;
                }
                if !self.try_start_first_game(cx) && self.kind != TableKind::Public {
                    self.members.tell_those(|viewer| viewer.is(!player), Event::Ready(player));
                    self.recap(client, cx);
                }
            }
            (_, None) => self.show_to_watcher(client, cx),
        }
    }

    pub fn watch(&mut self, client: ClientId, cx: &mut Context) {
        self.members.add(client, cx);
        // A tournament's watcher comes just before the start, and needs no word of the wait.
        if !self.kind.is_tournament() || self.phase.active_game().is_some() {
            self.show_to_watcher(client, cx);
        }
    }

    /// Whoever enters a room while a seat is held may be that seat's own player.
    fn show_to_watcher(&mut self, client: ClientId, cx: &Context) {
        self.recap(client, cx);
        if self.kind.room().is_some() && self.members.seats.held().next().is_some() {
            self.members.tell(client, Event::SeatHeld);
        }
    }

    /// Gives a client the seat that `token` is for. Returns false if there is no such seat.
    pub fn resume(&mut self, client: ClientId, token: &Token, cx: &mut Context) -> bool {
        let Some(player) = self.members.seats.of_token(token) else { return false };
        self.members.add(client, cx);
        if let Some(old_connection) = self.members.seats.client(player) {
            self.members.dismiss(old_connection, Exit::Replaced, cx);
        }
        let name = self.shown_name(client, cx);
        let session = &mut cx.sessions[client];
        if let Some(name) = self.members.seats.resume(player, client, name, session.subnet, cx.now)
        {
            session.name.get_or_insert(name);
        }
        self.members.tell_all_but(player, Event::Returned(player));
        if let Phase::Playing(active) = &mut self.phase {
            active.on_presence_change(&mut self.members, cx);
            active.show_after_return(player, &mut self.members);
        }
        self.recap(client, cx);
        true
    }

    /// Starts a tournament's game, once its players and watchers have arrived.
    pub fn begin(&mut self, names: ByPlayer<Name>, score: Score, cx: &mut Context) {
        self.members.seats.introduce(names, score);
        if self.kind.computers().iter().all(Option::is_some) {
            self.phase = Phase::Scheduled(cx.now);
        } else {
            self.start_game(cx);
        }
    }

    fn shown_name(&self, client: ClientId, cx: &Context) -> Option<Name> {
        cx.sessions[client].name.clone().filter(|_| !self.kind.hides_names(&self.config))
    }

    // Leaving.

    /// Takes a client away from the table, which ends any game that it is playing.
    pub fn leave(&mut self, client: ClientId, cause: Cause, cx: &mut Context) {
        if !self.kind.is_public_or_room() && !self.kind.is_tournament() {
            if let Some(session) = cx.sessions.get_mut(client) {
                session.rng = self.members.seats.rng();
            }
            return self.cut_short("abandoned", cx);
        }
        let status = self.status(client);
        if let Ok((game, player)) = status.playing()
            && status.is_playing(GameKind::Provisional)
        {
            self.members.tell(client, Event::End(Ending::Abandoned(player, cause), game.clone()));
            if cause != Cause::Left {
                self.invite_back(client);
            }
        }
        self.members.dismiss(client, Exit::Idle, cx);
        if let Viewer::Player(player) = status.viewer {
            self.vacate(player, cause, cx);
        }
    }

    /// As [`Table::leave`], but if the connection has dropped in a game that counts, the seat is
    /// held.
    pub fn disconnect(&mut self, client: ClientId, bye: Bye, cx: &mut Context) {
        let status = self.status(client);
        if let Viewer::Player(player) = status.viewer
            && bye.is_a_drop()
            && status.is_committed()
        {
            // A stopping server holds no seat, so the drop is nobody's fault. A tournament never
            // holds one, and a drop loses there as always.
            if self.is_draining && !self.kind.is_tournament() {
                return self.end_game(Ending::Abandoned(player, Cause::Left), cx);
            }
            if let Some(grace) = self.members.seats.hold(player, cx.now) {
                self.members.dismiss(client, Exit::Idle, cx);
                self.members.tell_all(Event::Dropped { player, seconds: whole_seconds(grace) });
                return;
            }
        }
        self.leave(client, Cause::Left, cx);
    }

    /// Frees the seat of a player who is no longer here.
    fn vacate(&mut self, player: Player, cause: Cause, cx: &mut Context) {
        self.members.seats.vacate(player);
        match &mut self.phase {
            Phase::Finished(finished) => {
                finished.offers.clear();
                if self.kind.room().is_some() {
                    finished.renew_offer(cx.now);
                }
            }
            Phase::Playing(active) if self.kind == TableKind::Public => {
                active.report_abandoned(player, &self.members, cx);
            }
            _ => {}
        }
        match (self.game_kind(), self.members.seats.client(!player)) {
            (Some(GameKind::Binding), Some(_)) | (Some(GameKind::Tournament), _) => {
                self.end_game(Ending::Forfeit(player, cause), cx)
            }
            (Some(_), _) => self.end_game(Ending::Abandoned(player, cause), cx),
            (None, _) => {
                self.members.tell_all(Event::Gone(player));
                self.regroup(cx);
            }
        }
    }

    /// Tells someone who is sent away for stalling how to get back to the friend in their room.
    fn invite_back(&mut self, client: ClientId) {
        if let Some(room) = self.kind.room() {
            self.members.tell(client, Event::Vacancy(room.clone()));
        }
    }

    /// Sends everyone away, with no word of any game that this ends. The log gets the `reason`.
    pub fn cut_short(&mut self, reason: &str, cx: &mut Context) {
        if let Some(active) = self.phase.active_game() {
            log_end(&self.members.seats.lineup(self.id, active.game()), None, reason);
        }
        self.clear(cx);
    }

    fn clear(&mut self, cx: &mut Context) {
        self.phase = Phase::Waiting;
        for client in self.members.clients() {
            self.members.dismiss(client, Exit::Idle, cx);
        }
        for player in Player::BOTH {
            self.members.seats.vacate(player);
        }
    }

    // What happens without anyone at the table asking.

    /// When the match's task should next call [`Table::on_timeout`]. It is worked out from the
    /// state, so there is no timer to set or cancel.
    pub fn deadline(&self) -> Option<Instant> {
        self.due().map(|due| self.pause_grace.apply(due))
    }

    fn due(&self) -> Option<Instant> {
        match &self.phase {
            Phase::Waiting => None,
            Phase::Scheduled(start) => Some(*start),
            Phase::Playing(active) => {
                let held = self.members.seats.held().map(|(_, until)| until).min();
                earliest([held, active.deadline()])
            }
            // Two friends may talk for as long as they like, and keep nobody waiting.
            Phase::Finished(_) if self.kind.room().is_some() && self.members.seated() == 2 => None,
            Phase::Finished(finished) => self.config.network.then(|| finished.deadline()),
        }
    }

    /// Meets the nearest deadline, if it has passed. The task comes straight back for any other.
    pub fn on_timeout(&mut self, cx: &mut Context) {
        let Some(due) = self.due() else { return };
        if !self.pause_grace.has_passed(due, cx.now) {
            return;
        }
        let out_of_grace = self.members.seats.held().find(|&(_, until)| until == due);
        match (out_of_grace, &mut self.phase) {
            (Some((player, _)), _) => self.vacate(player, Cause::Left, cx),
            (None, Phase::Playing(active)) => {
                if let Some(player) = active.on_timeout(&mut self.members, cx) {
                    self.forfeit(player, Cause::OutOfTime, cx);
                }
            }
            (None, Phase::Scheduled(_)) => self.start_game(cx),
            (None, Phase::Finished(_) | Phase::Waiting) => self.lapse(cx),
        }
    }

    pub fn on_search(&mut self, squares: &[Square], cx: &mut Context) {
        if let Phase::Playing(active) = &mut self.phase {
            active.on_search(squares, &mut self.members, cx);
        }
    }

    pub fn on_queue_change(&mut self, someone_waits: bool, cx: &mut Context) {
        if let Phase::Playing(active) = &mut self.phase {
            active.on_queue_change(someone_waits, &mut self.members, cx);
        }
    }

    pub fn on_presence_change(&mut self, cx: &mut Context) {
        match &mut self.phase {
            Phase::Playing(active) => active.on_presence_change(&mut self.members, cx),
            _ => _ = self.try_start_first_game(cx),
        }
    }

    /// The server is stopping. Any game that is on is the last, and nobody can resume it.
    pub fn drain(&mut self, cx: &mut Context) {
        self.is_draining = true;
        let absent = self.members.seats.held().next();
        match (&self.phase, absent) {
            (Phase::Waiting | Phase::Finished(_), _) => self.clear(cx),
            (Phase::Scheduled(_), _) => {}
            (Phase::Playing(_), Some((player, _))) => {
                self.end_game(Ending::Abandoned(player, Cause::Left), cx)
            }
            (Phase::Playing(_), None) => {
                self.members.tell_all(Event::Draining { seconds: whole_seconds(self.config.drain) })
            }
        }
    }

    // From one game to the next.

    /// Starts the game of two who have just met, if they are ready, and returns whether it did. In
    /// a room both must be reading, or someone who came and went could bury the other in starts.
    fn try_start_first_game(&mut self, cx: &mut Context) -> bool {
        let seats = &self.members.seats;
        let is_backed_up = |player| seats.presence(player, cx.sessions).is_backed_up;
        let must_wait = self.kind.room().is_some() && Player::BOTH.into_iter().any(is_backed_up);
        let can_start = matches!(self.phase, Phase::Waiting) && seats.are_ready() && !must_wait;
        if can_start {
            self.start_game(cx);
        }
        can_start
    }

    fn start_game(&mut self, cx: &mut Context) {
        self.members.seats.start_game(self.kind.is_public_or_room(), self.config.grace);
        self.set_up_board(cx);
    }

    /// Starts a game with the seats as they are.
    fn set_up_board(&mut self, cx: &mut Context) {
        let game = self.start.game();
        let timing = self.kind.timing(&self.config);
        let active = ActiveGame::start(game, self.kind.game_kind(), timing, &mut self.members, cx);
        self.phase = Phase::Playing(active);
    }

    /// Ends the game, with a result or without.
    fn end_game(&mut self, ending: Ending, cx: &mut Context) {
        let Phase::Playing(active) = &self.phase else { return };
        self.members.seats.end_game(ending);
        let lineup = self.members.seats.lineup(self.id, active.game());
        log_end(&lineup, Some(ending), ending.code());
        self.members.tell_all(Event::End(ending, active.game().clone()));
        let is_exhibition = active.kind() == GameKind::Exhibition;
        if is_exhibition {
            self.members.tell_all(Event::Bye(Bye::Finished));
        } else if ending.is_a_result() {
            self.members.tell_all(Event::Score(lineup.score));
        }
        if self.kind.is_tournament() {
            cx.report(Report::Played(active.played(ending, &self.members.seats)));
        }
        if self.is_draining || self.kind.is_tournament() {
            return self.clear(cx);
        }
        if ending.is_a_result() && !is_exhibition {
            self.members.tell_those(|viewer| viewer != Viewer::Onlooker, Event::RematchOffer);
        }
        let finished = FinishedGame::new(lineup, active.kind(), ending, cx.now);
        self.phase = Phase::Finished(Box::new(finished));
        if self.kind.is_public_or_room() {
            self.regroup(cx);
        }
    }

    /// Sends away those who have not answered the offer of a rematch in time.
    fn lapse(&mut self, cx: &mut Context) {
        for player in Player::BOTH {
            let seats = &self.members.seats;
            let Occupant::Client(client, Readiness::Undecided) = seats.occupant(player) else {
                continue;
            };
            let other_stays = seats.is_ready(!player);
            self.members.tell(client, Event::Lapsed);
            if other_stays || !self.kind.is_public_or_room() {
                self.invite_back(client);
                return self.leave(client, Cause::Left, cx);
            }
            self.members.dismiss(client, Exit::Idle, cx);
            self.members.seats.vacate(player);
        }
        self.regroup(cx);
    }

    /// Between games, does what the seats now call for: start, wait, or break up.
    fn regroup(&mut self, cx: &mut Context) {
        let seats = &self.members.seats;
        let Some(free) = seats.free() else {
            if seats.are_ready() {
                self.start_game(cx);
            }
            return;
        };
        let is_empty = seats.are_free();
        let one_wants_a_game = seats.is_ready(!free);
        if is_empty || self.kind == TableKind::Public {
            self.members.dismiss_watchers(cx);
        }
        if !is_empty && !one_wants_a_game {
            return;
        }
        self.phase = Phase::Waiting;
        if self.kind != TableKind::Public {
            self.recap_all(cx);
        } else if let Some(client) = self.members.seats.client(!free) {
            // Nobody can come to a public table, so its last player goes back to the queue.
            self.members.dismiss(client, Exit::Queue(self.start.rules.shape), cx);
            self.members.seats.vacate(!free);
        }
    }

    // What others need to know.

    /// The status of a client that is at this table.
    pub fn status(&self, client: ClientId) -> Status {
        let seats = &self.members.seats;
        let viewer = seats.viewer(client);
        let offer = match (viewer, self.phase.offers()) {
            (Viewer::Player(player), Some(offers)) => offers.to_answer(player).cloned(),
            _ => None,
        };
        let table = TableStatus {
            is_room: self.kind.room().is_some(),
            board: Some(self.start.rules.shape),
            offer,
            opening: self.start.opening.len() as u16,
            turn_ends: self.phase.active_game().and_then(ActiveGame::turn_ends),
        };
        let game = self.phase.status(seats, client);
        Status { location: Location::Table(self.id), viewer, game, table }
    }

    pub fn id(&self) -> TableId {
        self.id
    }

    pub fn kind(&self) -> &TableKind {
        &self.kind
    }

    pub fn shape(&self) -> Shape {
        self.start.rules.shape
    }

    pub fn members(&self) -> &Members {
        &self.members
    }

    pub fn timed_turn(&self) -> Option<(Player, Instant)> {
        self.phase.active_game()?.timed_turn()
    }

    /// Whether the computer needs a search, or is waiting for the answer to one.
    pub fn is_searching(&self) -> bool {
        self.phase.active_game().is_some_and(ActiveGame::is_searching)
    }

    pub fn has_new_search(&self) -> bool {
        self.phase.active_game().is_some_and(ActiveGame::has_new_search)
    }

    pub fn take_new_search(&mut self) -> Option<Question> {
        let Phase::Playing(active) = &mut self.phase else { return None };
        active.take_new_search()
    }

    /// The kind of game that is going on, if any is.
    pub fn game_kind(&self) -> Option<GameKind> {
        self.phase.active_game().map(ActiveGame::kind)
    }
}
