//! A board for searching, which keeps every free square's patterns up to date move by move.

use super::bitboard::{Bitboard, SPOTS, Spot, Spots, spot_of};
use super::combination::{Combinations, Cross};
use super::pattern::{Danger, Pattern, Threat};
use super::weights::{self, PatternTally, TRAITS, Weights};
use crate::computer::transposition_table;
use crate::rules::{ByPlayer, Game, Player, Shape};

/// What a mark of either player would make on one free square.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct SquarePatterns {
    crosses: ByPlayer<Cross>,
    combinations: ByPlayer<u16>,
}

/// The totals for the whole board. They are restored in one piece when a move is undone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Summary {
    tallies: ByPlayer<PatternTally>,
    key: u64,
}

/// What is needed to take back one move.
struct UndoRecord {
    spot: Spot,
    /// The summary before the move.
    summary: Summary,
    /// The length of `changes` before the move.
    changes_len: usize,
}

/// The board on which a search plays and takes back moves. It is built from a [`Game`] at the
/// start of a search or a glance, and dropped at the end.
pub struct SearchPosition<'a> {
    shape: Shape,
    combinations: &'static Combinations,
    weights: &'a Weights,
    bitboard: Bitboard,
    /// Taken squares are left stale: they are only freed once every later move has been undone.
    cells: Box<[SquarePatterns; SPOTS]>,
    summary: Summary,
    /// A record for the game's last two moves, and for each move of the search since.
    history: Vec<UndoRecord>,
    /// The old value of each cell that those moves have changed.
    changes: Vec<(Spot, SquarePatterns)>,
    to_move: Player,
}

impl SearchPosition<'_> {
    /// Builds the position that `game` has reached.
    pub fn new<'a>(game: &Game, weights: &'a Weights) -> SearchPosition<'a> {
        let mut position = SearchPosition::empty(game.shape(), weights);
        for &square in game.moves() {
            position.play(spot_of(square));
            position.bitboard.keep_near(spot_of(square));
        }
        // These moves are never taken back, and the order of moves needs only the last two.
        position.history.drain(..game.moves().len().saturating_sub(2));
        position
    }

    fn empty(shape: Shape, weights: &Weights) -> SearchPosition<'_> {
        let mut position = SearchPosition {
            shape,
            combinations: Combinations::get(),
            weights,
            bitboard: Bitboard::new(shape),
            cells: Box::new([SquarePatterns::default(); SPOTS]),
            summary: Summary::default(),
            history: Vec::new(),
            changes: Vec::new(),
            to_move: Player::One,
        };
        // Every cell starts dead, which adds nothing to a tally.
        let mut tallies = ByPlayer::default();
        for spot in shape.squares().map(spot_of) {
            for direction in 0..4 {
                let patterns = position.bitboard.patterns(spot, direction);
                position.refresh(spot, direction, patterns, &mut tallies);
            }
        }
        // The traits count from the empty board. With a short line to win, even bare squares have
        // strong patterns, so the size of the board would otherwise outweigh the marks.
        for tally in tallies.iter_mut() {
            tally[..TRAITS].fill(0);
        }
        position.summary.tallies = tallies;
        position
    }

    fn key_of(&self, spot: Spot, player: Player) -> u64 {
        transposition_table::key(self.shape, 2 * spot as u64 + player as u64)
    }

    pub fn play(&mut self, spot: Spot) {
        self.history.push(UndoRecord {
            spot,
            summary: self.summary,
            changes_len: self.changes.len(),
        });
        self.bitboard.toggle(spot, self.to_move);
        let mut tallies = self.summary.tallies;
        for player in Player::BOTH {
            let taken = self.weights.tally(self.combination(player, spot));
            replace(&mut tallies[player], taken, &PatternTally::default());
        }
        for direction in 0..4 {
            for (other, patterns) in self.bitboard.along(spot, direction) {
                self.changes.push((other, self.cells[other % SPOTS]));
                self.refresh(other, direction, patterns, &mut tallies);
            }
        }
        self.summary = Summary { tallies, key: self.summary.key ^ self.key_of(spot, self.to_move) };
        self.to_move = !self.to_move;
    }

    /// Takes back the last [`SearchPosition::play`].
    pub fn undo(&mut self) {
        let UndoRecord { spot, summary, changes_len } =
            self.history.pop().expect("every undo follows a play");
        // One move changes each cell at most once, so they can be put back in any order.
        for (changed, cell) in self.changes.drain(changes_len..) {
            self.cells[changed % SPOTS] = cell;
        }
        self.summary = summary;
        self.to_move = !self.to_move;
        self.bitboard.toggle(spot, self.to_move);
    }

    /// Updates one square's patterns in one direction. Half of the search's time is spent here, and
    /// inlining keeps the tallies in registers.
    #[inline(always)]
    fn refresh(
        &mut self,
        spot: Spot,
        direction: usize,
        patterns: ByPlayer<Pattern>,
        tallies: &mut ByPlayer<PatternTally>,
    ) {
        let cell = &mut self.cells[spot % SPOTS];
        for player in Player::BOTH {
            cell.crosses[player] = cell.crosses[player].with(direction, patterns[player]);
            let new = self.combinations.number(cell.crosses[player]);
            let old = std::mem::replace(&mut cell.combinations[player], new);
            let [old, new] = [old, new].map(|number| self.weights.tally(number.into()));
            replace(&mut tallies[player], old, new);
        }
    }

    pub fn bitboard(&self) -> &Bitboard {
        &self.bitboard
    }

    pub fn key(&self) -> u64 {
        self.summary.key
    }

    pub fn to_move(&self) -> Player {
        self.to_move
    }

    /// Returns how good the position looks for the side to move.
    pub fn evaluate(&self) -> i32 {
        let tallies = &self.summary.tallies;
        self.weights.evaluate(&tallies[self.to_move], &tallies[!self.to_move])
    }

    /// Returns on how many squares `player` can make exactly this threat, which must be
    /// [`Threat::ThreeThree`] or stronger.
    pub fn count(&self, player: Player, threat: Threat) -> i16 {
        self.summary.tallies[player][weights::lane(threat)]
    }

    pub fn can_make_four(&self, player: Player) -> bool {
        self.summary.tallies[player][weights::lane(Threat::Four)..].iter().any(|&count| count > 0)
    }

    /// Returns whether `player` can make a four and an open three at once, or two open threes.
    pub fn can_fork(&self, player: Player) -> bool {
        self.count(player, Threat::FourThree) + self.count(player, Threat::ThreeThree) > 0
    }

    pub fn combination(&self, player: Player, spot: Spot) -> usize {
        self.cells[spot % SPOTS].combinations[player].into()
    }

    pub fn threat(&self, player: Player, spot: Spot) -> Threat {
        self.combinations.threat(self.combination(player, spot))
    }

    /// Returns the last move and the one before it. A spot far from the board stands in for a move
    /// that has not been played.
    pub fn recent(&self) -> [Spot; 2] {
        [0, 1].map(|back| self.history.iter().rev().nth(back).map_or(0, |played| played.spot))
    }

    /// Returns a square where `player` can make exactly this threat.
    pub fn find(&self, player: Player, threat: Threat) -> Option<Spot> {
        if self.count(player, threat) == 0 {
            return None;
        }
        // A threat that is still there was most likely made by that player's last move.
        let last = self.history.iter().rev().nth(usize::from(player == self.to_move));
        let makes_it = |&spot: &Spot| self.threat(player, spot) == threat;
        let likely = last.and_then(|last| {
            (0..4).find_map(|direction| self.along(last.spot, direction).find(makes_it))
        });
        likely.or_else(|| self.candidates().find(makes_it))
    }

    /// Returns whether the side to move faces a four or an open three.
    pub fn is_threatened(&self) -> bool {
        self.count(!self.to_move, Threat::Five) > 0 || self.danger() == Danger::OpenThree
    }

    pub fn danger(&self) -> Danger {
        match self.count(!self.to_move, Threat::Unstoppable) {
            0 if self.can_fork(!self.to_move) => Danger::Fork,
            0 => Danger::None,
            _ => Danger::OpenThree,
        }
    }

    /// Returns a function that rates how promising a square looks for the side to move. That
    /// function returns `None` for a square that is of no use to either player.
    pub fn promise(&self) -> impl Fn(Spot) -> Option<i32> {
        let promises = self.weights.promises(self.danger());
        let recent = self.recent();
        move |spot| {
            let mine = self.combination(self.to_move, spot);
            let theirs = self.combination(!self.to_move, spot);
            let promise = promises[mine].to_take + promises[theirs].to_deny;
            (mine + theirs > 0).then(|| (promise + self.weights.nearness(recent, spot)).into())
        }
    }

    /// Returns the free squares near a mark. They include every square that makes a four or a five.
    pub fn candidates(&self) -> Spots {
        self.bitboard.near(self.history.iter().map(|played| played.spot))
    }

    /// Returns the free squares that could share a winning line with `spot` in that direction.
    fn along(&self, spot: Spot, direction: usize) -> impl Iterator<Item = Spot> + use<> {
        self.bitboard.along(spot, direction).map(|(other, _)| other)
    }

    /// Returns every square that might spoil the unstoppable four that `attacker` could make at
    /// `spot`.
    pub fn defences(&self, attacker: Player, spot: Spot) -> impl Iterator<Item = Spot> {
        let is_four = move |direction, spot: Spot| {
            self.cells[spot].crosses[attacker].along(direction) >= Pattern::ClosedFour
        };
        let on_line = move |direction| {
            self.along(spot, direction).filter(move |&other| is_four(direction, other))
        };
        (0..4).filter(move |&direction| is_four(direction, spot)).flat_map(on_line).chain([spot])
    }

    /// Calls `take` with each move that does not lose at once.
    pub fn each_move(&self, mut take: impl FnMut(Spot)) {
        let me = self.to_move;
        if let Some(five) = self.find(!me, Threat::Five) {
            take(five);
        } else if let Some(danger) = self.find(!me, Threat::Unstoppable) {
            // Against an open three: spoil it, or gain time with a four.
            let is_four = |&spot: &Spot| self.threat(me, spot) >= Threat::Four;
            self.defences(!me, danger).filter(|spot| !is_four(spot)).for_each(&mut take);
            if self.can_make_four(me) {
                self.candidates().filter(is_four).for_each(take);
            }
        } else {
            self.candidates().for_each(take);
        }
    }
}

/// Subtracts `old` from `tally`, and adds `new`.
fn replace(tally: &mut PatternTally, old: &PatternTally, new: &PatternTally) {
    *tally =
        std::array::from_fn(|lane| tally[lane].wrapping_add(new[lane]).wrapping_sub(old[lane]));
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::super::bitboard::square_of;
    use super::super::weights::WEIGHTS;
    use super::*;

    #[test]
    fn an_empty_board_is_worth_the_same_whatever_its_size() {
        let worth = |shape| SearchPosition::new(&Game::after(shape, &[]), &WEIGHTS).evaluate();
        assert_eq!(["5x5x4", "19x19x4", "19x19x6"].map(worth), [worth("15x15x5"); 3]);
    }

    #[test]
    fn a_new_position_knows_the_last_two_moves_of_its_game() {
        let game = Game::after("15x15", &[113, 1, 114, 30]);
        let recent = SearchPosition::new(&game, &WEIGHTS).recent();
        assert_eq!(recent.map(|spot| game.shape().number(square_of(spot))), [30, 114]);
    }

    /// Returns the sum of what each free square is worth to `player`.
    fn sum_of_free_squares(game: &Game, player: Player) -> PatternTally {
        let bitboard = SearchPosition::new(game, &WEIGHTS).bitboard;
        let mut sum = PatternTally::default();
        for spot in game.board().free().map(spot_of) {
            let tally =
                WEIGHTS.tally(Combinations::get().number(bitboard.cross(player, spot)).into());
            sum = std::array::from_fn(|lane| sum[lane].wrapping_add(tally[lane]));
        }
        sum
    }

    #[test]
    fn patterns_kept_move_by_move_agree_with_a_fresh_look_and_with_the_rules() {
        let mut rng = SmallRng::seed_from_u64(1);
        for shape in
            ["5x5x4", "3x19x3", "9x8x5", "20x20x6", "9x8-exact", "20x20-exact", "20x3x5-exact"]
        {
            let mut game = Game::after(shape, &[]);
            let mut position = SearchPosition::new(&game, &WEIGHTS);
            let empty_board = sum_of_free_squares(&game, Player::One);
            while let Some(square) = game.board().free().choose(&mut rng)
                && !game.board().wins_at(game.to_move(), square)
            {
                position.play(spot_of(game.board().free().choose(&mut rng).unwrap()));
                position.undo();
                position.play(spot_of(square));
                game.play(square).unwrap();

                let fresh = SearchPosition::new(&game, &WEIGHTS);
                assert_eq!(position.summary, fresh.summary);
                assert!(position.candidates().eq(fresh.candidates()));
                for player in Player::BOTH {
                    let mut tally = sum_of_free_squares(&game, player);
                    for lane in 0..TRAITS {
                        tally[lane] = tally[lane].wrapping_sub(empty_board[lane]);
                    }
                    assert_eq!(position.summary.tallies[player], tally, "{game:?}");
                    for spot in game.board().free().map(spot_of) {
                        let cross = position.cells[spot].crosses[player];
                        assert_eq!(cross, fresh.bitboard.cross(player, spot), "{game:?}");
                    }
                    let fives = position
                        .candidates()
                        .filter(|&spot| position.threat(player, spot) == Threat::Five);
                    let expected = game.board().winning_moves(player);
                    assert!(fives.map(square_of).eq(expected), "{game:?}");
                }
            }
        }
    }
}
