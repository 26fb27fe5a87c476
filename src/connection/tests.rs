//! A connection over an in-memory pipe, where the test decides exactly how input is split.

use std::task::{Poll, Waker};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tokio::io::{AsyncWrite, DuplexStream};

use super::*;

impl Link {
    /// A console link, and the client's end of it.
    pub fn in_memory() -> (Link, DuplexStream) {
        let (pipe, client) = tokio::io::duplex(1 << 20);
        let closed = tokio::sync::oneshot::channel().0;
        (Link::Console(Box::new(Console { pipe, terminal: None, closed })), client)
    }
}

/// All that a table would be given, and all that would be sent back, if these arrived as separate
/// reads.
fn receive<'a>(reads: impl Iterator<Item = &'a [u8]>) -> (Vec<Incoming>, Vec<u8>) {
    let (link, mut client) = Link::in_memory();
    let mut connection = Connection { decoder: Decoder::for_socket(), ..Connection::new(link) };
    let cx = &mut Context::from_waker(Waker::noop());
    let (mut received, mut sent) = (Vec::new(), Vec::new());
    for bytes in reads {
        assert!(std::pin::Pin::new(&mut client).poll_write(cx, bytes).is_ready());
        while let Poll::Ready(incoming) = connection.poll_incoming(cx, Appetite::Lines) {
            sent.extend(connection.outbox.output.bytes());
            connection.flush(cx);
            received.push(incoming);
            assert!(connection.inbox.capacity() <= 4096);
        }
    }
    (received, sent)
}

/// Mostly the bytes that mean something to telnet or a terminal.
fn telling_byte() -> impl Strategy<Value = u8> {
    let telling =
        b"\xff\xff\xff\xfa\xf0\xfb\xfd\x1f\x01\x06\xf4\xf7\x1b\x1b[<;OM\r\n\0\x085\xc3\xa9"
            .as_slice();
    prop_oneof![3 => proptest::sample::select(telling), 1 => any::<u8>()]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_bytes_in_any_chunking_decode_the_same(
        reads in prop::collection::vec(prop::collection::vec(telling_byte(), 1..40), 1..100),
    ) {
        let whole = reads.concat();
        let expected = receive([&whole[..]].into_iter());
        prop_assert_eq!(&receive(reads.iter().map(Vec::as_slice)), &expected);
        prop_assert_eq!(&receive(whole.chunks(1)), &expected);
    }
}
