//! Perfect play on boards of up to 16 squares, each side's marks being the bits of a `u16`.

use std::sync::LazyLock;

use super::analysis::{Analysis, GameValue};
use super::transposition_table::{self, CacheEntry, TranspositionTable};
use crate::rules::{Board, ByPlayer, Game, Player, Shape, Square};

/// A set of squares, with one bit for each. Its width limits the boards that can be solved.
type Squares = u16;

pub fn can_solve(shape: Shape) -> bool {
    shape.area() <= Squares::BITS as usize
}

/// Solves a position. The best squares are the wins if there are any, or else the blocks, or else
/// all those that keep the best result.
pub fn solve(board: &Board, transpositions: &mut TranspositionTable) -> Analysis {
    let shape = board.shape();
    let (mine, theirs) = marks(board);
    let (prospect, best) = if shape == Shape::CLASSIC {
        CLASSIC[classic_index(mine, theirs)]
    } else {
        Solver::new(shape, transpositions).solve(mine, theirs)
    };
    let square = |bit: Squares| shape.numbered(bit.trailing_zeros() as usize + 1);
    Analysis { prospect, best: each(best).filter_map(square).collect() }
}

/// In a position that one side is known to win, plays `square`. Returns how many more moves the
/// winner then needs. The loser holds out for as long as possible.
pub fn moves_to_win(board: &Board, square: Square, prospect: GameValue) -> u32 {
    if board.wins_at(board.to_move(), square) {
        return 0;
    }
    let (mine, theirs) = marks(board);
    let mine = mine | bit(board.shape(), square);
    let unused = &mut TranspositionTable::default();
    let solver = Solver::new(board.shape(), unused);
    let is_enough = |&moves: &u32| match prospect {
        GameValue::Win => solver.cannot_hold(theirs, mine, moves),
        GameValue::Draw | GameValue::Loss => solver.wins_within(theirs, mine, moves),
    };
    (1..=Squares::BITS).find(is_enough).expect("one side wins")
}

/// On 3x3, counts each player's moves that threw away a win or a draw, after any opening.
/// To have `resigned` a position that was not lost is one more.
pub fn count_mistakes(game: &Game, resigned: Option<Player>) -> Option<ByPlayer<u32>> {
    if game.shape() != Shape::CLASSIC {
        return None;
    }
    let mut mistakes = ByPlayer([0; 2]);
    let (mut mine, mut theirs) = (0, 0);
    for (index, &square) in game.moves().iter().enumerate() {
        let played = bit(Shape::CLASSIC, square);
        let (prospect, best) = CLASSIC[classic_index(mine, theirs)];
        (mine, theirs) = (theirs, mine | played);
        // A move that is not among the best may still keep the result, as a slower win does.
        if index >= game.opening()
            && best & played == 0
            && !CLASSIC[classic_index(mine, theirs)].0 < prospect
        {
            mistakes[Player::of_move(index)] += 1;
        }
    }
    if let Some(player) = resigned {
        let (prospect, _) = CLASSIC[classic_index(mine, theirs)];
        let own = if player == game.to_move() { prospect } else { !prospect };
        mistakes[player] += u32::from(own != GameValue::Loss);
    }
    Some(mistakes)
}

/// Returns the marks of the side to move, and of the other.
fn marks(board: &Board) -> (Squares, Squares) {
    let shape = board.shape();
    let (mut mine, mut theirs) = (0, 0);
    // Multiplying avoids a branch for each square, which a busy server could never predict.
    shape.squares().for_each(|square| {
        mine |= bit(shape, square) * Squares::from(board[square] == Some(board.to_move()));
        theirs |= bit(shape, square) * Squares::from(board[square] == Some(!board.to_move()));
    });
    (mine, theirs)
}

/// The solution of every way to fill a 3x3 board, worked out on first use.
static CLASSIC: LazyLock<Vec<(GameValue, Squares)>> = LazyLock::new(|| {
    let mut transpositions = TranspositionTable::default();
    let mut solver = Solver::new(Shape::CLASSIC, &mut transpositions);
    let mut table = vec![(GameValue::Draw, 0); 3_usize.pow(9)];
    for mine in 0..1 << 9 {
        for theirs in (0..1 << 9).filter(|theirs| mine & theirs == 0) {
            table[classic_index(mine, theirs)] = solver.solve(mine, theirs);
        }
    }
    table
});

/// Works out the 3x3 table now, which takes some milliseconds, so that no game has to wait for it.
pub fn prepare() {
    LazyLock::force(&CLASSIC);
}

/// Returns the board as a number in base 3, which is its index in [`CLASSIC`].
fn classic_index(mine: Squares, theirs: Squares) -> usize {
    (0..9).fold(0, |index, at| 3 * index + usize::from((mine >> at & 1) + 2 * (theirs >> at & 1)))
}

fn bit(shape: Shape, square: Square) -> Squares {
    1 << (shape.number(square) - 1)
}

/// Returns each square of a set as a set of its own, lowest first.
fn each(mut squares: Squares) -> impl Iterator<Item = Squares> {
    std::iter::from_fn(move || {
        let lowest = squares & squares.wrapping_neg();
        squares ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

/// An exhaustive search on boards of one shape. It lives for one call of [`solve`], or while the
/// 3x3 table is built. What it finds stays in the transposition table.
struct Solver<'a> {
    shape: Shape,
    /// Every line of squares that wins.
    lines: Vec<Squares>,
    transpositions: &'a mut TranspositionTable,
}

/// The free squares of the lines that one side can still fill.
struct Chances {
    useful: Squares,
    /// The squares that complete a line.
    winning: Squares,
}

impl Solver<'_> {
    fn new(shape: Shape, transpositions: &mut TranspositionTable) -> Solver<'_> {
        let lines = shape.lines().map(|line| line.map(|square| bit(shape, square)).sum()).collect();
        Solver { shape, lines, transpositions }
    }

    fn solve(&mut self, mine: Squares, theirs: Squares) -> (GameValue, Squares) {
        let wins = self.chances(mine, theirs).winning;
        if wins != 0 {
            return (GameValue::Win, wins);
        }
        let free = (Squares::MAX >> (16 - self.shape.area())) & !(mine | theirs);
        let threats = self.chances(theirs, mine).winning;
        let moves = if threats == 0 { free } else { threats };
        for goal in [GameValue::Win, GameValue::Draw] {
            let best = each(moves).filter(|&bit| self.secures(mine | bit, theirs, goal)).sum();
            if best != 0 {
                return (goal, best);
            }
        }
        (GameValue::Loss, moves)
    }

    /// Returns whether the side that has just moved, without winning yet, gets at least `goal`.
    fn secures(&mut self, mine: Squares, theirs: Squares, goal: GameValue) -> bool {
        // I win unless they can draw; I draw unless they can win.
        let spoiler = if goal == GameValue::Win { GameValue::Draw } else { GameValue::Win };
        !self.can_force(theirs, mine, spoiler)
    }

    /// Returns whether the side to move gets at least `goal`, which is a win or a draw.
    fn can_force(&mut self, mine: Squares, theirs: Squares, goal: GameValue) -> bool {
        let (me, them) = (self.chances(mine, theirs), self.chances(theirs, mine));
        if me.winning != 0 || (goal == GameValue::Draw && them.useful == 0) {
            return true;
        }
        if them.winning.count_ones() > 1 || (goal == GameValue::Win && me.useful == 0) {
            return false;
        }
        let key = transposition_table::key(
            self.shape,
            (goal as u64) << 32 | u64::from(mine) << 16 | u64::from(theirs),
        );
        if let Some(entry) = self.transpositions.get(key) {
            return entry.score != 0;
        }
        // An extra mark never hurts, so a square on no live line is never the better move.
        let moves = if them.winning == 0 { me.useful | them.useful } else { them.winning };
        let forced = each(moves).any(|bit| self.secures(mine | bit, theirs, goal));
        self.transpositions.put(CacheEntry { key, score: forced.into(), ..CacheEntry::default() });
        forced
    }

    /// Returns whether the side to move wins with no more than that many moves of its own.
    fn wins_within(&self, mine: Squares, theirs: Squares, moves: u32) -> bool {
        let (me, them) = (self.chances(mine, theirs), self.chances(theirs, mine));
        if me.winning != 0 || moves == 1 {
            return me.winning != 0;
        }
        let tries = if them.winning == 0 { me.useful | them.useful } else { them.winning };
        each(tries).any(|bit| self.cannot_hold(theirs, mine | bit, moves - 1))
    }

    /// Returns whether the side to move loses to no more than that many moves of the other's.
    fn cannot_hold(&self, mine: Squares, theirs: Squares, moves: u32) -> bool {
        let (me, them) = (self.chances(mine, theirs), self.chances(theirs, mine));
        let tries = if them.winning == 0 { me.useful | them.useful } else { them.winning };
        me.winning == 0
            && them.useful != 0
            && each(tries).all(|bit| self.wins_within(theirs, mine | bit, moves))
    }

    fn chances(&self, mine: Squares, theirs: Squares) -> Chances {
        let mut chances = Chances { useful: 0, winning: 0 };
        for line in self.lines.iter().filter(|&line| line & theirs == 0) {
            let missing = line & !mine;
            chances.useful |= missing;
            if missing.is_power_of_two() {
                chances.winning |= missing;
            }
        }
        chances
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use rand::prelude::*;

    use super::*;

    /// Plain minimax, which shares nothing with the solver but the rules.
    #[derive(Default)]
    struct Minimax(HashMap<Board, GameValue>);

    impl Minimax {
        fn of_move(&mut self, board: &Board, square: Square) -> GameValue {
            if board.wins_at(board.to_move(), square) {
                GameValue::Win
            } else {
                !self.of_board(&board.after(square))
            }
        }

        fn of_board(&mut self, board: &Board) -> GameValue {
            if let Some(&known) = self.0.get(board) {
                return known;
            }
            let prospect = board
                .free()
                .map(|square| self.of_move(board, square))
                .max()
                .unwrap_or(GameValue::Draw);
            self.0.insert(board.clone(), prospect);
            prospect
        }

        fn check(&mut self, board: &Board, transpositions: &mut TranspositionTable) {
            let prospect = self.of_board(board);
            let me = board.to_move();
            let best = [
                board.winning_moves(me).collect::<Vec<_>>(),
                board.winning_moves(!me).collect(),
                board.free().filter(|&square| self.of_move(board, square) == prospect).collect(),
            ];
            let solution = solve(board, transpositions);
            assert_eq!(solution.prospect, prospect, "{board:?}");
            assert_eq!(Some(&solution.best), best.iter().find(|squares| !squares.is_empty()));
            assert!(solution.best.iter().all(|&square| self.of_move(board, square) == prospect));
        }
    }

    #[test]
    fn on_3x3_it_keeps_the_best_result_in_every_position_in_either_seat() {
        let mut minimax = Minimax::default();
        minimax.of_board(&Board::new(Shape::CLASSIC));
        let open: Vec<Board> =
            minimax.0.keys().filter(|board| board.filled() < 9).cloned().collect();
        assert_eq!(open.len(), 5_478 - 958);
        for board in open {
            minimax.check(&board, &mut TranspositionTable::default());
        }
    }

    #[test]
    fn it_agrees_with_minimax_on_seeded_positions_of_every_small_board() {
        let mut rng = SmallRng::seed_from_u64(4);
        let mut transpositions = TranspositionTable::default();
        for sides in ["3x4", "4x3", "3x5", "5x3", "4x4"] {
            for shape in (3..=5).filter_map(|line| format!("{sides}x{line}").parse::<Shape>().ok())
            {
                for _ in 0..6 {
                    let mut minimax = Minimax::default();
                    let mut board = Board::new(shape);
                    while let Some(square) = board.free().choose(&mut rng) {
                        if board.free().count() <= 9 {
                            minimax.check(&board, &mut transpositions);
                        }
                        if board.wins_at(board.to_move(), square) {
                            break;
                        }
                        board.place(square);
                    }
                }
            }
        }
    }

    #[test]
    fn mistakes_are_counted_as_minimax_counts_them() {
        let mut rng = SmallRng::seed_from_u64(5);
        let mut minimax = Minimax::default();
        for opening in (0..3).cycle().take(600) {
            let mut game = Game::after("3x3", &[]);
            let mut expected = ByPlayer([0; 2]);
            while game.outcome().is_none() {
                let square = game.board().free().choose(&mut rng).unwrap();
                let is_worse =
                    minimax.of_move(game.board(), square) < minimax.of_board(game.board());
                expected[game.to_move()] += u32::from(is_worse && game.moves().len() >= opening);
                game.play(square).unwrap();
                if game.moves().len() == opening {
                    game.end_opening();
                }
            }
            assert_eq!(count_mistakes(&game, None), Some(expected), "{game:?}");
        }
    }

    #[test]
    fn a_resignation_is_a_mistake_unless_the_position_is_lost() {
        // After 5 and 2, Player 1 wins by force.
        for (moves, expected) in [(&[][..], [1, 1]), (&[5, 2], [1, 0]), (&[5, 2, 1], [1, 0])] {
            let mut game = Game::after("3x3", moves);
            game.end_opening();
            let count = |player| count_mistakes(&game, Some(player)).unwrap()[player];
            assert_eq!(Player::BOTH.map(count), expected, "{moves:?}");
        }
    }

    #[test]
    fn empty_boards_have_their_published_values() {
        use GameValue::{Draw, Win};
        for (shape, value) in
            [("3x3x3", Draw), ("4x3x3", Win), ("3x4x3", Win), ("4x4x3", Win), ("4x4x4", Draw)]
        {
            let board = Board::new(shape.parse().unwrap());
            assert_eq!(
                solve(&board, &mut TranspositionTable::default()).prospect,
                value,
                "{shape}"
            );
        }
    }
}
