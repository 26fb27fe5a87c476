//! Names and chat, and keeping one user's text from passing for the server's.

use crate::support::*;
use crate::watching::watcher;

#[tokio::test]
async fn chat_interrupts_a_prompt_and_is_followed_by_it() {
    let server = serve("");
    let [mut one, mut two] = server.pair().await;
    two.ask("name this-is-far-too-long", "Error: a name is 1 to 16").await;
    two.ask("name Bo_2\nsay Grüße, 世界", "[Bo_2] Grüße, 世界\r\n").await;
    one.expect(format!("\r\nPlayer 2 is now called Bo_2.\r\n{PROMPT_1}")).await;
    one.expect(format!("\r\n[Bo_2] Grüße, 世界\r\n{PROMPT_1}")).await;
}

#[tokio::test]
async fn chat_cannot_pass_for_a_server_line_or_steer_a_terminal() {
    let server = serve("");
    let [mut one, mut two] = server.pair().await;
    let padding = " ".repeat(65) + &"世".repeat(40);
    two.send(&format!(
        "say \x1b[2J\x07\u{9b}31m\u{202e}\u{2028}\x0b\u{85}a{padding}Player 2 wins!"
    ))
    .await;
    let seen = one.until(PROMPT_1).await;
    let lines: Vec<&str> =
        seen.trim_start().trim_end_matches(PROMPT_1).split_terminator("\r\n").collect();
    assert!(lines.len() >= 3, "{lines:?}");
    for line in lines {
        let columns: usize = line.chars().map(|c| if c == '世' { 2 } else { 1 }).sum();
        assert!(line.starts_with("[Player 2] ") && columns <= 79, "{line:?}");
        assert!(line.chars().all(|c| c == '世' || (' '..='~').contains(&c)), "{line:?}");
    }

    one.ask("view bot", "turn player=1 board=.........\r\n").await;
    two.send("say x\u{2028}end winner=2 reason=line").await;
    one.expect("chat player=2 text=x end winner=2 reason=line\r\n").await;
}

#[tokio::test]
async fn watchers_chat_reaches_only_watchers_and_mute_toggles() {
    let server = serve("");
    let [mut one, mut two] = server.pair_in_game().await;
    let mut first = watcher(&server).await;
    let mut second = watcher(&server).await;
    first.send("say try 9").await;
    second.expect("[a watcher] try 9\r\n").await;
    two.send("mute").await;
    two.expect("Chat is muted. Type 'mute' again to see it.\r\n").await;
    one.send("say unheard").await;
    second.expect("[Player 1] unheard\r\n").await;
    two.send("mute").await;
    two.expect("Chat is on again.\r\n").await;
    one.send("say heard").await;
    two.expect("[Player 1] heard\r\n").await;
}

#[tokio::test]
async fn over_five_lines_in_five_seconds_are_refused_but_not_punished() {
    let server = serve("");
    let [mut one, mut two] = server.pair().await;
    let seen = two.ask(&("say spam\n".repeat(150) + "name done"), "done").await;
    assert_eq!((seen.matches("] spam").count(), seen.matches("Error: ").count()), (5, 145));
    skip_seconds(5).await;
    two.send("say later").await;
    assert_eq!(one.until("later").await.matches("spam").count(), 5);
}

#[tokio::test]
async fn with_no_chat_strangers_see_no_word_of_each_other_and_friends_see_names() {
    let server = serve("--no-chat --menu --view bot");
    let mut ann = server.connect().await;
    let mut bob = server.connect().await;
    ann.ask("name Ann\nplay human", "waiting\r\n").await;
    bob.ask("play human", "turn player=1").await;
    ann.ask("name Anne", "name=Anne\r\n").await;
    assert_eq!(ann.refused("say Ann here").await, "no_chat");
    assert!(!ann.ask("well played", "\r\n").await.contains("say"));
    let resume = format!("name Anna\nresume {}", ann.word_after("token="));
    let mut back = server.connect().await;
    back.ask(&resume, "turn player=1").await;
    bob.ask("games\nview bot", "turn player=1").await;
    assert!(!String::from_utf8_lossy(&bob.received).contains("Ann"));

    back.ask("join den", "waiting room=den").await;
    bob.ask("join den", "name1=Anna").await;
}
