//! Seeded games of the search against itself, with what it made of each position.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{fs, iter};

use rand::prelude::*;
use tictactoe::tuning::{self, Constants, Engine, LOGIT, Replay, Sample, Weights};

use crate::games::{self, MAX_MOVES, SIDE};
use crate::parameters::chance;

/// An opening is kept if its score is within this of even, which is one logit. That is wider than a
/// match allows, because the weights have to judge uneven positions too.
const EVEN: i32 = 200;
/// The games are shared among the cores in this many batches.
const BATCHES: u64 = 64;
/// How often a move is replaced by a random one near it. The samples need such slips, because most
/// of the moves that a search looks at are mistakes.
const SLIP_CHANCE: f64 = 0.05;
/// The λ of TD(λ): how much of a position's target is that of the next, and not its own search's score.
/// The searches that follow have seen further.
const LAMBDA: f32 = 0.75;
/// Stands for the choice of a move that was not searched, because it was forced or of the opening.
const UNSEARCHED: u8 = u8::MAX;
/// Stands for the square of the turn that follows each game in a file.
const END: u8 = u8::MAX;

/// One move of a game. Squares are numbered from 0.
#[derive(Clone, Copy)]
pub struct Turn {
    played: u8,
    /// What the search chose, which was played unless the move is a slip.
    chosen: u8,
    score: i16,
}

pub type Record = Vec<Turn>;

/// A position, and what is to be learnt from it.
pub struct Lesson {
    pub sample: Sample,
    /// The chances of the side to move.
    pub target: f32,
    /// Where every move loses, the choice of one shows nothing.
    pub is_lost: bool,
}

/// Plays that many games on every core. They are saved, so the same call is quick the next time.
pub fn play(
    weights: &[u8],
    constants: Constants,
    games: u64,
    effort: u16,
    seed: u64,
) -> Vec<Record> {
    let mut key = DefaultHasher::new();
    (weights, format!("{constants:?}"), games, effort, seed).hash(&mut key);
    let path = format!("{}/games-{:016x}", env!("CARGO_TARGET_TMPDIR"), key.finish());
    if let Ok(bytes) = fs::read(&path) {
        return decode(&bytes);
    }
    let weights = Weights::parse(weights);
    let batches = games::on_every_core(BATCHES, |number| {
        let mut rng = SmallRng::seed_from_u64(seed * BATCHES + number);
        let mut engine = Engine::new(&weights, constants);
        (0..games / BATCHES).map(|_| game(&mut engine, effort, &mut rng)).collect::<Vec<_>>()
    });
    let records = batches.concat();
    // A file that was cut short must not pass for a whole one.
    fs::write(format!("{path}.part"), encode(&records)).unwrap();
    fs::rename(format!("{path}.part"), path).unwrap();
    records
}

/// Plays until a search proves the result, or the game is called a draw.
fn game(engine: &mut Engine, effort: u16, rng: &mut SmallRng) -> Record {
    let mut moves = games::opening(engine, 1, EVEN, rng);
    let mut turns: Record = moves
        .iter()
        .map(|&square| Turn { played: number(square), chosen: UNSEARCHED, score: 0 })
        .collect();
    while moves.len() < MAX_MOVES {
        let (chosen, score) = engine.think(&moves, effort);
        let is_searched = tuning::is_proven(score) || !tuning::is_forced(&moves);
        let mut near = |at: u8| (at + rng.random_range(0..5)).clamp(2, SIDE + 1) - 2;
        let slip = (near(chosen.0), near(chosen.1));
        let slips = is_searched
            && !tuning::is_proven(score)
            && rng.random_bool(SLIP_CHANCE)
            && !moves.contains(&slip);
        let played = if slips && !tuning::is_threatened(&moves) { slip } else { chosen };
        moves.push(played);
        turns.push(Turn {
            played: number(played),
            chosen: if is_searched { number(chosen) } else { UNSEARCHED },
            score: score as i16,
        });
        if tuning::is_proven(score) {
            break;
        }
    }
    turns
}

/// Returns what there is to learn from a game. Any `weights` will do.
pub fn lessons(record: &Record, weights: &Weights) -> Vec<Lesson> {
    let mut targets = vec![0.0; record.len()];
    let mut next = 0.5;
    for (target, turn) in targets.iter_mut().zip(record).rev() {
        let searched = chance(f32::from(turn.score) / LOGIT);
        *target = match turn.chosen {
            UNSEARCHED => 1.0 - next,
            // What follows a slip says nothing of the position before it.
            chosen if chosen != turn.played || tuning::is_proven(turn.score.into()) => searched,
            _ => searched + LAMBDA * (1.0 - next - searched),
        };
        next = *target;
    }
    let mut replay = Replay::new(weights);
    let mut lessons = Vec::new();
    for (turn, target) in record.iter().zip(targets) {
        if turn.chosen != UNSEARCHED
            && let Some(sample) = replay.sample(square(turn.chosen))
        {
            let is_lost = turn.score < 0 && tuning::is_proven(turn.score.into());
            lessons.push(Lesson { sample, target, is_lost });
        }
        replay.play(square(turn.played));
    }
    lessons
}

fn number((row, column): (u8, u8)) -> u8 {
    row * SIDE + column
}

fn square(number: u8) -> (u8, u8) {
    (number / SIDE, number % SIDE)
}

fn encode(records: &[Record]) -> Vec<u8> {
    let end = Turn { played: END, chosen: UNSEARCHED, score: 0 };
    let turns = records.iter().flat_map(|record| record.iter().chain(iter::once(&end)));
    turns
        .flat_map(|turn| [[turn.played, turn.chosen], turn.score.to_le_bytes()])
        .flatten()
        .collect()
}

fn decode(bytes: &[u8]) -> Vec<Record> {
    let turn = |&[played, chosen, low, high]: &[u8; 4]| Turn {
        played,
        chosen,
        score: i16::from_le_bytes([low, high]),
    };
    let records =
        bytes.as_chunks().0.split(|bytes| bytes[0] == END).filter(|record| !record.is_empty());
    records.map(|record| record.iter().map(turn).collect()).collect()
}
