//! What `help` and `rules` say.

use super::phrases::{Sink, say};
use crate::protocol::{COMMANDS, CommandSpec, ServerKind, Topic};

/// Writes the help on `topic`. Unless `aligned`, it is in sentences with no brackets or bars, for a
/// screen reader.
pub fn explain(topic: Topic, aligned: bool, to: Sink) {
    match topic {
        Topic::Commands(server) => commands(server, aligned, to),
        Topic::Command(index) => {
            let spec = &COMMANDS[index];
            let usage = if aligned { spec.usage.into() } else { spoken(spec) };
            say!(to, "{usage}: {}.", spec.summary);
            for paragraph in spec.details {
                to(paragraph);
            }
            for (index, example) in spec.examples.iter().enumerate() {
                let lead = if index == 0 {
                    "For example"
                } else if aligned {
                    "         or"
                } else {
                    "Or"
                };
                say!(to, "{lead}: {example}");
            }
        }
        Topic::Rules(shape) => {
            say!(to, "Take turns to put your mark on a free square. Player 1 goes first.");
            say!(
                to,
                "The first with {} in a row, across, down or slanting, wins.",
                if shape.is_exact() {
                    "exactly 5".into()
                } else {
                    format!("{} or more", shape.line())
                }
            );
            if shape.is_exact() {
                say!(to, "Six or more in a row is allowed, but does not win.");
            }
            say!(to, "If the board fills up first, it is a draw.");
        }
    }
}

/// Lists the commands, in few enough lines to fit on one screen of 80x24.
fn commands(server: ServerKind, aligned: bool, to: Sink) {
    const COLUMN: usize = 20;
    let specs = COMMANDS.iter().filter(|spec| spec.works_on(server));
    say!(to, "To move, type a position: its number, like 5, or its column and row, like b2.");
    // The first command is the move, which the line above has explained.
    for spec in specs.clone().skip(1).filter(|spec| !spec.is_rare) {
        if aligned {
            say!(to, "  {:COLUMN$} {}", spec.brief, spec.summary);
        } else {
            say!(to, "{}: {}.", spoken(spec), spec.summary);
        }
    }
    let rare: Vec<&str> = specs.filter(|spec| spec.is_rare).map(|spec| spec.spellings[0]).collect();
    say!(to, "Also: {}.", rare.join(", "));
    let example = if server.is_tournament { "name" } else { "play computer" };
    say!(to, "For more on one, with examples, type: help {example}");
}

/// Returns a command's usage without the punctuation that a screen reader would read out.
fn spoken(spec: &CommandSpec) -> String {
    spec.usage.replace('|', " or ").replace(['[', ']'], "")
}
