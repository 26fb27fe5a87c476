//! Console input, as the code for every system reports it.

use std::io;

use tokio::sync::mpsc::Sender;

/// One thing that the user did at the console. `read_console` sends these over a channel.
#[derive(Debug, PartialEq, Eq)]
pub enum ConsoleInput {
    Bytes(Vec<u8>),
    /// The window has a new size, or has to be drawn again.
    Resized,
    /// The process has been stopped and continued, and a shell may have had the terminal meanwhile.
    #[cfg_attr(windows, expect(dead_code, reason = "Windows has no job control"))]
    Continued,
    /// Standard input has ended.
    End,
}

/// Forwards what `read` takes from standard input to the channel. It reads on a plain thread, because a read by tokio
/// cannot be cancelled and would hold up the exit.
pub fn forward_bytes(
    to: Sender<ConsoleInput>,
    read: fn(&mut [u8]) -> io::Result<usize>,
) -> io::Result<()> {
    let forward = move || {
        let mut chunk = [0; 1024];
        while let Ok(length @ 1..) = read(&mut chunk) {
            if to.blocking_send(ConsoleInput::Bytes(chunk[..length].to_vec())).is_err() {
                break;
            }
        }
        let _ = to.blocking_send(ConsoleInput::End);
    };
    std::thread::Builder::new().name("stdin".into()).spawn(forward).map(drop)
}
