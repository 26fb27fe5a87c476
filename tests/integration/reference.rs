//! Holds `protocol.md` to what the server does, and the manual's links to their targets.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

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

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
}

/// The text of a page, without its blocks of code.
fn prose(page: &Path) -> String {
    std::fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = [root, &root.join("docs")].map(|folder| folder.read_dir().unwrap());
    let files = files.into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut links = 0;
    for page in files.filter(|path| path.extension().is_some_and(|kind| kind == "md")) {
        let text = prose(&page);
        let targets = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for target in targets.filter(|target| !target.starts_with("https://")) {
            let (file, wanted) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(file.exists(), "{page:?} links to {target}");
            let has_anchor =
                || prose(&file).lines().any(|line| line.starts_with('#') && anchor(line) == wanted);
            assert!(wanted.is_empty() || has_anchor(), "{page:?} links to {target}");
            links += 1;
        }
    }
    assert!(links > 50, "only {links} links were found");
}
