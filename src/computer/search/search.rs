//! A principal variation search that goes ever deeper, and follows promising moves furthest.
//!
//! Its constants are set by matches, and not by the tuner: see docs/tuning.md.

use std::ops::Range;

use super::fours;
use super::grid::Spot;
use super::ordering::Ordering;
use super::pattern::Threat;
use super::position::Position;
use crate::computer::Clock;
use crate::computer::memory::{self, Bound, Entry, TranspositionTable};

/// A win in `n` plies scores `WIN - n`.
const WIN: i32 = 30_000;
/// Scores from here up are forced wins; an evaluation stays below.
pub const PROVEN: i32 = 29_000;

/// Depth is counted in eighths of a ply, so that moves can cost more or less than one.
const PLY: i32 = 8;
const MAX_DEPTH: i32 = 60 * PLY;
const REPLY_TO_THREE: i32 = 6;
/// What a four costs beyond that. Its reply is free.
const FOUR: i32 = 2;
/// A move loses an eighth of a ply for promising this much less than the best.
const GAP_A_STEP: i32 = 50;
/// Beyond this gap, and as much more for each ply of depth, it is not tried.
const WIDEST_GAP: [i32; 2] = [1100, 120];
/// Likewise, how many moves are tried.
const MOST_MOVES: [i32; 2] = [4, 2];
/// What a position loses of its depth if no earlier round came to it, as it is seldom important.
const UNSEEN: i32 = 6;
/// How far a ply is expected to take the evaluation down, and up, at most.
const FALL: i32 = 35;
const RISE: i32 = 130;
/// How much less sure the evaluation is while there is an open three to answer.
const UNDER_THREAT: i32 = 280;
/// The most that [`Aim::Play`] gives up for a change: about two points in a hundred of its chances.
const WHIM: u64 = 16;
/// Reading the clock costs about as much as a node; this many take a tenth of a millisecond.
const NODES_PER_CLOCK_READING: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// A move. It stops once all but one are proven to lose, and chooses among those that are
    /// nearly equal by this random number, so that what beat it once does not beat it every time.
    Play(u64),
    /// The best move, and all that can be proven of it.
    Verdict,
}

pub struct Search<'a> {
    position: Position<'a>,
    ordering: Ordering,
    memory: &'a mut TranspositionTable,
    clock: Clock<'a>,
    nodes: u64,
    stopped: bool,
}

/// A move, with how many were tried before it, and how much less it promises than the best.
#[derive(Clone, Copy)]
struct Move {
    spot: Spot,
    index: i32,
    gap: i32,
}

impl Move {
    fn first(spot: Spot) -> Move {
        Move { spot, index: 0, gap: 0 }
    }

    /// How much less deeply it is searched, until it proves better than expected: three
    /// eighths of a ply each time that its index doubles, and a thirty-second more for each ply.
    fn reduction(self, depth: i32) -> i32 {
        let lateness =
            3 * (self.index + 1).pow(2).ilog2() as i32 / 2 + self.gap.max(0) / GAP_A_STEP;
        if self.index == 0 || depth <= PLY { 0 } else { lateness * (32 * PLY + depth) / (32 * PLY) }
    }

    /// Whether it is too late or too poor to be tried at all.
    fn is_hopeless(self, depth: i32) -> bool {
        let limit = |[least, step]: [i32; 2]| least + step * depth / PLY;
        self.index >= limit(MOST_MOVES) || self.gap > limit(WIDEST_GAP)
    }
}

impl<'a> Search<'a> {
    pub fn new(
        position: Position<'a>,
        memory: &'a mut TranspositionTable,
        clock: Clock<'a>,
    ) -> Search<'a> {
        Search { position, ordering: Ordering::new(), memory, clock, nodes: 0, stopped: false }
    }

    /// The best move and its score, unless no square near a mark is of any use.
    pub fn deepen(mut self, aim: Aim) -> Option<(Spot, i32)> {
        if let Some(five) = self.position.find(self.position.to_move(), Threat::Five) {
            return Some((five, WIN - 1));
        }
        self.ordering.list(&self.position);
        let mut moves: Vec<_> = std::iter::from_fn(|| self.ordering.pick(0)).collect();
        // Up to the end of the first round, time does not count: simple threats are always seen.
        let clock = std::mem::replace(&mut self.clock, &|| 0.0);
        if aim != Aim::Verdict {
            let holding: Vec<_> =
                moves.iter().copied().filter(|it| !self.loses_to_fours(it.0)).collect();
            moves = if holding.is_empty() { moves } else { holding };
        }
        let &(first, top) = moves.first()?;
        let mut best = (first, 0);
        for depth in (PLY..=MAX_DEPTH).step_by(PLY as usize) {
            let (mut alpha, mut alive) = (-WIN, 0);
            for index in 0..moves.len() {
                let (spot, promise) = moves[index];
                let tried = Move { spot, index: index as i32, gap: top - promise };
                let reduction = if alpha > -PROVEN { tried.reduction(depth) * 3 / 4 } else { 0 };
                let whim = aim.whim(spot);
                let window = unless_proven(alpha, -whim)..WIN;
                let score =
                    unless_proven(self.try_move(tried, depth - PLY, reduction, window, 0), whim);
                if self.stopped {
                    // A move just proven to lose is worse than any that has not been.
                    return Some(if alpha <= -PROVEN && index > 0 { (spot, 0) } else { best });
                }
                alive += usize::from(score > -PROVEN);
                if score > alpha {
                    (alpha, best) = (score, (spot, score));
                    moves[..=index].rotate_right(1);
                }
            }
            if alpha.abs() >= PROVEN || (alive == 1 && aim != Aim::Verdict) || clock() >= 1.0 {
                break;
            }
            self.clock = clock;
        }
        Some(best)
    }

    fn loses_to_fours(&mut self, spot: Spot) -> bool {
        self.try_move(Move::first(spot), 0, 0, -PROVEN..1 - PROVEN, 0) <= -PROVEN
    }

    /// Scores a move. A late one has only to show that it is no better, and less deeply at first.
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

    /// The score for the side to move; outside `alpha..beta` it is only a bound.
    fn node(&mut self, depth: i32, alpha: i32, beta: i32, ply: i32) -> i32 {
        self.nodes += 1;
        if self.nodes.is_multiple_of(NODES_PER_CLOCK_READING) && (self.clock)() >= 1.0 {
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
        let known = (depth > 0).then(|| self.memory.get(self.position.key())).flatten();
        let exact_wanted = beta - alpha > 1;
        if let Some(score) = known.and_then(|entry| recall(entry, depth, alpha, beta, ply))
            && !exact_wanted
        {
            return score;
        }

        let threatened = self.position.count(them, Threat::Unstoppable) > 0;
        let estimate = self.position.evaluate().clamp(1 - PROVEN, PROVEN - 1);
        let may_prune = !exact_wanted && beta.abs() < PROVEN;
        let margin = |step| step * depth.max(0) / PLY + if threatened { UNDER_THREAT } else { 0 };
        if may_prune && estimate - margin(FALL) >= beta {
            return estimate;
        }
        if depth <= 0 || (may_prune && estimate + margin(RISE) + FALL <= alpha) {
            let plies = fours::winning_plies(&mut self.position);
            return plies.map_or(estimate, |plies| WIN - ply - plies);
        }
        let depth = if known.is_none() && depth >= 3 * PLY { depth - UNSEEN } else { depth };
        self.branch(known.map(|entry| entry.best.into()), threatened, depth, alpha..beta, ply)
    }

    /// Tries the moves of a node, starting with the best of an earlier search, and remembers it.
    fn branch(
        &mut self,
        favourite: Option<Spot>,
        threatened: bool,
        depth: i32,
        mut window: Range<i32>,
        ply: i32,
    ) -> i32 {
        let (me, start) = (self.position.to_move(), self.ordering.start());
        let (mut best, mut best_score, mut bound, mut top) = (0, -WIN, Bound::AtMost, None);
        for index in 0.. {
            let tried = match favourite {
                Some(spot) if index == 0 => Some(Move::first(spot)),
                _ => self.next_move(start, index, favourite, &mut top),
            };
            // No move is skipped while all the earlier ones lose.
            let Some(tried) = tried.filter(|it| best_score <= -PROVEN || !it.is_hopeless(depth))
            else {
                break;
            };
            let is_four = self.position.threat(me, tried.spot) >= Threat::Four;
            let cost = if threatened { REPLY_TO_THREE } else { PLY } + FOUR * i32::from(is_four);
            let reduction = tried.reduction(depth) * if threatened { 11 } else { 8 } / 8;
            let score = self.try_move(tried, depth - cost, reduction, window.clone(), ply);
            if !threatened && !is_four {
                self.ordering.note(me, tried.spot, score >= window.end, depth / PLY);
            }
            if score > best_score {
                (best, best_score) = (tried.spot as u16, score);
            }
            if score >= window.end {
                bound = Bound::AtLeast;
                break;
            } else if score > window.start {
                (window.start, bound) = (score, Bound::Exact);
            }
        }
        self.ordering.forget(start);
        if best_score == -WIN {
            return 0; // No square is of use to anyone.
        }
        if !self.stopped {
            let (key, score) = (self.position.key(), shift_wins(best_score, ply) as i16);
            self.memory.put(Entry { key, score, best, depth: depth as i16, bound });
        }
        best_score
    }

    /// A node's moves are listed only if its favourite does not settle it. `top` is then the best
    /// promise among them.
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

    /// The score, if the threats on the board already decide the game.
    fn settled(&self, ply: i32) -> Option<i32> {
        let (position, me) = (&self.position, self.position.to_move());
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
    /// What is added to the score of that first move.
    fn whim(self, spot: Spot) -> i32 {
        match self {
            Aim::Play(random) => (memory::scramble(random ^ spot as u64) % (WHIM + 1)) as i32,
            Aim::Verdict => 0,
        }
    }
}

/// `score` with `more` added, if it is only an evaluation and stays one.
fn unless_proven(score: i32, more: i32) -> i32 {
    if score.abs() >= PROVEN { score } else { (score + more).clamp(1 - PROVEN, PROVEN - 1) }
}

/// A remembered score, if it answers the question that `alpha..beta` asks at this depth.
fn recall(entry: Entry, depth: i32, alpha: i32, beta: i32, ply: i32) -> Option<i32> {
    let score = shift_wins(entry.score.into(), -ply);
    let deep_enough = i32::from(entry.depth) >= depth || score.abs() >= PROVEN;
    let decides = match entry.bound {
        Bound::Exact => true,
        Bound::AtLeast => score >= beta,
        Bound::AtMost => score <= alpha,
    };
    (deep_enough && decides).then_some(score)
}

/// A win is counted from the root in the search, and from its own position in the memory.
fn shift_wins(score: i32, plies: i32) -> i32 {
    if score.abs() >= PROVEN { score + score.signum() * plies } else { score }
}
