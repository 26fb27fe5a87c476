//! `--local`: the console is the one client of a server with no listener.
//!
//! It speaks telnet over a pipe in memory, so the client's task treats it as it does a socket.

use std::io;
use std::time::Duration;

use tokio::io::{AsyncWriteExt, duplex};

use super::telnet_client::TelnetClient;
use super::{Console, ignore_broken_pipe};
use crate::config::Config;
use crate::link::Peer;
use crate::protocol::Bye;
use crate::server::{Connection, Shared};

/// The capacity of the pipe in each direction. A writer waits when it is full, as on a socket.
const PIPE_SIZE: usize = 8 * 1024;
/// How long a stop signal waits for the goodbye to be shown. The goodbye normally ends the relay
/// first, so this matters only if standard output is stuck.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(300);

/// Plays until the connection closes or `shutdown` completes. An error means that it ended badly.
pub async fn run(config: Config, shutdown: impl Future) -> io::Result<()> {
    let mut console = Console::open()?;
    let shared = Shared::new(config)?;
    let (writer, input) = duplex(PIPE_SIZE);
    let (mut output, reader) = duplex(PIPE_SIZE);
    let connection = Connection::open(shared.clone(), Peer::Console(console.window()));
    let server = shared.clone();
    let served = shared.tasks.spawn(async move {
        let share = server.competitors.join();
        let (bye, last_bytes) = connection.run(server, &share, input, &mut output).await;
        let _ = output.write_all(&last_bytes).await;
        bye
    });
    let stopped = async {
        shutdown.await;
        // The player is the only client, so a signal means the same as their Ctrl-C.
        shared.close(Bye::Quit).await;
        tokio::time::sleep(SHUTDOWN_TIMEOUT).await;
    };
    let mut telnet = TelnetClient::local(console.window());
    tokio::select! {
        relayed = console.relay(&mut telnet, reader, writer) => match relayed {
            Ok(()) => exit_result(served.await.unwrap_or(Bye::Fault)),
            Err(error) => ignore_broken_pipe(error),
        },
        () = stopped => Ok(()),
    }
}

/// Turns the reason that the connection closed into the program's result.
fn exit_result(bye: Bye) -> io::Result<()> {
    match bye {
        Bye::EndOfInputInGame => Err(io::Error::other("input ended in mid-game")),
        _ if bye == Bye::Fault || bye.is_a_limit() => Err(io::Error::other(bye.words())),
        _ => Ok(()),
    }
}
