//! The flow of a client's bytes: when to read and write, and what each input comes to.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::display::{Display, Peer, Switch};
use super::flow::Flow;
use super::reader::Reader;
use crate::protocol::input::{Decoded, Decoder, TIMING_MARK, Verb};
use crate::protocol::{self, Agreement, Bye, Command, Event, Prompt, Refusal, Viewer};
use crate::time::earliest;

/// How far reading runs ahead of a search to look for Ctrl-C: more lines than anyone types
/// meanwhile.
const MAX_HELD: usize = 100;

/// What a connection needs done about its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intake {
    Read,
    /// No I/O: there is more input in hand.
    Continue,
    Nothing,
}

/// What a client wants from its connection just now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Lines,
    /// A watcher's input may end, and the watching go on.
    LinesIfAny,
    /// The computer is thinking, so lines wait their turn. Leaving is still noticed.
    NoLines,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Incoming {
    Line(String),
    Unreadable(Refusal),
    Switch(Switch),
    Close(Bye),
}

enum Held {
    Incoming(Incoming),
    /// A telnet request or reply, which may depend on the lines before it.
    Option(Verb, u8),
}

/// Something that a connection is waiting to find out. A new one replaces the old.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Wait {
    /// For the timing mark that follows telnet's Ctrl-C. Until that is answered, telnet would
    /// discard our goodbye.
    TimingMark,
    /// For the rest of an escape sequence, where it may have been the Esc key alone.
    Escape,
    /// For the end of a telnet client's opening, to mark the prompt that crossed with it.
    Opening,
    /// To ping a client whose input has ended, which may have half-closed or gone altogether.
    Ping,
    /// For the reset that answers that ping, if it has gone.
    Reset,
}

impl Wait {
    fn limit(self) -> Duration {
        Duration::from_millis(match self {
            Wait::TimingMark | Wait::Opening => 250,
            Wait::Escape => 500,
            Wait::Ping => 100,
            Wait::Reset => 300,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Link {
    Open,
    Pinged,
    /// A write of no bytes is due, which fails if there has been a reset.
    Testing,
    /// A write has failed. What the client sent before that may still be worth reading.
    Broken,
}

pub struct Connection {
    reader: Reader,
    /// Decoded during a search, and kept for its end.
    held: VecDeque<Held>,
    display: Display,
    link: Link,
    flow: Flow,
    wait: Option<(Wait, Instant)>,
}

impl Connection {
    pub fn new(display: Display) -> Connection {
        let reader = Reader::new(match display.peer() {
            Peer::Socket(_) => Decoder::default(),
            Peer::Console(_) => Decoder::for_console(),
        });
        let (held, link) = (VecDeque::new(), Link::Open);
        Connection { reader, held, display, link, flow: Flow::default(), wait: None }
    }

    pub fn display(&self) -> &Display {
        &self.display
    }

    pub fn display_mut(&mut self) -> &mut Display {
        &mut self.display
    }

    /// What there is to write, if a write is due.
    pub fn unsent(&self) -> Option<&[u8]> {
        Some(self.display.unsent())
            .filter(|unsent| !unsent.is_empty() || self.link == Link::Testing)
    }

    pub fn intake(&self, wanted: Wanted) -> Intake {
        let takes_lines = wanted != Wanted::NoLines;
        match wanted {
            _ if !self.flow.takes_input() => Intake::Nothing,
            Wanted::NoLines if self.link == Link::Broken => Intake::Continue,
            Wanted::NoLines if self.held.len() >= MAX_HELD => Intake::Nothing,
            _ if !self.reader.is_empty() || (takes_lines && !self.held.is_empty()) => {
                Intake::Continue
            }
            _ if !self.reader.has_ended() => Intake::Read,
            Wanted::Lines => Intake::Continue,
            _ if self.reader.has_last_line() || self.link == Link::Broken || self.needs_ping() => {
                Intake::Continue
            }
            _ => Intake::Nothing,
        }
    }

    pub fn received(&mut self, bytes: &[u8]) {
        self.reader.receive(bytes);
    }

    /// `None` is a write that failed.
    pub fn sent(&mut self, count: Option<usize>) {
        let gone = count.unwrap_or(self.display.unsent().len());
        self.display.sent(gone);
        self.flow.note_sent(gone);
        self.link = match (count, self.link) {
            (None, _) => Link::Broken,
            (Some(_), Link::Testing) => Link::Pinged,
            (Some(_), link) => link,
        };
    }

    /// Ends a batch of events with the prompt that is now open, if any.
    pub fn settle(&mut self, prompt: Option<Prompt>, now: Instant) {
        self.display.settle(prompt, self.reader.decoder().typed(), now);
    }

    /// Has the moves that are waiting for a search refused, as they were typed out of turn.
    pub fn refuse_held_moves(&mut self) {
        for held in &mut self.held {
            if let Held::Incoming(Incoming::Line(line)) = held
                && let Ok(Command::Move(_)) = protocol::parse(&Command::tidy(line), true)
            {
                *held = Held::Incoming(Incoming::Unreadable(Refusal::NotYourTurn));
            }
        }
    }

    /// Puts a line back, to be taken next.
    pub fn put_back(&mut self, line: String) {
        self.held.push_front(Held::Incoming(Incoming::Line(line)));
    }

    /// Call this before anything more is written. Says whether the output is backed up.
    pub fn check_flow(&mut self, is_answering: bool, now: Instant) -> bool {
        if is_answering {
            self.flow.note_answering();
        }
        if self.is_socket() {
            self.flow.note_left_over(self.display.unsent().len(), now);
        }
        self.flow.is_backed_up()
    }

    /// Call this after all has been written.
    pub fn note_queued(&mut self, now: Instant) {
        // The console may be a pager, which reads when its user likes.
        let is_timed = self.is_socket();
        self.flow.note_queued(self.display.unsent().len(), is_timed, now);
    }

    /// Takes one input. Call this only when the intake is [`Intake::Continue`].
    pub fn next(&mut self, wanted: Wanted, now: Instant) -> Option<Incoming> {
        let takes_lines = wanted != Wanted::NoLines;
        if takes_lines && !self.held.is_empty() {
            self.flow.note_answering();
            return match self.held.pop_front()? {
                Held::Incoming(incoming) => Some(incoming),
                Held::Option(verb, option) => self.interpret(Decoded::Option(verb, option), now),
            };
        } else if self.link == Link::Broken && !takes_lines {
            return Some(Incoming::Close(Bye::Lost));
        }
        let was_typed = !self.reader.is_empty();
        self.reader.decoder().take_keys(self.display.is_full_screen());
        let input = self.reader.next();
        if was_typed {
            self.flow.note_answering();
            self.wait.take_if(|(wait, _)| *wait == Wait::Escape);
            if self.reader.decoder().is_in_escape_sequence()
                && !self.is_waiting_for(Wait::TimingMark)
            {
                self.wait_for(Wait::Escape, now);
            }
            if self.display.is_full_screen() {
                // The screen echoes what is typed.
                self.display.owe_prompt();
            }
        }
        let incoming = match input {
            Some(Decoded::Option(verb, option))
                if !self.held.is_empty() && !self.is_waiting_for(Wait::TimingMark) =>
            {
                self.held.push_back(Held::Option(verb, option));
                return None;
            }
            Some(input) => self.interpret(input, now)?,
            None if self.reader.has_ended() => return self.at_end(wanted, now),
            None => return None,
        };
        use Incoming::{Close, Line, Unreadable};
        if !takes_lines && matches!(incoming, Line(_) | Unreadable(_) | Close(Bye::EndOfInput)) {
            self.held.push_back(Held::Incoming(incoming));
            return None;
        }
        Some(incoming)
    }

    /// Every line has been answered, or the rest have to wait.
    fn at_end(&mut self, wanted: Wanted, now: Instant) -> Option<Incoming> {
        if self.link == Link::Broken {
            return Some(Incoming::Close(Bye::Lost));
        } else if self.display.agreement_due().is_some() {
            return Some(Incoming::Switch(self.display.negotiated(Agreement::Refused)));
        } else if wanted == Wanted::Lines {
            let interrupted = self.is_waiting_for(Wait::TimingMark);
            return Some(Incoming::Close(if interrupted { Bye::Quit } else { Bye::EndOfInput }));
        } else if self.needs_ping() {
            self.wait_for(Wait::Ping, now);
        }
        None
    }

    fn is_socket(&self) -> bool {
        matches!(self.display.peer(), Peer::Socket(_))
    }

    fn needs_ping(&self) -> bool {
        self.link == Link::Open && self.wait.is_none() && self.is_socket()
    }

    fn interpret(&mut self, input: Decoded, now: Instant) -> Option<Incoming> {
        if let Decoded::Option(verb, option) = input {
            let switch = self.display.negotiate(verb, option);
            if (verb, option) != (Verb::Do, TIMING_MARK) {
                if self.display.may_need_mark() && self.wait.is_none() {
                    self.wait_for(Wait::Opening, now);
                }
                return switch.map(Incoming::Switch);
            }
        }
        if self.is_waiting_for(Wait::TimingMark) {
            return Some(Incoming::Close(Bye::Quit));
        }
        match (input, self.display.screen()) {
            (Decoded::Stop(bye), _) => return Some(Incoming::Close(bye)),
            // Even a watcher leaves on Ctrl-D, as they can press no other key.
            (Decoded::End, _) => return Some(Incoming::Close(Bye::EndOfInput)),
            (Decoded::Unreadable(refusal), _) => return Some(Incoming::Unreadable(refusal)),
            (Decoded::Line(line), None) => return Some(Incoming::Line(line)),
            (Decoded::Line(line), Some(screen)) => {
                return screen.enter(line, now).map(Incoming::Line);
            }
            (Decoded::Key(key), Some(screen)) => return screen.press(key).map(Incoming::Line),
            (Decoded::AreYouThere, _) => self.display.show(&Event::Here, Viewer::Onlooker),
            (Decoded::Key(_), None) => {}
            // Telnet has discarded our output since it asked for the timing mark.
            (Decoded::Noise | Decoded::Option(..), _) => self.display.owe_prompt(),
            (Decoded::Window(size), _) => self.display.resize(size),
            (Decoded::Interrupt, _) => self.wait_for(Wait::TimingMark, now),
        }
        None
    }

    /// When the wait is over. There is no such time while the rest of an escape sequence may be
    /// waiting to be read.
    fn wait_ends(&self) -> Option<Instant> {
        let (wait, until) = self.wait?;
        (wait != Wait::Escape || self.flow.takes_input()).then_some(until)
    }

    pub fn deadline(&self) -> Option<Instant> {
        earliest([
            self.flow.deadline(),
            self.display.agreement_due(),
            self.display.next_frame(),
            self.wait_ends(),
        ])
    }

    pub fn wake(&mut self, now: Instant) -> Option<Incoming> {
        if self.flow.has_stalled(now) {
            return Some(Incoming::Close(Bye::Slow));
        } else if self.display.agreement_due().is_some_and(|due| due <= now) {
            return Some(Incoming::Switch(self.display.negotiated(Agreement::Refused)));
        }
        let is_over = self.wait_ends().is_some_and(|until| until <= now);
        match self.wait.take_if(|_| is_over)?.0 {
            Wait::TimingMark => return Some(Incoming::Close(Bye::Quit)),
            Wait::Escape => {
                self.display.owe_prompt();
                let key = self.reader.decoder().take_as_escape_key()?;
                return self.interpret(key, now);
            }
            Wait::Opening => self.display.mark_prompt(),
            Wait::Ping => {
                self.display.show(&Event::Ping, Viewer::Onlooker);
                self.wait_for(Wait::Reset, now);
            }
            Wait::Reset if self.link == Link::Open => self.link = Link::Testing,
            Wait::Reset => {}
        }
        None
    }

    fn wait_for(&mut self, wait: Wait, now: Instant) {
        self.wait = Some((wait, now + wait.limit()));
    }

    fn is_waiting_for(&self, wait: Wait) -> bool {
        self.wait.is_some_and(|(awaited, _)| awaited == wait)
    }
}
