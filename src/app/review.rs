//! `--review`: prints the review of a game that is in a file.

use std::io::{self, Write};
use std::path::Path;

use super::console::{ignore_broken_pipe, wants_no_color};
use crate::computer::{Answer, Question, TranspositionTable};
use crate::protocol::{Command, Event, MoveList, ViewKind, Viewer};
use crate::rules::{Game, Rules, Shape};
use crate::server::text_file;
use crate::view::{OutputBuffer, View};

/// An error is one line that names the cause, and the move or line at fault.
pub fn run(path: &Path, board: Option<Shape>, view: ViewKind) -> io::Result<()> {
    let failed = |cause: String| io::Error::other(format!("cannot review {path:?}: {cause}"));
    let text = if path == Path::new("-") {
        text_file::read_from(io::stdin())
    } else {
        text_file::read(path)
    };
    let text = text.map_err(|error| failed(error.to_string()))?;
    let events = review(&text, board).map_err(failed)?;

    let view = if view == ViewKind::Color && wants_no_color() { ViewKind::Text } else { view };
    let mut view = View::line_based(view).unwrap_or_default();
    let mut out = OutputBuffer::default();
    for event in &events {
        view.render(event, Viewer::Onlooker, &mut out);
    }
    io::stdout().write_all(out.bytes()).or_else(ignore_broken_pipe)
}

fn review(text: &str, board: Option<Shape>) -> Result<Vec<Event>, String> {
    // Only the end is trimmed, so that an error's line is that of the file.
    let text = if text.is_ascii() { text.trim_end().into() } else { Command::tidy(text) };

    let moves = MoveList::parse(&text)?;
    let named = board.or(moves.board());
    let assumed = (named.is_none() && moves.needs_gomoku(Shape::CLASSIC)).then_some(Shape::GOMOKU);
    let game = moves.play(Game::new(Rules::standard(named.or(assumed).unwrap_or(Shape::CLASSIC))));
    let game = game.map_err(|cause| match named {
        None if cause.contains("out of range") => cause + " For another board, give --board.",
        _ => cause,
    })?;

    let mut events = Vec::from_iter(assumed.map(Event::AssumedBoard));
    if let Answer::Review(review) =
        Question::Review(game.into()).answer(&mut TranspositionTable::default(), &|| 0.0)
    {
        events.push(Event::Review(review, None));
    }
    Ok(events)
}
