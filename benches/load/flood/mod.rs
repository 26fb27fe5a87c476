//! What one address's flood does to everyone else, for every command that the server has.

mod flooders;
pub mod latency;
pub mod tournament;

use std::net::SocketAddr;

use self::flooders::Flood;
use crate::players::connect_from;

/// What a telnet client sends to get the full screen.
const SCREEN: &[u8] = b"view screen\n\xff\xfb\x1f\xff\xfd\x01\xff\xfd\x03";

/// A flood of each of that server's commands, and then those that no one command makes. `before`
/// goes before each command, to put the flooder where the command has work to do.
async fn list_floods(server: SocketAddr, before: &str) -> Vec<Flood> {
    let examples = examples_of_commands(server).await;
    let in_bot_view = |name: &str, lines: &str| Flood::new(name, b"view bot\n", lines);
    let mut floods: Vec<Flood> = examples
        .iter()
        .map(|example| in_bot_view(example, &format!("{before}{example}\n")))
        .collect();

    let stays = |example: &&String| !["quit", "n", "view", "resume"].contains(&first_word(example));
    let mixed: String =
        examples.iter().filter(stays).map(|line| format!("{before}{line}\n")).collect();
    for view in ["text", "color", "spoken"] {
        floods.push(Flood::new(
            &format!("all, in {view}"),
            format!("view {view}\n").as_bytes(),
            &mixed,
        ));
    }
    floods.extend([
        Flood::new("all, on the screen", SCREEN, &mixed),
        Flood::new("keys on the screen", SCREEN, "x\x7f\x0c\x1b[A"),
        in_bot_view("view bot", "view bot\n"),
        in_bot_view("blank lines", "\n"),
        in_bot_view("long unknown words", &format!("{0}\n{0}\nmute\n", "x".repeat(400))),
        Flood::new("bytes after quit", b"quit\n", &"x".repeat(100)),
        Flood::new("5, undo", b"play basic\n", "5\nundo\n"),
        Flood::new("5, undo, 3,000 more", b"play basic\n", "5\nundo\n").with_rushes_of(3000),
    ]);
    floods
}

/// The example that `help` gives for each command. They come from the server's own table, so a new
/// command is flooded without being listed here.
async fn examples_of_commands(server: SocketAddr) -> Vec<String> {
    let mut client = connect_from(3, server).await;
    client.send_bytes(b"view bot\nhelp\nwho\n").await;
    let help = client.until("\nwho ").await;
    let usages = help.lines().filter_map(|line| line.strip_prefix("help text=")?.split_once(": "));
    let usages: Vec<String> = usages.map(|(usage, _)| usage.to_owned()).collect();
    assert!(usages.len() > 10, "the commands were not found in {help:?}");

    const EXAMPLE: &str = "help text=For example: ";
    let mut examples = Vec::new();
    for usage in usages {
        client.send_bytes(format!("help {usage}\n")).await;
        examples.push(client.event(EXAMPLE).await[EXAMPLE.len()..].trim().to_owned());
    }
    examples
}

fn first_word(line: &str) -> &str {
    line.split(' ').next().unwrap_or_default()
}
