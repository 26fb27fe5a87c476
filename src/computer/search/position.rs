//! A board for searching, which keeps every free square's patterns up to date move by move.

use super::pattern::{self, BLOCKED, Neighbours, OWN, Pattern, Threat};
use super::weights::{Cross, TEMPO, Tally, WEIGHTS, Weights};
use crate::computer::memory;
use crate::rules::{Board, ByPlayer, Player, Shape, Square};

/// The board sits in a margin of squares that are never free, so that walking a line needs no test
/// for the edge.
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

/// What is put back whole when a move is undone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Summary {
    tallies: ByPlayer<Tally>,
    /// The squares within two steps of a mark.
    near: Set,
    key: u64,
}

pub struct Position {
    shape: Shape,
    patterns: &'static [Pattern],
    weights: &'static Weights,
    /// Each offset from a mark to a square whose patterns it bears on, and the mark's place value
    /// there.
    reach: Vec<(isize, Neighbours)>,
    cells: Vec<Cell>,
    free: Set,
    summary: Summary,
    /// Each move so far, and the summary before it.
    history: Vec<(Spot, Summary)>,
    to_move: Player,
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
            free: Set::default(),
            summary: Summary::default(),
            history: Vec::new(),
            to_move: Player::One,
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
        self.cells[spot] = cell;
        for tally in &mut self.summary.tallies.0 {
            tally.replace(Tally::default(), self.weights.of(cell.crosses[Player::One]).tally);
        }
    }

    pub fn play(&mut self, spot: Spot) {
        let (mover, weights) = (self.to_move, self.weights);
        self.history.push((spot, self.summary));
        self.summary.key ^= memory::key(self.shape, 2 * spot as u64 + mover as u64);
        let star = [0b10101, 0b01110, 0b11111, 0b01110, 0b10101];
        for (row, bits) in self.summary.near[spot / WIDTH - 2..].iter_mut().zip(star) {
            *row |= bits << (spot % WIDTH - 2);
        }
        self.set_free(spot, false);

        let mut tallies = self.summary.tallies;
        for player in Player::BOTH {
            tallies[player]
                .replace(weights.of(self.cells[spot].crosses[player]).tally, Tally::default());
        }
        self.spread(spot, Neighbours::wrapping_add, |player, old, new| {
            tallies[player].replace(weights.of(old).tally, weights.of(new).tally);
        });
        self.summary.tallies = tallies;
        self.to_move = !mover;
    }

    /// Takes back the last [`Position::play`].
    pub fn undo(&mut self) {
        let (spot, summary) = self.history.pop().expect("every undo follows a play");
        self.summary = summary;
        self.to_move = !self.to_move;
        self.spread(spot, Neighbours::wrapping_sub, |_, _, _| {});
        self.set_free(spot, true);
    }

    fn set_free(&mut self, spot: Spot, free: bool) {
        self.cells[spot].free = free;
        self.free[spot / WIDTH] ^= 1 << (spot % WIDTH);
    }

    /// Adds the mover's mark at `spot` to the patterns around it, or takes it out of them.
    ///
    /// Taken squares are left stale: they are only freed once every later move has been undone.
    fn spread(
        &mut self,
        spot: Spot,
        apply: impl Fn(Neighbours, Neighbours) -> Neighbours,
        mut changed: impl FnMut(Player, Cross, Cross),
    ) {
        let digits = ByPlayer::from_fn(|player| if player == self.to_move { OWN } else { BLOCKED });
        for (direction, step) in STEPS.into_iter().enumerate() {
            for &(offset, place) in &self.reach {
                let cell = &mut self.cells[spot.wrapping_add_signed(offset * step)];
                if !cell.free {
                    continue;
                }
                for player in Player::BOTH {
                    let neighbours = &mut cell.neighbours[direction][player];
                    *neighbours = apply(*neighbours, digits[player] * place);
                    let old = cell.crosses[player];
                    let new = old.with(direction, self.patterns[usize::from(*neighbours)]);
                    cell.crosses[player] = new;
                    changed(player, old, new);
                }
            }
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
        TEMPO + tallies[self.to_move].on_turn - tallies[!self.to_move].off_turn
    }

    /// On how many squares `player` can make exactly this threat, one of the four strongest.
    pub fn count(&self, player: Player, threat: Threat) -> u16 {
        self.summary.tallies[player].count(threat)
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
                bits = self.summary.near[row] & self.free[row];
            }
            let column = bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(row * WIDTH + column)
        })
    }

    /// The free squares that could share a winning line with `spot`, each with that line's
    /// direction.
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
                assert_eq!(position.summary, fresh.summary);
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
