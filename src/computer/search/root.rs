//! The root of the search, which deepens round by round and keeps each move's latest score.

use super::bitboard::Spot;
use super::constants::PLY;
use super::pattern::Threat;
use super::selection::{Move, root_reduction};
use super::tree::Tree;
use super::{Aim, PROVEN, TimeSpent, WIN};
use crate::computer::transposition_table::scramble;

/// Deepening stops here, even if there is time left.
const MAX_DEPTH: i32 = 60 * PLY;
/// Scores swing too much in the rounds before this depth for an aspiration window to hold them.
const ASPIRATION_DEPTH: i32 = 5 * PLY;
/// A margin this wide prunes little, so the whole window takes its place.
const WIDEST_ASPIRATION: i32 = 1000;
/// The most score that [`Aim::Play`] gives up to vary its play. It is about two points in a hundred
/// of its chances.
const MAX_NOISE: u64 = 16;

/// A move that could be played now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RootMove {
    pub spot: Spot,
    /// How much less it promises than the most promising move.
    gap: i32,
    /// Its score in the last round that came to it. Unless it was then the best so far, that is
    /// only an upper bound.
    pub score: i32,
}

/// Searches one ply deeper in each round, until `time_spent` runs out or the choice is clear.
/// Returns the best move, or `None` if no square near a mark is of any use.
pub fn deepen<'a>(
    mut tree: Tree<'a>,
    mut moves: Vec<RootMove>,
    aim: Aim,
    time_spent: TimeSpent<'a>,
) -> Option<RootMove> {
    let position = tree.position();
    if let Some(spot) = position.find(position.to_move(), Threat::Five) {
        return Some(RootMove { spot, gap: 0, score: WIN - 1 });
    }
    for depth in (PLY..=MAX_DEPTH).step_by(PLY as usize) {
        search_round(&mut tree, &mut moves, depth, aim);
        let not_losing = moves.iter().filter(|root_move| !root_move.loses()).count();
        let is_only_move = not_losing == 1 && matches!(aim, Aim::Play(_));
        let plies_to_end = WIN - moves.first()?.score.abs();
        let is_decided = match aim {
            Aim::Quickest => plies_to_end * PLY <= depth,
            Aim::Play(_) | Aim::Verdict => plies_to_end <= WIN - PROVEN,
        };
        if tree.is_stopped() || is_decided || is_only_move || time_spent() >= 1.0 {
            break;
        }
        // Time does not count until the first round ends, so that simple threats are always seen.
        tree.start_clock(time_spent);
    }
    best(&moves)
}

/// Returns the moves that are worth a search, the most promising first.
pub fn list_moves(tree: &mut Tree, aim: Aim) -> Vec<RootMove> {
    let moves: Vec<_> = tree.moves().into_iter().map(RootMove::unsearched).collect();
    if !matches!(aim, Aim::Play(_)) {
        return moves;
    }
    // With the moves that lose at once left out, an only move is played without a search.
    let mut holding = moves.clone();
    holding.retain(|root_move| !tree.loses_to_fours(root_move.spot));
    if holding.is_empty() { moves } else { holding }
}

/// Scores each move at that depth, and brings the best to the front, where the next round starts.
fn search_round(tree: &mut Tree, moves: &mut [RootMove], depth: i32, aim: Aim) {
    let mut alpha = -WIN;
    for index in 0..moves.len() {
        let RootMove { spot, gap, score: last_score } = moves[index];
        let noise = noise(aim, spot);
        let score = if index == 0 && depth >= ASPIRATION_DEPTH {
            aspire(tree, spot, depth, last_score)
        } else {
            let tried = Move { spot, index: index as i32, gap };
            // No move is reduced while all the earlier ones lose.
            let reduction =
                if alpha > -PROVEN { root_reduction(tree.constants(), tried, depth) } else { 0 };
            tree.try_move(tried, depth - PLY, reduction, unless_proven(alpha, -noise)..WIN, 0)
        };
        let score = unless_proven(score, noise);
        if tree.is_stopped() {
            return;
        }
        moves[index].score = score;
        if score > alpha {
            alpha = score;
            moves[..=index].rotate_right(1);
        }
    }
}

/// Returns the score of a move, which is expected to be near `last_score`. A narrow window prunes
/// more than the whole one, so it is widened only on the side where the score falls outside. A
/// proof is returned at once, as the time might run out in a search for its exact length.
fn aspire(tree: &mut Tree, spot: Spot, depth: i32, last_score: i32) -> i32 {
    let mut margin = tree.constants().aspiration_margin.max(1);
    let mut window = last_score - margin..last_score + margin;
    while margin < WIDEST_ASPIRATION {
        let score = tree.try_move(Move::first(spot), depth - PLY, 0, window.clone(), 0);
        let is_exact = window.start < score && score < window.end;
        if is_exact || score.abs() >= PROVEN {
            return score;
        }
        margin *= 3;
        if score <= window.start {
            window.start = score - margin;
        } else {
            window.end = score + margin;
        }
    }
    tree.try_move(Move::first(spot), depth - PLY, 0, -WIN..WIN, 0)
}

/// Returns the move to play. That is the first, unless a round was stopped just after it was proven
/// to lose: any move that has not been is then better.
fn best(moves: &[RootMove]) -> Option<RootMove> {
    moves.iter().find(|root_move| !root_move.loses()).or(moves.first()).copied()
}

impl RootMove {
    pub fn unsearched(Move { spot, gap, .. }: Move) -> RootMove {
        RootMove { spot, gap, score: 0 }
    }

    fn loses(&self) -> bool {
        self.score <= -PROVEN
    }
}

/// Returns the random amount that is added to the score of playing `spot`.
fn noise(aim: Aim, spot: Spot) -> i32 {
    match aim {
        Aim::Play(random) => (scramble(random ^ spot as u64) % (MAX_NOISE + 1)) as i32,
        Aim::Verdict | Aim::Quickest => 0,
    }
}

/// Adds `more` to an evaluation, keeping it short of a proven score. A proven score is unchanged.
fn unless_proven(score: i32, more: i32) -> i32 {
    if score.abs() >= PROVEN { score } else { (score + more).clamp(1 - PROVEN, PROVEN - 1) }
}

#[cfg(test)]
mod tests {
    use super::super::{SearchPosition, TUNED, TranspositionTable, WEIGHTS};
    use super::*;
    use crate::rules::Game;

    #[test]
    fn a_stopped_round_gives_the_first_move_not_proven_to_lose_with_its_own_score() {
        let chosen = |scores: &[i32]| {
            let root_move = |(spot, &score)| RootMove { spot, gap: 0, score };
            let moves: Vec<_> = scores.iter().enumerate().map(root_move).collect();
            best(&moves).map(|best| (best.spot, best.score))
        };
        assert_eq!(chosen(&[40, -250]), Some((0, 40)));
        assert_eq!(chosen(&[12 - WIN, 6 - WIN, -250, -100]), Some((2, -250)));
        assert_eq!(chosen(&[12 - WIN, 6 - WIN]), Some((0, 12 - WIN)));
    }

    #[test]
    fn a_proof_is_kept_when_there_is_no_time_to_find_its_exact_length() {
        // The second player is lost. A narrow window proves that before the clock is first read,
        // and the whole window would not.
        let game = Game::after("15x15", &[112, 1, 113, 15, 128, 211, 129]);
        let mut transpositions = TranspositionTable::default();
        let mut tree = Tree::new(SearchPosition::new(&game, &WEIGHTS), &TUNED, &mut transpositions);
        tree.start_clock(&|| 1.0);
        let spot = tree.moves()[0].spot;
        assert!(aspire(&mut tree, spot, 16 * PLY, 0) <= -PROVEN);
        assert!(!tree.is_stopped());
    }
}
