//! Signals, the open-file limit and the terminal on Linux and macOS.

use std::io::{self, IsTerminal};

use rustix::process::{
    Resource, Rlimit, Signal, getpgrp, getpid, getrlimit, kill_process, kill_process_group,
    setrlimit,
};
use rustix::termios::tcgetpgrp;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc::Sender;

use super::input::{ConsoleInput, forward_bytes};

/// On Unix, `SO_REUSEADDR` lets a new server listen while the last one's connections are still
/// closing.
pub const REUSE_ADDRESS: bool = true;

/// Returns a future that completes with the name of a stop signal. The handlers are installed by
/// this call and not by the first poll, so a signal just after the first output is not fatal.
pub fn stop_signal() -> io::Result<impl Future<Output = &'static str>> {
    let mut hangup = if is_under_nohup() { None } else { Some(signal(SignalKind::hangup())?) };
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut quit = signal(SignalKind::quit())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            Some(_) = async { hangup.as_mut()?.recv().await } => "SIGHUP",
            _ = interrupt.recv() => "SIGINT",
            _ = quit.recv() => "SIGQUIT",
            _ = terminate.recv() => "SIGTERM",
        }
    })
}

/// Returns whether SIGHUP is being ignored, in which case listening for it would undo `nohup`.
/// Linux reports this in `/proc`. Elsewhere the sign is that `nohup` never leaves the output on a
/// terminal.
fn is_under_nohup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
    // SIGHUP is signal 1, which is the lowest bit of the mask.
    mask.map_or(!io::stdout().is_terminal(), |mask| mask & 1 != 0)
}

/// Has a write beyond `ulimit -f` fail like any other, where by default SIGXFSZ would kill the
/// process. tokio's handler stays in place after its listener is dropped.
pub fn catch_file_size_signal() -> io::Result<()> {
    signal(SignalKind::from_raw(Signal::XFSZ.as_raw())).map(drop)
}

/// macOS reports no hard limit on open files but enforces one, which is at least this.
const OPEN_MAX: u64 = 10_240;

/// Raises the process's open-file limit as far as it goes.
pub fn raise_file_limit() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    let wanted = maximum.unwrap_or(OPEN_MAX).max(file_limit());
    // If the system refuses, the present limit stays.
    let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum });
}

/// How many files and sockets the process may have open.
pub fn file_limit() -> u64 {
    getrlimit(Resource::Nofile).current.unwrap_or(OPEN_MAX)
}

/// Starts sending console input to the channel. A Unix terminal already sends the bytes that the
/// server expects, so they are forwarded unchanged.
pub fn read_console(to: Sender<ConsoleInput>, _is_terminal: bool) -> io::Result<()> {
    let mut resized = signal(SignalKind::window_change())?;
    let mut continued = signal(SignalKind::from_raw(Signal::CONT.as_raw()))?;
    forward_bytes(to.clone())?;
    tokio::spawn(async move {
        loop {
            let input = tokio::select! {
                _ = resized.recv() => ConsoleInput::Resized,
                _ = continued.recv() => ConsoleInput::Continued,
            };
            if to.send(input).await.is_err() {
                return;
            }
        }
    });
    Ok(())
}

pub fn set_raw_mode(is_raw: bool) -> io::Result<()> {
    use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
    if is_raw { enable_raw_mode() } else { disable_raw_mode() }
}

/// Stops this process as Ctrl-Z would outside raw mode, and returns when it is continued.
pub fn suspend() {
    // A terminal signals its whole foreground job, so that a wrapper script stops too.
    let _ = match tcgetpgrp(io::stdin()) {
        Ok(job) if job == getpgrp() => kill_process_group(job, Signal::TSTP),
        _ => kill_process(getpid(), Signal::TSTP),
    };
}

/// Writes straight to standard output. This bypasses `Stdout`, whose lock a stuck or panicking
/// thread may hold.
pub fn write_at_once(text: &str) {
    let _ = rustix::io::write(io::stdout(), text.as_bytes());
}
