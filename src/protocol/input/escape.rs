//! Reads one escape sequence, and says which key or click it was.

use vte::{Params, Parser, Perform};

pub const ESCAPE: u8 = 0x1b;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Up,
    Down,
    Left,
    Right,
    /// Ctrl-L, and the keys that would stop a program.
    Redraw,
    Escape,
    /// The left button, counted from the top left and from zero.
    Click {
        column: usize,
        row: usize,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Progress {
    #[default]
    Unfinished,
    Finished(Option<Key>),
    /// The sequence was over or broken, and this byte is ordinary text.
    NotPartOfIt,
}

/// What has followed an [`ESCAPE`] so far. It is the same size however long that is.
pub struct Escape {
    parser: Parser<0>,
    reader: Reader,
}

#[derive(Default)]
struct Reader {
    progress: Progress,
    /// Some keys and the oldest mouse reports go on for a few bytes after the sequence proper.
    trailing: u8,
    /// Whether the last of those names an arrow.
    arrow: bool,
}

impl Escape {
    pub fn new() -> Escape {
        let mut escape = Escape { parser: Parser::default(), reader: Reader::default() };
        escape.feed(ESCAPE);
        escape
    }

    pub fn feed(&mut self, byte: u8) -> Progress {
        let reader = &mut self.reader;
        if reader.trailing > 0 {
            reader.trailing -= 1;
            return match reader.trailing {
                0 => Progress::Finished(arrow(byte.into()).filter(|_| reader.arrow)),
                _ => Progress::Unfinished,
            };
        }
        if !byte.is_ascii() {
            return Progress::NotPartOfIt;
        }
        self.parser.advance(reader, &[byte]);
        reader.progress
    }
}

fn arrow(letter: char) -> Option<Key> {
    match letter {
        'A' => Some(Key::Up),
        'B' => Some(Key::Down),
        'C' => Some(Key::Right),
        'D' => Some(Key::Left),
        _ => None,
    }
}

impl Perform for Reader {
    fn print(&mut self, _: char) {
        self.progress = Progress::NotPartOfIt;
    }

    fn osc_dispatch(&mut self, _: &[&[u8]], _: bool) {
        self.progress = Progress::Finished(None);
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _: bool, byte: u8) {
        match (intermediates, byte) {
            ([], b'O') => (self.trailing, self.arrow) = (1, true),
            // The Esc key and then a move. Dropping the digit would turn 12 into 2.
            ([], b'0'..=b'9') => self.progress = Progress::NotPartOfIt,
            _ => self.progress = Progress::Finished(None),
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _: bool, action: char) {
        let mut numbers = params.iter().map(|param| param.first().map_or(0, |&n| usize::from(n)));
        let key = match (intermediates, action, [(); 3].map(|()| numbers.next())) {
            (b"<", 'M', [Some(0), Some(column @ 1..), Some(row @ 1..)]) => {
                Some(Key::Click { column: column - 1, row: row - 1 })
            }
            ([], 'M', [_, None, None]) => return self.trailing = 3,
            ([], '[', _) => return self.trailing = 1,
            ([], _, _) => arrow(action),
            _ => None,
        };
        self.progress = Progress::Finished(key);
    }
}
