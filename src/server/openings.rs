//! Reads the file of `--openings`, as people and their editors save it.

use std::io::{self};
use std::path::Path;

use super::text_file;
use crate::config::Config;
use crate::protocol::{Command, MoveList, is_padding};
use crate::rules::Square;

/// Returns each opening's squares. An error is one line that names the cause, and any line at fault.
pub fn read(path: &Path, config: &Config) -> io::Result<Vec<Vec<Square>>> {
    let failed = |cause| io::Error::other(format!("cannot use --openings {path:?}: {cause}"));
    let text = text_file::read(path).map_err(|error| failed(error.to_string()))?;
    parse(&text, config).map_err(failed)
}

fn parse(text: &str, config: &Config) -> Result<Vec<Vec<Square>>, String> {
    let mut openings = Vec::new();
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let line = Command::tidy(line.split('#').next().unwrap_or_default());
        if line.chars().all(is_padding) {
            continue;
        }
        let opening =
            MoveList::parse(&line).and_then(|moves| moves.opening(config.rules(config.board)));
        openings.push(opening.map_err(|cause| format!("line {number}: {cause}"))?);
    }
    if openings.is_empty() {
        return Err("it holds no opening".into());
    }
    Ok(openings)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(bytes: &[u8]) -> Result<Vec<Vec<usize>>, String> {
        let config = Config::default();
        let number = |square| config.board.number(square);
        let text = text_file::read_from(bytes).map_err(|error| error.to_string())?;
        let openings = parse(&text, &config)?;
        Ok(openings.into_iter().map(|opening| opening.into_iter().map(number).collect()).collect())
    }

    #[test]
    fn it_is_read_however_it_was_saved() {
        let utf16: Vec<u8> =
            "\u{feff}5,1\r\n9\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [
            &b"5,1\n9"[..],
            b"\xef\xbb\xbfB2 A1\r\n\r\n  C3\r\n",
            b"# Caf\xe9\r1. b2a1 # the corner\r9\r",
            b"\"5,1\",\n,,\n9,,\n",
            &utf16,
        ] {
            assert_eq!(numbers(bytes), Ok(vec![vec![5, 1], vec![9]]), "{bytes:?}");
        }
    }

    #[test]
    fn a_bad_file_is_told_its_line_and_the_cause() {
        for (bytes, cause) in [
            (&b"# first\r\n\r\n5,5"[..], "line 3: at move 2, position 5 is already taken."),
            (b"5\n1,4,2,5,3", "line 2: move 5 ends the game."),
            (b"# nothing\n", "it holds no opening"),
            (&b"5\n".repeat(600_000), "it is over 1 MiB"),
        ] {
            assert_eq!(numbers(bytes).unwrap_err(), cause);
        }
    }
}
