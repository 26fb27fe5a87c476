//! A client's end of telnet: it separates the server's text from its requests, and answers those.

use std::mem::take;

use crate::protocol::input::telnet::{
    self, ECHO, NAWS, SEAT, SUPPRESS_GO_AHEAD, Telnet, TelnetEvent,
};
use crate::protocol::input::{Size, TIMING_MARK, Verb};
use crate::protocol::{ResumeTicket, Token, ViewKind};

/// How many bytes are kept of a subnegotiation, and of the end of the text. This is room for a
/// resume ticket, and for the last line of a goodbye.
const MAX_KEPT: usize = 80;
/// With this many bytes unsent, telnet requests go unanswered. That bounds the buffer if a server
/// keeps asking and never reads.
const MAX_UNSENT: usize = 4096;

/// The client's telnet state for one connection. It does no I/O: its owner passes in what was read,
/// shows the text, and writes out [`TelnetClient::unsent`]. `--connect` makes a new one each time
/// that it reconnects.
#[derive(Default)]
pub struct TelnetClient {
    parser: Telnet<MAX_KEPT>,
    /// The size of the window, or `None` if there is no terminal, which also rules out character
    /// mode.
    window: Option<Size>,
    /// Whether the server is told the window's size (telnet's NAWS option).
    sends_window: bool,
    /// Whether the server echoes. With `server_suppresses_go_ahead`, this makes character mode.
    server_echoes: bool,
    server_suppresses_go_ahead: bool,
    text: Vec<u8>,
    /// The last bytes of all the text so far, in which a goodbye is recognised.
    tail: Vec<u8>,
    unsent: Vec<u8>,
    /// What is needed to resume the seat, while the server offers that.
    ticket: Option<ResumeTicket>,
    /// The token of the seat that is held if the connection ends now.
    held: Option<Token>,
    /// How much text had come before the first ticket.
    first_ticket_at: Option<usize>,
    /// Whether the server has answered the timing mark that [`TelnetClient::resume`] sent.
    is_resume_answered: bool,
}

/// The server's answer to [`TelnetClient::resume`].
pub enum ResumeOutcome {
    /// The ticket was still held. The resumed game starts at this offset in [`TelnetClient::text`].
    Resumed {
        text_start: usize,
    },
    SeatGone,
}

impl TelnetClient {
    /// Returns a client for the server of `--local`, which already knows the window's size and
    /// needs no negotiation.
    pub fn local(window: Option<Size>) -> TelnetClient {
        TelnetClient { window, sends_window: true, ..TelnetClient::default() }
    }

    /// Returns a client for a server on the network. All its requests, and its answers to those
    /// that it expects, are queued at once, so that none of them costs a round trip.
    pub fn remote(window: Option<Size>, view: Option<ViewKind>) -> TelnetClient {
        let mut client = TelnetClient { window, ..TelnetClient::default() };
        client.request(Verb::Do, SEAT);
        if window.is_some() {
            client.answer(Verb::Do, NAWS);
        }
        if let Some(view) = view {
            client.send(format!("view {}\r\n", view.name()).as_bytes());
        }
        if view == Some(ViewKind::Screen) {
            client.answer(Verb::Will, ECHO);
            client.answer(Verb::Will, SUPPRESS_GO_AHEAD);
        }
        client
    }

    /// Asks for the seat back. A timing mark follows the command: the server answers it only after
    /// all that came before, which shows where the reply to `resume` ends.
    pub fn resume(&mut self, ticket: &ResumeTicket) {
        self.send(format!("resume {}\r\n", ticket.token).as_bytes());
        self.request(Verb::Do, TIMING_MARK);
    }

    /// Queues input for the server, escaped for telnet.
    pub fn send(&mut self, bytes: &[u8]) {
        self.unsent.extend(telnet::escape(bytes));
    }

    /// Reports the window's size to the server, which also makes it redraw the full screen.
    pub fn resize(&mut self, window: Option<Size>) {
        self.window = window;
        if self.sends_window
            && let Some(size) = window
        {
            self.unsent.extend(telnet::window_size(size));
        }
    }

    /// Returns the bytes queued for the server. The caller removes those that it has written.
    pub fn unsent(&mut self) -> &mut Vec<u8> {
        &mut self.unsent
    }

    /// Takes bytes from the server, collecting the text and queueing answers to its requests.
    pub fn receive(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            match (self.parser.feed(byte), self.parser.payload()) {
                (Some(TelnetEvent::Data(byte)), _) => {
                    self.text.push(byte);
                    self.tail.push(byte);
                }
                (Some(TelnetEvent::Option(verb, option)), _) if self.unsent.len() < MAX_UNSENT => {
                    self.answer(verb, option)
                }
                (Some(TelnetEvent::Subnegotiation), [SEAT, payload @ ..]) => {
                    let ticket = ResumeTicket::decode(payload);
                    if ticket.is_some() && self.first_ticket_at.is_none() {
                        self.first_ticket_at = Some(self.text.len());
                    }
                    self.ticket = ticket;
                    let text = String::from_utf8_lossy(payload);
                    self.held = text.split_whitespace().next().map(Token::from_text);
                }
                _ => {}
            }
        }
        self.tail.drain(..self.tail.len().saturating_sub(MAX_KEPT));
    }

    fn answer(&mut self, verb: Verb, option: u8) {
        let has_terminal = self.window.is_some();
        match (verb, option) {
            (Verb::Will | Verb::Wont, ECHO | SUPPRESS_GO_AHEAD) if has_terminal => {
                let is_on = verb == Verb::Will;
                let setting = if option == ECHO {
                    &mut self.server_echoes
                } else {
                    &mut self.server_suppresses_go_ahead
                };
                // Only a change is acknowledged, or the two ends could answer each other for ever.
                if *setting != is_on {
                    *setting = is_on;
                    self.request(if is_on { Verb::Do } else { Verb::Dont }, option);
                }
            }
            (Verb::Do, NAWS) if has_terminal => {
                if !self.sends_window {
                    self.sends_window = true;
                    self.request(Verb::Will, NAWS);
                    self.resize(self.window);
                }
            }
            (Verb::Wont, TIMING_MARK) => self.is_resume_answered = true,
            (Verb::Will, SEAT) | (Verb::Wont | Verb::Dont, _) => {}
            (Verb::Will, _) => self.request(Verb::Dont, option),
            (Verb::Do, _) => self.request(Verb::Wont, option),
        }
    }

    fn request(&mut self, verb: Verb, option: u8) {
        telnet::send(verb, option, &mut self.unsent);
    }

    /// Returns the text that has been received and not yet taken.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub fn skip_text(&mut self, count: usize) {
        self.text.drain(..count);
    }

    pub fn take_text(&mut self) -> Vec<u8> {
        take(&mut self.text)
    }

    /// Returns whether the terminal should be in raw mode, which it is while the server echoes.
    pub fn is_raw(&self) -> bool {
        self.server_echoes
    }

    pub fn ticket(&self) -> Option<&ResumeTicket> {
        self.ticket.as_ref()
    }

    pub fn held_seat(&self) -> Option<&Token> {
        self.held.as_ref()
    }

    /// Returns `None` until the server has answered [`TelnetClient::resume`].
    pub fn resume_outcome(&self) -> Option<ResumeOutcome> {
        if !self.is_resume_answered {
            return None;
        }
        match self.first_ticket_at {
            Some(text_start) => Some(ResumeOutcome::Resumed { text_start }),
            None => Some(ResumeOutcome::SeatGone),
        }
    }

    /// Returns whether the text ends with the server's goodbye. A line that starts with `[` is
    /// someone's chat.
    pub fn has_said_goodbye(&self) -> bool {
        let tail = String::from_utf8_lossy(&self.tail).to_lowercase();
        let last = tail.trim_end().rsplit('\n').next().unwrap_or_default();
        !last.starts_with('[') && (last.ends_with("goodbye.") || last.starts_with("bye "))
    }
}
