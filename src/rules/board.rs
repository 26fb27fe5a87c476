//! Who holds which square, and what follows from that alone.

use std::ops::Index;

use super::player::Player;
use super::shape::{Direction, Shape, Square};

/// A position: who holds each square. It has no history, and does not check that a move is legal.
/// It owns no heap memory, so a clone is a plain copy.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    shape: Shape,
    filled: u16,
    /// The squares by row, then column. A smaller board uses the top left corner.
    cells: [[Option<Player>; Shape::MAX_SIDE]; Shape::MAX_SIDE],
}

impl Board {
    pub fn new(shape: Shape) -> Board {
        Board { shape, filled: 0, cells: Default::default() }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Returns how many squares are taken.
    pub fn filled(&self) -> usize {
        self.filled.into()
    }

    pub fn to_move(&self) -> Player {
        Player::of_move(self.filled())
    }

    pub fn free(&self) -> impl Iterator<Item = Square> + Clone {
        self.shape.squares().filter(|&square| self[square].is_none())
    }

    /// Marks a free square for the side to move.
    pub fn place(&mut self, square: Square) {
        debug_assert!(self[square].is_none());
        self.cells[usize::from(square.row)][usize::from(square.column)] = Some(self.to_move());
        self.filled += 1;
    }

    /// Returns this board after the side to move has taken `square`.
    pub fn after(&self, square: Square) -> Board {
        let mut next = self.clone();
        next.place(square);
        next
    }

    /// Returns whether `player` has a winning line through `square`, counting that square as
    /// theirs.
    pub fn wins_at(&self, player: Player, square: Square) -> bool {
        Shape::DIRECTIONS.into_iter().any(|direction| self.wins_along(player, square, direction))
    }

    /// Returns the free squares where `player` would win at once.
    pub fn winning_moves(&self, player: Player) -> impl Iterator<Item = Square> {
        self.free().filter(move |&square| self.wins_at(player, square))
    }

    /// Returns the squares of every winning line through `square`, in the order of their numbers.
    pub fn winning_squares(&self, square: Square) -> Vec<Square> {
        let Some(player) = self[square] else { return Vec::new() };
        let mut squares = Vec::new();
        for (down, right) in Shape::DIRECTIONS {
            if self.wins_along(player, square, (down, right)) {
                for way in [(down, right), (-down, -right)] {
                    let ray = self.shape.ray(square, way);
                    squares.extend(ray.take_while(|&next| self[next] == Some(player)));
                }
            }
        }
        squares.sort();
        squares.dedup();
        squares
    }

    /// Returns whether either player has enough moves left to fill some line.
    pub fn is_winnable(&self) -> bool {
        let free = self.shape.area() - self.filled();
        let moves_left = [(self.to_move(), free.div_ceil(2)), (!self.to_move(), free / 2)];
        self.shape.lines().any(|line| {
            let missing = line.clone().filter(|&square| self[square].is_none()).count();
            moves_left.iter().any(|&(player, moves)| {
                missing <= moves
                    && line.clone().all(|square| self[square] != Some(!player))
                    && !self.would_be_overline(player, line.clone())
            })
        })
    }

    /// Returns whether `line` has to be exact, and `player` already holds a square just beyond it.
    fn would_be_overline(&self, player: Player, line: impl Iterator<Item = Square>) -> bool {
        if !self.shape.is_exact() {
            return false;
        }
        let squares: Vec<Square> = line.collect();
        let [first, second, .., last] = squares[..] else { return false };
        let (down, right) =
            (second.row as i8 - first.row as i8, second.column as i8 - first.column as i8);
        let beyond =
            [self.shape.step(first, (-down, -right)), self.shape.step(last, (down, right))];
        beyond.into_iter().flatten().any(|square| self[square] == Some(player))
    }

    fn wins_along(&self, player: Player, square: Square, (down, right): Direction) -> bool {
        let mut length = 1;
        for way in [(down, right), (-down, -right)] {
            let mut end = square;
            while let Some(next) = self.shape.step(end, way)
                && self[next] == Some(player)
            {
                length += 1;
                end = next;
            }
        }
        self.shape.is_winning_run(length)
    }
}

impl Index<Square> for Board {
    type Output = Option<Player>;

    fn index(&self, square: Square) -> &Option<Player> {
        &self.cells[usize::from(square.row)][usize::from(square.column)]
    }
}
