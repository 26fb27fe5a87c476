//! Hints and reviews, on known games and as properties of seeded ones.

use rand::prelude::*;

use super::*;
use crate::computer::{Answer, GameValue, Level, Question, TranspositionTable, perfect};
use crate::rules::{Game, Outcome, Square};

fn hinted(moves: &[usize]) -> (usize, Reason) {
    let hint = hint(&Game::after("3x3", moves), &mut TranspositionTable::default(), &|| 0.0);
    (hint.shape.number(hint.square()), hint.reason)
}

/// `abandoned` of 1 gives each search a single round, which is quick and often wrong.
fn review_with(game: &Game, table: &mut TranspositionTable, abandoned: f32) -> Review {
    match Question::Review(game.clone().into()).answer(table, &|| abandoned) {
        Answer::Review(review) => *review,
        other => panic!("{other:?}"),
    }
}

fn review(game: &Game) -> Review {
    review_with(game, &mut TranspositionTable::default(), 0.0)
}

fn gomoku(moves: &str) -> Game {
    let number = |name: &str| {
        15 * (name[1..].parse::<usize>().unwrap() - 1) + usize::from(name.as_bytes()[0] - b'a') + 1
    };
    Game::after("15x15", &moves.split(',').map(number).collect::<Vec<_>>())
}

fn marked(review: &Review) -> Vec<usize> {
    review.mistakes().map(|(index, _)| index + 1).collect()
}

/// The number of each bad move, what it threw away, and the better square.
fn mistakes(shape: &str, moves: &[usize]) -> Vec<(usize, GameValue, usize)> {
    let review = review(&Game::after(shape, moves));
    let describe = |(index, Mistake { better, .. }): (usize, &Mistake)| {
        (index + 1, better.outlook.unwrap(), better.shape.number(better.square()))
    };
    review.mistakes().map(describe).collect()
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
fn a_review_of_gomoku_finds_the_open_three_that_was_ignored() {
    let review = review(&gomoku("g8,g7,h8,h9,i8,o15,j8,f8,k8"));
    let mistake = review.moves[5].mistake.as_ref().unwrap();
    assert!(["f8", "j8"].contains(&&*mistake.better.square().to_string()), "{mistake:?}");
    assert_eq!((review.moves[5].after, mistake.better.outlook), (Chance::LOST, None));
    assert!(mistake.allowed.as_ref().unwrap().line.is_forced_win);
}

#[test]
fn no_move_is_blamed_once_the_game_is_lost() {
    let review = review(&gomoku("h8,i9,k11,h7,k10,g8,k9,k8,k12,k13,j11,f9,i6,g9,h9,g11"));
    assert_eq!(marked(&review).last(), Some(&7));
    assert_eq!(review.moves[6].mistake.as_ref().unwrap().judgement, Judgement::Blunder);
}

#[test]
fn moves_to_the_corners_are_marked() {
    assert_eq!(marked(&review(&gomoku("h8,a1,o15,a15"))), [2, 3, 4]);
    assert_eq!(marked(&review(&gomoku("h8,a1"))), [2]);
    let first = review(&gomoku("a1"));
    assert_eq!(first.mistakes().next().unwrap().1.better.square().to_string(), "h8");
}

#[test]
fn a_better_move_that_was_checked_comes_with_its_reply() {
    let review = review(&gomoku("g8,g7,h8,h9,i8,o15"));
    assert!(review.moves[5].mistake.as_ref().unwrap().better.line.squares.len() > 1);
}

#[test]
fn a_review_is_the_same_whatever_its_thread_has_searched_before() {
    let game = gomoku("h8,a1,i9,a15,j8,o1");
    let mut used = TranspositionTable::default();
    hint(&game.rewound(3), &mut used, &counting(300));
    assert_eq!(review_with(&game, &mut used, 0.0).moves, review(&game).moves);
}

#[test]
fn only_a_solved_position_is_called_a_draw() {
    for (shape, moves) in [("6x5x4", [1, 15]), ("6x6x4", [1, 22])] {
        let review = review(&Game::after(shape, &moves));
        assert!(marked(&review).contains(&1), "{review:?}");
        assert!(review.mistakes().all(|(_, it)| it.better.outlook != Some(GameValue::Draw)));
    }
}

/// A game in which one move in four is played anywhere, and the rest as `medium` does.
fn amateur_game(shape: &str, rng: &mut SmallRng) -> Game {
    let mut game = Game::after(shape, &[]);
    let mut table = TranspositionTable::within(1 << 16);
    while game.outcome().is_none() && game.moves().len() < 40 {
        let squares = match rng.random_ratio(1, 4) {
            true => game.board().free().collect(),
            false => Level::Medium.choices(&game, 0, &mut table, &|| 0.0),
        };
        game.play(*squares.choose(rng).unwrap()).unwrap();
    }
    game
}

/// The line is legal, and if the hint claims a result, the line ends in it.
fn check_line(game: &Game, hint: &Hint) {
    let mut end = game.clone();
    for &square in &hint.line.squares {
        end.play(square).unwrap();
    }
    assert_eq!(
        hint.line.is_forced_win,
        [Chance::LOST, Chance::WON].contains(&hint.chance),
        "{game:?}"
    );
    if hint.line.is_forced_win {
        let winner = if hint.chance == Chance::WON { game.to_move() } else { !game.to_move() };
        assert_eq!(end.outcome(), Some(Outcome::Win(winner)), "{game:?}");
    }
}

#[test]
fn chances_never_rise_by_the_movers_own_move_and_every_line_holds() {
    let mut rng = SmallRng::seed_from_u64(1);
    let mut table = TranspositionTable::default();
    let mut wins_shown = 0;
    for shape in
        ["3x3", "4x4x3", "5x5x4", "7x6x4", "9x9x5", "3x19x4", "15x15", "8x8-exact"].repeat(10)
    {
        let game = amateur_game(shape, &mut rng);
        let review = review_with(&game, &mut table, 1.0);
        for pair in review.moves.windows(2) {
            assert_eq!(pair[1].before, !pair[0].after, "{game:?}");
        }
        assert!(review.moves.iter().all(|reviewed| reviewed.after <= reviewed.before));
        for (index, Mistake { better, allowed, .. }) in review.mistakes() {
            assert_ne!(better.square(), game.moves()[index]);
            assert_eq!(better.chance, review.moves[index].before);
            check_line(&game.rewound(index), better);
            if let Some(allowed) = allowed {
                check_line(&game.rewound(index + 1), allowed);
            }
            wins_shown += usize::from(better.line.is_forced_win);
        }
        let midway = game.rewound(game.moves().len() * 3 / 4);
        check_line(&midway, &hint(&midway, &mut table, &counting(5)));
    }
    assert!(wins_shown > 30, "only {wins_shown} wins were shown");
}

/// What playing `square` is worth, by plain minimax: more for a quicker win, and 0 for a draw.
fn oracle(game: &Game, square: Square) -> i32 {
    let mut next = game.clone();
    next.play(square).unwrap();
    match next.outcome() {
        Some(Outcome::Win(_)) => 100 - next.moves().len() as i32,
        Some(Outcome::Draw) => 0,
        None => -next.board().free().map(|reply| oracle(&next, reply)).max().unwrap(),
    }
}

#[test]
fn on_solved_boards_a_review_agrees_with_minimax_and_a_hint_takes_the_quickest_win() {
    let mut rng = SmallRng::seed_from_u64(2);
    let mut table = TranspositionTable::default();
    let mut slower_wins = 0;
    for shape in ["3x3", "3x3", "3x3", "4x3x3", "4x3x4", "4x4x4"].repeat(12) {
        let game = amateur_game(shape, &mut rng);
        assert!(perfect::can_solve(game.shape()));
        let review = review_with(&game, &mut table, 0.0);
        for index in game.shape().area() - 7..game.moves().len() {
            let before = game.rewound(index);
            let worths: Vec<i32> =
                before.board().free().map(|square| oracle(&before, square)).collect();
            let best = *worths.iter().max().unwrap();
            let played = oracle(&before, game.moves()[index]);
            let reviewed = &review.moves[index];
            let chances =
                [reviewed.before, reviewed.after].map(|chance| i32::from(chance.percent()));
            assert_eq!(chances, [best, played].map(|worth| 50 + 50 * worth.signum()));
            assert_eq!(reviewed.mistake.is_some(), played.signum() < best.signum());
            let hint = hint(&before, &mut table, &|| 0.0);
            assert_eq!(oracle(&before, hint.square()), best, "{before:?}");
            if best != 0 {
                assert_eq!((index + hint.line.squares.len()) as i32, 100 - best.abs());
            }
            slower_wins += worths.iter().filter(|&&worth| 0 < worth && worth < best).count();
        }
    }
    assert!(slower_wins > 20, "only {slower_wins} slower wins were passed over");
}
