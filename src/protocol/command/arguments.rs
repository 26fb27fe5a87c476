//! Parses what follows each command's name.

use super::table::{COMMANDS, CommandSpec, PLAY_COMPUTER};
use super::{Command, ComputerGame, RoomOptions};
use crate::computer::Level;
use crate::protocol::moves::{
    MoveList, SquareName, is_marker, is_padding, is_psq, significant_digits,
};
use crate::protocol::{BoardPart, MoveTime, Refusal, Room, TableId, Token, ViewKind};
use crate::rules::{Mark, Player, Shape, ShapeError, Square};

/// The result of parsing a command's arguments. `Ok(None)` means that they have the wrong form, and
/// the client is then shown the usage.
pub type Parsed<'a> = Result<Option<Command<'a>>, Refusal>;

/// Returns what follows `words` in `line`, if the line starts with them. Letter case is ignored.
pub fn strip_words<'a>(words: &str, line: &'a str) -> Option<&'a str> {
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

pub fn no_arguments<'a>(rest: &str, command: Command<'a>) -> Parsed<'a> {
    Ok(rest.is_empty().then_some(command))
}

/// Parses `row 8`, `column h`, `h8` or `last`. A number alone is a row, and a letter alone a column.
pub fn board(rest: &str) -> Parsed<'_> {
    let number = |word: &str| word.parse::<u8>().ok()?.checked_sub(1);
    let letter = |word: &str| match word.as_bytes() {
        &[letter @ b'a'..=b'z'] => Some(letter - b'a'),
        _ => None,
    };
    let square = |word: &str| {
        let (column, row) = word.split_at_checked(1)?;
        Some(BoardPart::Through(Square { row: number(row)?, column: letter(column)? }))
    };
    let rest = rest.to_ascii_lowercase();
    let part = match split_arguments(&rest) {
        Some([None, _]) => Some(BoardPart::Whole),
        Some([Some("last"), None | Some("move")]) => Some(BoardPart::LastMove),
        Some([Some("row"), Some(row)]) => number(row).map(BoardPart::Row),
        Some([Some("column" | "col"), Some(column)]) => {
            letter(column).or(number(column)).map(BoardPart::Column)
        }
        Some([Some(word), None]) => number(word)
            .map(BoardPart::Row)
            .or(letter(word).map(BoardPart::Column))
            .or(square(word)),
        _ => None,
    };
    Ok(part.map(Command::Board))
}

pub fn mark(rest: &str) -> Parsed<'_> {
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
pub fn play(rest: &str) -> Parsed<'_> {
    if rest.is_empty() {
        return Ok(Some(Command::Menu));
    }
    if let Some(position) = SquareName::parse(rest) {
        return Ok(Some(Command::Move(position)));
    }
    if rest.split_whitespace().any(|word| Level::named(word).is_some()) {
        return Ok(match play_computer(rest)? {
            Some(Command::PlayComputer(game)) if game.shape.is_none() => {
                Some(Command::PlayLevel(game))
            }
            command => command,
        });
    }
    if is_board(rest) {
        return Ok(Some(Command::PlayBoard(Some(rest.parse()?), None)));
    }
    let bad_option = || Refusal::BadOption(rest.into(), "play [human|computer|LEVEL|BOARD]");
    match play_computer(rest) {
        Ok(Some(Command::PlayComputer(ComputerGame {
            shape,
            opening,
            seat: None,
            mark: None,
            ..
        }))) => Ok(Some(Command::PlayBoard(shape, opening))),
        Err(Refusal::BadLevel(_) | Refusal::BadOption(..)) => Err(bad_option()),
        // Only a game with the computer has a choice of seat or mark.
        parsed => parsed,
    }
}

pub fn make_move(rest: &str) -> Parsed<'_> {
    let unknown = || Refusal::Unknown(format!("move {rest}").trim_end().into());
    Ok(Some(Command::Move(SquareName::parse(rest).ok_or_else(unknown)?)))
}

pub fn help(rest: &str) -> Parsed<'_> {
    if rest.is_empty() {
        return Ok(Some(Command::Help(None)));
    }
    // These are no commands, and that one explains them all.
    let is_option =
        rest.eq_ignore_ascii_case("from") || is_board(rest) || Level::named(rest).is_some();
    let rest = if is_option { "play computer" } else { rest };
    let is_topic =
        |spec: &CommandSpec| spec.spellings.iter().any(|words| strip_words(words, rest).is_some());
    Ok(COMMANDS.iter().position(is_topic).map(|index| Command::Help(Some(index))))
}

pub fn watch_room(rest: &str) -> Parsed<'_> {
    let Some([Some(room)]) = split_arguments(rest) else { return Ok(None) };
    Ok(Some(Command::WatchRoom(Room::parse(room)?)))
}

pub fn play_human(rest: &str) -> Parsed<'_> {
    let Some([shape]) = split_arguments(rest) else { return Ok(None) };
    Ok(Some(Command::PlayHuman(shape.map(str::parse).transpose()?)))
}

pub fn play_computer(mut rest: &str) -> Parsed<'_> {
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
        } else if word.starts_with(|c: char| c.is_ascii_digit()) || is_board(word) {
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
    // A record may hold any word, so it runs to its last bracket or to the end of the line.
    if whole.starts_with('(')
        && let Some(end) = whole.rfind(')')
    {
        *text = whole[end + 1..].trim_start();
        return MoveList::parse(&whole[..=end]).map_err(Refusal::BadOpening);
    }
    if whole.starts_with('[') || is_psq(whole) {
        return MoveList::parse(std::mem::take(text)).map_err(Refusal::BadOpening);
    }
    let mut last_word = take_word(text).unwrap_or_default();
    while let Some(word) = text.split_whitespace().next() {
        let is_option = is_board(word)
            || Level::named(word).is_some()
            || ["x", "o", "first", "second"].iter().any(|option| word.eq_ignore_ascii_case(option));
        let is_of_list = last_word.ends_with(',')
            || is_marker(word)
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

pub fn join(mut rest: &str) -> Parsed<'_> {
    let is = |word: &str, keyword: &str| word.eq_ignore_ascii_case(keyword);
    // `join clock 30` makes up a room, as `join` alone does.
    let names_no_room = strip_words("clock", rest).and_then(MoveTime::parse).is_some();
    let room = if names_no_room { None } else { take_word(&mut rest) };
    let mut options = RoomOptions::default();
    let mut board = None;
    while let Some(word) = take_word(&mut rest) {
        let is_repeated = if is(word, "from") {
            // A record may have that word in a comment or a header.
            let end = rest
                .to_ascii_lowercase()
                .rfind("clock")
                .filter(|&end| !rest[end..].contains(']'))
                .unwrap_or(rest.len());
            let moves;
            (moves, rest) = rest.split_at(end);
            options.opening.replace(MoveList::parse(moves).map_err(Refusal::BadOpening)?).is_some()
        } else if is(word, "clock") {
            let Some(time) = take_word(&mut rest).and_then(MoveTime::parse) else {
                return Ok(None);
            };
            options.clock.replace(time).is_some()
        } else {
            board.replace(word).is_some()
        };
        if is_repeated {
            return Ok(None);
        }
    }
    let room = room.map(Room::parse).transpose()?;
    options.shape = board.map(str::parse).transpose()?;
    Ok(Some(Command::Join(room, options)))
}

pub fn clock(rest: &str) -> Parsed<'_> {
    Ok(MoveTime::parse(rest).map(Command::Clock))
}

pub fn review(rest: &str) -> Parsed<'_> {
    let mut moves = rest;
    let Some(first) = take_word(&mut moves) else { return Ok(Some(Command::Review)) };
    let (shape, moves) = if is_board(first) { (Some(first.parse()?), moves) } else { (None, rest) };
    Ok(Some(Command::ReviewMoves(shape, MoveList::parse(moves).map_err(Refusal::BadRecord)?)))
}

pub fn watch(rest: &str) -> Parsed<'_> {
    if rest.is_empty() {
        return Ok(Some(Command::Watch(None)));
    }
    let Some(digits) = significant_digits(rest) else { return Ok(None) };
    // A number that overflows is an unknown game, not a misspelling.
    let id = digits.parse().unwrap_or(u64::MAX);
    Ok(Some(Command::Watch(Some(TableId(id)))))
}

pub fn resume(rest: &str) -> Parsed<'_> {
    Ok(Some(if rest.is_empty() {
        Command::ClaimSeat
    } else {
        Command::Resume(Token::from_text(rest))
    }))
}

pub fn name(rest: &str) -> Parsed<'_> {
    let (player, name) = match rest.split_once(char::is_whitespace) {
        Some(("1", name)) => (Some(Player::One), name),
        Some(("2", name)) => (Some(Player::Two), name),
        _ => (None, rest),
    };
    Ok(Some(Command::Name(player, name)))
}

/// Parses chat. It reaches other people's terminals, so every character that could control a
/// terminal is removed here.
pub fn say(rest: &str) -> Parsed<'_> {
    let spaced = rest.chars().map(|c| if c.is_whitespace() { ' ' } else { c });
    let text: String = spaced.filter(|&c| !c.is_control() && !is_bidi_control(c)).collect();
    let text = text.trim();
    Ok((!text.is_empty()).then(|| Command::Say(text.into())))
}

/// Returns whether `c` is one of the marks, embeddings, overrides and isolates that reorder text.
pub fn is_bidi_control(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{206f}')
}

pub fn view(rest: &str) -> Parsed<'_> {
    Ok(ViewKind::named(rest).map(Command::View))
}
