//! All that differs between Linux, macOS and Windows.

use std::io;
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};
pub use system::*;
use tokio::net::TcpStream;
use tokio::sync::mpsc::Sender;

/// What a user does at the console.
#[derive(Debug, PartialEq, Eq)]
pub enum Typed {
    Bytes(Vec<u8>),
    /// The window has a new size, or has to be drawn again.
    Resized,
    /// The process has been stopped and continued, and a shell may have had the terminal meanwhile.
    #[cfg_attr(windows, expect(dead_code, reason = "Windows has no job control"))]
    Continued,
    End,
}

/// Sends standard input on from a plain thread, because a read by tokio cannot be cancelled and
/// would hold up the exit.
fn forward_bytes(to: Sender<Typed>) -> io::Result<()> {
    let forward = move || {
        let mut chunk = [0; 1024];
        while let Ok(length @ 1..) = io::Read::read(&mut io::stdin(), &mut chunk)
            && to.blocking_send(Typed::Bytes(chunk[..length].to_vec())).is_ok()
        {}
        let _ = to.blocking_send(Typed::End);
    };
    std::thread::Builder::new().name("stdin".into()).spawn(forward).map(drop)
}

/// Waits for a stop signal that comes after this is first polled.
pub async fn another_stop_signal() {
    match stop_signal() {
        Ok(signal) => signal.await,
        Err(_) => std::future::pending().await,
    }
}

/// Has probes find a peer that has vanished, which also keeps routers from forgetting a slow game.
/// Whatever the system refuses is done without.
pub fn watch_peer(socket: &SockRef) {
    let probes = TcpKeepalive::new().with_time(Duration::from_secs(25));
    let probes = probes.with_interval(Duration::from_secs(5));
    // Windows makes ten probes, and older versions refuse to be told otherwise.
    #[cfg(unix)]
    let probes = probes.with_retries(3);
    let _ = socket.set_tcp_keepalive(&probes);
    // No probe is sent while data is unanswered. Data sent just before the probes give up starts
    // the count again, so the worst case is twice this.
    #[cfg(target_os = "linux")]
    let _ = socket.set_tcp_user_timeout(Some(Duration::from_secs(40)));
}

/// Waits until the kernel has sent all that was written, as a reset would discard the rest. Says
/// whether that is known.
#[cfg(target_os = "linux")]
pub async fn all_sent(stream: &TcpStream) -> io::Result<bool> {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    // With this mark, the socket is writable only when nothing is unsent.
    if SockRef::from(stream).set_tcp_notsent_lowat(1).is_err() {
        return Ok(false);
    }
    let writable =
        || match poll(&mut [PollFd::new(stream, PollFlags::OUT)], Some(&Timespec::default()))? {
            0 => Err(io::ErrorKind::WouldBlock.into()),
            _ => Ok(true),
        };
    stream.async_io(tokio::io::Interest::WRITABLE, writable).await
}

/// Other systems cannot be asked.
#[cfg(not(target_os = "linux"))]
pub async fn all_sent(_: &TcpStream) -> io::Result<bool> {
    Ok(false)
}

/// Lets other threads interrupt this one at once. Only Linux gives each a priority of its own.
pub fn lower_thread_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}

#[cfg(unix)]
mod system {
    use std::io::{self, IsTerminal};

    use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
    use tokio::signal::unix::{SignalKind, signal};
    use tokio::sync::mpsc::Sender;

    use super::Typed;

    /// Here it lets a new server listen while the last one's connections are still closing.
    pub const REUSE_ADDRESS: bool = true;

    /// Listens from the call on, so that a signal right after the first line is not fatal.
    pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
        let mut hangup = (!is_under_nohup()).then(|| signal(SignalKind::hangup())).transpose()?;
        let (mut interrupt, mut quit) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::quit())?);
        let mut terminate = signal(SignalKind::terminate())?;
        Ok(async move {
            tokio::select! {
                Some(_) = async { hangup.as_mut()?.recv().await } => {}
                _ = interrupt.recv() => {}
                _ = quit.recv() => {}
                _ = terminate.recv() => {}
            }
        })
    }

    /// Listening for SIGHUP would undo `nohup`. Linux says whether it is ignored. Elsewhere the
    /// sign is that `nohup` never leaves the output on a terminal.
    fn is_under_nohup() -> bool {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        let mask = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
        mask.map_or(!io::stdout().is_terminal(), |mask| mask & 1 != 0)
    }

    /// Raises the open-file limit as far as it goes, and gives it.
    pub fn raise_file_limit() -> u64 {
        /// macOS reports no hard limit, and has one all the same. This is the least that it is.
        const OPEN_MAX: u64 = 10_240;
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        let wanted = maximum.unwrap_or(OPEN_MAX).max(current.unwrap_or(0));
        // If the system will not have it, the limit that there is will do.
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum });
        getrlimit(Resource::Nofile).current.unwrap_or(wanted)
    }

    /// A terminal here sends the very bytes that the server reads.
    pub fn read_console(to: Sender<Typed>, _is_terminal: bool) -> io::Result<()> {
        let mut resized = signal(SignalKind::window_change())?;
        let mut continued = signal(SignalKind::from_raw(Signal::CONT.as_raw()))?;
        super::forward_bytes(to.clone())?;
        tokio::spawn(async move {
            loop {
                let typed = tokio::select! {
                    _ = resized.recv() => Typed::Resized,
                    _ = continued.recv() => Typed::Continued,
                };
                let Ok(()) = to.send(typed).await else { return };
            }
        });
        Ok(())
    }

    pub fn set_raw_mode(is_raw: bool) -> io::Result<()> {
        use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
        if is_raw { enable_raw_mode() } else { disable_raw_mode() }
    }

    /// Not through `Stdout`, whose lock a stuck or panicking thread may hold.
    pub fn write_at_once(text: &str) {
        let _ = rustix::io::write(io::stdout(), text.as_bytes());
    }
}

#[cfg(windows)]
mod system {
    use std::io::{self, Write};

    use crossterm::event::{
        self, DisableMouseCapture, EnableMouseCapture, Event, KeyCode, KeyEvent, KeyEventKind,
        KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
    };
    use crossterm::{ExecutableCommand, terminal};
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
    use tokio::sync::mpsc::Sender;

    use super::Typed;

    /// Here it would let a second server share a port that is in use, and a restart does not need
    /// it.
    pub const REUSE_ADDRESS: bool = false;

    /// Listens from the call on, so that a signal right after the first line is not fatal.
    pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
        let (mut interrupt, mut stop, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
        Ok(async move {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = stop.recv() => {}
                _ = close.recv() => {}
            }
        })
    }

    /// Only memory limits sockets here, so this is what a Linux service usually gets.
    pub fn raise_file_limit() -> u64 {
        1 << 19
    }

    /// A console here gives events, which are turned into the bytes that a Unix terminal would
    /// send.
    pub fn read_console(to: Sender<Typed>, is_terminal: bool) -> io::Result<()> {
        // Asking is also what turns escape sequences on.
        crossterm::ansi_support::supports_ansi();
        if !is_terminal {
            return super::forward_bytes(to);
        }
        let forward = move || {
            let mut echoed = 0;
            while let Ok(event) = event::read() {
                let Some(typed) = translate(event) else { continue };
                if let (Typed::Bytes(bytes), Ok(false)) = (&typed, terminal::is_raw_mode_enabled())
                {
                    echo(bytes, &mut echoed);
                }
                let Ok(()) = to.blocking_send(typed) else { return };
            }
            let _ = to.blocking_send(Typed::End);
        };
        std::thread::Builder::new().name("stdin".into()).spawn(forward).map(drop)
    }

    fn translate(event: Event) -> Option<Typed> {
        let text = match event {
            Event::Resize(..) => return Some(Typed::Resized),
            Event::Key(KeyEvent { kind: KeyEventKind::Release, .. }) => return None,
            Event::Key(KeyEvent { code, modifiers, .. }) => match code {
                // With Alt as well it is AltGr, which types a character.
                KeyCode::Char(letter @ 'a'..='z') if modifiers == KeyModifiers::CONTROL => {
                    char::from(letter as u8 & 0x1f).into()
                }
                KeyCode::Char(character) => character.into(),
                KeyCode::Enter => "\r".into(),
                KeyCode::Backspace => "\x7f".into(),
                KeyCode::Esc => "\x1b".into(),
                KeyCode::Up => "\x1b[A".into(),
                KeyCode::Down => "\x1b[B".into(),
                KeyCode::Right => "\x1b[C".into(),
                KeyCode::Left => "\x1b[D".into(),
                _ => return None,
            },
            Event::Mouse(MouseEvent { kind, column, row, .. }) => {
                let button = match kind {
                    MouseEventKind::Down(MouseButton::Left) => 0,
                    MouseEventKind::ScrollUp => 64,
                    MouseEventKind::ScrollDown => 65,
                    _ => return None,
                };
                format!("\x1b[<{button};{};{}M", u32::from(column) + 1, u32::from(row) + 1)
            }
            _ => return None,
        };
        Some(Typed::Bytes(String::into_bytes(text)))
    }

    /// Reading events bypasses the console's own echo. The server does the editing.
    fn echo(key: &[u8], echoed: &mut usize) {
        let (text, count) = match key {
            b"\r" => ("\r\n".into(), 0),
            b"\x7f" if *echoed > 0 => ("\x08 \x08".into(), *echoed - 1),
            b"\x1b" | b"\x15" => ("\x08 \x08".repeat(*echoed), 0),
            [first, ..] if !first.is_ascii_control() => {
                (String::from_utf8_lossy(key).into(), *echoed + 1)
            }
            _ => return,
        };
        *echoed = count;
        write_at_once(&text);
    }

    /// Mouse capture puts back the whole mode that it found, so it goes on first and off last.
    pub fn set_raw_mode(is_raw: bool) -> io::Result<()> {
        if is_raw {
            io::stdout().execute(EnableMouseCapture)?;
            terminal::enable_raw_mode()
        } else {
            terminal::disable_raw_mode()?;
            io::stdout().execute(DisableMouseCapture).map(drop)
        }
    }

    pub fn write_at_once(text: &str) {
        let _ = io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush());
    }

    #[test]
    fn a_key_is_sent_once_and_as_a_unix_terminal_would() {
        let key = |code, modifiers, kind| {
            translate(Event::Key(KeyEvent::new_with_kind(code, modifiers, kind)))
        };
        let bytes = |text: &str| Some(Typed::Bytes(text.into()));
        let (none, control, press) =
            (KeyModifiers::NONE, KeyModifiers::CONTROL, KeyEventKind::Press);
        assert_eq!(key(KeyCode::Char('5'), none, press), bytes("5"));
        assert_eq!(key(KeyCode::Char('5'), none, KeyEventKind::Release), None);
        assert_eq!(key(KeyCode::Char('c'), control, press), bytes("\x03"));
        assert_eq!(key(KeyCode::Char('@'), control | KeyModifiers::ALT, press), bytes("@"));
        let kind = MouseEventKind::Down(MouseButton::Left);
        let click = MouseEvent { kind, column: 16, row: 7, modifiers: none };
        assert_eq!(translate(Event::Mouse(click)), bytes("\x1b[<0;17;8M"));
    }
}
