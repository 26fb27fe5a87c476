//! The marks on the engine's board, as a manager gives them: its own or the opponent's, in any order.

use crate::rules::{Game, Rules, Shape, Square};

/// The board of one game.
#[derive(Clone)]
pub struct Marks {
    pub shape: Shape,
    own: Vec<Square>,
    opponents: Vec<Square>,
}

impl Marks {
    pub fn new(shape: Shape) -> Marks {
        Marks { shape, own: Vec::new(), opponents: Vec::new() }
    }

    /// Parses `x,y`, counted from 0.
    pub fn square(&self, text: &str) -> Result<Square, String> {
        let number = |text: &str| text.trim().parse().ok();
        let point = text.split_once(',').and_then(|(x, y)| number(x).zip(number(y)));
        let (x, y) = point.ok_or("a square is two numbers, like 7,7")?;
        self.shape.square(y, x).ok_or_else(|| format!("{x},{y} is off the board"))
    }

    pub fn add(&mut self, square: Square, is_own: bool) -> Result<(), String> {
        if self.own.contains(&square) || self.opponents.contains(&square) {
            return Err(format!("{} is already taken", point(square)));
        }
        if is_own { &mut self.own } else { &mut self.opponents }.push(square);
        Ok(())
    }

    pub fn remove(&mut self, square: Square) -> Result<(), String> {
        for side in [&mut self.own, &mut self.opponents] {
            if let Some(index) = side.iter().position(|&other| other == square) {
                side.remove(index);
                return Ok(());
            }
        }
        Err(format!("{} has no mark", point(square)))
    }

    /// Returns a game on `shape` in which the engine is to move.
    pub fn game(&self, shape: Shape) -> Result<Game, String> {
        let (first, second) = match self.opponents.len().checked_sub(self.own.len()) {
            Some(0) => (&self.own, &self.opponents),
            Some(1) => (&self.opponents, &self.own),
            _ => {
                return Err(
                    "the opponent has to have as many marks as the engine, or one more".into()
                );
            }
        };
        let in_turn = (0..first.len()).flat_map(|index| [first.get(index), second.get(index)]);
        let game = Game::set_up(Rules::standard(shape), in_turn.flatten().copied().collect());
        if game.outcome().is_some() { Err("the game is over".into()) } else { Ok(game) }
    }
}

/// Returns a square as the protocol writes it.
pub fn point(square: Square) -> String {
    format!("{},{}", square.column, square.row)
}
