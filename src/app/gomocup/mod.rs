//! `--gomocup`: the computer as an engine for gomoku's own programs, on standard input and output.
//!
//! The protocol is Petr Lastovicka's: <https://plastovicka.github.io/protocl2en.htm>. It is one
//! command and one answer at a time, so there is no runtime and no core here.

mod limits;
mod marks;

use std::io::{self, BufRead, Read, Write};
use std::time::Instant;

use rand::prelude::*;

use self::limits::Limits;
use self::marks::{Marks, point};
use super::console::ignore_broken_pipe;
use crate::computer::{self, Answer, GameRng, Level, Question, TranspositionTable};
use crate::config::EngineConfig;
use crate::rules::{Game, Rules, Shape, Square};

/// The rest of a longer line is dropped. The longest command names a folder.
const MAX_LINE_BYTES: u64 = 4096;

/// Answers commands until `END`, or the end of the input.
pub fn run(config: EngineConfig) -> io::Result<()> {
    let mut engine = Engine::new(config);
    let mut input = io::stdin().lock();
    loop {
        let mut bytes = Vec::new();
        input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)?;
        if bytes.len() as u64 == MAX_LINE_BYTES && !bytes.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        let line = encoding_rs::UTF_8.decode_with_bom_removal(&bytes).0;
        if bytes.is_empty() || line.trim().eq_ignore_ascii_case("END") {
            return Ok(());
        }
        let answer =
            engine.answer(line.trim()).unwrap_or_else(|cause| Some(format!("ERROR {cause}")));
        if let Some(answer) = answer
            && let Err(error) = writeln!(io::stdout(), "{answer}")
        {
            return ignore_broken_pipe(error);
        }
    }
}

/// The engine's side of the conversation with one manager.
struct Engine {
    config: EngineConfig,
    limits: Limits,
    /// `None` until a game has been started.
    marks: Option<Marks>,
    /// Between `BOARD` and `DONE`: the marks so far, or what was wrong with the first bad one.
    incoming: Option<Result<Marks, String>>,
    /// The table, and the most bytes that it was allowed.
    table: (TranspositionTable, usize),
    rng: GameRng,
}

impl Engine {
    fn new(config: EngineConfig) -> Engine {
        let rng = GameRng::seed_from_u64(config.seed);
        Engine {
            config,
            limits: Limits::default(),
            marks: None,
            incoming: None,
            table: (TranspositionTable::within(0), 0),
            rng,
        }
    }

    /// Returns the lines that answer `line`, if it has an answer. An error changes no mark.
    fn answer(&mut self, line: &str) -> Result<Option<String>, String> {
        if line.is_empty() {
            return Ok(None);
        }
        if let Some(incoming) = self.incoming.take() {
            if line.eq_ignore_ascii_case("DONE") {
                return self.play(incoming?).map(Some);
            }
            self.incoming = Some(incoming.and_then(|marks| with_listed_mark(marks, line)));
            return Ok(None);
        }
        let (command, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let rest = rest.trim_start();
        let answer = match &*command.to_ascii_uppercase() {
            "START" => self.start(board(rest, rest)?),
            "RECTSTART" => {
                let (width, height) = rest.split_once(',').unwrap_or((rest, ""));
                self.start(board(width, height)?)
            }
            "RESTART" => self.start(self.marks()?.shape),
            "BEGIN" => self.play(self.marks()?)?,
            "TURN" => {
                let mut marks = self.marks()?;
                marks.add(marks.square(rest)?, false)?;
                self.play(marks)?
            }
            "TAKEBACK" => {
                let mut marks = self.marks()?;
                marks.remove(marks.square(rest)?)?;
                self.marks = Some(marks);
                "OK".into()
            }
            "BOARD" => {
                self.incoming = Some(self.marks().map(|marks| Marks::new(marks.shape)));
                return Ok(None);
            }
            "INFO" => {
                let (key, value) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
                self.limits.set(key, value.trim_start());
                return Ok(None);
            }
            "ABOUT" => format!(
                "name=\"{}\", version=\"{}\"",
                env!("CARGO_PKG_NAME"),
                env!("CARGO_PKG_VERSION")
            ),
            _ => "UNKNOWN that is not a command of this engine".into(),
        };
        Ok(Some(answer))
    }

    fn marks(&self) -> Result<Marks, String> {
        self.marks.clone().ok_or("no game has been started; send START".into())
    }

    fn start(&mut self, shape: Shape) -> String {
        // The search builds its tables on first use. A start does not count as a move's time, and
        // the rule may come after it.
        for shape in [shape].into_iter().chain(shape.exact()) {
            let game = Game::new(Rules::standard(shape));
            computer::think_aloud(&game, 0, &mut TranspositionTable::within(0), &|| 1.0);
        }
        self.marks = Some(Marks::new(shape));
        self.limits.start_game();
        "OK".into()
    }

    /// Makes a move on that board, which becomes the engine's own.
    fn play(&mut self, mut marks: Marks) -> Result<String, String> {
        let started = Instant::now();
        let game = marks.game(self.limits.under_rule(marks.shape)?)?;
        let bytes = self.limits.table_bytes()?;
        if bytes != self.table.1 {
            self.table = (TranspositionTable::within(bytes), bytes);
        }
        let (square, message) = self.choose(game, started)?;
        marks.add(square, true)?;
        self.marks = Some(marks);
        self.limits.spend(started.elapsed());
        Ok(message + &point(square))
    }

    /// Returns a move, and any `MESSAGE` line that goes before it. Only `advanced` has one.
    fn choose(&mut self, game: Game, started: Instant) -> Result<(Square, String), String> {
        let time = self.limits.think_time(&self.config);
        let time_spent =
            || if time.is_zero() { 1.0 } else { started.elapsed().div_duration_f32(time) };
        let (table, random) = (&mut self.table.0, self.rng.random());
        if self.config.level == Level::Advanced {
            let (line, chance) = computer::think_aloud(&game, random, table, &time_spent);
            let points: Vec<String> = line.iter().copied().map(point).collect();
            return Ok((
                line[0],
                format!("MESSAGE chances {chance} in 100, line {}\n", points.join(" ")),
            ));
        }
        let squares = match Question::Move(self.config.level, game.into(), random)
            .answer(table, &time_spent)
        {
            Answer::Move(squares) => squares,
            _ => Vec::new(),
        };
        Ok((*squares.choose(&mut self.rng).ok_or("no move was found")?, String::new()))
    }
}

fn board(width: &str, height: &str) -> Result<Shape, String> {
    let shape = format!("{}x{}x5", width.trim(), height.trim()).parse();
    shape.map_err(|_| format!("a side of the board is 5 to {}", Shape::MAX_SIDE))
}

/// Adds the mark of one line after `BOARD`: `x,y,1` is the engine's, and `x,y,2` the opponent's.
fn with_listed_mark(mut marks: Marks, line: &str) -> Result<Marks, String> {
    let (square, side) = line.rsplit_once(',').unwrap_or_default();
    if !["1", "2"].contains(&side.trim()) {
        return Err("a line after BOARD is like 7,7,1 or 7,7,2".into());
    }
    marks.add(marks.square(square)?, side.trim() == "1")?;
    Ok(marks)
}
