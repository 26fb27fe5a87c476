//! The server's side of one connection: bytes in, a request out, a reply in, and bytes out.
//!
//! There is no I/O here, and it all runs outside the core's lock.

mod activity;
mod agenda;
mod deadlines;
mod input;
mod intake;
mod output;
mod progress;

use std::sync::Arc;
use std::time::Instant;

use activity::Activity;
use agenda::Agenda;
use deadlines::{Deadlines, Timeout};
use input::Input;
use intake::{Intake, Taken};
use output::Output;
pub use output::{MAX_STALL, Peer, refusal_bytes};

use crate::computer::{Answer, Question};
use crate::config::Config;
use crate::core::{ClientEffect, Presence, Reply, Request, Subnet};
use crate::protocol::{Bye, Event, Refusal, ReviewContext, Update};
use crate::time::PauseGrace;

/// The protocol state of one connection. The connection's task holds it for as long as it runs.
///
/// | | The task calls |
/// |---|---|
/// | Bytes in | [`Link::on_wakeup`], with what it has read or whatever else has woken it |
/// | A request out | [`Link::next_request`], and takes the result to the core |
/// | A reply in | [`Link::show`] |
/// | Bytes out | [`Link::unsent`], and writes them |
pub struct Link {
    input: Input,
    output: Output,
    activity: Activity,
    agenda: Agenda,
    pause_grace: PauseGrace,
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

impl Link {
    pub fn new(peer: Peer, config: Arc<Config>, now: Instant) -> Link {
        Link {
            input: Input::new(peer),
            output: Output::new(peer, config.view),
            activity: Activity::new(config, now),
            agenda: Agenda::new(),
            pause_grace: PauseGrace::default(),
            bye: None,
        }
    }

    pub fn greet(&mut self, now: Instant) {
        self.output.greet(self.activity.config.view, now);
    }

    pub fn subnet(&self) -> Subnet {
        self.output.renderer.peer().subnet()
    }

    // Bytes in.

    pub fn wants_bytes(&self) -> bool {
        self.input.wants_bytes() && self.output.flow.allows_input()
    }

    /// Takes note of what has woken the task.
    pub fn on_wakeup(&mut self, wakeup: Wakeup, now: Instant) {
        self.activity.on_wakeup(now);
        if let Wakeup::Written(count) = wakeup {
            self.output.on_written(count);
        }
        // The task always tries to write first, so output that is still unsent means that the
        // socket is full. That has to be judged before anything more is rendered.
        self.catch_up(now);
        match wakeup {
            Wakeup::Read(bytes) => {
                self.input.receive(bytes);
                // The task's `select!` prefers reading to the core's wake-up, so a client that kept
                // sending would never get its updates without this.
                self.agenda.poll_soon();
            }
            Wakeup::ReadFailed => self.end(Bye::Lost),
            Wakeup::Written(_) => {}
            Wakeup::Notified => self.agenda.poll_soon(),
            Wakeup::Answer(answer) => self.show_answer(answer, now),
            Wakeup::Timeout => self.on_timeout(now),
        }
        self.finish_output(now);
    }

    // A request out.

    /// Returns the next thing to ask the core, with the connection's presence. `None` means that
    /// the task has to wait.
    pub fn next_request(&mut self, now: Instant) -> Option<(Request, Presence)> {
        let line = self.next_line(now);
        if self.bye.is_some() {
            return None;
        }
        let presence = Presence {
            has_spoken: self.input.has_spoken(),
            is_backed_up: self.output.flow.is_backed_up(),
            is_bot: self.output.renderer.is_bot(),
            has_ended_input: self.input.has_ended(),
            has_unended_line: !self.input.typed().is_empty(),
            // The line may be the choice, and must not find its sender paired a moment before.
            has_dialog_open: self.output.renderer.has_dialog_open()
                || (line.is_some() && self.agenda.had_dialog_open()),
        };
        let request = self.agenda.choose(line, presence)?;
        Some((request, presence))
    }

    /// Works through the input as far as its next line. Telnet's requests and the screen's keys
    /// need nothing from the core, and are answered on the way.
    fn next_line(&mut self, now: Instant) -> Option<Request> {
        while !self.agenda.has_request() && self.bye.is_none() {
            let taken = self.intake(now).take_next()?;
            if let Some(line) = self.on_taken(taken, now) {
                return Some(line);
            }
            self.finish_output(now);
        }
        None
    }

    fn intake(&mut self, now: Instant) -> Intake<'_> {
        Intake { input: &mut self.input, output: &mut self.output, activity: &self.activity, now }
    }

    /// Returns the request for a line. Anything else is dealt with here.
    fn on_taken(&mut self, taken: Taken, now: Instant) -> Option<Request> {
        match taken {
            Taken::Line(request) => {
                self.activity.restart_idle_time(now);
                return Some(request);
            }
            Taken::Answered(request) => self.agenda.add(request),
            Taken::CancelsReview => {
                self.activity.end_search();
                self.show_event(&Event::ReviewCancelled, now);
            }
            Taken::End(bye) => self.end(bye),
        }
        None
    }

    // A reply in.

    /// Renders the core's reply. Returns a search for the task to start, if the reply asks for one.
    pub fn show(&mut self, reply: Reply, now: Instant) -> Option<Question> {
        for update in reply.from_others {
            self.show_update(update, true, now);
        }
        for update in reply.from_request {
            self.output.flow.start_reply();
            self.show_update(update, false, now);
        }
        let mut search = None;
        match reply.effect {
            Some(ClientEffect::SwitchView(kind)) => {
                self.agenda.add(self.output.switch_view(kind, now))
            }
            Some(ClientEffect::ConfirmBotView) => self.output.renderer.confirm_view(),
            Some(ClientEffect::Search(question, record)) => {
                self.activity.start_search(&question, record, now);
                search = Some(question);
            }
            None => {}
        }
        self.finish_output(now);
        search
    }

    /// `is_news` says that others have caused the update, so a client that is behind may skip it.
    fn show_update(&mut self, update: Update, is_news: bool, now: Instant) {
        let has_status = update.status.is_some();
        let old_table = self.activity.status.location.table();
        if let Some(status) = update.status {
            self.activity.status = status;
        }
        let status = &self.activity.status;
        self.output.hand_over_token(&update.events, status, self.activity.config.grace);
        let may_be_skipped = is_news && status.location.table() == old_table;
        for event in self.output.filter(update.events, may_be_skipped, status) {
            self.show_event(&event, now);
        }
        // The next update may be of another game, so this one's prompt cannot wait for the end.
        if has_status && self.bye.is_none() {
            self.write_prompt(now);
        }
    }

    fn show_event(&mut self, event: &Event, now: Instant) {
        // The goodbye is rendered last of all, by `close`.
        if let Event::Bye(bye) = *event {
            return self.end(bye);
        }
        if let Event::Start(_, reason) = *event
            && self.activity.on_game_start(reason, now)
        {
            self.input.refuse_held_moves();
            self.show_event(&Event::Refused(Box::new(Refusal::ReviewCutShort)), now);
        }
        self.output.show(event, &self.activity.status, now);
    }

    fn show_answer(&mut self, answer: Option<Answer>, now: Instant) {
        if let Some(Answer::Progress(judged)) = answer {
            if let Some(progress) = self.activity.review_mut() {
                progress.judged = judged;
            }
            return;
        }
        let record = self.activity.review().and_then(|review| review.record);
        self.activity.end_search();
        self.output.flow.start_reply();
        match answer {
            Some(Answer::Hint(hint)) => self.show_event(&Event::Hint(hint), now),
            Some(Answer::Review(review)) => {
                let room = self.activity.status.room_with_friend();
                self.show_event(&Event::Review(review, ReviewContext { room, record }), now)
            }
            Some(Answer::Move(_) | Answer::Progress(_)) | None => self.end(Bye::Fault),
        }
    }

    /// Shows what was kept for a client that has fallen behind, once it has caught up.
    fn catch_up(&mut self, now: Instant) {
        let Some(backlog) = self.output.check_backlog(now) else { return };
        if backlog.needs_recap && self.activity.status.is_watching() {
            self.agenda.add(Some(Request::Recap));
        }
        for event in backlog.into_events() {
            self.show_event(&event, now);
        }
    }

    // Bytes out.

    /// What there is to write, if a write is due.
    pub fn unsent(&self) -> Option<&[u8]> {
        self.output.unsent()
    }

    /// Ends what has been rendered with the prompt, or on the full screen with a frame. That waits
    /// if there is more to come from the core at once.
    fn finish_output(&mut self, now: Instant) {
        if !self.agenda.has_request() && self.bye.is_none() {
            self.write_prompt(now);
            self.output.renderer.draw_frame(self.input.typed(), now);
            self.output.on_queued(now);
        }
    }

    /// The prompt follows from the status, so no command has to repeat it.
    fn write_prompt(&mut self, now: Instant) {
        if self.output.renderer.may_owe_prompt() {
            self.output.renderer.write_prompt(&self.activity.status, self.activity.prompt(), now);
        }
    }

    // Time.

    /// When the task should wake with [`Wakeup::Timeout`].
    pub fn deadline(&self) -> Option<Instant> {
        Deadlines::of(&self.input, &self.output, &self.activity).next(&self.pause_grace)
    }

    /// Meets one deadline that has passed. The task comes straight back for any other.
    fn on_timeout(&mut self, now: Instant) {
        let deadlines = Deadlines::of(&self.input, &self.output, &self.activity);
        match deadlines.passed(&mut self.pause_grace, now) {
            Some(Timeout::Idle) => self.end(Bye::Idle),
            Some(Timeout::IdleWarning) => {
                if let Some(warning) = self.activity.take_idle_warning(now) {
                    self.show_event(&warning, now);
                }
            }
            Some(Timeout::Lapse) => self.agenda.add(Some(Request::Lapse)),
            Some(Timeout::Stalled) => self.end(Bye::Slow),
            Some(Timeout::Agreement) => self.agenda.add(self.output.give_up_on_screen()),
            Some(Timeout::Wait) => {
                let taken = self.intake(now).end_wait();
                let line = self.on_taken(taken, now);
                self.agenda.add(line);
            }
            Some(Timeout::Progress) => self.report_progress(now),
            Some(Timeout::NextMove) if !self.agenda.has_request() => {
                self.output.on_next_move_asked();
                self.agenda.add(Some(Request::NextMove));
            }
            Some(Timeout::NextMove) | None => {}
        }
    }

    /// Tells a person how far their review has got. A client that is no longer being read is pinged
    /// if there is nothing to tell it, since only a write can show that it has gone.
    fn report_progress(&mut self, now: Instant) {
        let Some(review) = self.activity.review_mut() else { return };
        review.schedule_next_report(now);
        let news = if self.output.renderer.is_bot() { None } else { review.take_news() };
        if let Some(event) = news {
            self.show_event(&event, now);
        } else if self.output.is_socket() && (self.input.is_full() || self.input.has_ended()) {
            self.show_event(&Event::Ping, now);
        }
    }

    pub fn is_playing(&self) -> bool {
        self.activity.status.game_kind().is_some()
    }

    /// Whether the answer to the last search is still wanted.
    pub fn is_searching(&self) -> bool {
        self.activity.is_searching()
    }

    // Closing.

    /// Has the connection closed. The first reason is the one that counts.
    pub fn end(&mut self, bye: Bye) {
        self.bye.get_or_insert(bye);
    }

    /// The reason to close the connection, once there is one. Then call [`Link::close`].
    pub fn bye(&self) -> Option<Bye> {
        match self.bye? {
            Bye::EndOfInput if self.activity.status.playing().is_ok() => {
                Some(Bye::EndOfInputInGame)
            }
            bye => Some(bye),
        }
    }

    /// Returns the last bytes to send: what is unsent, what restores the terminal, and the goodbye.
    pub fn close(&mut self, bye: Bye) -> Vec<u8> {
        self.output.close(bye, &self.activity.status)
    }

    #[cfg(test)]
    pub fn status(&self) -> &crate::protocol::Status {
        &self.activity.status
    }
}
