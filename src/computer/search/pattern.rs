//! What a mark on a free square would make, along one line and across all four.
//!
//! The names are gomoku's, and scale with the line to win: a "four" is one
//! mark short of it, a "three" two short.

use std::sync::OnceLock;

use crate::rules::{ByPlayer, Player, Shape};

/// What a mark would make along one line, from worst to best.
///
/// An open four can be completed in two places and a closed one in one. Each
/// lesser pattern is one mark away from the next of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pattern {
    /// No line through this square can be filled.
    Dead,
    ClosedOne,
    OpenOne,
    ClosedTwo,
    OpenTwo,
    /// An open two with at least three ways to grow.
    WideTwo,
    ClosedThree,
    OpenThree,
    /// An open three with two ways to grow.
    WideThree,
    ClosedFour,
    OpenFour,
    Five,
}

use Pattern::*;

impl Pattern {
    pub const ALL: [Pattern; 12] = [
        Dead,
        ClosedOne,
        OpenOne,
        ClosedTwo,
        OpenTwo,
        WideTwo,
        ClosedThree,
        OpenThree,
        WideThree,
        ClosedFour,
        OpenFour,
        Five,
    ];
}

/// What a mark would make on its four lines together, from worst to best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Threat {
    #[default]
    None,
    /// Two open twos.
    TwoTwo,
    /// A closed three, and another or an open two.
    ClosedThreePlus,
    Three,
    /// An open three, and a closed three or an open two.
    ThreePlus,
    ThreeThree,
    Four,
    /// A closed four, and a closed three or an open two.
    FourPlus,
    FourThree,
    /// An open four or two closed ones: one reply cannot stop both fives.
    Unstoppable,
    Five,
}

impl Threat {
    pub const COUNT: usize = Threat::Five as usize + 1;

    pub fn of(mut patterns: [Pattern; 4]) -> Threat {
        patterns.sort();
        match (patterns[3], patterns[2]) {
            (Five, _) => Threat::Five,
            (OpenFour, _) | (ClosedFour, ClosedFour) => Threat::Unstoppable,
            (ClosedFour, OpenThree | WideThree) => Threat::FourThree,
            (ClosedFour, second) if second >= OpenTwo => Threat::FourPlus,
            (ClosedFour, _) => Threat::Four,
            (_, OpenThree | WideThree) => Threat::ThreeThree,
            (OpenThree | WideThree, second) if second >= OpenTwo => Threat::ThreePlus,
            (OpenThree | WideThree, _) => Threat::Three,
            (ClosedThree, second) if second >= OpenTwo => Threat::ClosedThreePlus,
            (_, OpenTwo | WideTwo) => Threat::TwoTwo,
            _ => Threat::None,
        }
    }
}

/// What the side to move faces, short of a four.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Danger {
    None,
    /// The opponent can make a four and an open three at once, or two open threes.
    Fork,
    /// The opponent can make a four that one reply cannot stop.
    OpenThree,
}

/// Returns the bit that shows that a square blocks `player`. A line holds two bits for each square,
/// one for each player, and a square beyond the edge has both set.
pub fn blocks(player: Player) -> u64 {
    1 << player as u8
}

/// Returns how many squares to each side of a square bear on its patterns. Where a line has to be
/// exact, the square just beyond it does too.
pub fn reach(shape: Shape) -> usize {
    usize::from(shape.line()) - 1 + usize::from(shape.is_exact())
}

/// Returns the table of both players' patterns on a free square. Its index is the bits of the
/// square's [`reach`] neighbours to each side. The table is built on first use.
pub fn table(shape: Shape) -> &'static [ByPlayer<Pattern>] {
    static TABLES: [[OnceLock<Vec<ByPlayer<Pattern>>>; 2]; Shape::MAX_LINE + 1] =
        [const { [OnceLock::new(), OnceLock::new()] }; _];
    TABLES[usize::from(shape.line())][usize::from(shape.is_exact())].get_or_init(|| build(shape))
}

fn build(shape: Shape) -> Vec<ByPlayer<Pattern>> {
    let reach = reach(shape);
    let mut table = vec![ByPlayer([Dead; 2]); 1 << (4 * reach)];
    let mut successors = Vec::new();
    // Adding a mark raises the number, so going down meets each successor first.
    for number in (0..table.len()).rev() {
        for player in Player::BOTH {
            let own = blocks(!player) as usize;
            let bits = |place: usize| number >> (2 * place) & 3;
            let is_own = |&place: &usize| bits(place) == own;
            let run = (0..reach).rev().take_while(is_own).count()
                + 1
                + (reach..2 * reach).take_while(is_own).count();
            let five = shape.is_winning_run(run as u8);
            let free = (0..2 * reach).filter(|&place| bits(place) == 0);
            successors.clear();
            successors.extend(free.map(|place| table[number | own << (2 * place)][player]));
            table[number][player] = if five { Five } else { one_mark_before(&successors) };
        }
    }
    table
}

/// Returns the pattern that one more mark can turn into each of `successors`.
fn one_mark_before(successors: &[Pattern]) -> Pattern {
    let ways = |least| successors.iter().filter(|&&next| next >= least).count();
    match successors.iter().max().unwrap_or(&Dead) {
        Five if ways(Five) >= 2 => OpenFour,
        Five => ClosedFour,
        OpenFour if ways(OpenFour) >= 2 => WideThree,
        OpenFour => OpenThree,
        ClosedFour => ClosedThree,
        OpenThree | WideThree if ways(OpenThree) >= 3 => WideTwo,
        OpenThree | WideThree => OpenTwo,
        ClosedThree => ClosedTwo,
        OpenTwo | WideTwo => OpenOne,
        ClosedTwo | OpenOne | ClosedOne => ClosedOne,
        Dead => Dead,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pattern that `x` makes by playing `*`, in the middle of `picture`.
    fn pattern(picture: &str, shape: &str) -> Pattern {
        let bits = |cell| match cell {
            'x' => blocks(Player::Two),
            'o' => blocks(Player::One),
            _ => 0,
        };
        let neighbours = picture.chars().filter(|&cell| cell != '*');
        let number = neighbours.fold(0, |number, cell| number << 2 | bits(cell));
        table(shape.parse().unwrap())[number as usize][Player::One]
    }

    #[test]
    fn patterns_match_their_gomoku_names() {
        for (picture, expected) in [
            ("..xx*xx..", Five),
            (".xxx*....", OpenFour),
            ("x.xx*.x..", OpenFour),
            ("oxxx*....", ClosedFour),
            ("..xx*....", WideThree),
            (".xx.*....", OpenThree),
            (".oxx*....", ClosedThree),
            ("...x*....", WideTwo),
            (".oxx*xo..", Dead),
            (".xx*...", OpenFour),
            (".xxxx*.....", OpenFour),
        ] {
            let shape = format!("9x9x{}", picture.len() / 2 + 1);
            assert_eq!(pattern(picture, &shape), expected, "{picture}");
        }
    }

    #[test]
    fn under_the_exact_rule_a_way_to_make_six_counts_for_nothing() {
        for (picture, expected) in [
            ("...xx*xx...", Five),
            ("..xxx*xx...", Dead),
            ("xxxxx*.....", Dead),
            ("..xxx*.....", OpenFour),
            ("..xxx*.x...", ClosedFour),
            ("x.xxx*.x...", Dead),
            (".oxxx*.x...", Dead),
        ] {
            assert_eq!(pattern(picture, "gomoku-exact"), expected, "{picture}");
        }
    }
}
