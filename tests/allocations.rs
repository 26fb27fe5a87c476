//! Counts the allocations of one move, so that they grow only on purpose.
//!
//! This is a program of its own, because the counter replaces the global allocator.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};

use tictactoe::Server;

/// Sends a line, and reads up to the prompt that follows it.
fn ask(stream: &mut TcpStream, line: &str) {
    stream.write_all(line.as_bytes()).unwrap();
    let (mut reply, mut chunk) = (Vec::new(), [0; 1024]);
    while !reply.ends_with(b"): ") {
        let length = stream.read(&mut chunk).unwrap();
        assert_ne!(length, 0, "the server has closed");
        reply.extend(&chunk[..length]);
    }
}

/// Plays a hundred games against the computer, each as far as those moves.
fn play(address: SocketAddr, moves: &[&str]) {
    let mut stream = TcpStream::connect(address).unwrap();
    ask(&mut stream, "");
    for _ in 0..100 {
        for line in ["play computer advanced\n"].iter().chain(moves) {
            ask(&mut stream, line);
        }
    }
}

/// The allocations of the server's own thread while a client plays.
fn allocations(moves: &'static [&'static str]) -> u64 {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let server =
        runtime.block_on(async { Server::bind(["--bind", "127.0.0.1", "--port", "0", "-c", "2"]) });
    let server = server.unwrap();
    let address = server.address();
    let client = runtime.spawn_blocking(move || play(address, moves));
    let serve = || runtime.block_on(server.run(async { client.await.unwrap() })).unwrap();
    allocation_counter::measure(serve).count_total
}

#[test]
fn a_move_and_the_computers_reply_take_nine_allocations() {
    // The first run also builds the tables that all runs share.
    allocations(&["1\n"]);
    let extra = allocations(&["1\n"]) - allocations(&[]);
    assert_eq!((extra as f64 / 100.0).round(), 9.0);
}
