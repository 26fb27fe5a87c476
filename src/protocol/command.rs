//! The commands that a client can send, and the one table that both parses them and explains them
//! in `help`.
//!
//! To add a command, give it a variant of [`Command`], a row in [`COMMANDS`] and the same row in
//! `protocol.md`. The compiler then asks for its arm in the core's handler. The end of
//! `docs/architecture.md` has the other steps.

use std::borrow::Cow;

use super::event::{ServerKind, ViewKind};
use super::moves::{MoveList, SquareName, is_padding, significant_digits};
use super::names::{Room, TableId, Token};
use super::refusal::Refusal;
use crate::computer::Level;
use crate::rules::{Mark, Player, Shape, ShapeError};

/// A line from a client, parsed. It borrows from that line, and lives only while the core handles
/// it. Whether the client may do it just now is for the core to decide.
#[derive(Debug, PartialEq, Eq)]
pub enum Command<'a> {
    Move(SquareName<'a>),
    /// Explains the command at this index in [`COMMANDS`], or with `None` lists them all.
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
    PlayHuman(Option<Shape>),
    PlayComputer(ComputerGame<'a>),
    /// Starts a game on this board, against the kind of opponent that the client already has.
    PlayBoard(Shape),
    /// Enters a room. With `None` it creates one, with a random code.
    Join(Option<Room>, Option<Shape>, Option<MoveList<'a>>),
    Games,
    /// Watches a public game, or with `None` the newest.
    Watch(Option<TableId>),
    WatchRoom(Room),
    Who,
    Standings,
    Resume(Token),
    /// Sets a name, from text that may also be a roster's key. At one keyboard, the command may say
    /// which player's.
    Name(Option<Player>, &'a str),
    Say(String),
    Mute,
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
        line.chars().map(to_half_width).collect()
    }

    /// Returns whether the command is of no use without a game. In a queue, such a command starts
    /// the game at once.
    pub fn needs_game(&self) -> bool {
        use Command::{Board, Draw, Hint, Mark, Move, Moves, Resign, Say, Undo};
        matches!(self, Move(_) | Board | Mark(_) | Hint | Undo | Draw | Moves | Resign | Say(_))
    }
}

/// Returns the ASCII character that a full-width one stands for, and any other unchanged.
fn to_half_width(c: char) -> char {
    match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
        _ => c,
    }
}

/// The result of parsing a command's arguments. `Ok(None)` means that they have the wrong form, and
/// the client is then shown the usage.
type Parsed<'a> = Result<Option<Command<'a>>, Refusal>;

/// One row of [`COMMANDS`]: how a command is spelled, explained and parsed.
pub struct CommandSpec {
    /// The words that start the command: its name first, and then any aliases.
    pub spellings: &'static [&'static str],
    pub usage: &'static str,
    /// The usage as the list of commands shows it, in at most 20 columns.
    pub brief: &'static str,
    pub summary: &'static str,
    pub example: &'static str,
    /// What a server must have for the command to work.
    needs: Option<Feature>,
    /// Whether `help` lists only the command's name, to stay within one screen.
    pub is_rare: bool,
    /// Parses the rest of the line, after the command's name.
    parse: fn(&str) -> Parsed,
}

/// Something that not every server has.
#[derive(Clone, Copy)]
enum Feature {
    /// Games that players choose for themselves, which a tournament does not have.
    FreePlay,
    /// Games that are not for a grade. A tournament answers the command with this refusal.
    Casual(&'static Refusal),
    OneKeyboard,
    Network,
    Chat,
    /// Rooms, public games and held seats.
    Lobby,
    Tournament,
}

/// Returns a row whose example is its usage, which works on any server, and which `help` shows in full.
const fn spec(
    spellings: &'static [&'static str],
    usage: &'static str,
    summary: &'static str,
    parse: fn(&str) -> Parsed,
) -> CommandSpec {
    CommandSpec {
        spellings,
        usage,
        brief: usage,
        summary,
        example: usage,
        needs: None,
        is_rare: false,
        parse,
    }
}

impl CommandSpec {
    const fn example(self, example: &'static str) -> CommandSpec {
        CommandSpec { example, ..self }
    }

    const fn brief(self, brief: &'static str) -> CommandSpec {
        CommandSpec { brief, ..self }
    }

    const fn needs(self, feature: Feature) -> CommandSpec {
        CommandSpec { needs: Some(feature), ..self }
    }

    /// Whether the command can do anything on such a server.
    pub fn works_on(&self, server: ServerKind) -> bool {
        match self.needs {
            None => true,
            Some(Feature::FreePlay | Feature::Casual(_)) => !server.is_tournament,
            Some(Feature::OneKeyboard) => !server.has_network,
            Some(Feature::Network) => server.has_network,
            Some(Feature::Chat) => server.has_network && server.has_chat,
            Some(Feature::Lobby) => server.has_network && !server.is_tournament,
            Some(Feature::Tournament) => server.is_tournament,
        }
    }

    fn needs_network(&self) -> bool {
        use Feature::{Chat, Lobby, Network, Tournament};
        matches!(self.needs, Some(Network | Chat | Lobby | Tournament))
    }

    const fn rare(self) -> CommandSpec {
        CommandSpec { is_rare: true, ..self }
    }
}

const PLAY_COMPUTER: &str = "play computer [LEVEL] [first|second] [x|o] [BOARD] [from 5,1,9]";

/// Every command, in the order that `help` shows them. The first row that matches a line takes it,
/// so `play computer` must come before `play`.
#[rustfmt::skip]
pub const COMMANDS: &[CommandSpec] = &[
    spec(&["move"], "move POSITION", "play a square; the position alone will do", make_move).example("move b2"),
    spec(&["undo"], "undo", "take back your last move; someone online has to agree", |rest| no_arguments(rest, Command::Undo)).needs(Feature::Casual(&Refusal::TournamentUndo)),
    spec(&["hint"], "hint", "a best move, and why; not against a person", |rest| no_arguments(rest, Command::Hint)).needs(Feature::Casual(&Refusal::TournamentHint)),
    spec(&["board"], "board", "show the board again", |rest| no_arguments(rest, Command::Board)),
    spec(&["resign"], "resign", "give up this game", |rest| no_arguments(rest, Command::Resign)),
    spec(&["draw"], "draw", "offer a person a draw, or agree to one", |rest| no_arguments(rest, Command::Draw)).needs(Feature::Casual(&Refusal::TournamentDraw)),
    spec(&["review"], "review [[BOARD] MOVES]", "the mistakes of the last game, or of any list of moves", review).brief("review [MOVES]").example("review 3x3 5,2,1,9,7,3,4"),
    spec(&["play computer"], PLAY_COMPUTER, "play the computer, as easy, medium, hard or advanced", play_computer).brief("play computer ...").example("play computer medium second gomoku").needs(Feature::FreePlay),
    spec(&["play human"], "play human [BOARD]", "play a person; BOARD is like 4x4, 5x5x4 or gomoku", play_human).example("play human gomoku"),
    spec(&["play"], "play [LEVEL|BOARD]", "choose a new game; alone, it opens a menu", play).example("play gomoku").needs(Feature::FreePlay),
    spec(&["join"], "join [NAME [BOARD] [from 5,1,9]]", "meet a friend in a private room, or change its board", join).brief("join [NAME [BOARD]]").example("join den 5x5x4").needs(Feature::Lobby),
    spec(&["say"], "say TEXT", "chat within your game", say).example("say good game").needs(Feature::Chat),
    spec(&["who"], "who", "count who is on, waiting and playing", |rest| no_arguments(rest, Command::Who)).needs(Feature::Network),
    spec(&["watch room"], "watch room NAME", "watch a room without ever taking a seat", watch_room).example("watch room den").rare().needs(Feature::Lobby),
    spec(&["watch"], "watch [ID]", "watch the newest public game, or one from 'games'", watch).example("watch 12").needs(Feature::Network),
    spec(&["name"], "name [1|2] NAME", "set your name; at one keyboard, say whose", name).example("name Ann"),
    spec(&["view"], "view VIEW", "change the look: text, color, spoken, screen or bot", view).example("view screen"),
    spec(&["quit", "exit"], "quit", "leave (so does exit)", |rest| no_arguments(rest, Command::Quit)),
    spec(&["moves", "history"], "moves", "list this game's moves, or the last game's", |rest| no_arguments(rest, Command::Moves)).rare(),
    spec(&["rules"], "rules", "say how the game is won", |rest| no_arguments(rest, Command::Rules)).rare(),
    spec(&["mark"], "mark x|o", "as Player 1, choose your mark before the first move", mark).example("mark o").rare(),
    spec(&["swap"], "swap", "at one keyboard: let the other player start", |rest| no_arguments(rest, Command::Swap)).rare().needs(Feature::OneKeyboard),
    spec(&["y", "yes", "rematch"], "y", "play again; during a game, accept an offer", |rest| no_arguments(rest, Command::Yes)).rare().needs(Feature::Casual(&Refusal::NoOffer)),
    spec(&["n", "no"], "n", "leave after a game; during one, decline an offer", |rest| no_arguments(rest, Command::No)).rare().needs(Feature::Casual(&Refusal::NoOffer)),
    spec(&["accept"], "accept", "agree to an offer of an undo, a draw or a board", |rest| no_arguments(rest, Command::Accept)).rare().needs(Feature::Lobby),
    spec(&["decline"], "decline", "turn down such an offer", |rest| no_arguments(rest, Command::Decline)).rare().needs(Feature::Lobby),
    spec(&["games"], "games", "list the public games", |rest| no_arguments(rest, Command::Games)).rare().needs(Feature::Lobby),
    spec(&["standings"], "standings", "in a tournament: rank the entrants", |rest| no_arguments(rest, Command::Standings)).needs(Feature::Tournament),
    spec(&["resume"], "resume TOKEN", "take your seat back after a dropped connection", resume).example("resume 7kq2m9x4c1vb8e5td0hr").rare().needs(Feature::Lobby),
    spec(&["mute"], "mute", "hide chat, or show it again", |rest| no_arguments(rest, Command::Mute)).rare().needs(Feature::Chat),
    spec(&["help", "h", "?"], "help [COMMAND]", "list the commands, or explain one", help).example("help join").rare(),
];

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

/// Returns what follows `words` in `line`, if the line starts with them. Letter case is ignored.
fn strip_words<'a>(words: &str, line: &'a str) -> Option<&'a str> {
    let mut remaining = line;
    for word in words.split(' ') {
        let (start, rest) = remaining.split_at_checked(word.len())?;
        let is_whole_word = rest.chars().next().is_none_or(char::is_whitespace);
        if !is_whole_word || !start.eq_ignore_ascii_case(word) {
            return None;
        }
        remaining = rest.trim_start();
    }
    Some(remaining)
}

/// Splits `rest` into up to `N` words. Returns `None` if there are more.
fn split_arguments<const N: usize>(rest: &str) -> Option<[Option<&str>; N]> {
    let mut words = rest.split_whitespace();
    let arguments = std::array::from_fn(|_| words.next());
    words.next().is_none().then_some(arguments)
}

fn no_arguments<'a>(rest: &str, command: Command<'a>) -> Parsed<'a> {
    Ok(rest.is_empty().then_some(command))
}

fn mark(rest: &str) -> Parsed<'_> {
    Ok(parse_mark(rest).map(Command::Mark))
}

fn parse_mark(word: &str) -> Option<Mark> {
    match word {
        "x" | "X" => Some(Mark::X),
        "o" | "O" => Some(Mark::O),
        _ => None,
    }
}

/// Parses a `play` that is followed by neither `computer` nor `human`.
fn play(rest: &str) -> Parsed<'_> {
    if rest.is_empty() {
        return Ok(Some(Command::Menu));
    }
    if let Some(position) = SquareName::parse(rest) {
        return Ok(Some(Command::Move(position)));
    }
    if rest.split_whitespace().any(|word| Level::named(word).is_some()) {
        return play_computer(rest);
    }
    if is_board(rest) {
        return Ok(Some(Command::PlayBoard(rest.parse()?)));
    }
    Err(Refusal::BadOption(rest.into(), "play [human|computer|LEVEL|BOARD]"))
}

fn make_move(rest: &str) -> Parsed<'_> {
    let unknown = || Refusal::Unknown(format!("move {rest}").trim_end().into());
    Ok(Some(Command::Move(SquareName::parse(rest).ok_or_else(unknown)?)))
}

fn help(rest: &str) -> Parsed<'_> {
    if rest.is_empty() {
        return Ok(Some(Command::Help(None)));
    }
    let is_topic =
        |spec: &CommandSpec| spec.spellings.iter().any(|words| strip_words(words, rest).is_some());
    Ok(COMMANDS.iter().position(is_topic).map(|index| Command::Help(Some(index))))
}

fn watch_room(rest: &str) -> Parsed<'_> {
    let Some([Some(room)]) = split_arguments(rest) else { return Ok(None) };
    Ok(Some(Command::WatchRoom(Room::parse(room)?)))
}

fn play_human(rest: &str) -> Parsed<'_> {
    let Some([shape]) = split_arguments(rest) else { return Ok(None) };
    Ok(Some(Command::PlayHuman(shape.map(str::parse).transpose()?)))
}

fn play_computer(mut rest: &str) -> Parsed<'_> {
    let mut game = ComputerGame::default();
    while let Some(word) = take_word(&mut rest) {
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
        let is_repeated_or_unknown = if let Some(level) = Level::named(word) {
            game.level.replace(level).is_some()
        } else if let Some(mark) = parse_mark(word) {
            game.mark.replace(mark).is_some()
        } else if is("first") || is("second") {
            game.seat.replace(if is("first") { Player::One } else { Player::Two }).is_some()
        } else if is("from") {
            game.opening.replace(take_opening(&mut rest)?).is_some()
        } else if word.starts_with(|c: char| c.is_ascii_digit()) || is("gomoku") {
            game.shape.replace(word.parse()?).is_some()
        } else if game == ComputerGame::default() {
            // An unknown first option was probably meant as a level.
            return Err(Refusal::BadLevel(word.into()));
        } else {
            true
        };
        if is_repeated_or_unknown {
            return Err(Refusal::BadOption(word.into(), PLAY_COMPUTER));
        }
    }
    Ok(Some(Command::PlayComputer(game)))
}

/// Takes the first word off `text`.
fn take_word<'a>(text: &mut &'a str) -> Option<&'a str> {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    *text = rest.trim_start();
    (!word.is_empty()).then_some(word)
}

/// Takes the moves after `from` off `text`. They end where another option starts.
fn take_opening<'a>(text: &mut &'a str) -> Result<MoveList<'a>, Refusal> {
    let whole = *text;
    let mut last_word = take_word(text).unwrap_or_default();
    while let Some(word) = text.split_whitespace().next() {
        let is_option = is_board(word)
            || Level::named(word).is_some()
            || ["x", "o", "first", "second"].iter().any(|option| word.eq_ignore_ascii_case(option));
        let is_of_list = last_word.ends_with(',')
            || word.contains(|c: char| c.is_ascii_digit() || is_padding(c));
        if is_option || !is_of_list {
            break;
        }
        last_word = take_word(text).unwrap_or_default();
    }
    MoveList::parse(&whole[..whole.len() - text.len()]).map_err(Refusal::BadOpening)
}

/// Whether `word` is meant as a board, even one that is outside the limits.
fn is_board(word: &str) -> bool {
    word.parse::<Shape>() != Err(ShapeError::Spelling)
}

fn join(mut rest: &str) -> Parsed<'_> {
    let is_from = |word: &str| word.eq_ignore_ascii_case("from");
    let room = take_word(&mut rest);
    let mut word = take_word(&mut rest);
    let shape = word.take_if(|word| !is_from(word));
    let opening = match word.or_else(|| take_word(&mut rest)) {
        Some(word) if is_from(word) => Some(MoveList::parse(rest).map_err(Refusal::BadOpening)?),
        Some(_) => return Ok(None),
        None => None,
    };
    let room = room.map(Room::parse).transpose()?;
    Ok(Some(Command::Join(room, shape.map(str::parse).transpose()?, opening)))
}

fn review(rest: &str) -> Parsed<'_> {
    let mut moves = rest;
    let Some(first) = take_word(&mut moves) else { return Ok(Some(Command::Review)) };
    let (shape, moves) = if is_board(first) { (Some(first.parse()?), moves) } else { (None, rest) };
    Ok(Some(Command::ReviewMoves(shape, MoveList::parse(moves).map_err(Refusal::BadRecord)?)))
}

fn watch(rest: &str) -> Parsed<'_> {
    if rest.is_empty() {
        return Ok(Some(Command::Watch(None)));
    }
    let Some(digits) = significant_digits(rest) else { return Ok(None) };
    // A number that overflows is an unknown game, not a misspelling.
    let id = digits.parse().unwrap_or(u64::MAX);
    Ok(Some(Command::Watch(Some(TableId(id)))))
}

fn resume(rest: &str) -> Parsed<'_> {
    Ok((!rest.is_empty()).then(|| Command::Resume(Token::from_text(rest))))
}

fn name(rest: &str) -> Parsed<'_> {
    let (player, name) = match rest.split_once(char::is_whitespace) {
        Some(("1", name)) => (Some(Player::One), name),
        Some(("2", name)) => (Some(Player::Two), name),
        _ => (None, rest),
    };
    Ok(Some(Command::Name(player, name)))
}

/// Parses chat. It reaches other people's terminals, so every character that could control a
/// terminal is removed here.
fn say(rest: &str) -> Parsed<'_> {
    let spaced = rest.chars().map(|c| if c.is_whitespace() { ' ' } else { c });
    let text: String = spaced.filter(|&c| !c.is_control() && !is_bidi_control(c)).collect();
    let text = text.trim();
    Ok((!text.is_empty()).then(|| Command::Say(text.into())))
}

/// Returns whether `c` is one of the marks, embeddings, overrides and isolates that reorder text.
fn is_bidi_control(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{206f}')
}

fn view(rest: &str) -> Parsed<'_> {
    Ok(ViewKind::named(rest).map(Command::View))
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
            ("play hard", "play computer hard"),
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
            assert!(parse(spec.example).is_ok() && spec.example.starts_with(spec.spellings[0]));
            assert_eq!(parse(&format!("help {}", spec.example)), Ok(Command::Help(Some(index))));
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
        let reference = include_str!("../../protocol.md");
        let section =
            reference.split("\n## ").find(|section| section.starts_with("Commands")).unwrap();
        let rows = section.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next());
        let documented: Vec<String> = rows.map(|usage| usage.replace("\\|", "|")).collect();
        assert_eq!(documented, COMMANDS.iter().map(|spec| spec.usage).collect::<Vec<_>>());
    }
}
