//! Larger boards, and the computer's searches on them.

use crate::support::*;

#[tokio::test]
async fn up_to_five_by_five_the_two_grids_stand_side_by_side() {
    let mut client =
        serve("-c 2 --board 4x3").connect_until("The board is 4x3, and 3 in a row wins.\r\n").await;
    client.ask("d3", "(1-12): \r\n").await;
    let board = "\
Game Board:          Positions:

   |   |   |           1 |  2 |  3 |  4
---------------      -------------------
   |   |   |           5 |  6 |  7 |  8
---------------      -------------------
   |   |   | X         9 | 10 | 11 | 12
";
    client.expect(board.replace('\n', "\r\n")).await;
}

#[tokio::test]
async fn beyond_that_there_is_one_labelled_grid_with_the_last_move_marked() {
    let mut client = serve("-c 2 --board 7x3x5").connect().await;
    client.ask("21", "  3 . . . . . .(X)\r\n").await;
    client.until("Player 2 chooses position 11 (d2)\r\n").await;
    let board = "\
Game Board:

    a b c d e f g
  1 . . . . . . .
  2 . . .(O). . .
  3 . . . . . . X

Player 1, please enter a move(1-21): ";
    client.expect(board.replace('\n', "\r\n")).await;
}

#[tokio::test]
async fn each_board_has_its_own_queue() {
    let server = serve("--menu --view bot");
    let mut bots = Vec::new();
    for (board, answer) in [
        ("4x4", "waiting"),
        ("4x4x3", "waiting"),
        ("4x4x4", "you=2 mark=O columns=4 rows=4 line=4"),
    ] {
        let mut bot = server.connect().await;
        bot.ask(&format!("play human {board}"), answer).await;
        bots.push(bot);
    }
    bots[1].ask("play human 99x3", "text=a board has 3 to 20 columns and 3 to 20 rows.").await;
}

#[tokio::test]
async fn two_advanced_computers_reach_the_published_result_of_each_small_board() {
    for (board, end) in
        [("4x3x3", "1 reason=line"), ("4x4x3", "1 reason=line"), ("4x4x4", "none reason=draw")]
    {
        // No time to think is needed where the board can be solved.
        let seen = serve(&format!("-c -a --view bot --think-time 1 --board {board}"))
            .connect()
            .await
            .rest()
            .await;
        assert!(seen.ends_with(&format!("end winner={end}\r\nbye reason=finished\r\n")), "{seen}");
    }
}

#[tokio::test]
async fn a_long_game_between_computers_waits_for_its_watcher() {
    let server = serve("-c --board 19x19x6 --seed 1");
    let seen = crate::limits::connect_narrow(&server).await.rest().await;
    assert!(seen.len() > 150_000 && seen.ends_with("\r\nGoodbye.\r\n"), "{} bytes", seen.len());
}

#[tokio::test]
async fn lines_wait_their_turn_while_the_computer_searches_and_estimates_say_so() {
    let mut bot = serve("-c 2 -a --board 15x15 --think-time 20 --view bot").connect().await;
    bot.send("a1\nhint\no15\nresign\nreview").await;
    bot.end_input().await;
    let seen = bot.rest().await;
    let words: Vec<&str> = seen.lines().filter_map(|line| line.split(' ').next()).collect();
    let told =
        words.into_iter().filter(|word| ["move", "hint", "end", "review", "error"].contains(word));
    assert!(told.eq(["move", "move", "hint", "move", "move", "end", "review"]), "{seen}");
    assert_eq!(seen.matches("exact=no").count(), 2);
}

#[tokio::test]
async fn a_search_holds_up_nobody_else() {
    let server = serve("-c 2 -a --board 19x19 --think-time 3600000 --view bot");
    let mut thinkers = Vec::new();
    for _ in 0..10 {
        let mut bot = server.connect().await;
        bot.ask("j10", "turn player=2").await;
        bot.line().await;
        thinkers.push(bot);
    }
    for board in ["3x3", "4x4"] {
        server.connect().await.ask(&format!("play computer {board}\n1"), "move player=2").await;
    }
}

#[tokio::test]
async fn an_early_draw_is_called_on_a_larger_board() {
    let mut bot = serve("-c 2 --early-draw --view bot").connect().await;
    // Only the three rows are long enough, and the last move spoils the last of them.
    bot.ask(
        "play computer second 5x3x5 from 1,2,6,7,11\n12",
        "square=12\r\nend winner=none reason=draw",
    )
    .await;
}

#[tokio::test]
async fn a_search_does_not_follow_its_watcher_to_another_table() {
    let server = serve("-c -a --board 15x15 --think-time 300 --view bot");
    let mut bot = server.connect_until("turn player=2").await;
    // This passes the deadline that starts the second move's search.
    skip_seconds(1).await;
    bot.ask("name a", "name=a").await;
    bot.ask("play computer basic 3x3", "turn player=1 board=.........\r\n").await;
    // A later search of the same length has ended, so the first would have too.
    server.connect_until("move player=2").await;
    bot.send("board").await;
    bot.expect("board board=.........\r\n").await;
}

#[tokio::test]
async fn a_rematch_cuts_a_review_short_so_that_no_move_is_stored() {
    let server = serve("--board 19x19");
    let mut players =
        [server.connect_until(WAITING).await, server.connect_until("turn.\r\n").await];
    play(&mut players, &[181, 1, 19, 343, 361, 10, 172, 190, 352, 41]).await;
    let [mut one, mut two] = players;
    one.ask("resign\ny\nreview\n5", "Thinking...").await;
    two.send("y").await;
    one.until("Error: the review was cut short.\r\nYou are Player 2").await;
    one.until("Error: it is not your turn.").await;
}

#[tokio::test]
async fn control_c_does_not_wait_for_a_search_though_lines_are_queued_before_it() {
    let server = serve("-c 2 -a --board 19x19 --think-time 3600000");
    for interrupt in [&b"\x03"[..], b"\xff\xf4\xff\xfd\x06"] {
        let mut client = server.connect().await;
        client.ask("j10", "It is Player 2's turn.\r\n").await;
        client.send_bytes(["board\nhelp\n".repeat(40).as_bytes(), interrupt].concat()).await;
        assert!(client.rest().await.ends_with("Goodbye.\r\n"));
    }
}

#[tokio::test]
async fn an_exact_board_is_another_board_on_which_six_do_not_win() {
    let server = serve("--menu --view bot");
    let [mut other, mut one, mut two] =
        [server.connect().await, server.connect().await, server.connect().await];
    other.ask("play human 20x20", "waiting").await;
    one.ask("play human 20X20-Exact", "waiting").await;
    two.ask("play human 20x20x5-exact", "columns=20 rows=20 line=5 overline=no\r\n").await;
    one.ask("view text\nrules", "Six or more in a row is allowed, but does not win.").await;
    for (own, reply) in [("o20", "a1"), ("p20", "a2"), ("q20", "a3"), ("s20", "a4"), ("t20", "c9")]
    {
        one.ask(own, "It is Player 2's turn.").await;
        two.send(reply).await;
        one.until("please enter a move(1-400): ").await;
    }
    one.ask("r20", "It is Player 2's turn.").await;
    two.ask("a5", "end winner=2 reason=line").await;
}

#[tokio::test]
async fn flip_turns_one_connections_picture_in_every_view_and_renames_no_square() {
    let mut client = serve("--menu").connect().await;
    client.ask("play basic 6x6 from a1,b6", "please enter").await;
    let flipped = "    a b c d e f\r\n  6 .(O). . . .\r\n  5 . . . . . .\r\n";
    client.ask("flip", flipped).await;
    client.ask("view bot", "board=X....").await;
    client.ask("view text", flipped).await;
    client.ask("flip", "    a b c d e f\r\n  1 X . . . . .\r\n").await;
    client.ask("flip\nplay basic 3x3 from 1,9", " X |   |          1 | 2 | 3").await;

    let mut telnet = crate::screen::ScreenClient::connect(&serve("-c 2 --board 20x20")).await;
    telnet.press("flip\r", "row 1 is now").await;
    assert_eq!((telnet.find(" 20 . .").await.1, telnet.find("  1 . .").await.1), (2, 21));
    telnet.press("\x1b[A\r", "chooses").await;
    telnet.press("moves\r", "Moves: k12,").await;
}
