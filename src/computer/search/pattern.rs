//! What a mark on a free square would make, along one line and across all four.
//!
//! The names are gomoku's, and scale with the line to win: a "four" is one
//! mark short of it, a "three" two short.

use std::sync::OnceLock;

use crate::rules::Shape;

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

/// A square's neighbours on one line, `line - 1` to each side, are the digits
/// of a number in base 3: free (0), [`OWN`] or [`BLOCKED`].
pub type Neighbours = u16;
pub const OWN: Neighbours = 1;
pub const BLOCKED: Neighbours = 2;

/// The place value of the neighbour `offset` steps away, of `reach` to each side.
pub fn place_value(offset: isize, reach: isize) -> Neighbours {
    3_u16.pow((reach + offset - isize::from(offset > 0)) as u32)
}

/// The pattern of every [`Neighbours`] number, where `line` in a row wins.
pub fn table(line: u8) -> &'static [Pattern] {
    static TABLES: [OnceLock<Vec<Pattern>>; Shape::MAX_LINE + 1] = [const { OnceLock::new() }; _];
    TABLES[usize::from(line)].get_or_init(|| build(usize::from(line) - 1))
}

fn build(reach: usize) -> Vec<Pattern> {
    let places: Vec<usize> = (0..2 * reach as u32).map(|digit| 3_usize.pow(digit)).collect();
    let mut table = vec![Dead; 3_usize.pow(2 * reach as u32)];
    // Adding a mark raises the number, so going down meets each successor first.
    for number in (0..table.len()).rev() {
        let digit = |place: &usize| (number / place % 3) as Neighbours;
        // With the square itself, any `reach` adjacent neighbours make a line.
        let five = places.windows(reach).any(|line| line.iter().all(|place| digit(place) == OWN));
        let free = places.iter().filter(|place| digit(place) == 0);
        let successors: Vec<Pattern> = free.map(|place| table[number + place]).collect();
        table[number] = if five { Five } else { one_mark_before(&successors) };
    }
    table
}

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
    fn pattern(picture: &str) -> Pattern {
        let reach = picture.len() as isize / 2;
        let digits = (-reach..).zip(picture.chars()).map(|(offset, cell)| match cell {
            'x' => OWN * place_value(offset, reach),
            'o' => BLOCKED * place_value(offset, reach),
            _ => 0,
        });
        table(reach as u8 + 1)[usize::from(digits.sum::<Neighbours>())]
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
            assert_eq!(pattern(picture), expected, "{picture}");
        }
    }
}
