//! Finds wins by continuous fours, where every reply is forced.

use super::bitboard::Spot;
use super::pattern::Threat;
use super::position::SearchPosition;

/// The most fours that are tried from one leaf. A crowded board has millions of orders in which to
/// play them.
const BUDGET: u32 = 48;

/// Returns in how many plies the side to move wins by fours alone, if it can. Neither side may have
/// a five to make.
pub fn winning_plies(position: &mut SearchPosition) -> Option<i32> {
    let mut budget = BUDGET;
    attack(position, None, &mut budget)
}

/// Returns in how many plies the attack wins, where `previous` is the attacker's last four.
fn attack(position: &mut SearchPosition, previous: Option<Spot>, budget: &mut u32) -> Option<i32> {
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
        Some(previous) => (0..4)
            .find_map(|direction| first_win(position.along(previous, direction), position, budget)),
        None => first_win(position.candidates(), position, budget),
    }
}

/// Tries each four among `spots` until one wins. A four that builds nothing else leads nowhere, so
/// it is skipped.
fn first_win(
    mut spots: impl Iterator<Item = Spot>,
    position: &mut SearchPosition,
    budget: &mut u32,
) -> Option<i32> {
    spots.find_map(|spot| {
        let builds = position.threat(position.to_move(), spot) >= Threat::FourPlus;
        if builds { force(position, spot, budget) } else { None }
    })
}

/// Plays `four` and its forced reply, and attacks again.
fn force(position: &mut SearchPosition, four: Spot, budget: &mut u32) -> Option<i32> {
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
