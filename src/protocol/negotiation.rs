//! Telnet option negotiation: refuse everything but what the full screen and `--connect` need.
//!
//! An option is only ever answered when its state changes or it is refused, so no exchange can loop
//! (RFC 1143).

use std::time::Duration;

use super::event::ViewKind;
use super::input::telnet::{
    ECHO, NAWS, SEAT, SUPPRESS_GO_AHEAD, TIMING_MARK, Verb, send, subnegotiation,
};
use super::names::Token;

/// The two options that together make a client send each key as it is pressed.
const CHARACTER_MODE: [u8; 2] = [ECHO, SUPPRESS_GO_AHEAD];

/// How far the negotiation of one telnet option has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum OptionState {
    #[default]
    Off,
    /// The server has offered or requested the option, and awaits the answer.
    Asked,
    On,
}

/// A change in whether the client is in character mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agreement {
    Agreed,
    Refused,
}

/// The server's side of the telnet options of one connection. Each method appends the bytes to send
/// to `out`.
#[derive(Debug, Default)]
pub struct Negotiation {
    window_size: OptionState,
    /// The state of each option in [`CHARACTER_MODE`].
    character_mode: [OptionState; 2],
    /// For each option in [`CHARACTER_MODE`], how many of the server's offers and withdrawals are
    /// unanswered. They alternate, and only the answer to the last one counts.
    unanswered: [u8; 2],
    /// Whether the client has offered or requested any option other than a timing mark.
    has_spoken: bool,
    wants_resume_ticket: bool,
}

impl Negotiation {
    /// Starts to ask for character mode. Unless the client is known to speak telnet, this first
    /// probes it by asking for its window size. Returns whether it had to probe.
    pub fn start(&mut self, out: &mut Vec<u8>) -> bool {
        if self.window_size == OptionState::On {
            self.offer(out);
            return false;
        }
        self.window_size = OptionState::Asked;
        send(Verb::Do, NAWS, out);
        true
    }

    /// Announces character mode to a client that is known to agree.
    pub fn impose(&mut self, out: &mut Vec<u8>) {
        self.offer(out);
        self.character_mode = [OptionState::On; 2];
    }

    /// Returns whether the client has asked to be sent [`ResumeTicket`]s.
    pub fn wants_resume_ticket(&self) -> bool {
        self.wants_resume_ticket
    }

    /// Returns whether the client waits to be told where a prompt ends, as MUD clients do (RFC
    /// 854). A mere refusal does not show that: `nc -t` sends refusals, and would print the
    /// go-ahead.
    pub fn needs_go_ahead(&self) -> bool {
        self.has_spoken && self.character_mode == [OptionState::Off; 2]
    }

    /// Returns to line mode, from character mode or from asking for it.
    pub fn stop(&mut self, out: &mut Vec<u8>) {
        if self.window_size == OptionState::Asked {
            self.window_size = OptionState::Off;
        }
        for (index, option) in CHARACTER_MODE.into_iter().enumerate() {
            if std::mem::take(&mut self.character_mode[index]) != OptionState::Off {
                self.unanswered[index] = self.unanswered[index].saturating_add(1);
                send(Verb::Wont, option, out);
            }
        }
    }

    /// Answers one request or reply. After `Refused`, the caller has to [`Negotiation::stop`].
    pub fn receive(&mut self, verb: Verb, option: u8, out: &mut Vec<u8>) -> Option<Agreement> {
        self.has_spoken |= matches!(verb, Verb::Will | Verb::Do) && option != TIMING_MARK;
        match verb {
            Verb::Will | Verb::Wont if option == NAWS => {
                self.receive_window_size(verb == Verb::Will, out)
            }
            Verb::Will => send(Verb::Dont, option, out),
            Verb::Wont => {}
            Verb::Do | Verb::Dont if option == SEAT => {
                let wants_resume_ticket = verb == Verb::Do;
                if wants_resume_ticket != self.wants_resume_ticket {
                    self.wants_resume_ticket = wants_resume_ticket;
                    send(if wants_resume_ticket { Verb::Will } else { Verb::Wont }, SEAT, out);
                }
            }
            Verb::Do | Verb::Dont => {
                return self.receive_for_our_side(verb == Verb::Do, option, out);
            }
        }
        None
    }

    /// Handles an offer or a refusal of the window size. An offer is always accepted, because
    /// busybox answers each refusal by offering it again.
    fn receive_window_size(&mut self, on: bool, out: &mut Vec<u8>) {
        let now = if on { OptionState::On } else { OptionState::Off };
        match std::mem::replace(&mut self.window_size, now) {
            OptionState::Asked => self.offer(out),
            before if before != now => send(if on { Verb::Do } else { Verb::Dont }, NAWS, out),
            _ => {}
        }
    }

    /// Handles a `DO` (`on`) or a `DONT`, which is about an option that the server would perform.
    fn receive_for_our_side(
        &mut self,
        on: bool,
        option: u8,
        out: &mut Vec<u8>,
    ) -> Option<Agreement> {
        let index = CHARACTER_MODE.iter().position(|&wanted| wanted == option);
        if index.is_some_and(|index| self.is_superseded(index, on)) {
            return None;
        }
        match (index.map(|index| &mut self.character_mode[index]), on) {
            (None | Some(OptionState::Off), true) => send(Verb::Wont, option, out),
            (None | Some(OptionState::Off), false) | (Some(OptionState::On), true) => {}
            (Some(state @ OptionState::Asked), true) => {
                *state = OptionState::On;
                return (self.character_mode == [OptionState::On; 2]).then_some(Agreement::Agreed);
            }
            (Some(state @ OptionState::Asked), false) => {
                *state = OptionState::Off;
                return Some(Agreement::Refused);
            }
            (Some(state @ OptionState::On), false) => {
                *state = OptionState::Off;
                send(Verb::Wont, option, out);
                return Some(Agreement::Refused);
            }
        }
        None
    }

    /// Counts an answer from the client. Returns whether the server has changed its mind since the
    /// offer or withdrawal that it answers.
    fn is_superseded(&mut self, index: usize, agrees: bool) -> bool {
        let unanswered = &mut self.unanswered[index];
        // Offers and withdrawals alternate, so with an odd number unanswered the oldest is of the
        // same kind as the newest. The newest is a withdrawal if the option is off.
        let oldest_is_withdrawal =
            (*unanswered % 2 == 1) == (self.character_mode[index] == OptionState::Off);
        // Not every client answers a withdrawal, so an agreement answers the offer after it too.
        let answered = if agrees && oldest_is_withdrawal { 2 } else { 1 };
        *unanswered = unanswered.saturating_sub(answered);
        *unanswered > 0
    }

    fn offer(&mut self, out: &mut Vec<u8>) {
        self.unanswered = self.unanswered.map(|count| count.saturating_add(1));
        self.character_mode = [OptionState::Asked; 2];
        for option in CHARACTER_MODE {
            send(Verb::Will, option, out);
        }
    }
}

/// What `--connect` needs to resume its seat by itself after a drop. The server sends it in a
/// subnegotiation of the [`SEAT`] option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResumeTicket {
    pub token: Token,
    /// The longest that the seat would be held.
    pub grace: Duration,
    pub view: ViewKind,
}

impl ResumeTicket {
    /// Returns the subnegotiation that carries it.
    pub fn encode(&self) -> Vec<u8> {
        let text = format!("{} {} {}", self.token, self.grace.as_secs(), self.view.name());
        subnegotiation(SEAT, text.as_bytes())
    }

    /// Returns the subnegotiation that tells a client not to resume by itself. It names the token of
    /// a seat that is `held` all the same.
    pub fn withdrawal(held: Option<&Token>) -> Vec<u8> {
        subnegotiation(SEAT, held.map(Token::to_string).unwrap_or_default().as_bytes())
    }

    /// Parses the bytes of a subnegotiation that follow the option's number.
    pub fn decode(payload: &[u8]) -> Option<ResumeTicket> {
        let mut words = str::from_utf8(payload).ok()?.split_ascii_whitespace();
        let token = Token::from_text(words.next()?);
        let seconds: u32 = words.next()?.parse().ok()?;
        Some(ResumeTicket {
            token,
            grace: Duration::from_secs(seconds.into()),
            view: ViewKind::named(words.next()?)?,
        })
    }
}
