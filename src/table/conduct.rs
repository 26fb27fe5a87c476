//! The limits on how often a connection may err, chat, abandon a game or take a seat.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;

use crate::protocol::{Bye, Refusal};

/// Far more than a person mistypes; a bot in a loop gets there at once.
const MAX_REFUSALS_IN_A_ROW: u8 = 100;
const MAX_WRONG_TOKENS: u8 = 5;

/// Lines that others have to see, such as chat.
const REMARKS: Rate = Rate { most: 5, within: Duration::from_secs(5) };
/// A guest who reaches this may not queue for as long again.
const ABANDONS: Rate = Rate { most: 3, within: Duration::from_secs(60) };
/// Each time that a seat is taken the opponent is sent the board, which must not add up to a flood.
pub const SITTINGS: Rate = Rate { most: 20, within: Duration::from_secs(20) };

#[derive(Clone, Copy)]
pub struct Rate {
    most: usize,
    within: Duration,
}

/// The times at which something happened lately, oldest first.
#[derive(Debug, Default)]
pub struct Recent(VecDeque<Instant>);

impl Recent {
    /// Notes one more, unless that would be over the rate.
    pub fn allow(&mut self, rate: Rate, now: Instant) -> bool {
        self.0.retain(|&then| now - then < rate.within);
        let allowed = self.0.len() < rate.most;
        self.0.extend(allowed.then_some(now));
        allowed
    }
}

#[derive(Default)]
pub struct Conduct {
    refusals_in_a_row: u8,
    wrong_tokens: u8,
    remarks: Recent,
    abandons: Recent,
    may_queue_from: Option<Instant>,
}

impl Conduct {
    pub fn note_accepted(&mut self) {
        self.refusals_in_a_row = 0;
    }

    /// Gives the reason to close the connection, if this refusal is one too many.
    pub fn note_refused(&mut self, refusal: &Refusal) -> Option<Bye> {
        self.refusals_in_a_row += u8::from(*refusal != Refusal::TooFast);
        self.wrong_tokens += u8::from(*refusal == Refusal::UnknownToken);
        if self.wrong_tokens >= MAX_WRONG_TOKENS {
            return Some(Bye::TooManyTokens);
        }
        (self.refusals_in_a_row >= MAX_REFUSALS_IN_A_ROW).then_some(Bye::TooManyErrors)
    }

    pub fn allow_remark(&mut self, now: Instant) -> Result<(), Refusal> {
        self.remarks.allow(REMARKS, now).then_some(()).ok_or(Refusal::TooFast)
    }

    pub fn note_abandoned(&mut self, now: Instant) {
        self.abandons.allow(ABANDONS, now);
        if self.abandons.0.len() == ABANDONS.most {
            self.may_queue_from = Some(now + ABANDONS.within);
        }
    }

    pub fn allow_queueing(&self, now: Instant) -> Result<(), Refusal> {
        match self.may_queue_from {
            Some(from) if now < from => Err(Refusal::Cooldown(super::whole_seconds(from - now))),
            _ => Ok(()),
        }
    }
}
