//! A tournament for a room to read: the standings, and beside them the leading game.
//!
//! Only the terminal can make letters larger, so this needs few of them: 40 entrants and a board
//! fit in 80x24.

use super::frame::{Frame, Rect};
use super::layout::{self, Tile};
use super::model::GameDetails;
use super::theme;
use super::tiles::{self, Pointers};
use crate::protocol::{Identity, Name, Standings, StandingsRow, TournamentProgress};
use crate::rules::{Game, Player};
use crate::view::Orientation;
use crate::view::buffer::OutputBuffer;
use crate::view::standings::{WITHDRAWAL_RULE, heading};
use crate::view::wrap::clip;

/// The blank columns between two columns of the standings, and before the board.
const GUTTER: usize = 3;
/// Names are cut to make room for the board, but to no less than this.
const SHORTEST_NAME: usize = 10;
/// The rows under the board: one for each player, and one for the result.
const CAPTION: usize = 3;
const CAPTION_WIDTH: usize = 22;

pub fn draw(
    frame: &mut Frame,
    area: Rect,
    standings: &Standings,
    game: Option<(&Game, &GameDetails)>,
    orientation: Orientation,
) {
    let title = heading(standings.progress);
    let title = format!("{:^1$}", clip(&title, area.width), area.width);
    frame.put(area.left, area.top, theme::TITLE, title);
    let width = area.width.saturating_sub(2);
    let height = area.height.saturating_sub(1);
    let mut body = Rect { left: area.left + 1, top: area.top + 1, width, height };
    if standings.withdrawn > 0 && body.height > 1 {
        body.height -= 1;
        let rule = format!("* {WITHDRAWAL_RULE}");
        frame.put(body.left, body.bottom(), theme::FAINT, clip(&rule, body.width));
    }
    let list = Leaderboard::new(standings);
    if let Some((game, details)) = game
        && let Some((tile, side)) = fit(game, &list, body)
    {
        draw_game(frame, side, tile, orientation, game, details);
        body.width -= side.width + GUTTER;
    }
    list.draw(frame, body, game);
}

/// Draws the last standings on the ordinary screen, where a list might scroll its winners away.
pub fn leave_behind(standings: &Standings, window: Rect, out: &mut OutputBuffer) {
    // Below them come the goodbye and the shell's prompt.
    let area = Rect { height: window.height.saturating_sub(2).max(1), ..window };
    let mut frame = Frame::new(area.height);
    draw(&mut frame, area, standings, None, Orientation::default());
    frame.caret = (0, area.height - 1);
    for _ in 0..window.height {
        out.end_line();
    }
    frame.write_changes(&Frame::default(), out);
}

/// Returns the largest squares that leave room for every entrant, or else the smallest, and the
/// part of `body` that they take.
fn fit(game: &Game, list: &Leaderboard, body: Rect) -> Option<(Tile, Rect)> {
    let side = |&tile: &Tile| {
        let (width, height) = layout::board_size(game.shape(), tile);
        let width = width.max(CAPTION_WIDTH);
        let room = body.width.checked_sub(width + GUTTER).filter(|&room| room >= list.width(1))?;
        let side = Rect { left: body.left + room + GUTTER, width, ..body };
        (height <= body.height).then_some((tile, side))
    };
    let fitting = layout::tiles(game.shape()).iter().filter_map(side);
    let needed = list.width(list.columns(body.height));
    let shows_all = |(_, side): &(Tile, Rect)| needed + GUTTER + side.width <= body.width;
    fitting.clone().find(shows_all).or(fitting.clone().next_back())
}

fn draw_game(
    frame: &mut Frame,
    side: Rect,
    tile: Tile,
    orientation: Orientation,
    game: &Game,
    details: &GameDetails,
) {
    let (width, height) = layout::board_size(game.shape(), tile);
    let margin = if height + CAPTION < side.height { 1 } else { 0 };
    let side = Rect { top: side.top + margin, height: side.height - margin, ..side };
    let gap = if height + CAPTION < side.height { 1 } else { 0 };
    let block = side.centre(width, height + gap + CAPTION);
    tiles::draw(frame, Rect { height, ..block }, tile, orientation, game, Pointers::default());
    frame.forget_targets();

    let left = side.centre(CAPTION_WIDTH, 1).left;
    let mut rows = block.top + height + gap..side.bottom();
    for (player, row) in Player::BOTH.into_iter().zip(rows.by_ref()) {
        let mark = game.mark(player);
        let column = frame.put(left, row, theme::chip(mark), format!(" {mark} "));
        frame.put(column + 1, row, theme::mark(mark), name(details, player));
    }
    if let Some((row, ending)) = rows.next().zip(details.ending()) {
        let winner = ending.winner().map(|winner| game.mark(winner));
        let result = winner.map_or("A draw".into(), |mark| format!("{mark} wins"));
        frame.put(left, row, theme::WINNING, format!("{result:^CAPTION_WIDTH$}"));
    }
}

fn name(details: &GameDetails, player: Player) -> &str {
    match &details.players[player] {
        Identity::Person(name) => name.as_ref().map_or("", Name::as_str),
        Identity::Computer(level) => level.name(),
    }
}

/// Pads or cuts a name to `width` columns. A class's names tend to differ at their ends, so the
/// middle is cut.
fn shorten(name: &str, width: usize) -> String {
    if name.len() > width {
        format!("{}~{}", &name[..width - 4], &name[name.len() - 3..])
    } else {
        format!("{name:width$}")
    }
}

/// The standings, and the widths of a line's rank, name and points. It lasts for one frame.
struct Leaderboard<'a> {
    rows: &'a [StandingsRow],
    /// How many entrants there are, including any that `rows` leaves out.
    entrants: usize,
    rank: usize,
    name: usize,
    /// `None` before the tournament starts, when no points are shown.
    points: Option<usize>,
}

impl Leaderboard<'_> {
    fn new(Standings { progress, rows, entrants, .. }: &Standings) -> Leaderboard<'_> {
        let most = rows.first().map_or(0.0, |row| row.tally.points());
        let has_started = !matches!(progress, TournamentProgress::Gathering { .. });
        Leaderboard {
            rows,
            entrants: *entrants,
            rank: rows.len().to_string().len(),
            name: rows.iter().map(|row| row.name.as_str().len()).max().unwrap_or(0),
            points: has_started.then(|| format!("{most:5.1}").len()),
        }
    }

    /// Returns how many columns of `rows` lines hold every entrant.
    fn columns(&self, rows: usize) -> usize {
        self.rows.len().div_ceil(rows.max(1)).max(1)
    }

    /// Returns the width of a line without its name.
    fn figures(&self) -> usize {
        self.rank + 1 + self.points.map_or(0, |points| points + 1)
    }

    /// Returns the least width that this many columns need.
    fn width(&self, columns: usize) -> usize {
        columns * (self.figures() + self.name.min(SHORTEST_NAME) + GUTTER) - GUTTER
    }

    fn draw(&self, frame: &mut Frame, area: Rect, game: Option<(&Game, &GameDetails)>) {
        let fits = |&columns: &usize| self.width(columns) <= area.width;
        let Some(columns) = (1..=self.columns(area.height)).rfind(fits) else { return };
        let pitch = (area.width + GUTTER) / columns;
        let name_width = self.name.min(pitch - GUTTER - self.figures());
        let rows = self.rows.len().div_ceil(columns).min(area.height);
        let spacing = if 2 * rows <= area.height { 2 } else { 1 };
        let top = area.centre(0, rows * spacing).top + spacing - 1;
        let shown = self.rows.len().min(rows * columns);
        for index in 0..shown {
            let left = area.left + index / rows * pitch;
            let row = top + index % rows * spacing;
            let unshown = self.entrants - index;
            if index + 1 == shown && unshown > 1 {
                frame.put(left, row, theme::STRONG, format!("and {unshown} more"));
            } else {
                let line = Rect { left, top: row, width: pitch - GUTTER, height: 1 };
                self.draw_line(frame, line, index, name_width, game);
            }
        }
    }

    fn draw_line(
        &self,
        frame: &mut Frame,
        line: Rect,
        index: usize,
        name_width: usize,
        game: Option<(&Game, &GameDetails)>,
    ) {
        let StandingsRow { rank, name: whose, tally, is_withdrawn, .. } = &self.rows[index];
        let points = tally.points();
        let most = self.rows[0].tally.points();
        let style = if *rank == 1 && points > 0.0 { theme::WINNING } else { theme::STRONG };
        let mark = game.and_then(|(game, details)| {
            let player =
                Player::BOTH.into_iter().find(|&player| name(details, player) == whose.as_str());
            player.map(|player| game.mark(player))
        });
        let number = if self.points.is_some() { *rank } else { index + 1 };
        let flag = if *is_withdrawn { '*' } else { ' ' };
        let mut column =
            frame.put(line.left, line.top, style, format!("{number:0$}{flag}", self.rank));
        let name = shorten(whose.as_str(), name_width);
        column = frame.put(column, line.top, mark.map_or(style, theme::chip), name);
        let Some(width) = self.points else { return };
        column = frame.put(column, line.top, style, format!(" {points:width$.1}")) + 1;
        let room = (line.left + line.width).saturating_sub(column);
        if room >= 6 && points > 0.0 {
            let length = (room as f64 * points / most).round() as usize;
            frame.put(column, line.top, theme::BAR, "#".repeat(length));
        }
    }
}
