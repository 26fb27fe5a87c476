//! Floods, stalls, strangers and a full house, none of which may cost anyone else a game.

use tokio::io::AsyncWriteExt;
use tokio::net::TcpSocket;

use crate::support::*;

/// A client whose kernel holds little, so that not reading is soon felt.
pub async fn connect_narrow(server: &TestServer) -> Client {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_recv_buffer_size(2048).unwrap();
    Client::over(socket.connect(server.server.address()).await.unwrap())
}

#[tokio::test]
async fn a_long_line_and_invalid_utf8_each_get_one_error_and_play_goes_on() {
    let server = serve("-c 2");
    let mut client = server.connect_until(PROMPT_1).await;
    client.send(&"5".repeat(60_000)).await;
    client.expect(format!("\r\nError: that line is over 2048 bytes long.\r\n{PROMPT_1}")).await;
    client.send_bytes(b"\xc3\x28\n").await;
    client.expect(format!("\r\nError: that line is not valid UTF-8.\r\n{PROMPT_1}")).await;
    client.send("5").await;
    client.expect("\r\nGame Board:").await;
}

#[tokio::test]
async fn endless_input_of_any_kind_is_told_why_and_closed() {
    let server = serve("-c 2");
    for opening in [&b""[..], b"\xff\xfa\x18", b"\x1b[", b"\x1b]"] {
        let mut client = server.connect_until(PROMPT_1).await;
        client.send_bytes([opening, &[b'1'; 100_000]].concat()).await;
        assert_eq!(client.rest().await, "\r\nThat was 64 KiB with no line end. Goodbye.\r\n");
    }
}

#[tokio::test]
async fn a_hundred_refusals_close_the_connection_only_if_they_come_in_a_row() {
    let server = serve("-c 2");
    let mut client = server.connect().await;
    client.send_bytes("!\n".repeat(99) + "board\n" + &"!\n".repeat(150)).await;
    let seen = client.rest().await;
    assert_eq!(seen.matches("Error: ").count(), 199);
    assert!(seen.ends_with("Too many lines in a row were refused. Goodbye.\r\n"));
}

#[tokio::test]
async fn another_protocol_gets_one_line_and_costs_the_waiting_player_nothing() {
    let server = serve("");
    let mut waiter = server.connect_until(WAITING).await;
    let long_request = format!("GET /{} HTTP/1.1\r\n", "a".repeat(2000));
    for greeting in [
        &b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"[..],
        long_request.as_bytes(),
        b"SSH-2.0-OpenSSH_9.2\r\n",
        b"\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03",
    ] {
        let mut stranger = server.connect_until("It is Player 1's turn.\r\n").await;
        stranger.send_bytes(greeting).await;
        assert_eq!(
            stranger.rest().await,
            "This port is a tic-tac-toe server; connect with nc or telnet.\r\n"
        );
        waiter.until(&format!("with no result.\r\n{WAITING}")).await;
    }
}

#[tokio::test]
async fn a_long_script_is_read_as_fast_as_its_answers_are() {
    let server = serve("-c 2");
    let mut client = connect_narrow(&server).await;
    client.send_bytes("board\n".repeat(3000)).await;
    client.end_input().await;
    assert_eq!(client.rest().await.matches("Game Board:").count(), 3001);
}

#[tokio::test]
async fn a_client_that_stops_reading_is_dropped_while_its_opponent_plays_on() {
    let server = serve("--move-time 0");
    let mut players = [server.connect().await, connect_narrow(&server).await];
    play(&mut players, &[5, 1]).await;
    let [mut one, mut two] = players;
    two.send_bytes("help\n".repeat(2000)).await;
    // The two connections take turns, so by the last of these Player 2 is stuck.
    for _ in 0..2000 {
        one.ask("", PROMPT_1).await;
    }
    one.ask("9", "It is Player 2's turn.\r\n").await;
    skip_seconds(25).await;
    assert!(!one.ask("name stuck", "stuck").await.contains("dropped"));
    skip_seconds(5).await;
    one.until("Player 2's connection dropped.").await;
}

#[tokio::test]
async fn a_flood_starves_neither_the_opponent_nor_the_clock_nor_other_games() {
    let server = serve("");
    let [mut one, two] = server.pair_in_game().await;
    let (mut from_server, mut to_server) = two.stream.into_split();
    tokio::spawn(async move { tokio::io::copy(&mut from_server, &mut tokio::io::sink()).await });
    // It stops with the test's runtime, long before it has sent all of this.
    let flood = tokio::spawn(async move {
        for _ in 0..1_000_000 {
            to_server.write_all("board\n\n".repeat(200).as_bytes()).await.unwrap();
        }
    });
    one.ask("9", "It is Player 2's turn.").await;
    server.pair_after_game().await;
    skip_seconds(120).await;
    one.until("Player 2 ran out of time.").await;
    assert!(!flood.is_finished());
}

#[tokio::test]
async fn one_connection_too_many_is_told_why_until_a_place_is_free() {
    for (flags, why) in [
        ("--max-connections 2", "The server is full."),
        ("--max-per-address 2", "Too many connections from your address."),
    ] {
        let server = serve(flags);
        let [one, _two] = server.pair().await;
        let mut extra = server.connect().await;
        extra.send("5").await;
        let told = extra.rest().await;
        assert!(told.starts_with(why) && told.lines().count() == 1, "{told}");
        drop(one);
        server.until_load(|load| load.connections == 1).await;
        server.connect_until("You are Player 2").await;
    }
}

#[tokio::test]
async fn only_a_few_refused_connections_linger() {
    let server = serve("--max-connections 1 --view bot");
    let _admitted = server.connect_until("waiting").await;
    let mut refused = Vec::new();
    for _ in 0..100 {
        refused.push(server.connect_until("protocol 1\r\nbye reason=server_full\r\n").await);
        // The server's own task, the admitted connection's, and those that linger.
        assert!(tokio::runtime::Handle::current().metrics().num_alive_tasks() <= 2 + 32);
    }
}

#[tokio::test]
async fn a_slow_reader_that_quits_still_gets_all_of_its_output() {
    let server = serve("-c 2");
    let mut client = connect_narrow(&server).await;
    // Little enough for the server's kernel to take, too much for the client's.
    client.send_bytes("help\n".repeat(12) + "quit\n").await;
    let mut witness = server.connect().await;
    for _ in 0..5 {
        witness.ask(&"board\n".repeat(20), "Game Board").await;
        witness.ask("name done", "done").await;
        skip_seconds(2).await;
    }
    let seen = client.rest().await;
    assert_eq!(seen.matches("To move, type").count(), 12);
    assert!(seen.ends_with("Goodbye.\r\n"));
}

#[tokio::test]
async fn lines_that_get_no_answer_still_take_turns_with_other_connections() {
    let server = serve("-c 2 --view bot");
    let mut flooder = server.connect_until("turn player=1 board=.........\r\n").await;
    let mut other = server.connect_until("turn").await;
    flooder.send(&("\n".repeat(50_000) + "name done")).await;
    // The test and the server share one thread, so this is about order and not about speed.
    for _ in 0..10 {
        other.ask("name quick", "name=quick").await;
    }
    assert!(flooder.stream.try_read(&mut [0]).is_err(), "the flood was served first");
    flooder.until("name=done").await;
}

#[tokio::test]
async fn a_health_probe_is_never_seen_by_whoever_waits() {
    let server = serve("--view bot");
    let mut waiter = server.connect_until("waiting\r\n").await;
    for _ in 0..50 {
        drop(std::net::TcpStream::connect(server.server.address()).unwrap());
    }
    let _honest = server.connect().await;
    waiter.expect("start game=1 you=1 ").await;
    assert!(!waiter.ask("name done", "name=done").await.contains("end "));
}
