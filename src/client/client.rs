//! The client's state machine: it joins a connection's bytes to its session, and keeps its time.

use std::sync::Arc;
use std::time::Instant;

use super::connection::{Connection, Intake};
use super::display::{Display, Peer, Switch};
use super::session::{Context, Session};
use super::standing::Standing;
use super::world::World;
use crate::computer::Answer;
use crate::config::Config;
use crate::protocol::{Bye, ClientId, Event, Update, ViewKind, Viewer};
use crate::table::Presence;
use crate::time::{PauseGrace, earliest};

#[derive(Debug)]
pub enum Stimulus<'a> {
    /// No bytes is the end of input.
    Read(&'a [u8]),
    /// `None` is a write that failed.
    Wrote(Option<usize>),
    /// The answer to [`Intake::Continue`].
    Continue,
    Update(Update),
    Answer(Answer),
    /// The deadline has passed.
    Time,
    Close(Bye),
}

pub struct Client {
    connection: Connection,
    session: Session,
    standing: Standing,
    pause_grace: PauseGrace,
}

impl Client {
    /// Greets a new connection, and asks the host for its first place.
    pub fn new(
        id: ClientId,
        peer: Peer,
        config: Arc<Config>,
        world: &mut impl World,
        now: Instant,
    ) -> Client {
        let mut display = Display::new(peer, config.view);
        display.show(&Event::Welcome, Viewer::Onlooker);
        if config.view == ViewKind::Screen
            && let Switch::Refused(refusal) = display.switch(config.view, now)
        {
            display.show(&Event::Refused(Box::new(refusal)), Viewer::Onlooker);
        }
        let is_queued = world.host(|host| host.enter(id, peer.subnet(), now));
        Client {
            connection: Connection::new(display),
            session: Session::new(id, config, now),
            standing: Standing::new(is_queued, now),
            pause_grace: PauseGrace::default(),
        }
    }

    /// Gives the reason to close the connection, once there is one. Then call [`Client::close`].
    pub fn handle(
        &mut self,
        stimulus: Stimulus,
        world: &mut impl World,
        now: Instant,
    ) -> Option<Bye> {
        self.session.excuse_silence(now);
        let is_due = matches!(stimulus, Stimulus::Time)
            && self.due().is_some_and(|due| self.pause_grace.has_passed(due, now));
        let Client { connection, session, standing, .. } = self;
        let is_answer = matches!(
            stimulus,
            Stimulus::Answer(_) | Stimulus::Update(Update { answers: true, .. })
        );
        if let Stimulus::Wrote(count) = stimulus {
            connection.sent(count);
        }
        let is_backed_up = connection.check_flow(is_answer, now);
        let has_spoken = matches!(stimulus, Stimulus::Read([_, ..]));
        standing.report(session.id(), Presence { has_spoken, is_backed_up }, world, now);

        let cx = &mut Context { connection, world, now };
        session.keep_up(is_backed_up, cx);
        match stimulus {
            Stimulus::Read(bytes) => cx.connection.received(bytes),
            Stimulus::Wrote(_) | Stimulus::Continue => {}
            Stimulus::Update(update) => {
                standing.observe(&update.events, now);
                session.update(update, cx);
            }
            Stimulus::Answer(answer) => session.answered(answer, cx),
            Stimulus::Time if is_due => session.wake(cx),
            Stimulus::Time => session.ask_for_next_move(cx),
            Stimulus::Close(bye) => session.end(bye),
        }
        session.settle(cx);
        if let Some(wanted) =
            session.wanted().filter(|&it| cx.connection.intake(it) == Intake::Continue)
        {
            cx.connection.next(wanted, now).into_iter().for_each(|it| session.obey(it, cx));
            session.settle(cx);
        }
        session.bye()
    }

    /// Leaves the host and any table, and gives the last bytes to send.
    pub fn close(&mut self, bye: Bye, world: &mut impl World, now: Instant) -> Vec<u8> {
        world.host(|host| host.exit(self.session.id(), bye, now));
        self.connection.display_mut().close(bye)
    }

    pub fn unsent(&self) -> Option<&[u8]> {
        self.connection.unsent()
    }

    pub fn intake(&self) -> Intake {
        self.session.wanted().map_or(Intake::Nothing, |wanted| self.connection.intake(wanted))
    }

    pub fn deadline(&self) -> Option<Instant> {
        // An answer is never long in coming, and nothing can be done before it.
        self.session.wanted()?;
        let next_move = self.session.next_move_due(self.connection.display());
        earliest([
            self.due().map(|due| self.pause_grace.apply(due)),
            self.standing.deadline(),
            next_move,
        ])
    }

    /// The nearest deadline that input can meet.
    fn due(&self) -> Option<Instant> {
        earliest([self.connection.deadline(), self.session.idle_deadline()])
    }

    #[cfg(test)]
    pub fn status(&self) -> &crate::protocol::Status {
        self.session.status()
    }

    /// Whether the last search that was asked for is still wanted.
    pub fn is_searching(&self) -> bool {
        self.session.is_searching()
    }
}
