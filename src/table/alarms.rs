//! Everything at a table that happens because time has passed.
//!
//! No timers are kept in step with the state: each deadline is worked out from it, and the nearest
//! wins.

use std::time::Duration;

use tokio::time::Instant;

use super::guest::{Guest, Slot};
use super::seats::Holder;
use super::{Phase, Table, Venue, whole_seconds};
use crate::protocol::{Bye, Cause, Event, Viewer};
use crate::rules::Player;

/// The notice that a player gets, or half of a shorter move time.
const WARNING: Duration = Duration::from_secs(15);
/// The most that a first move gets while a third person is waiting, and the notice given of that.
const FIRST_MOVE: Duration = Duration::from_secs(20);
const FIRST_MOVE_WARNING: Duration = Duration::from_secs(5);
/// How often a table that cares whether someone is waiting looks in the lobby.
const LOOK_EVERY: Duration = Duration::from_secs(1);
const REMATCH_OFFER: Duration = Duration::from_secs(60);
/// Between two computers' moves on a full screen, where each picture replaces the last.
const SCREEN_PACE: Duration = Duration::from_millis(700);
const RETRY_WHILE_BUSY: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug)]
pub struct TurnClock {
    started: Instant,
    warned: bool,
    /// The earlier deadline that applies while a third person is waiting.
    hurried: Option<Instant>,
}

impl TurnClock {
    pub fn new(started: Instant) -> TurnClock {
        TurnClock { started, warned: false, hurried: None }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Alarm {
    Warning,
    OutOfTime,
    HurriedOut,
    GraceOver(Player),
    OfferLapses,
    LookInLobby,
    ExhibitionMove,
    Idle(Slot),
    Connection(Slot),
}

impl Table {
    pub(super) fn next_alarm(&self) -> Option<(Instant, Alarm)> {
        let mut next: Option<(Instant, Alarm)> = None;
        let mut set = |at: Option<Instant>, alarm| {
            if let Some(at) = at.filter(|&at| next.is_none_or(|(nearest, _)| at < nearest)) {
                next = Some((at, alarm));
            }
        };
        let settings = &self.hall.settings;
        for (slot, guest) in self.guests.iter() {
            if let Phase::Playing(clock) = self.phase
                && self.venue == Venue::Exhibition
                && guest.thought.is_none()
            {
                let pace =
                    if guest.connection.is_full_screen() { SCREEN_PACE } else { Duration::ZERO };
                set(Some(clock.started + pace), Alarm::ExhibitionMove);
            }
            set(guest.connection.deadline(), Alarm::Connection(slot));
            if !self.may_be_silent(guest) {
                set(settings.idle_timeout.map(|timeout| guest.heard + timeout), Alarm::Idle(slot));
            }
        }
        match self.phase {
            Phase::Playing(clock) if self.is_between_people() => {
                let warning =
                    settings.move_time.map(|time| clock.started + time - WARNING.min(time / 2));
                set(warning.filter(|_| !clock.warned), Alarm::Warning);
                set(self.move_deadline(clock), Alarm::OutOfTime);
                set(clock.hurried, Alarm::HurriedOut);
                for player in Player::BOTH {
                    if let Holder::HeldUntil(until) = self.seats[player].holder {
                        set(Some(until), Alarm::GraceOver(player));
                    }
                }
            }
            Phase::Over { since, .. } if settings.network => {
                set(Some(since + REMATCH_OFFER), Alarm::OfferLapses)
            }
            _ => {}
        }
        set(self.next_look, Alarm::LookInLobby);
        next
    }

    /// Rings the nearest alarm, if it is due. The task comes straight back for any other.
    pub(super) fn ring_alarm(&mut self) {
        let Some((due, alarm)) = self.next_alarm().filter(|&(due, _)| due <= self.now) else {
            return;
        };
        let to_move = self.game.to_move();
        match (alarm, &mut self.phase) {
            (Alarm::Warning, Phase::Playing(clock)) => {
                clock.warned = true;
                let clock = *clock;
                self.warn(due, self.move_deadline(clock).unwrap_or(due));
            }
            (Alarm::HurriedOut, Phase::Playing(clock))
                if !self.hall.lobby().is_someone_waiting(self.game.shape()) =>
            {
                clock.hurried = None;
                self.next_look = Some(self.now + LOOK_EVERY);
            }
            (Alarm::OutOfTime | Alarm::HurriedOut, _) => self.forfeit(to_move, Cause::OutOfTime),
            (Alarm::GraceOver(player), _) => self.give_up_seat(player, Cause::Left),
            (Alarm::OfferLapses, _) => self.lapse(),
            (Alarm::LookInLobby, Phase::Playing(_)) => self.look_for_a_third(due),
            (Alarm::LookInLobby, _) => self.look_for_a_person(),
            (Alarm::ExhibitionMove, Phase::Playing(clock))
                if self.guests.iter().any(|(_, guest)| guest.connection.is_busy()) =>
            {
                clock.started = self.now + RETRY_WHILE_BUSY;
            }
            (Alarm::ExhibitionMove, _) => self.move_computer(),
            (Alarm::Idle(slot), _) => self.disconnect(slot, Bye::Idle),
            (Alarm::Connection(slot), _) => {
                let incoming = self.guests[slot].connection.wake(self.now);
                self.receive(slot, incoming);
            }
            (Alarm::Warning, _) => unreachable!("only a turn has a clock"),
        }
    }

    /// Restarts the idle clock of all who have had no reason to speak, before anything can give
    /// them one.
    pub(super) fn excuse_silence(&mut self) {
        self.for_each_guest(|table, slot| {
            if table.may_be_silent(&table.guests[slot]) {
                table.guests[slot].heard = table.now;
            }
        });
    }

    /// Whether a guest is watching, or awaiting a move or an answer.
    fn may_be_silent(&self, guest: &Guest) -> bool {
        self.phase.is_watched_by(guest.viewer)
            || guest.thought.is_some()
            || (self.is_playing() && guest.viewer == Viewer::Player(!self.game.to_move()))
    }

    fn move_deadline(&self, clock: TurnClock) -> Option<Instant> {
        self.hall.settings.move_time.map(|time| clock.started + time)
    }

    fn warn(&mut self, due: Instant, deadline: Instant) {
        let seconds = whole_seconds(deadline - due);
        self.guests.tell_all(Event::Hurry { player: self.game.to_move(), seconds });
    }

    /// When a turn that starts now should first look whether it is holding up a third person.
    pub(super) fn first_look(&self) -> Option<Instant> {
        (self.venue == Venue::Public && !self.counts()).then(|| self.now + FIRST_MOVE / 2)
    }

    fn look_for_a_third(&mut self, due: Instant) {
        let Phase::Playing(mut clock) = self.phase else { return };
        if !self.hall.lobby().is_someone_waiting(self.game.shape()) {
            self.next_look = Some(self.now + LOOK_EVERY);
            return;
        }
        self.next_look = None;
        let deadline = (clock.started + FIRST_MOVE).max(due + FIRST_MOVE_WARNING);
        if self.move_deadline(clock).is_none_or(|usual| deadline < usual) {
            clock.hurried = Some(deadline);
            self.phase = Phase::Playing(clock);
            self.warn(due, deadline);
        }
    }

    /// Between games against the computer: says once that a person is waiting, now or when one is.
    pub(super) fn look_for_a_person(&mut self) {
        let settings = &self.hall.settings;
        let wanted = self.hall.lobby().wanted_board(settings.setup.shape);
        self.next_look = (wanted.is_none() && settings.network).then(|| self.now + LOOK_EVERY);
        if let Some(shape) = wanted {
            self.guests.tell_all(Event::SomeoneWaits(shape));
        }
    }
}
