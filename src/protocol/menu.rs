//! The new-game menu: its questions, and the game that the answers describe.

use super::refusal::Refusal;
use crate::computer::Level;
use crate::rules::{Mark, Player, Shape};

/// The description of a game to start. The chooser is the client that asks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setup {
    pub against_computer: bool,
    pub level: Level,
    /// The chooser's seat in a game against the computer.
    pub seat: Player,
    /// Player 1's mark.
    pub first_mark: Mark,
    pub shape: Shape,
}

impl Setup {
    fn own_mark(&self) -> Mark {
        if self.seat == Player::One { self.first_mark } else { !self.first_mark }
    }

    /// Sets the chooser's own mark. Set `seat` first, because Player 1's mark follows from both.
    pub fn set_own_mark(&mut self, mark: Mark) {
        self.first_mark = if self.seat == Player::One { mark } else { !mark };
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum MenuStep {
    Opponent,
    Level,
    Order,
    Mark,
    Board,
}

/// One client's way through the new-game menu: the open question, and the answers so far. Answers
/// that are still to come hold their defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Menu {
    step: MenuStep,
    setup: Setup,
    /// Whether "human" means the next person to connect. That person may turn out to be Player 1
    /// and choose the marks, so the menu does not ask for one.
    network: bool,
}

impl Menu {
    /// The boards that are suggested.
    pub const BOARDS: [&str; 5] = ["3x3x3", "4x4x4", "5x5x4", "9x9x5", "15x15x5"];
    const BOARD_SUMMARIES: [&str; 5] = [
        "tic-tac-toe",
        "four in a row on 4x4",
        "four in a row on 5x5",
        "five in a row on 9x9",
        "five in a row on 15x15",
    ];

    pub fn new(defaults: Setup, network: bool) -> Menu {
        Menu { step: MenuStep::Opponent, setup: defaults, network }
    }

    /// Returns the open question's name for programs, and its title for people.
    pub fn question(&self) -> (&'static str, &'static str) {
        match self.step {
            MenuStep::Opponent => ("opponent", "Opponent"),
            MenuStep::Level => ("level", "Level"),
            MenuStep::Order => ("order", "You move"),
            MenuStep::Mark if self.setup.against_computer => ("mark", "Your mark"),
            MenuStep::Mark => ("mark", "Player 1's mark"),
            MenuStep::Board => ("board", "Board"),
        }
    }

    /// Returns the answers to the open question. Each may also be given by its number, from 1.
    pub fn options(&self) -> &'static [&'static str] {
        match self.step {
            MenuStep::Opponent => &["human", "computer"],
            MenuStep::Level => &Level::NAMES,
            MenuStep::Order => &["first", "second"],
            MenuStep::Mark => &["x", "o"],
            MenuStep::Board => &Menu::BOARDS,
        }
    }

    /// Returns each answer with its meaning, for a question whose answers are not plain.
    pub fn explanations(&self) -> Vec<(&'static str, &'static str)> {
        match self.step {
            MenuStep::Level => Menu::explained_levels(),
            MenuStep::Board => Menu::BOARDS.into_iter().zip(Menu::BOARD_SUMMARIES).collect(),
            MenuStep::Opponent | MenuStep::Order | MenuStep::Mark => Vec::new(),
        }
    }

    pub fn explained_levels() -> Vec<(&'static str, &'static str)> {
        Level::ALL.map(|level| (level.name(), level.summary())).into()
    }

    pub fn is_at_start(&self) -> bool {
        self.step == MenuStep::Opponent
    }

    /// Whether the options are only suggestions.
    pub fn takes_any_board(&self) -> bool {
        self.step == MenuStep::Board
    }

    pub fn default_answer(&self) -> String {
        let index = match self.step {
            MenuStep::Opponent => usize::from(self.setup.against_computer),
            MenuStep::Level => self.setup.level as usize,
            MenuStep::Order => self.setup.seat as usize,
            MenuStep::Mark => usize::from(self.setup.own_mark() == Mark::O),
            MenuStep::Board => return self.setup.shape.to_string(),
        };
        self.options()[index].into()
    }

    /// Answers the open question with a trimmed line. A blank line takes the default. Returns the
    /// game to start after the last question, and `None` before that.
    pub fn answer(&mut self, line: &str) -> Result<Option<Setup>, Refusal> {
        let default = self.default_answer();
        let line = if line.is_empty() { &default } else { line };
        let options = self.options();
        // The board question takes any board, so only the other questions pass this error on.
        let chosen = (0..options.len())
            .find(|&index| {
                options[index].eq_ignore_ascii_case(line)
                    || line.trim_start_matches('0') == (index + 1).to_string()
            })
            .ok_or_else(|| Refusal::BadAnswer(line.into(), options.join(", ") + " (or cancel)"));
        let setup = &mut self.setup;
        self.step = match self.step {
            MenuStep::Opponent => {
                setup.against_computer = options[chosen?] == "computer";
                if setup.against_computer {
                    MenuStep::Level
                } else {
                    setup.seat = Player::One;
                    if self.network { MenuStep::Board } else { MenuStep::Mark }
                }
            }
            MenuStep::Level => {
                setup.level = Level::ALL[chosen?];
                if !setup.level.plays(setup.shape) {
                    setup.shape = Shape::CLASSIC;
                }
                MenuStep::Order
            }
            MenuStep::Order => {
                setup.seat = Player::BOTH[chosen?];
                MenuStep::Mark
            }
            MenuStep::Mark => {
                setup.set_own_mark([Mark::X, Mark::O][chosen?]);
                MenuStep::Board
            }
            MenuStep::Board => {
                let shape = chosen.map_or(line, |index| options[index]).parse()?;
                if setup.against_computer && !setup.level.plays(shape) {
                    return Err(Refusal::BookIsClassic);
                }
                return Ok(Some(Setup { shape, ..*setup }));
            }
        };
        Ok(None)
    }
}
