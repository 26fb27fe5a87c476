//! Runs the server inside another program, until Ctrl-C.
//!
//! ```sh
//! cargo run --example embed 4000
//! nc localhost 4000
//! ```

use std::error::Error;

use tictactoe::{Config, Level, Opponent, Server};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let port = std::env::args().nth(1).ok_or("usage: embed PORT")?;

    let mut config = Config::default();
    config.bind = Some("127.0.0.1".into());
    config.port = port.parse()?;
    config.opponent = Opponent::ComputerSecond;
    config.level = Level::Medium;

    let server = Server::new(config)?;
    println!("listening on {}", server.address());

    // `run` serves until this future completes, and then says goodbye to everyone.
    let shutdown = async {
        if let Err(error) = tokio::signal::ctrl_c().await {
            eprintln!("cannot wait for Ctrl-C: {error}");
        }
    };
    server.run(shutdown).await?;
    Ok(())
}
