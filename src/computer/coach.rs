//! Hints and reviews: the computer's analysis, put in terms that a beginner can use.

use super::analysis::{Analysis, GameValue};
use super::perfect;
use super::search::{self, Aim, TimeSpent};
use super::transposition_table::TranspositionTable;
use crate::rules::{Board, Game, Outcome, Shape, Square};

/// A suggested move and the reason for it. It is plain data, which each view puts into words.
#[derive(Clone, Copy, Debug)]
pub struct Hint {
    pub shape: Shape,
    pub square: Square,
    pub reason: Reason,
    /// A second reason that holds too.
    pub also: Option<Reason>,
    /// What the side to move can force, unless a search proved nothing.
    pub outlook: Option<GameValue>,
    /// The search's score, or `None` if the board was solved.
    pub score: Option<i32>,
    /// Whether others' searches cut this one's time short. Only the caller can know.
    pub is_hurried: bool,
}

impl Hint {
    /// Returns whether the board was solved, and not just searched for a while.
    pub fn is_exact(&self) -> bool {
        self.score.is_none()
    }
}

/// Why a hint suggests its square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Wins,
    Blocks,
    /// The move makes two threats at once.
    Forks,
    ForcesWin,
    HoldsDraw,
    /// Everything loses against best play.
    Lost,
    /// The search proved nothing.
    LooksBest,
}

pub fn hint(game: &Game, transpositions: &mut TranspositionTable, time_spent: TimeSpent) -> Hint {
    explain(game.board(), &analyse(game, transpositions, time_spent))
}

/// Solves the position if the board is small enough, and otherwise searches it. After a search, a
/// draw means only that no forced win was found.
fn analyse(
    game: &Game,
    transpositions: &mut TranspositionTable,
    time_spent: TimeSpent,
) -> Analysis {
    if perfect::can_solve(game.shape()) {
        perfect::solve(game.board(), transpositions)
    } else {
        let estimate = search::search(game, Aim::Verdict, transpositions, time_spent);
        Analysis {
            prospect: estimate.prospect,
            best: vec![estimate.square],
            score: Some(estimate.score),
        }
    }
}

fn explain(board: &Board, analysis: &Analysis) -> Hint {
    let Analysis { prospect, score, .. } = *analysis;
    let shape = board.shape();
    let me = board.to_move();
    let exact = score.is_none();
    let square = clearest(board, &analysis.best);
    let reason = match prospect {
        _ if board.wins_at(me, square) => Reason::Wins,
        _ if board.wins_at(!me, square) => Reason::Blocks,
        GameValue::Win if threats_after(board, square) > 1 => Reason::Forks,
        GameValue::Win => Reason::ForcesWin,
        GameValue::Draw if exact => Reason::HoldsDraw,
        GameValue::Draw => Reason::LooksBest,
        GameValue::Loss => Reason::Lost,
    };
    let also = match reason {
        Reason::Wins => board.wins_at(!me, square).then_some(Reason::Blocks),
        Reason::Blocks => (prospect == GameValue::Win && threats_after(board, square) > 1)
            .then_some(Reason::Forks),
        _ => None,
    };
    let outlook = Some(prospect).filter(|&prospect| exact || prospect != GameValue::Draw);
    Hint { shape, square, reason, also, outlook, score, is_hurried: false }
}

/// Returns the one of several equally good squares whose point is easiest to see.
fn clearest(board: &Board, best: &[Square]) -> Square {
    let rank = |&square: &Square| (threats_after(board, square), board.shape().is_central(square));
    best.iter().copied().rev().max_by_key(rank).expect("an analysis has a best square")
}

fn threats_after(board: &Board, square: Square) -> usize {
    board.after(square).winning_moves(board.to_move()).count()
}

/// A game with its mistakes marked. It is plain data, which each view puts into words.
#[derive(Clone, Debug)]
pub struct Review {
    pub game: Game,
    /// This has an element for each move of the game, which is `None` unless it was a mistake.
    pub mistakes: Vec<Option<Mistake>>,
    /// How many of the first moves there was no time to judge.
    pub unjudged: usize,
    /// Whether the positions were solved, and not just searched.
    pub exact: bool,
}

/// A move that made the result that its player could force worse.
#[derive(Clone, Copy, Debug)]
pub struct Mistake {
    /// The win or draw that the move threw away.
    pub threw_away: GameValue,
    /// A square that would have kept that result.
    pub better: Square,
    /// The reply that the move allowed, unless the move ended the game.
    pub allowed: Option<Hint>,
}

/// Judges the moves of a game, last move first, until the time runs out.
pub fn review(
    game: &Game,
    transpositions: &mut TranspositionTable,
    time_spent: TimeSpent,
) -> Review {
    // Each position gets an equal share of the time that is left when its turn comes.
    let mut analyse_one_of = |positions_left: usize, game: &Game| {
        let start = time_spent().min(1.0);
        let share = ((1.0 - start) / positions_left as f32).max(f32::EPSILON);
        analyse(game, transpositions, &|| {
            if time_spent() >= 1.0 { 1.0 } else { (time_spent() - start) / share }
        })
    };
    // `kept` is what the last mover can force after their move. The loop goes backwards, so that
    // what was proven about each position helps with the one before it.
    let (mut kept, mut reply) = match game.outcome() {
        Some(Outcome::Win(_)) => (GameValue::Win, None),
        Some(Outcome::Draw) => (GameValue::Draw, None),
        None => {
            let analysis = analyse_one_of(game.moves().len() + 1, game);
            (!analysis.prospect, Some((game.board().clone(), analysis)))
        }
    };
    let exact = perfect::can_solve(game.shape());
    let mut mistakes = vec![None; game.moves().len()];
    let mut unjudged = game.moves().len();
    for (index, &square) in game.moves().iter().enumerate().rev() {
        let before = game.rewound(index);
        let mut analysis = analyse_one_of(index + 1, &before);
        let was_best = analysis.best.contains(&square);
        // A search can miss what the game itself went on to show.
        let had = if was_best && analysis.prospect == GameValue::Draw {
            kept
        } else {
            analysis.prospect.max(kept)
        };
        if had > kept && !was_best {
            let allowed = reply.map(|(board, analysis)| explain(&board, &analysis));
            mistakes[index] = Some(Mistake {
                threw_away: had,
                better: clearest(before.board(), &analysis.best),
                allowed,
            });
        } else if had > analysis.prospect {
            analysis.best = vec![square];
        }
        analysis.prospect = had;
        kept = !had;
        reply = Some((before.board().clone(), analysis));
        unjudged = index;
        // Even a search with no time takes some, and a game may have hundreds of moves.
        if !exact && time_spent() >= 1.0 {
            break;
        }
    }
    Review { game: game.clone(), mistakes, unjudged, exact }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hinted(moves: &[usize]) -> (usize, Reason) {
        let hint = hint(&Game::after("3x3", moves), &mut TranspositionTable::default(), &|| 0.0);
        (hint.shape.number(hint.square), hint.reason)
    }

    /// The number of each bad move, what it threw away, and the better square.
    fn mistakes(shape: &str, moves: &[usize]) -> Vec<(usize, GameValue, usize)> {
        let ticks = std::cell::Cell::new(0.0);
        let time_spent = || ticks.replace(ticks.get() + 0.002);
        let review =
            review(&Game::after(shape, moves), &mut TranspositionTable::default(), &time_spent);
        assert_eq!(review.mistakes.len(), moves.len());
        let mistake = |(number, mistake): (usize, &Option<Mistake>)| {
            mistake
                .map(|found| (number, found.threw_away, review.game.shape().number(found.better)))
        };
        (1..).zip(&review.mistakes).filter_map(mistake).collect()
    }

    #[test]
    fn a_hint_gives_the_plainest_reason() {
        assert_eq!(hinted(&[]), (5, Reason::HoldsDraw));
        assert_eq!(hinted(&[1, 4, 2, 5]), (3, Reason::Wins));
        assert_eq!(hinted(&[1, 5, 2]), (3, Reason::Blocks));
        assert_eq!(hinted(&[5, 2, 1, 9]), (4, Reason::Forks));
        assert_eq!(hinted(&[5, 2]), (1, Reason::ForcesWin));
        assert_eq!(hinted(&[1, 2, 4, 7]), (5, Reason::Forks));
        assert_eq!(hinted(&[1, 2, 7, 4, 5]).1, Reason::Blocks);
    }

    #[test]
    fn a_review_names_the_moves_that_changed_the_result() {
        assert_eq!(mistakes("3x3", &[5, 2, 1, 9, 4, 6, 7]), [(2, GameValue::Draw, 1)]);
        assert_eq!(mistakes("3x3", &[5, 2, 8]), [(2, GameValue::Draw, 1), (3, GameValue::Win, 1)]);
        assert_eq!(mistakes("3x3", &[5, 1, 9, 3, 2, 8, 4, 6, 7]), []);
    }

    #[test]
    fn a_review_that_is_out_of_time_stops_and_says_how_far_it_got() {
        let unjudged = |shape| {
            review(
                &Game::after(shape, &[1, 2, 3, 4, 5]),
                &mut TranspositionTable::default(),
                &|| 1.0,
            )
            .unjudged
        };
        assert_eq!((unjudged("15x15"), unjudged("4x4")), (4, 0));
    }

    #[test]
    fn a_review_of_gomoku_finds_the_open_three_that_was_ignored() {
        let found = mistakes("15x15", &[112, 97, 113, 128, 114, 225, 115, 111, 116]);
        assert!(matches!(found[..], [(6, GameValue::Draw, 110 | 111 | 115 | 116)]), "{found:?}");
    }
}
