//! Finds wins by continuous fours, where every reply is forced.

use super::pattern::Threat;
use super::position::{Position, Spot};

/// Fours tried from one leaf. Crowded boards have millions of orders in which to play them.
const BUDGET: u32 = 48;

/// In how many plies the side to move wins by fours alone, if it can. Neither side may have a five
/// to make.
pub fn winning_plies(position: &mut Position) -> Option<i32> {
    attack(position, None, &mut { BUDGET })
}

fn attack(position: &mut Position, previous: Option<Spot>, budget: &mut u32) -> Option<i32> {
    let me = position.to_move();
    if let Some(block) = position.find(!me, Threat::Five) {
        // The last reply made a four: the attack goes on only if blocking it makes one too.
        let goes_on =
            position.count(!me, Threat::Five) == 1 && position.threat(me, block) >= Threat::Four;
        return if goes_on { force(position, block, budget) } else { None };
    }
    if position.count(me, Threat::Unstoppable) > 0 {
        return Some(3);
    }
    if position.count(me, Threat::FourPlus) + position.count(me, Threat::FourThree) == 0 {
        return None;
    }
    // A four that builds nothing else leads nowhere, and one that owes nothing
    // to the previous four could have been tried before it.
    let builds = |&spot: &Spot| position.threat(me, spot) >= Threat::FourPlus;
    let fours: Vec<Spot> = match previous {
        Some(previous) => {
            position.in_line_with(previous).map(|(_, spot)| spot).filter(builds).collect()
        }
        None => position.candidates().filter(builds).collect(),
    };
    fours.into_iter().find_map(|four| force(position, four, budget))
}

/// Plays `four` and its forced reply, and attacks again.
fn force(position: &mut Position, four: Spot, budget: &mut u32) -> Option<i32> {
    let me = position.to_move();
    if position.threat(me, four) >= Threat::Unstoppable {
        return Some(3);
    }
    *budget = budget.checked_sub(1)?;
    position.play(four);
    let plies = position.find(me, Threat::Five).and_then(|reply| {
        position.play(reply);
        let plies = attack(position, Some(four), budget);
        position.undo();
        plies
    });
    position.undo();
    plies.map(|plies| plies + 2)
}
