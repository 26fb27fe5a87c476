//! Lines: the moves of both sides that show why a move is good.

use super::counting;
use crate::computer::search::{self, Aim, Estimate};
use crate::computer::{GameValue, TranspositionTable, levels, perfect};
use crate::rules::{Board, Game, Outcome, Square};

/// How many moves are shown of a line that does not end in a win. Later ones are mostly guesses.
const MAX_OPEN_LINE: usize = 5;
/// The work for finding each move of a forced win again, in readings of the search's clock. With
/// the proof in the table, it seldom takes more than one.
const PROOF_WORK: u32 = 300;
/// The work for finding a quicker win at each of the winner's moves.
const SHORTCUT_WORK: u32 = 10;

/// Legal moves from some position, for each side in turn. There is at least one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub squares: Vec<Square>,
    /// Whether the line is a forced win, which its last move completes.
    pub is_forced_win: bool,
}

impl Line {
    pub fn first(&self) -> Square {
        self.squares[0]
    }

    /// Returns perfect play from a position that can be solved.
    pub(super) fn solved(game: &Game, transpositions: &mut TranspositionTable) -> Line {
        let is_forced_win =
            perfect::solve(game.board(), transpositions).prospect != GameValue::Draw;
        let (mut game, mut squares) = (game.clone(), Vec::new());
        while game.outcome().is_none() && (is_forced_win || squares.len() < MAX_OPEN_LINE) {
            extend(&mut squares, perfect_move(game.board(), transpositions), &mut game);
        }
        Line { squares, is_forced_win }
    }

    /// Returns the line that starts with the move that a search has just found. If the search has
    /// proved a win for either side, the line goes to its end.
    pub(super) fn searched(
        game: &Game,
        best: Estimate,
        transpositions: &mut TranspositionTable,
    ) -> Line {
        if let Some(squares) = forced_win(game, best, transpositions) {
            return Line { squares, is_forced_win: true };
        }
        Line::recalled(game, best.square, transpositions)
    }

    /// Returns the line that starts with `first`, as far as the table still has it. It searches nothing.
    pub(in crate::computer) fn recalled(
        game: &Game,
        first: Square,
        transpositions: &TranspositionTable,
    ) -> Line {
        let (mut game, mut squares) = (game.clone(), Vec::new());
        extend(&mut squares, first, &mut game);
        while game.outcome().is_none() && squares.len() < MAX_OPEN_LINE {
            let urgent = levels::urgent(game.board()).map(|squares| squares[0]);
            match urgent.or_else(|| search::recall_move(&game, transpositions)) {
                Some(square) => extend(&mut squares, square, &mut game),
                None => break,
            }
        }
        Line { squares, is_forced_win: false }
    }
}

fn extend(squares: &mut Vec<Square>, square: Square, game: &mut Game) {
    game.play(square).expect("the computer only chooses free squares");
    squares.push(square);
}

/// Returns the quickest win or the longest defence. Of several that are as good, it is the one
/// whose point is easiest to see.
fn perfect_move(board: &Board, transpositions: &mut TranspositionTable) -> Square {
    let analysis = perfect::solve(board, transpositions);
    let rank = |&square: &Square| {
        let moves_to_win = || i64::from(perfect::moves_to_win(board, square, analysis.prospect));
        let speed = match analysis.prospect {
            GameValue::Win => -moves_to_win(),
            GameValue::Draw => 0,
            GameValue::Loss => moves_to_win(),
        };
        (speed, threats_after(board, square), board.shape().is_central(square))
    };
    analysis.best.iter().copied().rev().max_by_key(rank).expect("an analysis has a best square")
}

/// Returns on how many squares the side to move could complete a line, after playing `square`.
pub fn threats_after(board: &Board, square: Square) -> usize {
    board.after(square).winning_moves(board.to_move()).count()
}

/// Plays out the win that `best` claims, for whichever side. Returns `None` if it claims none, or
/// if the win cannot be shown.
fn forced_win(
    game: &Game,
    best: Estimate,
    transpositions: &mut TranspositionTable,
) -> Option<Vec<Square>> {
    let winner = match best.prospect() {
        GameValue::Win => game.to_move(),
        GameValue::Draw => return None,
        GameValue::Loss => !game.to_move(),
    };
    let (mut game, mut squares) = (game.clone(), Vec::new());
    extend(&mut squares, best.square, &mut game);
    while game.outcome().is_none() {
        let square = match levels::urgent(game.board()) {
            Some(urgent) => urgent[0],
            None => {
                let found =
                    search::search(&game, Aim::Verdict, transpositions, &counting(PROOF_WORK));
                match (game.to_move() == winner, found.prospect()) {
                    (true, GameValue::Win) => quickest(&game, found, transpositions).square,
                    (true, _) => return None,
                    (false, _) => found.square,
                }
            }
        };
        extend(&mut squares, square, &mut game);
    }
    (game.outcome() == Some(Outcome::Win(winner))).then_some(squares)
}

/// Returns a quicker win than the one that was `found`, if a short search shows any.
pub fn quickest(game: &Game, found: Estimate, transpositions: &mut TranspositionTable) -> Estimate {
    let other = search::search(game, Aim::Quickest, transpositions, &counting(SHORTCUT_WORK));
    if other.score > found.score { other } else { found }
}
