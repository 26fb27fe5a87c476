//! The server: it accepts connections, and gives each a task or turns it away.
//!
//! This folder holds the tasks that serve clients, the core's mutex and the search threads. The game
//! itself is in `core/`.

mod admission;
pub mod backend;
mod connection;
mod listener;
pub mod match_task;
pub mod openings;
pub mod search_pool;
pub mod shared;
mod socket;
#[cfg(test)]
mod tests;
pub mod text_file;
mod timer;
pub mod tournament_files;
mod turns;

use std::ffi::OsString;
use std::io;
use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use admission::{Admission, ConnectionLimits, Permit};
pub use connection::Connection;
pub use shared::Shared;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;

use self::socket::SocketReader;
use self::turns::TURN;
use crate::config::{Config, Flags, Roster, RunMode};
use crate::link::{self, Peer};
use crate::os;
use crate::protocol::Bye;

/// How many refused connections may linger so that their clients can read why. Any more are closed
/// at once, so that a flood of them cannot use up the descriptors.
const MAX_LINGERING: usize = 32;
/// Descriptors that are kept back for refused connections, the listener and the runtime.
const SPARE_DESCRIPTORS: u64 = 64;
/// The pause after a failed accept, which would otherwise fail again at once.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(100);

const LOAD_INTERVAL: Duration = Duration::from_secs(60);

/// The log's target for the lines about starting, load and stopping, which are never left out.
pub const LIFECYCLE: &str = "tictactoe::lifecycle";
/// What the log has in place of a signal's name, when something else stops the server.
pub const NO_SIGNAL: &str = "none";

/// A tic-tac-toe server that is listening, for embedding in a program or a test.
///
/// ```
/// # #[tokio::main]
/// # async fn main() -> std::io::Result<()> {
/// let mut config = tictactoe::Config::default();
/// config.bind = Some("127.0.0.1".into());
/// config.port = 0;
/// config.opponent = tictactoe::Opponent::ComputerSecond;
/// let server = tictactoe::Server::new(config)?;
/// assert_ne!(server.address().port(), 0);
/// let shutdown = async { /* wait for a signal here */ };
/// server.run(shutdown).await?;
/// # Ok(())
/// # }
/// ```
pub struct Server {
    /// A drain takes the listener out, which frees the port.
    listener: Mutex<Option<Arc<TcpListener>>>,
    address: SocketAddr,
    shared: Arc<Shared>,
    admission: Arc<Admission>,
    /// One permit for each refused connection that may linger.
    lingering: Arc<Semaphore>,
}

/// What a [`Server`] is holding. All are zero once every client has gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Load {
    /// Admitted connections, including those that are closing.
    pub connections: usize,
    /// Games in progress, including any that wait for a player who has dropped.
    pub games: usize,
    /// Queues, rooms, resume tokens and listed games.
    pub lobby_entries: usize,
}

impl Server {
    /// Starts to listen. It must be called within a tokio runtime.
    ///
    /// # Errors
    ///
    /// If parts of `config` conflict, or the address cannot be listened on.
    ///
    /// ```
    /// # #[tokio::main]
    /// # async fn main() {
    /// let mut config = tictactoe::Config::default();
    /// config.level = tictactoe::Level::Book; // which plays only 3x3
    /// config.board = "4x4".parse().unwrap();
    /// let error = tictactoe::Server::new(config).err().unwrap();
    /// assert_eq!(error.kind(), std::io::ErrorKind::InvalidInput);
    /// # }
    /// ```
    pub fn new(config: Config) -> io::Result<Server> {
        match config.conflict() {
            Some(cause) => Err(invalid_input(cause)),
            None if !config.network => Err(invalid_input("--local has no server")),
            None => Server::listen(config),
        }
    }

    fn listen(mut config: Config) -> io::Result<Server> {
        if let Some(mut tournament) = config.tournament.take() {
            if let Some(path) = &tournament.openings_file {
                tournament.openings = openings::read(path, &config)?;
            }
            if let Some(path) = &tournament.roster_file {
                tournament.roster = Some(read_roster(path, tournament.computers.len())?.into());
            }
            config.tournament = Some(tournament);
        }
        let listener = listener::listen(config.bind.as_deref(), config.port)?;
        let files = os::file_limit();
        let allowed =
            usize::try_from(files - SPARE_DESCRIPTORS.min(files / 2)).unwrap_or(usize::MAX);
        let connections = *config.max_connections.get_or_insert(allowed);
        let limits = ConnectionLimits { connections, per_address: config.max_per_address };
        let address = listener.local_addr()?;
        let shared = Shared::new(config)?;
        Ok(Server {
            address,
            listener: Mutex::new(Some(Arc::new(listener))),
            admission: Admission::new(limits, shared.competitors.clone()),
            shared,
            lingering: Arc::new(Semaphore::new(MAX_LINGERING)),
        })
    }

    /// As [`Server::new`], with the binary's flags.
    ///
    /// # Errors
    ///
    /// If the flags are illegal or include `--local` or `--connect`, or the address cannot be
    /// listened on.
    ///
    /// ```
    /// # #[tokio::main]
    /// # async fn main() -> std::io::Result<()> {
    /// let server = tictactoe::Server::bind(["--bind", "127.0.0.1", "--port", "0", "-c", "2"])?;
    /// assert!(server.address().ip().is_loopback());
    /// assert_eq!(server.load().connections, 0);
    /// # Ok(())
    /// # }
    /// ```
    pub fn bind(flags: impl IntoIterator<Item: Into<OsString>>) -> io::Result<Server> {
        match Flags::read(flags) {
            Ok(RunMode::Play(config))
                if config.tournament.as_ref().is_some_and(|tournament| {
                    tournament.entrants.is_none() && tournament.roster_file.is_none()
                }) =>
            {
                Err(invalid_input("here --tournament needs its N, or --roster"))
            }
            Ok(RunMode::Play(config)) => Server::new(*config),
            Ok(RunMode::Connect(..)) => Err(invalid_input("--connect has no server")),
            Ok(RunMode::Review(..) | RunMode::Gomocup(_)) => {
                Err(invalid_input("--review and --gomocup have no server"))
            }
            Err(usage) => Err(invalid_input(usage)),
        }
    }

    /// The address that it is listening on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// What it is holding at this moment.
    pub fn load(&self) -> Load {
        let (games, lobby_entries) =
            self.shared.with_core(|core, _| (core.games_in_progress(), core.lobby_entries()));
        Load { connections: self.admission.connections(), games, lobby_entries }
    }

    /// Serves until `shutdown` completes, then tells everyone and returns within two seconds.
    /// With [`Config::drain`], it first stops listening and gives the games that long to finish.
    /// A tournament also returns when it is over.
    ///
    /// # Errors
    ///
    /// If a tournament's results or standings could not all be written, or an internal error has
    /// stopped it.
    ///
    /// ```
    /// use tokio::io::{AsyncBufReadExt, BufReader};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> std::io::Result<()> {
    /// let server = tictactoe::Server::bind(["--bind", "127.0.0.1", "--port", "0"])?;
    /// let client = tokio::net::TcpStream::connect(server.address()).await?;
    /// let mut greeting = String::new();
    /// // Serve until one client has been greeted.
    /// server.run(async { _ = BufReader::new(client).read_line(&mut greeting).await }).await?;
    /// assert_eq!(greeting, "Welcome to tic-tac-toe!\r\n");
    /// # Ok(())
    /// # }
    /// ```
    pub async fn run(&self, shutdown: impl Future<Output = ()>) -> io::Result<()> {
        let shutdown = async {
            shutdown.await;
            NO_SIGNAL
        };
        self.run_until(shutdown, std::future::pending()).await
    }

    /// As [`Server::run`], where `hurry` cuts a drain short. It is first polled when the drain
    /// starts. Each of the two gives the name of its signal, for the log.
    pub(crate) async fn run_until(
        &self,
        shutdown: impl Future<Output = &'static str>,
        hurry: impl Future<Output = &'static str>,
    ) -> io::Result<()> {
        self.log_start();
        let mut signal = tokio::select! {
            () = self.accept() => NO_SIGNAL,
            () = self.shared.run_timer() => NO_SIGNAL,
            () = self.log_load() => NO_SIGNAL,
            signal = shutdown => signal,
        };
        if !self.shared.config.drain.is_zero() {
            self.listener().take();
            let games = self.load().games;
            tracing::info!(target: LIFECYCLE, %signal, games, "draining");
            tokio::select! {
                () = self.shared.drain() => {}
                second = hurry => signal = second,
            }
        }
        let games = self.load().games;
        self.shared.close(Bye::Shutdown).await;
        tracing::info!(target: LIFECYCLE, %signal, games, "stopped");
        self.shared.finish_files()?;
        match self.shared.with_core(|core, _| core.tournament_end()) {
            Some(Bye::Fault) => Err(io::Error::other("an internal error stopped the tournament")),
            _ => Ok(()),
        }
    }

    /// Logs how busy the server is, once a minute while anyone is connected. It never returns.
    async fn log_load(&self) {
        /// An address that has had this much work done in turns with others has had to wait noticeably.
        const SLOWED: Duration = Duration::from_secs(1);
        loop {
            tokio::time::sleep(LOAD_INTERVAL).await;
            let Load { connections, games, .. } = self.load();
            if connections > 0 {
                let searches_waiting = self.shared.searches.waiting();
                let addresses_slowed = self.admission.take_slowed(SLOWED);
                tracing::info!(target: LIFECYCLE, connections, games, searches_waiting, addresses_slowed, "load");
            }
        }
    }

    /// Logs the version, the address and the limits. As in the flags, 0 is no limit.
    fn log_start(&self) {
        let config = &self.shared.config;
        tracing::info!(
            target: LIFECYCLE,
            version = %env!("CARGO_PKG_VERSION"),
            address = %self.address,
            max_connections = config.max_connections,
            max_per_address = config.max_per_address.unwrap_or(0),
            idle_timeout = config.idle_timeout.unwrap_or_default().as_secs(),
            move_time = config.move_time.unwrap_or_default().as_secs(),
            grace = config.grace.as_secs(),
            drain = config.drain.as_secs(),
            "started"
        );
    }

    pub(crate) fn shared(&self) -> &Arc<Shared> {
        &self.shared
    }

    fn listener(&self) -> MutexGuard<'_, Option<Arc<TcpListener>>> {
        self.listener.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn accept(&self) {
        let Some(listener) = self.listener().clone() else { return };
        let mut worked = Duration::ZERO;
        loop {
            match listener.accept().await {
                Ok((stream, peer)) => {
                    let start = Instant::now();
                    let peer = SocketAddr::new(peer.ip().to_canonical(), peer.port());
                    // A panic drops this one socket, and the loop goes on.
                    let _ = catch_unwind(AssertUnwindSafe(|| self.admit(stream, peer)));
                    worked += start.elapsed();
                    if worked >= TURN / 2 {
                        worked = Duration::ZERO;
                        // In a rush of connections the listener takes turns too. It competes as an address
                        // does, since those still in its queue may be from any.
                        let _competing = self.shared.competitors.join();
                        tokio::task::yield_now().await;
                    }
                }
                // The client gave up while it was queued.
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    tracing::warn!(%error, "cannot accept; trying again shortly");
                    tokio::time::sleep(ACCEPT_BACKOFF).await;
                }
            }
        }
    }

    /// Gives a new connection its task, or turns it away.
    fn admit(&self, stream: TcpStream, peer: SocketAddr) {
        let permit = match self.admission.admit(peer.ip()) {
            Ok(permit) => permit,
            Err(bye) => return self.turn_away(stream, peer, bye),
        };
        listener::set_options(&stream);
        let start = Instant::now();
        let connection = Connection::open(self.shared.clone(), Peer::Socket(peer));
        permit.share.charge(start.elapsed());
        self.shared.tasks.spawn(serve(connection, self.shared.clone(), stream, permit));
    }

    fn turn_away(&self, stream: TcpStream, peer: SocketAddr, bye: Bye) {
        let last_bytes = link::refusal_bytes(Peer::Socket(peer), self.shared.config.view, bye);
        let Ok(permit) = self.lingering.clone().try_acquire_owned() else {
            return socket::close_at_once(stream, &last_bytes);
        };
        let share = self.admission.share_of_the_refused();
        self.shared.tasks.spawn(async move {
            share.run(pin!(socket::close(stream, &last_bytes, bye))).await;
            drop(permit);
        });
    }
}

/// The whole task of one socket. It runs in the turns of its address.
#[expect(clippy::manual_async_fn, reason = "an async function would hold its arguments twice")]
fn serve(
    connection: Box<Connection>,
    shared: Arc<Shared>,
    mut stream: TcpStream,
    permit: Permit,
) -> impl Future<Output = ()> {
    async move {
        let serve = pin!(async {
            let (reader, writer) = stream.split();
            let reader = SocketReader::new(reader);
            let (bye, last_bytes) = connection.run(shared, &permit.share, reader, writer).await;
            // A task is as large as the largest future in it. Unboxed, this one would enlarge every
            // connection for the whole of its life.
            Box::pin(socket::close(stream, &last_bytes, bye)).await;
        });
        permit.share.run(serve).await;
    }
}

fn read_roster(path: &Path, computers: usize) -> io::Result<Roster> {
    let text = text_file::read(path).map_err(|error| error.to_string());
    let cause = match text.and_then(|text| Roster::parse(&text).map_err(|error| error.to_string()))
    {
        Ok(roster) if roster.students().len() + computers >= 2 => return Ok(roster),
        Ok(_) => "a tournament needs at least two entrants, counting those of --with".into(),
        Err(cause) => cause,
    };
    Err(io::Error::other(format!("cannot use --roster {path:?}: {cause}")))
}

fn invalid_input(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, cause)
}
