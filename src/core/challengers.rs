//! Tells those who are playing the computer when a person, a challenger, is waiting for a game.

use std::collections::BTreeSet;

use crate::core::ClientId;
use crate::core::session::Session;
use crate::core::state::State;
use crate::protocol::{Event, GameKind, GameStatus, StartReason, Status};
use crate::rules::Shape;

/// Whether a person is waiting, and whom to tell when one is. The lobby keeps it up to date, and a
/// table with the computer consults it.
#[derive(Debug, Default)]
pub struct Challengers {
    /// The board that a person is waiting for, if anyone is.
    pub wanted: Option<Shape>,
    subscribers: BTreeSet<ClientId>,
}

impl Challengers {
    /// After a turn or the end of a game in `events`, mentions a person who is already waiting. If
    /// there is none, the client is subscribed to hear of the next.
    pub fn mention(
        &mut self,
        client: ClientId,
        session: &mut Session,
        events: &mut Vec<Event>,
        status: &Status,
    ) {
        let mut index = 0;
        while let Some(event) = events.get(index) {
            index += 1;
            match event {
                Event::Start(_, StartReason::NewGame) => {
                    session.challenger.heard_in_this_game = false
                }
                Event::Turn(_) | Event::End(..)
                    if !session.challenger.is_subscribed && should_hear(session, status) =>
                {
                    if let Some(shape) = self.wanted {
                        events.insert(index, notice(session, shape));
                    } else {
                        session.challenger.is_subscribed = true;
                        self.subscribers.insert(client);
                    }
                }
                _ => {}
            }
        }
    }

    /// Tells the subscribers that a person is waiting for that board, and ends their subscriptions.
    pub fn announce(shape: Shape, state: &mut State) {
        for client in std::mem::take(&mut state.challengers.subscribers) {
            let status = state.status(client);
            let session = &mut state.sessions[client];
            session.challenger.is_subscribed = false;
            if should_hear(session, &status) {
                let event = notice(session, shape);
                state.sessions.tell(client, event);
            }
        }
    }

    pub fn unsubscribe(&mut self, client: ClientId) {
        self.subscribers.remove(&client);
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        self.subscribers.is_empty()
    }
}

/// Whoever plays the computer hears of a challenger after each game. A person also hears in
/// mid-game the first time, and at most once for each game.
fn should_hear(session: &Session, status: &Status) -> bool {
    let is_bot = session.presence.is_bot;
    match status.game {
        GameStatus::Finished { kind: GameKind::AgainstComputer(_), .. } => {
            is_bot || !session.challenger.heard_in_this_game
        }
        GameStatus::Playing(_, GameKind::AgainstComputer(_)) => {
            !is_bot && !session.challenger.heard_ever
        }
        _ => false,
    }
}

fn notice(session: &mut Session, shape: Shape) -> Event {
    session.challenger.heard_ever = true;
    session.challenger.heard_in_this_game = true;
    Event::SomeoneWaits(shape)
}
