//! The full-screen view: turns keys and clicks into lines, and decides when to draw a frame.
//!
//! Events update the `model`, `paint` turns the model into a `frame`, and the rows that differ from
//! the last frame are sent to the terminal.
//!
//! A click only ever becomes a line that could have been typed, so the table needs to know nothing
//! of it.

mod buttons;
mod frame;
mod layout;
mod messages;
mod model;
mod paint;
mod picker;
mod projector;
mod replay;
mod status_line;
mod theme;
mod tiles;

use std::sync::Arc;
use std::time::{Duration, Instant};

use buttons::ButtonAction;
use frame::{Frame, Target};
use model::{Page, ScreenModel};

use self::buttons::Dialog;
use super::Orientation;
use super::buffer::OutputBuffer;
use super::names::Names;
use super::text::TextView;
use crate::protocol;
use crate::protocol::input::{Key, Size};
use crate::protocol::{Command, Event, Location, Prompt, ServerKind, Status, Viewer};

/// Switches to the alternate screen, turns off wrapping at the right edge, has clicks reported in
/// SGR form, and has pasted text bracketed.
pub const PREPARE_TERMINAL: &str = "\x1b[?1049h\x1b[?7l\x1b[?1000h\x1b[?1006h\x1b[?2004h";
/// Undoes [`PREPARE_TERMINAL`], resets the colours and shows the cursor.
pub const RESTORE_TERMINAL: &str =
    "\x1b[?2004l\x1b[?1006l\x1b[?1000l\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";

/// The least time between two frames. A frame is the most expensive thing that a key can ask for.
const FRAME_INTERVAL: Duration = Duration::from_millis(20);
/// The least time between two frames that redraw everything, which cost more still.
const REDRAW_INTERVAL: Duration = Duration::from_millis(250);
/// An Enter this soon after the end of a game was meant as a move, so it accepts no rematch.
const REMATCH_GUARD: Duration = Duration::from_millis(500);
/// A second click in the same place this soon is part of a double click.
const DOUBLE_CLICK: Duration = Duration::from_millis(500);

/// One client's full-screen view.
#[derive(Default)]
pub struct Screen {
    size: Size,
    model: ScreenModel,
    /// When the current prompt came up.
    prompted_at: Option<Instant>,
    last_click: Option<Click>,
    /// A button that closes the screen acts when it is let go. If it acted on the press, the terminal
    /// would report the release to the shell.
    held: Option<ButtonAction>,
    /// The last frame drawn. The next is sent as changes to it, and clicks are looked up in it.
    shown: Frame,
    /// `None` until the first call to [`Screen::set_status`]. No frame is due before then.
    pacing: Option<FramePacing>,
}

/// A click that pressed a button.
struct Click {
    cell: (usize, usize),
    action: ButtonAction,
    at: Instant,
}

/// The earliest times at which the screen may be drawn again.
#[derive(Clone, Copy)]
struct FramePacing {
    next_frame: Instant,
    next_redraw: Instant,
}

impl Screen {
    /// Takes over the terminal. The first frame is drawn later.
    pub fn open(size: Size, has_network: bool, out: &mut OutputBuffer) -> Screen {
        out.break_line();
        out.push(PREPARE_TERMINAL);
        Screen { size, model: ScreenModel::new(has_network), ..Screen::default() }
    }

    /// Restores the terminal. With `parting`, a finished game or tournament is left on it.
    pub fn close(self, parting: bool, out: &mut OutputBuffer) {
        out.push(RESTORE_TERMINAL);
        out.leave_line_open();
        if !parting {
            return;
        }
        if let Some(standings) = &self.model.scoreboard
            && standings.progress.is_over()
        {
            projector::leave_behind(standings, layout::window(self.size), out);
        } else if let Some((game, details)) = self.model.game()
            && let Some(ending) = details.ending()
        {
            let game = Arc::new(game.clone());
            let mut text = TextView::with(Names::of(&details.players), self.model.orientation);
            for event in &[Event::Board(game.clone()), Event::End(ending, game)] {
                text.render(event, self.model.viewer, out);
            }
        }
    }

    /// Records the window's size, and has the next frame redraw everything.
    pub fn resize(&mut self, size: Size) {
        // Until it is drawn again, a click still means what it did, unless things have moved.
        if std::mem::replace(&mut self.size, size) != size {
            self.shown.forget_targets();
        }
        self.shown.forget_rows();
    }

    pub(super) fn set_orientation(&mut self, orientation: Orientation) {
        self.model.orientation = orientation;
    }

    pub(super) fn observe(&mut self, event: &Event, viewer: Viewer) {
        self.model.observe(event, viewer);
        // A click on the old game's picture must not become a move in the new game.
        if matches!(event, Event::Start(..)) {
            self.shown.forget_targets();
        }
    }

    /// Takes the client's status, and what it is being asked for.
    pub fn set_status(&mut self, status: &Status, prompt: Option<Prompt>, now: Instant) {
        self.pacing
            .get_or_insert(FramePacing { next_frame: now, next_redraw: now + FRAME_INTERVAL });
        if self.model.prompt != prompt {
            self.prompted_at = Some(now);
            self.held = None;
        }
        self.model.set_status(status, prompt);
    }

    /// Returns when the next frame is due: as soon as may be if something `has_changed`, and
    /// otherwise when the clock ticks.
    pub(super) fn next_frame(&self, has_changed: bool) -> Option<Instant> {
        let pacing = self.pacing?;
        let soonest = if self.shown.is_unknown() { pacing.next_redraw } else { pacing.next_frame };
        if has_changed { Some(soonest) } else { Some(self.shown.next_tick?.max(soonest)) }
    }

    /// Paints a frame with `typed` on its command line, and writes the rows that have changed.
    pub(super) fn draw(&mut self, typed: &[u8], now: Instant, out: &mut OutputBuffer) {
        let next_redraw = match self.pacing {
            Some(pacing) if !self.shown.is_unknown() => pacing.next_redraw,
            _ => now + REDRAW_INTERVAL,
        };
        self.pacing = Some(FramePacing { next_frame: now + FRAME_INTERVAL, next_redraw });
        let frame = paint::frame(&self.model, self.size, &String::from_utf8_lossy(typed), now);
        frame.write_changes(&self.shown, out);
        self.shown = frame;
    }

    /// Whether the client is answering one of the screen's own questions.
    pub fn has_dialog_open(&self) -> bool {
        self.model.dialog.is_some()
    }

    /// Asks whether to leave the game. Returns false if that question is open already.
    pub fn ask_about_leaving(&mut self) -> bool {
        let is_new = self.model.dialog != Some(Dialog::Leave);
        self.model.close_overlays();
        self.model.set_dialog(Some(Dialog::Leave));
        is_new
    }

    /// Handles a key or a click, and returns the line that it stands for, if any.
    pub fn press(&mut self, key: Key, now: Instant) -> Option<String> {
        if !matches!(key, Key::Tab | Key::Release | Key::Redraw) {
            self.model.tabbed = None;
        }
        let (down, right) = match key {
            Key::Up => (-1, 0),
            Key::Down => (1, 0),
            Key::WheelUp | Key::WheelDown
                if self.model.page.is_none() && self.model.replay.is_none() =>
            {
                return None;
            }
            Key::WheelUp => (-1, 0),
            Key::WheelDown => (1, 0),
            Key::Left => (0, -1),
            Key::Right => (0, 1),
            Key::Click { column, row } => return self.click((column, row), now),
            Key::Release => {
                let action = self.held.take()?;
                return self.activate(Target::Button(action));
            }
            Key::Tab => {
                self.model.tab();
                return None;
            }
            Key::Escape => {
                let model = &mut self.model;
                let is_covered =
                    model.page.is_some() || model.replay.is_some() || model.dialog.is_some();
                model.close_overlays();
                let may_go_back =
                    model.status.menu.is_some() && model.status.location != Location::Idle;
                return (may_go_back && !is_covered).then(|| "cancel".into());
            }
            Key::Redraw => {
                self.resize(self.size);
                return None;
            }
        };
        let buttons = self.model.choices().len();
        if let Some(replay) = &mut self.model.replay {
            match key {
                Key::Up | Key::Down => replay.move_focus(down),
                _ => replay.step(down + right),
            }
        } else if let Some(page) = &mut self.model.page {
            page.top = page.top.saturating_add_signed(down.into()).min(self.shown.last_top);
        } else if buttons > 0 && !self.model.has_cursor() {
            let moved = self
                .model
                .focus
                .map_or(0, |focus| focus.saturating_add_signed((down + right).into()));
            self.model.focus = Some(moved.min(buttons - 1));
        } else if let Some(shape) = self.model.game().map(|(game, _)| game.shape())
            && let Some(details) = &mut self.model.details
        {
            let down = if self.model.orientation.flips(shape) { -down } else { down };
            details.cursor = shape.step(details.cursor, (down, right)).unwrap_or(details.cursor);
        }
        None
    }

    fn click(&mut self, cell: (usize, usize), now: Instant) -> Option<String> {
        self.held = None;
        let target = self.shown.target_at(cell.0, cell.1)?;
        if let Target::Button(action) = &target {
            // The second half of a double click must not press a button that the first has brought
            // up, as when No takes the place of Decline.
            if let Some(last) = &self.last_click
                && last.cell == cell
                && last.action != *action
                && now < last.at + DOUBLE_CLICK
            {
                return None;
            }
            self.last_click = Some(Click { cell, action: action.clone(), at: now });
            if action.leaves() {
                self.held = Some(action.clone());
                return None;
            }
        }
        self.activate(target)
    }

    /// Handles Enter, and returns the line to send: what was typed, or else what is in focus.
    pub fn enter(&mut self, typed: String, now: Instant) -> Option<String> {
        if let Some(dialog) = self.model.dialog
            && !typed.trim().is_empty()
        {
            self.model.close_overlays();
            return answer_dialog(dialog, typed);
        }
        if !typed.is_empty() {
            // Two friends may talk about a review while it is open.
            let is_chat = matches!(
                protocol::parse(&Command::tidy(&typed), ServerKind::USUAL),
                Ok(Command::Say(_))
            );
            if !is_chat || self.model.replay.is_none() {
                self.model.close_overlays();
            }
            return Some(typed);
        }
        let is_reflex = self.model.prompt == Some(Prompt::PlayAgain)
            && self.prompted_at.is_some_and(|since| now < since + REMATCH_GUARD);
        match self.focused() {
            Some(Target::Button(ButtonAction::Send(line))) if is_reflex && line == "y" => None,
            Some(target) => self.activate(target),
            None => matches!(self.model.prompt, Some(Prompt::Menu(_))).then_some(typed),
        }
    }

    /// Returns what Enter on an empty line activates. It comes from the model, because keys may
    /// have been pressed since the last frame.
    fn focused(&self) -> Option<Target> {
        if self.shown.is_too_small {
            return None;
        }
        if let Some(replay) = &self.model.replay {
            return Some(replay.focused());
        }
        if self.model.page.is_some() {
            return Some(Target::Page);
        }
        if let Some(index) = self.model.tabbed {
            return Some(Target::Button(self.model.buttons().into_iter().nth(index)?.action));
        }
        if let Some(details) = &self.model.details
            && self.model.has_cursor()
        {
            return Some(Target::Square(details.cursor));
        }
        let button = self.model.choices().into_iter().nth(self.model.focus?)?;
        Some(Target::Button(button.action))
    }

    /// Acts on a target that was clicked or entered, and returns the line to send, if any.
    fn activate(&mut self, target: Target) -> Option<String> {
        self.model.tabbed = None;
        self.model.set_dialog(None);
        match (target, &mut self.model.details) {
            (Target::Button(ButtonAction::Send(line)), _) => return Some(line),
            (Target::Button(ButtonAction::Open(dialog)), _) => self.model.set_dialog(Some(dialog)),
            (Target::Button(ButtonAction::CloseDialog), _) => {}
            (Target::Step(by), _) => self.model.replay.as_mut()?.step(by),
            (Target::ShowMoves(moves), _) => self.model.replay.as_mut()?.show(moves),
            (Target::PlayOn(moves), _) => return Some(self.model.replay.take()?.play_on(moves)),
            (Target::Page, _) => {
                self.model.replay = None;
                self.model.page = match (self.model.page.take(), self.shown.next_page) {
                    (Some(page), Some(top)) => Some(Page { top, ..page }),
                    _ => None,
                };
            }
            (Target::Square(square), Some(details)) => {
                details.cursor = square;
                // Out of turn it only moves the cursor; a line would be kept and played later.
                if let Some(Prompt::Move(_, shape)) = self.model.prompt {
                    return Some(shape.number(square).to_string());
                }
            }
            (Target::Square(_), _) => {}
        }
        None
    }
}

/// Returns the line to send for what was typed under a dialog, if any.
fn answer_dialog(dialog: Dialog, typed: String) -> Option<String> {
    match (dialog, protocol::parse(&Command::tidy(&typed), ServerKind::USUAL)) {
        // A friend may well pass on the whole line that they were shown.
        (Dialog::RoomName, Ok(Command::Join(Some(_), _))) => {}
        (Dialog::RoomName, _) => return Some(format!("join {}", typed.trim())),
        (Dialog::Name, Ok(Command::Name(_, name))) if !name.is_empty() => {}
        (Dialog::Name, _) => return Some(format!("name {}", typed.trim())),
        // These are meant for the dialog, and not for the table's question beneath it.
        (_, Ok(Command::Yes)) => return dialog.confirmed().map(String::from),
        (_, Ok(Command::No | Command::Cancel)) => return None,
        _ => {}
    }
    Some(typed)
}
