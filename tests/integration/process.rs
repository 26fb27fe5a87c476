//! Runs the real binary and real clients, on pipes.

use std::ffi::OsStr;
use std::net::SocketAddr;
use std::process::Stdio;

use tokio::io::{AsyncReadExt, Join};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use crate::support::{Client, LOOPBACK, PATIENCE};

pub const BINARY: &str = env!("CARGO_BIN_EXE_tictactoe");

pub fn command(program: &str, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
    let mut command = Command::new(program);
    command
        .args(args)
        .env_remove("RUST_LOG")
        .env_remove("NO_COLOR")
        .env("TERM", "xterm")
        .kill_on_drop(true);
    command
}

pub async fn exit_code(child: &mut Child) -> i32 {
    timeout(PATIENCE, child.wait())
        .await
        .expect("it never exited")
        .unwrap()
        .code()
        .expect("a signal killed it")
}

pub struct Process {
    pub child: Child,
    pub io: Client<Join<ChildStdout, ChildStdin>>,
}

pub struct Ended {
    pub code: i32,
    pub output: String,
    pub errors: String,
}

impl Process {
    pub fn start(program: &str, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Process {
        let mut child = command(program, args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let io = Client::over(tokio::io::join(
            child.stdout.take().unwrap(),
            child.stdin.take().unwrap(),
        ));
        Process { child, io }
    }

    pub fn tictactoe(flags: &str) -> Process {
        Process::start(BINARY, flags.split_whitespace())
    }

    /// The binary as a server, on a free loopback port.
    pub fn server(flags: &str) -> Process {
        Process::tictactoe(&format!("{LOOPBACK} {flags}"))
    }

    /// Reads the server's first line.
    pub async fn address(&mut self) -> SocketAddr {
        self.io.expect("Listening on ").await;
        self.io.until("\n").await.trim().parse().unwrap()
    }

    /// Ends its input, and collects all that it wrote.
    pub async fn finish(mut self) -> Ended {
        let mut output = self.io.received;
        let (mut stdout, _) = self.io.stream.into_inner();
        let mut stderr = self.child.stderr.take().unwrap();
        let mut errors = String::new();
        let read = async {
            tokio::try_join!(stdout.read_to_end(&mut output), stderr.read_to_string(&mut errors))
        };
        timeout(PATIENCE, read).await.expect("it never finished").unwrap();
        Ended {
            code: exit_code(&mut self.child).await,
            output: String::from_utf8(output).unwrap(),
            errors,
        }
    }
}
