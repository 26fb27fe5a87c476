//! Signals and the console on Windows.

use std::io::{self, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::{ExecutableCommand, terminal};
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};

pub use super::windows_input::read_console;

/// On Windows, `SO_REUSEADDR` would let a second server share a port that is in use, and a restart
/// does not need it.
pub const REUSE_ADDRESS: bool = false;

/// What [`stop_signal`] calls the signal that Ctrl-C sends.
pub const CONTROL_C_SIGNAL: &str = "Ctrl-C";

/// Returns a future that completes with the name of a stop signal. The handlers are installed by
/// this call and not by the first poll, so a signal just after the first output is not fatal.
pub fn stop_signal() -> io::Result<impl Future<Output = &'static str>> {
    let mut interrupt = ctrl_c()?;
    let mut stop = ctrl_break()?;
    let mut close = ctrl_close()?;
    // tokio lets a signal that has no listener end the process, so one of each is kept for good.
    std::mem::forget((ctrl_c()?, ctrl_break()?, ctrl_close()?));
    Ok(async move {
        // Windows ends the process five seconds after its console closes, which cuts any drain short.
        static IS_CLOSING: AtomicBool = AtomicBool::new(false);
        if !IS_CLOSING.load(Relaxed) {
            tokio::select! {
                _ = interrupt.recv() => return CONTROL_C_SIGNAL,
                _ = stop.recv() => return "Ctrl-Break",
                _ = close.recv() => IS_CLOSING.store(true, Relaxed),
            }
        }
        "close"
    })
}

/// Does nothing, because Windows has no such signal.
pub fn catch_file_size_signal() -> io::Result<()> {
    Ok(())
}

/// Whether an error says only that the file system has no such operation.
pub fn is_unsupported(error: &io::Error) -> bool {
    const INVALID_FUNCTION: i32 = 1;
    const NOT_SUPPORTED: i32 = 50;
    matches!(error.raw_os_error(), Some(INVALID_FUNCTION | NOT_SUPPORTED))
}

/// Does nothing, because Windows has no such limit.
pub fn raise_file_limit() {}

/// Returns the limit that a Linux service usually gets, because only memory limits sockets on
/// Windows.
pub fn file_limit() -> u64 {
    1 << 19
}

/// Turns raw mode on or off. Disabling mouse capture restores the whole console mode that enabling
/// it found, so capture goes on first and off last.
pub fn set_raw_mode(is_raw: bool) -> io::Result<()> {
    if is_raw {
        io::stdout().execute(EnableMouseCapture)?;
        terminal::enable_raw_mode()
    } else {
        terminal::disable_raw_mode()?;
        io::stdout().execute(DisableMouseCapture).map(drop)
    }
}

/// Does nothing, because Windows has no job control.
pub fn suspend() {}

pub fn write_at_once(text: &str) {
    let _ = io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush());
}

/// Returns false, because Windows has no job control.
pub fn is_in_background() -> bool {
    false
}

/// Does nothing, because Windows has no job control.
pub fn before_suspending<Guard>(_: fn() -> Guard) -> io::Result<()> {
    Ok(())
}
