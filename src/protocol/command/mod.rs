//! The commands that a client can send, and how a line becomes one.
//!
//! To add a command, give it a variant of [`Command`], a row in [`COMMANDS`] and the same row in
//! `protocol.md`. The compiler then asks for its arm in the core's handler. The end of
//! `docs/architecture.md` has the other steps.

mod arguments;
mod table;

use std::borrow::Cow;

pub use self::arguments::is_bidi_control;
use self::arguments::strip_words;
use self::table::Feature;
pub use self::table::{COMMANDS, CommandSpec, HELP, WATCH};
use super::event::{BoardPart, ServerKind, ViewKind};
use super::moves::{MoveList, SquareName};
use super::names::{Room, TableId, Token};
use super::refusal::Refusal;
use super::terms::MoveTime;
use crate::computer::Level;
use crate::rules::{Mark, Player, Shape};

/// A line from a client, parsed. It borrows from that line, and lives only while the core handles
/// it. Whether the client may do it just now is for the core to decide.
#[derive(Debug, PartialEq, Eq)]
pub enum Command<'a> {
    Move(SquareName<'a>),
    /// Explains the command at this index in [`COMMANDS`], or with `None` lists them all.
    Help(Option<usize>),
    Rules,
    Board(BoardPart),
    Mark(Mark),
    Hint,
    Undo,
    Draw,
    Moves,
    Swap,
    Resign,
    /// Agrees to the opponent's offer of an undo, a draw or a board.
    Accept,
    Decline,
    /// Accepts a rematch. During a game, a person means `Accept` by it.
    Yes,
    /// Declines a rematch. During a game, a person means `Decline` by it.
    No,
    /// Reviews the client's last game.
    Review,
    /// Reviews the game that these moves make.
    ReviewMoves(Option<Shape>, MoveList<'a>),
    /// Opens the new-game menu.
    Menu,
    /// Closes it.
    Cancel,
    PlayHuman(Option<Shape>),
    PlayComputer(ComputerGame<'a>),
    /// `play LEVEL`, which differs in keeping the client's board if it names none.
    PlayLevel(ComputerGame<'a>),
    /// Starts a game on this board or from this opening, against the kind of opponent that the
    /// client already has.
    PlayBoard(Option<Shape>, Option<MoveList<'a>>),
    /// Enters a room. With `None` it creates one, with a random code.
    Join(Option<Room>, RoomOptions<'a>),
    /// Offers another clock in the client's own room.
    Clock(MoveTime),
    Games,
    /// Watches a public game, or with `None` the newest.
    Watch(Option<TableId>),
    WatchRoom(Room),
    Who,
    Standings,
    Resume(Token),
    /// `resume` with no token, which asks the other player for a room's held seat.
    ClaimSeat,
    /// Sets a name, from text that may also be a roster's key. At one keyboard, the command may say
    /// which player's.
    Name(Option<Player>, &'a str),
    Say(String),
    Mute,
    Flip,
    View(ViewKind),
    Quit,
    /// The line `q`, which is too easily typed by mistake to be allowed to lose a game.
    QuitUnlessPlaying,
}

/// The options of `play computer`, each `None` where it was left out.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct ComputerGame<'a> {
    pub level: Option<Level>,
    pub seat: Option<Player>,
    pub mark: Option<Mark>,
    pub shape: Option<Shape>,
    pub opening: Option<MoveList<'a>>,
}

/// The options of `join`, each `None` where it was left out.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct RoomOptions<'a> {
    pub shape: Option<Shape>,
    pub opening: Option<MoveList<'a>>,
    pub clock: Option<MoveTime>,
}

impl Command<'_> {
    /// Normalises a line for [`parse`]. This removes the blanks around it and a byte-order mark or
    /// `/` before it, and turns the full-width characters of a Chinese or Japanese keyboard into
    /// ASCII. Chat keeps its full-width characters.
    pub fn tidy(line: &str) -> Cow<'_, str> {
        let line =
            line.trim_start_matches(|c: char| c == '\u{feff}' || c.is_whitespace()).trim_end();
        let is_command = |rest: &&str| rest.starts_with(|c: char| c.is_alphanumeric() || c == '?');
        let line = line.strip_prefix(['/', '\u{ff0f}']).filter(is_command).unwrap_or(line);
        if line.is_ascii() || line.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("say")) {
            return line.into();
        }
        Command::to_half_width(line).into()
    }

    /// Replaces each full-width character by the ASCII one that it stands for. An SGF is left alone,
    /// since a full-width bracket in one of its comments is no bracket.
    pub fn to_half_width(text: &str) -> String {
        let (text, record) = text.split_at(text.find('(').unwrap_or(text.len()));
        let narrow = |c| match c {
            '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
            _ => c,
        };
        text.chars().map(narrow).chain(record.chars()).collect()
    }

    /// Returns whether the command is of no use without a game. In a queue, such a command starts
    /// the game at once.
    pub fn needs_game(&self) -> bool {
        use Command::{Board, Draw, Hint, Mark, Move, Moves, Resign, Say, Undo};
        matches!(self, Move(_) | Board(_) | Mark(_) | Hint | Undo | Draw | Moves | Resign | Say(_))
    }
}

/// Parses a line that has been through [`Command::tidy`]. A command that needs a network is refused
/// without one, and one that a tournament forbids is refused there.
pub fn parse(line: &str, server: ServerKind) -> Result<Command<'_>, Refusal> {
    if let Some(position) = SquareName::parse(line) {
        return Ok(Command::Move(position));
    }
    if line.eq_ignore_ascii_case("q") {
        return Ok(Command::QuitUnlessPlaying);
    }
    let initial = line.bytes().next().map(|byte| byte.to_ascii_lowercase());
    for spec in COMMANDS {
        // Most rows of the table are ruled out by the first letter alone.
        let mut spellings = spec.spellings.iter().filter(|words| words.bytes().next() == initial);
        let Some((words, rest)) =
            spellings.find_map(|words| Some((*words, strip_words(words, line)?)))
        else {
            continue;
        };
        if spec.needs_network() && !server.has_network {
            return Err(Refusal::NeedsNetwork);
        }
        // `h 8` is far likelier to be a mistyped square than a request for help.
        let misuse = || {
            if words == "h" { Refusal::Unknown(line.into()) } else { Refusal::Usage(spec.usage) }
        };
        let command = (spec.parse)(rest)?.ok_or_else(misuse)?;
        return match spec.needs {
            Some(Feature::Casual(refusal)) if server.is_tournament => Err(refusal.clone()),
            _ => Ok(command),
        };
    }
    Err(Refusal::Unknown(line.into()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::refusal::ErrorCode;

    fn parse(line: &str) -> Result<Command<'static>, Refusal> {
        super::parse(Command::tidy(line).into_owned().leak(), ServerKind::USUAL)
    }

    fn square(line: &str, shape: &str) -> Result<usize, String> {
        let shape: Shape = shape.parse().unwrap();
        let Ok(Command::Move(place)) = parse(line) else { panic!("{line} is no move") };
        place.on(shape).map(|square| shape.number(square)).map_err(|refusal| refusal.to_string())
    }

    #[test]
    fn case_blanks_zeros_and_a_byte_order_mark_are_harmless() {
        for line in ["5", " 5\t", "005", "\u{feff}5", "\u{a0}5", "B2", "b02"] {
            assert_eq!(square(line, "3x3"), Ok(5), "{line:?}");
        }
        assert_eq!(parse(" PLAY \t Human  4X4 "), Ok(Command::PlayHuman("4x4".parse().ok())));
        assert_eq!(parse("Exit"), Ok(Command::Quit));
    }

    #[test]
    fn unambiguous_aliases_are_accepted() {
        for line in ["play 113", "move h8", "/move H8", "１１３", "ｈ８", "\u{3000}ｐｌａｙ　ｈ８"]
        {
            assert_eq!(square(line, "15x15"), Ok(113), "{line}");
        }
        for (typed, meant) in [
            ("?", "help"),
            ("h", "help"),
            ("/help", "help"),
            ("/?", "help"),
            ("/join den", "join den"),
            ("rematch", "y"),
            ("history", "moves"),
            ("play gomoku easy", "play computer easy 15x15"),
            ("play Gomoku", "play 15x15x5"),
            ("join den gomoku", "join den 15x15"),
        ] {
            assert_eq!(parse(typed).unwrap(), parse(meant).unwrap());
        }
        assert_eq!(parse("say ５ /"), Ok(Command::Say("５ /".into())));
    }

    #[test]
    fn each_command_has_its_own_help_and_an_example_that_works() {
        for (index, spec) in COMMANDS.iter().enumerate() {
            for example in spec.examples {
                assert!(
                    parse(example).is_ok() && example.starts_with(spec.spellings[0]),
                    "{example}"
                );
            }
            assert_eq!(
                parse(&format!("help {}", spec.examples[0])),
                Ok(Command::Help(Some(index)))
            );
        }
    }

    #[test]
    fn nothing_else_is_guessed() {
        for line in ["5 6", "5x", "-1", "+5", "5.0", "/", "move", "h 8", "helpme", "é5", "5\0"] {
            assert_eq!(parse(line).unwrap_err().code(), ErrorCode::UnknownCommand, "{line:?}");
        }
        for line in ["quit now", "mark", "mark z", "watch x", "view 3d", "play chess", "say \x07"] {
            assert_eq!(parse(line).unwrap_err().code(), ErrorCode::Usage, "{line:?}");
        }
    }

    #[test]
    fn a_place_off_the_board_is_quoted_with_the_range() {
        assert_eq!(square("012", "3x3").unwrap_err(), "12 is out of range; choose 1-9.");
        assert_eq!(square("00", "4x4").unwrap_err(), "0 is out of range; choose 1-16.");
        assert_eq!(square("P1", "15x15").unwrap_err(), "p1 is out of range; choose a1-o15.");
        assert_eq!(square("a0", "3x3").unwrap_err(), "a0 is out of range; choose a1-c3.");
        // 2^64 + 5 must not wrap round to 5.
        assert!(square("18446744073709551621", "3x3").unwrap_err().contains("out of range"));
    }

    #[test]
    fn the_options_of_play_computer_come_in_any_order_and_once_each() {
        assert_eq!(
            parse("play computer from 5, 1,b3 O 4x4 second advanced"),
            parse("play computer advanced second o 4x4 from 5,1,b3"),
        );
        for moves in ["h8i9j10g7", "h8 i9 j10 g7", "1. h8 i9 2. j10 g7", "h8, i9, j10, g7,"] {
            let typed = parse(&format!("play computer from {moves} second 15x15"));
            assert_eq!(typed, parse("play computer second gomoku from h8,i9,j10,g7"));
        }
        assert_eq!(parse("play computer from 5 now").unwrap_err().code(), ErrorCode::Usage);
        assert_eq!(parse("play computer expert").unwrap_err().code(), ErrorCode::BadLevel);
        assert_eq!(parse("play computer first second").unwrap_err().code(), ErrorCode::Usage);
        for line in ["play computer from", "play computer from 5, z", "play computer from 5,,1"] {
            assert_eq!(parse(line).unwrap_err().code(), ErrorCode::BadOpening, "{line}");
        }
    }

    #[test]
    fn chat_keeps_any_script_and_loses_what_steers_a_terminal() {
        let said = parse("say Привет\u{202e}\u{9b}\x07 世界\u{2028}👩‍💻\u{2067}");
        assert_eq!(said, Ok(Command::Say("Привет 世界 👩‍💻".into())));
    }

    #[test]
    fn the_protocol_reference_lists_exactly_these_commands() {
        let reference = include_str!("../../../protocol.md");
        let section =
            reference.split("\n## ").find(|section| section.starts_with("Commands")).unwrap();
        let rows = section.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next());
        let documented: Vec<String> = rows.map(|usage| usage.replace("\\|", "|")).collect();
        assert_eq!(documented, COMMANDS.iter().map(|spec| spec.usage).collect::<Vec<_>>());
    }
}
