//! Measures the server under load, beside a floor that does no more than answer each line.
//!
//! `cargo bench` runs every part, and `cargo bench -- PART...` just those named. It needs Linux,
//! for `/proc`. docs/performance.md explains the figures.

mod driver;
mod floor;
mod players;
mod searches;
mod subject;

use std::time::Duration;

use driver::{Load, Measurement};
use players::Mode;

/// Each is one run of the server and then one of the floor.
const ROUNDS: usize = 7;
const CLIENTS: usize = 128;
const RUN: Duration = Duration::from_secs(2);

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    if let [command, mode, bytes] = &args[..]
        && command == "floor"
    {
        return floor::serve(mode == "pairs", bytes.parse().expect("a reply's size"));
    }
    // `cargo test --all-targets` runs this too, without the flag.
    if !args.iter().any(|arg| arg == "--bench") {
        return;
    }
    subject::raise_file_limit();
    let parts: [(&str, fn()); 4] =
        [("computer", computer), ("people", people), ("scale", scale), ("search", searches::run)];
    for (name, part) in parts {
        if args.len() == 1 || args.iter().any(|arg| arg == name) {
            println!("\n== {name}");
            part();
        }
    }
}

fn computer() {
    let load = Load { mode: Mode::Computer, connections: CLIENTS, rate: None };
    let flat_out = throughput(load);
    let rate = flat_out.medians(|run| run.rate).1 / 2.0;
    let paced = Rounds::run(Load { rate: Some(rate), ..load });
    paced.report("lines a second, paced at half the floor's", |run| run.rate, None);
    paced.report("99th-percentile reply, microseconds", |run| run.p99, Some(Target::AtMost(1.5)));
}

fn people() {
    throughput(Load { mode: Mode::People, connections: CLIENTS, rate: None });
}

fn throughput(load: Load) -> Rounds {
    let rounds = Rounds::run(load);
    rounds.report("bytes a reply", |run| run.reply_bytes, None);
    rounds.report("writes a reply", |run| run.writes, None);
    rounds.report("lines a second", |run| run.rate, None);
    rounds.report("lines a second of server CPU", |run| 1e6 / run.cpu, Some(Target::AtLeast(0.85)));
    rounds
}

fn scale() {
    let [few, many] = [1_500, 15_000].map(|connections| {
        let rounds = Rounds::run(Load { mode: Mode::Computer, connections, rate: None });
        rounds.report(&format!("{connections}: CPU a line, microseconds"), |run| run.cpu, None);
        rounds.report(&format!("{connections}: memory a connection, KiB"), |run| run.memory, None);
        rounds
    });
    println!(
        "memory at 15000 against 3 KiB: {}",
        Target::AtMost(3.0).verdict(many.medians(|run| run.memory).0)
    );
    let growth = |name: &str, figure: Figure| {
        let (before, after) = (few.medians(figure), many.medians(figure));
        print_row(name, (after.0 / before.0, after.1 / before.1), Some(Target::AtMost(1.0)));
    };
    growth("growth of CPU a line", |run| run.cpu);
    growth("growth of memory a connection", |run| run.memory);
}

type Figure = fn(&Measurement) -> f64;

/// The server's run and the floor's, for each round.
struct Rounds(Vec<(Measurement, Measurement)>);

impl Rounds {
    fn run(load: Load) -> Rounds {
        let round = |number| {
            eprint!("\r{} connections: round {number} of {ROUNDS}", load.connections);
            let server = driver::measure(load, None);
            let floor = driver::measure(load, Some(server.reply_bytes.round() as usize));
            (server, floor)
        };
        let rounds = Rounds((1..=ROUNDS).map(round).collect());
        eprintln!(
            "; {} games checked",
            rounds.0.iter().map(|(server, _)| server.games).sum::<u64>()
        );
        rounds
    }

    fn medians(&self, figure: Figure) -> (f64, f64) {
        let (mut server, mut floor): (Vec<f64>, Vec<f64>) =
            self.0.iter().map(|(server, floor)| (figure(server), figure(floor))).unzip();
        server.sort_by(f64::total_cmp);
        floor.sort_by(f64::total_cmp);
        (server[ROUNDS / 2], floor[ROUNDS / 2])
    }

    fn report(&self, name: &str, figure: Figure, target: Option<Target>) {
        print_row(name, self.medians(figure), target);
    }
}

fn print_row(name: &str, (server, floor): (f64, f64), target: Option<Target>) {
    let verdict = target.map_or(String::new(), |target| target.verdict(server / floor));
    println!(
        "{name:44} server {server:10.2}  floor {floor:10.2}  ratio {:5.2}  {verdict}",
        server / floor
    );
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
