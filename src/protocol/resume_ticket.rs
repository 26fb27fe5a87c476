//! What a server hands to a client that resumes by itself, in a telnet subnegotiation.

use std::time::Duration;

use super::input::telnet::{SEAT, subnegotiation};
use super::{Token, ViewKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResumeTicket {
    pub token: Token,
    /// The longest that it would be held.
    pub grace: Duration,
    pub view: ViewKind,
}

impl ResumeTicket {
    /// With `None`, the last one is withdrawn.
    pub fn encode(seat: Option<&ResumeTicket>) -> Vec<u8> {
        let text = seat.map(|it| format!("{} {} {}", it.token, it.grace.as_secs(), it.view.name()));
        subnegotiation(SEAT, text.unwrap_or_default().as_bytes())
    }

    /// From what follows the option's number.
    pub fn decode(payload: &[u8]) -> Option<ResumeTicket> {
        let mut words = str::from_utf8(payload).ok()?.split_ascii_whitespace();
        let (token, seconds) =
            (Token::from_text(words.next()?), words.next()?.parse::<u32>().ok()?);
        Some(ResumeTicket {
            token,
            grace: Duration::from_secs(seconds.into()),
            view: ViewKind::named(words.next()?)?,
        })
    }
}
