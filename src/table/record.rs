//! A finished game. Whoever comes or goes afterwards, it stays as it was.

use std::time::Instant;

use super::active_game::ActiveGame;
use super::clock::Timing;
use crate::protocol::{Ending, Event, GameKind, Lineup, Place, TableId, Who};

#[derive(Debug)]
pub struct Record {
    lineup: Lineup,
    contest: GameKind,
    ending: Ending,
}

impl Record {
    pub fn new(lineup: Lineup, contest: GameKind, ending: Ending) -> Record {
        log_end(&lineup, Some(ending), ending.code());
        Record { lineup, contest, ending }
    }

    pub fn lineup(&self) -> &Lineup {
        &self.lineup
    }

    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// The game as it was before its end, if that came on the board.
    pub fn reopen(&self, timing: Option<Timing>, now: Instant) -> Option<ActiveGame> {
        let game = &self.lineup.game;
        game.outcome().map(|_| ActiveGame::new(game.clone(), self.contest, timing, now))
    }

    pub fn end(&self) -> Event {
        Event::End(self.ending, self.lineup.game.clone())
    }

    pub fn place(&self, offered: bool) -> Place {
        Place::Finished { game: self.lineup.game.clone(), contest: self.contest, offered }
    }
}

/// The span is made here, as one kept by every task would add a fifth to a connection's memory.
pub fn log_end(lineup: &Lineup, ending: Option<Ending>, reason: &str) {
    let Lineup { id: TableId(id), game, players, .. } = lineup;
    tracing::info!(
        parent: &tracing::info_span!("table", id),
        game = id,
        board = %game.shape(),
        computer = players.iter().any(|who| matches!(who, Who::Computer(_))),
        moves = game.moves().len(),
        winner = ending.and_then(Ending::winner).map(|winner| winner.number()),
        reason = %reason,
        "game over",
    );
}
