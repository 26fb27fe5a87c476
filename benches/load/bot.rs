//! A tournament's entrant that answers at once.

use std::net::SocketAddr;

use rand::prelude::*;

use crate::players::connect_from;
use crate::support::{field, free_squares};

/// Plays at random until the server says goodbye. `observe` gets each line, and the bot's player number.
pub async fn play(address: SocketAddr, seed: u64, mut observe: impl FnMut(&str, &str)) {
    let mut client = connect_from(1, address).await;
    client.send(&format!("name b{seed}")).await;
    let mut rng = SmallRng::seed_from_u64(seed);
    let mut me = String::new();
    loop {
        client.received.clear();
        let line = client.line().await;
        match line.split(' ').next() {
            Some("bye") => return,
            Some("start") => me = field(&line, "you").into(),
            Some("turn") if field(&line, "player") == me => {
                client.send(&free_squares(&line).choose(&mut rng).unwrap().to_string()).await
            }
            _ => observe(&line, &me),
        }
    }
}
