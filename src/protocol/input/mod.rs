//! Turns a client's bytes into lines, keys and telnet requests.
//!
//! The decoder takes one byte at a time, so it cannot matter how they were split across reads.

mod escape;
pub mod telnet;
#[cfg(test)]
mod tests;

use super::{Bye, MAX_LINE, Refusal};
pub use escape::{ESCAPE, Key};
use escape::{Escape, Progress};
pub use telnet::{Size, TIMING_MARK, Verb};
use telnet::{Telnet, Token};

/// This much without a line end is not typing.
const MAX_UNENDED: u32 = 64 * 1024;

pub const CONTROL_C: u8 = 0x03;
pub const CONTROL_D: u8 = 0x04;

#[derive(Debug, PartialEq, Eq)]
pub enum Decoded {
    Line(String),
    /// A line that cannot be read.
    Unreadable(Refusal),
    /// A line end that cut an escape sequence short, with nothing else on the line.
    Noise,
    Key(Key),
    Option(Verb, u8),
    Window(Size),
    /// Telnet's Ctrl-C, which is usually followed by a request for a timing mark.
    Interrupt,
    /// Telnet asks whether the server is still there.
    AreYouThere,
    /// Ctrl-D.
    End,
    /// Nothing more is worth reading.
    Stop(Bye),
}

#[derive(Default)]
pub struct Decoder {
    telnet: Telnet,
    escape: Option<Box<Escape>>,
    line: Vec<u8>,
    overflowed: bool,
    /// Something in the line may have been an escape sequence, or part of a position.
    is_doubtful: bool,
    /// Whether each key arrives as it is pressed, and the line is echoed as it stands here.
    takes_keys: bool,
    after_cr: bool,
    past_first_line: bool,
    unended: u32,
}

impl Decoder {
    /// The console gets no stray HTTP.
    pub fn for_console() -> Decoder {
        Decoder { past_first_line: true, ..Decoder::default() }
    }

    pub fn feed(&mut self, byte: u8) -> Option<Decoded> {
        self.unended = self.unended.saturating_add(1);
        let input = self.telnet.feed(byte).and_then(|token| self.token(token));
        if self.unended >= MAX_UNENDED { Some(Decoded::Stop(Bye::Endless)) } else { input }
    }

    /// At the end of input: the last line, if it had no line end.
    pub fn finish(&mut self) -> Option<Decoded> {
        (!self.line.is_empty()).then(|| self.end_line())
    }

    pub fn is_in_escape_sequence(&self) -> bool {
        self.escape.is_some()
    }

    /// Takes an unfinished sequence to have been the Esc key, which clears the line. Only a pause
    /// tells them apart.
    pub fn take_as_escape_key(&mut self) -> Option<Decoded> {
        self.escape.take()?;
        self.erase_line();
        Some(Decoded::Key(Key::Escape))
    }

    /// The line so far, for a view that has to echo it.
    pub fn typed(&self) -> &[u8] {
        &self.line
    }

    pub fn take_keys(&mut self, takes_keys: bool) {
        self.takes_keys = takes_keys;
    }

    fn token(&mut self, token: Token) -> Option<Decoded> {
        match token {
            Token::Data(byte) => return self.data(byte),
            Token::Stray(byte) => {
                self.push(telnet::IAC);
                return self.data(byte);
            }
            Token::Option(verb, option) => return Some(Decoded::Option(verb, option)),
            Token::Window(size) => return Some(Decoded::Window(size)),
            Token::Interrupt => return Some(Decoded::Interrupt),
            Token::AreYouThere => return Some(Decoded::AreYouThere),
            Token::EndOfFile => return Some(Decoded::End),
            Token::EraseCharacter => self.erase_character(),
            Token::EraseLine => self.erase_line(),
            Token::Subnegotiation => {}
        }
        None
    }

    fn data(&mut self, byte: u8) -> Option<Decoded> {
        if std::mem::replace(&mut self.after_cr, byte == b'\r') && matches!(byte, b'\n' | 0) {
            return None;
        }
        match self.escape.take() {
            Some(escape) => self.escaped(escape, byte),
            None => self.plain(byte),
        }
    }

    fn escaped(&mut self, mut escape: Box<Escape>, byte: u8) -> Option<Decoded> {
        let is_alone = escape.is_alone_before(byte);
        if is_alone && self.takes_keys {
            self.erase_line();
        }
        self.is_doubtful |= escape.loses_text_at(byte);
        if byte == ESCAPE {
            self.escape = Some(Box::new(escape.successor()));
            return None;
        } else if escape.is_cut_short_by(byte) {
            if matches!(byte, b'\r' | b'\n') && self.line.is_empty() {
                self.end_line();
                return Some(Decoded::Noise);
            }
            return self.plain(byte);
        } else if is_alone && self.takes_keys {
            return self.plain(byte).or(Some(Decoded::Key(Key::Escape)));
        } else if is_alone {
            // It may be Esc and then a move, or Alt and a key. Only a digit that starts the line is
            // sure.
            self.is_doubtful |= !(byte.is_ascii_digit() && self.line.is_empty());
            return (byte.is_ascii_digit() || !byte.is_ascii()).then(|| self.plain(byte))?;
        }
        match escape.feed(byte) {
            Progress::Unfinished => self.escape = Some(escape),
            Progress::Finished(key) => {
                // For the flood limit it is as a line end: a player with a mouse may never press
                // Enter.
                self.unended *= u32::from(!self.takes_keys);
                return key.map(Decoded::Key);
            }
            Progress::Keypad(byte) => return self.plain(byte),
            Progress::Doubtful => self.is_doubtful = true,
            Progress::NotPartOfIt => return self.plain(byte),
        }
        None
    }

    fn plain(&mut self, byte: u8) -> Option<Decoded> {
        match byte {
            b'\r' | b'\n' => return Some(self.end_line()),
            // A TLS handshake opens with 16 03.
            CONTROL_C if !self.past_first_line && self.line == [0x16] => {
                return Some(Decoded::Stop(Bye::WrongProtocol));
            }
            CONTROL_C => return Some(Decoded::Stop(Bye::Quit)),
            CONTROL_D => return Some(Decoded::End),
            0x0c | 0x1a | 0x1c => return Some(Decoded::Key(Key::Redraw)),
            0x08 | 0x7f => self.erase_character(),
            0x15 => self.erase_line(),
            ESCAPE => self.escape = Some(Box::new(Escape::new())),
            _ => self.push(byte),
        }
        None
    }

    fn push(&mut self, byte: u8) {
        if self.line.len() < MAX_LINE {
            self.line.push(byte);
        } else {
            self.overflowed = true;
        }
    }

    fn erase_character(&mut self) {
        let end = self.line.len();
        let start = (end.saturating_sub(4)..end)
            .rfind(|&start| str::from_utf8(&self.line[start..]).is_ok());
        self.line.truncate(start.unwrap_or(end.saturating_sub(1)));
        if self.line.is_empty() {
            self.erase_line();
        }
    }

    fn erase_line(&mut self) {
        self.line.clear();
        (self.overflowed, self.is_doubtful) = (false, false);
    }

    fn end_line(&mut self) -> Decoded {
        let line = std::mem::take(&mut self.line);
        let may_be_a_move = line.trim_ascii_end().last().is_some_and(u8::is_ascii_digit);
        let is_doubtful = std::mem::take(&mut self.is_doubtful) && may_be_a_move;
        self.unended = 0;
        if !std::mem::replace(&mut self.past_first_line, true) && is_another_protocol(&line) {
            Decoded::Stop(Bye::WrongProtocol)
        } else if std::mem::take(&mut self.overflowed) {
            Decoded::Unreadable(Refusal::TooLong)
        } else if is_doubtful {
            Decoded::Unreadable(Refusal::Escaped)
        } else {
            String::from_utf8(line).map_or(Decoded::Unreadable(Refusal::NotUtf8), Decoded::Line)
        }
    }
}

fn is_another_protocol(first_line: &[u8]) -> bool {
    const OPENINGS: [&str; 11] = [
        "SSH-", "GET ", "HEAD ", "POST ", "PUT ", "DELETE ", "CONNECT ", "OPTIONS ", "TRACE ",
        "PATCH ", "PRI ",
    ];
    // Someone shouting GET HELP has no path or version to show.
    OPENINGS.iter().any(|opening| first_line.starts_with(opening.as_bytes()))
        && first_line.iter().any(|byte| b"/.".contains(byte))
}
