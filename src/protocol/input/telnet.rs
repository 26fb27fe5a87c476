//! Separates telnet's commands from the text around them (RFC 854), a byte at a time.

/// "Interpret as command": the byte that starts every telnet command.
pub const IAC: u8 = 255;
/// Starts a subnegotiation, which carries an option's data.
const SB: u8 = 250;
pub const GO_AHEAD: u8 = 249;
const ERASE_LINE: u8 = 248;
const ERASE_CHARACTER: u8 = 247;
const ARE_YOU_THERE: u8 = 246;
const INTERRUPT: u8 = 244;
/// Ends a subnegotiation.
const SE: u8 = 240;
const END_OF_FILE: u8 = 236;

pub const ECHO: u8 = 1;
pub const SUPPRESS_GO_AHEAD: u8 = 3;
pub const TIMING_MARK: u8 = 6;
/// Negotiate About Window Size, RFC 1073.
pub const NAWS: u8 = 31;
/// This server's own option, from the unassigned numbers. A client that asks for it is sent the
/// ticket that resumes its seat.
pub const SEAT: u8 = 116;

/// A terminal's size in characters. Zero means unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub columns: u16,
    pub rows: u16,
}

/// The four words of option negotiation. `Will` and `Wont` are about what the sender does, and `Do`
/// and `Dont` about what the receiver should do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Will = 251,
    Wont = 252,
    Do = 253,
    Dont = 254,
}

/// One byte of text or one whole command, from a telnet stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TelnetEvent {
    Data(u8),
    /// IAC and then this byte, which is no command: both were meant as text.
    Stray(u8),
    Option(Verb, u8),
    Window(Size),
    /// Any other subnegotiation. [`Telnet::payload`] returns its bytes.
    Subnegotiation,
    EraseCharacter,
    EraseLine,
    Interrupt,
    AreYouThere,
    EndOfFile,
}

/// Returns `bytes` as they go on the wire, where 255 is doubled.
pub fn escape(bytes: &[u8]) -> Vec<u8> {
    let mut escaped = Vec::with_capacity(bytes.len());
    for &byte in bytes {
        if byte == IAC {
            escaped.push(IAC);
        }
        escaped.push(byte);
    }
    escaped
}

pub fn send(verb: Verb, option: u8, out: &mut Vec<u8>) {
    out.extend([IAC, verb as u8, option]);
}

pub fn subnegotiation(option: u8, payload: &[u8]) -> Vec<u8> {
    [&[IAC, SB, option], &escape(payload)[..], &[IAC, SE]].concat()
}

/// Returns the bytes that tell a server the window's size.
pub fn window_size(Size { columns, rows }: Size) -> Vec<u8> {
    subnegotiation(NAWS, &[columns.to_be_bytes(), rows.to_be_bytes()].concat())
}

#[derive(Clone, Copy, Debug, Default)]
enum TelnetState {
    #[default]
    Data,
    /// After an IAC.
    Command,
    /// After a verb, which the option's number follows.
    Option(Verb),
    Subnegotiation,
    /// After an IAC inside a subnegotiation.
    SubnegotiationCommand,
}

/// The parser of one connection's telnet stream. It keeps the first `N` bytes of a subnegotiation,
/// and only counts the rest. The default of five holds an option's number and a window's size.
#[derive(Debug)]
pub struct Telnet<const N: usize = 5> {
    state: TelnetState,
    payload: [u8; N],
    length: u8,
}

impl<const N: usize> Default for Telnet<N> {
    fn default() -> Self {
        Telnet { state: TelnetState::Data, payload: [0; N], length: 0 }
    }
}

impl<const N: usize> Telnet<N> {
    /// Returns the last subnegotiation, starting with its option's number, or nothing if it was too
    /// long.
    pub fn payload(&self) -> &[u8] {
        self.payload.get(..self.length.into()).unwrap_or_default()
    }

    /// Takes the next byte, and returns the event that it completes.
    pub fn feed(&mut self, byte: u8) -> Option<TelnetEvent> {
        match (std::mem::take(&mut self.state), byte) {
            (TelnetState::Data, IAC) => self.state = TelnetState::Command,
            (TelnetState::Data, _) | (TelnetState::Command, IAC) => {
                return Some(TelnetEvent::Data(byte));
            }
            (TelnetState::Option(verb), _) => return Some(TelnetEvent::Option(verb, byte)),
            (TelnetState::Subnegotiation, IAC) => self.state = TelnetState::SubnegotiationCommand,
            // busybox does not double a 255 in its window's size. Here the 255 was the last byte,
            // so it and the closing IAC have been read as one doubled 255.
            (TelnetState::Subnegotiation, SE) if self.length == 5 && self.payload[4] == IAC => {
                return self.end_subnegotiation();
            }
            (TelnetState::Subnegotiation, _) | (TelnetState::SubnegotiationCommand, IAC) => {
                self.keep(byte)
            }
            (TelnetState::SubnegotiationCommand, SE) => return self.end_subnegotiation(),
            // Here busybox's undoubled 255 came before another byte of the size.
            (TelnetState::SubnegotiationCommand, _)
                if self.payload[0] == NAWS && (1..4).contains(&self.length) =>
            {
                self.keep(IAC);
                self.keep(byte);
            }
            (TelnetState::Command | TelnetState::SubnegotiationCommand, _) => {
                return self.command(byte);
            }
        }
        None
    }

    fn keep(&mut self, byte: u8) {
        if let Some(slot) = self.payload.get_mut(usize::from(self.length)) {
            *slot = byte;
        }
        self.state = TelnetState::Subnegotiation;
        self.length = self.length.saturating_add(1);
    }

    fn command(&mut self, byte: u8) -> Option<TelnetEvent> {
        let verbs = [Verb::Will, Verb::Wont, Verb::Do, Verb::Dont];
        match byte {
            ..END_OF_FILE => return Some(TelnetEvent::Stray(byte)),
            END_OF_FILE => return Some(TelnetEvent::EndOfFile),
            ARE_YOU_THERE => return Some(TelnetEvent::AreYouThere),
            INTERRUPT => return Some(TelnetEvent::Interrupt),
            ERASE_CHARACTER => return Some(TelnetEvent::EraseCharacter),
            ERASE_LINE => return Some(TelnetEvent::EraseLine),
            SB => {
                self.state = TelnetState::Subnegotiation;
                self.length = 0;
            }
            _ => {
                let verb = verbs.into_iter().find(|&verb| verb as u8 == byte);
                self.state = verb.map_or(TelnetState::Data, TelnetState::Option);
            }
        }
        None
    }

    fn end_subnegotiation(&self) -> Option<TelnetEvent> {
        let &[NAWS, a, b, c, d] = self.payload() else { return Some(TelnetEvent::Subnegotiation) };
        Some(TelnetEvent::Window(Size {
            columns: u16::from_be_bytes([a, b]),
            rows: u16::from_be_bytes([c, d]),
        }))
    }
}
