//! The commands: one table that both parses them and explains them in `help`.

use super::command::{Command, ComputerGame};
use super::names::{Name, Room, TableId, Token};
use super::refusal::Refusal;
use super::square_name::{SquareName, digits};
use super::view_kind::ViewKind;
use crate::computer::Level;
use crate::rules::{Mark, Player};

/// `Ok(None)` is arguments of the wrong form, for which the usage is shown.
type Parsed<'a> = Result<Option<Command<'a>>, Refusal>;

pub struct CommandSpec {
    pub spellings: &'static [&'static str],
    pub usage: &'static str,
    pub summary: &'static str,
    pub example: &'static str,
    pub needs_network: bool,
    /// Whether `help` only names it, to stay within one screen.
    pub is_rare: bool,
    parse: fn(&str) -> Parsed,
}

const fn spec(
    spellings: &'static [&'static str],
    usage: &'static str,
    summary: &'static str,
    parse: fn(&str) -> Parsed,
) -> CommandSpec {
    CommandSpec {
        spellings,
        usage,
        summary,
        example: usage,
        needs_network: false,
        is_rare: false,
        parse,
    }
}

impl CommandSpec {
    const fn like(self, example: &'static str) -> CommandSpec {
        CommandSpec { example, ..self }
    }

    const fn online(self) -> CommandSpec {
        CommandSpec { needs_network: true, ..self }
    }

    const fn rare(self) -> CommandSpec {
        CommandSpec { is_rare: true, ..self }
    }
}

const PLAY_COMPUTER: &str = "play computer [LEVEL] [first|second] [x|o] [BOARD] [from 5,1,9]";

/// In the order that `help` shows them. The first that fits a line takes it.
#[rustfmt::skip]
pub const COMMANDS: &[CommandSpec] = &[
    spec(&["move"], "move POSITION", "play a square; the position alone will do", make_move).like("move b2"),
    spec(&["undo"], "undo", "take back your last move; someone online has to agree", |rest| bare(rest, Command::Undo)),
    spec(&["hint"], "hint", "a best move, and why; not against a person", |rest| bare(rest, Command::Hint)),
    spec(&["board"], "board", "show the board again", |rest| bare(rest, Command::Board)),
    spec(&["resign"], "resign", "give up this game", |rest| bare(rest, Command::Resign)),
    spec(&["draw"], "draw", "offer a person a draw, or agree to one", |rest| bare(rest, Command::Draw)),
    spec(&["review"], "review", "after a game: its mistakes, and what was better", |rest| bare(rest, Command::Review)),
    spec(&["play computer"], PLAY_COMPUTER, "play the computer, as easy, medium, hard or advanced", play_computer).like("play computer medium second gomoku"),
    spec(&["play human"], "play human [BOARD]", "play a person; BOARD is like 4x4, 5x5x4 or gomoku", play_human).like("play human gomoku"),
    spec(&["play"], "play [LEVEL|BOARD]", "choose a new game; alone, it opens a menu", play).like("play gomoku"),
    spec(&["join"], "join [NAME [BOARD]]", "meet a friend in a private room, or change its board", join).like("join den 5x5x4").online(),
    spec(&["say"], "say TEXT", "chat within your game", say).like("say good game").online(),
    spec(&["who"], "who", "count who is on, waiting and playing", |rest| bare(rest, Command::Who)).online(),
    spec(&["watch room"], "watch room NAME", "watch a room without ever taking a seat", watch_room).like("watch room den").online().rare(),
    spec(&["watch"], "watch [ID]", "watch the newest public game, or one from 'games'", watch).like("watch 12").online(),
    spec(&["name"], "name [1|2] NAME", "set your name; at one keyboard, say whose", name).like("name Ann"),
    spec(&["view"], "view VIEW", "change the look: text, color, spoken, screen or bot", view).like("view screen"),
    spec(&["quit", "exit"], "quit", "leave (so does exit)", |rest| bare(rest, Command::Quit)),
    spec(&["moves", "history"], "moves", "list this game's moves, or the last game's", |rest| bare(rest, Command::Moves)).rare(),
    spec(&["rules"], "rules", "say how the game is won", |rest| bare(rest, Command::Rules)).rare(),
    spec(&["mark"], "mark x|o", "as Player 1, choose your mark before the first move", mark).like("mark o").rare(),
    spec(&["swap"], "swap", "at one keyboard: let the other player start", |rest| bare(rest, Command::Swap)).rare(),
    spec(&["y", "yes", "rematch"], "y", "after a game: play again", |rest| bare(rest, Command::Yes)).rare(),
    spec(&["n", "no"], "n", "after a game: leave", |rest| bare(rest, Command::No)).rare(),
    spec(&["games"], "games", "list the public games", |rest| bare(rest, Command::Games)).online().rare(),
    spec(&["standings"], "standings", "in a tournament: rank the entrants", |rest| bare(rest, Command::Standings)).online().rare(),
    spec(&["resume"], "resume TOKEN", "take your seat back after a dropped connection", resume).like("resume 7kq2m9x4c1vb8e5td0hr").online().rare(),
    spec(&["mute"], "mute", "hide chat, or show it again", |rest| bare(rest, Command::Mute)).online().rare(),
    spec(&["help", "h", "?"], "help [COMMAND]", "list the commands, or explain one", help).like("help join").rare(),
];

/// Parses a tidy line. Without a `network`, commands that need one are refused.
pub fn parse(line: &str, network: bool) -> Result<Command<'_>, Refusal> {
    if let Some(position) = SquareName::parse(line) {
        return Ok(Command::Move(position));
    } else if line.eq_ignore_ascii_case("q") {
        return Ok(Command::QuitUnlessPlaying);
    }
    for spec in COMMANDS {
        let Some((words, rest)) =
            spec.spellings.iter().find_map(|words| Some((*words, after(words, line)?)))
        else {
            continue;
        };
        if spec.needs_network && !network {
            return Err(Refusal::NeedsNetwork);
        }
        // `h 8` is far likelier to be a square than a cry for help.
        let misuse = || {
            if words == "h" { Refusal::Unknown(line.into()) } else { Refusal::Usage(spec.usage) }
        };
        return (spec.parse)(rest)?.ok_or_else(misuse);
    }
    Err(Refusal::Unknown(line.into()))
}

/// What follows `words` in `line`, if it starts with them in any case.
fn after<'a>(words: &str, line: &'a str) -> Option<&'a str> {
    line.as_bytes().first().filter(|first| first.eq_ignore_ascii_case(&words.as_bytes()[0]))?;
    words.split(' ').try_fold(line, |line, word| {
        let (start, rest) = line.split_at_checked(word.len())?;
        let whole = rest.chars().next().is_none_or(char::is_whitespace);
        (whole && start.eq_ignore_ascii_case(word)).then(|| rest.trim_start())
    })
}

/// Up to `N` words. `None` if there are more.
fn words<const N: usize>(rest: &str) -> Option<[Option<&str>; N]> {
    let mut words = rest.split_whitespace();
    Some([(); N].map(|()| words.next())).filter(|_| words.next().is_none())
}

fn bare<'a>(rest: &str, command: Command<'a>) -> Parsed<'a> {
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

fn play(rest: &str) -> Parsed<'_> {
    match rest {
        "" => Ok(Some(Command::Menu)),
        _ => {
            let has_level = rest.split_whitespace().any(|word| Level::named(word).is_some());
            let command = match (SquareName::parse(rest), rest.parse()) {
                (Some(position), _) => Some(Command::Move(position)),
                (_, Ok(shape)) => Some(Command::PlayBoard(shape)),
                _ => play_computer(rest).ok().flatten().filter(|_| has_level),
            };
            command
                .map(Some)
                .ok_or_else(|| Refusal::BadOption(rest.into(), "play [human|computer|LEVEL|BOARD]"))
        }
    }
}

fn make_move(rest: &str) -> Parsed<'_> {
    let unknown = || Refusal::Unknown(format!("move {rest}").trim_end().into());
    Ok(Some(Command::Move(SquareName::parse(rest).ok_or_else(unknown)?)))
}

fn help(rest: &str) -> Parsed<'_> {
    if rest.is_empty() {
        return Ok(Some(Command::Help(None)));
    }
    let names =
        |spec: &CommandSpec| spec.spellings.iter().any(|words| after(words, rest).is_some());
    Ok(COMMANDS.iter().position(names).map(|index| Command::Help(Some(index))))
}

fn watch_room(rest: &str) -> Parsed<'_> {
    Ok(Room::parse(rest).ok().map(Command::WatchRoom))
}

fn play_human(rest: &str) -> Parsed<'_> {
    let Some([shape]) = words(rest) else { return Ok(None) };
    Ok(Some(Command::PlayHuman(shape.map(str::parse).transpose()?)))
}

fn play_computer(rest: &str) -> Parsed<'_> {
    let mut game = ComputerGame::default();
    let mut words = rest.split_whitespace();
    while let Some(word) = words.next() {
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
        let repeated = if let Some(level) = Level::named(word) {
            game.level.replace(level).is_some()
        } else if let Some(mark) = parse_mark(word) {
            game.mark.replace(mark).is_some()
        } else if is("first") || is("second") {
            game.seat.replace(if is("first") { Player::One } else { Player::Two }).is_some()
        } else if is("from") {
            game.opening.replace(opening(&mut words)?).is_some()
        } else if word.starts_with(|c: char| c.is_ascii_digit()) || is("gomoku") {
            game.shape.replace(word.parse()?).is_some()
        } else if game == ComputerGame::default() {
            return Err(Refusal::BadLevel(word.into()));
        } else {
            true
        };
        if repeated {
            return Err(Refusal::BadOption(word.into(), PLAY_COMPUTER));
        }
    }
    Ok(Some(Command::PlayComputer(game)))
}

/// Positions with commas between them, and perhaps blanks after those.
fn opening<'a>(words: &mut impl Iterator<Item = &'a str>) -> Result<Vec<SquareName<'a>>, Refusal> {
    let misspelt = || Refusal::BadOpening("list its positions like 5,1,9.".into());
    let mut places = Vec::new();
    loop {
        let word = words.next().ok_or_else(misspelt)?;
        for text in word.split_terminator(',') {
            places.push(SquareName::parse(text).ok_or_else(misspelt)?);
        }
        if !word.ends_with(',') {
            return Ok(places);
        }
    }
}

fn join(rest: &str) -> Parsed<'_> {
    let Some([room, shape]) = words(rest) else { return Ok(None) };
    Ok(Some(Command::Join(room.map(Room::parse).transpose()?, shape.map(str::parse).transpose()?)))
}

fn watch(rest: &str) -> Parsed<'_> {
    if rest.is_empty() {
        return Ok(Some(Command::Watch(None)));
    }
    Ok(digits(rest).map(|id| Command::Watch(Some(TableId(id.parse().unwrap_or(u64::MAX))))))
}

fn resume(rest: &str) -> Parsed<'_> {
    Ok((!rest.is_empty()).then(|| Command::Resume(Token::from_text(rest))))
}

fn name(rest: &str) -> Parsed<'_> {
    let (player, name) = match words(rest) {
        Some([Some("1"), Some(name)]) => (Some(Player::One), name),
        Some([Some("2"), Some(name)]) => (Some(Player::Two), name),
        _ => (None, rest),
    };
    Ok(Some(Command::Name(player, Name::parse(name)?)))
}

/// Chat reaches other people's terminals, so all that could steer one is taken out here.
fn say(rest: &str) -> Parsed<'_> {
    let spaced = rest.chars().map(|c| if c.is_whitespace() { ' ' } else { c });
    let text: String = spaced.filter(|&c| !c.is_control() && !is_direction(c)).collect();
    Ok(Some(text.trim()).filter(|text| !text.is_empty()).map(|text| Command::Say(text.into())))
}

/// The marks, embeddings, overrides and isolates that reorder text.
fn is_direction(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{206f}')
}

fn view(rest: &str) -> Parsed<'_> {
    Ok(ViewKind::named(rest).map(Command::View))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Shape;

    fn parse(line: &str) -> Result<Command<'static>, Refusal> {
        super::parse(Command::tidy(line).into_owned().leak(), true)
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
    fn what_has_one_meaning_works() {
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
            assert_eq!(parse(line).unwrap_err().code(), "unknown_command", "{line:?}");
        }
        for line in ["quit now", "mark", "mark z", "watch x", "view 3d", "play chess", "say \x07"] {
            assert_eq!(parse(line).unwrap_err().code(), "usage", "{line:?}");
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
        assert_eq!(parse("play computer expert").unwrap_err().code(), "bad_level");
        assert_eq!(parse("play computer first second").unwrap_err().code(), "usage");
        for line in ["play computer from", "play computer from 5,", "play computer from 5,,1"] {
            assert_eq!(parse(line).unwrap_err().code(), "bad_opening", "{line}");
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
