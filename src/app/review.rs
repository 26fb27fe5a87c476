//! `--review`: prints the review of a game that is in a file.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::console::{ignore_broken_pipe, wants_no_color};
use crate::computer::{Answer, Question, TranspositionTable};
use crate::protocol::{
    BoardChoice, Command, Event, MoveList, RecordError, ReviewContext, ViewKind, Viewer,
    decode_record,
};
use crate::rules::{Rules, Shape};
use crate::server::text_file;
use crate::view::{OutputBuffer, View};

/// An error is one line that names the cause, and the move or line at fault.
pub fn run(path: &Path, board: Option<Shape>, view: ViewKind) -> io::Result<()> {
    let failed = |cause: String| io::Error::other(format!("cannot review {path:?}: {cause}"));
    let bytes = if path == Path::new("-") {
        text_file::read_bytes(io::stdin())
    } else {
        File::open(path).and_then(text_file::read_bytes)
    };
    let bytes = bytes.map_err(|error| failed(error.to_string()))?;
    let events = review(&bytes, board).map_err(|error| {
        let may_help = board.is_none() && error.needs_a_board();
        failed(format!(
            "{error}{}",
            if may_help { " For another board, give --board." } else { "" }
        ))
    })?;

    let view = if view == ViewKind::Color && wants_no_color() { ViewKind::Text } else { view };
    let mut view = View::line_based(view).unwrap_or_default();
    let mut out = OutputBuffer::default();
    for event in &events {
        view.render(event, Viewer::Onlooker, &mut out);
    }
    io::stdout().write_all(out.bytes()).or_else(ignore_broken_pipe)
}

fn review(bytes: &[u8], named: Option<Shape>) -> Result<Vec<Event>, RecordError> {
    let text = Command::to_half_width(&decode_record(bytes)?);
    let moves = MoveList::parse(&text)?;
    let choice = match named {
        Some(shape) => BoardChoice::Stated(shape),
        None => moves.choose_board(Shape::CLASSIC)?,
    };
    let game = moves.play(Rules::standard(choice.shape().unwrap_or(Shape::CLASSIC)))?;

    let mut events = Vec::new();
    if let BoardChoice::Assumed(shape) = choice {
        events.push(Event::AssumedBoard(shape));
    }
    if let Answer::Review(review) =
        Question::Review(game.into()).answer(&mut TranspositionTable::default(), &|| 0.0)
    {
        events.push(Event::Review(
            review,
            ReviewContext { room: None, record: Some(moves.result()) },
        ));
    }
    Ok(events)
}
