//! A review on the screen: the game on its board, a move at a time.

use super::frame::{Frame, Rect, Target};
use super::layout::Layout;
use super::theme;
use super::tiles::{self, Pointers};
use crate::computer::Review;
use crate::rules::Shape;
use crate::view::coaching;
use crate::view::wrap::wrap;

/// A review that is being stepped through. The screen's model holds it until it is dismissed.
pub struct Replay {
    review: Review,
    /// How many moves are on show.
    shown: usize,
}

impl Replay {
    /// Opens the review at its first mistake, or else at the end of the game.
    pub fn new(review: Review) -> Replay {
        let first = review.mistakes.iter().position(Option::is_some);
        Replay { shown: first.map_or(review.mistakes.len(), |index| index + 1), review }
    }

    pub fn shape(&self) -> Shape {
        self.review.game.shape()
    }

    pub fn step(&mut self, by: i8) {
        self.shown = self.shown.saturating_add_signed(by.into()).min(self.review.mistakes.len());
    }

    /// Returns the command that plays the move on show again.
    pub fn retry(&self) -> Option<String> {
        Some(coaching::retry(&self.review, self.shown.checked_sub(1)?))
    }

    pub fn draw(&self, frame: &mut Frame, layout: &Layout, status_line: Rect) {
        let review = &self.review;
        let last = self.shown.checked_sub(1);
        tiles::draw(
            frame,
            layout.stage,
            layout.tile,
            &review.game.rewound(self.shown),
            Pointers::default(),
        );
        frame.forget_targets();

        let numbers = (1..)
            .zip(&review.mistakes)
            .filter(|(_, mistake)| mistake.is_some())
            .map(|(number, _)| number.to_string());
        let mistakes = || match &numbers.collect::<Vec<_>>()[..] {
            [only] => format!("The mistake was move {only}."),
            several => format!("The mistakes were moves {}.", several.join(", ")),
        };
        let estimate = if review.exact { "" } else { " (estimate)" };
        let paragraphs = [
            (
                theme::STRONG,
                Some(format!("Move {} of {}{estimate}", self.shown, review.mistakes.len())),
            ),
            (theme::PLAIN, last.map(|index| coaching::played(review, index) + ".")),
            (
                theme::ERROR,
                last.and_then(|index| coaching::fault(review, index))
                    .map(|fault| format!("That {fault}.")),
            ),
            (theme::PLAIN, last.and_then(|index| coaching::consequence(review, index))),
            (theme::FAINT, Some(coaching::conclusion(review).unwrap_or_else(mistakes))),
        ];
        let Rect { left, top, width, .. } = layout.panel;
        let lines = paragraphs.iter().flat_map(|(style, text)| {
            text.iter()
                .flat_map(move |text| wrap(text, width).chain([""]))
                .map(move |line| (*style, line))
        });
        for (row, (style, line)) in (top..layout.panel.bottom()).zip(lines) {
            frame.put(left, row, style, line);
        }

        let mut column = status_line.left;
        let retry = self.retry().map(|_| ("  Try it again  ", Target::Retry));
        let buttons = [
            ("[ Close ]", Target::Page),
            ("  < Back  ", Target::Step(-1)),
            ("  Next >  ", Target::Step(1)),
        ];
        for (label, target) in buttons.into_iter().chain(retry) {
            let area = Rect { left: column, width: label.len(), ..status_line };
            let style = if matches!(target, Target::Page) { theme::FOCUS } else { theme::BUTTON };
            column = frame.put(column, area.top, style, label) + 1;
            frame.add_target(area, target);
        }
        frame.put(column, status_line.top, theme::FAINT, "The arrows step too.");
    }
}
