//! Lists of moves, as people write them and as the server does.

use crate::support::*;

#[tokio::test]
async fn an_opening_is_read_in_every_usual_spelling() {
    let mut bot = serve("--menu --view bot").connect().await;
    for moves in
        ["h8,i9,j10,g7", "h8i9j10g7", "H8 I9 J10 G7", "1. h8 i9 2. j10 g7", "h8, i9, j10, g7,"]
    {
        bot.ask(&format!("play computer gomoku from {moves}"), "turn player=1").await;
        bot.send("moves").await;
        assert!(bot.event("moves").await.ends_with("113,129,145,97"), "{moves}");
    }
}

#[tokio::test]
async fn any_game_is_reviewed_but_not_while_playing_a_person() {
    let server = serve("");
    let mut one = server.connect_until(WAITING).await;
    let review = one.ask("review 5,2,1,9,7,3,4", "Player 1 played 4").await;
    assert!(
        review.contains("Player 2 played 2") && review.contains("threw away a draw"),
        "{review}"
    );
    one.ask("review 5 2 5", "move 3").await;
    let _two = server.connect_until("It is Player 1's turn.").await;
    one.until(PROMPT_1).await;
    assert!(one.ask("review 5,2", PROMPT_1).await.contains("Error: "));
}

#[tokio::test]
async fn the_moves_of_a_full_board_are_one_line_that_can_be_reviewed() {
    // In this pattern no more than two marks of a kind are ever in a row.
    let squares = (0..19).flat_map(|row| (0..19).map(move |column| (row, column)));
    let (first, second): (Vec<(u8, u8)>, Vec<_>) =
        squares.partition(|(row, column)| (row + column / 2) % 2 == 0);
    let name = |&(row, column): &(u8, u8)| format!("{}{}", char::from(b'a' + column), row + 1);
    let pairs = first.iter().zip(&second).flat_map(|(one, two)| [name(one), name(two)]);
    let moves = pairs.collect::<Vec<_>>().join(",");
    assert_eq!(moves.split(',').count(), 360);

    let mut client = serve("--menu --think-time 1").connect().await;
    client.ask(&format!("play computer basic 19x19 from {moves}"), "please enter a move").await;
    client.ask("moves", &format!("Moves: {moves}\r\n")).await;
    client.ask(&format!("review {moves}"), " of 360 moves. Any command cancels it.").await;
    client.ask("name done", "The review is cancelled.").await;
    client.until("now done").await;
}

#[tokio::test]
async fn squares_that_fit_only_a_larger_board_are_taken_for_gomoku_and_that_is_said() {
    const SAID: &str = "Those squares need a larger board, so this is gomoku.\r\n";
    let server = serve("--menu");
    for (line, answer, is_said) in [
        ("review h8 i9 j10 g7", "Review (an estimate", true),
        ("play from h8,i9", "(basic computer) is O.\r\nThe board is 15x15", true),
        ("play easy from 113,129", "(easy computer) is O.\r\nThe board is 15x15", true),
        ("join den from h8,i9", "with a gomoku board", true),
        ("play gomoku from h8,i9", "(basic computer) is O.\r\nThe board is 15x15", false),
        ("play from b2,a1", PROMPT_1, false),
        ("review 5 2 10", "10 is out of range", false),
        ("play 4x4 from h8", "h8 is out of range", false),
        ("play book from h8", "for 3x3 only", false),
    ] {
        let shown = server.connect().await.ask(line, answer).await;
        assert_eq!(shown.contains(SAID), is_said, "{line}: {shown}");
    }
}

#[tokio::test]
async fn every_command_that_takes_moves_takes_a_record() {
    let server = serve("--menu --view bot");
    for (line, answer) in [
        ("review 1. d11 e13 2. e14 white 3. -- d10 4. e9 f9 1-0", "review count=6"),
        (
            "play from 1. h8 i9 2. j10 black 3. -- g7 * easy",
            "columns=15 rows=15 line=5 overline=no computer2=easy",
        ),
        ("play computer from (;SZ[20]C[the first one];B[hh]) second", "you=2 mark=O columns=20"),
        ("join den from (;GM[4]SZ[9]C[no clock];B[ee]) clock 9", "rows=9 line=5 clock=9"),
        (
            "join exact gomoku-exact\nplay from (;GM[4];B[hh])",
            "changed columns=15 rows=15 line=5 overline=no",
        ),
        (
            "review gomoku a1_a9_b1_c9_c1_e9_e1_g9_f1_i9_d1_k9",
            "Ask for the board gomoku-exact.\r\n",
        ),
    ] {
        server.connect().await.ask(line, answer).await;
    }
}

#[tokio::test]
async fn moves_that_were_set_up_are_nobodys_mistake() {
    let mut client = serve("--menu").connect().await;
    client.ask("play advanced second from 1,2\nresign", AGAIN).await;
    let review = client.ask("review", AGAIN).await;
    assert!(review.contains("2. O was set up at 2.") && !review.contains("was better"), "{review}");
    client.ask("review (;SZ[3]AB[aa]AW[ba];B[bb])", "No move threw away").await;
    client.ask("review (;RU[4];B[hh])", "renju").await;
}
