//! Reads the main line of a game in the Smart Game Format, like `(;FF[4]GM[4]SZ[15];B[hh];W[ii])`.

use sgf_parse::unknown_game::Prop;
use sgf_parse::{GameTree, ParseOptions, SgfNode, SgfProp};

use super::{ListedMove, MoveList, gomoku_board};
use crate::protocol::Excerpt;
use crate::rules::{Shape, Square};

/// The parser nests each node in the one before, and frees them by recursion. This is ten times a
/// full board, and well within any thread's stack.
const MAX_NODES: usize = 4000;

/// One property of the main line: its identifier, and its values.
type Property = (String, Vec<String>);

pub fn parse(text: &str) -> Result<MoveList<'static>, String> {
    if text.matches(';').count().max(text.matches('(').count()) > MAX_NODES {
        return Err(format!("it has over {MAX_NODES} nodes or branches."));
    }
    // In a game of Go, the parser expands `aa:ZZ` into thousands of points. So the record goes
    // under a root of our own, which says that it is not Go.
    let text = format!("(;GM[4]{text})");
    let Ok(trees) = sgf_parse::parse(&text) else { return Err(where_it_breaks(&text)) };
    let [GameTree::Unknown(root)] = &trees[..] else { return Err(where_it_breaks(&text)) };
    match root.children().count() {
        1 => read(&main_line(root)),
        games => Err(format!("it holds {games} games; give one at a time.")),
    }
}

/// The parser's errors have no position, so this counts the moves that can be read before one.
fn where_it_breaks(text: &str) -> String {
    let lenient = ParseOptions { lenient: true, ..ParseOptions::default() };
    let properties = match sgf_parse::parse_with_options(text, &lenient).unwrap_or_default().first()
    {
        Some(GameTree::Unknown(root)) => main_line(root),
        _ => Vec::new(),
    };
    let moves = properties.iter().filter(|(name, _)| name == "B" || name == "W").count();
    format!("its SGF is cut off or misspelt after move {moves}.")
}

fn main_line(root: &SgfNode<Prop>) -> Vec<Property> {
    let split = |property: &Prop| {
        let (name, written) = (property.identifier(), property.to_string());
        let values = written[name.len()..].trim_matches(['[', ']']).split("][");
        let mut values: Vec<String> = values.map(|value| value.trim().into()).collect();
        // The parser keeps a list of points in no order.
        values.sort();
        (name, values)
    };
    root.main_variation().flat_map(|node| node.properties().map(split)).collect()
}

fn read(properties: &[Property]) -> Result<MoveList<'static>, String> {
    let values = |wanted: &'static str| {
        let named = properties.iter().filter(move |(name, _)| name == wanted);
        named.flat_map(|(_, values)| values).map(String::as_str)
    };
    // Some gomoku programs are Go programs at heart, and write 1.
    if let Some(game) = values("GM").find(|game| !["1", "4"].contains(game)) {
        return Err(format!("GM[{}] is another game than gomoku.", Excerpt::from(game)));
    }
    let size = values("SZ").next().unwrap_or("15");
    let (columns, rows) = size.split_once(':').unwrap_or((size, size));
    let mut board = gomoku_board(columns, rows)?;
    // c-gomoku-cli gives the rule by Gomocup's number.
    if values("RU").any(|rule| rule == "1") {
        board = board.exact().unwrap_or(board);
    }

    // Marks that are set up before the first move are taken in turn, as if they had been played.
    let (mut black, mut white) =
        (values("AB").map(|point| ("B", point)), values("AW").map(|point| ("W", point)));
    let mut points = Vec::new();
    while let pair @ ([Some(_), _] | [_, Some(_)]) = [black.next(), white.next()] {
        points.extend(pair.into_iter().flatten());
    }
    let played = properties.iter().filter(|(name, _)| name == "B" || name == "W");
    points.extend(played.map(|(name, values)| (name.as_str(), values[0].as_str())));
    while points.last().is_some_and(|&(_, point)| is_pass(point, board)) {
        points.pop();
    }

    let mut moves = Vec::new();
    for (index, &(color, point)) in points.iter().enumerate() {
        let fault =
            |what| format!("move {}, {color}[{}], {what}.", index + 1, Excerpt::from(point));
        if index > 0 && points[index - 1].0 == color {
            return Err(fault("is the second in a row by that side"));
        }
        moves.push(match *point.as_bytes() {
            _ if is_pass(point, board) => return Err(fault("is a pass")),
            [column @ b'a'..=b'z', row @ b'a'..=b'z'] => {
                ListedMove::At(Square { row: row - b'a', column: column - b'a' })
            }
            _ => return Err(fault("is not a position")),
        });
    }
    Ok(MoveList { moves, board: Some(board) })
}

fn is_pass(point: &str, board: Shape) -> bool {
    point.is_empty() || (point == "tt" && board.columns().max(board.rows()) <= 19)
}
