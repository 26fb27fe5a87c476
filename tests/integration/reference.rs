//! Holds `protocol.md` to what the server does.

use std::collections::{BTreeSet, HashMap};

use crate::process::Process;
use crate::support::*;

const REFERENCE: &str = include_str!("../../protocol.md");

pub fn code_blocks(language: &str) -> Vec<&'static str> {
    REFERENCE
        .split("```")
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

/// The names in the first column of the table under `heading`.
pub fn documented(heading: &str) -> BTreeSet<&'static str> {
    let section =
        REFERENCE.split_once(&format!("### {heading}\n")).unwrap().1.split("\n#").next().unwrap();
    section.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect()
}

#[tokio::test]
async fn every_transcript_replays_exactly() {
    let transcripts = code_blocks("transcript");
    assert_eq!(transcripts.len(), 2);
    for transcript in transcripts {
        let mut lines = transcript.lines();
        let server = serve(lines.next().unwrap().strip_prefix("$ tictactoe").unwrap());
        let mut clients = HashMap::new();
        for line in lines {
            let who = &line[..1];
            let direction = &line[1..2];
            let text = line.get(3..).unwrap_or_default();
            if !clients.contains_key(who) {
                clients.insert(who, server.connect().await);
            }
            let client = clients.get_mut(who).unwrap();
            if direction == ">" {
                client.send(text).await;
                // A prompt's line is ended by whatever follows it.
                if client.received.ends_with(b": ") {
                    client.expect("\r\n").await;
                }
            } else if text.ends_with("):") {
                client.expect(format!("{text} ")).await;
            } else if text.starts_with("resume token=") {
                assert_eq!(client.event("resume token=").await.len(), text.len());
            } else {
                client.expect(format!("{text}\r\n")).await;
            }
        }
    }
}

#[test]
fn the_python_bot_is_shown_as_it_is_in_the_examples() {
    let example = include_str!("../../examples/bot.py");
    assert!(code_blocks("python")[0].lines().eq(example.lines()));
}

#[tokio::test]
#[ignore = "needs python3"]
async fn the_python_bot_plays_the_computer_and_another_copy_of_itself() {
    let start = |server: &TestServer| {
        let port = server.server.address().port().to_string();
        Process::start("python3", ["-c", code_blocks("python")[0], "127.0.0.1", &port])
    };
    let results = async |bot: Process| {
        let ended = bot.finish().await;
        assert_eq!((ended.code, ended.output.lines().count()), (0, 3), "{}", ended.errors);
        ended.output
    };
    for flags in ["-c 1 -a", "-c 2 -a --view bot"] {
        assert!(!results(start(&serve(flags))).await.contains("won"));
    }

    let server = serve("");
    let one = start(&server);
    let two = start(&server);
    let mirrored =
        results(two).await.replace("won", "W").replace("lost", "won").replace('W', "lost");
    assert_eq!(results(one).await, mirrored);
}
