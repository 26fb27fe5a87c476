//! The rules of K in a row, for every board size.
//!
//! A [`Shape`] is a board's dimensions, and a [`Board`] is a position. A [`Game`] adds the [`Rules`]
//! that it is played by, the moves that led to the position, and its outcome.

mod board;
mod player;
mod shape;

pub use board::Board;
pub use player::{ByPlayer, Mark, Player};
pub use shape::{Shape, ShapeError, Square};

/// All that decides which moves are legal and when a game is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    pub shape: Shape,
    /// Whether the game is drawn as soon as nobody can fill a line.
    pub early_draw: bool,
}

impl Rules {
    /// The usual rules for that board, under which only a full board is a draw.
    pub fn standard(shape: Shape) -> Rules {
        Rules { shape, early_draw: false }
    }

    /// The outcome on `board`, where `player` has just played `square` as move number `count`.
    fn outcome(
        self,
        board: &Board,
        player: Player,
        square: Square,
        count: usize,
    ) -> Option<Outcome> {
        let has_enough_marks = count.div_ceil(2) >= self.shape.line().into();
        if has_enough_marks && board.wins_at(player, square) {
            Some(Outcome::Win(player))
        } else if count == self.shape.area() || (self.early_draw && !board.is_winnable()) {
            Some(Outcome::Draw)
        } else {
            None
        }
    }
}

/// How a game has ended on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Win(Player),
    Draw,
}

/// Why a move cannot be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IllegalMove {
    /// The square with this number is taken.
    Occupied(usize),
    GameOver,
}

/// One game: a board, the moves that led to it, and its outcome. It accepts only legal moves, and
/// knows nothing of clients or clocks. A table holds the game that is being played, and events
/// carry snapshots of it in an `Arc`.
#[derive(Clone, Debug)]
pub struct Game {
    board: Board,
    moves: Vec<Square>,
    /// How many of the moves were set up, and so are nobody's own.
    opening: u16,
    outcome: Option<Outcome>,
    rules: Rules,
    /// Player 1's mark.
    pub first_mark: Mark,
}

impl Game {
    /// Starts a game on an empty board.
    pub fn new(rules: Rules) -> Game {
        let board = Board::new(rules.shape);
        Game { board, moves: Vec::new(), opening: 0, outcome: None, rules, first_mark: Mark::X }
    }

    /// Returns a game with marks on those different squares, for each side in turn. They may be in
    /// any order: under the exact rule, five that become six have not ended the game.
    pub fn set_up(rules: Rules, marks: Vec<Square>) -> Game {
        let mut board = Board::new(rules.shape);
        for &square in &marks {
            board.place(square);
        }
        let winner = (0..marks.len())
            .map(|index| (Player::of_move(index), marks[index]))
            .find(|&(player, square)| board.wins_at(player, square));
        let draw = (marks.len() == rules.shape.area()).then_some(Outcome::Draw);
        let outcome = winner.map(|(player, _)| Outcome::Win(player)).or(draw);
        Game { board, moves: marks, opening: 0, outcome, rules, first_mark: Mark::X }
    }

    /// Plays `square`, which must be on this board, for the side to move.
    pub fn play(&mut self, square: Square) -> Result<(), IllegalMove> {
        if self.outcome.is_some() {
            return Err(IllegalMove::GameOver);
        }
        if self.board[square].is_some() {
            return Err(IllegalMove::Occupied(self.shape().number(square)));
        }
        let player = self.to_move();
        self.board.place(square);
        self.moves.push(square);
        self.outcome = self.rules.outcome(&self.board, player, square, self.moves.len());
        Ok(())
    }

    /// Returns this game with one more move.
    pub fn with_move(&self, square: Square) -> Result<Game, IllegalMove> {
        // A plain clone would have no room for the move, and be allocated twice.
        let mut moves = Vec::with_capacity(self.moves.len() + 1);
        moves.extend_from_slice(&self.moves);
        let mut next = Game { board: self.board.clone(), moves, ..*self };
        next.play(square)?;
        Ok(next)
    }

    /// Returns the game as it stood after its first `count` moves.
    pub fn rewound(&self, count: usize) -> Game {
        let mut game = Game { first_mark: self.first_mark, ..Game::new(self.rules) };
        game.opening = self.opening().min(count) as u16;
        for &square in self.moves.iter().take(count) {
            game.play(square).expect("these moves have been played before");
        }
        game
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    pub fn shape(&self) -> Shape {
        self.board.shape()
    }

    pub fn to_move(&self) -> Player {
        self.board.to_move()
    }

    pub fn moves(&self) -> &[Square] {
        &self.moves
    }

    /// Has the moves so far count as set up.
    pub fn end_opening(&mut self) {
        self.opening = self.moves.len() as u16;
    }

    /// How many of the moves were set up. They are never taken back, and are nobody's mistake.
    pub fn opening(&self) -> usize {
        self.opening.into()
    }

    /// The index and the player of each move since the opening.
    pub fn played(
        &self,
    ) -> impl DoubleEndedIterator<Item = (usize, Player)> + ExactSizeIterator + use<> {
        (self.opening()..self.moves.len()).map(|index| (index, Player::of_move(index)))
    }

    pub fn last_move(&self) -> Option<Square> {
        self.moves.last().copied()
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    pub fn mark(&self, player: Player) -> Mark {
        match player {
            Player::One => self.first_mark,
            Player::Two => !self.first_mark,
        }
    }

    pub fn mark_at(&self, square: Square) -> Option<Mark> {
        self.board[square].map(|player| self.mark(player))
    }

    /// Returns the squares that won the game, if it was won on the board.
    pub fn winning_squares(&self) -> Vec<Square> {
        self.last_move().map_or_else(Vec::new, |square| self.board.winning_squares(square))
    }

    /// Returns the game after `moves`, which are given by their numbers.
    #[cfg(test)]
    pub fn after(shape: &str, moves: &[usize]) -> Game {
        let mut game = Game::new(Rules::standard(shape.parse().unwrap()));
        for &number in moves {
            game.play(game.shape().numbered(number).unwrap()).unwrap();
        }
        game
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    /// Calls `visit` on `game` and on every game that can follow from it.
    fn walk(game: &Game, visit: &mut impl FnMut(&Game)) {
        visit(game);
        if game.outcome().is_none() {
            for square in game.board().free() {
                let mut next = game.clone();
                next.play(square).unwrap();
                walk(&next, visit);
            }
        }
    }

    #[test]
    fn the_game_tree_has_its_known_size() {
        let mut positions = HashMap::new();
        let mut games = [0; 3];
        walk(&Game::new(Rules::standard(Shape::CLASSIC)), &mut |game| {
            let cells: Vec<_> = game.shape().squares().map(|square| game.board[square]).collect();
            positions.insert(cells, game.outcome().is_some());
            match game.outcome() {
                Some(Outcome::Win(player)) => games[player as usize] += 1,
                Some(Outcome::Draw) => games[2] += 1,
                None => {}
            }
        });
        assert_eq!(positions.len(), 5_478);
        assert_eq!(positions.values().filter(|&&over| over).count(), 958);
        assert_eq!(games, [131_184, 77_904, 46_080]);
    }

    #[test]
    fn a_board_is_winnable_exactly_when_some_way_of_playing_on_wins() {
        /// Returns whether any game from here is won, and checks `is_winnable` on the way.
        fn check(game: &Game, seen: &mut HashMap<Board, bool>) -> bool {
            if let Some(outcome) = game.outcome() {
                return outcome != Outcome::Draw;
            }
            if let Some(&won) = seen.get(game.board()) {
                return won;
            }
            let mut won = false;
            for square in game.board().free() {
                let mut next = game.clone();
                next.play(square).unwrap();
                won |= check(&next, seen);
            }
            assert_eq!(game.board().is_winnable(), won, "{:?}", game.moves());
            seen.insert(game.board().clone(), won);
            won
        }
        assert!(check(&Game::after("3x3", &[]), &mut HashMap::new()));
        assert!(check(&Game::after("4x3x4", &[1, 6]), &mut HashMap::new()));
    }

    #[test]
    fn a_line_longer_than_needed_wins_and_is_shown_whole() {
        let game = Game::after("7x7x4", &[1, 15, 2, 17, 4, 19, 5, 21, 3]);
        assert_eq!(game.outcome(), Some(Outcome::Win(Player::One)));
        let numbers = game.winning_squares().into_iter().map(|square| game.shape().number(square));
        assert!(numbers.eq(1..=5));
    }

    #[test]
    fn a_line_does_not_wrap_round_the_edge() {
        assert_eq!(Game::after("4x4x3", &[3, 9, 4, 16, 5]).outcome(), None);
    }

    #[test]
    fn a_taken_square_is_refused_and_the_turn_is_kept() {
        let mut game = Game::after("3x3", &[5]);
        assert_eq!(game.play(game.last_move().unwrap()), Err(IllegalMove::Occupied(5)));
        assert_eq!(game.to_move(), Player::Two);
    }

    #[test]
    fn a_move_after_the_end_is_refused() {
        let mut game = Game::after("3x3", &[1, 4, 2, 5, 3]);
        assert_eq!(game.play(Square { row: 1, column: 2 }), Err(IllegalMove::GameOver));
        assert_eq!((game.moves().len(), game.outcome()), (5, Some(Outcome::Win(Player::One))));
    }

    #[test]
    fn under_the_exact_rule_six_do_not_win_but_five_across_them_do() {
        let six = [1, 22, 2, 24, 3, 26, 5, 36, 6, 38, 4];
        assert_eq!(Game::after("7x7x5", &six).outcome(), Some(Outcome::Win(Player::One)));
        let game = Game::after("7x7-exact", &six);
        assert_eq!((game.outcome(), game.winning_squares()), (None, Vec::new()));

        let both = [1, 15, 2, 17, 3, 20, 5, 29, 6, 31, 11, 34, 18, 43, 25, 45, 32, 48, 4];
        let game = Game::after("7x7-exact", &both);
        let numbers = game.winning_squares().into_iter().map(|square| game.shape().number(square));
        assert!(game.outcome().is_some() && numbers.eq([4, 11, 18, 25, 32]));
    }

    #[test]
    fn a_line_that_could_only_become_six_is_not_worth_playing_on_for() {
        // The top row is all that is left, and X holds both its ends.
        let moves = [1, 7, 6, 15, 9, 10, 16, 13];
        assert!(Game::after("6x3x5", &moves).board().is_winnable());
        assert!(!Game::after("6x3x5-exact", &moves).board().is_winnable());
    }
}
