//! `--gomocup`: the computer as an engine for gomoku's own programs, on standard input and output.
//!
//! The protocol is Petr Lastovicka's: <https://plastovicka.github.io/protocl2en.htm>. It is one
//! command and one answer at a time, so there is no runtime and no core here.

mod limits;
mod marks;

use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, SyncSender};
use std::thread;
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

/// How far reading runs ahead of the answers. It is more than the marks of a full board.
const MAX_LINES_AHEAD: usize = 1024;

/// Answers commands until `END`, or the end of the input.
pub fn run(config: EngineConfig) -> io::Result<()> {
    let mut engine = Brain::new(config);
    let (sender, lines) = mpsc::sync_channel(MAX_LINES_AHEAD);
    let has_ended = engine.has_ended.clone();
    // The reading has a thread of its own, so that `END` can stop a search.
    let reader = thread::Builder::new().spawn(move || read_lines(&sender, &has_ended))?;
    for line in lines {
        let answer = match engine.answer(&line) {
            Ok(Answered::Nothing) => continue,
            Ok(Answered::Move(_)) if engine.has_ended.load(Relaxed) => return Ok(()),
            Ok(Answered::Move(answer) | Answered::Other(answer)) => answer,
            Err(cause) => format!("ERROR {cause}"),
        };
        if let Err(error) = writeln!(io::stdout(), "{answer}") {
            return ignore_broken_pipe(error);
        }
    }
    reader.join().unwrap_or(Ok(()))
}

/// Sends each line that comes before `END`.
fn read_lines(to: &SyncSender<String>, has_ended: &AtomicBool) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut bytes = Vec::new();
        input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)?;
        if bytes.len() as u64 == MAX_LINE_BYTES && !bytes.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        let line = encoding_rs::UTF_8.decode_with_bom_removal(&bytes).0.trim().to_owned();
        let is_end = line.eq_ignore_ascii_case("END");
        has_ended.store(is_end, Relaxed);
        if is_end || bytes.is_empty() || to.send(line).is_err() {
            return Ok(());
        }
    }
}

/// The lines that answer a command.
enum Answered {
    Nothing,
    Move(String),
    Other(String),
}

/// The engine's side of the conversation with one manager. The protocol calls it the brain.
struct Brain {
    config: EngineConfig,
    limits: Limits,
    /// `None` until a game has been started.
    marks: Option<Marks>,
    /// Between `BOARD` and `DONE`: the marks so far, or what was wrong with the first bad one.
    incoming: Option<Result<Marks, String>>,
    /// The table, and the most bytes that it was allowed.
    table: (TranspositionTable, usize),
    rng: GameRng,
    /// Whether `END` has been read, though commands before it may still be waiting.
    has_ended: Arc<AtomicBool>,
}

impl Brain {
    fn new(config: EngineConfig) -> Brain {
        let rng = GameRng::seed_from_u64(config.seed);
        Brain {
            config,
            limits: Limits::default(),
            marks: None,
            incoming: None,
            table: (TranspositionTable::within(0), 0),
            rng,
            has_ended: Arc::default(),
        }
    }

    /// An error changes no mark.
    fn answer(&mut self, line: &str) -> Result<Answered, String> {
        if line.is_empty() {
            return Ok(Answered::Nothing);
        }
        if let Some(incoming) = self.incoming.take() {
            if line.eq_ignore_ascii_case("DONE") {
                return self.play(incoming?);
            }
            self.incoming = Some(incoming.and_then(|marks| with_listed_mark(marks, line)));
            return Ok(Answered::Nothing);
        }
        let (command, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let rest = rest.trim_start();
        let answer = match &*command.to_ascii_uppercase() {
            "START" => {
                // Yixin-Board gives the side twice.
                let (side, again) = rest.split_once(char::is_whitespace).unwrap_or((rest, rest));
                if side != again.trim() {
                    return Err("START takes one side; for two, send RECTSTART 20,15".into());
                }
                self.start(board(side, side)?)
            }
            "RECTSTART" => {
                let (width, height) = rest.split_once(',').unwrap_or((rest, ""));
                self.start(board(width, height)?)
            }
            "RESTART" => self.start(self.marks()?.shape),
            "BEGIN" => return self.play(self.marks()?),
            "TURN" => {
                let mut marks = self.marks()?;
                marks.add(marks.square(rest)?, false)?;
                return self.play(marks);
            }
            "TAKEBACK" => {
                let mut marks = self.marks()?;
                marks.remove(marks.square(rest)?)?;
                self.marks = Some(marks);
                "OK".into()
            }
            "BOARD" => {
                self.incoming = Some(self.marks().map(|marks| Marks::new(marks.shape)));
                return Ok(Answered::Nothing);
            }
            "INFO" => {
                let (key, value) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
                self.limits.set(key, value.trim_start());
                return Ok(Answered::Nothing);
            }
            "ABOUT" => format!(
                "name=\"{}\", version=\"{}\"",
                env!("CARGO_PKG_NAME"),
                env!("CARGO_PKG_VERSION")
            ),
            _ => "UNKNOWN that is not a command of this engine".into(),
        };
        Ok(Answered::Other(answer))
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
    fn play(&mut self, mut marks: Marks) -> Result<Answered, String> {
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
        Ok(Answered::Move(message + &point(square)))
    }

    /// Returns a move, and any `MESSAGE` line that goes before it. Only `advanced` has one.
    fn choose(&mut self, game: Game, started: Instant) -> Result<(Square, String), String> {
        let time = self.limits.think_time(&self.config);
        let time_spent = || {
            if time.is_zero() || self.has_ended.load(Relaxed) {
                1.0
            } else {
                started.elapsed().div_duration_f32(time)
            }
        };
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
