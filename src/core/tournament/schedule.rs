//! Who meets whom in which round, by the circle method: one place stays, and the rest turn.

/// Entrants are known by their index. With an odd number, each sits out one round.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    pub entrants: usize,
}

impl Schedule {
    pub fn rounds(self) -> usize {
        self.entrants.next_multiple_of(2) - 1
    }

    pub fn pairs(self) -> usize {
        self.entrants * (self.entrants - 1) / 2
    }

    /// The pair that `entrant` is in for that round, counted from 1. The first of a pair starts
    /// their first game, and everyone is first as often as second, give or take one.
    fn pair(self, entrant: usize, round: usize) -> Option<[usize; 2]> {
        let fixed = self.rounds();
        let opponent = match (2 * (round - 1) + fixed - entrant) % fixed {
            _ if entrant == fixed => round - 1,
            opposite if opposite == entrant => fixed,
            opposite => opposite,
        };
        let is_first = (entrant < opponent) == ((entrant + opponent) % 2 == 1);
        let pair = if is_first { [entrant, opponent] } else { [opponent, entrant] };
        (opponent < self.entrants).then_some(pair)
    }

    /// Whom `entrant` meets in the first so many `rounds`, each with the pair that they make.
    pub fn opponents(
        self,
        entrant: usize,
        rounds: usize,
    ) -> impl Iterator<Item = (usize, [usize; 2])> {
        let pairs = (1..=rounds).filter_map(move |round| self.pair(entrant, round));
        pairs.map(move |pair| (if pair[0] == entrant { pair[1] } else { pair[0] }, pair))
    }

    /// Every pair of that round.
    pub fn round(self, round: usize) -> impl Iterator<Item = [usize; 2]> {
        (0..self.entrants)
            .filter_map(move |first| self.pair(first, round).filter(|pair| pair[0] == first))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_pair_meets_once_nobody_plays_twice_in_a_round_and_first_moves_are_shared() {
        for entrants in 2..=25 {
            let (schedule, mut met) = (Schedule { entrants }, BTreeSet::new());
            let mut lead = vec![0_i32; entrants];
            for round in 1..=schedule.rounds() {
                let playing: BTreeSet<usize> = schedule.round(round).flatten().collect();
                assert_eq!(playing.len(), entrants - entrants % 2);
                for [first, second] in schedule.round(round) {
                    assert!(met.insert((first.min(second), first.max(second))));
                    assert_eq!(schedule.pair(second, round), Some([first, second]));
                    (lead[first], lead[second]) = (lead[first] + 1, lead[second] - 1);
                }
            }
            assert_eq!(met.len(), schedule.pairs());
            assert!(lead.iter().all(|lead| lead.abs() <= 1), "{lead:?}");
        }
    }
}
