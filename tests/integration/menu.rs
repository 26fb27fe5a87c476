//! Choosing a game: the menu, and the options of `play computer`.

use crate::support::*;

#[tokio::test]
async fn enter_takes_each_default_and_ends_in_the_queue() {
    let server = serve("--menu");
    let mut client = server.connect_until("Opponent (1 human, 2 computer) [human]: ").await;
    client.ask("", "[3x3]: ").await;
    client.ask("", WAITING).await;
}

#[tokio::test]
async fn the_menu_takes_words_or_numbers_and_repeats_a_question_that_is_refused() {
    let mut client = serve("--menu").connect_until("[human]: ").await;
    client.send("alien").await;
    client
        .expect("\r\nError: 'alien' is not one of the answers: human, computer (or cancel).\r\nOpponent (")
        .await;
    client
        .ask("02", "Level (1 easy, 2 medium, 3 hard, 4 advanced, 5 basic, 6 book) [basic]: ")
        .await;
    client.ask("help", "[basic]: ").await;
    client.ask("BOOK", "You move (1 first, 2 second) [first]: ").await;
    client.ask("second", "Your mark (1 x, 2 o) [o]: ").await;
    client.ask("x", "Board (").await;
    client.ask("4x4", "Error: the book level is for 3x3 only").await;
    client.ask("", "You are Player 2 (X).\r\nPlayer 1 (book computer) is O").await;
}

#[tokio::test]
async fn the_flags_give_the_menu_its_defaults_and_a_bot_can_answer_it() {
    let mut bot =
        serve("--menu -c 1 -a --board 4x3 --view bot").connect_until("protocol 1\r\n").await;
    for default in ["computer", "advanced", "second", "o", "4x3x3"] {
        assert_eq!(field(&bot.line().await, "default"), default);
        bot.send("").await;
    }
    bot.expect("start game=1 you=2 mark=O columns=4 rows=3 line=3 computer1=advanced\r\n").await;
}

#[tokio::test]
async fn an_opening_is_played_first_and_again_in_the_rematch() {
    let mut bot = serve("--view bot").connect_until("waiting\r\n").await;
    bot.send("play computer advanced second x from 1,5,2").await;
    for answer in ["resign\ny", "quit"] {
        assert_eq!(field(&bot.event("start").await, "mark"), "X");
        assert_eq!(bot.event("turn").await, "turn player=2 board=OO..X....");
        bot.send(answer).await;
    }
}

#[tokio::test]
async fn a_wrong_choice_names_its_cause_and_leaves_the_sender_waiting() {
    let server = serve("--view bot");
    let mut bot = server.connect_until("waiting\r\n").await;
    for (line, code) in [
        ("play computer genius", "bad_level"),
        ("play computer book 4x4", "bad_level"),
        ("play computer 21x21", "bad_board"),
        ("play human 3x3x4", "bad_board"),
        ("play computer from 5,5", "bad_opening"),
        ("play computer from 10", "bad_opening"),
        ("play computer from 1,4,2,5,3", "bad_opening"),
        ("join abcde.fghjk", "unknown_room"),
        ("join a/b", "bad_name"),
        ("watch room a/b", "bad_name"),
        ("play 21x21", "bad_board"),
        ("play hard 3x3x4", "bad_board"),
        ("play hard from 5,x", "bad_opening"),
        ("join den 2x2", "bad_board"),
        ("watch", "unknown_game"),
        ("watch 99", "unknown_game"),
        ("resume abc", "unknown_token"),
    ] {
        assert_eq!(bot.refused(line).await, code, "{line}");
    }
    let _other = server.connect().await;
    bot.expect("start game=1 you=1 ").await;
}

#[tokio::test]
async fn a_game_that_counts_cannot_be_left_for_another_until_it_is_resigned() {
    let server = serve("");
    let [mut one, _two] = server.pair_in_game().await;
    for line in ["play", "play human", "play computer", "join den", "watch 1", "resume abc"] {
        one.send(line).await;
        one.expect(format!(
            "\r\nError: you are in a game; finish it or 'resign' first.\r\n{PROMPT_1}"
        ))
        .await;
    }
    one.ask("games", "Game 1:").await;
    one.ask("resign\njoin den", "You created room den").await;
}

#[tokio::test]
async fn every_question_takes_the_number_that_it_shows() {
    let mut client = serve("--menu").connect_until("[human]: ").await;
    client.ask("2", "  3  hard      slips").await;
    client.ask("3\n1\n1", "  5  gomoku    five in a row on 15x15").await;
    client.until("Board (1 3x3, 2 4x4, 3 5x5x4, 4 9x9, 5 gomoku) [3x3]: ").await;
    client.ask("6", "Error: ").await;
    client.ask("5", "Player 2 (hard computer) is O.\r\nThe board is 15x15").await;
}
