//! The views that scroll: `text`, and its `color` and `spoken` flavours.

use super::buffer::WIDTH;
use super::wrap::wrap;
use super::{OutputBuffer, coaching, grid, help, palette, spoken, standings, words};
use crate::computer::Review;
use crate::protocol::{Event, Identity, Prompt, StartReason, Viewer};
use crate::rules::Game;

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
                out.line(format_args!("{0}{line}{0:#}", palette::ERROR));
            }
        }),
        // After a pause, it comes with no board to call for the prompt.
        Event::Turn(game) if viewer.is(game.to_move()) => out.owe_prompt(),
        Event::Ping => out.line(""),
        _ => words::tell(event, viewer, &mut |text| out.sentence(text)),
    }
    if flavor == Flavor::Color && is_news_of_the_opponent(event, viewer) {
        out.push("\x07");
    }
}

fn board(flavor: Flavor, game: &Game, out: &mut OutputBuffer) {
    match flavor {
        Flavor::Spoken => spoken::describe(game, out),
        _ => grid::draw(game, flavor == Flavor::Color, out),
    }
}

fn review(flavor: Flavor, review: &Review, out: &mut OutputBuffer) {
    /// The last mistakes decided the game, and a long game could have hundreds.
    const MAX_BOARDS: usize = 20;
    let mut left = review.mistakes.iter().flatten().count();
    out.sentence(coaching::heading(review));
    for (index, mistake) in review.mistakes.iter().enumerate() {
        let fault = coaching::fault(review, index).map_or(String::new(), |it| format!(" and {it}"));
        out.sentence(format_args!("{:3}. {}{fault}.", index + 1, coaching::played(review, index)));
        if mistake.is_some() && left <= MAX_BOARDS {
            board(flavor, &review.game.rewound(index + 1), out);
            let retry = coaching::retry(review, index).map(|line| format!("To try again: {line}"));
            coaching::consequence(review, index)
                .into_iter()
                .chain(retry)
                .for_each(|it| out.sentence(it));
        }
        left -= usize::from(mistake.is_some());
    }
    coaching::conclusion(review).into_iter().for_each(|it| out.sentence(it));
}

/// Whether the viewer's opponent has just moved or arrived.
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
            let options = match menu.is_numbered() {
                true => numbered.collect::<Vec<_>>().join(", "),
                false => "like 4x4, gomoku, or 5x5x4 for 4 in a row".into(),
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
