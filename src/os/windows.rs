//! Signals and the console on Windows.

use std::io::{self, Write};

use crossterm::event::{
    self, DisableMouseCapture, EnableMouseCapture, Event, KeyCode, KeyEvent, KeyEventKind,
    KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use crossterm::{ExecutableCommand, terminal};
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use tokio::sync::mpsc::Sender;

use super::input::{ConsoleInput, forward_bytes};

/// On Windows, `SO_REUSEADDR` would let a second server share a port that is in use, and a restart
/// does not need it.
pub const REUSE_ADDRESS: bool = false;

/// Returns a future that completes with the name of a stop signal. The handlers are installed by
/// this call and not by the first poll, so a signal just after the first output is not fatal.
pub fn stop_signal() -> io::Result<impl Future<Output = &'static str>> {
    let mut interrupt = ctrl_c()?;
    let mut stop = ctrl_break()?;
    let mut close = ctrl_close()?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => "Ctrl-C",
            _ = stop.recv() => "Ctrl-Break",
            _ = close.recv() => "close",
        }
    })
}

/// Does nothing, because Windows has no such signal.
pub fn catch_file_size_signal() -> io::Result<()> {
    Ok(())
}

/// Does nothing, because Windows has no such limit.
pub fn raise_file_limit() {}

/// Returns the limit that a Linux service usually gets, because only memory limits sockets on
/// Windows.
pub fn file_limit() -> u64 {
    1 << 19
}

/// Starts sending console input to the channel. A Windows console reports events, which are
/// translated into the bytes that a Unix terminal would send.
pub fn read_console(to: Sender<ConsoleInput>, is_terminal: bool) -> io::Result<()> {
    // Asking whether escape sequences are supported is also what turns them on.
    crossterm::ansi_support::supports_ansi();
    if !is_terminal {
        return forward_bytes(to);
    }
    let forward = move || {
        let mut echoed = 0;
        while let Ok(event) = event::read() {
            let Some(input) = translate(event) else { continue };
            if let (ConsoleInput::Bytes(bytes), Ok(false)) =
                (&input, terminal::is_raw_mode_enabled())
            {
                echo(bytes, &mut echoed);
            }
            if to.blocking_send(input).is_err() {
                return;
            }
        }
        let _ = to.blocking_send(ConsoleInput::End);
    };
    std::thread::Builder::new().name("stdin".into()).spawn(forward).map(drop)
}

fn translate(event: Event) -> Option<ConsoleInput> {
    let text = match event {
        Event::Resize(..) => return Some(ConsoleInput::Resized),
        Event::Key(KeyEvent { kind: KeyEventKind::Release, .. }) => return None,
        Event::Key(KeyEvent { code, modifiers, .. }) => match code {
            KeyCode::Char(character) => typed(character, modifiers)?.into(),
            KeyCode::Tab => "\t".into(),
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
    Some(ConsoleInput::Bytes(String::into_bytes(text)))
}

/// Returns what a key types. With Ctrl held, crossterm reports the character on the key, in upper
/// case under Shift or Caps Lock, and not the control code.
fn typed(character: char, modifiers: KeyModifiers) -> Option<char> {
    match (modifiers.contains(KeyModifiers::CONTROL), modifiers.contains(KeyModifiers::ALT)) {
        // Both together are AltGr, which types a character.
        (false, false) | (true, true) => Some(character),
        (true, false) if matches!(character, 'a'..='z' | 'A'..='Z' | '[' | '\\') => {
            Some(char::from(character as u8 & 0x1f))
        }
        // Any other is a shortcut, and Ctrl-5 must not play square 5.
        _ => None,
    }
}

/// Echoes a key in line mode, because reading events bypasses the console's own echo. The server
/// edits the line itself, so `echoed` only counts the characters that can be erased.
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

#[test]
fn a_key_is_sent_once_and_as_a_unix_terminal_would() {
    let key = |code, modifiers, kind| {
        translate(Event::Key(KeyEvent::new_with_kind(code, modifiers, kind)))
    };
    let bytes = |text: &str| Some(ConsoleInput::Bytes(text.into()));
    let none = KeyModifiers::NONE;
    let control = KeyModifiers::CONTROL;
    let press = KeyEventKind::Press;
    assert_eq!(key(KeyCode::Char('5'), none, press), bytes("5"));
    assert_eq!(key(KeyCode::Char('5'), none, KeyEventKind::Release), None);
    assert_eq!(key(KeyCode::Char('c'), control, press), bytes("\x03"));
    assert_eq!(key(KeyCode::Char('C'), control, press), bytes("\x03"));
    assert_eq!(key(KeyCode::Char('C'), control | KeyModifiers::SHIFT, press), bytes("\x03"));
    assert_eq!(key(KeyCode::Char('5'), control, press), None);
    assert_eq!(key(KeyCode::Char('5'), KeyModifiers::ALT, press), None);
    assert_eq!(key(KeyCode::Char('@'), control | KeyModifiers::ALT, press), bytes("@"));
    let kind = MouseEventKind::Down(MouseButton::Left);
    let click = MouseEvent { kind, column: 16, row: 7, modifiers: none };
    assert_eq!(translate(Event::Mouse(click)), bytes("\x1b[<0;17;8M"));
}
