//! The search below the root: a principal variation search that follows promising moves furthest.

use std::ops::Range;

use super::bitboard::Spot;
use super::constants::{Constants, PLY};
use super::ordering::MoveOrdering;
use super::pattern::Threat;
use super::position::SearchPosition;
use super::selection::{Move, Node};
use super::{PROVEN, TimeSpent, WIN, fours};
use crate::computer::transposition_table::{Bound, CacheEntry, TranspositionTable};

/// Reading the clock costs about as much as a node, so it is read only once in this many nodes.
/// They take about a tenth of a millisecond.
const NODES_PER_CLOCK_READING: u64 = 256;

/// The state of one search. It lives for one call of [`super::search`], and only what it stores in
/// the transposition table outlasts it.
pub struct Tree<'a> {
    position: SearchPosition<'a>,
    constants: &'a Constants,
    ordering: MoveOrdering<'a>,
    transpositions: &'a mut TranspositionTable,
    time_spent: TimeSpent<'a>,
    nodes: u64,
    /// Whether the time has run out. Scores found after that mean nothing, and are not stored.
    stopped: bool,
}

impl<'a> Tree<'a> {
    pub fn new(
        position: SearchPosition<'a>,
        constants: &'a Constants,
        transpositions: &'a mut TranspositionTable,
    ) -> Tree<'a> {
        Tree {
            position,
            constants,
            ordering: MoveOrdering::new(constants),
            transpositions,
            time_spent: &|| 0.0,
            nodes: 0,
            stopped: false,
        }
    }

    pub fn position(&self) -> &SearchPosition<'a> {
        &self.position
    }

    pub fn constants(&self) -> &'a Constants {
        self.constants
    }

    /// Makes the search stop once that time has been spent. Until this call it has no limit.
    pub fn start_clock(&mut self, time_spent: TimeSpent<'a>) {
        self.time_spent = time_spent;
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped
    }

    /// Returns all the moves of the present position, the most promising first.
    pub fn moves(&mut self) -> Vec<Move> {
        let start = self.ordering.start();
        let mut top = None;
        let moves = (0..).map_while(|index| self.next_move(start, index, None, &mut top)).collect();
        self.ordering.forget(start);
        moves
    }

    /// Returns whether the opponent wins by fours or by a fork after that move. This is a search of
    /// depth 0, whose null window asks only whether the score is a proven loss.
    pub fn loses_to_fours(&mut self, spot: Spot) -> bool {
        self.try_move(Move::first(spot), 0, 0, -PROVEN..1 - PROVEN, 0) <= -PROVEN
    }

    /// Returns the score of a move. Any move but the first is expected to be no better than
    /// `alpha`, so the cheapest test comes first: a null window at reduced depth, then at full
    /// depth, and the whole window only if the move passes both. `depth` is what is left after the
    /// move, and `ply` is the distance from the root before it.
    pub fn try_move(
        &mut self,
        tried: Move,
        depth: i32,
        reduction: i32,
        window: Range<i32>,
        ply: i32,
    ) -> i32 {
        let Range { start: alpha, end: beta } = window;
        self.position.play(tried.spot);
        // A move with no reduction counts as having passed the first test.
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
            // The block is forced, so it costs no depth.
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

        let estimate = self.position.evaluate().clamp(1 - PROVEN, PROVEN - 1);
        let may_prune = !exact_wanted && beta.abs() < PROVEN;
        let mut node =
            Node { constants: self.constants, depth, danger: self.position.danger(), estimate };
        let (lowest, highest) = node.expected_scores();
        if may_prune && lowest >= beta {
            return estimate;
        }
        let is_leaf = depth <= 0 || (may_prune && highest <= alpha);
        // A position that is in the table has been checked for a win by fours already.
        if (is_leaf || known.is_none())
            && let Some(plies) = fours::winning_plies(&self.position)
        {
            return WIN - ply - plies;
        }
        if is_leaf {
            return estimate;
        }
        if known.is_none() && depth >= 3 * PLY {
            node.depth -= self.constants.unseen_cost;
        }
        self.branch(&node, known.map(|entry| entry.best.into()), alpha..beta, ply)
    }

    /// Tries the moves of a node, and stores the result in the transposition table. It starts with
    /// `favourite`, which is the best move that an earlier search found here.
    fn branch(
        &mut self,
        node: &Node,
        favourite: Option<Spot>,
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
                tried.filter(|&next| best_score <= -PROVEN || !node.is_hopeless(next))
            else {
                break;
            };
            let depth = node.depth_after(self.position.threat(me, tried.spot));
            let reduction = node.reduction(tried, window.start);
            let score = self.try_move(tried, depth, reduction, window.clone(), ply);
            self.ordering.note(&self.position, tried.spot, score >= window.end, node.depth / PLY);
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
            self.transpositions.put(CacheEntry {
                key,
                score,
                best,
                depth: node.depth as i16,
                bound,
            });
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
