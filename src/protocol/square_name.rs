//! A square as someone has spelled it.

use super::Refusal;
use crate::rules::{Shape, Square};

/// Something spelled like a square, `5` or `h8`. Whether it is one depends on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SquareName<'a> {
    column: Option<u8>,
    digits: &'a str,
}

impl<'a> SquareName<'a> {
    pub(super) fn parse(text: &'a str) -> Option<SquareName<'a>> {
        let column =
            text.bytes().next().filter(u8::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase());
        let digits = digits(&text[usize::from(column.is_some())..])?;
        Some(SquareName { column, digits })
    }

    pub fn on(self, shape: Shape) -> Result<Square, Refusal> {
        let number = self.digits.parse::<usize>().unwrap_or(usize::MAX);
        let Some(letter) = self.column else {
            let refusal = || Refusal::OutOfRange(self.digits.into(), format!("1-{}", shape.area()));
            return shape.numbered(number).ok_or_else(refusal);
        };
        shape.square(number.wrapping_sub(1), usize::from(letter - b'a')).ok_or_else(|| {
            let last = Square { row: shape.rows() - 1, column: shape.columns() - 1 };
            let place = format!("{}{}", char::from(letter), self.digits);
            Refusal::OutOfRange(place.as_str().into(), format!("a1-{last}"))
        })
    }
}

/// `text` without its leading zeros, if it is all digits.
pub(super) fn digits(text: &str) -> Option<&str> {
    let zeros = text.bytes().take_while(|&byte| byte == b'0').count();
    let start = zeros.min(text.len().checked_sub(1)?);
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| &text[start..])
}
