//! The search against known tactics and against the solver, on a clock that counts readings.

use std::cell::Cell;

use rand::prelude::*;

use super::*;
use crate::computer::{Answer, Level, Question, perfect};
use crate::rules::{Game, Outcome, Player};

fn think(game: &Game, transpositions: &mut TranspositionTable, readings: u16) -> Estimate {
    let taken = Cell::new(0.0);
    search(game, Aim::Verdict, transpositions, &|| {
        taken.replace(taken.get() + 1.0) / f32::from(readings)
    })
}

fn self_play(mut game: Game, readings: u16) -> Option<Outcome> {
    let mut transpositions = TranspositionTable::default();
    while game.outcome().is_none() {
        game.play(think(&game, &mut transpositions, readings).square).unwrap();
    }
    game.outcome()
}

#[test]
fn a_proven_result_is_the_one_that_the_solver_finds() {
    let mut rng = SmallRng::seed_from_u64(2);
    let mut transpositions = TranspositionTable::default();
    let mut solver_transpositions = TranspositionTable::default();
    let mut proven = 0;
    for shape in ["4x4x3", "4x4x4", "5x3x3", "3x5x4"].repeat(20) {
        let mut game = Game::after(shape, &[]);
        while game.outcome().is_none() {
            let estimate = think(&game, &mut transpositions, 8);
            if estimate.prospect() != GameValue::Draw {
                let solution = perfect::solve(game.board(), &mut solver_transpositions);
                assert_eq!(estimate.prospect(), solution.prospect, "{shape} {:?}", game.moves());
                assert!(solution.best.contains(&estimate.square), "{shape} {:?}", game.moves());
                proven += 1;
            }
            game.play(game.board().free().choose(&mut rng).unwrap()).unwrap();
        }
    }
    assert!(proven > 300, "only {proven} positions were proven");
}

#[test]
fn it_opens_in_the_centre() {
    let estimate = think(&Game::after("15x15", &[]), &mut TranspositionTable::default(), 1);
    assert_eq!(estimate.square.to_string(), "h8");
}

#[test]
fn it_stops_an_open_three_even_with_no_time() {
    let game = Game::after("15x15", &[112, 1, 113, 15, 114]);
    let estimate = search(&game, Aim::Verdict, &mut TranspositionTable::default(), &|| 1.0);
    assert!([111, 115].contains(&game.shape().number(estimate.square)), "{estimate:?}");
}

#[test]
fn it_finds_and_finishes_a_win_by_two_threes() {
    let game = Game::after("15x15", &[111, 1, 112, 15, 83, 211, 98, 225]);
    assert_eq!(think(&game, &mut TranspositionTable::default(), 50).prospect(), GameValue::Win);
    assert_eq!(self_play(game, 50), Some(Outcome::Win(Player::One)));
}

#[test]
fn self_play_reaches_the_published_results() {
    assert_eq!(self_play(Game::after("5x5x4", &[]), 400), Some(Outcome::Draw));
    assert_eq!(self_play(Game::after("6x5x4", &[]), 400), Some(Outcome::Win(Player::One)));
}

#[test]
fn it_plays_legal_moves_to_the_end_on_the_oddest_boards() {
    for shape in ["3x19x6", "19x3x3", "6x3x6", "19x19x6", "19x19x3"] {
        assert!(self_play(Game::after(shape, &[1]), 1).is_some(), "{shape}");
    }
}

#[test]
fn it_answers_at_once_when_every_other_move_loses() {
    let forced = Game::after("15x15", &[112, 111, 113, 1, 114, 15, 115]);
    let question = Question::Move(Level::Advanced, forced.into(), 0);
    let answer = question.answer_at_once();
    assert!(matches!(answer, Some(Answer::Move(squares)) if squares[0].to_string() == "k8"));

    // Three closed threes point at h8, and a mark anywhere else leaves two of them.
    let moves = [114, 117, 115, 53, 116, 169, 68, 1, 83, 15, 98, 211, 127, 225, 141, 8, 155];
    let time_spent = || panic!("it went on thinking");
    let estimate = search(
        &Game::after("15x15", &moves),
        Aim::Play(0),
        &mut TranspositionTable::default(),
        &time_spent,
    );
    assert_eq!(estimate.square.to_string(), "h8");
}

#[test]
fn the_moves_that_beat_it_once_do_not_get_the_same_game_again() {
    let mut rng = SmallRng::seed_from_u64(3);
    let mut reply = |game: &Game| {
        let taken = Cell::new(0.0);
        let aim = Aim::Play(rng.random());
        let time_spent = || taken.replace(taken.get() + 1.0) / 8.0;
        search(game, aim, &mut TranspositionTable::default(), &time_spent).square
    };
    let mut game = Game::after("15x15", &[]);
    while game.outcome().is_none() {
        let stronger = || think(&game, &mut TranspositionTable::default(), 200).square;
        let square = if game.to_move() == Player::One { stronger() } else { reply(&game) };
        game.play(square).unwrap();
    }
    assert_eq!(game.outcome(), Some(Outcome::Win(Player::One)));
    let mut is_repeated = || {
        (1..game.moves().len()).step_by(2).all(|ply| reply(&game.rewound(ply)) == game.moves()[ply])
    };
    assert_eq!((0..20).filter(|_| is_repeated()).count(), 0);
}

#[test]
fn under_the_exact_rule_no_level_takes_or_blocks_a_six() {
    // X has c8, d8, e8, g8 and h8, so f8 would make six. O has three on row 1, against the edge.
    let moves = [108, 1, 109, 2, 110, 3, 112, 211, 113];
    for (shape, is_urgent) in [("gomoku", true), ("gomoku-exact", false)] {
        for game in [Game::after(shape, &moves), Game::after(shape, &[&moves[..], &[225]].concat())]
        {
            for level in [Level::Easy, Level::Medium, Level::Hard, Level::Advanced, Level::Basic] {
                let question = Question::Move(level, game.clone().into(), 0);
                let Answer::Move(squares) =
                    question.answer(&mut TranspositionTable::default(), &|| 1.0)
                else {
                    panic!()
                };
                let only_f8 = squares.iter().all(|square| square.to_string() == "f8");
                assert_eq!(only_f8, is_urgent, "{shape}, {level:?}: {squares:?}");
            }
        }
    }
}

/// Whether the side to move wins within that many moves of its own, by the rules alone.
fn wins_by_force(game: &Game, moves: u32) -> bool {
    let after = |game: &Game, square| game.with_move(square).unwrap();
    let has_win = game.board().winning_moves(game.to_move()).next().is_some();
    has_win
        || (moves > 1
            && game.board().free().map(|square| after(game, square)).any(|next| {
                let holds = |square| {
                    let reply = after(&next, square);
                    reply.outcome().is_some() || !wins_by_force(&reply, moves - 1)
                };
                next.outcome().is_none() && !next.board().free().any(holds)
            }))
}

#[test]
fn under_the_exact_rule_a_proven_win_is_one_by_the_rules() {
    let mut rng = SmallRng::seed_from_u64(4);
    let mut proven = 0;
    for _ in 0..60 {
        let mut game = Game::after("8x3x5-exact", &[]);
        // Each player favours a row of its own, so that lines grow long.
        while game.outcome().is_none() {
            let estimate = think(&game, &mut TranspositionTable::default(), 4);
            let moves = ((WIN - estimate.score + 1) / 2) as u32;
            if game.moves().len() > 5 && moves <= 3 {
                assert!(wins_by_force(&game, moves), "{:?}", game.moves());
                proven += 1;
            } else if game.moves().len() > 5 && estimate.prospect() != GameValue::Win {
                assert!(!wins_by_force(&game, 2), "{:?}", game.moves());
            }
            let own_row = 2 * game.to_move() as u8;
            let free: Vec<_> = game.board().free().collect();
            let weight = |square: &Square| if square.row == own_row { 8 } else { 1 };
            game.play(*free.choose_weighted(&mut rng, weight).unwrap()).unwrap();
        }
    }
    assert!(proven > 50, "only {proven} positions were proven");
}
