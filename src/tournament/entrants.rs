//! The entrants of a tournament that has started: their names, and how each has done.

use std::collections::{HashMap, HashSet};

use crate::computer::Level;
use crate::protocol::{Cause, ClientId, Ending, Name, Standings, Tally, TournamentProgress};
use crate::rules::{ByPlayer, Player};

/// Whoever runs out of time in so many games in a row is not waited for again.
const MAX_TIMEOUTS_IN_A_ROW: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Participant {
    Client(ClientId),
    Computer(Level),
}

/// Everyone who plays in a tournament, each known by its index. The round robin holds it.
#[derive(Debug)]
pub struct Entrants {
    entrants: Vec<Entrant>,
    played: u64,
}

#[derive(Debug)]
struct Entrant {
    participant: Participant,
    name: Name,
    tally: Tally,
    timeouts_in_a_row: u32,
    is_withdrawn: bool,
}

impl Entrants {
    /// Of equal names the first stays as it is, and the others are numbered. A spreadsheet ignores
    /// case, so this does too.
    pub fn new(entries: Vec<(Participant, Name)>) -> Entrants {
        let key = |name: &Name| name.as_str().to_ascii_lowercase();
        let mut taken: HashSet<String> = entries.iter().map(|(_, name)| key(name)).collect();
        let mut last_numbers = HashMap::new();
        let entrant = |(participant, wanted): (Participant, Name)| {
            let number = last_numbers.entry(key(&wanted)).or_insert(0);
            let name = loop {
                *number += 1;
                if *number == 1 {
                    break wanted;
                } else if taken.insert(key(&wanted.numbered(*number))) {
                    break wanted.numbered(*number);
                }
            };
            let tally = Tally::default();
            Entrant { participant, name, tally, timeouts_in_a_row: 0, is_withdrawn: false }
        };
        Entrants { entrants: entries.into_iter().map(entrant).collect(), played: 0 }
    }

    pub fn len(&self) -> usize {
        self.entrants.len()
    }

    /// How many games have a result.
    pub fn played(&self) -> u64 {
        self.played
    }

    pub fn participant(&self, entrant: usize) -> Participant {
        self.entrants[entrant].participant
    }

    pub fn client(&self, entrant: usize) -> Option<ClientId> {
        if let Participant::Client(client) = self.participant(entrant) {
            Some(client)
        } else {
            None
        }
    }

    pub fn name(&self, entrant: usize) -> Name {
        self.entrants[entrant].name.clone()
    }

    pub fn points(&self, entrant: usize) -> f64 {
        self.entrants[entrant].tally.points()
    }

    pub fn find(&self, client: ClientId) -> Option<usize> {
        (0..self.len()).find(|&entrant| self.client(entrant) == Some(client))
    }

    pub fn is_in(&self, entrant: usize) -> bool {
        !self.entrants[entrant].is_withdrawn
    }

    pub fn has_stalled(&self, entrant: usize) -> bool {
        self.entrants[entrant].timeouts_in_a_row >= MAX_TIMEOUTS_IN_A_ROW
    }

    pub fn withdraw(&mut self, entrant: usize) {
        self.entrants[entrant].is_withdrawn = true;
    }

    /// Takes a game that was played. One in which an entrant never moved does not end their run, or
    /// two who both stall would keep each other in.
    pub fn note_timekeeping(&mut self, seats: ByPlayer<usize>, ending: Ending, moves: usize) {
        for player in Player::BOTH {
            let run = &mut self.entrants[seats[player]].timeouts_in_a_row;
            if ending == Ending::Forfeit(player, Cause::OutOfTime) {
                *run += 1;
            } else if moves > player as usize || ending.winner() != Some(player) {
                *run = 0;
            }
        }
    }

    pub fn score(&mut self, seats: ByPlayer<usize>, ending: Ending, count: u32) {
        self.played += u64::from(count);
        let Some(winner) = ending.winner() else {
            for entrant in seats.0 {
                self.entrants[entrant].tally.drawn += count;
            }
            return;
        };
        self.entrants[seats[winner]].tally.won += count;
        let loser = &mut self.entrants[seats[!winner]].tally;
        loser.lost += count;
        match ending {
            Ending::Forfeit(_, Cause::OutOfTime) => loser.timeout += count,
            Ending::Forfeit(_, Cause::Illegal) => loser.illegal += count,
            Ending::Forfeit(_, Cause::Left) => loser.left += count,
            _ => {}
        }
    }

    pub fn standings(&self, progress: TournamentProgress) -> Standings {
        Standings::new(
            progress,
            self.entrants.iter().map(|entrant| (entrant.name.clone(), entrant.tally)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_names_are_told_apart_and_no_other_changes() {
        let wanted = "ann Ann ann-2 ann abcdefghijklmnop abcdefghijklmnop bob";
        let entry = |name| (Participant::Computer(Level::Basic), Name::parse(name).unwrap());
        let entrants = Entrants::new(wanted.split(' ').map(entry).collect());
        let names: Vec<String> =
            (0..entrants.len()).map(|index| entrants.name(index).to_string()).collect();
        assert_eq!(names.join(" "), "ann Ann-3 ann-2 ann-4 abcdefghijklmnop abcdefghijklmn-2 bob");
    }
}
