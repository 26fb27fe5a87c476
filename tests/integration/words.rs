//! What beginners type, and what they are told.

use crate::support::*;

#[tokio::test]
async fn a_line_that_is_not_understood_says_what_to_type_and_keeps_its_code() {
    let server = serve("");
    let [mut one, _two] = server.pair_in_game().await;
    one.ask("view bot", "turn player=1 board=O...X....\r\n").await;
    for (line, code, advice) in [
        ("2,3", "unknown_command", "For row 2, column 3, type 6 or c2."),
        ("2 3", "unknown_command", "For row 2, column 3, type 6 or c2."),
        ("c 2", "unknown_command", "For row 2, column 3, type 6 or c2."),
        ("4,4", "unknown_command", "Try 'help'."),
        ("hlep", "unknown_command", "Did you mean 'help'?"),
        ("give up", "unknown_command", "Did you mean 'resign'?"),
        ("gomoku", "unknown_command", "Did you mean 'play gomoku'?"),
        ("play esay", "usage", "Did you mean 'easy'?"),
        ("help udno", "usage", "Did you mean 'undo'?"),
        ("watch den", "usage", "watch room NAME"),
        ("y", "no_offer", "type 'draw' or 'undo'."),
        ("name 1 Me", "bad_name", "'name NAME'."),
        ("hello there", "unknown_command", "To chat, type: say hello there"),
        ("no way", "usage", "To chat, type: say no way"),
        ("q", "unknown_command", "if you mean it, type 'quit'."),
    ] {
        one.send(line).await;
        let error = one.event("error").await;
        assert!(field(&error, "code") == code && error.ends_with(advice), "{error}");
    }
    one.ask("resign\ngg", "To chat, type: say gg").await;
    one.ask("q", "bye reason=quit").await;
}

#[tokio::test]
async fn help_fits_one_screen_and_explains_each_command() {
    let mut client = serve("-c 2").connect_until(PROMPT_1).await;
    let help = client.ask("?", PROMPT_1).await;
    assert!(help.lines().count() <= 23 && help.contains("  undo "), "{help}");
    client.ask("/help join", "For example: join den 5x5x4\r\n").await;
    client.ask("rules", "3 or more in a row").await;
}

#[tokio::test]
async fn play_with_a_board_keeps_the_kind_of_opponent() {
    let server = serve("--view bot");
    let mut bot = server.connect().await;
    bot.ask("play hard", "line=3 computer2=hard\r\n").await;
    bot.ask("play gomoku\nplay h8", "columns=15 rows=15 line=5 computer2=hard\r\n").await;
    bot.ask("play human\nplay 4x4\nwho", "who connections=1 waiting=1 playing=0 watching=0\r\n")
        .await;
    server.connect().await.ask("play 4x4", "you=2 mark=O columns=4").await;
}

#[tokio::test]
async fn a_hint_gives_every_reason_and_the_outlook() {
    let mut client = serve("").connect().await;
    client.ask("play computer from 1,5,9,3\nhint", "play 7. It blocks").await;
    client.until("It also forks").await;
    client
        .ask("view bot\nhint", "hint square=7 reason=blocks exact=yes also=forks outlook=win chance=100 line=7,4,8\r\n")
        .await;
    client
        .ask("play computer\nhint", "reason=holds_draw exact=yes outlook=draw chance=50 line=5,")
        .await;
}

#[tokio::test]
async fn a_review_shows_each_mistake_and_its_line_tries_the_move_again() {
    let mut client = serve("").connect().await;
    client.ask("play computer from 5,2,1,9\nresign", TIP).await;
    client
        .ask("review 5,2,1,9", "1 was better.\r\nGame Board:      Positions:\r\n\r\n   | O |  ")
        .await;
    client.until("It let Player 1 play 1, which wins in the end.\r\nTo try again: ").await;
    let line = client.line().await;
    client.ask(&format!("{line}\nmoves"), "You are Player 2 (O).").await;
    client.until("Moves: 5\r\n").await;
    assert!(!client.ask("resign", AGAIN).await.contains(TIP));
}

#[tokio::test]
async fn the_menu_says_what_each_level_and_board_is() {
    let mut client = serve("--menu").connect_until("[human]: ").await;
    client.ask("2", "  1  easy      overlooks things\r\n").await;
    client.ask("1\n\n", "gomoku    five in a row on 15x15\r\n").await;
    client.ask("gomoku", "Player 2 (easy computer) is O.\r\nThe board is 15x15").await;
}

#[tokio::test]
async fn a_lone_visitor_can_tell_who_is_on() {
    let server = serve("");
    let _players = server.pair_in_game().await;
    let _watcher = crate::watching::watcher(&server).await;
    let mut solo = server.connect_until("3 others are connected.\r\n").await;
    solo.ask("play computer\n1", "chooses position 5").await;
    let mut waiter = server.connect_until(WAITING).await;
    solo.until(&format!("to meet them.\r\n{PROMPT_1}")).await;
    waiter
        .ask("who", "5 connected: 1 waiting, 3 playing, 1 watching.\r\nWaiting: 1 for 3x3.")
        .await;
    assert!(!solo.ask("2\n4", AGAIN).await.contains("A person is waiting"));
}

#[tokio::test]
async fn a_token_is_shown_at_each_start_and_when_asked_for() {
    let server = serve("");
    let [mut one, mut two] = server.pair_after_game().await;
    one.send("y").await;
    assert!(two.ask("y", PROMPT_1).await.contains("type: resume "));
    two.ask("view text", "type: resume ").await;
}

#[tokio::test]
async fn help_lists_only_the_commands_that_work_on_this_server() {
    for (flags, listed, unlisted) in [
        ("", "undo join say mute games", "standings swap"),
        ("--no-chat", "undo join games", "say mute"),
        ("--tournament 2", "standings say watch name", "undo hint draw join games resume y"),
    ] {
        let server = serve(&format!("--view bot {flags}"));
        let help = server.connect().await.ask("help", "text=help").await;
        let is_listed =
            |name| [':', ' '].iter().any(|end| help.contains(&format!("text={name}{end}")));
        assert!(listed.split(' ').all(is_listed), "{flags}: {help}");
        assert!(!unlisted.split(' ').any(is_listed), "{flags}: {help}");
    }
}
