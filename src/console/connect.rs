//! `--connect`: the console as a client of a server, which resumes its seat by itself after a cut.

use std::io::{self, ErrorKind};
use std::pin::pin;
use std::time::Duration;

use socket2::SockRef;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpStream, lookup_host};
use tokio::time::{sleep, timeout};

use super::console::{Console, LAST_CALL, output_failed};
use super::link::Link;
use crate::cli::Address;
use crate::os;
use crate::protocol::input::{CONTROL_C, Size};
use crate::protocol::{Bye, ResumeTicket, ViewKind};
use crate::view::{GREETING, PREPARE_TERMINAL};

/// For each of connecting and being greeted.
const PATIENCE: Duration = Duration::from_secs(5);
/// Between attempts to resume. A seat can be taken 20 times in 20 seconds.
const RETRY: Duration = Duration::from_secs(1);
/// Far more than a server says before the screen opens or a seat is resumed.
const MAX_OPENING: usize = 64 * 1024;

/// Plays until a goodbye. An error is one line that names the cause.
pub async fn connect(
    address: Address,
    view: Option<ViewKind>,
    stop: impl Future<Output = ()>,
) -> io::Result<()> {
    let (mut console, mut stop) = (Console::open()?, pin!(stop));
    let view = match view.unwrap_or(ViewKind::Screen) {
        ViewKind::Screen => console.window().map(|_| ViewKind::Screen),
        view => Some(view).filter(|&view| view != ViewKind::Text),
    };
    let (mut stream, mut link) = tokio::select! {
        opened = open(&address, console.window(), view) => opened?,
        () = &mut stop => return Err(io::Error::other("stopped while connecting")),
    };
    loop {
        let (mut reader, mut writer) = stream.split();
        tokio::select! {
            relayed = console.relay(&mut link, &mut reader, &mut writer) => {
                if let Err(error) = relayed {
                    return output_failed(error);
                }
            }
            () = &mut stop => {
                link.send(&[CONTROL_C]);
                let _ = timeout(LAST_CALL, console.relay(&mut link, reader, writer)).await;
                return Ok(());
            }
        }
        let seat = match link.seat() {
            Some(seat) => seat.clone(),
            None if link.has_said_goodbye() => return Ok(()),
            None => return Err(io::Error::other("the connection was lost")),
        };
        console.notify("The connection was lost. Trying to resume your seat...");
        let given_up =
            || Err(io::Error::other("the connection was lost, and you stopped resuming"));
        let window = console.window();
        (stream, link) = tokio::select! {
            resumed = resume(&address, window, &seat) => resumed?,
            () = console.interrupted() => return given_up(),
            () = &mut stop => return given_up(),
        };
        console.notify("You are back in your seat.");
        link.resize(console.window());
    }
}

async fn open(
    address: &Address,
    window: Option<Size>,
    view: Option<ViewKind>,
) -> io::Result<(TcpStream, Link)> {
    let mut link = Link::remote(window, view);
    let mut stream = dial(address, &mut link).await?;
    if view == Some(ViewKind::Screen) {
        // The text before the screen would only be left lying on the terminal.
        let start = |link: &Link| {
            link.text()
                .windows(PREPARE_TERMINAL.len())
                .position(|it| it == PREPARE_TERMINAL.as_bytes())
        };
        let count = read_until(&mut stream, &mut link, start).await;
        link.skip_text(count.unwrap_or(0));
    }
    Ok((stream, link))
}

/// Tries for as long as the seat could be held.
async fn resume(
    address: &Address,
    window: Option<Size>,
    seat: &ResumeTicket,
) -> io::Result<(TcpStream, Link)> {
    let mut cause = io::Error::from(ErrorKind::TimedOut);
    let attempts = async {
        loop {
            let mut link = Link::remote(window, Some(seat.view));
            link.resume(seat);
            match dial(address, &mut link).await {
                Ok(mut stream) => match read_until(&mut stream, &mut link, Link::resumed).await {
                    Some(Some(start)) => {
                        link.skip_text(start);
                        return Ok((stream, link));
                    }
                    Some(None) => return Err(io::Error::other("the game has ended meanwhile")),
                    None => {}
                },
                Err(error) => cause = error,
            }
            sleep(RETRY).await;
        }
    };
    let resumed = timeout(seat.grace, attempts).await;
    resumed.unwrap_or(Err(cause)).map_err(|cause| {
        io::Error::other(format!("the connection was lost, and cannot be resumed: {cause}"))
    })
}

/// Connects, sends the link's opening, and checks by its first line what has answered.
async fn dial((host, port): &Address, link: &mut Link) -> io::Result<TcpStream> {
    let failed = |cause: &dyn std::fmt::Display| {
        io::Error::other(format!("cannot connect to {host:?}, port {port}: {cause}"))
    };
    let found = timeout(PATIENCE, lookup_host((&**host, *port))).await;
    let Ok(Ok(addresses)) = found else { return Err(failed(&"no host has that name")) };
    let mut stream =
        match timeout(PATIENCE, TcpStream::connect(&*addresses.collect::<Vec<_>>())).await {
            Ok(Err(error)) if error.kind() == ErrorKind::ConnectionRefused => {
                return Err(failed(&"the connection was refused; is the server running?"));
            }
            Ok(connected) => connected.map_err(|error| failed(&error))?,
            Err(_) => return Err(failed(&"there was no answer")),
        };
    let _ = stream.set_nodelay(true);
    os::watch_peer(&SockRef::from(&stream));
    // If this fails, what the server had to say tells more.
    let _ = stream.write_all(&std::mem::take(link.unsent())).await;

    // A bot's server that is full says so on its second line.
    let greeting = |link: &Link| {
        let mut line_ends = link.text().iter().filter(|&&byte| byte == b'\n');
        line_ends.nth(link.text().starts_with(b"protocol").into()).map(drop)
    };
    read_until(&mut stream, link, greeting).await;
    let text = String::from_utf8_lossy(link.text());
    let is_told = |bye: &Bye| {
        text.starts_with(bye.words())
            || text.starts_with(&format!("protocol 1\r\nbye reason={}", bye.code()))
    };
    match [Bye::ServerFull, Bye::AddressFull].into_iter().find(is_told) {
        Some(bye) => Err(failed(&bye.words())),
        None if text.starts_with(GREETING) || text.starts_with("protocol 1\r\n") => Ok(stream),
        None => Err(failed(&"what is there is no tic-tac-toe server")),
    }
}

/// Reads without showing anything, until `find` has found what it is after. `None` if that never
/// comes.
async fn read_until<T>(
    stream: &mut TcpStream,
    link: &mut Link,
    find: impl Fn(&Link) -> Option<T>,
) -> Option<T> {
    let read = async {
        let mut chunk = [0; 4096];
        while find(link).is_none() && link.text().len() < MAX_OPENING {
            let length = stream.read(&mut chunk).await.ok().filter(|&length| length > 0)?;
            link.receive(&chunk[..length]);
        }
        find(link)
    };
    timeout(PATIENCE, read).await.ok()?
}
