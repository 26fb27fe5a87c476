//! A client's hints and reviews: the game to review, and the one search that it may have running.

use std::sync::Arc;

use super::world::World;
use crate::computer::{Answer, Effort, Question};
use crate::protocol::{Event, Occasion, Refusal, Status};
use crate::rules::Game;

#[derive(Default)]
pub struct Coach {
    /// Kept from its end until the next game starts, wherever the client goes.
    last_game: Option<Arc<Game>>,
    is_searching: bool,
}

impl Coach {
    pub fn is_searching(&self) -> bool {
        self.is_searching
    }

    pub fn last_game(&self) -> Option<Arc<Game>> {
        self.last_game.clone()
    }

    pub fn review(&self) -> Result<Question, Refusal> {
        self.last_game().map(Question::Review).ok_or(Refusal::NoReview)
    }

    /// Gives what there is to show for now.
    pub fn ask(&mut self, question: Question, world: &mut impl World) -> Option<Event> {
        if let Some(answer) = question.answer_at_once() {
            return self.answered(answer);
        }
        let is_slow = matches!(question.effort(), Effort::Search(_));
        self.is_searching = true;
        world.search(question);
        is_slow.then_some(Event::Thinking)
    }

    pub fn answered(&mut self, answer: Answer) -> Option<Event> {
        self.is_searching = false;
        match answer {
            Answer::Hint(hint) => Some(Event::Hint(hint)),
            Answer::Review(review) => Some(Event::Review(review)),
            Answer::Move(_) => None,
        }
    }

    /// Follows the games that the client sees. Lines wait for a search, so a new game has to cut a
    /// review short, or a move typed out of turn would be kept and played later.
    pub fn observe(&mut self, event: &Event, status: &Status) -> Result<(), Refusal> {
        let is_seated = status.playing().is_ok();
        match event {
            Event::End(ending, game) if ending.is_a_result() => self.last_game = Some(game.clone()),
            Event::Start(_, occasion) if *occasion == Occasion::NewGame || is_seated => {
                let was_reviewing = self.last_game.take().is_some() && self.is_searching;
                self.is_searching &= !was_reviewing;
                return if was_reviewing { Err(Refusal::ReviewCutShort) } else { Ok(()) };
            }
            _ => {}
        }
        Ok(())
    }
}
