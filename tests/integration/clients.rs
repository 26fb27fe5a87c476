//! The bytes that real nc, telnet and PuTTY clients send in line mode, whole and a byte at a time.

use crate::support::*;

const GO_AHEAD: [u8; 2] = [0xff, 0xf9];

/// What the server answers to `bytes` on Player 1's first turn, up to its closing.
async fn answer(bytes: &[u8], half_close: bool) -> Vec<u8> {
    let mut answers = Vec::new();
    for piece in [bytes.len(), 1] {
        let server = serve("-c 2 --seed 1");
        let mut client = server.connect_until(PROMPT_1).await;
        let mut witness = server.connect_until(PROMPT_1).await;
        client.received.clear();
        for chunk in bytes.chunks(piece) {
            client.send_bytes(chunk).await;
            // After a round trip through the same server, that piece has been read.
            witness.ask("", PROMPT_1).await;
        }
        if half_close {
            client.end_input().await;
        }
        while client.receive().await {}
        answers.push(client.received);
    }
    assert_eq!(answers[0], answers[1], "splitting {bytes:x?} changed the answer");
    answers.remove(0)
}

#[tokio::test]
async fn every_way_of_typing_five_is_one_move_and_one_prompt() {
    let plain = answer(b"5\n", true).await;
    assert_eq!(String::from_utf8_lossy(&plain).matches("Game Board").count(), 2);
    for bytes in [
        &b"5\r\n"[..],                  // telnet
        b"5\r\0",                       // telnet in character mode
        b"5\r",                         // a raw terminal
        b"4\x085\n",                    // backspace
        b"4\x7f5\n",                    // delete
        b"4\xff\xf75\n",                // telnet's erase-character
        b"44\xff\xf85\n",               // PuTTY's erase-line
        b"\x1b[A5\n",                   // an arrow key first
        b"\xff\xfc\x18\xff\xfe\x015\n", // refusals of options that are off
    ] {
        assert_eq!(answer(bytes, true).await, plain, "{bytes:x?}");
    }
}

#[tokio::test]
async fn a_bare_carriage_return_is_answered_at_once() {
    let mut client = serve("-c 2").connect_until(PROMPT_1).await;
    client.send_bytes("5\r").await;
    client.until("Player 2 chooses").await;
}

#[tokio::test]
async fn a_crlf_file_piped_through_telnet_causes_no_error() {
    for bytes in [b"5\r\0\r\n", b"5\r\n\r\n"] {
        let text = String::from_utf8(answer(bytes, true).await).unwrap();
        assert!(text.contains("   | X |") && !text.contains("Error"), "{text}");
    }
}

#[tokio::test]
async fn puttys_opening_is_refused_but_for_the_window_size_and_is_no_part_of_a_line() {
    let opening =
        b"\xff\xfb\x1f\xff\xfb\x20\xff\xfb\x18\xff\xfb\x27\xff\xfd\x01\xff\xfb\x03\xff\xfd\x03";
    let replies =
        b"\xff\xfd\x1f\xff\xfe\x20\xff\xfe\x18\xff\xfe\x27\xff\xfc\x01\xff\xfe\x03\xff\xfc\x03";
    let mut expected = [&replies[..], &answer(b"5\n", true).await].concat();
    let after_prompt = expected.len() - "\r\nEnd of input. Goodbye.\r\n".len();
    expected.splice(after_prompt..after_prompt, GO_AHEAD);
    assert_eq!(answer(&[&opening[..], b"5\r\n"].concat(), true).await, expected);
}

#[tokio::test]
async fn the_window_size_is_accepted_once() {
    let reply = answer(b"\xff\xfb\x1f\xff\xfb\x1f\x03", false).await;
    assert_eq!(reply, b"\xff\xfd\x1f\r\nGoodbye.\r\n");
}

#[tokio::test]
async fn suspending_telnet_gets_the_timing_mark_and_then_the_prompt() {
    let expected = [b"\xff\xfc\x06\r\n", PROMPT_1.as_bytes(), b"\r\nGoodbye.\r\n"].concat();
    for bytes in [b"\xff\xed\xff\xfd\x06\x03", b"\xff\xf3\xff\xfd\x06\x03"] {
        assert_eq!(answer(bytes, false).await, expected);
    }
}

#[tokio::test]
async fn control_c_quits_after_the_timing_mark_if_one_is_asked_for() {
    assert_eq!(answer(b"\xff\xf4\xff\xfd\x06", false).await, b"\xff\xfc\x06\r\nGoodbye.\r\n");
    assert_eq!(answer(b"\xff\xf4", false).await, b"\r\nGoodbye.\r\n");
    assert_eq!(answer(b"\x03", false).await, b"\r\nGoodbye.\r\n");
}

#[tokio::test]
async fn control_d_is_the_end_of_input() {
    let half_closed = answer(b"5", true).await;
    assert!(half_closed.ends_with(b"(1-9): \r\nEnd of input. Goodbye.\r\n"));
    assert_eq!(answer(b"5\x04", false).await, half_closed);
    assert_eq!(answer(b"5\xff\xec", false).await, half_closed);
}

#[tokio::test]
async fn the_servers_own_text_is_narrow_printable_ascii_with_crlf() {
    let server = serve("");
    let mut client = server.connect().await;
    let script = "help\nname aaaaaaaaaaaaaaaa\n\x07\u{202e}é\nplay computer x o\njoin\nplay\n\n1x1\n\
        play computer advanced 19x19 from 1,1\nplay computer 19x19\nj10\nresign\nreview\nview spoken\nhelp\ngames\n";
    client.send_bytes(script.to_owned() + &"9".repeat(500)).await;
    client.end_input().await;
    let seen = client.rest().await;
    for line in seen.split("\r\n") {
        assert!(
            line.len() <= 79 && line.bytes().all(|byte| (b' '..=b'~').contains(&byte)),
            "{line:?}"
        );
    }
    assert!(seen.contains("Review (an estimate"));
}

#[tokio::test]
async fn a_mud_client_is_told_where_each_prompt_ends_even_one_that_crossed_with_its_opening() {
    let mut client = serve("-c 2").connect_until(PROMPT_1).await;
    client.send_bytes(b"\xff\xfb\x18").await;
    client.expect([&b"\xff\xfe\x18"[..], &GO_AHEAD].concat()).await;
    client.ask("5", PROMPT_1).await;
    client.expect(GO_AHEAD).await;
}

#[tokio::test]
async fn are_you_there_gets_a_visible_answer() {
    let mut client = serve("-c 2").connect_until(PROMPT_1).await;
    client.send_bytes(b"\xff\xf6").await;
    client.expect(format!("\r\nYes, the server is here.\r\n{PROMPT_1}")).await;
}

#[tokio::test]
async fn a_synch_sent_as_urgent_data_is_no_part_of_a_line_and_holds_none_up() {
    for (before, urgent, after) in
        [("", &b"\xff\xf2"[..], &b"5\r\n"[..]), ("board\r\n", b"\xff", b"\xf25\r\n")]
    {
        let mut client = serve("-c 2").connect_until(PROMPT_1).await;
        // The server does not run until all three have been sent.
        let socket = socket2::SockRef::from(&client.stream);
        socket.send(before.as_bytes()).unwrap();
        socket.send_out_of_band(urgent).unwrap();
        socket.send(after).unwrap();
        assert!(!client.until("   | X |").await.contains("Error"));
    }
}

#[tokio::test]
async fn many_reads_worth_of_lines_after_a_synch_are_all_answered() {
    for end in ["\r\n", "\n"] {
        let mut client = serve("-c 2").connect_until(PROMPT_1).await;
        let socket = socket2::SockRef::from(&client.stream);
        socket.send_out_of_band(b"\xff\xf2").unwrap();
        socket.send((format!("who{end}").repeat(40) + "quit\n").as_bytes()).unwrap();
        assert_eq!(client.until("Goodbye.").await.matches("1 connected").count(), 40);
    }
}

#[tokio::test]
async fn esc_before_a_move_never_plays_another_square() {
    let mut bot = serve("-c 2 --board 15x15 --view bot").connect().await;
    bot.event("turn").await;
    assert_eq!(bot.refused("\x1bh8\r").await, "unknown_command");
}
