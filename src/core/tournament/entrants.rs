//! The entrants of a tournament that has started: their names, how each has done, and which of
//! them are withdrawn.

use rustc_hash::FxHashMap;

use super::records::Diagnosis;
use crate::computer::Level;
use crate::core::ClientId;
use crate::protocol::{Cause, Ending, Name, Standings, StandingsRow, Tally, TournamentProgress};
use crate::rules::{ByPlayer, Player};

/// An entrant that loses this many games in a row on time has hung, and is withdrawn. One or two
/// may be a hiccup.
const MAX_TIMEOUTS_IN_A_ROW: u32 = 3;
/// An entrant that stalls only now and then is withdrawn after this many losses on time, if they
/// are over a quarter of its games. Everyone waits for each of them.
const MAX_TIMEOUTS: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Participant {
    Client(ClientId),
    Computer(Level),
}

/// Everyone who plays in a tournament, each known by its index. The round robin holds it.
#[derive(Debug)]
pub struct Entrants {
    entrants: Vec<Entrant>,
    by_client: FxHashMap<ClientId, usize>,
    played: u64,
    /// Those on the roster who never came. They have a row in the standings, and nothing else.
    pub absentees: Vec<Name>,
}

#[derive(Debug)]
struct Entrant {
    participant: Participant,
    name: Name,
    /// Its games as the results file has them: those played, and those forfeited unplayed.
    total: Tally,
    /// The same, by opponent, so that a withdrawal can change what they count for.
    against: FxHashMap<usize, Tally>,
    /// `None` until it has moved or resigned in a game whose mistakes are counted.
    mistakes: Option<u32>,
    timeouts_in_a_row: u32,
    /// Whether it has ever answered a turn, even wrongly or late.
    has_answered: bool,
    is_withdrawn: bool,
    /// What will be said of it if it forfeits its present or next game.
    diagnosis: Diagnosis,
}

impl Entrants {
    /// The `names` are in the order of the `participants`, and all differ.
    pub fn new(participants: Vec<Participant>, names: Vec<Name>) -> Entrants {
        let mut entrants = Vec::new();
        let mut by_client = FxHashMap::default();
        for (participant, name) in participants.into_iter().zip(names) {
            if let Participant::Client(client) = participant {
                by_client.insert(client, entrants.len());
            }
            entrants.push(Entrant {
                participant,
                name,
                total: Tally::default(),
                against: FxHashMap::default(),
                mistakes: None,
                timeouts_in_a_row: 0,
                has_answered: false,
                is_withdrawn: false,
                diagnosis: Diagnosis::default(),
            });
        }
        Entrants { entrants, by_client, played: 0, absentees: Vec::new() }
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

    /// The points that an entrant has from the games as they were played.
    pub fn points(&self, entrant: usize) -> f64 {
        self.entrants[entrant].total.points()
    }

    pub fn find(&self, client: ClientId) -> Option<usize> {
        self.by_client.get(&client).copied()
    }

    /// Gives an entrant a new connection in place of its last.
    pub fn reconnect(&mut self, entrant: usize, client: ClientId) {
        self.entrants[entrant].timeouts_in_a_row = 0;
        if let Some(old) = self.client(entrant) {
            self.by_client.remove(&old);
        }
        self.by_client.insert(client, entrant);
        self.entrants[entrant].participant = Participant::Client(client);
    }

    /// How many of an entrant's games have a result.
    pub fn games_of(&self, entrant: usize) -> u32 {
        self.entrants[entrant].total.games()
    }

    pub fn is_in(&self, entrant: usize) -> bool {
        !self.entrants[entrant].is_withdrawn
    }

    /// Whether an entrant has lost so often on time that it should be withdrawn.
    pub fn has_stalled(&self, entrant: usize) -> bool {
        let Entrant { total, timeouts_in_a_row, .. } = self.entrants[entrant];
        timeouts_in_a_row >= MAX_TIMEOUTS_IN_A_ROW
            || (total.timeout >= MAX_TIMEOUTS && 4 * total.timeout > total.games())
    }

    pub fn withdraw(&mut self, entrant: usize) {
        self.entrants[entrant].is_withdrawn = true;
    }

    pub fn on_answer(&mut self, entrant: usize) {
        self.entrants[entrant].has_answered = true;
    }

    pub fn diagnosis_mut(&mut self, entrant: usize) -> &mut Diagnosis {
        &mut self.entrants[entrant].diagnosis
    }

    /// Counts `count` games that have ended alike.
    pub fn score(&mut self, seats: ByPlayer<usize>, ending: Ending, count: u32) {
        self.played += u64::from(count);
        for player in Player::BOTH {
            let games = tally_for(player, ending, count);
            let entrant = &mut self.entrants[seats[player]];
            entrant.total = entrant.total + games;
            let against = entrant.against.entry(seats[!player]).or_default();
            *against = *against + games;
        }
    }

    pub fn add_mistakes(&mut self, entrant: usize, count: u32) {
        *self.entrants[entrant].mistakes.get_or_insert(0) += count;
    }

    /// Follows both entrants' runs of losses on time, after a game that was really played.
    pub fn count_timeouts(&mut self, seats: ByPlayer<usize>, ending: Ending) {
        for player in Player::BOTH {
            let run = &mut self.entrants[seats[player]].timeouts_in_a_row;
            *run = if ending == Ending::Forfeit(player, Cause::OutOfTime) { *run + 1 } else { 0 };
        }
    }

    pub fn standings(&self, progress: TournamentProgress) -> Standings {
        // Games count as they were played, unless the opponent is one of these.
        let absent: Vec<usize> = (0..self.len())
            .filter(|&index| self.entrants[index].is_withdrawn || self.entrants[index].is_silent())
            .collect();
        let row = |entrant: &Entrant| {
            let mut tally = entrant.total;
            for opponent in &absent {
                if let Some(&games) = entrant.against.get(opponent) {
                    tally = tally - games + entrant.count_against(&self.entrants[*opponent], games);
                }
            }
            let name = entrant.name.clone();
            let remaining = match progress {
                TournamentProgress::Stopped { games, .. } => {
                    (2 * games / self.len() as u64) as u32 - tally.games()
                }
                _ => 0,
            };
            StandingsRow {
                rank: 0,
                name,
                tally,
                is_withdrawn: entrant.is_withdrawn,
                remaining,
                mistakes: entrant.mistakes,
            }
        };
        let empty_row = |name: &Name| StandingsRow {
            rank: 0,
            name: name.clone(),
            tally: Tally::default(),
            is_withdrawn: true,
            remaining: 0,
            mistakes: None,
        };
        let rows = self.entrants.iter().map(row).chain(self.absentees.iter().map(empty_row));
        Standings::new(progress, rows.collect())
    }
}

impl Entrant {
    /// What this entrant's `games` against `opponent` count for in the standings.
    fn count_against(&self, opponent: &Entrant, games: Tally) -> Tally {
        // Two who never move take turns to win on time, so neither is ever withdrawn for it.
        if (self.is_withdrawn && opponent.is_withdrawn)
            || (self.is_silent() && opponent.is_silent())
        {
            Tally { won: 0, drawn: 0, lost: games.games(), ..games }
        } else if opponent.is_withdrawn {
            // Every finisher gets the same from it, whether they met before it broke or after.
            Tally { won: games.games(), ..Tally::default() }
        } else {
            games
        }
    }

    /// Whether it has had its turn, and has never answered one.
    fn is_silent(&self) -> bool {
        self.total.timeout > 0 && !self.has_answered
    }
}

/// What `count` games with that ending are for `player`.
fn tally_for(player: Player, ending: Ending, count: u32) -> Tally {
    let none = Tally::default();
    let lost = Tally { lost: count, ..none };
    match ending {
        _ if ending.winner().is_none() => Tally { drawn: count, ..none },
        _ if ending.winner() == Some(player) => Tally { won: count, ..none },
        Ending::Forfeit(_, Cause::OutOfTime) => Tally { timeout: count, ..lost },
        Ending::Forfeit(_, Cause::Illegal) => Tally { illegal: count, ..lost },
        Ending::Forfeit(_, Cause::Left) => Tally { left: count, ..lost },
        _ => lost,
    }
}
