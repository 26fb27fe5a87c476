//! The two things that a connection can run over: a socket, or the console of `--local`.

use std::io;
use std::net::IpAddr;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, DuplexStream, ReadBuf};
use tokio::net::TcpStream;
use tokio::signal::unix::Signal;
use tokio::sync::oneshot;

use super::Terminal;
use super::admission::Permit;
use crate::protocol::Bye;
use crate::protocol::input::Size;

pub enum Link {
    Socket(Socket),
    Console(Box<Console>),
}

pub struct Socket {
    pub stream: TcpStream,
    pub address: IpAddr,
    /// Held until the socket is closed. One that is being turned away has none.
    _permit: Option<Permit>,
}

pub struct Console {
    pub pipe: DuplexStream,
    /// The terminal, if there is one, and the signal that its size has changed.
    pub terminal: Option<(Terminal, Signal)>,
    /// Told why the connection closed, which decides the exit code.
    pub closed: oneshot::Sender<Bye>,
}

impl Link {
    pub fn socket(stream: TcpStream, address: IpAddr, permit: Option<Permit>) -> Link {
        Link::Socket(Socket { stream, address, _permit: permit })
    }

    pub(super) fn poll_read(
        &mut self,
        cx: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        match self {
            Link::Socket(socket) => Pin::new(&mut socket.stream).poll_read(cx, buffer),
            Link::Console(console) => Pin::new(&mut console.pipe).poll_read(cx, buffer),
        }
    }

    pub(super) fn poll_write(&mut self, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        match self {
            Link::Socket(socket) => Pin::new(&mut socket.stream).poll_write(cx, bytes),
            Link::Console(console) => Pin::new(&mut console.pipe).poll_write(cx, bytes),
        }
    }

    pub(super) fn terminal(&self) -> Option<&Terminal> {
        let Link::Console(console) = self else { return None };
        console.terminal.as_ref().map(|(terminal, _)| terminal)
    }

    /// The console's new size. A socket's comes in with its data.
    pub(super) fn poll_resize(&mut self, cx: &mut Context) -> Poll<Size> {
        let Link::Console(console) = self else { return Poll::Pending };
        let Some((terminal, resized)) = &mut console.terminal else { return Poll::Pending };
        ready!(resized.poll_recv(cx)).map_or(Poll::Pending, |()| Poll::Ready(terminal.size()))
    }

    pub(super) fn was_reset(&self) -> bool {
        matches!(self, Link::Socket(socket) if !matches!(socket.stream.take_error(), Ok(None)))
    }
}
