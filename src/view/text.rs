//! The views that scroll: `text`, and its `color` and `spoken` flavours.

use anstyle::{AnsiColor, Style};

use super::buffer::{OutputBuffer, WIDTH};
use super::phrases::SquareLabel;
use super::wrap::wrap;
use super::{coaching, grid, help, standings, words};
use crate::computer::Review;
use crate::protocol::{Event, Identity, Prompt, StartReason, Viewer};
use crate::rules::{Game, Mark, Square};

/// The colour of errors, one of the 16 that every terminal theme keeps readable.
const ERROR_STYLE: Style = AnsiColor::Red.on_default();

/// Which of the three scrolling views a client has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    Plain,
    Color,
    Spoken,
}

pub fn render(flavor: Flavor, event: &Event, viewer: Viewer, out: &mut OutputBuffer) {
    match event {
        Event::Board(game) => board(flavor, game, out),
        Event::Moved(game) => {
            words::tell(event, viewer, &mut |text| out.sentence(text));
            board(flavor, game, out);
        }
        Event::Help(topic) => {
            help::explain(*topic, flavor != Flavor::Spoken, &mut |text| out.sentence(text))
        }
        Event::Audience(all) | Event::Standings(all) => {
            words::tell(event, viewer, &mut |text| out.sentence(text));
            standings::table(all, flavor != Flavor::Spoken, &mut |text| out.sentence(text))
        }
        Event::Review(judged) => review(flavor, judged, out),
        Event::Chat(chat) => {
            // With the prefix on every line, no part of it can pass for the server's.
            let prefix = words::chat_prefix(chat);
            for line in wrap(&chat.text, WIDTH - prefix.len()) {
                out.line(format_args!("{prefix}{line}"));
            }
        }
        Event::Refused(_) if flavor == Flavor::Color => words::tell(event, viewer, &mut |text| {
            for line in wrap(&text.to_string(), WIDTH) {
                out.line(format_args!("{0}{line}{0:#}", ERROR_STYLE));
            }
        }),
        // After a pause, the turn comes without a board, so nothing else would repeat the prompt.
        Event::Turn(game) if viewer.is(game.to_move()) => out.owe_prompt(),
        // The list is to be copied, so it is never wrapped.
        Event::Moves(_) => words::tell(event, viewer, &mut |text| out.line(text)),
        Event::Ping => out.line(""),
        _ => words::tell(event, viewer, &mut |text| out.sentence(text)),
    }
    if flavor == Flavor::Color && is_news_of_the_opponent(event, viewer) {
        out.push("\x07");
    }
}

fn board(flavor: Flavor, game: &Game, out: &mut OutputBuffer) {
    match flavor {
        Flavor::Spoken => speak_board(game, out),
        _ => grid::draw(game, flavor == Flavor::Color, out),
    }
}

fn review(flavor: Flavor, review: &Review, out: &mut OutputBuffer) {
    /// Only the last mistakes get a board: they decided the game, and there could be hundreds.
    const MAX_BOARDS: usize = 20;
    let mut left = review.mistakes.iter().flatten().count();
    out.sentence(coaching::heading(review));
    for (index, mistake) in review.mistakes.iter().enumerate() {
        // A game on a large board has too many moves to list, and most of them decide nothing.
        if mistake.is_none() && !review.game.shape().is_numbered() {
            continue;
        }
        let fault =
            coaching::fault(review, index).map_or(String::new(), |fault| format!(" and {fault}"));
        out.sentence(format_args!("{:3}. {}{fault}.", index + 1, coaching::played(review, index)));
        if mistake.is_some() && left <= MAX_BOARDS {
            board(flavor, &review.game.rewound(index + 1), out);
            if let Some(consequence) = coaching::consequence(review, index) {
                out.sentence(consequence);
            }
            // This is to be copied, so it is never wrapped.
            out.line(format_args!("To try again: {}", coaching::retry(review, index)));
        }
        if mistake.is_some() {
            left -= 1;
        }
    }
    if let Some(conclusion) = coaching::conclusion(review) {
        out.sentence(conclusion);
    }
}

/// Returns whether the viewer's opponent has just moved or arrived, which rings the bell.
fn is_news_of_the_opponent(event: &Event, viewer: Viewer) -> bool {
    let Viewer::Player(me) = viewer else { return false };
    match event {
        Event::Moved(game) => game.to_move() == me,
        Event::Returned(player) => *player != me,
        Event::Start(lineup, StartReason::NewGame) => {
            matches!(lineup.players[!me], Identity::Person(_))
        }
        _ => false,
    }
}

pub fn prompt(prompt: Prompt, out: &mut OutputBuffer) {
    out.break_line();
    match prompt {
        Prompt::Move(player, shape) => {
            out.put(format_args!("{player}, please enter a move(1-{}): ", shape.area()));
        }
        Prompt::PlayAgain => out.push("Play again? (y/n): "),
        Prompt::Menu(menu) => {
            let numbered =
                (1..).zip(menu.options()).map(|(number, option)| format!("{number} {option}"));
            let options = if menu.is_numbered() {
                numbered.collect::<Vec<_>>().join(", ")
            } else {
                "like 4x4, gomoku, or 5x5x4 for 4 in a row".into()
            };
            out.put(format_args!(
                "{} ({options}) [{}]: ",
                menu.question().1,
                menu.default_answer()
            ));
        }
    }
    out.leave_line_open();
}

/// Describes the board in sentences, for screen readers.
fn speak_board(game: &Game, out: &mut OutputBuffer) {
    let shape = game.shape();
    if game.moves().is_empty() {
        let columns = shape.columns();
        let rows = shape.rows();
        let area = shape.area();
        out.sentence(format_args!("The board is empty. It has {rows} rows of {columns} squares."));
        out.sentence(format_args!("They are numbered from 1 to {area}, row by row."));
        return;
    }
    for row in 0..shape.rows() {
        let parts =
            if shape.is_numbered() { every_square(game, row) } else { marks_only(game, row) };
        if !parts.is_empty() {
            out.sentence(format_args!("Row {}: {parts}.", row + 1));
        }
    }
    let winning: Vec<String> =
        game.winning_squares().iter().map(|&square| SquareLabel(shape, square).short()).collect();
    if !winning.is_empty() {
        out.sentence(format_args!("The winning line is {}.", join_with_and(&winning)));
    }
}

/// Describes a row of a small board: "X on 1, 2 is empty, O on 3", or "4 to 6 are empty".
fn every_square(game: &Game, row: u8) -> String {
    let shape = game.shape();
    if shape.row(row).all(|square| game.mark_at(square).is_none()) {
        let first = shape.number(Square { row, column: 0 });
        return format!("{first} to {} are empty", first + usize::from(shape.columns()) - 1);
    }
    let square = |square: Square| match (game.mark_at(square), game.shape().number(square)) {
        (Some(mark), number) => format!("{mark} on {number}"),
        (None, number) => format!("{number} is empty"),
    };
    game.shape().row(row).map(square).collect::<Vec<_>>().join(", ")
}

/// Describes a row of a large board: "X on g8 and h8; O on i8".
fn marks_only(game: &Game, row: u8) -> String {
    let held = |mark| {
        let squares = game.shape().row(row).filter(|&square| game.mark_at(square) == Some(mark));
        let names: Vec<String> = squares.map(|square| square.to_string()).collect();
        (!names.is_empty()).then(|| format!("{mark} on {}", join_with_and(&names)))
    };
    [Mark::X, Mark::O].into_iter().filter_map(held).collect::<Vec<_>>().join("; ")
}

fn join_with_and(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}
