//! A client's end of telnet: it separates the server's text from its requests, and answers those.

use std::mem::{replace, take};

use crate::protocol::input::telnet::{self, ECHO, NAWS, SEAT, SUPPRESS_GO_AHEAD, Telnet, Token};
use crate::protocol::input::{Size, TIMING_MARK, Verb};
use crate::protocol::{ResumeTicket, ViewKind};

/// Room for a seat, and for the last line of a goodbye.
const KEPT: usize = 80;
/// Replies are dropped beyond this, for a server that keeps asking and never reads.
const MAX_UNSENT: usize = 4096;

#[derive(Default)]
pub struct Link {
    telnet: Telnet<KEPT>,
    /// `None` if there is no terminal to have a window or to send each key.
    window: Option<Size>,
    sends_window: bool,
    /// Whether the server echoes, and whether it sends no go-ahead: together, character mode.
    character_mode: [bool; 2],
    text: Vec<u8>,
    /// The end of all the text so far.
    tail: Vec<u8>,
    unsent: Vec<u8>,
    seat: Option<ResumeTicket>,
    /// How much text had come before the first seat.
    seat_from: Option<usize>,
    /// Whether the server has dealt with all that was sent before [`Link::resume`] ended.
    is_answered: bool,
}

impl Link {
    /// For a server that knows the window already, and needs no asking.
    pub fn local(window: Option<Size>) -> Link {
        Link { window, sends_window: true, ..Link::default() }
    }

    /// It opens with all that it wants, so that none of it costs a round trip.
    pub fn remote(window: Option<Size>, view: Option<ViewKind>) -> Link {
        let mut link = Link { window, ..Link::default() };
        link.request(Verb::Do, SEAT);
        if window.is_some() {
            link.answer(Verb::Do, NAWS);
        }
        if let Some(view) = view {
            link.send(format!("view {}\r\n", view.name()).as_bytes());
        }
        if view == Some(ViewKind::Screen) {
            link.answer(Verb::Will, ECHO);
            link.answer(Verb::Will, SUPPRESS_GO_AHEAD);
        }
        link
    }

    pub fn resume(&mut self, seat: &ResumeTicket) {
        self.send(format!("resume {}\r\n", seat.token).as_bytes());
        self.request(Verb::Do, TIMING_MARK);
    }

    pub fn send(&mut self, bytes: &[u8]) {
        self.unsent.extend(telnet::escape(bytes));
    }

    /// Being told the size also makes the screen draw itself afresh.
    pub fn resize(&mut self, window: Option<Size>) {
        self.window = window;
        self.unsent
            .extend(window.filter(|_| self.sends_window).into_iter().flat_map(telnet::window_size));
    }

    pub fn unsent(&mut self) -> &mut Vec<u8> {
        &mut self.unsent
    }

    pub fn receive(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            match (self.telnet.feed(byte), self.telnet.payload()) {
                (Some(Token::Data(byte)), _) => {
                    self.text.push(byte);
                    self.tail.push(byte);
                }
                (Some(Token::Option(verb, option)), _) if self.unsent.len() < MAX_UNSENT => {
                    self.answer(verb, option)
                }
                (Some(Token::Subnegotiation), [SEAT, payload @ ..]) => {
                    let seat = ResumeTicket::decode(payload);
                    self.seat_from = self.seat_from.or(seat.as_ref().map(|_| self.text.len()));
                    self.seat = seat;
                }
                _ => {}
            }
        }
        self.tail.drain(..self.tail.len().saturating_sub(KEPT));
    }

    fn answer(&mut self, verb: Verb, option: u8) {
        let has_terminal = self.window.is_some();
        match (verb, option) {
            (Verb::Will | Verb::Wont, ECHO | SUPPRESS_GO_AHEAD) if has_terminal => {
                let is_on = verb == Verb::Will;
                if replace(&mut self.character_mode[usize::from(option != ECHO)], is_on) != is_on {
                    self.request(if is_on { Verb::Do } else { Verb::Dont }, option);
                }
            }
            (Verb::Do, NAWS) if has_terminal => {
                if !replace(&mut self.sends_window, true) {
                    self.request(Verb::Will, NAWS);
                    self.resize(self.window);
                }
            }
            (Verb::Wont, TIMING_MARK) => self.is_answered = true,
            (Verb::Will, SEAT) | (Verb::Wont | Verb::Dont, _) => {}
            (Verb::Will, _) => self.request(Verb::Dont, option),
            (Verb::Do, _) => self.request(Verb::Wont, option),
        }
    }

    fn request(&mut self, verb: Verb, option: u8) {
        telnet::send(verb, option, &mut self.unsent);
    }

    /// What has been received and not yet taken.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub fn skip_text(&mut self, count: usize) {
        self.text.drain(..count);
    }

    pub fn take_text(&mut self) -> Vec<u8> {
        take(&mut self.text)
    }

    /// The terminal is raw for as long as the server does the echoing.
    pub fn is_raw(&self) -> bool {
        self.character_mode[0]
    }

    pub fn seat(&self) -> Option<&ResumeTicket> {
        self.seat.as_ref()
    }

    pub fn forget_seat(&mut self) {
        self.seat = None;
    }

    /// Once the server has answered [`Link::resume`]: where the resumed game starts in the text,
    /// if the seat was still there.
    pub fn resumed(&self) -> Option<Option<usize>> {
        self.is_answered.then_some(self.seat_from)
    }

    /// Whether the text ends with the server's last words. While it holds a seat, those would only
    /// be someone's chat.
    pub fn has_said_goodbye(&self) -> bool {
        let tail = String::from_utf8_lossy(&self.tail).to_lowercase();
        let last = tail.trim_end().rsplit('\n').next().unwrap_or_default();
        self.seat.is_none()
            && !last.starts_with('[')
            && (last.ends_with("goodbye.") || last.starts_with("bye "))
    }
}
