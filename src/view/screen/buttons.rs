//! Which buttons the full screen offers in each situation, and what each one does.

use super::picker::Pick;
use crate::computer::Level;
use crate::protocol::{GameKind, GameStatus, Location, Menu, Prompt, Status, Takeback};
use crate::rules::{Game, Outcome, Shape};
use crate::view::phrases::menu_label;

/// A choice that can be clicked.
#[derive(PartialEq)]
pub struct Button {
    pub label: String,
    pub action: ButtonAction,
}

/// What pressing a button does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ButtonAction {
    /// Sends this line, as if it had been typed.
    Send(String),
    Open(Dialog),
    CloseDialog,
}

/// A question that the screen asks by itself, before it sends anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialog {
    Resign,
    /// It follows Ctrl-C, in a game that leaving would lose.
    Leave,
    Computer(Pick),
    Board,
    Clock,
    /// Its answer is typed, as is the next one's.
    RoomName,
    Name,
}

impl ButtonAction {
    /// Whether it closes the connection, and with it the screen.
    pub fn leaves(&self) -> bool {
        matches!(self, ButtonAction::Send(line) if line == "quit" || line == "n")
    }
}

impl Button {
    pub fn send(label: &str, line: &str) -> Button {
        Button { label: label.into(), action: ButtonAction::Send(line.into()) }
    }

    pub fn open(label: &str, dialog: Dialog) -> Button {
        Button { label: label.into(), action: ButtonAction::Open(dialog) }
    }

    pub fn close(label: &str) -> Button {
        Button { label: label.into(), action: ButtonAction::CloseDialog }
    }
}

impl Dialog {
    pub fn question(self) -> &'static str {
        match self {
            Dialog::Resign => "Give up this game?",
            Dialog::Leave => "Leave, and lose this game?",
            Dialog::Computer(_) => "Play the computer",
            Dialog::Board => "Which board?",
            Dialog::Clock => "Time for a move?",
            Dialog::RoomName => "Type the room's name below.",
            Dialog::Name => "Type your name below.",
        }
    }

    /// The line that a `y` stands for, if the question is one of yes or no.
    pub fn confirmed(self) -> Option<&'static str> {
        match self {
            Dialog::Resign => Some("resign"),
            Dialog::Leave => Some("quit"),
            Dialog::Computer(_)
            | Dialog::Board
            | Dialog::Clock
            | Dialog::RoomName
            | Dialog::Name => None,
        }
    }

    /// Returns whether the question still makes sense.
    pub fn applies(self, status: &Status) -> bool {
        match self {
            Dialog::Resign => status.playing().is_ok(),
            Dialog::Leave => status.is_committed(),
            Dialog::Computer(_) | Dialog::RoomName | Dialog::Name => status.playing().is_err(),
            Dialog::Board | Dialog::Clock => status.may_offer_a_board(),
        }
    }

    pub fn buttons(self, status: &Status) -> Vec<Button> {
        let mut buttons = Vec::new();
        match self {
            // The safe answer comes first, as it has the focus.
            Dialog::Resign => {
                return vec![Button::close("Play on"), Button::send("Yes, resign", "resign")];
            }
            Dialog::Leave => {
                return vec![Button::close("Play on"), Button::send("Yes, leave", "quit")];
            }
            Dialog::Computer(pick) => return pick.buttons(),
            Dialog::Board => {
                let present = status.table.board.map(Shape::short_name);
                for board in Menu::BOARDS.map(menu_label) {
                    if Some(&board) != present.as_ref() || status.table.has_opening {
                        buttons.push(Button::send(&board, &format!("play {board}")));
                    } else if status.is_between_games() {
                        buttons.push(Button::send(&board, "y"));
                    }
                }
                buttons.push(Button::open("Clock", Dialog::Clock));
                buttons.push(Button::send("More", "play"));
            }
            Dialog::Clock => {
                for (label, time) in [
                    ("10 s", "10"),
                    ("30 s", "30"),
                    ("2 min", "120"),
                    ("5 min", "300"),
                    ("off", "off"),
                ] {
                    buttons.push(Button::send(label, &format!("clock {time}")));
                }
            }
            Dialog::RoomName | Dialog::Name => {}
        }
        buttons.push(Button::close("Cancel"));
        buttons
    }
}

/// Returns the answers to whatever the client is being asked, or else the ways to go on from here.
/// The picker starts from `last_pick`, or else on the board that the client is waiting for.
pub fn choices(status: &Status, has_network: bool, last_pick: Option<Pick>) -> Vec<Button> {
    let shape = status.next_board().unwrap_or(Shape::CLASSIC);
    let pick = last_pick.unwrap_or(Pick { level: Level::Easy, shape });
    let review = || Button::send("Review", "review");
    let computer = || Button::open("Play the computer", Dialog::Computer(pick));
    let name = || Button::open("Your name", Dialog::Name);
    let quit = || Button::send("Quit", "quit");
    let new_game = || {
        if status.may_offer_a_board() {
            Button::open("New game", Dialog::Board)
        } else if let Some(GameKind::AgainstComputer(_)) = status.game_kind() {
            Button::open("New game", Dialog::Computer(pick))
        } else {
            Button::send("New game", "play")
        }
    };
    let friends = || {
        let buttons =
            [Button::send("Play a friend", "join"), Button::open("Join a room", Dialog::RoomName)];
        buttons.into_iter().filter(|_| has_network)
    };
    if let Some(menu) = &status.menu {
        let mut buttons = menu_choices(menu);
        if menu.is_at_start() {
            buttons.extend(friends().chain([name()]));
        } else {
            buttons.push(Button::send("Start over", "play"));
        }
        if status.location != Location::Idle {
            buttons.push(Button::send("Cancel", "cancel"));
        } else if menu.is_at_start() {
            buttons.push(quit());
        }
        return buttons;
    }
    if status.table.offer.is_some() {
        let answers = [Button::send("Accept", "accept"), Button::send("Decline", "decline")];
        return answers.into_iter().chain(status.is_between_games().then(review)).collect();
    }
    if status.table.may_claim_seat {
        return vec![Button::send("Ask for the seat", "resume")];
    }
    match (&status.location, &status.game) {
        (Location::Idle | Location::Outside(_), _) => [new_game()]
            .into_iter()
            .chain(friends())
            .chain([Button::send("Help", "help"), quit()])
            .collect(),
        (Location::Entrant | Location::Audience, _) => {
            vec![Button::send("Only watch", "watch"), Button::send("Standings", "standings")]
        }
        _ if status.prompt() == Some(Prompt::PlayAgain) => {
            let usual = [Button::send("Yes", "y"), Button::send("No", "n"), review(), new_game()];
            usual.into_iter().chain(next_level(status)).collect()
        }
        (_, GameStatus::Finished { .. }) => vec![review(), new_game()],
        (Location::Queue(_), _) => {
            [computer()].into_iter().chain(friends()).chain([name(), new_game(), quit()]).collect()
        }
        (_, GameStatus::NoGame) if status.may_offer_a_board() => vec![
            computer(),
            Button::open("Board", Dialog::Board),
            Button::open("Clock", Dialog::Clock),
            name(),
            quit(),
        ],
        (_, GameStatus::NoGame) => vec![computer(), name(), new_game(), quit()],
        (_, GameStatus::Playing(..) | GameStatus::Paused(_)) => Vec::new(),
    }
}

/// Returns the way up the ladder, for a client that has just beaten the computer.
fn next_level(status: &Status) -> Option<Button> {
    let GameStatus::Finished { game, kind: GameKind::AgainstComputer(level), .. } = &status.game
    else {
        return None;
    };
    let has_won = matches!(game.outcome(), Some(Outcome::Win(winner)) if status.viewer.is(winner));
    let pick = Pick { level: level.next().filter(|_| has_won)?, shape: game.shape() };
    Some(Button::send(&format!("Try {}", pick.level.name()), &pick.command()))
}

fn menu_choices(menu: &Menu) -> Vec<Button> {
    menu.options().iter().map(|answer| Button::send(&menu_label(answer), answer)).collect()
}

/// Returns the commands that a player can use in the game just now. They are drawn from the right,
/// so those that come and go with the opponent's moves are first, where they shift no other.
pub fn toolbar(status: &Status) -> Vec<Button> {
    let mut buttons = Vec::new();
    if status.is_watching()
        && matches!(status.game, GameStatus::Playing(_, GameKind::Provisional | GameKind::Binding))
    {
        buttons.push(Button::send("New game", "play"));
    }
    let (Ok(game), Some(kind)) = (status.shown_game(), status.game_kind()) else { return buttons };
    let is_playing = status.playing().is_ok();
    if is_playing && status.may_offer_a_board() {
        buttons.push(Button::open("Board", Dialog::Board));
    }
    if status.require_turn().is_ok() && !kind.is_between_people() {
        buttons.push(Button::send("Hint", "hint"));
    }
    if is_playing && matches!(kind, GameKind::Binding | GameKind::OneKeyboard) {
        buttons.push(Button::send("Draw", "draw"));
    }
    let may_reopen = game.outcome().is_some() && status.may_reopen();
    if (is_playing || may_reopen)
        && status.table.takeback != Takeback::Never
        && has_moved(status, game)
    {
        buttons.push(Button::send("Undo", "undo"));
    }
    if is_playing {
        buttons.push(Button::open("Resign", Dialog::Resign));
    }
    buttons
}

/// Returns whether the client has made a move since the opening.
fn has_moved(status: &Status, game: &Game) -> bool {
    game.played().any(|(_, mover)| status.viewer.is(mover))
}
