//! The one table of commands, which both the parser and `help` read.

use super::Command;
use super::arguments::*;
use crate::protocol::{Refusal, ServerKind};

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
    pub(super) needs: Option<Feature>,
    /// Whether `help` lists only the command's name, to stay within one screen.
    pub is_rare: bool,
    /// Parses the rest of the line, after the command's name.
    pub(super) parse: fn(&str) -> Parsed,
}

/// Something that not every server has.
#[derive(Clone, Copy)]
pub(super) enum Feature {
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

    pub(super) fn needs_network(&self) -> bool {
        use Feature::{Chat, Lobby, Network, Tournament};
        matches!(self.needs, Some(Network | Chat | Lobby | Tournament))
    }

    const fn rare(self) -> CommandSpec {
        CommandSpec { is_rare: true, ..self }
    }
}

pub(super) const PLAY_COMPUTER: &str =
    "play computer [LEVEL] [first|second] [x|o] [BOARD] [from 5,1,9]";

/// Every command, in the order that `help` shows them. The first row that matches a line takes it,
/// so `play computer` must come before `play`.
#[rustfmt::skip]
pub const COMMANDS: &[CommandSpec] = &[
    spec(&["move"], "move POSITION", "play a square; the position alone will do", make_move).example("move b2"),
    spec(&["undo"], "undo", "take back your last move; someone online has to agree", |rest| no_arguments(rest, Command::Undo)).needs(Feature::Casual(&Refusal::TournamentUndo)),
    spec(&["hint"], "hint", "a best move, and why; not against a person", |rest| no_arguments(rest, Command::Hint)).needs(Feature::Casual(&Refusal::TournamentHint)),
    spec(&["board"], "board [row N|column C|last]", "show the board again, or say one line of it", board).brief("board [row N]").example("board row 2"),
    spec(&["resign"], "resign", "give up this game", |rest| no_arguments(rest, Command::Resign)),
    spec(&["draw"], "draw", "offer a person a draw, or agree to one", |rest| no_arguments(rest, Command::Draw)).needs(Feature::Casual(&Refusal::TournamentDraw)),
    spec(&["review"], "review [[BOARD] MOVES]", "the mistakes of the last game, or of any list of moves", review).brief("review [MOVES]").example("review 3x3 5,2,1,9,7,3,4"),
    spec(&["play computer"], PLAY_COMPUTER, "play the computer, as easy, medium, hard or advanced", play_computer).brief("play computer ...").example("play computer medium second gomoku").needs(Feature::FreePlay),
    spec(&["play human"], "play human [BOARD]", "play a person; BOARD is like 4x4, 5x5x4 or gomoku", play_human).example("play human gomoku"),
    spec(&["play"], "play [LEVEL|BOARD] [from 5,1,9]", "choose a new game; alone, it opens a menu", play).brief("play [LEVEL|BOARD]").example("play gomoku").needs(Feature::FreePlay),
    spec(&["join"], "join [NAME [BOARD] [from 5,1,9] [clock SECONDS|off]]", "meet a friend in a private room, or change its board", join).brief("join [NAME [BOARD]]").example("join den 5x5x4").needs(Feature::Lobby),
    spec(&["say"], "say TEXT", "chat within your game", say).example("say good game").needs(Feature::Chat),
    spec(&["who"], "who", "count who is on, waiting and playing", |rest| no_arguments(rest, Command::Who)).needs(Feature::Network),
    spec(&["watch room"], "watch room NAME", "watch a room without ever taking a seat", watch_room).example("watch room den").rare().needs(Feature::Lobby),
    spec(&["watch"], "watch [ID]", "watch the newest public game, or one from 'games'", watch).example("watch 12").needs(Feature::Network),
    spec(&["name"], "name [1|2] NAME", "set your name; at one keyboard, say whose", name).example("name Ann"),
    spec(&["view"], "view VIEW", "change the look: text, color, spoken, screen or bot", view).example("view screen"),
    spec(&["quit", "exit"], "quit", "leave (so does exit)", |rest| no_arguments(rest, Command::Quit)),
    spec(&["moves", "history"], "moves", "list this game's moves, or the last game's", |rest| no_arguments(rest, Command::Moves)).rare(),
    spec(&["clock"], "clock SECONDS|off", "in your room: propose another time for a move", clock).example("clock 30").rare().needs(Feature::Lobby),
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
