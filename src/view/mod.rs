//! The views: five ways to render the same events.
//!
//! `text` renders the three views that scroll, `screen` the full screen, and `bot` the lines for
//! programs. The views for people share their sentences, which are in `words`. No view does any
//! I/O: each writes to an [`OutputBuffer`].

mod bot;
mod buffer;
mod chart;
mod coaching;
mod grid;
mod help;
mod names;
mod phrases;
mod screen;
mod spoken;
pub mod standings;
mod text;
mod words;
mod wrap;

use std::time::Instant;

pub use buffer::OutputBuffer;
pub use grid::Orientation;
pub use phrases::{Count, list};
pub use screen::{PREPARE_TERMINAL, RESTORE_TERMINAL, Screen};
use text::Flavor;
pub use words::GREETING;

use self::text::TextView;
use crate::protocol::{Event, Prompt, Status, ViewKind, Viewer};

/// How one client is shown events.
pub enum View {
    Text(TextView),
    Screen(Box<Screen>),
    Bot,
}

impl View {
    /// Returns the view of that kind, or `None` for the screen, which needs a terminal first.
    pub fn line_based(kind: ViewKind) -> Option<View> {
        match kind {
            ViewKind::Text => Some(View::default()),
            ViewKind::Color => Some(View::Text(TextView::new(Flavor::Color))),
            ViewKind::Spoken => Some(View::Text(TextView::new(Flavor::Spoken))),
            ViewKind::Screen => None,
            ViewKind::Bot => Some(View::Bot),
        }
    }

    pub fn kind(&self) -> ViewKind {
        match self {
            View::Text(text) => match text.flavor {
                Flavor::Plain => ViewKind::Text,
                Flavor::Color => ViewKind::Color,
                Flavor::Spoken => ViewKind::Spoken,
            },
            View::Screen(_) => ViewKind::Screen,
            View::Bot => ViewKind::Bot,
        }
    }

    pub fn set_orientation(&mut self, orientation: Orientation) {
        match self {
            View::Text(text) => text.orientation = orientation,
            View::Screen(screen) => screen.set_orientation(orientation),
            View::Bot => {}
        }
    }

    /// Writes an event. The screen only records it, to be shown in the next frame.
    pub fn render(&mut self, event: &Event, viewer: Viewer, out: &mut OutputBuffer) {
        match self {
            View::Text(text) => text.render(event, viewer, out),
            View::Bot => bot::render(event, viewer, out),
            View::Screen(screen) => {
                screen.observe(event, viewer);
                out.owe_prompt();
            }
        }
    }

    /// Returns when the screen's next frame is due, if any. None is due while earlier
    /// output is unsent, so a slow link gets only the latest picture.
    pub fn next_frame(&self, out: &OutputBuffer) -> Option<Instant> {
        let View::Screen(screen) = self else { return None };
        screen.next_frame(out.owes_prompt()).filter(|_| out.bytes().is_empty())
    }

    /// Writes the prompt, if anything has been written since it was last shown. Returns whether
    /// that has left a line open.
    pub fn write_prompt(
        &mut self,
        status: &Status,
        prompt: Option<Prompt>,
        now: Instant,
        out: &mut OutputBuffer,
    ) -> bool {
        match (&mut *self, prompt) {
            (View::Screen(screen), _) => {
                screen.set_status(status, prompt, now);
                return false;
            }
            _ if !out.owes_prompt() => return false,
            (View::Text(_), Some(prompt)) => text::prompt(prompt, out),
            (View::Bot, Some(Prompt::Menu(menu))) => bot::menu(&menu, out),
            _ => {}
        }
        out.clear_owed_prompt();
        matches!(self, View::Text(_)) && prompt.is_some()
    }

    /// On the screen, draws what has changed, if a frame is owed and due.
    pub fn draw_frame(&mut self, typed: &[u8], now: Instant, out: &mut OutputBuffer) {
        if self.next_frame(out).is_some_and(|due| due <= now)
            && let View::Screen(screen) = self
        {
            screen.draw(typed, now, out);
            out.clear_owed_prompt();
        }
    }
}

impl Default for View {
    fn default() -> View {
        View::Text(TextView::new(Flavor::Plain))
    }
}
