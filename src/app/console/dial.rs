//! Opens a TCP connection to a host that may have several addresses, some of them dead.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::time::Duration;

use tokio::net::{TcpStream, lookup_host};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

/// The time allowed for each step of connecting: the name lookup, the TCP handshake, and each reply
/// that is waited for.
pub const STEP_TIMEOUT: Duration = Duration::from_secs(5);
/// The head start that each address gets over the next, as RFC 8305 (Happy Eyeballs) recommends.
const ATTEMPT_DELAY: Duration = Duration::from_millis(250);

/// An error is a few words that name the cause.
pub async fn connect(host: &str, port: u16) -> Result<TcpStream, String> {
    let addresses = match timeout(STEP_TIMEOUT, lookup_host((host, port))).await {
        Ok(Ok(addresses)) => addresses.collect(),
        Ok(Err(error)) => return Err(lookup_failure(&error)),
        Err(_) => return Err("looking up the name got no answer".into()),
    };
    match timeout(STEP_TIMEOUT, race(interleave(addresses))).await {
        Ok(Ok(stream)) => Ok(stream),
        Ok(Err(error)) if error.kind() == ErrorKind::ConnectionRefused => {
            Err("the connection was refused; is the server running?".into())
        }
        Ok(Err(error)) => Err(error.to_string()),
        Err(_) => Err("there was no answer".into()),
    }
}

/// The standard library gives an unknown name no `ErrorKind`, so only the system's words tell it
/// from a resolver that has failed.
fn lookup_failure(error: &io::Error) -> String {
    /// `WSAHOST_NOT_FOUND`, whose words depend on the language of Windows.
    const HOST_NOT_FOUND: i32 = 11001;
    let cause = error.to_string();
    if cause.ends_with("not known") || error.raw_os_error() == Some(HOST_NOT_FOUND) {
        return "no host has that name".into();
    }
    cause
}

/// Alternates IPv6 and IPv4, since a network that has lost one address has often lost its family.
fn interleave(addresses: Vec<SocketAddr>) -> Vec<SocketAddr> {
    let Some(first) = addresses.first().copied() else { return addresses };
    let (preferred, others): (Vec<_>, Vec<_>) =
        addresses.into_iter().partition(|address| address.is_ipv6() == first.is_ipv6());
    let mut others = others.into_iter();
    let mut ordered = Vec::new();
    for address in preferred {
        ordered.push(address);
        ordered.extend(others.next());
    }
    ordered.extend(others);
    ordered
}

/// Starts an attempt on each address in turn, when the last has failed or had its head start.
/// Returns the first to succeed. Dropping the `JoinSet` cancels the rest.
async fn race(addresses: Vec<SocketAddr>) -> io::Result<TcpStream> {
    let mut waiting = addresses.into_iter();
    let mut attempts = JoinSet::new();
    let mut failure = io::Error::other("the name has no address");
    loop {
        if let Some(address) = waiting.next() {
            attempts.spawn(TcpStream::connect(address));
        }
        tokio::select! {
            finished = attempts.join_next() => match finished.transpose()? {
                Some(Ok(stream)) => return Ok(stream),
                // A refusal shows that the host is there, which says more than a missing route.
                Some(Err(_)) if failure.kind() == ErrorKind::ConnectionRefused => {}
                Some(Err(error)) => failure = error,
                None => return Err(failure),
            },
            () = sleep(ATTEMPT_DELAY), if waiting.len() > 0 => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Linux drops a handshake without a word while the listener's backlog is full.
    #[cfg(target_os = "linux")]
    #[tokio::test]
    async fn a_dead_and_silent_first_address_does_not_keep_the_next_from_being_tried() {
        let dead = tokio::net::TcpSocket::new_v4().unwrap();
        dead.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let dead = dead.listen(0).unwrap();
        let _in_backlog = TcpStream::connect(dead.local_addr().unwrap()).await.unwrap();
        let alive = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let addresses = [&dead, &alive].map(|listener| listener.local_addr().unwrap());
        let stream = timeout(STEP_TIMEOUT, race(addresses.into())).await.unwrap().unwrap();
        assert_eq!(stream.peer_addr().unwrap(), addresses[1]);
    }

    #[test]
    fn the_families_take_turns() {
        let addresses = ["[::1]:1", "[::1]:2", "[::1]:3", "127.0.0.1:4"];
        let ordered = interleave(addresses.map(|address| address.parse().unwrap()).into());
        assert_eq!(ordered.iter().map(SocketAddr::port).collect::<Vec<_>>(), [1, 4, 2, 3]);
    }

    #[test]
    fn a_resolver_that_fails_is_not_an_unknown_name() {
        let cause = "failed to lookup address information: Temporary failure in name resolution";
        assert_eq!(lookup_failure(&io::Error::other(cause)), cause);
    }
}
