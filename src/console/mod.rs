//! This process's own terminal or pipes as a client, or as a tournament's console.

mod connect;
#[expect(clippy::module_inception, reason = "each file is named for the type that it holds")]
mod console;
mod link;
mod local;
mod organiser;
mod plain;

pub use connect::connect;
pub use local::play;
pub use organiser::organise;
