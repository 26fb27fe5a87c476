//! A board for searching, which keeps every free square's patterns up to date move by move.

use super::bitboard::{Bitboard, SPOTS, Spot, Spots, spot_of};
use super::cell::Cell;
use super::combination::Combinations;
use super::lines::Lines;
use super::pattern::{Danger, Pattern, Threat};
use super::simd::Simd;
use super::tally::{self, FIRST_FEATURE, Gain, TRAITS, Tally};
use super::weights::Weights;
use crate::computer::transposition_table;
use crate::rules::{ByPlayer, Game, Player, Shape};

/// The totals for the whole board. They are restored in one piece when a move is undone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Summary {
    tallies: ByPlayer<Tally>,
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
    lines: &'static Lines,
    weights: &'a Weights,
    simd: Simd,
    bitboard: Bitboard,
    /// Taken squares are left stale: they are only freed once every later move has been undone.
    cells: Box<[Cell; SPOTS]>,
    summary: Summary,
    /// A record for the game's last two moves, and for each move of the search since.
    history: Vec<UndoRecord>,
    /// The old value of each cell that those moves have changed.
    changes: Vec<(Spot, Cell)>,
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
            lines: Lines::get(),
            weights,
            simd: Simd::default(),
            bitboard: Bitboard::new(shape),
            cells: Box::new([Cell::default(); SPOTS]),
            summary: Summary::default(),
            history: Vec::new(),
            changes: Vec::new(),
            to_move: Player::One,
        };
        // Every cell starts dead, which adds nothing to a tally.
        for spot in shape.squares().map(spot_of) {
            let mut gain = Gain::default();
            for direction in 0..4 {
                let neighbours = position.bitboard.neighbours(spot, direction);
                position.refresh(spot, direction, neighbours, &mut gain);
            }
            gain.add_to(&mut position.summary.tallies);
        }
        // The traits count from the empty board. With a short line to win, even bare squares have
        // strong patterns, so the size of the board would otherwise outweigh the marks.
        for tally in position.summary.tallies.iter_mut() {
            tally[..TRAITS].fill(0);
        }
        position
    }

    fn key_of(&self, spot: Spot, player: Player) -> u64 {
        transposition_table::key(self.shape, 2 * spot as u64 + player as u64)
    }

    pub fn play(&mut self, spot: Spot) {
        self.simd.run(
            #[inline(always)]
            || self.place(spot),
        );
    }

    /// Takes the new mark's square out of the tallies, and updates the squares on its lines.
    #[inline(always)]
    fn place(&mut self, spot: Spot) {
        self.history.push(UndoRecord {
            spot,
            summary: self.summary,
            changes_len: self.changes.len(),
        });
        self.bitboard.toggle(spot, self.to_move);
        let mut gain = Gain::default();
        self.weights.replace(&mut gain, self.cell(spot), Cell::default());
        for direction in 0..4 {
            for (other, neighbours) in self.bitboard.along(spot, direction) {
                self.changes.push((other, self.cell(other)));
                self.refresh(other, direction, neighbours, &mut gain);
            }
        }
        gain.add_to(&mut self.summary.tallies);
        self.summary.key ^= self.key_of(spot, self.to_move);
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

    /// Updates one square's line in one direction. Half of the search's time is spent here, and inlining
    /// keeps the `gain` in registers.
    #[inline(always)]
    fn refresh(&mut self, spot: Spot, direction: usize, neighbours: usize, gain: &mut Gain) {
        let patterns = self.bitboard.patterns(neighbours);
        let line = self.lines.number(self.shape, neighbours, patterns);
        let old = self.cell(spot);
        let new = old.with(direction, line, patterns, self.combinations);
        self.cells[spot % SPOTS] = new;
        self.weights.replace(gain, old, new);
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
        self.simd.run(
            #[inline(always)]
            || self.weights.evaluate([&tallies[self.to_move], &tallies[!self.to_move]]),
        )
    }

    /// Returns on how many squares `player` can make exactly this threat, which must be
    /// [`Threat::ThreeThree`] or stronger.
    pub fn count(&self, player: Player, threat: Threat) -> i32 {
        self.summary.tallies[player][tally::lane(threat)]
    }

    pub fn can_make_four(&self, player: Player) -> bool {
        self.summary.tallies[player][tally::lane(Threat::Four)..FIRST_FEATURE]
            .iter()
            .any(|&count| count > 0)
    }

    /// Returns whether `player` can make a four and an open three at once, or two open threes.
    pub fn can_fork(&self, player: Player) -> bool {
        self.count(player, Threat::FourThree) + self.count(player, Threat::ThreeThree) > 0
    }

    pub fn simd(&self) -> Simd {
        self.simd
    }

    pub fn cell(&self, spot: Spot) -> Cell {
        self.cells[spot % SPOTS]
    }

    pub fn threat(&self, player: Player, spot: Spot) -> Threat {
        self.combinations.threat(self.cell(spot).combinations[player].into())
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
    #[inline(always)]
    pub fn promise(&self) -> impl Fn(Spot) -> Option<i32> {
        let (danger, recent) = (self.danger(), self.recent());
        #[inline(always)]
        move |spot| {
            let promise = self.weights.promise(self.cell(spot), self.to_move, danger)?;
            Some(promise + i32::from(self.weights.nearness(recent, spot)))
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
    #[inline(always)]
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
            for spot in self.candidates() {
                take(spot);
            }
        }
    }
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

    /// Returns the sum of what each free square is worth to each player, from nothing but the marks.
    fn sum_of_free_squares(game: &Game) -> ByPlayer<Tally> {
        let bitboard = SearchPosition::new(game, &WEIGHTS).bitboard;
        let mut tallies = ByPlayer::default();
        for spot in game.board().free().map(spot_of) {
            let mut cell = Cell::default();
            for direction in 0..4 {
                let neighbours = bitboard.neighbours(spot, direction);
                let patterns = bitboard.patterns(neighbours);
                let line = Lines::get().number(game.shape(), neighbours, patterns);
                cell = cell.with(direction, line, patterns, Combinations::get());
            }
            let mut gain = Gain::default();
            WEIGHTS.replace(&mut gain, Cell::default(), cell);
            gain.add_to(&mut tallies);
        }
        tallies
    }

    #[test]
    fn tallies_kept_move_by_move_agree_with_a_fresh_look_and_with_the_rules() {
        let mut rng = SmallRng::seed_from_u64(1);
        for shape in [
            "5x5x4",
            "3x19x3",
            "9x8x5",
            "15x15",
            "20x20",
            "20x20x6",
            "9x8-exact",
            "20x20-exact",
            "20x3x5-exact",
        ] {
            let mut game = Game::after(shape, &[]);
            let mut position = SearchPosition::new(&game, &WEIGHTS);
            let empty_board = sum_of_free_squares(&game)[Player::One];
            // No move wins, so the board gets nearly full.
            let is_quiet = |game: &Game, square| !game.board().wins_at(game.to_move(), square);
            while let Some(square) =
                game.board().free().filter(|&square| is_quiet(&game, square)).choose(&mut rng)
            {
                position.play(spot_of(game.board().free().choose(&mut rng).unwrap()));
                position.undo();
                position.play(spot_of(square));
                game.play(square).unwrap();

                let fresh = SearchPosition::new(&game, &WEIGHTS);
                assert_eq!(position.summary, fresh.summary);
                assert!(position.candidates().eq(fresh.candidates()));
                for player in Player::BOTH {
                    let mut tally = sum_of_free_squares(&game)[player];
                    for lane in 0..TRAITS {
                        tally[lane] -= empty_board[lane];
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
