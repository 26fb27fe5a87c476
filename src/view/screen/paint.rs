//! Composes a frame from what the screen knows: title, stage, panel, status and command line.

use anstyle::Style;

use super::frame::{Frame, Rect, Target};
use super::layout::{self, Layout};
use super::replay::Replay;
use super::{Match, Message, Page, Scene, Screen, projector, theme, tiles};
use crate::protocol::{Identity, Prompt, Viewer};
use crate::rules::{Player, Shape};
use crate::view::words::Verdict;
use crate::view::wrap::{clip, columns, wrap};

pub fn frame(screen: &Screen, typed: &str) -> Frame {
    let window = layout::window(screen.size);
    let mut frame = Frame::new(window.height);
    let current = match &screen.scene {
        Scene::Match(current) => Some(&**current),
        _ => None,
    };
    if let (Some(standings), None, None) = (&screen.scoreboard, &screen.page, &screen.replay) {
        projector::draw(
            &mut frame,
            Rect { height: window.height - 1, ..window },
            standings,
            current,
        );
        // The rest of the messages are for players, and chat is not for a whole room.
        if let (Some(Message::Error(text)), "") = (screen.messages.iter().last(), typed) {
            frame.put(
                2,
                window.height - 1,
                theme::ERROR,
                clip(text, window.width.saturating_sub(2)),
            );
        }
        command_line(&mut frame, window, typed);
        return frame;
    }
    let shape =
        screen.replay.as_ref().map(Replay::shape).or(current.map(|current| current.game.shape()));
    let layout = match Layout::fit(window, shape) {
        Ok(layout) => layout,
        Err((columns, rows)) => {
            let text =
                format!("This window is too small. Make it {columns}x{rows}, or type 'view text'.");
            for (row, line) in (0..window.height - 1).zip(wrap(&text, window.width)) {
                frame.put(0, row, theme::PLAIN, line);
            }
            command_line(&mut frame, window, typed);
            frame.is_too_small = true;
            return frame;
        }
    };

    title(&mut frame, layout.content, shape);
    let status_line = Rect { top: layout.body.bottom(), height: 1, ..layout.body };
    if let Some(replay) = &screen.replay {
        replay.draw(&mut frame, &layout, status_line);
    } else if let Some(page) = &screen.page {
        show_page(&mut frame, layout.body, status_line, page);
    } else if let Some(current) = current {
        let playing = current.ending.is_none() && screen.viewer != Viewer::Onlooker;
        tiles::draw(
            &mut frame,
            layout.stage,
            layout.tile,
            &current.game,
            playing.then_some(current.cursor),
        );
        let rest = players(&mut frame, layout.panel, current, screen.viewer);
        let rest = token(&mut frame, rest, current);
        messages(&mut frame, rest, screen);
        status(&mut frame, status_line, screen, current);
    } else {
        question(&mut frame, layout.stage, screen);
        let rest = explanations(&mut frame, layout.panel, screen.prompt);
        messages(&mut frame, rest, screen);
        let help = "Click, or use the arrows and Enter, or type a command.";
        frame.put(status_line.left, status_line.top, theme::FAINT, clip(help, status_line.width));
    }
    command_line(&mut frame, Rect { height: layout.content.height - 1, ..layout.body }, typed);
    frame
}

fn title(frame: &mut Frame, area: Rect, shape: Option<Shape>) {
    let text = match shape.filter(|&shape| shape != Shape::CLASSIC) {
        Some(shape) => {
            format!("TIC-TAC-TOE  {}x{}, {} in a row", shape.columns(), shape.rows(), shape.line())
        }
        None => "TIC-TAC-TOE".into(),
    };
    frame.put(area.left, area.top, theme::TITLE, format!("{text:^0$}", area.width));
}

/// On the last row of `area`. A line too long for it shows its end.
fn command_line(frame: &mut Frame, area: Rect, typed: &str) {
    let mut room = area.width.saturating_sub(3);
    let printable = typed.chars().rev().map(|c| if c.is_control() { '?' } else { c });
    let mut shown: Vec<char> = printable
        .take_while(|&c| room.checked_sub(columns(c)).map(|left| room = left).is_some())
        .collect();
    shown.reverse();
    let text = String::from_iter(shown);
    let row = area.bottom() - 1;
    let start = frame.put(area.left, row, theme::STRONG, "> ");
    frame.caret = (start + unicode_width::UnicodeWidthStr::width(text.as_str()), row);
    frame.put(start, row, theme::PLAIN, text);
}

/// Both players and their scores. Gives the rest of the panel.
fn players(frame: &mut Frame, panel: Rect, current: &Match, viewer: Viewer) -> Rect {
    let score = |frame: &mut Frame, row, points: u32| {
        frame.put(panel.left + panel.width - 3, row, theme::STRONG, format!("{points:3}"));
    };
    for (row, player) in (panel.top..).zip(Player::BOTH) {
        let mark = current.game.mark(player);
        let on_turn = current.ending.is_none() && current.game.to_move() == player;
        let who = match &current.players[player] {
            Identity::Computer(level) => format!("({})", level.name()),
            Identity::Person(Some(name)) => format!("({name})"),
            Identity::Person(None) if viewer == Viewer::Player(player) => "(you)".into(),
            Identity::Person(None) => String::new(),
        };
        let mut column = frame.put(panel.left, row, theme::STRONG, if on_turn { ">" } else { " " });
        column = frame.put(column, row, theme::chip(mark), format!(" {mark} "));
        column = frame.put(
            column,
            row,
            if on_turn { theme::STRONG } else { theme::PLAIN },
            format!(" {player} "),
        );
        let room = panel.left + panel.width - 3 - column;
        frame.put(column, row, theme::FAINT, clip(&who, room));
        score(frame, row, current.score.wins[player]);
    }
    frame.put(panel.left + 5, panel.top + 2, theme::PLAIN, "Draws");
    score(frame, panel.top + 2, current.score.draws);
    Rect { top: panel.top + 4, height: panel.height - 4, ..panel }
}

/// At the foot of the panel, where no message pushes it away. Gives the rest of the panel.
fn token(frame: &mut Frame, panel: Rect, current: &Match) -> Rect {
    let command = current.token.iter().map(|token| format!("resume {token}")).collect::<String>();
    let lines: Vec<&str> = wrap(&command, panel.width).collect();
    let lines = [&["If cut off, come back:"][..lines.len().min(1)], &lines[..]].concat();
    // A small window keeps its room for messages.
    let Some(height @ 2..) = panel.height.checked_sub(lines.len()) else { return panel };
    for (row, line) in (panel.top + height..).zip(lines) {
        frame.put(panel.left, row, theme::FAINT, line);
    }
    Rect { height, ..panel }
}

/// What the menu's answers mean. Gives the rest of the panel.
fn explanations(frame: &mut Frame, panel: Rect, prompt: Option<Prompt>) -> Rect {
    let Some(Prompt::Menu(menu)) = prompt else { return panel };
    for (row, (option, what)) in (panel.top..panel.bottom()).zip(menu.explanations()) {
        let column = frame.put(panel.left, row, theme::STRONG, format!("{option:9}"));
        frame.put(column, row, theme::PLAIN, clip(what, panel.width - 9));
    }
    let used = (menu.explanations().len() + 1).min(panel.height) * menu.explanations().len().min(1);
    Rect { top: panel.top + used, height: panel.height - used, ..panel }
}

/// The latest messages that fit, with the newest standing out.
fn messages(frame: &mut Frame, area: Rect, screen: &Screen) {
    let mut lines: Vec<(Style, String)> = Vec::new();
    for (index, message) in screen.messages.iter().enumerate() {
        let newest = index + 1 == screen.messages.iter().len();
        let (style, prefix, text) = match message {
            Message::Chat { prefix, text } => (theme::CHAT, prefix.as_str(), text),
            Message::Error(text) => (theme::ERROR, "", text),
            Message::Notice(text) | Message::OfGame(text) => {
                (if newest { theme::PLAIN } else { theme::FAINT }, "", text)
            }
        };
        lines.extend(
            wrap(text, area.width - prefix.len()).map(|line| (style, format!("{prefix}{line}"))),
        );
    }
    let hidden = lines.len().saturating_sub(area.height);
    for (row, (style, line)) in (area.top..).zip(lines.drain(hidden..)) {
        frame.put(area.left, row, style, line);
    }
}

fn status(frame: &mut Frame, area: Rect, screen: &Screen, current: &Match) {
    let to_move = current.game.to_move();
    let (headline, detail) = match (current.ending, screen.prompt) {
        (Some(ending), Some(Prompt::PlayAgain)) => (Verdict(ending).to_string(), "Play again?"),
        (Some(ending), _) => (Verdict(ending).to_string(), ""),
        (None, Some(Prompt::Move(..))) => {
            let whose =
                if screen.viewer == Viewer::Both { format!("{to_move}'s") } else { "Your".into() };
            (format!("{whose} move."), "Click a square, use the arrows and Enter, or type it.")
        }
        (None, _) => (format!("It is {to_move}'s turn."), ""),
    };
    let end = area.left + area.width;
    let mut column = frame.put(area.left, area.top, theme::STRONG, clip(&headline, area.width)) + 1;
    let style = if current.ending.is_some() { theme::PLAIN } else { theme::FAINT };
    if column + detail.len() <= end {
        column = frame.put(column, area.top, style, detail) + 1;
    }
    for (index, (label, line)) in screen.buttons().into_iter().enumerate() {
        let place = Rect { left: column, width: label.len() + 4, ..area };
        if place.left + place.width <= end {
            button(frame, place, (label, line), screen.focus == Some(index));
        }
        column += place.width + 1;
    }
}

/// A heading over a column of buttons, for when there is no board.
fn question(frame: &mut Frame, stage: Rect, screen: &Screen) {
    let buttons = screen.buttons();
    let heading = match (screen.prompt, &screen.scene) {
        (Some(Prompt::Menu(menu)), _) => {
            format!("{} [{}]", menu.question().1, menu.default_answer())
        }
        (_, Scene::Waiting | Scene::Entrant) => "Waiting for an opponent...".into(),
        _ => "You are not in a game.".into(),
    };
    let pitch = if 2 * buttons.len() < stage.height { 2 } else { 1 };
    frame.put(stage.left, stage.top, theme::STRONG, format!("{heading:^0$}", stage.width));
    for (index, label_and_line) in buttons.into_iter().enumerate() {
        let row = Rect { top: stage.top + 2 + pitch * index, height: 1, ..stage };
        button(frame, row.centre(23, 1), label_and_line, screen.focus == Some(index));
    }
}

fn button(frame: &mut Frame, area: Rect, (label, line): super::Button, focused: bool) {
    let (style, [before, after]) =
        if focused { (theme::FOCUS, ['[', ']']) } else { (theme::BUTTON, [' ', ' ']) };
    frame.put(area.left, area.top, style, format!("{before}{label:^0$}{after}", area.width - 2));
    frame.add_target(area, Target::Line(line));
}

fn show_page(frame: &mut Frame, body: Rect, status_line: Rect, page: &Page) {
    let lines: Vec<&str> = page.lines.iter().flat_map(|line| wrap(line, body.width)).collect();
    frame.last_top = lines.len().saturating_sub(body.height);
    let top = page.top.min(frame.last_top);
    for (row, &line) in (body.top..body.bottom()).zip(&lines[top..]) {
        frame.put(body.left, row, theme::PLAIN, line);
    }
    frame.next_page = Some(top + body.height).filter(|&next| next < lines.len());
    let label = if frame.next_page.is_some() { "[ More ]" } else { "[ Close ]" };
    let column = frame.put(status_line.left, status_line.top, theme::FOCUS, label);
    frame.put(column + 1, status_line.top, theme::FAINT, "Click, or press Enter.");
    frame.add_target(Rect { height: body.height + 1, ..body }, Target::Page);
}
