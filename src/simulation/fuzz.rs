//! What the fuzzer runs: any bytes from one client, while a second reads what that causes.

use super::network::{Network, SCREEN};
use crate::Config;
use crate::protocol::MoveList;
use crate::rules::{Game, Rules, Shape};
use crate::server::openings;

/// The first byte chooses the view that the rest is sent in, or has the rest read as a file.
#[doc(hidden)]
pub fn fuzz(bytes: &[u8]) {
    let Some((choice, bytes)) = bytes.split_first() else { return };
    if choice % 4 == 3 {
        return read_as_file(&String::from_utf8_lossy(bytes));
    }
    let opening = [&b""[..], b"view bot\n", SCREEN][usize::from(choice % 4)];
    let mut network = Network::new("--seed 1");
    let [sender, reader] = [1, 2].map(|host| network.connect(host));
    // Searches on large boards would take all of the fuzzer's time.
    network.searches_end = false;
    for chunk in [opening].into_iter().chain(bytes.chunks(16)) {
        network.socket(sender).typed.extend(chunk);
        network.wait(std::time::Duration::from_millis(100));
        network.socket(sender).shown.clear();
    }
    let text = String::from_utf8(std::mem::take(&mut network.socket(reader).shown)).unwrap();
    for line in text.split("\r\n") {
        assert!(!line.contains(char::is_control) && line.chars().count() <= 79, "{line:?}");
        assert!(line.is_ascii() || line.starts_with('['), "{line:?}");
    }
}

/// Reads a record and a file of openings. An error has to be safe to print.
fn read_as_file(text: &str) {
    let record = MoveList::parse(text).and_then(|moves| {
        moves.play(Game::new(Rules::standard(moves.board().unwrap_or(Shape::GOMOKU))))
    });
    let openings = openings::parse(text, &Config { board: Shape::GOMOKU, ..Config::default() });
    for error in [record.err(), openings.err()].into_iter().flatten() {
        assert!(error.is_ascii() && !error.contains(char::is_control), "{error:?}");
    }
}
