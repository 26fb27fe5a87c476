//! Turns the records of a Windows console into the bytes that a Unix terminal would send.
//!
//! crossterm's own events will not do. They give Ctrl-C as the letter on that key, which depends on
//! the keyboard's layout, and an Alt code as a key's release.

use std::io::{self, Read};

use crossterm::terminal;
use crossterm_winapi::{Console, EventFlags, Handle, InputRecord, MouseEvent, ScreenBuffer};
use tokio::sync::mpsc::Sender;

use super::input::{ConsoleInput, forward_bytes};
use super::write_at_once;

// Virtual key codes, and the bits of a record's control key state.
const VK_BACK: u16 = 0x08;
const VK_MENU: u16 = 0x12;
const VK_LEFT: u16 = 0x25;
const VK_UP: u16 = 0x26;
const VK_RIGHT: u16 = 0x27;
const VK_DOWN: u16 = 0x28;
const EITHER_ALT: u32 = 0b0011;
const EITHER_CTRL: u32 = 0b1100;

/// Starts sending console input to the channel.
pub fn read_console(to: Sender<ConsoleInput>, is_terminal: bool) -> io::Result<()> {
    // Asking whether escape sequences are supported is also what turns them on.
    crossterm::ansi_support::supports_ansi();
    if !is_terminal {
        return forward_bytes(to, |buffer| io::stdin().read(buffer));
    }
    let console = Console::from(Handle::current_in_handle()?);
    let forward = move || {
        let mut translator = Translator::default();
        let mut echoed = 0;
        while let Ok(record) = console.read_single_input_event() {
            let Some(input) = translator.translate(record) else { continue };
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

/// What one record leaves for the next.
#[derive(Default)]
struct Translator {
    /// The first half of a character that takes two units of UTF-16.
    high_surrogate: Option<u16>,
    is_button_down: bool,
}

/// The parts of a key's record that decide what it types.
#[derive(Clone, Copy)]
struct Keystroke {
    is_down: bool,
    code: u16,
    /// The UTF-16 unit that the layout gives it, or 0.
    unit: u16,
    /// Ctrl with Alt is AltGr, which types a character.
    has_alt_alone: bool,
}

impl Translator {
    fn translate(&mut self, record: InputRecord) -> Option<ConsoleInput> {
        let text = match record {
            InputRecord::WindowBufferSizeEvent(_) => return Some(ConsoleInput::Resized),
            InputRecord::KeyEvent(key) => self.key(Keystroke {
                is_down: key.key_down,
                code: key.virtual_key_code,
                unit: key.u_char,
                has_alt_alone: key.control_key_state.has_state(EITHER_ALT)
                    && !key.control_key_state.has_state(EITHER_CTRL),
            })?,
            InputRecord::MouseEvent(mouse) => self.mouse(mouse)?,
            InputRecord::FocusEvent(_) | InputRecord::MenuEvent(_) => return None,
        };
        Some(ConsoleInput::Bytes(text.into_bytes()))
    }

    fn key(&mut self, key: Keystroke) -> Option<String> {
        // An Alt code comes with the release of Alt. Any other key with Alt is a shortcut, and
        // Alt-5 must not play square 5.
        let is_alt_code = key.code == VK_MENU && !key.is_down;
        if !is_alt_code && (!key.is_down || key.has_alt_alone) {
            return None;
        }
        let sequence = match (key.code, key.unit) {
            (VK_BACK, _) => "\x7f",
            (VK_UP, _) => "\x1b[A",
            (VK_DOWN, _) => "\x1b[B",
            (VK_RIGHT, _) => "\x1b[C",
            (VK_LEFT, _) => "\x1b[D",
            (_, 0) => return None,
            (_, unit @ 0xd800..0xdc00) => {
                self.high_surrogate = Some(unit);
                return None;
            }
            (_, unit) => {
                let units: Vec<u16> =
                    self.high_surrogate.take().into_iter().chain([unit]).collect();
                return String::from_utf16(&units).ok();
            }
        };
        Some(sequence.into())
    }

    fn mouse(&mut self, mouse: MouseEvent) -> Option<String> {
        let buttons = mouse.button_state;
        let (button, action) = match mouse.event_flags {
            EventFlags::MouseWheeled => (if buttons.scroll_up() { 64 } else { 65 }, 'M'),
            EventFlags::PressOrRelease | EventFlags::DoubleClick
                if buttons.left_button() != self.is_button_down =>
            {
                self.is_button_down = buttons.left_button();
                (0, if self.is_button_down { 'M' } else { 'm' })
            }
            _ => return None,
        };
        // The record counts rows from the top of the scrollback.
        let window = ScreenBuffer::current().ok()?.info().ok()?.terminal_window();
        let (column, row) =
            (mouse.mouse_position.x - window.left + 1, mouse.mouse_position.y - window.top + 1);
        Some(format!("\x1b[<{button};{column};{row}{action}"))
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

#[test]
fn a_key_is_sent_once_and_as_a_unix_terminal_would() {
    let mut translator = Translator::default();
    let mut key = |is_down, code: u16, unit: u16, has_alt_alone| {
        translator.key(Keystroke { is_down, code, unit, has_alt_alone }).unwrap_or_default()
    };
    let (five, c) = (u16::from(b'5'), u16::from(b'C'));
    assert_eq!(key(true, five, five, false), "5");
    assert_eq!(key(false, five, five, false), "");
    assert_eq!(key(true, five, five, true), "", "Alt-5");
    assert_eq!(key(true, five, 0, false), "", "Ctrl-5");
    assert_eq!(key(true, c, 3, false), "\x03", "Ctrl-C, under any layout");
    assert_eq!(key(true, c, 0x441, false), "\u{441}", "the same key in Russian");
    assert_eq!(key(false, VK_MENU, 0xe9, false), "\u{e9}", "Alt-0233");
    assert_eq!(key(false, VK_MENU, 0, false), "");
    assert_eq!(key(true, 0, 0xd83d, false) + &key(true, 0, 0xde42, false), "\u{1f642}");
    assert_eq!(key(true, VK_UP, 0, false), "\x1b[A");
}
