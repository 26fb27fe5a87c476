//! What all tables share, and the routing of connections to them.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rand::SeedableRng;
use rand::rngs::SmallRng;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::lobby::Lobby;
use super::{Destination, Guest, Table, Traveller, task};
use crate::connection::{Connection, Link};
use crate::protocol::{Bye, Refusal, Setup};
use crate::settings::{Settings, Start};
use crate::thinkers::Thinkers;

/// Just over the second that a closing connection drains for, and well within the two that shutdown
/// may take.
const LAST_CALL: Duration = Duration::from_millis(1300);

pub struct Hall {
    pub settings: Settings,
    /// Every table, and every connection that is closing.
    pub tasks: TaskTracker,
    pub(super) shutdown: CancellationToken,
    pub(super) thinkers: Thinkers,
    lobby: Mutex<Lobby>,
    tickets: AtomicU64,
    game_ids: AtomicU64,
}

impl Hall {
    pub fn open(settings: Settings) -> io::Result<Arc<Hall>> {
        Ok(Arc::new(Hall {
            thinkers: Thinkers::start(settings.think_time)?,
            settings,
            tasks: TaskTracker::new(),
            shutdown: CancellationToken::new(),
            lobby: Mutex::default(),
            tickets: AtomicU64::new(0),
            game_ids: AtomicU64::new(1),
        }))
    }

    /// Greets a new connection and finds it a table. It does not await, so connections keep their
    /// order.
    pub fn welcome(self: &Arc<Self>, link: Link) {
        let mut connection = Connection::new(link);
        connection.greet(self.settings.view);
        let rng = SmallRng::seed_from_u64(self.settings.seed.unwrap_or_else(rand::random));
        let to = match self.settings.start {
            Start::Game => self.destination(self.settings.setup),
            Start::Menu => Destination::Menu,
            Start::Exhibition => Destination::Exhibition,
        };
        self.send(Traveller { guest: Guest::new(connection, rng, self.next_ticket()), to });
    }

    /// Tells everyone, and waits a bounded time for their connections to close.
    pub async fn close(&self) {
        self.shutdown.cancel();
        self.tasks.close();
        let _ = tokio::time::timeout(LAST_CALL, self.tasks.wait()).await;
    }

    /// What everyone is told then. With no server to speak of, a signal is just the player's
    /// Ctrl-C.
    pub(super) fn parting(&self) -> Bye {
        if self.settings.network { Bye::Shutdown } else { Bye::Quit }
    }

    pub fn lobby_entries(&self) -> usize {
        self.lobby().entries()
    }

    /// Where the game that `setup` describes is played.
    pub(super) fn destination(&self, setup: Setup) -> Destination {
        if setup.against_computer || !self.settings.network {
            Destination::Solo(setup, Vec::new())
        } else {
            Destination::Queue(setup.shape)
        }
    }

    pub(super) fn send(self: &Arc<Self>, traveller: Traveller) {
        match traveller.to {
            Destination::Exit(bye) => {
                return drop(self.tasks.spawn(traveller.guest.connection.close(bye)));
            }
            // Leaving for the queue may itself have been one abandoned start too many.
            Destination::Queue(_) => {
                if let Err(refusal) = traveller.guest.conduct.allow_queueing(Instant::now()) {
                    return self.send(traveller.turned_away(&refusal));
                }
            }
            _ => {}
        }
        // Under this one lock a traveller either finds a table or becomes it, so two never wait
        // side by side.
        let mut lobby = self.lobby();
        match lobby.claim(&traveller.to) {
            // A table leaves the lobby before it stops receiving, so this cannot fail.
            Ok(Some(door)) => drop(door.send(Box::new(traveller))),
            Ok(None) => {
                let registration = lobby.register(self, &traveller.to);
                drop(lobby);
                let table = Table::new(self.clone(), registration, Instant::now());
                self.tasks.spawn(task::run(Box::new(table), Box::new(traveller)));
            }
            Err(refusal) => {
                drop(lobby);
                self.send(traveller.turned_away(&refusal));
            }
        }
    }

    pub(super) fn lobby(&self) -> MutexGuard<'_, Lobby> {
        // The maps are whole between any two calls, so a panic elsewhere need not stop the rest.
        self.lobby.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn next_ticket(&self) -> u64 {
        self.tickets.fetch_add(1, Relaxed)
    }

    pub(super) fn next_game_id(&self) -> u64 {
        self.game_ids.fetch_add(1, Relaxed)
    }
}

impl Traveller {
    /// Their way was open when they got up, and has closed since.
    pub(super) fn turned_away(mut self, refusal: &Refusal) -> Traveller {
        self.guest.refuse(refusal);
        Traveller { to: Destination::Idle, ..self }
    }
}
