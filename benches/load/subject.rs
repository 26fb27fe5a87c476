//! The process being measured, and what `/proc` says of it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process, setrlimit};

const LOOPBACK: [&str; 4] = ["--bind", "127.0.0.1", "--port", "0"];
const UNLIMITED: [&str; 2] = ["--max-per-address", "0"];

/// This build, unless `TICTACTOE` gives the path of another.
fn binary() -> String {
    std::env::var("TICTACTOE").unwrap_or(env!("CARGO_BIN_EXE_tictactoe").into())
}

pub struct Subject {
    child: Child,
    pub address: SocketAddr,
}

impl Subject {
    /// The real binary. It logs as it would in service, to nowhere.
    pub fn server(flags: &str) -> Subject {
        Subject::with_args(flags.split_whitespace())
    }

    pub fn with_args<'a>(args: impl Iterator<Item = &'a str>) -> Subject {
        Subject::start(
            Command::new(binary()).args(LOOPBACK).args(UNLIMITED).args(args).stderr(Stdio::null()),
        )
    }

    /// The same, but with the default limit on connections from one address.
    pub fn with_default_limits(flags: &str) -> Subject {
        Subject::start(
            Command::new(binary()).args(LOOPBACK).args(flags.split(' ')).stderr(Stdio::null()),
        )
    }

    /// The real binary under callgrind, which writes its counts to `output` on exit.
    pub fn under_callgrind(flags: &str, output: &str) -> Subject {
        let mut command = Command::new("valgrind");
        command.args(["--tool=callgrind", &format!("--callgrind-out-file={output}"), &binary()]);
        Subject::start(
            command.args(LOOPBACK).args(UNLIMITED).args(flags.split(' ')).stderr(Stdio::null()),
        )
    }

    /// Stops it as an operator would, and waits for it to exit.
    pub fn stop(mut self) {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
        self.child.wait().unwrap();
    }

    pub fn floor(pairs: bool, bytes: usize) -> Subject {
        let args = ["floor", if pairs { "pairs" } else { "alone" }, &bytes.to_string()];
        Subject::start(Command::new(std::env::current_exe().unwrap()).args(args))
    }

    fn start(command: &mut Command) -> Subject {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Subject { child, address: first.strip_prefix("Listening on ").unwrap().parse().unwrap() }
    }

    /// User and system time of all its threads.
    pub fn cpu_microseconds(&self) -> f64 {
        let threads = fs::read_dir(format!("/proc/{}/task", self.child.id())).unwrap();
        let stats = threads
            .map(|thread| fs::read_to_string(thread.unwrap().path().join("schedstat")).unwrap());
        stats.map(|stat| first_number(&stat) / 1e3).sum()
    }

    /// Nothing, once it has exited.
    pub fn resident_kib(&self) -> f64 {
        let summary = fs::read_to_string(format!("/proc/{}/smaps_rollup", self.child.id()));
        summary.map_or(0.0, |summary| first_number(summary.split_once("Rss:").unwrap().1))
    }
}

impl Drop for Subject {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// TCP segments with data sent by the whole machine. On loopback with `TCP_NODELAY`, each small
/// write is one.
pub fn data_segments() -> f64 {
    let counters = fs::read_to_string("/proc/net/netstat").unwrap();
    let mut rows = counters.lines().map(str::split_whitespace);
    let mut named = rows.next().unwrap().zip(rows.next().unwrap());
    first_number(named.find(|&(name, _)| name == "TCPOrigDataSent").unwrap().1)
}

fn first_number(text: &str) -> f64 {
    text.split_whitespace().next().unwrap().parse().unwrap()
}

pub fn raise_file_limit() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).unwrap();
    assert!(
        maximum.is_none_or(|files| files > 15_100),
        "15,000 connections need a higher `ulimit -Hn`"
    );
}
