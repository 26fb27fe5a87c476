//! What a manager's `INFO` allows the engine: its rule, its time and its memory.

use std::time::Duration;

use crate::config::EngineConfig;
use crate::rules::Shape;

/// What a move takes beside its search: the pipes, and a turn at a busy processor.
const MOVE_OVERHEAD: Duration = Duration::from_millis(10);
/// What is kept back of a game's time, for the overhead of a long game's last moves.
const GAME_RESERVE: Duration = Duration::from_millis(500);
/// A move gets one part in this many of the game's time that is left.
const MOVES_TO_GO: u32 = 20;
/// The longest that a move takes without `--think-time`. Some managers send half an hour for no limit.
const LONGEST_MOVE: Duration = Duration::from_secs(30);

/// The process without its transposition table, with some to spare.
const BASE_MEMORY: usize = 10 << 20;
const LEAST_TABLE: usize = 64 << 10;
/// The table that a second's search fills. It grows with the time for a move, up to eight times this.
const TABLE_A_SECOND: usize = 8 << 20;

/// The latest value of each key. They last from game to game, as a manager need not repeat them.
#[derive(Default)]
pub struct Limits {
    rule: i64,
    turn: Option<Duration>,
    game: Option<Duration>,
    /// Whether `timeout_match` is 0, under which some managers send a `time_left` of 0 too.
    is_game_unlimited: bool,
    time_left: Option<Duration>,
    /// Whether the manager has said what is left since the last move. It may do so before `START`.
    is_time_left_told: bool,
    memory: Option<usize>,
}

impl Limits {
    /// The protocol has a key that is unknown ignored, and gives `INFO` no answer.
    pub fn set(&mut self, key: &str, value: &str) {
        let Ok(value) = value.parse::<i64>() else { return };
        let time = Duration::from_millis(value.clamp(0, i32::MAX.into()).unsigned_abs());
        match &*key.to_ascii_lowercase() {
            "rule" => self.rule = value,
            "timeout_turn" => self.turn = Some(time),
            "timeout_match" => {
                self.game = (value > 0).then_some(time);
                self.is_game_unlimited = value == 0;
                self.start_game();
            }
            "time_left" => {
                self.time_left = (value < i32::MAX.into()).then_some(time);
                self.is_time_left_told = true;
            }
            "max_memory" => self.memory = usize::try_from(value).ok().filter(|&bytes| bytes > 0),
            _ => {}
        }
    }

    pub fn start_game(&mut self) {
        if !self.is_time_left_told {
            self.time_left = self.game;
        }
    }

    /// Counts a move's time, in case the manager does not say what is left.
    pub fn spend(&mut self, time: Duration) {
        self.is_time_left_told = false;
        self.time_left = self.time_left.map(|left| left.saturating_sub(time + MOVE_OVERHEAD));
    }

    /// Returns that board under the manager's rule.
    pub fn under_rule(&self, board: Shape) -> Result<Shape, String> {
        match (self.rule, board.exact()) {
            (0, _) => Ok(board),
            (1, Some(exact)) => Ok(exact),
            (rule, _) => {
                Err(format!("rule {rule} is not played; choose 0 (freestyle) or 1 (exactly five)"))
            }
        }
    }

    pub fn think_time(&self, config: &EngineConfig) -> Duration {
        let of_turn = self.turn.map(|turn| (turn - turn / 20).saturating_sub(MOVE_OVERHEAD));
        let left = self.time_left.filter(|_| !self.is_game_unlimited);
        let of_game = left.map(|left| left.saturating_sub(GAME_RESERVE) / MOVES_TO_GO);
        let limits = [of_turn, of_game, config.max_think_time].into_iter().flatten();
        let time = limits.min().unwrap_or(config.usual_think_time);
        time.min(config.max_think_time.unwrap_or(LONGEST_MOVE))
    }

    /// Returns the most bytes for the transposition table.
    pub fn table_bytes(&self) -> Result<usize, String> {
        let wanted =
            TABLE_A_SECOND * self.turn.map_or(1, |turn| turn.as_secs().clamp(1, 8) as usize);
        match self.memory.map(|bytes| bytes.saturating_sub(BASE_MEMORY)) {
            Some(..LEAST_TABLE) => {
                Err(format!("max_memory has to be at least {}", BASE_MEMORY + LEAST_TABLE))
            }
            room => Ok(wanted.min(room.unwrap_or(wanted))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::computer::Level;

    const CONFIG: EngineConfig = EngineConfig {
        level: Level::Advanced,
        max_think_time: None,
        usual_think_time: Duration::from_millis(500),
        seed: 0,
    };

    fn limits(info: &[(&str, &str)]) -> Limits {
        let mut limits = Limits::default();
        for (key, value) in info {
            limits.set(key, value);
        }
        limits
    }

    #[test]
    fn a_move_takes_the_least_of_what_each_limit_allows() {
        for (info, millis) in [
            (&[][..], 500),
            (&[("timeout_turn", "0")], 0),
            (&[("timeout_turn", "1000"), ("timeout_match", "0"), ("time_left", "2147483647")], 940),
            (&[("timeout_turn", "30000"), ("timeout_match", "10500")], 500),
            (&[("TIMEOUT_TURN", "30000"), ("time_left", "-5")], 0),
            (&[("time_left", "300"), ("timeout_match", "40000")], 0),
            (&[("timeout_turn", "1000"), ("timeout_match", "0"), ("time_left", "0")], 940),
            (&[("timeout_turn", "2000000")], 30_000),
        ] {
            assert_eq!(limits(info).think_time(&CONFIG).as_millis(), millis, "{info:?}");
        }
    }

    #[test]
    fn a_start_keeps_the_time_left_only_if_it_was_told_since_the_last_move() {
        let mut limits = limits(&[("timeout_match", "40500"), ("time_left", "300")]);
        for millis in [0, 2000] {
            limits.start_game();
            assert_eq!(limits.think_time(&CONFIG).as_millis(), millis);
            limits.spend(Duration::ZERO);
        }
    }

    #[test]
    fn a_full_board_is_played_within_the_games_time() {
        let mut limits = limits(&[("timeout_match", "2000")]);
        let mut total = Duration::ZERO;
        for _ in 0..200 {
            let time = limits.think_time(&CONFIG) + Duration::from_millis(2);
            limits.spend(time);
            total += time;
        }
        assert!((1000..2000).contains(&total.as_millis()), "{total:?}");
    }

    #[test]
    fn the_table_leaves_room_for_the_rest_of_the_process() {
        let bytes =
            |memory| limits(&[("timeout_turn", "30000"), ("max_memory", memory)]).table_bytes();
        assert_eq!((bytes("0"), bytes("16777216")), (Ok(64 << 20), Ok(6 << 20)));
        assert!(bytes("1000000").is_err());
    }
}
