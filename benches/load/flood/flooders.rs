//! The 99 connections of a flood, which all come from 127.0.0.2.

use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::net::{TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

const FLOODERS: usize = 99;

/// What each flooding connection sends.
#[derive(Clone)]
pub struct Flood {
    pub name: String,
    opening: Arc<[u8]>,
    repeated: Arc<[u8]>,
    /// How many more connections are opened at once, again and again.
    rush: usize,
}

/// A flood that is going on. It has a thread of its own, so that it takes no turns from the honest
/// clients but those that the server gives it. Dropping it stops it.
pub struct Flooding {
    stop: CancellationToken,
    thread: Option<JoinHandle<()>>,
}

impl Flood {
    pub fn new(name: &str, opening: &[u8], repeated: &str) -> Flood {
        let repeated = repeated.repeat(100).into_bytes().into();
        Flood { name: name.into(), opening: opening.into(), repeated, rush: 0 }
    }

    pub fn with_rushes_of(self, rush: usize) -> Flood {
        Flood { rush, ..self }
    }

    pub fn start(&self, server: SocketAddr) -> Flooding {
        let stop = CancellationToken::new();
        let (flood, stopped) = (self.clone(), stop.clone());
        Flooding { stop, thread: Some(thread::spawn(move || flood.run(server, stopped))) }
    }

    #[tokio::main(flavor = "current_thread")]
    async fn run(self, server: SocketAddr, stop: CancellationToken) {
        let mut tasks: JoinSet<_> =
            (0..FLOODERS).map(|_| self.clone().keep_sending(server)).collect();
        if self.rush > 0 {
            tasks.spawn(keep_rushing(server, self.rush));
        }
        tokio::select! {
            () = stop.cancelled() => {}
            failed = tasks.join_next() => panic!("part of the flood has stopped: {failed:?}"),
        }
    }

    /// Sends as fast as the server reads, reads every answer, and comes back whenever it is closed.
    async fn keep_sending(self, server: SocketAddr) {
        loop {
            let Ok(mut stream) = connect(server).await else { continue };
            let (mut reader, mut writer) = stream.split();
            let send = async {
                let _ = writer.write_all(&self.opening).await;
                while writer.write_all(&self.repeated).await.is_ok() {}
            };
            let read = async {
                let _ = tokio::io::copy(&mut reader, &mut tokio::io::sink()).await;
                // It goes on sending for a while after the server's goodbye.
                tokio::time::sleep(Duration::from_millis(100)).await;
            };
            tokio::select! {
                () = send => {}
                () = read => {}
            }
        }
    }
}

impl Drop for Flooding {
    fn drop(&mut self) {
        self.stop.cancel();
        if let Some(thread) = self.thread.take() {
            thread.join().unwrap();
        }
    }
}

async fn keep_rushing(server: SocketAddr, count: usize) {
    loop {
        tokio::time::sleep(Duration::from_millis(200)).await;
        let rush: JoinSet<_> = (0..count).map(|_| connect(server)).collect();
        let _connections = rush.join_all().await;
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}

async fn connect(server: SocketAddr) -> std::io::Result<TcpStream> {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 2], 0).into()).unwrap();
    // Otherwise filling the kernel's buffers would take the honest clients' core.
    socket.set_send_buffer_size(16 * 1024).unwrap();
    // Closing by reset leaves no ports in TIME_WAIT for the next flood to run out of.
    socket2::SockRef::from(&socket).set_linger(Some(Duration::ZERO)).unwrap();
    socket.connect(server).await
}
