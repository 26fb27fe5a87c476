//! Reads and closes an accepted socket in the ways that real clients need.

use std::future::poll_fn;
use std::io;
use std::time::Duration;

use socket2::SockRef;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::net::TcpStream;
use tokio::net::tcp::ReadHalf;
use tokio::time::timeout;

use crate::link::MAX_STALL;
use crate::os;
use crate::protocol::Bye;

/// How long a client gets to read the goodbye and close its own side. It allows for a slow round
/// trip, and leaves shutdown within its two seconds.
const LINGER: Duration = Duration::from_secs(1);

/// Where a connection's bytes come from: a socket, or the pipe of `--local`.
pub trait ByteSource {
    /// The same as [`AsyncReadExt::read`], and cancel safe too.
    fn receive(&mut self, buffer: &mut [u8]) -> impl Future<Output = io::Result<usize>> + Send;
}

impl ByteSource for DuplexStream {
    async fn receive(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read(buffer).await
    }
}

/// The kernel ends a read at telnet's urgent mark. `read` would take that short read to mean that
/// the socket is empty, and leave the rest there until more arrives. `try_read` believes only the
/// kernel's own word for that.
impl ByteSource for ReadHalf<'_> {
    async fn receive(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            poll_fn(|cx| self.as_ref().poll_read_ready(cx)).await?;
            match self.try_read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                read => return read,
            }
        }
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
    let (mut reader, mut writer) = stream.split();
    let send = async {
        writer.write_all(bytes).await?;
        let is_sent = os::all_sent(writer.as_ref()).await?;
        writer.shutdown().await.map(|()| is_sent)
    };
    let mut sink = tokio::io::sink();
    let discard = tokio::io::copy(&mut reader, &mut sink);
    tokio::pin!(send, discard);
    let is_sent = tokio::select! {
        sent = &mut send => sent?,
        // Once the client's input has ended, an ordinary close leaves the kernel to send the rest.
        read = &mut discard => return read.and(send.await).map(|_| CloseWith::Fin),
    };
    let is_open = timeout(LINGER, discard).await.is_err();
    Ok(if is_open && is_sent { CloseWith::Reset } else { CloseWith::Fin })
}
