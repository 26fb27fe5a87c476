//! Finds wins by continuous fours, where every reply is forced.

use super::grid::Spot;
use super::pattern::Threat;
use super::position::Position;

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
    // The four is blocked and the three is opened, as the defender has no four to gain time with.
    if position.count(me, Threat::FourThree) > 0 && !position.can_make_four(!me) {
        return Some(5);
    }
    if position.count(me, Threat::FourPlus) + position.count(me, Threat::FourThree) == 0 {
        return None;
    }
    // A four that owes nothing to the previous one could have been tried before it.
    match previous {
        Some(previous) => {
            (0..4).find_map(|way| first_win(position.along(previous, way), position, budget))
        }
        None => first_win(position.candidates(), position, budget),
    }
}

/// A four that builds nothing else leads nowhere.
fn first_win(
    mut spots: impl Iterator<Item = Spot>,
    position: &mut Position,
    budget: &mut u32,
) -> Option<i32> {
    spots.find_map(|spot| {
        let builds = position.threat(position.to_move(), spot) >= Threat::FourPlus;
        builds.then(|| force(position, spot, budget))?
    })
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
