//! Finds wins by continuous fours, where every reply is forced.

use super::bitboard::{Bitboard, Spot};
use super::combination::{Combinations, Cross};
use super::pattern::{Pattern, Threat};
use super::position::SearchPosition;
use crate::rules::Player;

/// The most fours that are tried from one position. A crowded board has millions of orders in which
/// to play them.
const BUDGET: u32 = 48;

/// Returns in how many plies the side to move wins by fours alone, if it can. Neither side may have
/// a five to make.
pub fn winning_plies(position: &SearchPosition) -> Option<i32> {
    let attacker = position.to_move();
    if position.count(attacker, Threat::Unstoppable) > 0 {
        return Some(3);
    }
    // A four that builds nothing else leads nowhere, so only these are tried.
    let building =
        position.count(attacker, Threat::FourPlus) + position.count(attacker, Threat::FourThree);
    if building == 0 {
        return None;
    }
    let mut attack = Attack { board: position.bitboard().clone(), attacker, budget: BUDGET };
    let fours =
        position.candidates().filter(|&spot| position.threat(attacker, spot) >= Threat::FourPlus);
    fours.take(building as usize).find_map(|four| attack.force(four, Threat::FourPlus))
}

/// One search for a win by fours. It needs no evaluation, and the patterns of only a few squares,
/// so it plays on a copy of the bitboard. That costs a fraction of what a whole move does.
struct Attack {
    board: Bitboard,
    attacker: Player,
    /// How many more fours may be tried.
    budget: u32,
}

impl Attack {
    /// Plays `four` and its forced reply, if it makes at least that threat, and attacks again.
    /// Returns in how many plies that wins.
    fn force(&mut self, four: Spot, least: Threat) -> Option<i32> {
        let cross = self.board.cross(self.attacker, four);
        match threat(cross) {
            made if made < least => return None,
            Threat::Unstoppable => return Some(3),
            _ => {}
        }
        self.budget = self.budget.checked_sub(1)?;
        self.board.toggle(four, self.attacker);
        let plies =
            self.five(self.attacker, four, cross).and_then(|reply| self.answer(four, reply));
        self.board.toggle(four, self.attacker);
        plies.map(|plies| plies + 2)
    }

    /// Plays the defender's `reply` to `four`, and returns in how many more plies the attack wins.
    fn answer(&mut self, four: Spot, reply: Spot) -> Option<i32> {
        let defender = !self.attacker;
        let cross = self.board.cross(defender, reply);
        self.board.toggle(reply, defender);
        let plies = match threat(cross) {
            Threat::Unstoppable => None,
            // The reply makes a four, so the attack goes on only if blocking it makes one too.
            made if made >= Threat::Four => {
                self.five(defender, reply, cross).and_then(|block| self.force(block, Threat::Four))
            }
            _ => self.follow(four),
        };
        self.board.toggle(reply, defender);
        plies
    }

    /// Tries the fours that build on `previous`. Any other could have been tried before it, unless
    /// `previous` was a forced block. Those rare wins are left to the main search.
    fn follow(&mut self, previous: Spot) -> Option<i32> {
        for direction in 0..4 {
            for (spot, neighbours) in self.board.along(previous, direction) {
                if self.board.patterns(neighbours)[self.attacker] >= Pattern::ClosedThree
                    && let Some(plies) = self.force(spot, Threat::FourPlus)
                {
                    return Some(plies);
                }
            }
        }
        None
    }

    /// Returns the square that completes the closed four that `player` has just made at `four`,
    /// where its patterns were `cross`.
    fn five(&self, player: Player, four: Spot, cross: Cross) -> Option<Spot> {
        let direction = (0..4).find(|&direction| cross.along(direction) == Pattern::ClosedFour)?;
        let mut line = self.board.along(four, direction);
        line.find(|&(_, neighbours)| self.board.patterns(neighbours)[player] == Pattern::Five)
            .map(|(spot, _)| spot)
    }
}

fn threat(cross: Cross) -> Threat {
    let combinations = Combinations::get();
    combinations.threat(combinations.number(cross).into())
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::super::weights::WEIGHTS;
    use super::*;
    use crate::rules::{Board, Game};

    /// Returns whether the side to move wins by fours within `plies`, by the rules alone.
    fn wins_by_fours(board: &Board, plies: i32) -> bool {
        let me = board.to_move();
        let forces_a_win = |four| {
            let next = board.after(four);
            let reply = next.winning_moves(me).next();
            reply.is_some_and(|reply| {
                next.winning_moves(!me).next().is_none()
                    && wins_by_fours(&next.after(reply), plies - 2)
            })
        };
        board.winning_moves(me).next().is_some() || (plies >= 3 && board.free().any(forces_a_win))
    }

    #[test]
    fn every_win_that_it_finds_is_one_by_the_rules() {
        let mut rng = SmallRng::seed_from_u64(1);
        let mut long_wins = 0;
        for shape in ["8x8x5", "6x6x4", "9x9x6"].repeat(100) {
            let mut game = Game::after(shape, &[]);
            let has_five = |board: &Board| {
                Player::BOTH.iter().any(|&player| board.winning_moves(player).next().is_some())
            };
            while game.outcome().is_none() && !has_five(game.board()) {
                if let Some(plies) = winning_plies(&SearchPosition::new(&game, &WEIGHTS)) {
                    assert!(wins_by_fours(game.board(), plies), "{game:?}");
                    long_wins += usize::from(plies >= 7);
                }
                game.play(game.board().free().choose(&mut rng).unwrap()).unwrap();
            }
        }
        assert!(long_wins >= 10, "only {long_wins} wins took three fours or more");
    }
}
