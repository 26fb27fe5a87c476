//! A board for searching, which keeps every free square's patterns up to date move by move.

use super::pattern::{self, BLOCKED, Neighbours, OWN, Pattern, Threat};
use super::weights::{Cross, TEMPO, WEIGHTS, Weights, Worth};
use crate::computer::memory;
use crate::rules::{Board, ByPlayer, Player, Shape, Square};

/// The board sits in a margin of squares that are never free, so that walking a line needs no test for the edge.
const MARGIN: usize = Shape::MAX_LINE - 1;
const HEIGHT: usize = Shape::MAX_SIDE + 2 * MARGIN;
/// A row of the grid is one `u32` of a [`Set`].
const WIDTH: usize = u32::BITS as usize;
const STEPS: [isize; 4] = [1, WIDTH as isize, WIDTH as isize + 1, WIDTH as isize - 1];

/// An index into the grid.
pub type Spot = usize;
type Set = [u32; HEIGHT];

pub fn spot_of(square: Square) -> Spot {
    (usize::from(square.row) + MARGIN) * WIDTH + usize::from(square.column) + MARGIN
}

pub fn square_of(spot: Spot) -> Square {
    Square { row: (spot / WIDTH - MARGIN) as u8, column: (spot % WIDTH - MARGIN) as u8 }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Cell {
    free: bool,
    neighbours: [ByPlayer<Neighbours>; 4],
    crosses: ByPlayer<Cross>,
}

/// One player's sums over all free squares.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Totals {
    on_turn: i32,
    off_turn: i32,
    threats: [i16; Threat::COUNT],
}

impl Totals {
    fn add(&mut self, worth: &Worth, sign: i16) {
        self.on_turn += i32::from(sign * worth.on_turn);
        self.off_turn += i32::from(sign * worth.off_turn);
        self.threats[worth.threat as usize] += sign;
    }
}

pub struct Position {
    shape: Shape,
    patterns: &'static [Pattern],
    weights: &'static Weights,
    /// Each offset from a mark to a square whose patterns it bears on, and the mark's place value there.
    reach: Vec<(isize, Neighbours)>,
    cells: Vec<Cell>,
    totals: ByPlayer<Totals>,
    free: Set,
    /// The squares within two steps of a mark, and the same before each move so far.
    near: Set,
    history: Vec<(Spot, Set)>,
    to_move: Player,
    key: u64,
}

impl Position {
    pub fn new(board: &Board) -> Position {
        let shape = board.shape();
        let reach = isize::from(shape.line()) - 1;
        let offsets = (-reach..=reach).filter(|&offset| offset != 0);
        let mut position = Position {
            shape,
            patterns: pattern::table(shape.line()),
            weights: &WEIGHTS,
            reach: offsets.map(|offset| (offset, pattern::place_value(-offset, reach))).collect(),
            cells: vec![Cell::default(); HEIGHT * WIDTH],
            totals: ByPlayer::default(),
            free: Set::default(),
            near: Set::default(),
            history: Vec::new(),
            to_move: Player::One,
            key: 0,
        };
        for square in shape.squares() {
            position.set_free(spot_of(square), true);
        }
        for square in shape.squares() {
            position.face_the_edges(spot_of(square));
        }
        for square in shape.squares() {
            if let Some(player) = board[square] {
                position.to_move = player;
                position.play(spot_of(square));
            }
        }
        position.to_move = board.to_move();
        position
    }

    /// Gives a square of the empty board its patterns, in which the margin blocks both players.
    fn face_the_edges(&mut self, spot: Spot) {
        let mut cell = self.cells[spot];
        for (direction, step) in STEPS.into_iter().enumerate() {
            let beyond = |offset: isize| !self.cells[spot.wrapping_add_signed(-offset * step)].free;
            let edges = self.reach.iter().filter(|&&(offset, _)| beyond(offset));
            let neighbours: Neighbours = edges.map(|&(_, place)| BLOCKED * place).sum();
            let cross =
                cell.crosses[Player::One].with(direction, self.patterns[usize::from(neighbours)]);
            cell.neighbours[direction] = ByPlayer([neighbours; 2]);
            cell.crosses = ByPlayer([cross; 2]);
        }
        self.set_free(spot, false);
        self.cells[spot] = cell;
        self.set_free(spot, true);
    }

    pub fn play(&mut self, spot: Spot) {
        self.history.push((spot, self.near));
        let star = [0b10101, 0b01110, 0b11111, 0b01110, 0b10101];
        for (row, bits) in self.near[spot / WIDTH - 2..].iter_mut().zip(star) {
            *row |= bits << (spot % WIDTH - 2);
        }
        self.set_free(spot, false);
        self.spread(spot, Neighbours::wrapping_add);
        self.to_move = !self.to_move;
    }

    /// Takes back the last [`Position::play`].
    pub fn undo(&mut self) {
        let (spot, near) = self.history.pop().expect("every undo follows a play");
        self.near = near;
        self.to_move = !self.to_move;
        self.spread(spot, Neighbours::wrapping_sub);
        self.set_free(spot, true);
    }

    fn set_free(&mut self, spot: Spot, free: bool) {
        self.cells[spot].free = free;
        self.free[spot / WIDTH] ^= 1 << (spot % WIDTH);
        for player in Player::BOTH {
            let worth = self.weights.of(self.cells[spot].crosses[player]);
            self.totals[player].add(worth, if free { 1 } else { -1 });
        }
    }

    /// Adds the mover's mark at `spot` to the patterns around it, or takes it out of them.
    ///
    /// Taken squares are left stale: they are only freed once every later move has been undone.
    fn spread(&mut self, spot: Spot, apply: impl Fn(Neighbours, Neighbours) -> Neighbours) {
        let mover = self.to_move;
        self.key ^= memory::key(self.shape, 2 * spot as u64 + mover as u64);
        for (direction, step) in STEPS.into_iter().enumerate() {
            for &(offset, place) in &self.reach {
                let cell = &mut self.cells[spot.wrapping_add_signed(offset * step)];
                if !cell.free {
                    continue;
                }
                for (player, digit) in [(mover, OWN), (!mover, BLOCKED)] {
                    let neighbours = &mut cell.neighbours[direction][player];
                    *neighbours = apply(*neighbours, digit * place);
                    let old = cell.crosses[player];
                    let new = old.with(direction, self.patterns[usize::from(*neighbours)]);
                    cell.crosses[player] = new;
                    self.totals[player].add(self.weights.of(old), -1);
                    self.totals[player].add(self.weights.of(new), 1);
                }
            }
        }
    }

    pub fn key(&self) -> u64 {
        self.key
    }

    pub fn to_move(&self) -> Player {
        self.to_move
    }

    /// How good the position looks for the side to move.
    pub fn evaluate(&self) -> i32 {
        TEMPO + self.totals[self.to_move].on_turn - self.totals[!self.to_move].off_turn
    }

    /// On how many squares `player` can make exactly this threat.
    pub fn count(&self, player: Player, threat: Threat) -> i16 {
        self.totals[player].threats[threat as usize]
    }

    pub fn threat(&self, player: Player, spot: Spot) -> Threat {
        self.weights.of(self.cells[spot].crosses[player]).threat
    }

    /// A square where `player` can make exactly this threat.
    pub fn find(&self, player: Player, threat: Threat) -> Option<Spot> {
        if self.count(player, threat) == 0 {
            return None;
        }
        // A threat that is still there was most likely made by that player's last move.
        let last = self.history.iter().rev().nth(usize::from(player == self.to_move));
        let likely = last.into_iter().flat_map(|&(spot, _)| self.in_line_with(spot));
        likely
            .map(|(_, spot)| spot)
            .chain(self.candidates())
            .find(|&spot| self.threat(player, spot) == threat)
    }

    /// How promising `spot` looks for the side to move. `None` if it is of no use to either player.
    pub fn promise(&self, spot: Spot) -> Option<i32> {
        let crosses = &self.cells[spot].crosses;
        let (mine, theirs) = (crosses[self.to_move], crosses[!self.to_move]);
        (!mine.is_dead() || !theirs.is_dead())
            .then(|| i32::from(self.weights.of(mine).to_take + self.weights.of(theirs).to_deny))
    }

    /// The free squares near a mark. They include every square that makes a four or a five.
    pub fn candidates(&self) -> impl Iterator<Item = Spot> {
        let mut row = MARGIN - 1;
        let mut bits = 0_u32;
        std::iter::from_fn(move || {
            while bits == 0 {
                row += 1;
                if row >= MARGIN + usize::from(self.shape.rows()) {
                    return None;
                }
                bits = self.near[row] & self.free[row];
            }
            let column = bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(row * WIDTH + column)
        })
    }

    /// The free squares that could share a winning line with `spot`, each with that line's direction.
    pub fn in_line_with(&self, spot: Spot) -> impl Iterator<Item = (usize, Spot)> {
        let line = move |(direction, step): (usize, isize)| {
            self.reach
                .iter()
                .map(move |&(offset, _)| (direction, spot.wrapping_add_signed(offset * step)))
        };
        STEPS.into_iter().enumerate().flat_map(line).filter(|&(_, other)| self.cells[other].free)
    }

    /// Every square that might spoil the unstoppable four that `attacker` could make at `spot`.
    pub fn defences(&self, attacker: Player, spot: Spot) -> impl Iterator<Item = Spot> {
        let four = move |direction, spot: Spot| {
            self.cells[spot].crosses[attacker].along(direction) >= Pattern::ClosedFour
        };
        let on_the_fours = self
            .in_line_with(spot)
            .filter(move |&(direction, other)| four(direction, spot) && four(direction, other));
        on_the_fours.map(|(_, other)| other).chain([spot])
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn patterns_kept_move_by_move_agree_with_a_fresh_start_and_with_the_rules() {
        let mut rng = SmallRng::seed_from_u64(1);
        for shape in ["5x5x4", "3x19x3", "9x8x5", "19x19x6"] {
            let mut board = Board::new(shape.parse().unwrap());
            let mut position = Position::new(&board);
            while let Some(square) = board.free().choose(&mut rng)
                && !board.wins_at(board.to_move(), square)
            {
                position.play(spot_of(board.free().choose(&mut rng).unwrap()));
                position.undo();
                position.play(spot_of(square));
                board.place(square);

                let fresh = Position::new(&board);
                assert_eq!((position.key, position.totals), (fresh.key, fresh.totals));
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
