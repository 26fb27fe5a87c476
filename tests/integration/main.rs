//! The server as its users meet it: over raw sockets, as a process, and through real clients.

#[path = "../support/mod.rs"]
mod support;

mod binary;
mod boards;
mod buttons;
mod chaos;
mod chat;
mod clients;
mod coaching;
mod connecting;
#[cfg(unix)]
mod draining;
mod embedding;
mod friends;
mod game;
mod gomoku;
mod leaving;
mod limits;
mod local;
mod menu;
#[cfg(unix)]
mod on_terminal;
mod process;
#[cfg(unix)]
mod real_clients;
mod records;
mod reference;
mod resuming;
mod rooms;
mod screen;
#[cfg(unix)]
mod service;
mod surprises;
mod taking_back;
#[cfg(unix)]
mod terminal;
mod tournament;
mod views;
mod watching;
mod words;
