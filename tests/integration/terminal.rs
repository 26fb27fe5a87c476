//! What only Unix has: a program on a pseudo-terminal, and signals to send it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Write};
use std::process::Stdio;

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, LocalModes, Winsize};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::process::Child;

use crate::process::command;
use crate::support::Client;

pub fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_raw(child.id().unwrap() as i32).unwrap(), signal).unwrap();
}

/// Returns once the process has stopped.
pub fn hang(child: &Child) {
    signal(child, Signal::STOP);
    until_stopped(child);
}

/// Returns the number of the signal that has stopped the process.
pub fn until_stopped(child: &Child) -> i32 {
    let process = WaitId::Pid(Pid::from_raw(child.id().unwrap() as i32).unwrap());
    waitid(process, WaitIdOptions::STOPPED).unwrap().unwrap().stopping_signal().unwrap()
}

/// A program on an 80x24 pseudo-terminal.
pub struct PtyProcess {
    pub child: Child,
    pub io: Client<DuplexStream>,
    terminal: File,
}

impl PtyProcess {
    pub fn start(program: &str, args: impl IntoIterator<Item: AsRef<OsStr>>) -> PtyProcess {
        let master = File::from(pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
        pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).unwrap();
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC).unwrap();
        let path = pty::ptsname(&master, Vec::new()).unwrap();
        let terminal = File::from(
            rustix::fs::open(path, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())
                .unwrap(),
        );
        termios::tcsetwinsize(
            &terminal,
            Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 },
        )
        .unwrap();
        let stdio = || Stdio::from(terminal.try_clone().unwrap());
        let child = command(program, args)
            .process_group(0)
            .stdin(stdio())
            .stdout(stdio())
            .stderr(stdio())
            .spawn()
            .unwrap();

        // tokio has no type for a terminal, so a thread copies its output.
        let (near, far) = tokio::io::duplex(1 << 20);
        let (mut typed, mut shown) = tokio::io::split(far);
        let mut reader = master.try_clone().unwrap();
        let mut writer = master;
        let runtime = tokio::runtime::Handle::current();
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut chunk)
                && runtime.block_on(shown.write_all(&chunk[..length])).is_ok()
            {}
        });
        tokio::spawn(async move {
            let mut chunk = [0; 256];
            while let Ok(length @ 1..) = typed.read(&mut chunk).await {
                writer.write_all(&chunk[..length]).unwrap();
            }
        });
        PtyProcess { child, io: Client::over(near), terminal }
    }

    /// Does to the terminal what a shell does when it takes it back.
    pub fn cook(&self) {
        let mut modes = termios::tcgetattr(&self.terminal).unwrap();
        modes.local_modes |= LocalModes::ICANON | LocalModes::ECHO;
        termios::tcsetattr(&self.terminal, termios::OptionalActions::Now, &modes).unwrap();
    }

    /// How many typed bytes the next program would read.
    pub fn unread_input(&self) -> u64 {
        let mut modes = termios::tcgetattr(&self.terminal).unwrap();
        modes.local_modes -= LocalModes::ICANON;
        termios::tcsetattr(&self.terminal, termios::OptionalActions::Now, &modes).unwrap();
        rustix::io::ioctl_fionread(&self.terminal).unwrap()
    }

    /// Whether the terminal echoes and edits lines, as a shell expects to find it.
    pub fn is_cooked(&self) -> bool {
        termios::tcgetattr(&self.terminal)
            .unwrap()
            .local_modes
            .contains(LocalModes::ICANON | LocalModes::ECHO)
    }
}
