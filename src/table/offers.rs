//! What each player has proposed, until the next move or the next game makes it lapse.

use crate::protocol::{Event, Offer, Refusal};
use crate::rules::Player;

#[derive(Debug, Default)]
pub struct Offers(Vec<(Player, Offer)>);

impl Offers {
    /// Whether `player` would be agreeing to it. Proposing the same twice is refused.
    pub fn would_agree(&self, player: Player, proposal: Offer) -> Result<bool, Refusal> {
        match self.0.contains(&(player, proposal)) {
            true => Err(Refusal::AlreadyOffered),
            false => Ok(self.0.contains(&(!player, proposal))),
        }
    }

    /// Gives the event that tells of it. A new board replaces that player's last.
    pub fn add(&mut self, player: Player, proposal: Offer) -> Event {
        self.0.retain(|&(by, older)| !(by == player && matches!(older, Offer::Board(_))));
        self.0.push((player, proposal));
        Event::Offered(player, proposal)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn events(&self) -> impl Iterator<Item = Event> {
        self.0.iter().map(|&(player, proposal)| Event::Offered(player, proposal))
    }
}
