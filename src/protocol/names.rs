//! What identifies things: tables, people's names, rooms and resume tokens.

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use rand::seq::IndexedRandom;

use super::refusal::Refusal;
use crate::computer::Level;

/// Identifies a table. People see it as the id of every game at that table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TableId(pub u64);

/// The symbols of room codes and tokens. There are 32, so each carries five bits, and the letters
/// that look like digits are left out.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

/// Returns that many symbols from the thread's cryptographic generator, which `--seed` does not
/// affect.
fn random_secret(symbols: usize) -> String {
    let mut rng = rand::rng();
    (0..symbols).filter_map(|_| ALPHABET.choose(&mut rng)).map(|&byte| char::from(byte)).collect()
}

/// A player's name. It is 1 to 16 ASCII letters, digits, `_` or `-`, so it is safe to show
/// anywhere.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name(Arc<str>);

impl Name {
    const MAX_LEN: usize = 16;

    /// Makes `José` into `Jose`, `O'Brien` into `OBrien` and `Mary Ann` into `Mary_Ann`, and refuses
    /// what is still no name.
    pub fn parse(text: &str) -> Result<Name, Refusal> {
        let mut ascii = String::new();
        for c in text.chars().filter(|&c| c != '\'') {
            if c.is_ascii() {
                ascii.push(c);
            } else {
                // Some letters come out with punctuation, such as an apostrophe for a soft sign.
                let spelling = deunicode::deunicode_char(c).ok_or(Refusal::BadName)?;
                ascii.extend(spelling.chars().filter(|&c| is_allowed_in_name(c) || c == ' '));
            }
        }
        let name = ascii.split_whitespace().collect::<Vec<_>>().join("_");
        if (1..=Name::MAX_LEN).contains(&name.len()) && name.chars().all(is_allowed_in_name) {
            Ok(Name(name.into()))
        } else {
            Err(Refusal::BadName)
        }
    }

    pub fn of_level(level: Level) -> Name {
        Name(level.name().into())
    }

    pub fn of_entrant(number: usize) -> Name {
        Name("entrant".into()).numbered(number)
    }

    /// Returns a name like `ann-2`, with as much of this name as leaves room for the number.
    pub fn numbered(&self, number: usize) -> Name {
        let suffix = format!("-{number}");
        Name(format!("{:.1$}{suffix}", self.0, Name::MAX_LEN - suffix.len()).into())
    }

    /// The name in lower case. Two names that differ only in case are one name in a tournament, as
    /// they are to a spreadsheet.
    pub fn folded(&self) -> String {
        self.0.to_ascii_lowercase()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn is_allowed_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

/// Whether `c` is still itself to a reader once it is spelled in ASCII, as `é` is in `e`.
fn is_latin(c: char) -> bool {
    let is_accent_or_apostrophe = matches!(c, '\u{300}'..='\u{36f}' | '\u{2019}');
    let is_letter =
        matches!(c, '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}') && c.is_alphabetic();
    c.is_ascii() || is_accent_or_apostrophe || is_letter
}

/// Identifies a private room: either a name in lower case, or a code that the server made up. A
/// code has 50 random bits and a dot, which no name has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Room(Arc<str>);

impl Room {
    const CHECKSUM_LEN: usize = 6;

    pub fn new_code() -> Room {
        Room(format!("{}.{}", random_secret(5), random_secret(5)).into())
    }

    pub fn parse(text: &str) -> Result<Room, Refusal> {
        // A code needs no check: a misspelt one matches no room, so it is never shown.
        if text.contains('.') {
            return Ok(Room(text.to_ascii_lowercase().into()));
        }
        let spelling = Name::parse(text)?.folded();
        if text.chars().all(is_latin) {
            return Ok(Room(spelling.into()));
        }
        // Many words of other scripts have one spelling in ASCII, so a checksum tells them apart.
        // The result is itself a name, by which a friend with another keyboard finds the room.
        let checksum = BuildHasherDefault::<DefaultHasher>::default().hash_one(text.to_lowercase());
        let symbols = (0..Room::CHECKSUM_LEN)
            .map(|index| char::from(ALPHABET[(checksum >> (5 * index)) as usize % ALPHABET.len()]));
        let kept = Name::MAX_LEN - Room::CHECKSUM_LEN - 1;
        Ok(Room(format!("{spelling:.kept$}-{}", String::from_iter(symbols)).into()))
    }

    pub fn is_code(&self) -> bool {
        self.0.contains('.')
    }
}

/// The secret with which a player resumes their seat: 100 random bits, spelled in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Token(Arc<str>);

impl Token {
    pub fn new() -> Token {
        Token(random_secret(20).into())
    }

    /// Takes any text as a token. One that is misspelt just holds no seat.
    pub fn from_text(text: &str) -> Token {
        Token(text.to_ascii_lowercase().into())
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for Room {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for TableId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_in_any_script_becomes_ascii() {
        for (typed, name) in [
            ("José", "Jose"),
            ("Jose\u{301}", "Jose"),
            ("Mary Ann", "Mary_Ann"),
            ("Zoë \u{a0} Smith", "Zoe_Smith"),
            ("Игорь", "Igor"),
            ("李明", "Li_Ming"),
            ("-A_1", "-A_1"),
            ("O'Brien", "OBrien"),
            ("O\u{2019}Brien", "OBrien"),
        ] {
            assert_eq!(Name::parse(typed).unwrap().as_str(), name);
        }
        for typed in ["", "\u{202e}", "a/b", "=1+1", "Maria de los Angeles"] {
            assert_eq!(Name::parse(typed), Err(Refusal::BadName), "{typed}");
        }
        assert_eq!(Room::parse("Café"), Room::parse("cafe"));
    }

    #[test]
    fn rooms_that_a_person_would_call_different_are_different() {
        let room = |text: &str| Room::parse(text).unwrap();
        let names =
            ["mao", "猫", "帽", "мао", "はし", "ハシ", "мать", "мат", "🙂", "😃", "αβ", "ab"];
        let rooms: std::collections::HashSet<Room> = names.into_iter().map(room).collect();
        assert_eq!(rooms.len(), names.len());
        for made in &rooms {
            assert_eq!(room(&made.to_string()), *made, "the name that is shown leads elsewhere");
        }
        for (one, other) in [("café", "CAFE"), ("cafe\u{301}", "cafe"), ("МАО", "мао")] {
            assert_eq!(room(one), room(other));
        }
    }
}
