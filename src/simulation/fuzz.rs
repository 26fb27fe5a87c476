//! What the fuzzer runs: any bytes from one client, while a second reads what that causes.

use super::network::{Network, SCREEN};

/// The first byte chooses the view, and the rest is sent in it.
#[doc(hidden)]
pub fn fuzz(bytes: &[u8]) {
    let Some((choice, bytes)) = bytes.split_first() else { return };
    let opening = [&b""[..], b"view bot\n", SCREEN][usize::from(choice % 3)];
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
