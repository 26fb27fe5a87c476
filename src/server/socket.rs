//! Reads and closes an accepted socket in the ways that real clients need.

use std::future::poll_fn;
use std::io::{self, Read};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncWriteExt, Interest, ReadBuf};
use tokio::net::TcpStream;
use tokio::net::tcp::ReadHalf;
use tokio::time::timeout;

use crate::link::MAX_STALL;
use crate::os;
use crate::protocol::Bye;
use crate::protocol::input::telnet::IAC;

/// How long a client gets to read the goodbye and close its own side. It allows for a slow round
/// trip, and leaves shutdown within its two seconds.
const LINGER: Duration = Duration::from_secs(1);

/// The reading half of a client's socket.
///
/// A read that does not fill its buffer has normally emptied the socket, so there is no need to try
/// again until more arrives. But the kernel also ends a read at the urgent mark of telnet's Synch.
/// A client that may be telnet is therefore read until the kernel says that nothing is left.
pub struct SocketReader<'a> {
    stream: ReadHalf<'a>,
    may_be_telnet: bool,
}

impl SocketReader<'_> {
    pub fn new(stream: ReadHalf<'_>) -> SocketReader<'_> {
        SocketReader { stream, may_be_telnet: false }
    }
}

impl AsyncRead for SocketReader<'_> {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let SocketReader { stream, may_be_telnet } = self.get_mut();
        let stream = stream.as_ref();
        let room = buffer.initialize_unfilled();
        let mut length = None;
        while length.is_none() {
            ready!(stream.poll_read_ready(cx))?;
            // `WouldBlock` is how to tell tokio that the socket is empty.
            let result = stream.try_io(Interest::READABLE, || {
                let read = (&*SockRef::from(stream)).read(room)?;
                length = Some(read);
                *may_be_telnet |= room[..read].iter().any(|byte| [b'\r', IAC].contains(byte));
                let is_empty = (1..room.len()).contains(&read) && !*may_be_telnet;
                if is_empty { Err(io::ErrorKind::WouldBlock.into()) } else { Ok(()) }
            });
            if let Err(error) = result
                && error.kind() != io::ErrorKind::WouldBlock
            {
                return Poll::Ready(Err(error));
            }
        }
        buffer.advance(length.unwrap_or_default());
        Poll::Ready(Ok(()))
    }
}

/// Sends the last bytes and closes, so that the client sees them and then sees the end. It takes a
/// bounded time.
pub async fn close(mut stream: TcpStream, bytes: &[u8], bye: Bye) {
    let limit = if bye == Bye::Slow { LINGER } else { MAX_STALL };
    let outcome = timeout(limit, send_last_bytes(&mut stream, bytes)).await;
    if !matches!(outcome, Ok(Ok(CloseWith::Fin))) {
        // After our end of file netcat runs on until Enter is pressed, but not after a reset.
        let _ = SockRef::from(&stream).set_linger(Some(Duration::ZERO));
    }
}

/// Sends the last bytes if the kernel takes them at once. Unread input may cost the client them.
pub fn close_at_once(stream: TcpStream, bytes: &[u8]) {
    let _ = SockRef::from(&stream).send(bytes);
}

enum CloseWith {
    /// An ordinary close: the client has closed too, or may not have received everything yet.
    Fin,
    Reset,
}

/// Sends `bytes` and then the end of file. Input is discarded all the while, because closing with
/// any unread would reset the connection before the client had seen the bytes.
async fn send_last_bytes(stream: &mut TcpStream, bytes: &[u8]) -> io::Result<CloseWith> {
    let (reader, mut writer) = stream.split();
    let send = async {
        writer.write_all(bytes).await?;
        let is_sent = os::all_sent(writer.as_ref()).await?;
        writer.shutdown().await.map(|()| is_sent)
    };
    let discard = async {
        loop {
            poll_fn(|cx| reader.as_ref().poll_read_ready(cx)).await?;
            // No `await` holds this buffer, so it is on the stack, and not in every closing task.
            match reader.try_read(&mut [0; 4096]) {
                Ok(0) => return Ok(()),
                Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
                Ok(_) | Err(_) => {}
            }
        }
    };
    tokio::pin!(send, discard);
    let is_sent = tokio::select! {
        sent = &mut send => sent?,
        // Once the client's input has ended, an ordinary close leaves the kernel to send the rest.
        read = &mut discard => return read.and(send.await).map(|_| CloseWith::Fin),
    };
    let is_open = timeout(LINGER, discard).await.is_err();
    Ok(if is_open && is_sent { CloseWith::Reset } else { CloseWith::Fin })
}
