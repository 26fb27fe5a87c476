//! The small pieces that sentences are made of.

use std::fmt::{self, Display};

use crate::rules::{Shape, Square};

/// Where sentences go. A sink takes one sentence or line at a time, and wraps it as it needs to.
pub type Sink<'a> = &'a mut dyn FnMut(&dyn Display);

/// Formats one sentence, as `format!` would, and passes it to a [`Sink`] without allocating.
macro_rules! say {
    ($to:ident, $($format:tt)*) => { $to(&format_args!($($format)*)) };
}
pub(super) use say;

/// A square as a sentence names it: "5", or "113 (h8)" on a board that does not show its numbers.
pub struct SquareLabel(pub Shape, pub Square);

impl SquareLabel {
    /// Returns only the form that the board shows: "5" or "h8".
    pub fn short(&self) -> String {
        if self.0.is_numbered() { self.to_string() } else { self.1.to_string() }
    }
}

impl Display for SquareLabel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let SquareLabel(shape, square) = *self;
        f.write_str(itoa::Buffer::new().format(shape.number(square)))?;
        if shape.is_numbered() { Ok(()) } else { write!(f, " ({square})") }
    }
}

/// Returns squares joined by commas, as the `from` of a `play` command takes them.
pub fn list(shape: Shape, squares: &[Square]) -> String {
    list_with(shape, squares, ",")
}

pub fn list_with(shape: Shape, squares: &[Square], separator: &str) -> String {
    let labels: Vec<String> =
        squares.iter().map(|&square| SquareLabel(shape, square).short()).collect();
    labels.join(separator)
}

/// A number and a noun that agrees with it: "1 second", "2 seconds".
pub struct Count(pub u64, pub &'static str);

impl Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}{}", self.0, self.1, if self.0 == 1 { "" } else { "s" })
    }
}

/// How many in a row win on a board: "4", or "exactly 5".
pub struct LineToWin(pub Shape);

impl Display for LineToWin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.0.is_exact() { "exactly " } else { "" }, self.0.line())
    }
}

/// Returns what people read for one of the menu's answers. A board goes by its short name.
pub fn menu_label(answer: &str) -> String {
    answer.parse().map_or(answer.into(), Shape::short_name)
}

/// Returns "a", "a and b" or "a, b and c".
pub fn join_with_and(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}
