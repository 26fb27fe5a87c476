//! Opens the listening socket, and sets the options of those that it accepts.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};

use socket2::{Domain, SockRef, Socket, Type};
use tokio::net::{TcpListener, TcpStream};

use crate::os;

/// A class may connect all at once. The kernel lowers this to its own limit.
const BACKLOG: i32 = 4096;
/// The kernel's send buffer. Left to itself, the kernel would queue megabytes for a client that has stopped reading.
const SEND_BUFFER: usize = 32 * 1024;
/// The kernel's receive buffer, which bounds what is queued from a client that sends faster than it
/// is read. Linux doubles both sizes.
const RECEIVE_BUFFER: usize = 16 * 1024;

/// Listens on `bind`, or on every interface. An error is one line that names the cause and the flag to change.
pub fn listen(bind: Option<&str>, port: u16) -> io::Result<TcpListener> {
    let on = |ip: IpAddr| open((ip, port).into());
    let listener = match bind {
        Some(host) => resolve(host).and_then(on),
        None => on(Ipv6Addr::UNSPECIFIED.into()).or_else(|error| match error.kind() {
            ErrorKind::AddrInUse => Err(error),
            _ => on(Ipv4Addr::UNSPECIFIED.into()),
        }),
    };
    listener.map_err(|error| {
        let (place, flag) = match (bind, error.kind()) {
            (None, _) | (_, ErrorKind::AddrInUse | ErrorKind::PermissionDenied) => {
                (format!("port {port}"), "--port")
            }
            (Some(host), _) => (format!("{host:?}"), "--bind"),
        };
        io::Error::new(
            error.kind(),
            format!("cannot listen on {place}: {error}; choose another with {flag}"),
        )
    })
}

/// Sets an accepted socket's options, since not every system hands them down from the listener.
/// An option that the system refuses is done without.
pub fn set_options(stream: &TcpStream) {
    let socket = SockRef::from(stream);
    let _ = socket.set_tcp_nodelay(true);
    let _ = socket.set_send_buffer_size(SEND_BUFFER);
    os::watch_peer(&socket);
}

/// Resolves an IP address, with or without brackets, or a host's name.
fn resolve(host: &str) -> io::Result<IpAddr> {
    let addresses = (host.trim_matches(['[', ']']), 0).to_socket_addrs().into_iter().flatten();
    // Where a name has both, IPv4 is the one that every client tries.
    let address = addresses.map(|address| address.ip()).min_by_key(IpAddr::is_ipv6);
    address.ok_or_else(|| {
        io::Error::new(ErrorKind::InvalidInput, "it is not an IP address or a known name")
    })
}

fn open(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    socket.set_nonblocking(true)?;
    let _ = socket.set_reuse_address(os::REUSE_ADDRESS);
    // These two options apply to bytes that arrive before a connection is accepted. Telnet's Synch is urgent data,
    // and half of it would go missing from the stream.
    let _ = socket.set_recv_buffer_size(RECEIVE_BUFFER);
    let _ = socket.set_out_of_band_inline(true);
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    TcpListener::from_std(socket.into())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::time::Duration;

    use super::*;

    #[tokio::test]
    async fn an_accepted_socket_holds_little_and_gives_up_on_a_silent_peer() {
        let listener = listen(Some("127.0.0.1"), 0).unwrap();
        let _client = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let accepted = listener.accept().await.unwrap().0;
        set_options(&accepted);
        let socket = SockRef::from(&accepted);
        assert!(
            socket.recv_buffer_size().unwrap() + socket.send_buffer_size().unwrap() <= 96 * 1024
        );
        let unanswered = socket.tcp_user_timeout().unwrap().unwrap();
        assert!(socket.keepalive().unwrap() && socket.tcp_keepalive_time().unwrap() < unanswered);
        assert!(
            2 * unanswered + socket.tcp_keepalive_interval().unwrap() <= Duration::from_secs(90)
        );
    }
}
