//! Measures the server under load, beside a floor that does no more than answer each line.
//!
//! `cargo bench` runs every part, and `cargo bench -- PART...` just those named. It needs Linux,
//! for `/proc`. docs/measuring.md explains the figures.

mod bot;
mod driver;
mod flood;
mod floor;
mod instructions;
mod players;
mod reviews;
mod searches;
mod subject;
#[path = "../../tests/support/mod.rs"]
mod support;
mod tournament;

use std::time::Duration;

use driver::{Measurement, Workload};
use players::Matchup;

/// Each is one run of the server and then one of the floor. Many short ones even out a noisy
/// machine.
const ROUNDS: usize = 21;
const CLIENTS: usize = 128;
const RUN: Duration = Duration::from_secs(1);

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    if let [command, matchup, bytes] = &args[..]
        && command == "floor"
    {
        return floor::serve(matchup == "pairs", bytes.parse().expect("a reply's size"));
    }
    // `cargo test --all-targets` runs this too, without the flag.
    if !args.iter().any(|arg| arg == "--bench") {
        return;
    }
    subject::raise_file_limit();
    let parts: [(&str, fn()); 9] = [
        ("computer", computer),
        ("people", people),
        ("instructions", instructions::run),
        ("scale", scale),
        ("search", searches::run),
        ("review", reviews::run),
        ("tournament", tournament::run),
        ("flood", flood::latency::run),
        ("flooded-tournament", flood::tournament::run),
    ];
    for (name, part) in parts {
        if args.len() == 1 || args.iter().any(|arg| arg == name) {
            println!("\n== {name}");
            part();
        }
    }
}

fn computer() {
    let load = Workload { matchup: Matchup::Computer, connections: CLIENTS, rate: None };
    let top_rate = median(throughput(load, 0.8).iter().map(|round| round.floor.rate));
    let [paced] = run_rounds([Workload { rate: Some(top_rate / 2.0), ..load }]);
    report("lines a second, paced at half the floor's", &paced, |run| run.rate, None);
    report("99th-percentile reply, microseconds", &paced, |run| run.p99, Some(Target::AtMost(1.5)));
}

fn people() {
    throughput(Workload { matchup: Matchup::People, connections: CLIENTS, rate: None }, 0.75);
}

fn throughput(load: Workload, least: f64) -> Vec<Round> {
    let [rounds] = run_rounds([load]);
    report("bytes a reply", &rounds, |run| run.reply_bytes, None);
    report("writes a reply", &rounds, |run| run.writes, None);
    report("lines a second", &rounds, |run| run.rate, None);
    report(
        "lines a second of server CPU",
        &rounds,
        |run| 1e6 / run.cpu,
        Some(Target::AtLeast(least)),
    );
    rounds
}

fn scale() {
    let [few, many] = run_rounds([1_500, 15_000].map(|connections| Workload {
        matchup: Matchup::Computer,
        connections,
        rate: None,
    }));
    let figures: [(&str, Figure); 2] =
        [("microseconds of CPU a line", |run| run.cpu), ("KiB a connection", |run| run.memory)];
    for (name, figure) in figures {
        report(&format!("{name}, at 1,500"), &few, figure, None);
        report(&format!("{name}, at 15,000"), &many, figure, None);
        let growth = |(few, many): (&Round, &Round)| {
            (figure(&many.server) / figure(&few.server), figure(&many.floor) / figure(&few.floor))
        };
        print_row("  growth", few.iter().zip(&many).map(growth), None);
    }
    let memory = median(many.iter().map(|round| round.server.memory));
    println!("KiB a connection at 15,000: {}", Target::AtMost(3.2).verdict(memory));
}

type Figure = fn(&Measurement) -> f64;

struct Round {
    server: Measurement,
    floor: Measurement,
}

/// The rounds of each load. They are interleaved, so that a slow spell hits all alike.
fn run_rounds<const N: usize>(loads: [Workload; N]) -> [Vec<Round>; N] {
    let mut results = loads.map(|_| Vec::new());
    let mut games = 0;
    for number in 1..=ROUNDS {
        eprint!("\rround {number} of {ROUNDS}");
        for (load, rounds) in loads.into_iter().zip(&mut results) {
            let server = driver::measure(load, None);
            let floor = driver::measure(load, Some(server.reply_bytes.round() as usize));
            games += server.games;
            rounds.push(Round { server, floor });
        }
    }
    eprintln!("; {games} games checked");
    results
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn report(name: &str, rounds: &[Round], figure: Figure, target: Option<Target>) {
    print_row(
        name,
        rounds.iter().map(|round| (figure(&round.server), figure(&round.floor))),
        target,
    );
}

/// The medians of the server's figures, of the floor's, and of their ratios round by round.
fn print_row(name: &str, pairs: impl Iterator<Item = (f64, f64)> + Clone, target: Option<Target>) {
    let server = median(pairs.clone().map(|(server, _)| server));
    let floor = median(pairs.clone().map(|(_, floor)| floor));
    let ratio = median(pairs.map(|(server, floor)| server / floor));
    let verdict = target.map_or(String::new(), |target| target.verdict(ratio));
    println!("{name:42} server {server:9.2}  floor {floor:9.2}  ratio {ratio:.3}  {verdict}");
}

#[derive(Clone, Copy)]
enum Target {
    AtLeast(f64),
    AtMost(f64),
}

impl Target {
    fn verdict(self, value: f64) -> String {
        let (met, bound) = match self {
            Target::AtLeast(least) => (value >= least, format!("at least {least}")),
            Target::AtMost(most) => (value <= most, format!("at most {most}")),
        };
        format!("{} ({bound})", if met { "met" } else { "MISSED" })
    }
}
