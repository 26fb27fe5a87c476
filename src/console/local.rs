//! `--local`: the console is the one client of a server with no listener.
//!
//! It speaks telnet over a pipe in memory, so the client's task treats it as it does a socket.

use std::io;
use std::time::Duration;

use tokio::io::{AsyncWriteExt, duplex};

use super::console::{Console, output_failed};
use super::link::Link;
use crate::client::Peer;
use crate::config::Config;
use crate::protocol::Bye;
use crate::server::{Connection, new_shared};

const PIPE_SIZE: usize = 8 * 1024;

/// Plays until the connection closes or `shutdown` completes. An error means that it ended badly.
pub async fn play(config: Config, shutdown: impl Future<Output = ()>) -> io::Result<()> {
    let (mut console, shared) = (Console::open()?, new_shared(config)?);
    let ((writer, input), (mut output, reader)) = (duplex(PIPE_SIZE), duplex(PIPE_SIZE));
    let client = Connection::new(&shared, Peer::Console(console.window()));
    let served = shared.tasks.spawn(async move {
        let (bye, last_bytes) = client.run(input, &mut output).await;
        let _ = output.write_all(&last_bytes).await;
        bye
    });
    let stopped = async {
        shutdown.await;
        // With no server to speak of, a signal is just the player's Ctrl-C.
        shared.close(Bye::Quit).await;
        // The goodbye normally ends the relay first. This is for an output that takes nothing.
        tokio::time::sleep(Duration::from_millis(300)).await;
    };
    let mut link = Link::local(console.window());
    tokio::select! {
        relayed = console.relay(&mut link, reader, writer) => match relayed {
            Ok(()) => verdict(served.await.unwrap_or(Bye::Fault)),
            Err(error) => output_failed(error),
        },
        () = stopped => Ok(()),
    }
}

fn verdict(bye: Bye) -> io::Result<()> {
    match bye {
        Bye::EndOfInputInGame => Err(io::Error::other("input ended in mid-game")),
        _ if bye == Bye::Fault || bye.is_a_limit() => Err(io::Error::other(bye.words())),
        _ => Ok(()),
    }
}
