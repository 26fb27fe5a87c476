//! A bot on tokio. It plays three games at random, against whoever it is paired with.
//!
//! ```sh
//! cargo run --example bot localhost:4000 ann
//! ```
//!
//! It uses nothing from this crate: `protocol.md` has all that it needs to know.

use std::collections::HashMap;
use std::error::Error;

use rand::seq::IteratorRandom;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

const GAMES: u32 = 3;
/// The codes with which a name or a key is refused. No game would follow.
const NAME_ERRORS: [&str; 3] = ["not_listed", "in_tournament", "bad_name"];

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let address = std::env::args().nth(1).ok_or("usage: bot HOST:PORT [NAME]")?;
    let (reader, mut writer) = TcpStream::connect(address).await?.into_split();
    let mut lines = BufReader::new(reader).lines();

    // The server greets a person. What a program needs comes after the line `protocol 1`.
    writer.write_all(b"view bot\n").await?;
    if let Some(name) = std::env::args().nth(2) {
        writer.write_all(format!("name {name}\n").as_bytes()).await?;
    }
    while lines.next_line().await?.is_some_and(|line| line != "protocol 1") {}

    let mut bot = Bot::default();
    while let Some(line) = lines.next_line().await? {
        if let Some(error) = line.strip_prefix("error code=") {
            eprintln!("{line}");
            if NAME_ERRORS.iter().any(|code| error.starts_with(code)) {
                break;
            }
        }
        if let Some(answer) = bot.answer(&line) {
            writer.write_all(format!("{answer}\n").as_bytes()).await?;
        }
    }
    if bot.games == 0 { Err("no game was played".into()) } else { Ok(()) }
}

/// What the bot remembers from one event to the next. It does no I/O.
#[derive(Default)]
struct Bot {
    /// Its player number in this game.
    me: String,
    games: u32,
}

impl Bot {
    /// Takes one event, such as `turn player=2 board=....X....`, and returns any line to send.
    fn answer(&mut self, event: &str) -> Option<String> {
        let (word, rest) = event.split_once(' ').unwrap_or((event, ""));
        let fields: HashMap<&str, &str> =
            rest.split(' ').filter_map(|field| field.split_once('=')).collect();
        match word {
            "menu" | "idle" => return Some("play human".into()),
            "start" => self.me = fields["you"].into(),
            "turn" if fields["player"] == self.me => {
                let free = fields["board"].match_indices('.').map(|(index, _)| index + 1);
                return Some(free.choose(&mut rand::rng())?.to_string());
            }
            "end" if self.me != "none" && fields["reason"] != "abandoned" => {
                self.games += 1;
                println!("{}", self.result(fields["winner"]));
            }
            "rematch" => return Some(if self.games < GAMES { "y" } else { "n" }.into()),
            _ => {}
        }
        None
    }

    fn result(&self, winner: &str) -> &'static str {
        match winner {
            "none" => "drew",
            _ if winner == self.me => "won",
            _ => "lost",
        }
    }
}
