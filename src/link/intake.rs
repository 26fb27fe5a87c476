//! Takes a client's input a piece at a time: a line, a key, a telnet request or the end.

use std::time::Instant;

use super::activity::Activity;
use super::input::{Input, OrderedInput, Wait};
use super::output::{Output, SocketState};
use super::progress::ReviewProgress;
use crate::core::Request;
use crate::protocol::input::{Decoded, TIMING_MARK, Verb};
use crate::protocol::{Bye, Event, GameKind, Viewer};

/// The parts of a link that taking input needs, borrowed for one piece. It has the output because
/// telnet's requests are answered there, and the screen turns keys into lines.
pub struct Intake<'a> {
    pub input: &'a mut Input,
    pub output: &'a mut Output,
    pub activity: &'a Activity,
    pub now: Instant,
}

/// What one piece of input has come to.
pub enum Taken {
    /// A line, with the request that plays or refuses it.
    Line(Request),
    /// Something that the link could answer or hold. A change of view needs this request too.
    Answered(Option<Request>),
    /// A line that a person has typed in place of waiting for their review. It is taken next.
    CancelsReview,
    End(Bye),
}

const NOTHING_MORE: Taken = Taken::Answered(None);

impl Intake<'_> {
    /// Takes one piece of input, if there is any that can be taken now.
    pub fn take_next(&mut self) -> Option<Taken> {
        if !self.output.flow.allows_input() {
            return None;
        }
        if !self.activity.holds_lines() {
            if let Some(held) = self.input.take_held() {
                self.output.flow.start_reply();
                return Some(self.act_on(held));
            }
        } else if self.output.socket == SocketState::Broken {
            return Some(Taken::End(Bye::Lost));
        } else if self.input.is_full() {
            return None;
        }

        if !self.input.has_bytes() {
            return if self.input.has_ended() { self.on_end_of_input() } else { None };
        }
        self.output.flow.start_reply();
        let is_full_screen = self.output.renderer.is_full_screen();
        if is_full_screen {
            // The screen echoes what is typed.
            self.output.renderer.owe_prompt();
        }
        let decoded = self.input.decode(is_full_screen, self.now);
        Some(decoded.map_or(NOTHING_MORE, |decoded| self.on_decoded(decoded)))
    }

    fn on_decoded(&mut self, decoded: Decoded) -> Taken {
        let is_interrupted = self.input.is_interrupted();
        let renderer = &mut self.output.renderer;
        let in_order = match decoded {
            Decoded::Option(verb, option) if is_interrupted || !self.input.is_holding() => {
                return self.on_telnet_option(verb, option);
            }
            Decoded::Option(verb, option) => Some(OrderedInput::TelnetOption(verb, option)),
            _ if is_interrupted => {
                return match self.on_control_c() {
                    Taken::End(bye) => Taken::End(bye),
                    _ => self.on_decoded(decoded),
                };
            }
            Decoded::Stop(Bye::Quit) => return self.on_control_c(),
            Decoded::Stop(bye) => return Taken::End(bye),
            Decoded::Line(line) => match renderer.screen() {
                None => Some(OrderedInput::Line(line)),
                Some(screen) => screen.enter(line, self.now).map(OrderedInput::Line),
            },
            Decoded::Key(key) => {
                let line = renderer.screen().and_then(|screen| screen.press(key, self.now));
                line.map(OrderedInput::Line)
            }
            Decoded::Unreadable(refusal) => Some(OrderedInput::Unreadable(refusal)),
            Decoded::End => Some(OrderedInput::End),
            Decoded::Interrupt => {
                self.input.wait_for(Wait::TimingMark, self.now);
                None
            }
            Decoded::AreYouThere => {
                renderer.show(&Event::StillHere, Viewer::Onlooker);
                None
            }
            Decoded::Noise => {
                renderer.owe_prompt();
                None
            }
            Decoded::Window(size) => {
                renderer.resize(size);
                None
            }
        };
        let Some(in_order) = in_order else { return NOTHING_MORE };
        if self.activity.holds_lines() {
            let cancels_review = self.activity.review().is_some_and(ReviewProgress::has_reported)
                && matches!(&in_order, OrderedInput::Line(line) if !line.trim().is_empty());
            self.input.hold(in_order);
            return if cancels_review { Taken::CancelsReview } else { NOTHING_MORE };
        }
        self.act_on(in_order)
    }

    fn act_on(&mut self, input: OrderedInput) -> Taken {
        match input {
            OrderedInput::Line(line) => {
                self.input.is_after_control_c = false;
                self.output.renderer.owe_prompt();
                Taken::Line(Request::Line(line))
            }
            OrderedInput::Unreadable(refusal) => Taken::Line(Request::Refuse(refusal)),
            OrderedInput::TelnetOption(verb, option) => self.on_telnet_option(verb, option),
            // Even a watcher leaves on Ctrl-D, since it can press no other key afterwards.
            OrderedInput::End => Taken::End(Bye::EndOfInput),
        }
    }

    /// Ctrl-C leaves, but a person who would lose a game by it has to press it twice.
    fn on_control_c(&mut self) -> Taken {
        if self.input.is_interrupted() {
            self.input.end_wait();
        }
        let renderer = &mut self.output.renderer;
        if renderer.is_bot() {
            return Taken::End(Bye::Quit);
        }
        if !self.activity.status.is_committed() {
            return Taken::End(Bye::Interrupted);
        }
        let is_first = match renderer.screen() {
            Some(screen) => screen.ask_about_leaving(),
            None => !std::mem::replace(&mut self.input.is_after_control_c, true),
        };
        if !is_first {
            return Taken::End(Bye::Quit);
        }
        renderer.show(&Event::ConfirmLeaving, Viewer::Onlooker);
        NOTHING_MORE
    }

    fn on_telnet_option(&mut self, verb: Verb, option: u8) -> Taken {
        let request = self.output.negotiate(verb, option);
        if (verb, option) == (Verb::Do, TIMING_MARK) {
            // Telnet has discarded our output since it asked for the timing mark.
            self.output.renderer.owe_prompt();
            if self.input.is_interrupted() {
                return self.on_control_c();
            }
        } else if self.output.renderer.may_need_mark() && self.input.awaited().is_none() {
            self.input.wait_for(Wait::TelnetOpening, self.now);
        }
        Taken::Answered(request)
    }

    /// Call this when no more bytes will come. Returns `None` if the connection stays open.
    fn on_end_of_input(&mut self) -> Option<Taken> {
        if let Some(line) = self.input.take_last_line() {
            return Some(self.on_decoded(line));
        }
        if self.output.socket == SocketState::Broken {
            return Some(Taken::End(Bye::Lost));
        }
        if self.output.renderer.agreement_due().is_some() {
            return Some(Taken::Answered(self.output.give_up_on_screen()));
        }
        if !self.activity.outlasts_input() {
            if self.input.is_interrupted() {
                return Some(self.on_control_c());
            }
            let status = &self.activity.status;
            let is_solo = matches!(status.game_kind(), Some(GameKind::AgainstComputer(_)));
            if !(is_solo && status.table.holds_seat) {
                return Some(Taken::End(Bye::EndOfInput));
            }
            // A closed window has its seat held and a pipe does not. Only the pipe survives a ping.
            if self.output.socket == SocketState::HalfClosed {
                return Some(Taken::End(Bye::EndOfPipe));
            }
        }
        if self.output.is_socket() && self.input.awaited().is_none() {
            match self.output.socket {
                SocketState::Open => self.input.wait_for(Wait::Ping, self.now),
                // Lines that are held come to an end by themselves, and watching may not.
                SocketState::HalfClosed if !self.activity.holds_lines() => {
                    self.input.wait_for(Wait::NextPing, self.now)
                }
                _ => {}
            }
        }
        None
    }

    /// Call this when the input's short wait is over, and what it was for has not come.
    pub fn end_wait(&mut self) -> Taken {
        match self.input.end_wait() {
            Some(Wait::TimingMark) => return self.on_control_c(),
            Some(Wait::Escape) => {
                self.output.renderer.owe_prompt();
                if let Some(key) = self.input.take_as_escape_key() {
                    return self.on_decoded(key);
                }
            }
            Some(Wait::TelnetOpening) => self.output.renderer.mark_prompt(),
            Some(Wait::Ping | Wait::NextPing) => {
                self.output.renderer.show(&Event::Ping, Viewer::Onlooker);
                self.input.wait_for(Wait::Reset, self.now);
            }
            Some(Wait::Reset) if self.output.socket != SocketState::Broken => {
                self.output.socket = SocketState::Probing
            }
            Some(Wait::Reset) | None => {}
        }
        NOTHING_MORE
    }
}
