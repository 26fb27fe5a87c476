//! Keeps most of the server's time for games, whatever else one address sends.
//!
//! A connection times each step that its own input causes, with its `WorkMeter`. Legal moves are
//! free. Other work is charged to the address in the core's [`Ledger`], which answers with how long
//! the connection has to go unread.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::Subnet;
use crate::time::TokenBucket;

/// An address gets one part in this many of the server's time, which leaves most of it for games
/// even when a few addresses flood at once.
const SHARES: u32 = 10;
/// The work that an address can have done at once after a quiet spell. It is enough for a whole
/// class to connect, name themselves and ask for help together.
const BURST: Duration = Duration::from_millis(50);

/// A token bucket of the server's time for each address. The core holds it. An entry outlives its
/// connections, so that reconnecting clears no debt.
#[derive(Debug, Default)]
pub struct Ledger {
    /// An address with a full bucket needs no entry.
    buckets: FxHashMap<Subnet, TokenBucket>,
}

impl Ledger {
    /// Charges an address. If that takes it over its share, returns when it will be back within it.
    pub fn charge(&mut self, address: Subnet, cost: Duration, now: Instant) -> Option<Instant> {
        // Old entries go whenever the map would otherwise have to grow.
        if self.buckets.len() == self.buckets.capacity() {
            self.buckets.retain(|_, bucket| !bucket.is_full(now));
        }
        let bucket = self.buckets.entry(address).or_insert(TokenBucket::full(BURST * SHARES, now));
        Some(now + bucket.take(cost * SHARES, now)?)
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::*;

    #[test]
    fn the_ledger_forgets_addresses_that_have_gone_quiet() {
        let mut ledger = Ledger::default();
        let mut now = Instant::now();
        for host in 0..10_000_u32 {
            now += Duration::from_millis(1);
            let address = IpAddr::from(host.to_be_bytes()).into();
            assert_eq!(ledger.charge(address, Duration::from_millis(1), now), None);
        }
        assert!(ledger.buckets.len() < 100, "{}", ledger.buckets.len());
    }
}
