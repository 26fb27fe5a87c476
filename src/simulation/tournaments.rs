//! Whole tournaments among bots that are sound or faulty, and the rules for each fault.

use std::collections::BTreeMap;

use rand::prelude::*;

use super::script::Script;
use crate::core::Core;
use crate::protocol::{ClientId, TournamentProgress};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Habit {
    Sound,
    CountsFromZero,
    AlwaysWrong,
    Stalls,
    StopsReading,
    /// Now and then it takes half as long again as the clock allows.
    IsLate,
    Resigns,
    Floods,
    Crashes,
    Wanders,
}

use Habit::*;

const FAULTS: [Habit; 9] =
    [CountsFromZero, AlwaysWrong, Stalls, StopsReading, IsLate, Resigns, Floods, Crashes, Wanders];

/// It reads a line at a time and does one thing at a time, as a student's does.
struct Bot {
    id: ClientId,
    habit: Habit,
    heard: Vec<String>,
    read: usize,
    me: String,
    /// A move that it is still thinking about, and for how many more ticks.
    thinking: Option<(String, u32)>,
}

const TICK: u64 = 250;

impl Bot {
    /// Returns whether it sent anything.
    fn act(&mut self, script: &mut Script, rng: &mut SmallRng) -> bool {
        let shown = std::mem::take(&mut script.network.socket(self.id).shown);
        self.heard.extend(String::from_utf8(shown).unwrap().lines().map(String::from));
        let (mut lines, ready) = (Vec::new(), self.thinking.take_if(|(_, ticks)| *ticks == 0));
        lines.extend(ready.map(|(line, _)| line));
        while self.thinking.is_none() && self.read < self.heard.len() {
            let line = &self.heard[self.read];
            self.read += 1;
            if line.starts_with("start ") {
                self.me = format!("turn player={}", &line.split_once("you=").unwrap().1[..1]);
            }
            let Some((_, board)) = line.split_once(" board=").filter(|(turn, _)| *turn == self.me)
            else {
                continue;
            };
            let free = board.match_indices('.').choose(rng).unwrap().0;
            let sound = (free + 1).to_string();
            match (self.habit, rng.random_bool(0.1)) {
                (CountsFromZero, _) => lines.push(free.to_string()),
                (AlwaysWrong, _) => lines.push("pass".into()),
                (Stalls, _) => {}
                (StopsReading, true) => script.stall(self.id),
                (IsLate, true) => self.thinking = Some((sound, (7500 / TICK) as u32)),
                (Resigns, true) => lines.push("resign".into()),
                (Floods, _) => lines.push("standings\nwho\n".repeat(20) + &sound),
                (Crashes, true) => script.network.socket(self.id).is_reset = true,
                (Wanders, _) => {
                    lines.push(format!("watch\nplay\nundo\ndraw\nhint\nname z\ny\n{sound}"))
                }
                _ => lines.push(sound),
            }
        }
        for line in &lines {
            script.network.socket(self.id).typed.extend(line.bytes().chain([b'\n']));
        }
        !lines.is_empty()
    }

    fn count(&self, start: &str) -> usize {
        self.heard.iter().filter(|line| line.starts_with(start)).count()
    }
}

fn progress(script: &mut Script) -> TournamentProgress {
    script.network.core.standings().unwrap().progress
}

/// Plays a tournament to its end, with a watcher, and checks what holds whatever entrants do.
fn play(habits: &[Habit], computers: &str, games: u32, flags: &str, seed: u64) -> Vec<Bot> {
    let (count, mut rng) = (habits.len(), SmallRng::seed_from_u64(seed));
    let with = if computers.is_empty() { String::new() } else { format!("--with {computers}") };
    let mut script = Script::new(&format!("--tournament {count} --games {games} {with} {flags}"));
    let watcher = script.bot("watch");
    let bot = |(index, &habit)| {
        let id = script.bot(&format!("name b{index}"));
        Bot { id, habit, heard: Vec::new(), read: 0, me: String::new(), thinking: None }
    };
    let mut bots: Vec<Bot> = habits.iter().enumerate().map(bot).collect();
    for step in 0.. {
        assert!(step < 100_000, "it never ends");
        // Tasks take a few turns in any order, so that lines cross with updates.
        let mut is_busy = false;
        for _ in 0..20 {
            let bot = bots.choose_mut(&mut rng).unwrap();
            is_busy |= script.network.run_client(bot.id) | bot.act(&mut script, &mut rng);
            let table = script.network.match_ids().choose(&mut rng).copied();
            is_busy |= table.is_some_and(|id| script.network.run_match(id));
        }
        if !is_busy
            && script.network.settle() == 0
            && !bots.iter_mut().any(|bot| bot.act(&mut script, &mut rng))
        {
            if progress(&mut script).is_over() {
                break;
            }
            script.wait_millis(TICK);
            for (_, ticks) in bots.iter_mut().flat_map(|bot| &mut bot.thinking) {
                *ticks -= 1;
            }
        }
    }
    assert!(script.shown(watcher).ends_with("bye reason=finished\n"));
    assert!(script.network.sockets.values().all(|socket| socket.client.is_none()));
    assert!(script.network.match_ids().is_empty());
    check_the_books(&mut script, games);
    bots
}

/// Every pair has its games with the seats balanced, and the standings are the sum of the results.
fn check_the_books(script: &mut Script, games: u32) {
    let standings = script.network.core.standings().unwrap();
    let (mut seatings, mut points) = (BTreeMap::new(), BTreeMap::new());
    for result in &script.network.results {
        let names = result.players.0.each_ref().map(|name| name.to_string());
        for (seat, name) in names.iter().enumerate() {
            let share =
                result.ending.winner().map_or(0.5, |winner| f64::from(winner as usize == seat));
            *points.entry(name.clone()).or_insert(0.0) += share * f64::from(result.count);
        }
        *seatings.entry(names).or_insert(0) += result.count;
    }
    let seated =
        |one: &str, two: &str| seatings.get(&[one.into(), two.into()]).copied().unwrap_or(0);
    for placing in &standings.rows {
        let (name, tally) = (placing.name.as_str(), placing.tally);
        assert_eq!(tally.points(), points[name]);
        assert_eq!(
            placing.rank,
            1 + points.values().filter(|&&other| other > points[name]).count()
        );
        assert_eq!(tally.won + tally.drawn + tally.lost, games * (points.len() as u32 - 1));
        for other in points.keys().filter(|&other| other != name) {
            let (first, second) = (seated(name, other), seated(other, name));
            assert!(first + second == games && first.abs_diff(second) <= 1, "{name}, {other}");
        }
    }
    let all = points.len() as u64 * (points.len() as u64 - 1) / 2 * u64::from(games);
    assert_eq!(standings.progress, TournamentProgress::Finished { games: all });
}

#[test]
fn it_ends_in_true_standings_whatever_entrants_do_and_costs_a_sound_bot_nothing() {
    let seeds = std::env::var("SIMULATION_SEEDS").map_or(40, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let mut rng = SmallRng::seed_from_u64(seed);
        let faulty = (0..rng.random_range(1..7)).map(|_| *FAULTS.choose(&mut rng).unwrap());
        let habits: Vec<Habit> = faulty.chain([Sound]).collect();
        let computers = *["", "basic", "advanced,advanced"].choose(&mut rng).unwrap();
        let (games, flags) = (rng.random_range(1..6), ["", "--pace 250"][seed as usize % 2]);
        println!("seed {seed}: {habits:?}");
        for bot in play(&habits, computers, games, flags, seed) {
            let errors = bot.count("error");
            // A move that strayed into the next game would be refused there, sooner or later.
            if matches!(bot.habit, Sound | IsLate | Resigns) {
                assert_eq!(errors, bot.count("error code=no_game"), "{:?}", bot.heard);
            }
            if !matches!(bot.habit, Crashes | StopsReading) {
                assert_eq!(bot.heard.last().unwrap(), "bye reason=finished", "{:?}", bot.habit);
                assert_eq!((bot.count("start "), bot.count("rematch")), (bot.count("end "), 0));
            }
            if bot.habit == Sound {
                let name = format!("name=b{} ", habits.len() - 1);
                assert!(
                    bot.heard
                        .iter()
                        .any(|line| line.contains(&name) && line.ends_with("forfeits=0"))
                );
            }
        }
    }
}

#[test]
fn it_ends_when_everyone_leaves() {
    for seed in 0..10 {
        let bots = play(&[Crashes; 5], "", 40, "", seed);
        assert!(bots.iter().filter(|bot| bot.count("bye reason=finished") == 0).count() >= 4);
    }
    let (mut script, bots) = duel("--with basic");
    for id in bots {
        script.network.socket(id).is_reset = true;
    }
    script.wait(10);
    check_the_books(&mut script, 10);
}

/// Two named bots, with all that they were shown up to the first turn forgotten.
fn duel(flags: &str) -> (Script, [ClientId; 2]) {
    let mut script = Script::new(&format!("--tournament 2 {flags}"));
    let bots = ["name ann", "name bob"].map(|line| script.bot(line));
    script.wait(2);
    for id in bots {
        script.shown(id);
    }
    (script, bots)
}

#[test]
fn it_starts_once_enough_have_stayed_and_whoever_else_comes_watches() {
    let mut script = Script::new("--tournament 2 --with basic");
    let (first, probe) = (script.network.connect(1), script.bot(""));
    script.wait_millis(1900);
    script.reset(probe);
    let (projector, second, extra) =
        (script.bot("watch"), script.bot("name basic"), script.bot(""));
    assert_eq!(script.ask(first, "play human"), "protocol 1\nwaiting\nwaiting\n");
    script.wait_millis(1999);
    assert_eq!(script.shown(second), "");
    script.wait_millis(1);
    assert!(script.shown(first).starts_with("name name=entrant-1\n"));
    assert!(script.shown(second).starts_with("name name=basic-2\n"));
    for watcher in [projector, extra] {
        assert!(script.shown(watcher).contains("start game=1 you=none"));
    }
    assert!(script.ask(extra, "play human").starts_with("error code=in_tournament"));
    assert!(script.ask(first, "name ann").starts_with("error code=in_tournament"));
    assert!(script.ask(first, "standings").starts_with("standings count=3\nstanding rank=1 "));
}

#[test]
fn the_third_refused_move_of_a_turn_loses_and_says_why() {
    let (mut script, [ann, bob]) = duel("--games 1");
    assert_eq!(script.ask(ann, "0\n0\n5").matches("turn player=1").count(), 2);
    let shown = script.ask(bob, "5\n10\n5");
    assert!(shown.contains("taken.\nend winner=1 reason=resigned cause=illegal\n"), "{shown}");
    script.wait(1);
    assert!(script.shown(bob).ends_with(
        "standing rank=2 name=bob points=0 won=0 drawn=0 lost=1 forfeits=1\nbye reason=finished\n"
    ));
}

#[test]
fn the_next_game_waits_for_a_late_move_or_the_clock() {
    let (mut script, [ann, bob]) = duel("");
    script.wait(9);
    assert!(script.shown(ann).ends_with("reason=timeout\nscore you=0 opponent=1 draws=0\n"));
    let shown = script.ask(ann, "5");
    assert!(shown.starts_with("error code=no_game") && shown.ends_with("board=.........\n"));

    script.ask(ann, "resign");
    script.wait_millis(4999);
    assert!(script.shown(bob).ends_with("score you=2 opponent=0 draws=0\n"));
    script.wait_millis(1);
    assert!(script.shown(bob).starts_with("start game=3 you=2"));
}

#[test]
fn three_timeouts_in_a_row_forfeit_the_rest_at_once() {
    let bots = play(&[Stalls, Sound], "basic", 10, "", 1);
    assert_eq!((bots[0].count("end "), bots[0].count("withdrawn games=17")), (3, 1));
}

#[test]
fn a_pace_puts_off_each_turn_and_its_clock() {
    let (mut script, [ann, bob]) = duel("--pace 3000");
    assert_eq!(script.ask(ann, "5"), "");
    assert!(script.ask(bob, "1").starts_with("error code=not_your_turn"));
    script.wait(3);
    assert_eq!(script.shown(bob), "turn player=1 board=.........\nmove player=1 square=5\n");
    script.wait_millis(7999);
    assert!(script.ask(bob, "1").ends_with("move player=2 square=1\n"));
}

#[test]
fn a_drain_finishes_the_games_that_are_on_and_a_drop_then_forfeits_nothing() {
    for (drops, points) in [(false, "points=1 "), (true, "points=0 ")] {
        let (mut script, [ann, bob]) = duel("--drain 60");
        script.network.with_core(Core::drain);
        if drops {
            script.reset(bob)
        } else {
            _ = script.ask(bob, "resign")
        }
        let shown = script.shown(ann);
        assert!(shown.contains(&format!("name=ann {points}")), "{shown}");
        assert!(shown.ends_with("forfeits=0\nbye reason=shutdown\n"), "{shown}");
    }
}

#[test]
fn a_watcher_who_stops_reading_is_not_buried_in_games() {
    let mut script = Script::new("--tournament 1 --with basic,basic,basic --games 200");
    let (watcher, entrant) = (script.bot("watch"), script.bot(""));
    script.stall(watcher);
    script.wait(2);
    let unsent = script.network.socket(watcher).client.as_ref().unwrap().unsent().unwrap().len();
    assert!(script.network.results.len() >= 200 && unsent < 6000, "{unsent}");
    script.reset(entrant);
}

#[test]
fn two_who_stall_do_not_keep_each_other_in() {
    let bots = play(&[Stalls, Stalls], "", 10, "", 1);
    assert_eq!(
        (bots[0].count("end "), bots.iter().map(|bot| bot.count("withdrawn")).sum()),
        (5, 1)
    );
}

#[test]
fn a_person_is_prompted_after_a_pause_and_loses_no_game_by_chatting() {
    let (mut script, [ann, bob]) = duel("--pace 300");
    script.wait(1);
    script.ask(ann, "view text\n5");
    script.wait(1);
    script.ask(bob, "1");
    assert!(!script.shown(ann).contains("please enter"));
    script.wait(1);
    assert_eq!(script.shown(ann), "Player 1, please enter a move(1-9): ");
    assert!(!script.ask(ann, "good luck\nhlep\n5\n0").contains("wins"));
    assert!(script.ask(ann, "1").contains("Player 1 had three moves refused in one turn."));
}

#[test]
fn an_entrant_keeps_its_number_when_an_earlier_one_goes() {
    let mut script = Script::new("--tournament");
    let [first, second] = [1, 2].map(|host| script.silent(host));
    script.wait(2);
    script.reset(first);
    assert!(script.ask(second, "standings").contains("count=1\nstanding rank=1 name=entrant-2 "));
}
