//! The states of a table, and how each looks to someone who is there.

use std::sync::Arc;
use std::time::Instant;

use super::active_game::ActiveGame;
use super::finished_game::FinishedGame;
use super::members::Members;
use super::seats::{Intent, Seats};
use crate::protocol::{ClientId, Event, Lineup, Occasion, Place};
use crate::time::whole_seconds;

#[derive(Debug)]
pub enum State {
    /// A seat is free, and whoever is in the other wants a game.
    Waiting,
    Playing(ActiveGame),
    Finished(Box<FinishedGame>),
}

impl State {
    pub fn place(&self, seats: &Seats, client: ClientId) -> Place {
        match (self, seats.of_client(client).map(|(_, intent)| intent)) {
            (State::Waiting, _) | (State::Finished(..), Some(Intent::Newcomer)) => Place::Waiting,
            (State::Playing(round), _) => round.place(),
            (State::Finished(after), intent) => {
                after.record().place(intent == Some(Intent::Undecided))
            }
        }
    }

    /// Brings `client` up to date, as if they knew nothing.
    pub fn recap(&self, client: ClientId, members: &mut Members, now: Instant) {
        let seats = members.seats();
        let seat = seats.of_client(client);
        let introduce = |lineup: Lineup| {
            let board = Event::Board(lineup.game.clone());
            let token = seat.and_then(|(player, _)| seats.token(player).cloned());
            let start = Event::Start(Arc::new(lineup), Occasion::Update);
            [start].into_iter().chain(token.map(Event::Token)).chain([board])
        };
        let events = match (self, seat, members.room()) {
            (State::Playing(round), ..) => {
                let dropped = seats.held().map(|(player, until)| Event::Dropped {
                    player,
                    seconds: whole_seconds(until - now),
                });
                let turn = round.turn(now);
                introduce(members.lineup(round.game())).chain(dropped).chain(turn).collect()
            }
            (State::Finished(after), None | Some((_, Intent::Undecided)), _) => {
                let record = after.record();
                let result = [record.end(), Event::Score(record.lineup().score)];
                let offer = after.offers().chain(seat.map(|_| Event::Offer));
                introduce(record.lineup().clone()).chain(result).chain(offer).collect()
            }
            (_, None, Some(room)) if seats.free().is_some() => vec![Event::Vacancy(room.clone())],
            _ => vec![Event::Waiting(members.room().cloned())],
        };
        events.into_iter().for_each(|event| members.tell(client, event));
    }
}
