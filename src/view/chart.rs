//! The chances through a game as a chart in ASCII, for the text views and the screen alike.

use std::ops::Range;

use crate::computer::{Judgement, Review};
use crate::rules::Player;

/// The columns to the left of the plot, which hold its scale.
pub const SCALE_WIDTH: usize = 6;
/// The most columns that one move gets.
const MAX_PITCH: usize = 3;

/// A review's chart at one width. It lives while it is being drawn.
///
/// Each player's lead is a bar of their marks: Player 1's above the middle, and Player 2's below.
pub struct Chart<'a> {
    review: &'a Review,
    /// The width of the plot, without its scale.
    pub columns: usize,
}

impl Chart<'_> {
    /// Returns the widest chart that fits in `width`.
    pub fn new(review: &Review, width: usize) -> Chart<'_> {
        let (moves, room) = (review.moves.len(), width.saturating_sub(SCALE_WIDTH));
        let pitch = (room / moves.max(1)).clamp(1, MAX_PITCH);
        Chart { review, columns: (moves * pitch).min(room) }
    }

    /// The indexes of the moves that a column stands for. In a long game there are several.
    fn moves_at(&self, column: usize) -> Range<usize> {
        let first = |column| column * self.review.moves.len() / self.columns;
        first(column)..first(column + 1).max(first(column) + 1)
    }

    /// The index of the move that a column is about: its worst, or else its last.
    pub fn move_at(&self, column: usize) -> usize {
        self.moves_at(column).max_by_key(|&index| self.judgement(index)).unwrap_or_default()
    }

    /// The first column of the move at `index`.
    pub fn column_of(&self, index: usize) -> usize {
        (0..self.columns).find(|&column| self.moves_at(column).contains(&index)).unwrap_or_default()
    }

    fn judgement(&self, index: usize) -> Option<Judgement> {
        Some(self.review.moves[index].mistake.as_ref()?.judgement)
    }

    /// Returns `half` rows for each player, and between them the middle line, on which a `?` stands
    /// for a mistake or a blunder.
    pub fn rows(&self, half: usize) -> Vec<String> {
        let above = (1..=half).rev().map(|level| self.bars(Player::One, level, half));
        let below = (1..=half).map(|level| self.bars(Player::Two, level, half));
        let middle = (0..self.columns).map(|column| {
            let index = self.move_at(column);
            let is_marked = self.judgement(index) > Some(Judgement::Inaccuracy);
            if is_marked && self.column_of(index) == column { '?' } else { '-' }
        });
        above.chain([format!("   50|{}", String::from_iter(middle))]).chain(below).collect()
    }

    /// Returns the row in which `player` has a mark wherever their lead reaches that `level`.
    fn bars(&self, player: Player, level: usize, levels: usize) -> String {
        let mark = self.review.game.mark(player).letter();
        let mut row = if level == levels { format!("{mark} 100|") } else { "     |".into() };
        for column in 0..self.columns {
            let chance = self.review.first_players_chance(self.moves_at(column).end - 1);
            let own = if player == Player::One { chance } else { !chance };
            let lead = usize::from(own.percent().saturating_sub(50));
            row.push(if (lead * levels + 25) / 50 >= level { mark } else { ' ' });
        }
        row.trim_end().into()
    }

    /// Returns the row of move numbers that goes under the chart.
    pub fn numbers(&self) -> String {
        let mut row = format!("{:SCALE_WIDTH$}", "move");
        let step = 5 * self.review.moves.len().div_ceil(self.columns.max(1)).max(1);
        for number in [1].into_iter().chain((step..=self.review.moves.len()).step_by(step)) {
            let column = SCALE_WIDTH + self.column_of(number - 1);
            if column >= row.len() {
                row = format!("{row:column$}{number} ");
            }
        }
        row.trim_end().into()
    }
}
