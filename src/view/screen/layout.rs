//! Where everything goes, for a given window and board.

use super::frame::Rect;
use crate::protocol::input::Size;
use crate::rules::{Shape, Square};

/// The rows taken by the title, the status and the command line.
const BARS: usize = 3;
const MARGIN: usize = 1;
const USUAL_COLUMNS: usize = 80;
/// The blank columns between the board and the panel.
const GUTTER: usize = 3;
/// A resume token has to fit on one line, and so do a name and some chat.
const MIN_PANEL: usize = 24;
/// The board is centred only if that leaves the panel this wide.
const GOOD_PANEL: usize = 29;
const MAX_PANEL: usize = 40;
const MIN_BODY: usize = 9;
/// The width of the buttons' side when there is no board.
const BUTTONS: usize = 29;
/// Room for a heading and the longest list of buttons, with a blank row after each.
const BUTTON_ROWS: usize = 15;
/// A larger window is treated as this size, which bounds a frame.
const MAX_COLUMNS: usize = 320;
const MAX_ROWS: usize = 100;

/// The size of a square, and the distance from one to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub width: usize,
    pub height: usize,
    pub across: usize,
    pub down: usize,
}

const fn tile(width: usize, height: usize, across: usize, down: usize) -> Tile {
    Tile { width, height, across, down }
}

/// Largest first. Numbered squares have grid lines between them.
const NUMBERED_TILES: [Tile; 3] = [tile(14, 5, 16, 6), tile(7, 3, 9, 4), tile(5, 1, 7, 2)];
const LABELLED_TILES: [Tile; 2] = [tile(4, 2, 4, 2), tile(2, 1, 2, 1)];
/// A large board has row numbers to its left, and column letters above it.
const LABEL_COLUMNS: usize = 3;
const LABEL_ROWS: usize = 1;

/// The areas of one frame. It is worked out again for each frame.
pub struct Layout {
    /// All that is drawn on, in the middle of the window.
    pub content: Rect,
    /// The area between the title and the status line.
    pub body: Rect,
    /// The area for the board, or for the buttons when there is no board.
    pub stage: Rect,
    /// The area beside the stage, for the players and the messages.
    pub panel: Rect,
    pub tile: Tile,
}

/// Returns the part of the terminal that is used. An unknown size is taken to be 80x24.
pub fn window(size: Size) -> Rect {
    let side =
        |told: u16, usual, most: usize| if told == 0 { usual } else { most.min(told.into()) };
    let width = side(size.columns, USUAL_COLUMNS, MAX_COLUMNS);
    let height = side(size.rows, 24, MAX_ROWS);
    Rect { left: 0, top: 0, width, height }
}

impl Layout {
    /// Returns the layout with the largest squares that fit. The error is the (columns, rows) of
    /// the smallest window that would do.
    pub fn fit(window: Rect, shape: Option<Shape>) -> Result<Layout, (usize, usize)> {
        let mut needed = (0, 0);
        for &tile in tiles(shape.unwrap_or(Shape::CLASSIC)) {
            let (width, height) = shape.map_or(
                (BUTTONS, window.height.saturating_sub(BARS).clamp(MIN_BODY, BUTTON_ROWS)),
                |shape| board_size(shape, tile),
            );
            needed = (width + GUTTER + MIN_PANEL + 2 * MARGIN, height.max(MIN_BODY) + BARS);
            if needed.0 <= window.width && needed.1 <= window.height {
                return Ok(Layout::around(window, width, height, tile));
            }
        }
        Err(needed)
    }

    /// The row under the body. In a wide window it starts under the board, and is no wider than in a
    /// usual one, so that its buttons stay near the board.
    pub fn status_line(&self) -> Rect {
        let width = self.body.width.min(USUAL_COLUMNS - 2 * MARGIN);
        let left = self.stage.left.min(self.body.left + self.body.width - width);
        Rect { left, top: self.body.bottom(), width, height: 1 }
    }

    fn around(window: Rect, width: usize, height: usize, tile: Tile) -> Layout {
        // The board is in the very middle if that leaves a good panel. Otherwise the two are,
        // together.
        let beside = GUTTER + MAX_PANEL + MARGIN;
        let centred = window.width >= width + 2 * (GUTTER + GOOD_PANEL + MARGIN);
        let wanted =
            if centred { width + 2 * beside } else { (MARGIN + width + beside).max(USUAL_COLUMNS) };
        let content = window.centre(wanted, (height + BARS + 2).max(24));
        let body = Rect {
            left: content.left + MARGIN,
            top: content.top + 1,
            width: content.width - 2 * MARGIN,
            height: content.height - BARS,
        };
        let spare = (body.width - width) / if centred { 2 } else { 1 };
        let panel_width = (spare - GUTTER).min(MAX_PANEL);
        let stage_width = if centred { body.width } else { body.width - GUTTER - panel_width };
        let stage = Rect { width: stage_width, ..body }.centre(width, height);
        let panel = Rect { left: body.left + body.width - panel_width, width: panel_width, ..body };
        Layout { content, body, stage, panel: panel.centre(panel_width, body.height - 2), tile }
    }
}

impl Tile {
    /// Where `square` goes, on a board that fills `stage`.
    pub fn place(self, square: Square, shape: Shape, stage: Rect) -> Rect {
        let (left, top) = if shape.is_numbered() { (0, 0) } else { (LABEL_COLUMNS, LABEL_ROWS) };
        Rect {
            left: stage.left + left + usize::from(square.column) * self.across,
            top: stage.top + top + usize::from(square.row) * self.down,
            width: self.width,
            height: self.height,
        }
    }
}

/// Returns the sizes that a board's squares can have, largest first.
pub fn tiles(shape: Shape) -> &'static [Tile] {
    if shape.is_numbered() { &NUMBERED_TILES } else { &LABELLED_TILES }
}

/// Returns the (width, height) of a board in characters, with its labels.
pub fn board_size(shape: Shape, tile: Tile) -> (usize, usize) {
    let width = usize::from(shape.columns() - 1) * tile.across + tile.width;
    let height = usize::from(shape.rows() - 1) * tile.down;
    // A labelled square is drawn on the first of its rows.
    if shape.is_numbered() {
        (width, height + tile.height)
    } else {
        (width + LABEL_COLUMNS, height + 1 + LABEL_ROWS)
    }
}
