//! What a client has sent and has not been decoded yet, and whether there will be more.

use std::collections::VecDeque;

use crate::protocol::input::{CONTROL_D, Decoded, Decoder};

pub struct Reader {
    /// Nothing is added until it is empty, so it holds one read at most.
    inbox: VecDeque<u8>,
    decoder: Decoder,
    has_ended: bool,
}

impl Reader {
    pub fn new(decoder: Decoder) -> Reader {
        Reader { inbox: VecDeque::new(), decoder, has_ended: false }
    }

    /// No bytes is the end of input.
    pub fn receive(&mut self, bytes: &[u8]) {
        self.inbox.extend(bytes);
        self.has_ended |= bytes.is_empty();
    }

    pub fn is_empty(&self) -> bool {
        self.inbox.is_empty()
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Whether there is a line that has had no line end.
    pub fn has_last_line(&self) -> bool {
        !self.decoder.typed().is_empty()
    }

    pub fn decoder(&mut self) -> &mut Decoder {
        &mut self.decoder
    }

    /// Decodes up to the first input. At an end, a last line needs no line end.
    pub fn next(&mut self) -> Option<Decoded> {
        let mut bytes = std::iter::from_fn(|| self.inbox.pop_front());
        match bytes.find_map(|byte| self.decoder.feed(byte)) {
            Some(Decoded::End) => {
                let Some(last) = self.decoder.finish() else { return Some(Decoded::End) };
                // The key is read again once that line has been answered.
                self.inbox.push_front(CONTROL_D);
                Some(last)
            }
            None if self.has_ended => self.decoder.finish(),
            input => input,
        }
    }
}
