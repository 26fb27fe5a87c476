//! Reads the small text files that flags name.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// More than any class list, list of openings or record of a game.
const MAX_BYTES: u64 = 1 << 20;

/// Returns the file's text, which is UTF-8, or UTF-16 with a byte-order mark.
pub fn read(path: &Path) -> io::Result<String> {
    Ok(decode(&read_bytes(File::open(path)?)?))
}

pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub fn read_bytes(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(io::Error::other("it is over 1 MiB"));
    }
    Ok(bytes)
}
