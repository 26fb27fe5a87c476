//! The full-screen view: remembers what events have said, and turns keys and clicks into lines.
//!
//! A click only ever becomes a line that could have been typed, so the table needs to know nothing
//! of it.

mod frame;
mod layout;
mod messages;
mod paint;
mod projector;
mod replay;
mod theme;
mod tiles;

use std::fmt::Display;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::text::{self, Flavor};
use super::{OutputBuffer, grid, standings, words};
use crate::computer::Review;
use crate::protocol::input::{Key, Size};
use crate::protocol::{
    Ending, Event, Identity, Prompt, Score, Standings, StartReason, Token, Topic, Viewer,
};
use crate::rules::{ByPlayer, Game, Square};
use frame::{Frame, Target};
use messages::{Message, Messages};
use replay::Replay;

/// The alternate screen, no wrapping at the right edge, and clicks reported in SGR form.
pub const PREPARE_TERMINAL: &str = "\x1b[?1049h\x1b[?7l\x1b[?1000h\x1b[?1006h";
pub const RESTORE_TERMINAL: &str = "\x1b[?1006l\x1b[?1000l\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";

/// The least time between two frames, and between two that redraw everything. They are the dearest
/// thing that a key can ask for.
const FRAME: Duration = Duration::from_millis(20);
const REDRAW: Duration = Duration::from_millis(250);
/// An Enter this soon after the end of a game was meant as a move.
const REFLEX: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Screen {
    size: Size,
    scene: Scene,
    viewer: Viewer,
    prompt: Option<Prompt>,
    /// When that prompt came up.
    prompted: Option<Instant>,
    messages: Messages,
    /// A long answer, shown in place of the board until it is dismissed.
    page: Option<Page>,
    /// A review, shown in the same way.
    replay: Option<Replay>,
    /// Only someone who watches a tournament has one, and sees the projector's picture.
    scoreboard: Option<Arc<Standings>>,
    /// Which of [`Screen::buttons`] Enter presses.
    focus: Option<usize>,
    shown: Frame,
    /// When the next frame may be drawn, and the next that redraws everything.
    rest: Option<(Instant, Instant)>,
}

#[derive(Default)]
enum Scene {
    #[default]
    Idle,
    Waiting,
    Entrant,
    Match(Box<Match>),
}

struct Match {
    game: Arc<Game>,
    players: ByPlayer<Identity>,
    score: Score,
    ending: Option<Ending>,
    cursor: Square,
    token: Option<Token>,
}

struct Page {
    lines: Vec<String>,
    top: usize,
}

/// A label, and the line that pressing it sends.
type Button = (&'static str, &'static str);

impl Screen {
    pub fn open(size: Size, out: &mut OutputBuffer) -> Screen {
        out.break_line();
        out.push(PREPARE_TERMINAL);
        Screen { size, ..Screen::default() }
    }

    /// Restores the terminal. With `parting`, a finished game or tournament is left on it.
    pub fn close(self, parting: bool, out: &mut OutputBuffer) {
        out.push(RESTORE_TERMINAL);
        out.leave_line_open();
        if let Some(standings) = self.scoreboard.filter(|it| parting && it.progress.is_over()) {
            projector::leave_behind(&standings, layout::window(self.size), out);
        } else if let Scene::Match(current) = &self.scene
            && let Some(ending) = current.ending.filter(|_| parting)
        {
            for event in
                &[Event::Board(current.game.clone()), Event::End(ending, current.game.clone())]
            {
                text::render(Flavor::Plain, event, self.viewer, out);
            }
        }
    }

    pub fn resize(&mut self, size: Size) {
        // Until it is drawn again, a click still means what it did, unless things have moved.
        if std::mem::replace(&mut self.size, size) != size {
            self.shown.forget_targets();
        }
        self.shown.forget_rows();
    }

    pub(super) fn observe(&mut self, event: &Event, viewer: Viewer) {
        self.follow(event, viewer);
        if matches!(event, Event::Idle | Event::Waiting(_) | Event::Entrant(_)) {
            self.focus = self.first_focus();
        }
        let mut lines = Vec::new();
        words::tell(event, viewer, &mut |line: &dyn Display| lines.push(line.to_string()));
        match event {
            Event::Review(review) => self.replay = Some(Replay::new(Review::clone(review))),
            Event::Help(Topic::Commands { .. } | Topic::Rules(_))
            | Event::Games { total: 1.., .. } => {
                self.page = Some(Page { lines, top: 0 });
            }
            Event::Standings(all) if self.scoreboard.is_none() && !all.progress.is_over() => {
                standings::table(all, true, &mut |line| lines.push(line.to_string()));
                self.page = Some(Page { lines, top: 0 });
            }
            Event::Audience(all) | Event::Standings(all) | Event::Scoreboard(all) => {
                self.scoreboard = Some(all.clone())
            }
            Event::Entrant(_) => {
                self.scoreboard = None;
                lines.into_iter().skip(1).for_each(|it| self.messages.note(Message::OfGame(it)));
            }
            Event::Chat(chat) => {
                self.messages.note(Message::Chat {
                    prefix: words::chat_prefix(chat),
                    text: chat.text.clone(),
                });
            }
            Event::Refused(_) => self.messages.note(Message::Error(lines.concat())),
            Event::View(_) => self.messages.note(Message::Notice(
                "Type 'help' for the commands, or 'view text' to leave.".into(),
            )),
            // The long form would take two of the panel's lines.
            Event::Moved(game) if !lines.is_empty() && !grid::is_numbered(game.shape()) => {
                let chosen =
                    game.last_move().map(|square| format!("{} chooses {square}", !game.to_move()));
                self.messages.note(Message::OfGame(chosen.unwrap_or_default()));
            }
            // The command gets a line of its own, to be copied whole.
            Event::Waiting(Some(room)) => {
                self.messages.note(Message::OfGame("Your friend types:".into()));
                self.messages.note(Message::OfGame(format!("join {room}")));
            }
            // Each of these has a place of its own on the screen.
            Event::Token(_) | Event::Question(_) | Event::ReviewTip => {}
            Event::Turn(_) | Event::Score(_) | Event::Waiting(_) | Event::Idle | Event::Menu => {}
            Event::Start(..) | Event::Entered { .. } => {
                self.messages.note(Message::OfGame(lines.swap_remove(0)))
            }
            // The next game may start at once, and this is the only word of why.
            Event::End(Ending::Abandoned(..), _) => {
                self.messages.note(Message::Notice(lines.join(" ")))
            }
            Event::Moved(_)
            | Event::End(..)
            | Event::Offered(..)
            | Event::Undone(_)
            | Event::Moves(_)
            | Event::Others(_)
            | Event::Hint(_)
            | Event::Hurry { .. }
            | Event::Reprieved(_)
            | Event::Thinking
            | Event::RoundPlayed
            | Event::Ready(_) => {
                lines.into_iter().for_each(|line| self.messages.note(Message::OfGame(line)));
            }
            _ => lines.into_iter().for_each(|line| self.messages.note(Message::Notice(line))),
        }
    }

    /// Keeps the scene in step with the table.
    fn follow(&mut self, event: &Event, viewer: Viewer) {
        let is_new_game = matches!(
            (event, &self.scene),
            (Event::Start(_, StartReason::NewGame), _) | (Event::Start(..), Scene::Waiting)
        );
        if is_new_game
            || matches!(event, Event::Idle | Event::Menu | Event::Entered { .. } | Event::Undone(_))
        {
            self.messages.forget_game();
            (self.page, self.replay) = (None, None);
        }
        match (event, &mut self.scene) {
            (Event::Idle | Event::Menu | Event::Outside(_), scene) => *scene = Scene::Idle,
            (Event::Entrant(_) | Event::Audience(_), scene) => *scene = Scene::Entrant,
            (Event::Waiting(_), scene) => *scene = Scene::Waiting,
            (Event::Start(lineup, _), scene) => {
                let (game, players) = (lineup.game.clone(), lineup.players.clone());
                let cursor =
                    Square { row: game.shape().rows() / 2, column: game.shape().columns() / 2 };
                // A change of marks comes without the token.
                let token = if let (Scene::Match(old), true) = (&mut *scene, viewer == self.viewer)
                {
                    old.token.take()
                } else {
                    None
                };
                let token = token.filter(|_| {
                    lineup.players.iter().all(|who| matches!(who, Identity::Person(_)))
                });
                *scene = Scene::Match(Box::new(Match {
                    game,
                    players,
                    score: lineup.score,
                    ending: None,
                    cursor,
                    token,
                }));
                self.viewer = viewer;
                self.shown.forget_targets();
            }
            (Event::Moved(game), Scene::Match(current)) => {
                current.game.clone_from(game);
                if let Some(square) = game.last_move().filter(|_| viewer.is(!game.to_move())) {
                    current.cursor = square;
                }
                // Reading must not cost a player their turn.
                self.page.take_if(|_| viewer.is(game.to_move()));
            }
            (Event::End(ending, _), Scene::Match(current)) => current.ending = Some(*ending),
            (Event::Score(score), Scene::Match(current)) => current.score = *score,
            (Event::Token(token), Scene::Match(current)) => current.token = Some(token.clone()),
            (Event::Renamed(player, name), Scene::Match(current)) => {
                current.players[*player] = Identity::Person(Some(name.clone()))
            }
            (Event::Named(name), Scene::Match(current)) => {
                if let Viewer::Player(me) = viewer {
                    current.players[me] = Identity::Person(Some(name.clone()));
                }
            }
            _ => {}
        }
    }

    pub fn set_prompt(&mut self, prompt: Option<Prompt>, now: Instant) {
        self.rest.get_or_insert((now, now + FRAME));
        if std::mem::replace(&mut self.prompt, prompt) != prompt {
            (self.focus, self.prompted) = (self.first_focus(), Some(now));
        }
    }

    pub(super) fn next_frame(&self) -> Option<Instant> {
        self.rest.map(|(frame, redraw)| if self.shown.is_unknown() { redraw } else { frame })
    }

    pub(super) fn draw(&mut self, typed: &[u8], now: Instant, out: &mut OutputBuffer) {
        let redraw = self.rest.filter(|_| !self.shown.is_unknown()).map_or(now + REDRAW, |it| it.1);
        self.rest = Some((now + FRAME, redraw));
        let frame = paint::frame(self, &String::from_utf8_lossy(typed));
        frame.write_changes(&self.shown, out);
        self.shown = frame;
    }

    fn first_focus(&self) -> Option<usize> {
        match (self.prompt, &self.scene) {
            // A default board may not be among the buttons, and Enter takes it all the same.
            (Some(Prompt::Menu(menu)), _) => {
                menu.options().iter().position(|&option| option == menu.default_answer())
            }
            // A stray Enter must not take someone away from the friend that they are waiting for.
            (_, Scene::Waiting | Scene::Entrant) => None,
            _ => Some(0),
        }
    }

    fn buttons(&self) -> Vec<Button> {
        match (self.prompt, &self.scene) {
            (Some(Prompt::Menu(menu)), _) => {
                menu.options().iter().map(|&option| (option, option)).collect()
            }
            (Some(Prompt::PlayAgain), _) => {
                vec![("Yes", "y"), ("No", "n"), ("Review", "review"), ("New game", "play")]
            }
            (_, Scene::Idle) => vec![("New game", "play"), ("Help", "help"), ("Quit", "quit")],
            (_, Scene::Waiting) => {
                vec![("Play the computer", "play computer"), ("New game", "play")]
            }
            (_, Scene::Entrant) => vec![("Only watch", "watch"), ("Standings", "standings")],
            (_, Scene::Match(_)) => Vec::new(),
        }
    }

    /// Handles a key or a click, and gives the line that it stands for, if any.
    pub fn press(&mut self, key: Key) -> Option<String> {
        let (down, right) = match key {
            Key::Up => (-1, 0),
            Key::Down => (1, 0),
            Key::WheelUp | Key::WheelDown if self.page.is_none() && self.replay.is_none() => {
                return None;
            }
            Key::WheelUp => (-1, 0),
            Key::WheelDown => (1, 0),
            Key::Left => (0, -1),
            Key::Right => (0, 1),
            Key::Click { column, row } => return self.activate(self.shown.target_at(column, row)?),
            Key::Escape => {
                (self.page, self.replay) = (None, None);
                return None;
            }
            Key::Redraw => {
                self.resize(self.size);
                return None;
            }
        };
        let buttons = self.buttons().len();
        if let Some(replay) = &mut self.replay {
            replay.step(down + right);
        } else if let Some(page) = &mut self.page {
            page.top = page.top.saturating_add_signed(down.into()).min(self.shown.last_top);
        } else if buttons > 0 {
            let moved =
                self.focus.map_or(0, |focus| focus.saturating_add_signed((down + right).into()));
            self.focus = Some(moved.min(buttons - 1));
        } else if let Scene::Match(current) = &mut self.scene {
            current.cursor =
                current.game.shape().step(current.cursor, (down, right)).unwrap_or(current.cursor);
        }
        None
    }

    /// Handles Enter, and gives the line to send: what was typed, or else what is in focus.
    pub fn enter(&mut self, typed: String, now: Instant) -> Option<String> {
        if !typed.is_empty() {
            (self.page, self.replay) = (None, None);
            return Some(typed);
        }
        let is_reflex = self.prompt == Some(Prompt::PlayAgain)
            && self.prompted.is_some_and(|since| now < since + REFLEX);
        match self.focused() {
            Some(Target::Line("y")) if is_reflex => None,
            Some(target) => self.activate(target),
            None => matches!(self.prompt, Some(Prompt::Menu(_))).then_some(typed),
        }
    }

    /// What Enter on an empty line does. Keys may have come since the last frame, so it is not
    /// taken from there.
    fn focused(&self) -> Option<Target> {
        let button = self.focus.and_then(|focus| self.buttons().get(focus).copied());
        match (&self.page, button, &self.scene) {
            _ if self.shown.is_too_small => None,
            _ if self.replay.is_some() => Some(Target::Page),
            (Some(_), ..) => Some(Target::Page),
            (None, Some((_, line)), _) => Some(Target::Line(line)),
            (None, None, Scene::Match(current)) => Some(Target::Square(current.cursor)),
            (None, None, _) => None,
        }
    }

    fn activate(&mut self, target: Target) -> Option<String> {
        match (target, &mut self.scene) {
            (Target::Line(line), _) => return Some(line.into()),
            (Target::Step(by), _) => self.replay.as_mut()?.step(by),
            (Target::Retry, _) => return self.replay.take()?.retry(),
            (Target::Page, _) => {
                self.replay = None;
                let turned = self.page.take().zip(self.shown.next_page);
                self.page = turned.map(|(page, top)| Page { top, ..page });
            }
            (Target::Square(square), Scene::Match(current)) => {
                current.cursor = square;
                // Out of turn it only moves the cursor; a line would be kept and played later.
                if let Some(Prompt::Move(_, shape)) = self.prompt {
                    return Some(shape.number(square).to_string());
                }
            }
            (Target::Square(_), _) => {}
        }
        None
    }
}
