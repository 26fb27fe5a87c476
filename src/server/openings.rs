//! Reads the file of `--openings`, as people and their editors save it.

use std::borrow::Cow;
use std::io::{self};
use std::path::Path;

use super::text_file;
use crate::config::Config;
use crate::protocol::{Command, Excerpt, MoveList, is_padding};
use crate::rules::{Shape, Square};

/// Returns each opening's squares. An error is one line that names the cause, and any line at fault.
pub fn read(path: &Path, config: &Config) -> io::Result<Vec<Vec<Square>>> {
    let failed = |cause| io::Error::other(format!("cannot use --openings {path:?}: {cause}"));
    let text = text_file::read(path).map_err(|error| failed(error.to_string()))?;
    parse(&text, config).map_err(failed)
}

/// A file is of one kind: lists of moves, or Gomocup's offsets from the centre.
pub fn parse(text: &str, config: &Config) -> Result<Vec<Vec<Square>>, String> {
    let rules = config.rules(config.board);
    let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
    let lines = lines
        .map(|(number, line)| (number, Command::tidy(line.split('#').next().unwrap_or_default())));
    let lines: Vec<(usize, Cow<str>)> =
        lines.filter(|(_, line)| !line.chars().all(is_padding)).collect();
    let Some((_, first_line)) = lines.first() else { return Err("it holds no opening".into()) };
    let read_all = |read: &dyn Fn(&str) -> Result<Vec<Square>, String>| -> Result<Vec<_>, String> {
        lines
            .iter()
            .map(|(number, line)| read(line).map_err(|cause| format!("line {number}: {cause}")))
            .collect()
    };

    let opening = |moves: MoveList| moves.opening(rules).map_err(|error| error.to_string());
    let as_moves =
        read_all(&|line| opening(MoveList::parse(line).map_err(|error| error.to_string())?));
    let as_offsets = || read_all(&|line| opening(offsets(line, rules.shape)?));
    // No position has the number 0 or less.
    let has_offsets = |line: &str| {
        numbers(line).is_some_and(|all| all.len() % 2 == 0 && all.iter().any(|&number| number <= 0))
    };
    if lines.iter().any(|(_, line)| has_offsets(line)) {
        return as_offsets();
    }
    if !lines.iter().all(|(_, line)| is_in_pairs(line)) {
        return as_moves;
    }
    match (as_moves, as_offsets()) {
        (Ok(moves), Ok(offsets)) => {
            let [moves, offsets] = [&moves[0], &offsets[0]]
                .map(|squares| squares.iter().map(Square::to_string).collect::<Vec<_>>().join(","));
            Err(format!(
                "it reads two ways: '{}' is {moves} as positions, and {offsets} as Gomocup's offsets; write the squares by name",
                Excerpt::from(&**first_line)
            ))
        }
        (Err(_), Ok(offsets)) => Ok(offsets),
        (as_moves, Err(_)) => as_moves,
    }
}

fn numbers(line: &str) -> Option<Vec<i32>> {
    line.split(is_padding).filter(|word| !word.is_empty()).map(|word| word.parse().ok()).collect()
}

/// Whether a line is laid out as Gomocup's are, like `1,2, 3,4`.
fn is_in_pairs(line: &str) -> bool {
    line.split_whitespace().all(|word| numbers(word).is_some_and(|pair| pair.len() == 2))
}

/// Reads `0,0, 1,-1`, where each pair is an offset from the square at half the board's size.
fn offsets(line: &str, shape: Shape) -> Result<MoveList<'static>, String> {
    let numbers = numbers(line).filter(|numbers| numbers.len() % 2 == 0);
    let numbers = numbers
        .ok_or("this is not pairs of offsets, as other lines are; a file is of one kind.")?;
    let at = |offset: i32, side: u8| usize::try_from(offset.saturating_add((side / 2).into())).ok();
    let mut squares = Vec::new();
    for (number, pair) in (1..).zip(numbers.chunks(2)) {
        let place = at(pair[1], shape.rows()).zip(at(pair[0], shape.columns()));
        let square = place.and_then(|(row, column)| shape.square(row, column));
        squares.push(square.ok_or_else(|| {
            format!(
                "move {number}, at offset {},{}, is off the {} board.",
                pair[0],
                pair[1],
                shape.short_name()
            )
        })?);
    }
    Ok(MoveList::of_squares(squares))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(bytes: &[u8]) -> Result<Vec<Vec<usize>>, String> {
        let config = Config::default();
        let number = |square| config.board.number(square);
        let text =
            text_file::decode(&text_file::read_bytes(bytes).map_err(|error| error.to_string())?);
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

    #[test]
    fn gomocups_offsets_are_read_unless_the_file_reads_both_ways() {
        let read = |text: &str, board: &str| {
            let openings =
                parse(text, &Config { board: board.parse().unwrap(), ..Config::default() })?;
            Ok::<_, String>(openings.concat().iter().map(Square::to_string).collect::<String>())
        };
        for (text, board, squares) in [
            ("0,0, 1,-1, 2,0", "gomoku", "h8i7j8"),
            ("0,0,1,-1\r\n1,2,  3,4\r\n", "20x20", "k11l10l13n15"),
            ("1,1, 2,2", "gomoku", "i9j10"),
            ("113,129", "gomoku", "h8i9"),
            ("1,2,3,4", "gomoku", "a1b1c1d1"),
            ("1. h8 i9 1-0\n(;GM[4];B[aa])", "gomoku", "h8i9a1"),
        ] {
            assert_eq!(read(text, board).as_deref(), Ok(squares), "{text}");
        }
        for (text, cause) in [
            ("1,2, 3,4", "is a1,b1,c1,d1 as positions, and i10,k12 as Gomocup's offsets"),
            ("0,0\nh8 i9", "line 2: this is not pairs of offsets"),
            ("0,0, 8,0", "line 1: move 2, at offset 8,0, is off the gomoku board."),
        ] {
            let said = read(text, "gomoku").unwrap_err();
            assert!(said.contains(cause), "{said}");
        }
    }
}
