//! `--connect` as a plain pipe, and what it says when it cannot.

use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

use crate::process::{Ended, Process};
use crate::support::*;

/// Carries connections to a server while it is open. Closing it cuts them.
pub struct Relay {
    pub address: String,
    is_open: watch::Sender<bool>,
}

impl Relay {
    pub async fn to(server: &TestServer) -> Relay {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = server.server.address();
        let address = listener.local_addr().unwrap().to_string();
        let (is_open, state) = watch::channel(true);
        tokio::spawn(async move {
            while let Ok((mut near, _)) = listener.accept().await {
                let mut state = state.clone();
                tokio::spawn(async move {
                    let carry = async {
                        tokio::io::copy_bidirectional(
                            &mut near,
                            &mut TcpStream::connect(server).await?,
                        )
                        .await
                    };
                    tokio::select! {
                        biased;
                        _ = state.wait_for(|is_open| !is_open) => {}
                        _ = carry => {}
                    }
                });
            }
        });
        Relay { address, is_open }
    }

    pub fn set_open(&self, is_open: bool) {
        self.is_open.send_replace(is_open);
    }
}

fn assert_failed(ended: &Ended, cause: &str) {
    let last = ended.errors.lines().last().unwrap_or_default();
    assert!(
        ended.code == 1 && last.starts_with("tictactoe: ") && last.contains(cause),
        "{}",
        ended.errors
    );
}

#[tokio::test]
async fn a_piped_game_gets_just_what_nc_would() {
    let server = serve("-c 2");
    let mut client = Process::tictactoe(&format!("--connect {}", server.server.address()));
    client.io.send_bytes("1\n2\n4").await;
    let mut plain = serve("-c 2").connect().await;
    plain.send_bytes("1\n2\n4").await;
    plain.end_input().await;
    let Ended { code, output, errors } = client.finish().await;
    assert_eq!((code, &*errors), (0, ""));
    assert!(output.contains("Player 2 wins!"));
    assert_eq!(output, plain.rest().await);
}

/// A bot as Player 1 through a relay, and its opponent, after the moves 5 and 1.
async fn in_game(server: &TestServer) -> (Relay, Process, Client) {
    let relay = Relay::to(server).await;
    let mut client = Process::tictactoe(&format!("--connect {} --view bot", relay.address));
    client.io.until("waiting\r\n").await;
    let mut other = server.connect_until("turn.").await;
    client.io.send("5").await;
    other.until(PROMPT_2).await;
    other.send("1\nsay Goodbye.").await;
    client.io.until("text=Goodbye.\r\n").await;
    (relay, client, other)
}

#[tokio::test]
async fn a_pipe_gets_the_text_view_if_it_asks_whatever_the_server_starts_with() {
    let server = serve("--view bot -c 2");
    let address = server.server.address();
    let mut client = Process::tictactoe(&format!("--connect {address} --view text"));
    let shown = client.io.until(PROMPT_1).await;
    assert!(shown.contains("Game Board:"), "{shown}");
}

#[tokio::test]
async fn a_pipe_resumes_by_itself_in_the_same_view_and_says_so() {
    let server = serve("");
    let (relay, mut client, mut other) = in_game(&server).await;
    relay.set_open(false);
    other.until("dropped").await;
    relay.set_open(true);
    // A line sent before it has noticed the cut would be lost with the link.
    client.io.event("turn").await;
    client.io.ask("9", "move player=1 square=9").await;
    client.io.send("quit").await;
    let Ended { code, output, errors } = client.finish().await;
    assert!(output.contains("text=Goodbye.\r\nstart game=1 you=1 "), "{output}");
    assert!(code == 0 && errors.contains("You are back in your seat."), "{errors}");
}

#[tokio::test]
async fn it_shows_the_result_if_the_game_has_ended_meanwhile_and_gives_up_if_there_was_none() {
    let server = serve("");
    let (relay, client, mut other) = in_game(&server).await;
    relay.set_open(false);
    other.until("dropped").await;
    other.ask("resign", AGAIN).await;
    relay.set_open(true);
    let Ended { code, output, errors } = client.finish().await;
    assert!(code == 0 && output.contains("end winner=1 reason=resigned"), "{output}{errors}");

    let mut waiter = Process::tictactoe(&format!("--connect {}", relay.address));
    waiter.io.until(WAITING).await;
    relay.set_open(false);
    crate::process::exit_code(&mut waiter.child).await;
    assert_failed(&waiter.finish().await, "the connection was lost");
}

#[tokio::test]
async fn what_cannot_be_reached_or_is_something_else_gets_one_clear_line() {
    let closed = TcpListener::bind("127.0.0.1:0").await.unwrap().local_addr().unwrap();
    let stranger = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let full = serve("--max-connections 1");
    let other = stranger.local_addr().unwrap();
    let _only = full.connect_until(WAITING).await;
    tokio::spawn(async move {
        let (mut stream, _) = stranger.accept().await.unwrap();
        stream.write_all(b"SSH-2.0-\x1b[2J\r\n").await.unwrap();
        std::future::pending::<()>().await;
    });
    for (address, cause) in [
        (closed.to_string(), "refused"),
        // No resolver has to be asked about a name with an empty label.
        ("no..such".into(), "no host has that name"),
        (other.to_string(), "no tic-tac-toe server"),
        (full.server.address().to_string(), "The server is full."),
    ] {
        let ended = Process::tictactoe(&format!("--connect {address}")).finish().await;
        assert_failed(&ended, cause);
        assert_eq!((&*ended.output, ended.errors.lines().count()), ("", 1));
    }
}

#[tokio::test]
async fn a_server_that_is_slow_to_greet_is_not_called_something_else() {
    let hung = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let flags = format!("--connect {}", hung.local_addr().unwrap());
    assert_failed(&Process::tictactoe(&flags).finish().await, "has sent no greeting");
}

#[tokio::test]
async fn a_client_that_asks_is_handed_its_seat_while_the_game_counts() {
    let server = serve("");
    let [mut one, mut two] = server.pair().await;
    one.send_bytes(b"\xff\xfd\x745\n").await;
    one.expect(b"\xff\xfb\x74").await;
    two.until(PROMPT_2).await;
    two.send("1").await;
    one.until_bytes(b"\xff\xfa\x74").await;
    one.expect([one.token().as_bytes(), b" 60 text\xff\xf0"].concat()).await;
    one.send("quit").await;
    one.until_bytes(b"\xff\xfa\x74\xff\xf0\r\nGoodbye.\r\n").await;
}
