//! How a game has ended.

use crate::rules::Player;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// This player made a line.
    Line(Player),
    Draw,
    /// Both players agreed to a draw.
    Agreed,
    /// This player lost without a line being made.
    Forfeit(Player, Cause),
    /// This player ended the game, and it has no result.
    Abandoned(Player, Cause),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Resigned,
    Left,
    OutOfTime,
    /// In a tournament: too many refused moves in one turn.
    Illegal,
}

impl Ending {
    pub fn winner(self) -> Option<Player> {
        match self {
            Ending::Line(winner) => Some(winner),
            Ending::Forfeit(loser, _) => Some(!loser),
            Ending::Draw | Ending::Agreed | Ending::Abandoned(..) => None,
        }
    }

    /// A cause that [`Ending::code`] has no word for.
    pub fn finer_code(self) -> Option<&'static str> {
        matches!(self, Ending::Forfeit(_, Cause::Illegal)).then_some("illegal")
    }

    pub fn is_a_result(self) -> bool {
        !matches!(self, Ending::Abandoned(..))
    }

    /// Programs rely on these, so they never change.
    pub fn code(self) -> &'static str {
        match self {
            Ending::Line(_) => "line",
            Ending::Draw | Ending::Agreed => "draw",
            Ending::Forfeit(_, Cause::Resigned | Cause::Illegal) => "resigned",
            Ending::Forfeit(_, Cause::Left) => "left",
            Ending::Forfeit(_, Cause::OutOfTime) => "timeout",
            Ending::Abandoned(..) => "abandoned",
        }
    }
}
