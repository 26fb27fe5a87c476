//! Which of the events that reach a client are shown to it, and how fast two computers play for it.

use std::time::{Duration, Instant};

use super::backlog::Backlog;
use super::display::Display;
use super::world::World;
use crate::protocol::{ClientId, Event, GameKind, Occasion, Place, Status, Token};

/// Between two computers' moves on a full screen, where each picture replaces the last.
const SCREEN_PACE: Duration = Duration::from_millis(700);

#[derive(Default)]
pub struct Feed {
    is_muted: bool,
    /// Whether the lobby will say when a person is waiting.
    is_listening: bool,
    heard: Heard,
    has_had_tip: bool,
    /// The latest, and whether it has been shown in this view.
    token: Option<(Token, bool)>,
    /// When the last move between two computers was shown, unless the next has been asked for.
    move_shown: Option<Instant>,
    /// Only while the client is not keeping up.
    backlog: Option<Box<Backlog>>,
}

/// When a client last heard that a person is waiting.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Heard {
    #[default]
    Never,
    Earlier,
    InThisGame,
}

impl Feed {
    pub fn toggle_mute(&mut self) -> Event {
        self.is_muted = !self.is_muted;
        Event::Muted(self.is_muted)
    }

    /// Starts to skip when the output is backed up. When it no longer is, gives what to show, and
    /// whether a recap has to follow. The screen needs none of this, as it draws only its latest
    /// frame.
    pub fn keep_up(&mut self, is_backed_up: bool, display: &Display) -> Option<(Vec<Event>, bool)> {
        if is_backed_up && !display.is_full_screen() {
            self.backlog.get_or_insert_default();
            return None;
        }
        Some(self.backlog.take()?.finish())
    }

    /// The events of an update that are to be shown now. With `is_wanted`, that is all of them.
    pub fn sift(&mut self, events: Vec<Event>, is_wanted: bool, status: &Status) -> Vec<Event> {
        match &mut self.backlog {
            None => events,
            Some(backlog) if is_wanted => backlog.before(events),
            Some(backlog) => backlog.sift(events, status.is_watching()),
        }
    }

    /// With `is_own`, the event comes of the client's own command.
    pub fn show(
        &mut self,
        event: &Event,
        is_own: bool,
        status: &Status,
        display: &mut Display,
        now: Instant,
    ) {
        match event {
            Event::Chat(_) if self.is_muted && !is_own => return,
            Event::SomeoneWaits(_) => {
                self.is_listening = false;
                if !self.hears_of_a_person(status, display) {
                    return;
                }
                self.heard = Heard::InThisGame;
            }
            Event::Start(_, Occasion::NewGame) if self.heard != Heard::Never => {
                self.heard = Heard::Earlier
            }
            Event::Token(token) => {
                let is_known =
                    self.token.replace((token.clone(), true)) == Some((token.clone(), true));
                if is_known && display.is_for_a_person() && !display.is_full_screen() {
                    return;
                }
            }
            Event::Turn(_) => {
                let is_exhibition = matches!(status.place, Place::Playing(_, GameKind::Exhibition));
                self.move_shown = is_exhibition.then_some(now);
            }
            _ => {}
        }
        display.show(event, status.viewer);
    }

    pub fn show_token_again(&mut self) {
        self.token.iter_mut().for_each(|(_, is_shown)| *is_shown = false);
    }

    /// The latest token, counting any in `events`.
    pub fn token<'a>(&'a self, events: &'a [Event]) -> Option<&'a Token> {
        let new = events
            .iter()
            .find_map(|it| if let Event::Token(token) = it { Some(token) } else { None });
        new.or(self.token.as_ref().map(|(token, _)| token))
    }

    /// What is worth adding after `event`.
    pub fn follow_up(
        &mut self,
        event: &Event,
        id: ClientId,
        status: &Status,
        display: &Display,
        world: &mut impl World,
    ) -> Option<Event> {
        match event {
            Event::End(..) | Event::Turn(_)
                if !self.is_listening && self.hears_of_a_person(status, display) =>
            {
                let wanted = world.host(|host| host.ask_who_waits(id));
                self.is_listening = wanted.is_none();
                self.heard = wanted.map_or(self.heard, |_| Heard::InThisGame);
                wanted.map(Event::SomeoneWaits)
            }
            Event::Waiting(None) if display.is_for_a_person() => Some(Event::Others(
                world.host(|host| host.census(id)).connections.saturating_sub(1),
            )),
            Event::Offer if !std::mem::replace(&mut self.has_had_tip, true) => {
                Some(Event::ReviewTip)
            }
            _ => None,
        }
    }

    /// Whoever plays the computer hears that a person is waiting after each game. People also hear
    /// it in mid-game, the first time.
    fn hears_of_a_person(&self, status: &Status, display: &Display) -> bool {
        match status.place {
            Place::Finished { contest: GameKind::AgainstComputer(_), .. } => {
                !(self.heard == Heard::InThisGame && display.is_for_a_person())
            }
            Place::Playing(_, GameKind::AgainstComputer(_)) => {
                self.heard == Heard::Never && display.is_for_a_person()
            }
            _ => false,
        }
    }

    /// When two computers should make their next move. Not while the last would go unseen.
    /// The table keeps any `--pace` itself.
    pub fn next_move_due(&self, display: &Display, is_paced: bool) -> Option<Instant> {
        let is_busy = !display.unsent().is_empty() || display.agreement_due().is_some();
        let pace = if display.is_full_screen() && !is_paced { SCREEN_PACE } else { Duration::ZERO };
        self.move_shown.filter(|_| !is_busy).map(|shown| shown + pace)
    }

    pub fn note_next_move_asked(&mut self) {
        self.move_shown = None;
    }
}
