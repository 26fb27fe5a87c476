//! Telnet option negotiation: refuse everything but what the full screen and `--connect` need.
//!
//! An option is only ever answered when its state changes or it is refused, so no exchange can loop
//! (RFC 1143).

use super::input::Verb;
use super::input::telnet::{ECHO, NAWS, SEAT, SUPPRESS_GO_AHEAD, TIMING_MARK, send};

/// Together these make a client send each key as it is pressed.
const CHARACTER_MODE: [u8; 2] = [ECHO, SUPPRESS_GO_AHEAD];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Off,
    Asked,
    On,
}

/// A change in whether the client is in character mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agreement {
    Agreed,
    Refused,
}

#[derive(Debug, Default)]
pub struct Negotiation {
    window_size: State,
    character_mode: [State; 2],
    /// For each of those, how many of our offers and withdrawals are unanswered. They alternate,
    /// and only the answer to the last one counts.
    unanswered: [u8; 2],
    has_spoken: bool,
    wants_seat: bool,
}

impl Negotiation {
    /// Asks for character mode, once a probe has shown that the client speaks telnet. Says whether
    /// it had to probe.
    pub fn start(&mut self, out: &mut Vec<u8>) -> bool {
        if self.window_size == State::On {
            self.offer(out);
            return false;
        }
        self.window_size = State::Asked;
        send(Verb::Do, NAWS, out);
        true
    }

    /// Announces character mode to a client that is known to agree.
    pub fn impose(&mut self, out: &mut Vec<u8>) {
        self.offer(out);
        self.character_mode = [State::On; 2];
    }

    pub fn wants_seat(&self) -> bool {
        self.wants_seat
    }

    /// Whether the client waits to be told where a prompt ends, as MUD clients do (RFC 854). A mere
    /// refusal does not show that: `nc -t` sends those, and would print what it is told.
    pub fn needs_go_ahead(&self) -> bool {
        self.has_spoken && self.character_mode == [State::Off; 2]
    }

    /// Returns to line mode, from character mode or from asking for it.
    pub fn stop(&mut self, out: &mut Vec<u8>) {
        if self.window_size == State::Asked {
            self.window_size = State::Off;
        }
        for (index, option) in CHARACTER_MODE.into_iter().enumerate() {
            if std::mem::take(&mut self.character_mode[index]) != State::Off {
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
                if std::mem::replace(&mut self.wants_seat, verb == Verb::Do) != self.wants_seat {
                    send(if self.wants_seat { Verb::Will } else { Verb::Wont }, SEAT, out);
                }
            }
            Verb::Do | Verb::Dont => {
                return self.receive_for_our_side(verb == Verb::Do, option, out);
            }
        }
        None
    }

    /// The window size is always welcome: busybox answers each refusal by offering it again.
    fn receive_window_size(&mut self, on: bool, out: &mut Vec<u8>) {
        let now = if on { State::On } else { State::Off };
        match std::mem::replace(&mut self.window_size, now) {
            State::Asked => self.offer(out),
            before if before != now => send(if on { Verb::Do } else { Verb::Dont }, NAWS, out),
            _ => {}
        }
    }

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
            (None | Some(State::Off), true) => send(Verb::Wont, option, out),
            (None | Some(State::Off), false) | (Some(State::On), true) => {}
            (Some(state @ State::Asked), true) => {
                *state = State::On;
                return (self.character_mode == [State::On; 2]).then_some(Agreement::Agreed);
            }
            (Some(state @ State::Asked), false) => {
                *state = State::Off;
                return Some(Agreement::Refused);
            }
            (Some(state @ State::On), false) => {
                *state = State::Off;
                send(Verb::Wont, option, out);
                return Some(Agreement::Refused);
            }
        }
        None
    }

    /// Takes an answer, and says whether we have changed our mind since what it answers.
    fn is_superseded(&mut self, index: usize, agrees: bool) -> bool {
        let unanswered = &mut self.unanswered[index];
        let is_withdrawal = (*unanswered % 2 == 1) == (self.character_mode[index] == State::Off);
        // Not every client answers a withdrawal.
        *unanswered = unanswered.saturating_sub(1 + u8::from(agrees && is_withdrawal));
        *unanswered > 0
    }

    fn offer(&mut self, out: &mut Vec<u8>) {
        self.unanswered = self.unanswered.map(|count| count.saturating_add(1));
        self.character_mode = [State::Asked; 2];
        for option in CHARACTER_MODE {
            send(Verb::Will, option, out);
        }
    }
}
