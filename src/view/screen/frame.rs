//! One picture of the screen, what can be clicked in it, and the bytes that draw it.

use std::time::Instant;

use anstyle::Style;

use super::buttons::ButtonAction;
use crate::rules::Square;
use crate::view::buffer::OutputBuffer;

/// An area of the terminal, in characters, counted from zero at the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub left: usize,
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

impl Rect {
    /// Returns the area without its last `rows`, and those rows.
    pub fn split_off_bottom(self, rows: usize) -> (Rect, Rect) {
        let height = self.height - rows;
        (Rect { height, ..self }, Rect { top: self.top + height, height: rows, ..self })
    }

    pub fn bottom(self) -> usize {
        self.top + self.height
    }

    /// Returns a rectangle of the given size in the middle of this one, cut down to fit.
    pub fn centre(self, width: usize, height: usize) -> Rect {
        let width = width.min(self.width);
        let height = height.min(self.height);
        Rect {
            left: self.left + (self.width - width) / 2,
            top: self.top + (self.height - height) / 2,
            width,
            height,
        }
    }
}

/// What a click, or Enter, can act on.
#[derive(Clone, Debug)]
pub enum Target {
    Square(Square),
    Button(ButtonAction),
    /// Turns or closes the page, or closes the replay.
    Page,
    /// Has the replay show this many moves.
    ShowMoves(usize),
    /// Steps the replay by this many moves.
    Step(i8),
    /// Starts a game from this many moves of the replay.
    PlayOn(usize),
}

/// A run of text in one style, within a row.
#[derive(PartialEq)]
struct Span {
    column: usize,
    style: Style,
    text: String,
}

/// One picture of the screen. The `Screen` keeps the last one drawn until the next replaces it.
#[derive(Default)]
pub struct Frame {
    /// Later spans are drawn over earlier ones. With no rows, what the terminal shows is unknown.
    rows: Vec<Vec<Span>>,
    targets: Vec<(Rect, Target)>,
    /// Whether the frame says only that the window is too small.
    pub is_too_small: bool,
    /// The first line of the page that did not fit in this frame.
    pub next_page: Option<usize>,
    /// The furthest that the page can scroll, in lines.
    pub last_top: usize,
    /// When the clock in this frame, if there is one, goes out of date.
    pub next_tick: Option<Instant>,
    /// Where typing goes, as (column, row).
    pub caret: (usize, usize),
}

impl Frame {
    pub fn new(rows: usize) -> Frame {
        Frame { rows: (0..rows).map(|_| Vec::new()).collect(), ..Frame::default() }
    }

    /// Has the next frame redraw everything.
    pub fn forget_rows(&mut self) {
        self.rows.clear();
    }

    /// Returns whether what the terminal shows is unknown, so that all of it must be redrawn.
    pub fn is_unknown(&self) -> bool {
        self.rows.is_empty()
    }

    /// Writes `text`, and returns the column after it if it is ASCII.
    pub fn put(
        &mut self,
        column: usize,
        row: usize,
        style: Style,
        text: impl Into<String>,
    ) -> usize {
        let text = text.into();
        let end = column + text.len();
        if let Some(spans) = self.rows.get_mut(row) {
            spans.push(Span { column, style, text });
        }
        end
    }

    pub fn add_target(&mut self, area: Rect, target: Target) {
        self.targets.push((area, target));
    }

    /// Makes clicks do nothing, for when what the frame shows is not there to be clicked.
    pub fn forget_targets(&mut self) {
        self.targets.clear();
    }

    pub fn target_at(&self, column: usize, row: usize) -> Option<Target> {
        let hit = |area: &Rect| {
            (area.left..area.left + area.width).contains(&column)
                && (area.top..area.bottom()).contains(&row)
        };
        self.targets.iter().find(|(area, _)| hit(area)).map(|(_, target)| target.clone())
    }

    /// Rewrites only the rows that differ from `shown`, so a key press costs a few dozen bytes.
    pub fn write_changes(&self, shown: &Frame, out: &mut OutputBuffer) {
        out.push("\x1b[?25l");
        if shown.is_unknown() {
            out.push("\x1b[0m\x1b[2J");
        }
        for (row, spans) in self.rows.iter().enumerate() {
            if shown.rows.get(row).map_or(&[][..], Vec::as_slice) != spans {
                write_row(row, spans, out);
            }
        }
        out.put(format_args!("\x1b[{};{}H\x1b[?25h", self.caret.1 + 1, self.caret.0 + 1));
    }
}

fn write_row(row: usize, spans: &[Span], out: &mut OutputBuffer) {
    out.put(format_args!("\x1b[{};1H\x1b[K", row + 1));
    // The terminal's column is unknown after text that is not ASCII, as terminals differ on widths.
    let mut column = Some(0);
    let mut style = Style::new();
    for span in spans {
        if column != Some(span.column) {
            out.put(format_args!("\x1b[{};{}H", row + 1, span.column + 1));
        }
        if style != span.style {
            out.put(format_args!("{style:#}{}", span.style));
        }
        out.push(&span.text);
        column = span.text.is_ascii().then_some(span.column + span.text.len());
        style = span.style;
    }
    out.put(format_args!("{style:#}"));
}
