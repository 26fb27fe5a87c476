//! The floor: a tokio server with no game, which answers each line with a fixed number of bytes.
//!
//! It runs on one thread, as the real server does.

use std::io;

use tokio::io::AsyncWriteExt;
use tokio::net::{TcpSocket, TcpStream};

/// With `pairs`, connections are taken two at a time, and both get the answer to either's line.
#[tokio::main(flavor = "current_thread")]
pub async fn serve(pairs: bool, bytes: usize) {
    let reply: &[u8] = format!("{:>bytes$}", ": ").leak().as_bytes();
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_nodelay(true).unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let listener = socket.listen(4096).unwrap();
    println!("Listening on {}", listener.local_addr().unwrap());
    loop {
        let first = listener.accept().await.unwrap().0;
        if pairs {
            tokio::spawn(answer_both([first, listener.accept().await.unwrap().0], reply));
        } else {
            tokio::spawn(answer(first, reply));
        }
    }
}

async fn answer(mut stream: TcpStream, reply: &[u8]) -> io::Result<()> {
    loop {
        stream.write_all(reply).await?;
        line(&mut stream).await?;
    }
}

async fn answer_both([mut one, mut two]: [TcpStream; 2], reply: &[u8]) -> io::Result<()> {
    loop {
        one.write_all(reply).await?;
        two.write_all(reply).await?;
        tokio::select! {
            read = line(&mut one) => read?,
            read = line(&mut two) => read?,
        }
    }
}

/// The clients send one short line at a time.
async fn line(stream: &mut TcpStream) -> io::Result<()> {
    let mut chunk = [0; 16];
    loop {
        match tokio::io::AsyncReadExt::read(stream, &mut chunk).await? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            length if chunk[length - 1] == b'\n' => return Ok(()),
            _ => {}
        }
    }
}
