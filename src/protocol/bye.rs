//! Every reason to close a connection, in words and as a code for programs.

/// Why the server closes a connection. It is the last thing that the client is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Bye {
    Quit,
    /// A person has pressed Ctrl-C, which may have been meant to copy. It gives up no seat.
    Interrupted,
    /// The game between two computers has ended, or the tournament has.
    Finished,
    EndOfInput,
    EndOfInputInGame,
    /// The input has ended in a game against the computer, from a client that is still reading.
    EndOfPipe,
    /// The connection broke, so nobody will read the goodbye.
    Lost,
    /// The client's seat was resumed from another connection.
    Replaced,
    Shutdown,
    /// An internal error has ended the client's game.
    Fault,

    Idle,
    /// The client has stopped reading its output.
    Slow,
    /// The client has sent too much input with no line end.
    Flood,
    TooManyErrors,
    /// The client has tried too many wrong resume tokens, or names that are not on the roster.
    TooManyTokens,
    /// The connection opened with HTTP, TLS or SSH.
    WrongProtocol,
    ServerFull,
    AddressFull,
}

impl Bye {
    /// Returns the reason as the bot view names it. Programs rely on these codes, so they never
    /// change.
    pub fn code(self) -> &'static str {
        match self {
            Bye::Quit | Bye::Interrupted => "quit",
            Bye::Finished => "finished",
            Bye::EndOfInput | Bye::EndOfInputInGame | Bye::EndOfPipe | Bye::Lost => "end_of_input",
            Bye::Replaced => "replaced",
            Bye::Shutdown => "shutdown",
            Bye::Fault => "fault",
            Bye::Idle => "idle",
            Bye::Slow => "slow",
            Bye::Flood => "flood",
            Bye::TooManyErrors => "too_many_errors",
            Bye::TooManyTokens => "too_many_tokens",
            Bye::WrongProtocol => "wrong_protocol",
            Bye::ServerFull => "server_full",
            Bye::AddressFull => "address_full",
        }
    }

    /// Returns the goodbye that a person reads.
    pub fn words(self) -> &'static str {
        match self {
            Bye::Quit | Bye::Interrupted | Bye::Finished => "Goodbye.",
            Bye::EndOfInput | Bye::EndOfInputInGame | Bye::EndOfPipe | Bye::Lost => {
                "End of input. Goodbye."
            }
            Bye::Replaced => "Your seat was resumed from another connection. Goodbye.",
            Bye::Shutdown => "The server is shutting down. Goodbye.",
            Bye::Fault => "An internal error has ended this game. Sorry, and goodbye.",
            Bye::Idle => "You have been idle for too long. Goodbye.",
            Bye::Slow => "You are not reading what is sent to you. Goodbye.",
            Bye::Flood => "That was 64 KiB with no line end. Goodbye.",
            Bye::TooManyErrors => "Too many lines in a row were refused. Goodbye.",
            Bye::TooManyTokens => "Too many wrong tokens or keys. Goodbye.",
            Bye::WrongProtocol => "This port is a tic-tac-toe server; connect with nc or telnet.",
            Bye::ServerFull => "The server is full. Please try again later.",
            Bye::AddressFull => {
                "Too many connections from your address. Please close one and try again."
            }
        }
    }

    /// Returns whether the player may not have meant to go, and could want their seat back.
    pub fn is_a_drop(self) -> bool {
        matches!(
            self,
            Bye::Interrupted | Bye::EndOfInput | Bye::EndOfInputInGame | Bye::Lost | Bye::Slow
        )
    }

    /// Returns whether one of the server's limits is the cause, which its operator may want to
    /// know.
    pub fn is_a_limit(self) -> bool {
        use Bye::*;
        matches!(
            self,
            Idle | Slow
                | Flood
                | TooManyErrors
                | TooManyTokens
                | WrongProtocol
                | ServerFull
                | AddressFull
        )
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn the_protocol_reference_lists_exactly_these_reasons() {
        let codes = Bye::VARIANTS.iter().map(|bye| bye.code());
        crate::protocol::assert_documented("Reasons for closing", codes);
    }
}
