//! The timed search, for boards too large to solve.
//!
//! It is a principal variation search with iterative deepening, which follows promising moves
//! furthest. A "ply" is one player's move, and a move's "promise" is how good it looks before it is
//! searched. `pattern.rs` defines threes, fours and fives.
//!
//! The constants here are set by matches, and not by the tuner: see docs/tuning.md.

mod bitboard;
mod combination;
mod fours;
mod glance;
mod ordering;
mod pattern;
mod position;
#[cfg(test)]
mod tests;
#[cfg(feature = "tune")]
pub mod tuning;
mod weights;

use std::ops::Range;

use super::analysis::GameValue;
use super::transposition_table::{self, Bound, CacheEntry, TranspositionTable};
use crate::rules::{Game, Square};
use bitboard::{Spot, square_of};
use glance::opening;
pub use glance::{Glance, glance};
use ordering::MoveOrdering;
use pattern::Threat;
use position::SearchPosition;
use weights::{WEIGHTS, Weights};

/// A win in `n` plies scores `WIN - n`.
const WIN: i32 = 30_000;
/// Scores from here up are forced wins. An evaluation is clamped to stay below it.
const PROVEN: i32 = 29_000;

/// Depth is counted in eighths of a ply, so that moves can cost more or less than one.
const PLY: i32 = 8;
/// Deepening stops here, even if there is time left.
const MAX_DEPTH: i32 = 60 * PLY;
/// The depth that a reply to an open three uses up. It is less than a ply, so that forcing lines
/// are followed further.
const REPLY_TO_THREE_COST: i32 = 6;
/// The extra depth that making a four uses up. The forced reply to it uses none.
const FOUR_EXTRA_COST: i32 = 2;
/// A move's gap is how much less it promises than the best move. It loses an eighth of a ply of
/// depth for each gap of this size.
const GAP_PER_STEP: i32 = 50;
/// A move with a wider gap than this is not tried.
const WIDEST_GAP: DepthLimit = DepthLimit { base: 1100, per_ply: 120 };
/// At most this many moves are tried in one position.
const MOST_MOVES: DepthLimit = DepthLimit { base: 4, per_ply: 2 };
/// The depth that a position loses if no earlier round came to it, as it is then seldom important.
const UNSEEN_REDUCTION: i32 = 6;
/// The most by which one ply is expected to lower the evaluation, for futility pruning.
const FALL_MARGIN: i32 = 35;
/// The most by which one ply is expected to raise the evaluation.
const RISE_MARGIN: i32 = 130;
/// How much less sure the evaluation is while there is an open three to answer.
const THREAT_MARGIN: i32 = 280;
/// The most score that [`Aim::Play`] gives up to vary its play. It is about two points in a hundred
/// of its chances.
const MAX_NOISE: u64 = 16;
/// Reading the clock costs about as much as a node, so it is read only once in this many nodes.
/// They take about a tenth of a millisecond.
const NODES_PER_CLOCK_READING: u64 = 256;

/// Returns the fraction of its time that a search has spent. The search stops when that reaches 1.
/// A caller that wants the same result every time counts the calls, instead of reading a clock.
pub type TimeSpent<'a> = &'a dyn Fn() -> f32;

/// What the caller wants from a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// A move to play. The search stops once all moves but one are proven to lose. It chooses among
    /// nearly equal moves by this random number, so that what beat it once does not beat it every
    /// time.
    Play(u64),
    /// The best move, and all that can be proven of it.
    Verdict,
}

/// The best move found, and what the search could prove about it.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub square: Square,
    /// `Draw` stands for "no forced win was found for either side".
    pub prospect: GameValue,
    /// The score for the side to move, with 200 points to a logit of the chance of winning.
    pub score: i32,
}

/// Searches a game that is still on, until `time_spent` runs out or the result is proven.
pub fn search(
    game: &Game,
    aim: Aim,
    transpositions: &mut TranspositionTable,
    time_spent: TimeSpent,
) -> Estimate {
    search_with(&WEIGHTS, game, aim, transpositions, time_spent)
}

fn search_with(
    weights: &Weights,
    game: &Game,
    aim: Aim,
    transpositions: &mut TranspositionTable,
    time_spent: TimeSpent,
) -> Estimate {
    let position = || SearchPosition::new(game, weights);
    let (square, score) = match Search::new(position(), transpositions, time_spent).deepen(aim) {
        Some((spot, score)) => (square_of(spot), score),
        None => (opening(&position(), game.board()), 0),
    };
    let prospect = match score {
        PROVEN.. => GameValue::Win,
        _ if score <= -PROVEN => GameValue::Loss,
        _ => GameValue::Draw,
    };
    Estimate { square, prospect, score }
}

/// The state of one search. It lives for one call of [`search`], and only what it stores in the
/// transposition table outlasts it.
struct Search<'a> {
    position: SearchPosition<'a>,
    ordering: MoveOrdering,
    transpositions: &'a mut TranspositionTable,
    time_spent: TimeSpent<'a>,
    nodes: u64,
    /// Whether the time has run out. Scores found after that mean nothing, and are not stored.
    stopped: bool,
}

/// A move, with how many were tried before it, and how much less it promises than the best.
#[derive(Clone, Copy)]
struct Move {
    spot: Spot,
    index: i32,
    gap: i32,
}

/// A pruning limit that grows with the depth that is left to search.
struct DepthLimit {
    base: i32,
    per_ply: i32,
}

impl DepthLimit {
    fn at(&self, depth: i32) -> i32 {
        self.base + self.per_ply * depth / PLY
    }
}

impl Move {
    fn first(spot: Spot) -> Move {
        Move { spot, index: 0, gap: 0 }
    }

    /// Returns how much less deeply the move is searched, until it proves better than expected.
    /// That is three eighths of a ply each time that its index doubles, plus a part for its gap,
    /// and a thirty-second more for each ply of depth.
    fn reduction(self, depth: i32) -> i32 {
        let lateness =
            3 * (self.index + 1).pow(2).ilog2() as i32 / 2 + self.gap.max(0) / GAP_PER_STEP;
        if self.index == 0 || depth <= PLY { 0 } else { lateness * (32 * PLY + depth) / (32 * PLY) }
    }

    /// Returns whether the move comes too late or promises too little to be tried at all.
    fn is_hopeless(self, depth: i32) -> bool {
        self.index >= MOST_MOVES.at(depth) || self.gap > WIDEST_GAP.at(depth)
    }
}

impl<'a> Search<'a> {
    fn new(
        position: SearchPosition<'a>,
        transpositions: &'a mut TranspositionTable,
        time_spent: TimeSpent<'a>,
    ) -> Search<'a> {
        Search {
            position,
            ordering: MoveOrdering::new(),
            transpositions,
            time_spent,
            nodes: 0,
            stopped: false,
        }
    }

    /// Searches one ply deeper in each round. Returns the best move and its score, or `None` if no
    /// square near a mark is of any use.
    fn deepen(mut self, aim: Aim) -> Option<(Spot, i32)> {
        if let Some(five) = self.position.find(self.position.to_move(), Threat::Five) {
            return Some((five, WIN - 1));
        }
        self.ordering.list(&self.position);
        let mut moves: Vec<_> = std::iter::from_fn(|| self.ordering.pick(0)).collect();
        // Time does not count until the first round ends, so that simple threats are always seen.
        let time_spent = std::mem::replace(&mut self.time_spent, &|| 0.0);
        if aim != Aim::Verdict {
            let holding: Vec<_> =
                moves.iter().copied().filter(|&(spot, _)| !self.loses_to_fours(spot)).collect();
            if !holding.is_empty() {
                moves = holding;
            }
        }
        let &(first, top) = moves.first()?;
        let mut best = (first, 0);
        for depth in (PLY..=MAX_DEPTH).step_by(PLY as usize) {
            let mut alpha = -WIN;
            let mut not_losing = 0;
            for index in 0..moves.len() {
                let (spot, promise) = moves[index];
                let tried = Move { spot, index: index as i32, gap: top - promise };
                let reduction = if alpha > -PROVEN { tried.reduction(depth) * 3 / 4 } else { 0 };
                let noise = aim.noise(spot);
                let window = unless_proven(alpha, -noise)..WIN;
                let score =
                    unless_proven(self.try_move(tried, depth - PLY, reduction, window, 0), noise);
                if self.stopped {
                    // A move just proven to lose is worse than any that has not been.
                    return Some(if alpha <= -PROVEN && index > 0 { (spot, 0) } else { best });
                }
                if score > -PROVEN {
                    not_losing += 1;
                }
                if score > alpha {
                    alpha = score;
                    best = (spot, score);
                    // The next round starts with the best move of this one.
                    moves[..=index].rotate_right(1);
                }
            }
            if alpha.abs() >= PROVEN
                || (not_losing == 1 && aim != Aim::Verdict)
                || time_spent() >= 1.0
            {
                break;
            }
            self.time_spent = time_spent;
        }
        Some(best)
    }

    fn loses_to_fours(&mut self, spot: Spot) -> bool {
        self.try_move(Move::first(spot), 0, 0, -PROVEN..1 - PROVEN, 0) <= -PROVEN
    }

    /// Returns the score of a move. Any move but the first is expected to be no better than
    /// `alpha`, so the cheapest test comes first: a null window at reduced depth, then at full
    /// depth, and the whole window only if the move passes both.
    fn try_move(
        &mut self,
        tried: Move,
        depth: i32,
        reduction: i32,
        window: Range<i32>,
        ply: i32,
    ) -> i32 {
        let Range { start: alpha, end: beta } = window;
        self.position.play(tried.spot);
        let mut score = alpha + 1;
        if reduction > 0 && depth > 0 {
            score = -self.node(depth - reduction, -alpha - 1, -alpha, ply + 1);
        }
        if tried.index > 0 && score > alpha {
            score = -self.node(depth, -alpha - 1, -alpha, ply + 1);
        }
        if tried.index == 0 || (alpha < score && score < beta) {
            score = -self.node(depth, -beta, -alpha, ply + 1);
        }
        self.position.undo();
        score
    }

    /// Returns the score for the side to move. Outside `alpha..beta` it is only a bound.
    fn node(&mut self, depth: i32, alpha: i32, beta: i32, ply: i32) -> i32 {
        self.nodes += 1;
        if self.nodes.is_multiple_of(NODES_PER_CLOCK_READING) && (self.time_spent)() >= 1.0 {
            self.stopped = true;
        }
        if self.stopped {
            return 0;
        }
        if let Some(score) = self.settled(ply) {
            return score;
        }
        let them = !self.position.to_move();
        if let Some(block) = self.position.find(them, Threat::Five) {
            return self.try_move(Move::first(block), depth, 0, alpha..beta, ply);
        }

        // At a leaf, looking the position up would cost more than judging it.
        let known = if depth > 0 { self.transpositions.get(self.position.key()) } else { None };
        let exact_wanted = beta - alpha > 1;
        if let Some(score) = known.and_then(|entry| recall(entry, depth, alpha, beta, ply))
            && !exact_wanted
        {
            return score;
        }

        let threatened = self.position.count(them, Threat::Unstoppable) > 0;
        let estimate = self.position.evaluate().clamp(1 - PROVEN, PROVEN - 1);
        let may_prune = !exact_wanted && beta.abs() < PROVEN;
        let margin = |step| step * depth.max(0) / PLY + if threatened { THREAT_MARGIN } else { 0 };
        if may_prune && estimate - margin(FALL_MARGIN) >= beta {
            return estimate;
        }
        if depth <= 0 || (may_prune && estimate + margin(RISE_MARGIN) + FALL_MARGIN <= alpha) {
            let plies = fours::winning_plies(&self.position);
            return plies.map_or(estimate, |plies| WIN - ply - plies);
        }
        let depth =
            if known.is_none() && depth >= 3 * PLY { depth - UNSEEN_REDUCTION } else { depth };
        self.branch(known.map(|entry| entry.best.into()), threatened, depth, alpha..beta, ply)
    }

    /// Tries the moves of a node, and stores the result in the transposition table. It starts with
    /// `favourite`, which is the best move that an earlier search found here.
    fn branch(
        &mut self,
        favourite: Option<Spot>,
        threatened: bool,
        depth: i32,
        mut window: Range<i32>,
        ply: i32,
    ) -> i32 {
        let me = self.position.to_move();
        let start = self.ordering.start();
        let mut best = 0;
        let mut best_score = -WIN;
        let mut bound = Bound::AtMost;
        let mut top = None;
        for index in 0.. {
            let tried = match favourite {
                Some(spot) if index == 0 => Some(Move::first(spot)),
                _ => self.next_move(start, index, favourite, &mut top),
            };
            // No move is skipped while all the earlier ones lose.
            let Some(tried) =
                tried.filter(|next| best_score <= -PROVEN || !next.is_hopeless(depth))
            else {
                break;
            };
            let is_four = self.position.threat(me, tried.spot) >= Threat::Four;
            let mut cost = if threatened { REPLY_TO_THREE_COST } else { PLY };
            if is_four {
                cost += FOUR_EXTRA_COST;
            }
            let reduction = tried.reduction(depth) * if threatened { 11 } else { 8 } / 8;
            let score = self.try_move(tried, depth - cost, reduction, window.clone(), ply);
            if !threatened && !is_four {
                self.ordering.note(me, tried.spot, score >= window.end, depth / PLY);
            }
            if score > best_score {
                best = tried.spot as u16;
                best_score = score;
            }
            if score >= window.end {
                bound = Bound::AtLeast;
                break;
            } else if score > window.start {
                window.start = score;
                bound = Bound::Exact;
            }
        }
        self.ordering.forget(start);
        if best_score == -WIN {
            return 0; // No square is of use to anyone.
        }
        if !self.stopped {
            let key = self.position.key();
            let score = shift_wins(best_score, ply) as i16;
            self.transpositions.put(CacheEntry { key, score, best, depth: depth as i16, bound });
        }
        best_score
    }

    /// Returns the next move to try other than `favourite`. The first call lists the node's moves,
    /// which is spared if the favourite settles the node, and sets `top` to their best promise.
    fn next_move(
        &mut self,
        start: usize,
        index: i32,
        favourite: Option<Spot>,
        top: &mut Option<i32>,
    ) -> Option<Move> {
        if top.is_none() {
            self.ordering.list(&self.position);
        }
        loop {
            let (spot, promise) = self.ordering.pick(start)?;
            let gap = *top.get_or_insert(promise) - promise;
            if Some(spot) != favourite {
                return Some(Move { spot, index, gap });
            }
        }
    }

    /// Returns the score, if the threats on the board already decide the game.
    fn settled(&self, ply: i32) -> Option<i32> {
        let position = &self.position;
        let me = position.to_move();
        if position.count(me, Threat::Five) > 0 {
            return Some(WIN - ply - 1);
        }
        match position.count(!me, Threat::Five) {
            0 if position.count(me, Threat::Unstoppable) > 0 => Some(WIN - ply - 3),
            // One reply cannot stop both threats, and there is no four to gain time with.
            0 if position.can_fork(me) && !position.can_make_four(!me) => Some(WIN - ply - 5),
            0 | 1 => None,
            _ => Some(ply + 2 - WIN),
        }
    }
}

impl Aim {
    /// Returns the random amount that is added to the score of playing `spot` at the root.
    fn noise(self, spot: Spot) -> i32 {
        match self {
            Aim::Play(random) => {
                (transposition_table::scramble(random ^ spot as u64) % (MAX_NOISE + 1)) as i32
            }
            Aim::Verdict => 0,
        }
    }
}

/// Adds `more` to an evaluation, keeping it short of a proven score. A proven score is unchanged.
fn unless_proven(score: i32, more: i32) -> i32 {
    if score.abs() >= PROVEN { score } else { (score + more).clamp(1 - PROVEN, PROVEN - 1) }
}

/// Returns a stored score, if it answers the question that `alpha..beta` asks at this depth.
fn recall(entry: CacheEntry, depth: i32, alpha: i32, beta: i32, ply: i32) -> Option<i32> {
    let score = shift_wins(entry.score.into(), -ply);
    let deep_enough = i32::from(entry.depth) >= depth || score.abs() >= PROVEN;
    let decides = match entry.bound {
        Bound::Exact => true,
        Bound::AtLeast => score >= beta,
        Bound::AtMost => score <= alpha,
    };
    (deep_enough && decides).then_some(score)
}

/// Moves a proven score by `plies`. The search counts a win from the root, but the transposition
/// table counts it from the stored position.
fn shift_wins(score: i32, plies: i32) -> i32 {
    if score.abs() >= PROVEN { score + score.signum() * plies } else { score }
}
