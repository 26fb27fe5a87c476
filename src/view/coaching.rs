//! Hints and reviews in English.

use super::phrases::{Sink, SquareLabel, list, say};
use crate::computer::{GameValue, Hint, Mistake, Reason, Review};
use crate::rules::Player;

pub fn hint(hint: &Hint, to: Sink) {
    let &Hint { shape, square, reason, also, outlook, .. } = hint;
    let why = match reason {
        Reason::Wins => "It wins the game.",
        Reason::Blocks => "It blocks your opponent from finishing a line.",
        Reason::Forks => "It forks: you make two threats, and only one can be blocked.",
        Reason::ForcesWin => "It wins in the end, if you keep playing well.",
        Reason::HoldsDraw => "It holds the draw; with best play nobody wins from here.",
        Reason::Lost => "Best play beats you from here, so hope for a slip.",
        Reason::LooksBest => "It looks strongest.",
    };
    let estimate = if hint.is_exact() || reason == Reason::Wins { "" } else { " (an estimate)" };
    say!(to, "Hint{estimate}: play {}. {why}", SquareLabel(shape, square));
    // The other reasons say how the game stands by themselves.
    match (reason, also, outlook) {
        (Reason::Blocks, Some(_), _) => {
            say!(to, "It also forks: you make two threats, so you will win.")
        }
        (Reason::Blocks, _, Some(GameValue::Win)) => say!(to, "With best play you win from here."),
        (Reason::Blocks, _, Some(GameValue::Draw)) => say!(to, "With best play it is a draw."),
        (Reason::Blocks, _, Some(GameValue::Loss)) => say!(to, "Even so, best play beats you."),
        (Reason::Wins, Some(_), _) => say!(to, "It also blocks your opponent's line."),
        _ => {}
    }
    if hint.is_hurried {
        say!(to, "The server is busy, so this hint had less thought than usual.");
    }
}

pub fn heading(review: &Review) -> &'static str {
    if review.exact {
        "Review:"
    } else {
        "Review (an estimate, as this board is too large to solve):"
    }
}

pub fn played(review: &Review, index: usize) -> String {
    let square = SquareLabel(review.game.shape(), review.game.moves()[index]);
    format!("{} played {square}", Player::of_move(index))
}

/// Returns what the move at `index` did wrong, if anything.
pub fn fault(review: &Review, index: usize) -> Option<String> {
    let Mistake { threw_away, better, .. } = review.mistakes[index]?;
    let had = if threw_away == GameValue::Win { "a win" } else { "a draw" };
    Some(format!("threw away {had}; {} was better", SquareLabel(review.game.shape(), better)))
}

/// Returns what the mistake at `index` allowed.
pub fn consequence(review: &Review, index: usize) -> Option<String> {
    let Hint { shape, square, reason, also, outlook, .. } = review.mistakes[index]?.allowed?;
    let what = match (reason, also, outlook) {
        (Reason::Wins, ..) => "wins",
        (Reason::Forks, ..) | (_, Some(Reason::Forks), _) => "makes two threats at once",
        (.., Some(GameValue::Win)) => "wins in the end",
        _ => "holds the draw",
    };
    Some(format!(
        "It let {} play {}, which {what}.",
        !Player::of_move(index),
        SquareLabel(shape, square)
    ))
}

/// Returns the command that plays the move at `index` again.
pub fn retry(review: &Review, index: usize) -> String {
    let shape = review.game.shape();
    let before = &review.game.moves()[..index];
    let mut command = format!("play computer advanced {} {shape}", ["first", "second"][index % 2]);
    if !before.is_empty() {
        command += &format!(" from {}", list(shape, before));
    }
    command
}

/// Returns a review's last line, if some moves went unjudged or none was a mistake.
pub fn conclusion(review: &Review) -> Option<String> {
    if review.unjudged > 0 {
        return Some(format!("There was time to judge only from move {} on.", review.unjudged + 1));
    }
    review
        .mistakes
        .iter()
        .all(Option::is_none)
        .then(|| "No move threw away a win or a draw.".into())
}
