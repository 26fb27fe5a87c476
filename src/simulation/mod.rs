//! The clients, the host and the tables together, with no socket, no task and no real time.

#[cfg(test)]
mod fairness;
#[cfg(feature = "fuzz")]
pub mod fuzz;
mod network;
#[cfg(test)]
mod races;
#[cfg(test)]
mod random;
mod referee;
#[cfg(test)]
mod script;
mod switchboard;
#[cfg(test)]
mod tournaments;
