//! `--local`: runs one connection over standard input and output, at the same tables as a socket.

use std::io::{self, Read};
use std::{panic, thread};

use tokio::io::{AsyncWriteExt, DuplexStream, WriteHalf};
use tokio::runtime::Handle;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;

use crate::connection::{Console, Link, Terminal};
use crate::protocol::Bye;
use crate::settings::Settings;
use crate::table::Hall;

const PIPE_SIZE: usize = 8 * 1024;

/// Plays until the connection closes or `shutdown` completes. An error means that it ended badly.
pub async fn play(settings: Settings, shutdown: impl Future<Output = ()>) -> io::Result<()> {
    let terminal = Terminal::open();
    let resized = signal(SignalKind::window_change())?;
    if let Some(terminal) = terminal.clone() {
        // Before the message is printed, or it would vanish with the alternate screen.
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            terminal.rescue();
            print(panic);
        }));
    }

    let (pipe, near_end) = tokio::io::duplex(PIPE_SIZE);
    let (mut from_table, to_table) = tokio::io::split(near_end);
    let (closed, bye) = oneshot::channel();
    let hall = Hall::open(settings)?;
    hall.welcome(Link::Console(Box::new(Console {
        pipe,
        terminal: terminal.clone().map(|t| (t, resized)),
        closed,
    })));
    forward_standard_input(to_table)?;

    let mut stdout = tokio::io::stdout();
    let stopped = async {
        shutdown.await;
        hall.close().await;
        // The goodbye normally ends the copying first. This is for an output that takes nothing.
        tokio::time::sleep(std::time::Duration::from_millis(300)).await;
    };
    let copied = tokio::select! {
        copied = tokio::io::copy(&mut from_table, &mut stdout) => Some(copied),
        () = stopped => None,
    };
    terminal.inspect(Terminal::rescue);
    match copied {
        None => Ok(()),
        Some(Err(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        Some(Err(error)) => Err(io::Error::other(format!("cannot write the output: {error}"))),
        Some(Ok(_)) => verdict(bye.await.unwrap_or(Bye::Fault)),
    }
}

/// On a plain thread, because a read by tokio cannot be cancelled and would hold up the exit.
fn forward_standard_input(mut to_table: WriteHalf<DuplexStream>) -> io::Result<()> {
    let runtime = Handle::current();
    thread::Builder::new().name("stdin".into()).spawn(move || {
        let mut chunk = [0; 1024];
        while let Ok(length @ 1..) = io::stdin().read(&mut chunk)
            && runtime.block_on(to_table.write_all(&chunk[..length])).is_ok()
        {}
        let _ = runtime.block_on(to_table.shutdown());
    })?;
    Ok(())
}

fn verdict(bye: Bye) -> io::Result<()> {
    match bye {
        Bye::EndOfInputInGame => Err(io::Error::other("input ended in mid-game")),
        _ if bye == Bye::Fault || bye.is_a_limit() => Err(io::Error::other(bye.words())),
        _ => Ok(()),
    }
}
