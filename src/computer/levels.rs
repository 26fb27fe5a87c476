//! Which squares each level of the computer is willing to play.

use super::search::{Aim, TimeSpent, search};
use super::transposition_table::TranspositionTable;
use super::{fallible, perfect};
use crate::rules::{Board, Game, Shape, Square};

/// How well the computer plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// It overlooks things, as a beginner does.
    Easy,
    /// It sees every threat, and misses traps.
    Medium,
    /// It looks ahead, and slips now and then.
    Hard,
    /// It plays perfectly on up to 16 squares, and searches on larger boards.
    Advanced,
    /// It wins and blocks, and otherwise plays the centre or at random.
    Basic,
    /// It plays as `Basic` does, but with an opening book. It plays on 3x3 only.
    Book,
}

impl Level {
    /// Every level: the ladder from its easiest rung, and then the simple players.
    pub(crate) const ALL: [Level; 6] =
        [Level::Easy, Level::Medium, Level::Hard, Level::Advanced, Level::Basic, Level::Book];
    pub(crate) const NAMES: [&str; 6] = ["easy", "medium", "hard", "advanced", "basic", "book"];

    pub(crate) fn name(self) -> &'static str {
        Level::NAMES[self as usize]
    }

    /// How it plays, in a few words.
    pub(crate) fn summary(self) -> &'static str {
        match self {
            Level::Easy => "overlooks things",
            Level::Medium => "blocks, but misses traps",
            Level::Hard => "slips now and then",
            Level::Advanced => "never gives you a chance",
            Level::Basic => "blocks, else plays anywhere",
            Level::Book => "basic with openings; 3x3",
        }
    }

    /// The next rung of the ladder, for someone who has beaten this one.
    pub(crate) fn next(self) -> Option<Level> {
        match self {
            Level::Easy => Some(Level::Medium),
            Level::Medium => Some(Level::Hard),
            Level::Hard => Some(Level::Advanced),
            Level::Advanced | Level::Basic | Level::Book => None,
        }
    }

    pub(crate) fn named(name: &str) -> Option<Level> {
        Level::ALL.into_iter().find(|level| level.name().eq_ignore_ascii_case(name))
    }

    pub(crate) fn plays(self, shape: Shape) -> bool {
        self != Level::Book || shape == Shape::CLASSIC
    }

    /// Returns the squares to draw from, with repeats for those that are likelier. There is at
    /// least one while the game is on.
    pub(super) fn choices(
        self,
        game: &Game,
        random: u64,
        transpositions: &mut TranspositionTable,
        time_spent: TimeSpent,
    ) -> Vec<Square> {
        let board = game.board();
        let is_small = perfect::can_solve(board.shape());
        let choices = match self {
            Level::Basic => urgent(board).or_else(|| centre(board)),
            Level::Book => urgent(board).or_else(|| book(board)),
            // A solution already takes wins and blocks threats.
            Level::Advanced if is_small => Some(perfect::solve(board, transpositions).best),
            Level::Advanced => urgent(board).or_else(|| {
                Some(vec![search(game, Aim::Play(random), transpositions, time_spent).square])
            }),
            Level::Easy if is_small => Some(fallible::easy_small(board)),
            Level::Easy => urgent(board).or_else(|| Some(fallible::easy(game))),
            Level::Medium if is_small => {
                urgent(board).or_else(|| Some(fallible::small(board, transpositions, 1)))
            }
            Level::Medium => urgent(board).or_else(|| Some(fallible::medium(game))),
            Level::Hard if is_small => {
                urgent(board).or_else(|| Some(fallible::small(board, transpositions, 5)))
            }
            Level::Hard => urgent(board).or_else(|| Some(fallible::hard(game, transpositions))),
        };
        choices.unwrap_or_else(|| board.free().collect())
    }
}

/// Returns the squares that win at once, or else those that block such a win, or else `None`.
pub fn urgent(board: &Board) -> Option<Vec<Square>> {
    let me = board.to_move();
    non_empty(board.winning_moves(me)).or_else(|| non_empty(board.winning_moves(!me)))
}

fn non_empty(squares: impl Iterator<Item = Square>) -> Option<Vec<Square>> {
    Some(squares.collect::<Vec<_>>()).filter(|squares| !squares.is_empty())
}

fn centre(board: &Board) -> Option<Vec<Square>> {
    non_empty(board.free().filter(|&square| board.shape().is_central(square)))
}

/// Returns the squares that the opening book allows. The book is for 3x3, and covers the computer's
/// first two moves.
fn book(board: &Board) -> Option<Vec<Square>> {
    const CORNERS: &[usize] = &[1, 3, 7, 9];
    let shape = board.shape();
    let me = board.to_move();
    let free = |numbers: &[usize]| {
        non_empty(board.free().filter(|&square| numbers.contains(&shape.number(square))))
    };
    let holds = |player, numbers: &[usize]| {
        shape
            .squares()
            .any(|square| board[square] == Some(player) && numbers.contains(&shape.number(square)))
    };
    let flanked =
        |one: &[usize], other: &[usize]| holds(me, &[5]) && holds(!me, one) && holds(!me, other);
    match board.filled() / 2 {
        0 => centre(board).or_else(|| free(CORNERS)),
        1 if flanked(&[1], &[9]) || flanked(&[3], &[7]) => free(&[2, 4, 6, 8]),
        1 if flanked(&[1, 2, 3], &[7, 8, 9]) => free(&[4, 6]),
        1 if flanked(&[1, 4, 7], &[3, 6, 9]) => free(&[2, 8]),
        1 => free(CORNERS),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::{Game, Outcome, Player};

    fn choices(level: Level, game: &Game) -> Vec<Square> {
        level.choices(game, 0, &mut TranspositionTable::default(), &|| 0.0)
    }

    fn numbers(level: Level, shape: &str, moves: &[usize]) -> Vec<usize> {
        let game = Game::after(shape, moves);
        choices(level, &game).into_iter().map(|square| game.shape().number(square)).collect()
    }

    /// Returns the games one move on, each with its chance. A `level` of `None` is a player who
    /// might play anywhere.
    fn successors(game: &Game, level: Option<Level>) -> Vec<(Game, f64)> {
        let squares =
            level.map_or_else(|| game.board().free().collect(), |level| choices(level, game));
        let play = |square| {
            let count = squares.iter().filter(|&&choice| choice == square).count();
            let mut next = game.clone();
            next.play(square).unwrap();
            (count > 0).then_some((next, count as f64 / squares.len() as f64))
        };
        game.board().free().filter_map(play).collect()
    }

    /// Returns the chances that X wins, that O wins, and of a draw.
    fn odds(game: &Game, players: [Option<Level>; 2]) -> [f64; 3] {
        match game.outcome() {
            Some(Outcome::Win(Player::One)) => [1.0, 0.0, 0.0],
            Some(Outcome::Win(Player::Two)) => [0.0, 1.0, 0.0],
            Some(Outcome::Draw) => [0.0, 0.0, 1.0],
            None => {
                let next = successors(game, players[game.to_move() as usize]);
                let each: Vec<_> =
                    next.iter().map(|(game, chance)| (odds(game, players), chance)).collect();
                [0, 1, 2]
                    .map(|result| each.iter().map(|(odds, chance)| odds[result] * *chance).sum())
            }
        }
    }

    /// Returns the chance that the best strategy for `player` beats `level`.
    fn best_chance(game: &Game, player: Player, level: Level) -> f64 {
        if let Some(outcome) = game.outcome() {
            return f64::from(outcome == Outcome::Win(player));
        }
        let free_hand = game.to_move() == player;
        let next = successors(game, (!free_hand).then_some(level));
        let chances = next.iter().map(|(game, chance)| (best_chance(game, player, level), chance));
        if free_hand {
            chances.map(|(wins, _)| wins).fold(0.0, f64::max)
        } else {
            chances.map(|(wins, chance)| wins * chance).sum()
        }
    }

    #[test]
    fn the_fallible_levels_are_beaten_with_their_known_odds() {
        let start = Game::after("3x3", &[]);
        let beaten = |level| {
            [best_chance(&start, Player::One, level), odds(&start, [None, Some(level)])[0]]
                .map(|chance| format!("{chance:.4}"))
        };
        assert_eq!(
            [Level::Easy, Level::Medium, Level::Hard].map(beaten),
            [["0.9792", "0.2192"], ["0.5605", "0.0281"], ["0.2101", "0.0088"]]
        );
    }

    #[test]
    fn every_level_has_a_legal_move_to_the_end_on_any_board() {
        use rand::prelude::*;
        let mut rng = SmallRng::seed_from_u64(1);
        let mut transpositions = TranspositionTable::default();
        for shape in ["3x5x5", "4x4x3", "3x19x6", "6x3x6", "5x5x5", "7x7x3", "9x9x6"] {
            for level in [Level::Easy, Level::Medium, Level::Hard] {
                let mut game = Game::after(shape, &[]);
                while game.outcome().is_none() {
                    // These levels count their work, so they must manage with no time at all.
                    let squares = level.choices(&game, 0, &mut transpositions, &|| 1.0);
                    assert!(squares.iter().all(|&square| game.board()[square].is_none()));
                    game.play(*squares.choose(&mut rng).unwrap()).unwrap();
                }
            }
        }
    }

    #[test]
    fn the_levels_meet_with_their_known_odds() {
        let (basic, book, advanced) =
            (Some(Level::Basic), Some(Level::Book), Some(Level::Advanced));
        for (players, expected) in [
            ([basic, basic], ["0.3000", "0.0417", "0.6583"]),
            ([book, basic], ["0.4278", "0.0000", "0.5722"]),
            ([advanced, book], ["0.1058", "0.0000", "0.8942"]),
            ([None, advanced], ["0.0000", "0.7775", "0.2225"]),
        ] {
            let odds = odds(&Game::after("3x3", &[]), players);
            assert_eq!(odds.map(|chance| format!("{chance:.4}")), expected, "{players:?}");
        }
    }

    #[test]
    fn the_best_strategy_beats_basic_often_book_sometimes_and_advanced_never() {
        let chance = |player, level| best_chance(&Game::after("3x3", &[]), player, level);
        assert!((chance(Player::One, Level::Basic) - 5.0 / 6.0).abs() < 1e-12);
        assert!((chance(Player::One, Level::Book) - 0.25).abs() < 1e-12);
        assert_eq!(chance(Player::One, Level::Advanced), 0.0);
        assert_eq!(chance(Player::Two, Level::Advanced), 0.0);
    }

    #[test]
    fn every_level_but_easy_wins_before_it_blocks_and_blocks_before_all_else() {
        for level in Level::ALL.into_iter().filter(|&level| level != Level::Easy) {
            assert_eq!(numbers(level, "3x3", &[1, 4, 2, 5]), [3], "{level:?}");
            assert_eq!(numbers(level, "3x3", &[1, 4, 2]), [3], "{level:?}");
        }
        for level in Level::ALL.into_iter().filter(|&level| level != Level::Book) {
            assert_eq!(numbers(level, "9x9x4", &[2, 20, 3, 21, 4, 22]), [1, 5], "{level:?}");
            assert_eq!(numbers(level, "9x9x4", &[1, 20, 2, 50, 3]), [4], "{level:?}");
        }
    }

    #[test]
    fn with_an_even_side_every_middle_square_is_the_centre() {
        assert_eq!(numbers(Level::Basic, "4x4", &[]), [6, 7, 10, 11]);
        assert_eq!(numbers(Level::Basic, "4x3", &[6]), [7]);
    }

    #[test]
    fn the_book_follows_the_first_row_that_fits() {
        assert_eq!(numbers(Level::Book, "3x3", &[5]), [1, 3, 7, 9]);
        assert_eq!(numbers(Level::Book, "3x3", &[1, 5, 9]), [2, 4, 6, 8]);
        assert_eq!(numbers(Level::Book, "3x3", &[1, 5, 8]), [4, 6]);
        assert_eq!(numbers(Level::Book, "3x3", &[1, 5, 6]), [2, 8]);
        assert_eq!(numbers(Level::Book, "3x3", &[5, 1, 9]), [3, 7]);
    }
}
