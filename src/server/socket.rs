//! Reads and closes an accepted socket in the ways that real clients need.

use std::io::{self, Read};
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

/// The read half of a socket on which telnet may send urgent data.
///
/// The kernel ends a read at the urgent mark. tokio takes a short read to mean that the socket is
/// empty, and would leave the rest there until more arrives.
pub struct SocketReader<'a> {
    half: ReadHalf<'a>,
    may_have_more: bool,
}

impl SocketReader<'_> {
    pub fn new(half: ReadHalf) -> SocketReader {
        SocketReader { half, may_have_more: false }
    }
}

impl ByteSource for SocketReader<'_> {
    async fn receive(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut direct = None;
        if self.may_have_more {
            // This read goes round tokio, and must not keep the task from ever yielding.
            tokio::task::coop::consume_budget().await;
            self.may_have_more = false;
            match (&*SockRef::from(self.half.as_ref())).read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                read => direct = Some(read?),
            }
        }
        let length = match direct {
            Some(length) => length,
            None => self.half.read(buffer).await?,
        };
        // Telnet never ends a line with a bare LF, so clients that do are spared the extra read.
        let is_bare = buffer[..length].ends_with(b"\n") && !buffer[..length].ends_with(b"\r\n");
        // tokio reads on after a full buffer only if that read was its own.
        self.may_have_more = if length == buffer.len() { direct.is_some() } else { !is_bare };
        Ok(length)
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
