//! The limits on how often a connection may err, chat or abandon a game.

use std::time::Instant;

use crate::protocol::{Bye, Ending, Refusal, Viewer};
use crate::time::{ChatRateLimit, RateLimit, whole_seconds};

/// Far more than a person mistypes; a bot in a loop gets there at once.
const MAX_REFUSALS_IN_A_ROW: u8 = 100;
const MAX_WRONG_TOKENS: u8 = 5;
/// So many refused moves in one turn lose a game of a tournament.
const MAX_MISSES: u8 = 3;

/// A client that reaches this may not queue for as long again.
type Abandons = RateLimit<3, 60>;

#[derive(Default)]
pub struct RateLimits {
    refusals_in_a_row: u8,
    wrong_tokens: u8,
    misses: u8,
    /// How many games others have ended under this client, each of which may cost it one late move.
    excuses: u16,
    remarks: ChatRateLimit,
    abandons: Abandons,
    may_queue_from: Option<Instant>,
}

impl RateLimits {
    pub fn note_accepted(&mut self) {
        self.refusals_in_a_row = 0;
    }

    /// Gives the reason to close the connection, if this refusal is one too many.
    pub fn note_refused(&mut self, refusal: &Refusal) -> Option<Bye> {
        let is_excused = self.excuses > 0 && refusal.may_be_of_a_late_move();
        self.excuses -= u16::from(is_excused);
        self.refusals_in_a_row += u8::from(!is_excused && *refusal != Refusal::TooFast);
        self.wrong_tokens += u8::from(*refusal == Refusal::UnknownToken);
        if self.wrong_tokens >= MAX_WRONG_TOKENS {
            return Some(Bye::TooManyTokens);
        }
        (self.refusals_in_a_row >= MAX_REFUSALS_IN_A_ROW).then_some(Bye::TooManyErrors)
    }

    /// Takes a refused move in a tournament. Says whether it loses the game.
    pub fn note_miss(&mut self) -> bool {
        self.misses += 1;
        if self.misses == MAX_MISSES {
            // That is their price, and a bot that is always wrong still sees the standings.
            self.note_accepted();
        }
        self.misses == MAX_MISSES
    }

    pub fn note_new_turn(&mut self) {
        self.misses = 0;
    }

    pub fn allow_remark(&mut self, now: Instant) -> Result<(), Refusal> {
        self.remarks.allow(now).then_some(()).ok_or(Refusal::TooFast)
    }

    pub fn note_ending(&mut self, ending: Ending, viewer: Viewer, now: Instant) {
        match (ending, viewer) {
            (Ending::Abandoned(player, _), _) if viewer.is(player) => self.note_abandoned(now),
            (Ending::Abandoned(player, _) | Ending::Forfeit(player, _), Viewer::Player(me)) => {
                self.excuses = self.excuses.saturating_add((player != me).into())
            }
            _ => {}
        }
    }

    fn note_abandoned(&mut self, now: Instant) {
        self.abandons.note(now);
        if self.abandons.wait_for(1, now).is_some() {
            self.may_queue_from = Some(now + Abandons::WINDOW);
        }
    }

    /// With `abandons`, going to the queue would itself abandon a start.
    pub fn allow_queueing(&self, abandons: bool, now: Instant) -> Result<(), Refusal> {
        match (self.may_queue_from, self.abandons.wait_for(2, now)) {
            (Some(from), _) if now < from => Err(Refusal::Cooldown(whole_seconds(from - now))),
            (_, Some(wait)) if abandons => Err(Refusal::WouldCoolDown(whole_seconds(wait))),
            _ => Ok(()),
        }
    }
}
