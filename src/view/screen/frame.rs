//! One picture of the screen, what can be clicked in it, and the bytes that draw it.

use anstyle::Style;

use crate::rules::Square;
use crate::view::OutputBuffer;

/// Counted from the top left and from zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub left: usize,
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

impl Rect {
    pub fn bottom(self) -> usize {
        self.top + self.height
    }

    /// A rectangle of that size in the middle of this one.
    pub fn centre(self, width: usize, height: usize) -> Rect {
        let (width, height) = (width.min(self.width), height.min(self.height));
        Rect {
            left: self.left + (self.width - width) / 2,
            top: self.top + (self.height - height) / 2,
            width,
            height,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Target {
    Square(Square),
    /// A button that sends this line.
    Line(&'static str),
    /// Turns or closes the page, or closes the replay.
    Page,
    Step(i8),
    Retry,
}

#[derive(PartialEq)]
struct Span {
    column: usize,
    style: Style,
    text: String,
}

#[derive(Default)]
pub struct Frame {
    /// Later spans are drawn over earlier ones. With no rows, what the terminal shows is unknown.
    rows: Vec<Vec<Span>>,
    targets: Vec<(Rect, Target)>,
    /// Whether it says only that the window is too small.
    pub is_too_small: bool,
    /// The first line of a page that did not fit.
    pub next_page: Option<usize>,
    /// How far a page scrolls.
    pub last_top: usize,
    /// Where typing goes, as (column, row).
    pub caret: (usize, usize),
}

impl Frame {
    pub fn new(rows: usize) -> Frame {
        Frame { rows: (0..rows).map(|_| Vec::new()).collect(), ..Frame::default() }
    }

    pub fn forget_rows(&mut self) {
        self.rows.clear();
    }

    pub fn is_unknown(&self) -> bool {
        self.rows.is_empty()
    }

    /// Writes `text`, and gives the column after it if it is ASCII.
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

    /// For when what it shows is no longer there to click.
    pub fn forget_targets(&mut self) {
        self.targets.clear();
    }

    pub fn target_at(&self, column: usize, row: usize) -> Option<Target> {
        let hit = |area: &Rect| {
            (area.left..area.left + area.width).contains(&column)
                && (area.top..area.bottom()).contains(&row)
        };
        self.targets.iter().find(|(area, _)| hit(area)).map(|&(_, target)| target)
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
    let (mut column, mut style) = (Some(0), Style::new());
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
