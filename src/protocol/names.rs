//! What identifies things: ids, addresses, people's names, rooms and resume tokens.

use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;

use rand::seq::IndexedRandom;

use super::Refusal;
use crate::computer::Level;

/// Ids count up, and are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(pub u64);

/// This is also the id that people see, of every game at that table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TableId(pub u64);

/// An address as the limits count it: one IPv4 host, or a whole IPv6 /64, which is what one
/// subscriber has to choose from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Subnet(u64);

impl From<IpAddr> for Subnet {
    fn from(address: IpAddr) -> Subnet {
        Subnet(match address.to_canonical() {
            IpAddr::V6(address) => (address.to_bits() >> 64) as u64,
            // Among the multicast prefixes, which no connection comes from.
            IpAddr::V4(address) => u64::MAX << 32 | u64::from(address.to_bits()),
        })
    }
}

/// 32 symbols, so five bits each, without the letters that look like digits.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

/// Drawn from the thread's cryptographic generator, which `--seed` does not touch.
fn secret(symbols: usize) -> String {
    let mut rng = rand::rng();
    (0..symbols).filter_map(|_| ALPHABET.choose(&mut rng)).map(|&byte| char::from(byte)).collect()
}

/// 1 to 16 ASCII letters, digits, `_` or `-`, which is safe to show anywhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(Arc<str>);

impl Name {
    const MAX: usize = 16;

    pub fn parse(text: &str) -> Result<Name, Refusal> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        if (1..=Name::MAX).contains(&text.len()) && text.bytes().all(allowed) {
            Ok(Name(text.into()))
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

    /// `ann-2`, with as much of this name as leaves room for the number.
    pub fn numbered(&self, number: usize) -> Name {
        let suffix = format!("-{number}");
        Name(format!("{:.1$}{suffix}", self.0, Name::MAX - suffix.len()).into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A room's name in lower case, or a code: 50 random bits with a dot, which no name has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Room(Arc<str>);

impl Room {
    pub fn new_code() -> Room {
        Room(format!("{}.{}", secret(5), secret(5)).into())
    }

    pub fn parse(text: &str) -> Result<Room, Refusal> {
        let room = Room(text.to_ascii_lowercase().into());
        // A misspelt code is found in no lobby, so it is never shown.
        if !room.is_code() {
            Name::parse(text)?;
        }
        Ok(room)
    }

    pub fn is_code(&self) -> bool {
        self.0.contains('.')
    }
}

/// What takes a seat back: 100 random bits, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Token(Arc<str>);

impl Token {
    pub fn new() -> Token {
        Token(secret(20).into())
    }

    /// Any text will do: one that is misspelt just holds no seat.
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
