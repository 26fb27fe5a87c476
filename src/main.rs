//! The `tictactoe` binary.

fn main() -> std::process::ExitCode {
    tictactoe::main()
}
