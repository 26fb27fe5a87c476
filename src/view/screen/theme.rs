//! The screen's colours: middle tones from the 256, which read on dark and light terminals alike.

use anstyle::{Ansi256Color, Color, Style};

use crate::rules::Mark;

const fn color(index: u8) -> Option<Color> {
    Some(Color::Ansi256(Ansi256Color(index)))
}

const fn on(foreground: u8, background: u8) -> Style {
    Style::new().fg_color(color(foreground)).bg_color(color(background))
}

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = PLAIN.bold();
pub const FAINT: Style = PLAIN.fg_color(color(244));
pub const ERROR: Style = PLAIN.fg_color(color(203));
pub const CHAT: Style = PLAIN.fg_color(color(71));
pub const TITLE: Style = on(255, 24).bold();
pub const BUTTON: Style = on(252, 238);
pub const FOCUS: Style = on(16, 222).bold();
/// The square under the cursor.
pub const CURSOR: Style = on(222, 238).bold();
/// The square that a hint suggests.
pub const HINT: Style = on(16, 114).bold();
pub const WINNING: Style = on(16, 222).bold();
/// Grid lines have the same foreground and background, so that they show as solid blocks, and still
/// as characters without colour.
pub const GRID: Style = on(240, 240);
/// The bar that shows an entrant's points, solid like [`GRID`].
pub const BAR: Style = on(31, 31);

fn ink(mark: Mark) -> u8 {
    match mark {
        Mark::X => 203,
        Mark::O => 39,
    }
}

pub fn mark(mark: Mark) -> Style {
    STRONG.fg_color(color(ink(mark)))
}

/// A mark under the cursor, which keeps its own colour.
pub fn cursor_on(mark: Mark) -> Style {
    CURSOR.fg_color(color(ink(mark)))
}

/// A mark on its own colour.
pub fn chip(mark: Mark) -> Style {
    on(16, ink(mark)).bold()
}

/// Solid blocks of a mark's colour.
pub fn solid(mark: Mark) -> Style {
    on(ink(mark), ink(mark))
}
