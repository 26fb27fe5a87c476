//! What the fuzzer runs: any bytes from one client, while a second reads what that causes.

use std::time::{Duration, Instant};

use super::network::{Network, SCREEN};
use crate::Config;
use crate::protocol::{MoveList, decode_record};
use crate::rules::{Rules, Shape};
use crate::server::openings;

/// The first byte chooses the view that the rest is sent in, or has the rest read as a file.
#[doc(hidden)]
pub fn fuzz(bytes: &[u8]) {
    let Some((choice, bytes)) = bytes.split_first() else { return };
    if choice % 4 == 3 {
        return read_as_file(bytes);
    }
    let opening = [&b""[..], b"view bot\n", SCREEN][usize::from(choice % 4)];
    let mut network = Network::new("--seed 1");
    let [sender, reader] = [1, 2].map(|host| network.connect(host));
    // Searches on large boards would take all of the fuzzer's time.
    network.searches_end = false;
    for chunk in [opening].into_iter().chain(bytes.chunks(16)) {
        network.socket(sender).typed.extend(chunk);
        network.wait(Duration::from_millis(100));
        network.socket(sender).shown.clear();
    }
    let text = String::from_utf8(std::mem::take(&mut network.socket(reader).shown)).unwrap();
    for line in text.split("\r\n") {
        assert!(!line.contains(char::is_control) && line.chars().count() <= 79, "{line:?}");
        assert!(line.is_ascii() || line.starts_with('['), "{line:?}");
    }
}

/// Reads a record and a file of openings. An error has to be safe to print, and the time has to be
/// linear in the length. Each is repeated so that a cost which grows faster shows in a short input.
fn read_as_file(bytes: &[u8]) {
    const REPEATS: usize = 64;
    let (start, rest) = bytes.split_at(bytes.len() / 3);
    let (middle, end) = rest.split_at(rest.len() / 2);
    let long = [start, &middle.repeat(REPEATS), end].concat();
    for bytes in [bytes, &long] {
        let allowed = Duration::from_millis(5) + Duration::from_micros(2) * bytes.len() as u32;
        // One slow reading may be the machine's fault.
        assert!((0..3).any(|_| time_to_read(bytes) <= allowed), "{} bytes were slow", bytes.len());
    }
}

fn time_to_read(bytes: &[u8]) -> Duration {
    let start = Instant::now();
    let record = decode_record(bytes).and_then(|text| {
        let moves = MoveList::parse(&text)?;
        let board = moves.choose_board(Shape::GOMOKU)?.shape();
        moves.play(Rules::standard(board.unwrap_or(Shape::GOMOKU)))
    });
    let config = Config { board: Shape::GOMOKU, ..Config::default() };
    let openings = openings::parse(&String::from_utf8_lossy(bytes), &config);
    for error in [record.err().map(|error| error.to_string()), openings.err()].into_iter().flatten()
    {
        assert!(error.is_ascii() && !error.contains(char::is_control), "{error:?}");
    }
    start.elapsed()
}
