//! What a line can mean. `commands.rs` has the table that parses it.

use std::borrow::Cow;

use super::names::{Name, Room, TableId, Token};
use super::square_name::SquareName;
use super::view_kind::ViewKind;
use crate::computer::Level;
use crate::rules::{Mark, Player, Shape};

#[derive(Debug, PartialEq, Eq)]
pub enum Command<'a> {
    Move(SquareName<'a>),
    Help(Option<usize>),
    Rules,
    Board,
    Mark(Mark),
    Hint,
    Undo,
    Draw,
    Moves,
    Swap,
    Resign,
    Yes,
    No,
    Review,
    Menu,
    PlayHuman(Option<Shape>),
    PlayComputer(ComputerGame<'a>),
    /// That board, against the same kind of opponent as now.
    PlayBoard(Shape),
    /// With no room, a new one with a made-up code.
    Join(Option<Room>, Option<Shape>),
    Games,
    Watch(Option<TableId>),
    WatchRoom(Room),
    Who,
    Standings,
    Resume(Token),
    /// At one keyboard, it may say whose.
    Name(Option<Player>, Name),
    Say(String),
    Mute,
    View(ViewKind),
    Quit,
    /// `q`, which is easily typed by mistake.
    QuitUnlessPlaying,
}

/// The options of `play computer`, each `None` where it was left out.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct ComputerGame<'a> {
    pub level: Option<Level>,
    pub seat: Option<Player>,
    pub mark: Option<Mark>,
    pub shape: Option<Shape>,
    pub opening: Option<Vec<SquareName<'a>>>,
}

impl Command<'_> {
    /// A line as it was meant: with no blanks around it, no byte-order mark or `/` before it, and
    /// ASCII for the full-width characters of a Chinese or Japanese keyboard. Chat keeps those.
    pub fn tidy(line: &str) -> Cow<'_, str> {
        let line =
            line.trim_start_matches(|c: char| c == '\u{feff}' || c.is_whitespace()).trim_end();
        let is_command = |rest: &&str| rest.starts_with(|c: char| c.is_alphanumeric() || c == '?');
        let line = line.strip_prefix(['/', '\u{ff0f}']).filter(is_command).unwrap_or(line);
        if line.is_ascii() || line.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("say")) {
            return line.into();
        }
        let narrow = |c| {
            if matches!(c, '\u{ff01}'..='\u{ff5e}') {
                char::from((c as u32 - 0xfee0) as u8)
            } else {
                c
            }
        };
        line.chars().map(narrow).collect()
    }

    /// Whether it is of no use without a game.
    pub fn needs_game(&self) -> bool {
        use Command::{Board, Draw, Hint, Mark, Move, Moves, Resign, Say, Undo};
        matches!(self, Move(_) | Board | Mark(_) | Hint | Undo | Draw | Moves | Resign | Say(_))
    }
}
