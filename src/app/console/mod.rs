//! This process's own standard input and output, whether they are a terminal or pipes.
//!
//! Each public module is one way to run the program. [`connect`] and [`local`] use a [`Console`] to
//! play, and [`organiser`] reports on a tournament.

pub mod connect;
mod dial;
pub mod local;
pub mod organiser;
mod telnet_client;

use std::io::{self, IsTerminal};
use std::panic;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use terminal_size::{Height, Width, terminal_size};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, Stdout};
use tokio::sync::{Mutex, mpsc};
use tokio::time::{Instant, sleep_until, timeout};

use self::telnet_client::TelnetClient;
use crate::os::{self, ConsoleInput};
use crate::protocol::input::{CONTROL_C, CONTROL_D, CONTROL_Z, ESCAPE, Size};
use crate::view::{PREPARE_TERMINAL, RESTORE_TERMINAL};

/// How long Ctrl-C or a stop signal waits for the server's goodbye. It is short, because the user
/// has asked to leave.
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(2);

const SLOW_ROUND_TRIP: Duration = Duration::from_secs(1);

/// Longer than the program takes to exit on a signal.
const TIME_TO_EXIT: Duration = Duration::from_secs(1);

/// Whether the terminal is in raw mode. This is global because there is one terminal, and a panic
/// on any thread must be able to restore it.
static IS_RAW: AtomicBool = AtomicBool::new(false);

/// Held while the full screen draws or sets the terminal's modes. The thread that handles SIGTSTP
/// holds it from restoring the terminal until the process is continued, so that the screen cannot
/// take the terminal back just before the stop.
static TERMINAL: Mutex<()> = Mutex::const_new(());

/// Standard input and output, relayed to and from a server.
///
/// `--connect` and `--local` each open one and keep it until the program ends, so it outlives any
/// one connection. Dropping it restores the terminal.
struct Console {
    /// Whether input and output are both a terminal that can move its cursor.
    is_terminal: bool,
    /// Events from the thread that reads standard input.
    input: mpsc::Receiver<ConsoleInput>,
    input_ended: bool,
    /// Whether the full screen is open, even if the shell has the terminal for now.
    has_screen: bool,
    /// When the terminal last reported the mouse.
    mouse_used: Option<Instant>,
    /// When to stop waiting for the server to answer a Ctrl-C.
    give_up_at: Option<Instant>,
    stdout: Stdout,
    /// `None` if colours are shown.
    color_filter: Option<ColorFilter>,
}

impl Console {
    /// Starts reading standard input, and installs a panic hook that restores the terminal.
    fn open() -> io::Result<Console> {
        // A panic restores the terminal before its message is printed. Otherwise the message would
        // vanish with the alternate screen.
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            restore();
            print(panic);
        }));
        let is_terminal =
            io::stdin().is_terminal() && io::stdout().is_terminal() && !is_dumb_terminal();
        let (sender, input) = mpsc::channel(1);
        let stdout = tokio::io::stdout();
        os::before_suspending(|| {
            let terminal = TERMINAL.blocking_lock();
            restore();
            terminal
        })?;
        os::read_console(sender, is_terminal)?;
        Ok(Console {
            is_terminal,
            input,
            input_ended: false,
            has_screen: false,
            mouse_used: None,
            give_up_at: None,
            stdout,
            color_filter: ColorFilter::from_env(),
        })
    }

    /// Returns the size of the window, or `None` if this is not a terminal.
    fn window(&self) -> Option<Size> {
        let size = terminal_size().map(|(Width(columns), Height(rows))| Size { columns, rows });
        self.is_terminal.then(|| size.unwrap_or_default())
    }

    /// Relays bytes in both directions until the server's end closes or breaks, which is `Ok`. An
    /// error means that the console itself failed.
    async fn relay(
        &mut self,
        telnet: &mut TelnetClient,
        mut reader: impl AsyncRead + Unpin,
        mut writer: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        let mut chunk = [0; 4096];
        let mut is_shut_down = false;
        loop {
            self.show(telnet).await?;
            let is_sending = !telnet.unsent().is_empty();
            if self.input_ended && !is_sending && !is_shut_down {
                is_shut_down = true;
                let _ = writer.shutdown().await;
            }
            // A server stops reading while its replies go unread. Reading and writing therefore run
            // side by side, because finishing a write first could deadlock.
            tokio::select! {
                read = reader.read(&mut chunk) => match read {
                    Ok(0) | Err(_) => return Ok(()),
                    Ok(length) => {
                        self.give_up_at = None;
                        telnet.receive(&chunk[..length]);
                    }
                },
                written = writer.write(telnet.unsent()), if is_sending => {
                    // A failed write only discards the input, as there may be a goodbye to read.
                    let count = written.unwrap_or(telnet.unsent().len());
                    telnet.unsent().drain(..count);
                }
                Some(input) = self.input.recv(), if !is_sending => match input {
                    ConsoleInput::Bytes(bytes) => {
                        if bytes.windows(3).any(|start| matches!(start, [ESCAPE, b'[', b'<' | b'M'])) {
                            self.mouse_used = Some(Instant::now());
                        }
                        if telnet.is_raw() && bytes.contains(&CONTROL_C) {
                            self.await_answer();
                        }
                        if telnet.is_raw() && bytes.contains(&CONTROL_Z) {
                            suspend();
                        }
                        telnet.send(&bytes);
                    }
                    ConsoleInput::Resized => telnet.resize(self.window()),
                    // A shell may have changed any mode, so they are all set afresh.
                    ConsoleInput::Continued => {
                        let _terminal = TERMINAL.lock().await;
                        restore();
                    }
                    ConsoleInput::End => self.input_ended = true,
                },
                // In raw mode Ctrl-C is a byte and not a signal. Without this timeout, a server
                // that never answers it would trap the user.
                () = sleep_until(self.give_up_at.unwrap_or_else(Instant::now)),
                    if self.give_up_at.is_some() => return Ok(()),
            }
        }
    }

    /// Call this as a Ctrl-C is sent. The server may ask before it says goodbye, but it has to answer.
    fn await_answer(&mut self) {
        self.give_up_at.get_or_insert(Instant::now() + GOODBYE_TIMEOUT);
    }

    /// Writes the text that has been received. Raw mode is entered before the text and left after
    /// it, so that all of the full screen is drawn in raw mode.
    async fn show(&mut self, telnet: &mut TelnetClient) -> io::Result<()> {
        // Line mode takes no lock, because a full pipe must not keep Ctrl-Z from stopping it.
        let is_screen = self.has_screen || telnet.is_raw();
        let _terminal = if is_screen { Some(TERMINAL.lock().await) } else { None };
        if self.take_terminal_back().await? {
            telnet.resize(self.window());
        }
        let was_raw = std::mem::replace(&mut self.has_screen, telnet.is_raw());
        if telnet.is_raw() {
            set_raw(true)?;
        }
        let mut text = Vec::new();
        for byte in telnet.take_text() {
            // A raw terminal does not return the carriage by itself.
            if byte == b'\n' && (was_raw || telnet.is_raw()) {
                text.push(b'\r');
            }
            match &mut self.color_filter {
                Some(filter) => filter.feed(byte, &mut text),
                None => text.push(byte),
            }
        }
        if !text.is_empty() {
            self.stdout.write_all(&text).await?;
            self.stdout.flush().await?;
        }
        if was_raw && !telnet.is_raw() {
            self.take_late_reports(telnet).await;
        }
        set_raw(telnet.is_raw())
    }

    /// Call this once the mouse has been turned off. Over a slow link, reports may still be on their
    /// way, and would be typed into the shell. A terminal answers a question only after it has sent
    /// them all, so this asks one and reads up to the answer.
    async fn take_late_reports(&mut self, telnet: &mut TelnetClient) {
        const ASK_STATUS: &str = "\x1b[5n";
        const STATUS: &[u8] = b"\x1b[0n";
        if self.mouse_used.take().is_none_or(|used| used.elapsed() > GOODBYE_TIMEOUT) {
            return;
        }
        os::write_at_once(ASK_STATUS);
        let mut late = Vec::new();
        let _ = timeout(SLOW_ROUND_TRIP, async {
            while !late.windows(STATUS.len()).any(|bytes| bytes == STATUS) && late.len() < 4096 {
                match self.input.recv().await {
                    Some(ConsoleInput::Bytes(bytes)) => late.extend(bytes),
                    Some(ConsoleInput::Resized | ConsoleInput::Continued) => {}
                    Some(ConsoleInput::End) | None => return self.input_ended = true,
                }
            }
        })
        .await;
        // The server drops the reports and the answer, and takes any keys that came between them.
        telnet.send(&late);
    }

    /// Takes the terminal again, if the full screen has given it to the shell. Returns whether it
    /// had, in which case the screen has to be drawn afresh. Call this with [`TERMINAL`] locked.
    async fn take_terminal_back(&mut self) -> io::Result<bool> {
        if !self.has_screen || IS_RAW.load(SeqCst) {
            return Ok(false);
        }
        if os::is_in_background() {
            // `kill %1` continues a job so that it can exit, and it does so in this time. After
            // `bg`, the next line stops the process again, before it has written anything.
            tokio::time::sleep(TIME_TO_EXIT).await;
        }
        os::set_raw_mode(false)?;
        set_raw(true)?;
        os::write_at_once(PREPARE_TERMINAL);
        Ok(true)
    }

    /// Shows a message from the client itself: across the top of the full screen, or else on
    /// standard error.
    fn notify(&self, text: &str) {
        if IS_RAW.load(SeqCst) {
            os::write_at_once(&format!("\x1b7\x1b[1;1H\x1b[0m\x1b[K {text}\x1b8"));
        } else {
            let _ = io::Write::write_all(&mut io::stderr(), format!("\n{text}\n").as_bytes());
        }
    }

    /// Waits for Ctrl-C or Ctrl-D on the full screen. Other keys are dropped, because they were
    /// meant for a picture that may be out of date. In line mode, or on a pipe, this never
    /// completes and leaves the input for later.
    async fn interrupted(&mut self) {
        while self.has_screen {
            let terminal = TERMINAL.lock().await;
            if self.take_terminal_back().await.is_err() {
                break;
            }
            drop(terminal);
            let Some(input) = self.input.recv().await else { break };
            match input {
                ConsoleInput::Bytes(bytes)
                    if bytes.contains(&CONTROL_C) || bytes.contains(&CONTROL_D) =>
                {
                    return;
                }
                ConsoleInput::Bytes(bytes) if bytes.contains(&CONTROL_Z) => suspend(),
                ConsoleInput::End => return,
                _ => {}
            }
        }
        std::future::pending().await
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        restore();
    }
}

fn set_raw(is_raw: bool) -> io::Result<()> {
    if IS_RAW.swap(is_raw, SeqCst) == is_raw { Ok(()) } else { os::set_raw_mode(is_raw) }
}

/// Leaves the full screen and raw mode, if the server has not already done so.
fn restore() {
    if IS_RAW.swap(false, SeqCst) {
        os::write_at_once(RESTORE_TERMINAL);
        // In the background the modes are the shell's, and changing them would stop the process.
        if !os::is_in_background() {
            let _ = os::set_raw_mode(false);
        }
    }
}

/// Gives the terminal back to the shell, and stops until the process is continued.
fn suspend() {
    restore();
    os::suspend();
}

/// Turns a failure to write the output into the program's result. A reader that has gone, such as
/// `head`, is not an error.
pub fn ignore_broken_pipe(error: io::Error) -> io::Result<()> {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(io::Error::other(format!("cannot write the output: {error}"))),
    }
}

/// The most bytes of one escape sequence that are held back. This is far longer than any sequence
/// that a view writes.
const MAX_SEQUENCE: usize = 64;

/// Removes colours from the output, for a user who wants none.
#[derive(Default)]
struct ColorFilter {
    /// The escape sequence in progress, which is held back until its last byte shows what it does.
    sequence: Vec<u8>,
}

impl ColorFilter {
    fn from_env() -> Option<ColorFilter> {
        wants_no_color().then(ColorFilter::default)
    }

    /// Appends `byte` to `out`, unless it is part of an escape sequence that sets a style.
    fn feed(&mut self, byte: u8, out: &mut Vec<u8>) {
        if byte != ESCAPE && self.sequence.is_empty() {
            out.push(byte);
            return;
        }
        self.sequence.push(byte);
        if byte == b'm' {
            self.sequence.clear();
        } else if byte.is_ascii_alphabetic() || self.sequence.len() == MAX_SEQUENCE {
            out.append(&mut self.sequence);
        }
    }
}

/// Whether `NO_COLOR` is set, as no-color.org specifies, or the terminal cannot show colours.
pub fn wants_no_color() -> bool {
    std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) || is_dumb_terminal()
}

fn is_dumb_terminal() -> bool {
    std::env::var_os("TERM").is_some_and(|term| term == "dumb")
}
