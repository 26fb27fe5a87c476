//! The syntax of SGF, as <https://www.red-bean.com/sgf/sgf4.html> gives it.
//!
//! This makes one pass, with no recursion, and interprets no value. So its cost is linear in the
//! text, whatever that says.

use super::SgfError;

/// A property of the main line, which is the first branch at every fork.
pub struct Property<'a> {
    /// Its node's place in the main line. The root is 0.
    pub node: usize,
    /// Only its capitals, since FF[3] allows `AddBlack` for `AB`.
    pub name: String,
    /// As written, escapes included. There is at least one.
    pub values: Vec<&'a str>,
}

pub fn main_line(text: &str) -> Result<Vec<Property<'_>>, SgfError> {
    let mut properties: Vec<Property> = Vec::new();
    let (mut games, mut depth, mut nodes) = (0, 0_usize, 0);
    // The main line ends at the first `)`.
    let mut is_main_line = true;
    let mut is_in_node = false;
    let mut rest = text.trim();
    while let Some(next) = rest.chars().next() {
        let mut after = &rest[next.len_utf8()..];
        match next {
            '(' if after.trim_start().starts_with(';') => {
                games += usize::from(depth == 0);
                depth += 1;
            }
            ')' if depth > 0 => {
                depth -= 1;
                (is_main_line, is_in_node) = (false, false);
            }
            ';' if depth > 0 => {
                nodes += 1;
                is_in_node = true;
            }
            _ if is_in_node => {
                let Some((property, more)) = property(rest, nodes - 1) else { break };
                if is_main_line {
                    properties.push(property);
                }
                after = more;
            }
            _ => break,
        }
        rest = after.trim_start();
    }
    if depth > 0 || !rest.is_empty() {
        let moves = properties.iter().filter(|property| matches!(&*property.name, "B" | "W"));
        return Err(SgfError::Broken(moves.count()));
    }
    if games > 1 { Err(SgfError::SeveralGames(games)) } else { Ok(properties) }
}

/// Reads the property that `text` starts with, and returns what follows it.
fn property(text: &str, node: usize) -> Option<(Property<'_>, &str)> {
    let (name, mut rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    let name: String = name.chars().filter(char::is_ascii_uppercase).collect();
    let mut values = Vec::new();
    while let Some(inside) = rest.trim_start().strip_prefix('[') {
        let end = closing_bracket(inside)?;
        values.push(inside[..end].trim());
        rest = &inside[end + 1..];
    }
    (!name.is_empty() && !values.is_empty()).then_some((Property { node, name, values }, rest))
}

fn closing_bracket(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b']' => return Some(index),
            b'\\' => _ = bytes.next(),
            _ => {}
        }
    }
    None
}
