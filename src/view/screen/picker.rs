//! The picker: the level and the board of a game against the computer, on one screen.

use super::buttons::{Button, ButtonAction, Dialog};
use super::frame::{Frame, Rect};
use super::status_line::draw_button;
use super::theme;
use crate::computer::Level;
use crate::protocol::Menu;
use crate::rules::Shape;

/// A level, and a board that it plays on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pick {
    pub level: Level,
    pub shape: Shape,
}

impl Pick {
    /// The line that starts this game.
    pub fn command(self) -> String {
        format!("play computer {} {}", self.level.name(), self.shape)
    }

    /// Returns Play, then the levels, the boards, and the two ways out.
    pub fn buttons(self) -> Vec<Button> {
        let option = |label: &str, pick: Pick| {
            let mark = if pick == self { '*' } else { ' ' };
            Button::open(&format!("{mark} {label:9}"), Dialog::Computer(pick))
        };
        let mut buttons = vec![Button::send("Play", &self.command())];
        for level in Level::ALL {
            let shape = if level.plays(self.shape) { self.shape } else { Shape::CLASSIC };
            buttons.push(option(level.name(), Pick { level, shape }));
        }
        for shape in self.boards() {
            let level = if self.level.plays(shape) { self.level } else { Level::Basic };
            buttons.push(option(&shape.short_name(), Pick { level, shape }));
        }
        buttons.extend([Button::send("More", "play"), Button::close("Cancel")]);
        buttons
    }

    /// The menu's boards, and the chosen one if it is another.
    fn boards(self) -> Vec<Shape> {
        let mut boards: Vec<Shape> = Menu::BOARDS.iter().flat_map(|board| board.parse()).collect();
        if !boards.contains(&self.shape) {
            boards.push(self.shape);
        }
        boards
    }

    /// Draws the levels and the boards side by side, over a row of the other buttons.
    pub fn draw(self, frame: &mut Frame, stage: Rect, focus: Option<usize>) {
        let (levels, boards) = (Level::ALL.len(), self.boards().len());
        let (half, third) = (stage.width / 2, stage.width / 3);
        frame.put(stage.left + 3, stage.top, theme::STRONG, "Level");
        frame.put(stage.left + half + 4, stage.top, theme::STRONG, "Board");
        let foot = levels + 2;
        for (index, button) in self.buttons().into_iter().enumerate() {
            let (left, row, width) = match &button.action {
                ButtonAction::Open(_) if index <= levels => (0, index, half),
                ButtonAction::Open(_) => (half + 1, index - levels, half),
                _ => (index.saturating_sub(levels + boards) * (third + 1), foot, third),
            };
            let area = Rect { left: stage.left + left, top: stage.top + row, width, height: 1 };
            draw_button(frame, area, button, focus == Some(index));
        }
    }
}
