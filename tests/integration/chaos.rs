//! Many clients sending seeded random commands and disconnecting at random.

use std::sync::{Arc, Mutex};

use rand::prelude::*;
use tokio::task::JoinSet;

use crate::reference::documented;
use crate::support::*;

const COMMANDS: &[&str] = &[
    "y",
    "y",
    "y",
    "y",
    "n",
    "resign",
    "board",
    "mark o",
    "hint",
    "review",
    "play",
    "",
    "computer",
    "games",
    "watch",
    "watch",
    "play human",
    "play human",
    "play human",
    "play human 4x3",
    "play computer",
    "play computer advanced second 4x4",
    "play computer advanced 7x7",
    "join",
    "join a",
    "join a",
    "join b 4x3",
    "say hi",
    "mute",
    "name Z",
    "view bot",
    "quit",
];

/// The tokens that anyone has been shown, for anyone to use.
type Tokens = Arc<Mutex<Vec<String>>>;

/// One connection's life. After each line it asks for its name back, so a client that nobody is
/// serving fails.
async fn visit(server: &TestServer, rng: &mut SmallRng, tokens: &Tokens) {
    let events = documented("Events");
    let mut bot = server.connect().await;
    for _ in 0..rng.random_range(1..120) {
        let line = match rng.random_range(0..100) {
            0..75 => rng.random_range(1..=9).to_string(),
            75..78 => format!(
                "resume {}",
                tokens.lock().unwrap().iter().rev().take(12).choose(rng).map_or("x", |t| t)
            ),
            _ => COMMANDS.choose(rng).unwrap().to_string(),
        };
        bot.send(&format!("{line}\nname sync")).await;
        loop {
            let event = bot.line().await;
            assert!(
                events.contains(event.split(' ').next().unwrap()),
                "{event:?} is not documented"
            );
            assert_ne!(event, "bye reason=fault");
            match event.split(' ').next() {
                Some("bye") => return,
                Some("resume") => tokens.lock().unwrap().push(field(&event, "token").into()),
                _ if event == "name name=sync" => break,
                _ => {}
            }
        }
    }
    if rng.random() {
        bot.reset();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_panics_nobody_is_stranded_and_the_lobby_ends_empty() {
    let server = Arc::new(serve("--view bot --grace 1 --think-time 1 --max-per-address 0"));
    let tokens = Tokens::default();
    let mut visitors = JoinSet::new();
    for seed in 0..24 {
        let server = server.clone();
        let tokens = tokens.clone();
        visitors.spawn(async move {
            let mut rng = SmallRng::seed_from_u64(seed);
            for _ in 0..40 {
                visit(&server, &mut rng, &tokens).await;
            }
        });
    }
    visitors.join_all().await;
    assert!(tokens.lock().unwrap().len() > 500, "too few games were started to show anything");
    server.until_empty().await;
}
