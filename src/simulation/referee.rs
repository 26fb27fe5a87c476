//! Watches all that goes in and out of every table, and panics at whatever breaks a promise.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use crate::protocol::{ClientId, Ending, Event, Occasion, TableId, Update};
use crate::rules::{Game, Player, Square};
use crate::table::{Input, Output, Report, Request, Table};

#[derive(Default)]
pub struct Referee {
    places: BTreeMap<ClientId, TableId>,
    /// The moves of each game that is on, as its table has told them.
    games: BTreeMap<TableId, Vec<Square>>,
    /// The tables with a seat held, whose game goes on with nobody there.
    held: BTreeSet<TableId>,
    /// Those whom a table has let go at their own request, who have yet to hear the outcome.
    let_go: BTreeSet<ClientId>,
    requests: usize,
    pub starts: usize,
    /// How many games have ended for each reason.
    pub endings: BTreeMap<&'static str, usize>,
}

impl Referee {
    pub fn oversee(&mut self, table: &mut Table, input: Input, now: Instant) -> Output {
        let id = table.id();
        // Whoever is brought up to date hears of things that are no news to the others.
        let (mut recapped, mut leaver, mut before) = (None, None, None);
        match input {
            Input::Arrive(client, ..) => {
                assert_eq!(self.places.insert(client, id), None, "{client:?} is in two places");
                recapped = Some(client);
            }
            Input::Request(client, Request::Recap) => recapped = Some(client),
            // Printing a table is slow, so only some requests get this.
            Input::Request(..) => {
                self.requests += 1;
                before = self.requests.is_multiple_of(8).then(|| format!("{table:?}"));
            }
            Input::Leave(client) => leaver = Some(client),
            _ => {}
        }
        let output = table.handle(input, now);

        if output.updates.iter().any(|(_, update)| is_refusal(update)) {
            assert!(output.updates.len() == 1 && output.reports.is_empty(), "{output:?}");
            assert!(before.is_none_or(|it| it == format!("{table:?}")), "a refusal changed it");
        }
        for (client, _) in &output.updates {
            assert_eq!(self.places.get(client), Some(&id), "{client:?} is told of another table");
        }
        for report in &output.reports {
            match report {
                Report::Left(client, _) => {
                    assert_eq!(self.places.remove(client), Some(id));
                    self.let_go.extend(leaver.filter(|leaver| leaver == client));
                }
                Report::Card(card) => {
                    let [one, two] = card.clients.0;
                    assert!(one.is_none() || one != two, "{one:?} holds two seats");
                    if card.held > 0 {
                        self.held.insert(id)
                    } else {
                        self.held.remove(&id)
                    };
                }
                _ => {}
            }
        }
        self.check_news(id, &output, recapped);
        output
    }

    /// A refusal from the lobby has not cost the client its place.
    pub fn check_outcome(&mut self, client: ClientId, update: &Update) {
        let has_left = update.answers && self.let_go.remove(&client);
        assert!(!(has_left && is_refusal(update)), "{client:?} has left, and is refused");
    }

    /// All who stay at a table hear the same of its game, and that follows the rules.
    fn check_news(&mut self, id: TableId, output: &Output, recapped: Option<ClientId>) {
        let news_for = |client: ClientId| -> Vec<&Event> {
            let updates = output.updates.iter().filter(|(to, _)| *to == client);
            updates.flat_map(|(_, update)| &update.events).filter(|it| gist(it).is_some()).collect()
        };
        let present =
            self.places.iter().filter(|&(_, table)| *table == id).map(|(&client, _)| client);
        let mut witnesses: Vec<Vec<&Event>> =
            present.clone().filter(|&client| Some(client) != recapped).map(news_for).collect();
        let same = |pair: &[Vec<&Event>]| {
            pair[0].iter().map(|it| gist(it)).eq(pair[1].iter().map(|it| gist(it)))
        };
        assert!(witnesses.windows(2).all(same), "they were told different things: {output:?}");
        if witnesses.is_empty() {
            // What the last to leave hears, or the first to arrive, unless that is only a recap.
            let is_new = |news: &Vec<&Event>| matches!(news.first(), Some(Event::Start(..)));
            let others = output.updates.iter().map(|&(client, _)| (client, news_for(client)));
            witnesses.extend(
                others.filter(|(it, news)| Some(*it) != recapped || is_new(news)).map(|it| it.1),
            );
        }
        let is_deserted = present.count() == 0;
        for event in witnesses.into_iter().max_by_key(Vec::len).unwrap_or_default() {
            self.follow(id, event);
        }
        if is_deserted && !self.held.contains(&id) {
            self.games.remove(&id);
        }
        let is_undecided = |game: &Game| verdict(game).is_none();
        for (_, update) in &output.updates {
            let playing = update.status.as_ref().and_then(|status| status.playing().ok());
            assert!(playing.is_none_or(|(game, _)| is_undecided(game)), "the game should be over");
        }
    }

    fn follow(&mut self, id: TableId, event: &Event) {
        match event {
            Event::Start(lineup, _) => {
                let last = self.games.insert(id, lineup.game.moves().to_vec());
                assert_eq!(last, None, "the last game never ended");
                self.starts += 1;
            }
            Event::Moved(game) => {
                let moves = self.games.get_mut(&id).expect("a move in no game");
                moves.extend(game.last_move());
                assert_eq!(moves, game.moves());
            }
            Event::Undone(game) => {
                let last = self.games.insert(id, game.moves().to_vec());
                assert!(
                    last.is_none_or(|last| last.starts_with(game.moves()) && last != game.moves())
                );
            }
            Event::End(ending, game) => {
                assert_eq!(self.games.remove(&id).expect("a game ended twice"), game.moves());
                let on_the_board = matches!(ending, Ending::Line(_) | Ending::Draw);
                assert_eq!(verdict(game), on_the_board.then_some(*ending), "{game:?}");
                *self.endings.entry(ending.code()).or_default() += 1;
            }
            _ => {}
        }
    }
}

fn is_refusal(update: &Update) -> bool {
    update.events.iter().any(|event| matches!(event, Event::Refused(_)))
}

/// What an event says of the course of the game, if anything.
fn gist(event: &Event) -> Option<(u8, &[Square], Option<Ending>)> {
    match event {
        Event::Start(lineup, Occasion::NewGame) => Some((0, lineup.game.moves(), None)),
        Event::Moved(game) => Some((1, game.moves(), None)),
        Event::Undone(game) => Some((3, game.moves(), None)),
        Event::End(ending, game) => Some((2, game.moves(), Some(*ending))),
        _ => None,
    }
}

/// What the board says, by looking along every line of it.
fn verdict(game: &Game) -> Option<Ending> {
    let (shape, board) = (game.shape(), game.board());
    if game.moves().len() < 2 * usize::from(shape.line()) - 1 {
        return None;
    }
    let fills =
        |player| shape.lines().any(|mut line| line.all(|square| board[square] == Some(player)));
    let winner = Player::BOTH.into_iter().find(|&player| fills(player));
    winner.map(Ending::Line).or((board.free().count() == 0).then_some(Ending::Draw))
}
