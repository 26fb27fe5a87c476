//! A board for searching, which keeps every free square's patterns up to date move by move.

use super::combination::{Combinations, Cross};
use super::grid::{Grid, SPOTS, Spot, Spots, spot_of};
use super::pattern::{self, Pattern, Threat};
use super::weights::{self, TRAITS, Tally, Weights};
use crate::computer::memory;
use crate::rules::{Board, ByPlayer, Player, Shape};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Cell {
    crosses: ByPlayer<Cross>,
    combinations: ByPlayer<u16>,
}

/// What is put back whole when a move is undone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Summary {
    tallies: ByPlayer<Tally>,
    key: u64,
}

pub struct Position<'a> {
    shape: Shape,
    patterns: &'static [ByPlayer<Pattern>],
    combinations: &'static Combinations,
    weights: &'a Weights,
    grid: Grid,
    /// Taken squares are left stale: they are only freed once every later move has been undone.
    cells: Box<[Cell; SPOTS]>,
    summary: Summary,
    /// Each move since the start, the summary before it, and how many changes there had been.
    history: Vec<(Spot, Summary, usize)>,
    /// Each cell that those have changed, as it was.
    changes: Vec<(Spot, Cell)>,
    to_move: Player,
}

impl Position<'_> {
    /// With a short line to win, even bare squares have strong patterns. Only what the marks have
    /// changed is counted, or the size of the board would outweigh them.
    pub fn new<'a>(board: &Board, weights: &'a Weights) -> Position<'a> {
        let mut position = Position::of(board, weights);
        let mut bare = Position::of(&Board::new(board.shape()), weights).summary.tallies.0[0];
        bare[TRAITS..].fill(0);
        position.summary.tallies.iter_mut().for_each(|it| replace(it, &bare, &Tally::default()));
        position
    }

    fn of<'a>(board: &Board, weights: &'a Weights) -> Position<'a> {
        let mut position = Position {
            shape: board.shape(),
            patterns: pattern::table(board.shape().line()),
            combinations: Combinations::get(),
            weights,
            grid: Grid::new(board),
            cells: Box::new([Cell::default(); SPOTS]),
            summary: Summary::default(),
            history: Vec::new(),
            changes: Vec::new(),
            to_move: board.to_move(),
        };
        // Every cell starts dead, which adds nothing to a tally.
        let mut summary = Summary::default();
        for square in board.shape().squares() {
            let spot = spot_of(square);
            match board[square] {
                Some(player) => summary.key ^= position.key_of(spot, player),
                None => (0..4).for_each(|direction| {
                    let neighbours = position.grid.neighbours(spot, direction);
                    position.refresh(spot, direction, neighbours, &mut summary.tallies);
                }),
            }
        }
        Position { summary, ..position }
    }

    fn key_of(&self, spot: Spot, player: Player) -> u64 {
        memory::key(self.shape, 2 * spot as u64 + player as u64)
    }

    pub fn play(&mut self, spot: Spot) {
        self.history.push((spot, self.summary, self.changes.len()));
        self.grid.toggle(spot, self.to_move);
        let mut tallies = self.summary.tallies;
        for player in Player::BOTH {
            let taken = self.weights.tally(self.combination(player, spot));
            replace(&mut tallies[player], taken, &Tally::default());
        }
        for direction in 0..4 {
            for (other, neighbours) in self.grid.along(spot, direction) {
                self.changes.push((other, self.cells[other % SPOTS]));
                self.refresh(other, direction, neighbours, &mut tallies);
            }
        }
        self.summary = Summary { tallies, key: self.summary.key ^ self.key_of(spot, self.to_move) };
        self.to_move = !self.to_move;
    }

    /// Takes back the last [`Position::play`].
    pub fn undo(&mut self) {
        let (spot, summary, count) = self.history.pop().expect("every undo follows a play");
        self.changes.drain(count..).for_each(|(spot, cell)| self.cells[spot % SPOTS] = cell);
        (self.summary, self.to_move) = (summary, !self.to_move);
        self.grid.toggle(spot, self.to_move);
    }

    /// Half of the search's time goes here, and inlined it keeps the tallies in registers.
    #[inline(always)]
    fn refresh(
        &mut self,
        spot: Spot,
        direction: usize,
        neighbours: usize,
        tallies: &mut ByPlayer<Tally>,
    ) {
        let (patterns, cell) = (self.patterns[neighbours], &mut self.cells[spot % SPOTS]);
        for player in Player::BOTH {
            cell.crosses[player] = cell.crosses[player].with(direction, patterns[player]);
            let new = self.combinations.number(cell.crosses[player]);
            let old = std::mem::replace(&mut cell.combinations[player], new);
            let [old, new] = [old, new].map(|it| self.weights.tally(it.into()));
            replace(&mut tallies[player], old, new);
        }
    }

    pub fn key(&self) -> u64 {
        self.summary.key
    }

    pub fn to_move(&self) -> Player {
        self.to_move
    }

    /// How good the position looks for the side to move.
    pub fn evaluate(&self) -> i32 {
        let tallies = &self.summary.tallies;
        self.weights.evaluate(&tallies[self.to_move], &tallies[!self.to_move])
    }

    /// On how many squares `player` can make exactly this threat, which is two threes or more.
    pub fn count(&self, player: Player, threat: Threat) -> i16 {
        self.summary.tallies[player][weights::lane(threat)]
    }

    pub fn can_make_four(&self, player: Player) -> bool {
        self.summary.tallies[player][weights::lane(Threat::Four)..].iter().any(|&count| count > 0)
    }

    /// Whether `player` can make a four and an open three at once, or two open threes.
    pub fn can_fork(&self, player: Player) -> bool {
        self.count(player, Threat::FourThree) + self.count(player, Threat::ThreeThree) > 0
    }

    pub fn combination(&self, player: Player, spot: Spot) -> usize {
        self.cells[spot % SPOTS].combinations[player].into()
    }

    pub fn threat(&self, player: Player, spot: Spot) -> Threat {
        self.weights.threat(self.combination(player, spot))
    }

    /// The last move and the one before it, or else a spot far from the board.
    pub fn recent(&self) -> [Spot; 2] {
        [0, 1].map(|back| self.history.iter().rev().nth(back).map_or(0, |it| it.0))
    }

    /// A square where `player` can make exactly this threat.
    pub fn find(&self, player: Player, threat: Threat) -> Option<Spot> {
        if self.count(player, threat) == 0 {
            return None;
        }
        // A threat that is still there was most likely made by that player's last move.
        let last = self.history.iter().rev().nth(usize::from(player == self.to_move));
        let makes_it = |&spot: &Spot| self.threat(player, spot) == threat;
        let likely =
            last.and_then(|it| (0..4).find_map(|way| self.along(it.0, way).find(makes_it)));
        likely.or_else(|| self.candidates().find(makes_it))
    }

    /// For the side to move: 2 if it faces an open three, 1 if a fork, and else 0.
    pub fn danger(&self) -> usize {
        match self.count(!self.to_move, Threat::Unstoppable) {
            0 => self.can_fork(!self.to_move).into(),
            _ => 2,
        }
    }

    /// How promising a square looks for the side to move. `None` if it is of no use to either.
    pub fn promise(&self) -> impl Fn(Spot) -> Option<i32> {
        let (promises, recent) = (self.weights.promises(self.danger()), self.recent());
        move |spot| {
            let [mine, theirs] = [self.to_move, !self.to_move].map(|it| self.combination(it, spot));
            let promise = promises[mine][0] + promises[theirs][1];
            (mine + theirs > 0).then(|| (promise + self.weights.nearness(recent, spot)).into())
        }
    }

    /// The free squares near a mark. They include every square that makes a four or a five.
    pub fn candidates(&self) -> Spots {
        self.grid.near(self.history.iter().map(|it| it.0))
    }

    /// The free squares that could share a winning line with `spot` in that direction.
    pub fn along(&self, spot: Spot, direction: usize) -> impl Iterator<Item = Spot> + use<> {
        self.grid.along(spot, direction).map(|(other, _)| other)
    }

    /// Every square that might spoil the unstoppable four that `attacker` could make at `spot`.
    pub fn defences(&self, attacker: Player, spot: Spot) -> impl Iterator<Item = Spot> {
        let is_four = move |direction, spot: Spot| {
            self.cells[spot].crosses[attacker].along(direction) >= Pattern::ClosedFour
        };
        let on_line = move |way| self.along(spot, way).filter(move |&other| is_four(way, other));
        (0..4).filter(move |&way| is_four(way, spot)).flat_map(on_line).chain([spot])
    }

    /// Gives `take` each move that does not lose on the spot.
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

fn replace(tally: &mut Tally, old: &Tally, new: &Tally) {
    *tally = std::array::from_fn(|it| tally[it].wrapping_add(new[it]).wrapping_sub(old[it]));
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::super::grid::square_of;
    use super::super::weights::WEIGHTS;
    use super::*;

    #[test]
    fn an_empty_board_is_worth_the_same_whatever_its_size() {
        let worth =
            |shape: &str| Position::new(&Board::new(shape.parse().unwrap()), &WEIGHTS).evaluate();
        assert_eq!(["5x5x4", "19x19x4", "19x19x6"].map(worth), [worth("15x15x5"); 3]);
    }

    #[test]
    fn patterns_kept_move_by_move_agree_with_a_fresh_start_and_with_the_rules() {
        let mut rng = SmallRng::seed_from_u64(1);
        for shape in ["5x5x4", "3x19x3", "9x8x5", "19x19x6"] {
            let mut board = Board::new(shape.parse().unwrap());
            let mut position = Position::new(&board, &WEIGHTS);
            while let Some(square) = board.free().choose(&mut rng)
                && !board.wins_at(board.to_move(), square)
            {
                position.play(spot_of(board.free().choose(&mut rng).unwrap()));
                position.undo();
                position.play(spot_of(square));
                board.place(square);

                let fresh = Position::new(&board, &WEIGHTS);
                assert_eq!(position.summary, fresh.summary);
                assert!(position.candidates().eq(fresh.candidates()));
                for player in Player::BOTH {
                    let fives = position
                        .candidates()
                        .filter(|&spot| position.threat(player, spot) == Threat::Five);
                    assert!(fives.map(square_of).eq(board.winning_moves(player)), "{board:?}");
                }
            }
        }
    }
}
