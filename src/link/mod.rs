//! One client's side of the server: the steps that join its input to the core, and the core's
//! replies to its output. There is no I/O here, and it all runs outside the core's lock.

mod input;
mod meter;
mod output;

use std::sync::Arc;
use std::time::{Duration, Instant};

use input::{Input, OrderedInput, Wait};
use meter::WorkMeter;
pub use output::{MAX_STALL, Peer};
use output::{Output, Renderer, SocketState, Switch};

use crate::computer::{Answer, Question};
use crate::config::Config;
use crate::core::{FollowUp, Presence, Reply, Request};
use crate::protocol::input::{Decoded, Decoder, TIMING_MARK, Verb};
use crate::protocol::{
    Agreement, Bye, Event, Location, Refusal, StartReason, Status, Update, ViewKind, Viewer,
};
use crate::time::{PauseGrace, earliest};

/// The protocol state of one connection. The connection's task holds it for as long as it runs.
///
/// The task waits for what [`Link::unsent`], [`Link::wants_bytes`] and [`Link::deadline`] ask
/// for, and passes what happens to [`Link::on_wakeup`]. Then it takes each
/// [`Link::next_request`] to the core, and brings the reply to [`Link::show`].
pub struct Link {
    config: Arc<Config>,
    input: Input,
    output: Output,
    /// The status that came with the last update.
    status: Status,
    /// What to ask the core next. No more input is taken until it has been asked.
    request: Option<Request>,
    /// Whether the core may have updates waiting.
    should_poll: bool,
    /// What the core was last told about this connection.
    reported: Presence,
    has_spoken: bool,
    /// The hint or review that is being worked out.
    search: Option<Advice>,
    /// The last time that the client sent a line, or had no need to.
    last_active: Instant,
    pause_grace: PauseGrace,
    /// What the present step is working for.
    work: Work,
    meter: WorkMeter,
    bye: Option<Bye>,
}

/// Why a connection's task has woken.
#[derive(Debug)]
pub enum Wakeup<'a> {
    /// No bytes is the end of input.
    Read(&'a [u8]),
    ReadFailed,
    /// The number of bytes written, or `None` for a write that failed.
    Written(Option<usize>),
    /// The core has updates for this client.
    Notified,
    /// The client's search has ended. `None` is one that panicked.
    Answer(Option<Answer>),
    Timeout,
}

/// The cause of a step, which decides who pays for its time.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Work {
    /// Updates from others, or nothing at all.
    NotOwn,
    OwnMove,
    /// Any other input, or the frame or the review that it has called for.
    OwnInput,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Advice {
    Hint,
    Review,
}

impl Link {
    pub fn new(peer: Peer, config: Arc<Config>, now: Instant) -> Link {
        let decoder = match peer {
            Peer::Socket(_) => Decoder::default(),
            Peer::Console(_) => Decoder::for_console(),
        };
        Link {
            input: Input::new(decoder),
            output: Output::new(peer, config.view),
            config,
            status: Status::default(),
            // The first thing to ask is where the core has put this client.
            request: Some(Request::Poll),
            should_poll: false,
            reported: Presence::default(),
            has_spoken: false,
            search: None,
            last_active: now,
            pause_grace: PauseGrace::default(),
            work: Work::NotOwn,
            meter: WorkMeter::default(),
            bye: None,
        }
    }

    pub fn greet(&mut self, now: Instant) {
        self.show_event(&Event::Welcome, now);
        if self.config.view == ViewKind::Screen
            && let Switch::Refused(refusal) = self.output.renderer.switch(ViewKind::Screen, now)
        {
            self.show_event(&Event::Refused(Box::new(refusal)), now);
        }
    }

    // What the task should wait for.

    /// What there is to write, if a write is due.
    pub fn unsent(&self) -> Option<&[u8]> {
        self.output.unsent()
    }

    pub fn wants_bytes(&self) -> bool {
        self.takes_input()
            && !self.input.has_bytes()
            && !self.input.has_ended()
            && !self.input.is_full()
    }

    /// Whether the answer to the last search is still wanted.
    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    pub fn deadline(&self) -> Option<Instant> {
        let due = self.due().map(|due| self.pause_grace.apply(due));
        earliest([due, self.next_move_due(), self.input.paused_until])
    }

    /// The reason to close the connection, once there is one. Then call [`Link::close`].
    pub fn bye(&self) -> Option<Bye> {
        match self.bye? {
            Bye::EndOfInput if self.status.playing().is_ok() => Some(Bye::EndOfInputInGame),
            bye => Some(bye),
        }
    }

    /// Returns the last bytes to send: what is unsent, what restores the terminal, and the goodbye.
    pub fn close(&mut self, bye: Bye) -> Vec<u8> {
        self.output.renderer.close(bye)
    }

    // The steps of a request. The rest of this file is their details.

    /// Takes note of what has woken the task.
    pub fn on_wakeup(&mut self, wakeup: Wakeup, now: Instant) {
        // Time spent waiting for others is not idle time. This has to come before the update that
        // ends the wait.
        if self.may_be_silent() {
            self.last_active = now;
        }
        self.input.end_pause_if_due(now);
        if let Wakeup::Written(count) = wakeup {
            self.output.on_written(count);
        }
        // The task always tries to write first, so output that is still unsent means that the
        // socket is full. That has to be judged before anything more is rendered.
        self.catch_up(now);
        match wakeup {
            Wakeup::Read(bytes) => {
                self.has_spoken |= !bytes.is_empty();
                self.input.receive(bytes);
                // The task's `select!` prefers reading to the core's wake-up, so a client that kept
                // sending would never get its updates without this.
                self.should_poll = true;
            }
            Wakeup::ReadFailed => self.end(Bye::Lost),
            Wakeup::Written(_) => {}
            Wakeup::Notified => self.should_poll = true,
            Wakeup::Answer(answer) => self.on_answer(answer, now),
            Wakeup::Timeout => self.on_timeout(now),
        }
    }

    /// Works through the input until there is something to ask the core, and returns that with the
    /// connection's presence. `None` means that the task has to wait, and the output has been
    /// finished off with its prompt.
    ///
    /// A line gets here through `take_input`, `on_decoded` and `act_on`, which sets `request`.
    pub fn next_request(&mut self, now: Instant) -> Option<(Request, Presence)> {
        while self.request.is_none() && self.bye.is_none() {
            self.finish_output(now);
            if !self.take_input(now) {
                break;
            }
            self.work = Work::OwnInput;
        }
        let presence = Presence {
            has_spoken: self.has_spoken,
            is_backed_up: self.output.flow.is_backed_up(),
            is_bot: self.output.renderer.is_bot(),
            has_unended_line: !self.input.typed().is_empty(),
        };
        let request = match self.request.take() {
            _ if self.bye.is_some() => return None,
            Some(request) => request,
            None if self.should_poll || presence != self.reported => Request::Poll,
            None => return None,
        };
        self.should_poll = false;
        self.reported = presence;
        Some((request, presence))
    }

    /// Renders the core's reply. Returns a search for the task to start, if the reply asks for one.
    pub fn show(&mut self, reply: Reply, now: Instant) -> Option<Question> {
        if reply.was_a_move {
            self.work = Work::OwnMove;
        }
        for update in reply.from_others {
            self.show_update(update, true, now);
        }
        for update in reply.from_request {
            self.output.flow.start_reply();
            self.show_update(update, false, now);
        }
        match reply.follow_up? {
            FollowUp::SwitchView(kind) => {
                let switch = self.output.renderer.switch(kind, now);
                self.on_switch(switch);
                None
            }
            FollowUp::Search(question) => {
                let is_review = matches!(question, Question::Review(_));
                self.search = Some(if is_review { Advice::Review } else { Advice::Hint });
                Some(question)
            }
        }
    }

    /// Ends a step that took `time`. Returns what to charge the client's address, if anything.
    pub fn cost_of_step(&mut self, time: impl FnOnce() -> Duration) -> Option<Duration> {
        let work = self.work;
        // A frame may be drawn some steps after the key that called for it.
        let has_frame_to_come = work == Work::OwnInput && self.output.renderer.owes_frame();
        if !has_frame_to_come {
            self.work = Work::NotOwn;
        }
        if work == Work::NotOwn || !self.output.is_socket() {
            return None;
        }
        self.meter.record(time(), work == Work::OwnMove)
    }

    /// Leaves the client's input alone until then. Its output goes on as usual.
    pub fn pause_input(&mut self, until: Option<Instant>) {
        self.input.paused_until = until;
    }

    // Input.

    fn takes_input(&self) -> bool {
        self.output.flow.allows_input() && self.input.paused_until.is_none()
    }

    /// Takes one piece of input, if there is any that can be taken now. Returns whether it did.
    fn take_input(&mut self, now: Instant) -> bool {
        if !self.takes_input() {
            return false;
        }
        if !self.holds_lines() {
            if let Some(held) = self.input.take_held() {
                self.output.flow.start_reply();
                self.act_on(held, now);
                return true;
            }
        } else if self.output.socket == SocketState::Broken {
            self.end(Bye::Lost);
            return false;
        } else if self.input.is_full() {
            return false;
        }

        if self.input.has_bytes() {
            self.output.flow.start_reply();
            let is_full_screen = self.output.renderer.is_full_screen();
            if is_full_screen {
                // The screen echoes what is typed.
                self.output.renderer.owe_prompt();
            }
            if let Some(decoded) = self.input.decode(is_full_screen, now) {
                self.on_decoded(decoded, now);
            }
            return true;
        }
        self.input.has_ended() && self.on_end_of_input(now)
    }

    /// While the computer thinks, lines wait their turn, so that a whole game can be piped in.
    /// Reading goes on, so that leaving is still noticed.
    fn holds_lines(&self) -> bool {
        self.is_searching() || self.status.awaits_own_turn()
    }

    fn on_decoded(&mut self, decoded: Decoded, now: Instant) {
        let is_interrupted = self.input.is_interrupted();
        let renderer = &mut self.output.renderer;
        let in_order = match decoded {
            Decoded::Option(verb, option) if is_interrupted || !self.input.is_holding() => {
                return self.on_telnet_option(verb, option, now);
            }
            Decoded::Option(verb, option) => OrderedInput::TelnetOption(verb, option),
            _ if is_interrupted => return self.end(Bye::Quit),
            Decoded::Line(line) => match renderer.screen() {
                None => OrderedInput::Line(line),
                Some(screen) => match screen.enter(line, now) {
                    Some(line) => OrderedInput::Line(line),
                    None => return,
                },
            },
            Decoded::Key(key) => {
                match renderer.screen().and_then(|screen| screen.press(key, now)) {
                    Some(line) => OrderedInput::Line(line),
                    None => return,
                }
            }
            Decoded::Unreadable(refusal) => OrderedInput::Unreadable(refusal),
            Decoded::End => OrderedInput::End,
            Decoded::Stop(bye) => return self.end(bye),
            Decoded::Interrupt => return self.input.wait_for(Wait::TimingMark, now),
            Decoded::AreYouThere => return renderer.show(&Event::StillHere, Viewer::Onlooker),
            Decoded::Noise => return renderer.owe_prompt(),
            Decoded::Window(size) => return renderer.resize(size),
        };
        if self.holds_lines() { self.input.hold(in_order) } else { self.act_on(in_order, now) }
    }

    fn act_on(&mut self, input: OrderedInput, now: Instant) {
        match input {
            OrderedInput::Line(line) => {
                self.last_active = now;
                self.output.renderer.owe_prompt();
                self.request = Some(Request::Line(line));
            }
            OrderedInput::Unreadable(refusal) => {
                self.last_active = now;
                self.request = Some(Request::Refuse(refusal));
            }
            OrderedInput::TelnetOption(verb, option) => self.on_telnet_option(verb, option, now),
            // Even a watcher leaves on Ctrl-D, since it can press no other key afterwards.
            OrderedInput::End => self.end(Bye::EndOfInput),
        }
    }

    fn on_telnet_option(&mut self, verb: Verb, option: u8, now: Instant) {
        let renderer = &mut self.output.renderer;
        let switch = renderer.negotiate(verb, option);
        if (verb, option) == (Verb::Do, TIMING_MARK) {
            // Telnet has discarded our output since it asked for the timing mark.
            renderer.owe_prompt();
            if self.input.is_interrupted() {
                self.end(Bye::Quit);
            }
        } else if renderer.may_need_mark() && self.input.awaited().is_none() {
            self.input.wait_for(Wait::TelnetOpening, now);
        }
        if let Some(switch) = switch {
            self.on_switch(switch);
        }
    }

    /// Call this when no more bytes will come. Returns whether it has taken any input.
    fn on_end_of_input(&mut self, now: Instant) -> bool {
        if let Some(line) = self.input.take_last_line() {
            self.on_decoded(line, now);
            return true;
        }
        // A watcher's input may end and the watching go on, and held lines are still to be played.
        let may_stay = self.holds_lines()
            || self.status.is_in_audience()
            || matches!(self.status.location, Location::Outside(_));
        if self.output.socket == SocketState::Broken {
            self.end(Bye::Lost);
        } else if self.output.renderer.agreement_due().is_some() {
            self.give_up_on_screen();
            return true;
        } else if !may_stay {
            self.end(if self.input.is_interrupted() { Bye::Quit } else { Bye::EndOfInput });
        } else if self.output.socket == SocketState::Open
            && self.output.is_socket()
            && self.input.awaited().is_none()
        {
            self.input.wait_for(Wait::Ping, now);
        }
        false
    }

    // Output.

    /// `is_news` says that others have caused the update, so a client that is behind may skip it.
    fn show_update(&mut self, update: Update, is_news: bool, now: Instant) {
        let has_status = update.status.is_some();
        let old_table = self.status.location.table();
        if let Some(status) = update.status {
            self.status = status;
        }
        self.output.hand_over_token(&update.events, &self.status, self.config.grace);
        let may_be_skipped = is_news && self.status.location.table() == old_table;
        for event in self.output.filter(update.events, may_be_skipped, &self.status) {
            self.show_event(&event, now);
        }
        // The next update may be of another game, so this one's prompt cannot wait for the end.
        if has_status && self.bye.is_none() {
            self.write_prompt(now);
        }
    }

    fn show_event(&mut self, event: &Event, now: Instant) {
        match *event {
            // The goodbye is rendered last of all, by `close`.
            Event::Bye(bye) => return self.end(bye),
            Event::Start(_, reason) => self.on_game_start(reason, now),
            _ => {}
        }
        self.output.show(event, &self.status, now);
    }

    /// A new game cuts a review short. Lines wait for a review, so a move that was typed out of
    /// turn would otherwise be kept and played later.
    fn on_game_start(&mut self, reason: StartReason, now: Instant) {
        if reason == StartReason::NewGame {
            self.last_active = now;
        }
        if self.search == Some(Advice::Review) && self.status.starts_a_game(reason) {
            self.search = None;
            self.input.refuse_held_moves();
            self.show_event(&Event::Refused(Box::new(Refusal::ReviewCutShort)), now);
        }
    }

    fn on_answer(&mut self, answer: Option<Answer>, now: Instant) {
        self.search = None;
        self.work = Work::OwnInput;
        self.output.flow.start_reply();
        match answer {
            Some(Answer::Hint(hint)) => self.show_event(&Event::Hint(hint), now),
            Some(Answer::Review(review)) => self.show_event(&Event::Review(review), now),
            Some(Answer::Move(_)) | None => self.end(Bye::Fault),
        }
    }

    /// Shows what was kept for a client that has fallen behind, once it has caught up.
    fn catch_up(&mut self, now: Instant) {
        let Some(backlog) = self.output.check_backlog(now) else { return };
        if backlog.needs_recap && self.status.is_watching() {
            self.request = Some(Request::Recap);
        }
        for event in backlog.into_events() {
            self.show_event(&event, now);
        }
    }

    /// Ends what has been rendered with the prompt, or on the full screen with a frame.
    fn finish_output(&mut self, now: Instant) {
        self.write_prompt(now);
        self.output.renderer.draw_frame(self.input.typed(), now);
        self.output.on_queued(now);
    }

    /// The prompt follows from the status, so no command has to repeat it.
    fn write_prompt(&mut self, now: Instant) {
        let prompt = self.status.prompt().filter(|_| !self.is_searching());
        self.output.renderer.write_prompt(&self.status, prompt, now);
    }

    fn on_switch(&mut self, switch: Switch) {
        match switch {
            Switch::Done => {
                self.output.show_token_again();
                self.request = Some(Request::ViewChanged);
            }
            Switch::Asked => {}
            Switch::Refused(refusal) => self.request = Some(Request::Refuse(refusal)),
        }
    }

    /// The client has not agreed to the full screen, and now never will.
    fn give_up_on_screen(&mut self) {
        let switch = self.output.renderer.negotiated(Agreement::Refused);
        self.on_switch(switch);
    }

    // Time.

    /// The nearest deadline that the client could meet by sending or reading something.
    fn due(&self) -> Option<Instant> {
        let Output { renderer, flow, .. } = &self.output;
        earliest([
            self.idle_deadline(),
            flow.deadline(),
            renderer.agreement_due(),
            renderer.next_frame(),
            self.input.deadline(self.takes_input()),
        ])
    }

    /// Meets one deadline that has passed. The task comes straight back for any other.
    fn on_timeout(&mut self, now: Instant) {
        let has_passed = |deadline: Option<Instant>| deadline.is_some_and(|due| due <= now);
        if !self.due().is_some_and(|due| self.pause_grace.has_passed(due, now)) {
            if has_passed(self.next_move_due()) && self.request.is_none() {
                self.output.on_next_move_asked();
                self.request = Some(Request::NextMove);
            }
        } else if has_passed(self.idle_deadline()) {
            self.end(Bye::Idle);
        } else if self.output.flow.has_stalled(now) {
            self.end(Bye::Slow);
        } else if has_passed(self.output.renderer.agreement_due()) {
            self.give_up_on_screen();
        } else if has_passed(self.input.deadline(self.takes_input()))
            && let Some(wait) = self.input.end_wait()
        {
            self.on_wait_over(wait, now);
        }
    }

    fn on_wait_over(&mut self, wait: Wait, now: Instant) {
        match wait {
            Wait::TimingMark => self.end(Bye::Quit),
            Wait::Escape => {
                self.output.renderer.owe_prompt();
                if let Some(key) = self.input.take_as_escape_key() {
                    self.on_decoded(key, now);
                }
            }
            Wait::TelnetOpening => self.output.renderer.mark_prompt(),
            Wait::Ping => {
                self.output.renderer.show(&Event::Ping, Viewer::Onlooker);
                self.input.wait_for(Wait::Reset, now);
            }
            Wait::Reset if self.output.socket == SocketState::Open => {
                self.output.socket = SocketState::Probing
            }
            Wait::Reset => {}
        }
    }

    fn next_move_due(&self) -> Option<Instant> {
        self.output.next_move_due(!self.config.pace.is_zero())
    }

    fn idle_deadline(&self) -> Option<Instant> {
        let limit = self.config.idle_timeout?;
        (!self.may_be_silent()).then(|| self.last_active + limit)
    }

    /// Whether the client has nothing to say just now, or is already being timed by a move clock.
    fn may_be_silent(&self) -> bool {
        let is_timed = self.config.move_time.is_some() && self.status.is_playing_a_person();
        is_timed || self.status.is_watching() || self.status.awaits_a_move() || self.is_searching()
    }

    /// Closes the connection. The first reason is the one that counts.
    pub fn end(&mut self, bye: Bye) {
        self.bye.get_or_insert(bye);
    }

    #[cfg(test)]
    pub fn status(&self) -> &Status {
        &self.status
    }
}

/// All that is sent to a connection that the server has no room for.
pub fn refusal_bytes(peer: Peer, view: ViewKind, bye: Bye) -> Vec<u8> {
    let is_bot = view == ViewKind::Bot;
    let mut renderer = Renderer::new(peer, if is_bot { ViewKind::Bot } else { ViewKind::Text });
    if is_bot {
        renderer.show(&Event::Welcome, Viewer::Onlooker);
    }
    renderer.close(bye)
}
