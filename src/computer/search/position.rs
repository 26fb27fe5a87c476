//! A board for searching, which keeps every free square's patterns up to date move by move.

use super::bitboard::{Bitboard, SPOTS, Spot, Spots, spot_of};
use super::combination::{Combinations, Cross};
use super::features::{Features, LineChange};
use super::lines::Lines;
use super::pattern::{Danger, Pattern, Threat};
use super::simd::Simd;
use super::weights::{self, PatternTally, SquareTally, TRAITS, Weights};
use crate::computer::transposition_table;
use crate::rules::{ByPlayer, Game, Player, Shape};

/// What a mark of either player would make on one free square.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct SquarePatterns {
    crosses: ByPlayer<Cross>,
    combinations: ByPlayer<u16>,
    /// The number of its line in each direction.
    lines: [u16; 4],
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
    lines: &'static Lines,
    weights: &'a Weights,
    simd: Simd,
    bitboard: Bitboard,
    /// Taken squares are left stale: they are only freed once every later move has been undone.
    cells: Box<[SquarePatterns; SPOTS]>,
    summary: Summary,
    features: Features<'a>,
    /// A record for each move, of which the first `fixed` are the game's.
    history: Vec<UndoRecord>,
    fixed: usize,
    /// The old value of each cell that those moves have changed.
    changes: Vec<(SquarePatterns, LineChange)>,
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
        position.fixed = game.moves().len();
        position.update_features();
        position
    }

    fn empty(shape: Shape, weights: &Weights) -> SearchPosition<'_> {
        let mut position = SearchPosition {
            shape,
            combinations: Combinations::get(),
            lines: Lines::get(),
            weights,
            simd: Simd::default(),
            features: Features::new(weights.rows()),
            fixed: 0,
            bitboard: Bitboard::new(shape),
            cells: Box::new([SquarePatterns::default(); SPOTS]),
            summary: Summary::default(),
            history: Vec::new(),
            changes: Vec::new(),
            to_move: Player::One,
        };
        // Every cell starts dead, which adds nothing to a tally.
        for spot in shape.squares().map(spot_of) {
            let mut gains = ByPlayer::default();
            for direction in 0..4 {
                let neighbours = position.bitboard.neighbours(spot, direction);
                position.refresh(spot, direction, neighbours, &mut gains);
            }
            position.add_to_tallies(gains);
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
        self.history.push(UndoRecord {
            spot,
            summary: self.summary,
            changes_len: self.changes.len(),
        });
        self.bitboard.toggle(spot, self.to_move);
        self.simd.run(
            #[inline(always)]
            || self.refresh_around(spot),
        );
        self.summary.key ^= self.key_of(spot, self.to_move);
        self.to_move = !self.to_move;
    }

    /// Takes back the last [`SearchPosition::play`].
    pub fn undo(&mut self) {
        let UndoRecord { spot, summary, changes_len } =
            self.history.pop().expect("every undo follows a play");
        if self.features.moves_applied() > self.history.len() {
            let changes = self.changes[changes_len..].iter().map(|&(_, change)| change);
            self.simd.run(
                #[inline(always)]
                || self.features.revert(changes),
            );
        }
        // One move changes each cell at most once, so they can be put back in any order.
        for (cell, change) in self.changes.drain(changes_len..) {
            self.cells[usize::from(change.spot) % SPOTS] = cell;
        }
        self.summary = summary;
        self.to_move = !self.to_move;
        self.bitboard.toggle(spot, self.to_move);
    }

    /// Takes a new mark's square out of the tallies, and updates the squares on its lines.
    #[inline(always)]
    fn refresh_around(&mut self, spot: Spot) {
        let mut gains = ByPlayer::<SquareTally>::default();
        for player in Player::BOTH {
            let taken = self.weights.tally(self.combination(player, spot));
            gains[player].replace(taken, &SquareTally::default());
        }
        for direction in 0..4 {
            for (other, neighbours) in self.bitboard.along(spot, direction) {
                let cell = self.cells[other % SPOTS];
                let old = cell.lines[direction];
                let new = self.refresh(other, direction, neighbours, &mut gains);
                self.changes.push((cell, LineChange { spot: other as u16, old, new }));
            }
        }
        self.add_to_tallies(gains);
    }

    /// Updates one square's patterns in one direction, and returns the number of that line. A third of the
    /// search's time is spent here, and inlining keeps the `gains` in registers.
    #[inline(always)]
    fn refresh(
        &mut self,
        spot: Spot,
        direction: usize,
        neighbours: usize,
        gains: &mut ByPlayer<SquareTally>,
    ) -> u16 {
        let patterns = self.bitboard.patterns(neighbours);
        let cell = &mut self.cells[spot % SPOTS];
        for player in Player::BOTH {
            cell.crosses[player] = cell.crosses[player].with(direction, patterns[player]);
            let new = self.combinations.number(cell.crosses[player]);
            let old = std::mem::replace(&mut cell.combinations[player], new);
            gains[player].replace(self.weights.tally(old.into()), self.weights.tally(new.into()));
        }
        cell.lines[direction] = self.lines.number(self.shape, neighbours, patterns);
        cell.lines[direction]
    }

    #[inline(always)]
    fn add_to_tallies(&mut self, gains: ByPlayer<SquareTally>) {
        for player in Player::BOTH {
            for (sum, gain) in self.summary.tallies[player].iter_mut().zip(&gains[player].0) {
                *sum += i32::from(*gain);
            }
        }
    }

    /// Brings the features up to the present position.
    #[inline(always)]
    fn update_features(&mut self) {
        for index in self.features.moves_applied()..self.history.len() {
            let UndoRecord { spot, changes_len: start, .. } = self.history[index];
            let end =
                self.history.get(index + 1).map_or(self.changes.len(), |next| next.changes_len);
            self.features.apply(spot, self.changes[start..end].iter().map(|&(_, change)| change));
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
    pub fn evaluate(&mut self) -> i32 {
        self.simd.run(
            #[inline(always)]
            || {
                self.update_features();
                self.weights.evaluate(self.to_move, &self.summary.tallies, self.features.totals())
            },
        )
    }

    /// Returns on how many squares `player` can make exactly this threat, which must be
    /// [`Threat::ThreeThree`] or stronger.
    pub fn count(&self, player: Player, threat: Threat) -> i32 {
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

    pub fn simd(&self) -> Simd {
        self.simd
    }

    #[cfg(feature = "tune")]
    pub fn lines(&self, spot: Spot) -> [u16; 4] {
        self.cells[spot].lines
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

    /// Returns a function that rates how promising a square looks for the side to move, or gives `None`
    /// if it is of no use to either player. The position must be new, or have been evaluated.
    #[inline(always)]
    pub fn promise(&self) -> impl Fn(Spot) -> Option<i32> {
        debug_assert_eq!(self.features.moves_applied(), self.history.len());
        let promises = self.weights.promises(self.danger());
        let recent = self.recent();
        #[inline(always)]
        move |spot| {
            let mine = self.combination(self.to_move, spot);
            let theirs = self.combination(!self.to_move, spot);
            let promise = promises.of(self.to_move, [mine, theirs], &self.features, spot);
            (mine + theirs > 0).then_some(promise + i32::from(self.weights.nearness(recent, spot)))
        }
    }

    /// Returns the free squares near a mark. They include every square that makes a four or a five.
    pub fn candidates(&self) -> Spots {
        self.bitboard.near(self.history[self.fixed..].iter().map(|played| played.spot))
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
    use std::array::from_fn;

    use rand::prelude::*;

    use super::super::bitboard::square_of;
    use super::super::features::{MAX_FEATURE, Totals};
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
            sum = from_fn(|lane| sum[lane] + i32::from(tally.0[lane]));
        }
        sum
    }

    /// Returns the sum of the free squares' features, from nothing but the marks.
    fn count_features(game: &Game) -> Totals {
        let bitboard = SearchPosition::new(game, &WEIGHTS).bitboard;
        let mut totals = Totals::default();
        for spot in game.board().free().map(spot_of) {
            let rows = [0, 1, 2, 3].map(|direction| {
                let neighbours = bitboard.neighbours(spot, direction);
                let line =
                    Lines::get().number(game.shape(), neighbours, bitboard.patterns(neighbours));
                WEIGHTS.rows()[usize::from(line)]
            });
            for (lane, total) in totals.iter_mut().enumerate() {
                let sum: i32 = rows.iter().map(|row| i32::from(row.0[lane])).sum();
                *total += sum.clamp(0, MAX_FEATURE.into());
            }
        }
        totals
    }

    #[test]
    fn features_kept_move_by_move_agree_with_a_fresh_count() {
        let mut rng = SmallRng::seed_from_u64(2);
        for shape in ["7x7x4", "3x19x3", "15x15", "9x8-exact", "20x20", "20x20x6", "20x20-exact"] {
            let mut game = Game::after(shape, &[]);
            let mut position = SearchPosition::new(&game, &WEIGHTS);
            let is_quiet = |game: &Game, square| !game.board().wins_at(game.to_move(), square);
            while let Some(square) =
                game.board().free().filter(|&square| is_quiet(&game, square)).choose(&mut rng)
                && game.board().free().count() > 1
            {
                // The features follow only those moves of a detour that come before an evaluation.
                let detour = game.board().free().sample(&mut rng, 3);
                for &square in &detour {
                    position.play(spot_of(square));
                    if rng.random() {
                        position.evaluate();
                    }
                }
                detour.iter().for_each(|_| position.undo());
                position.play(spot_of(square));
                game.play(square).unwrap();
                if rng.random() {
                    assert_eq!(
                        position.evaluate(),
                        SearchPosition::new(&game, &WEIGHTS).evaluate()
                    );
                    assert_eq!(*position.features.totals(), count_features(&game), "{game:?}");
                }
            }
        }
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
