//! Counts connections, in all and by address, and says when there are too many.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use super::turns::{Competitors, Share};
use crate::core::Subnet;
use crate::protocol::Bye;

#[derive(Clone, Copy, Debug)]
pub struct ConnectionLimits {
    pub connections: usize,
    pub per_address: Option<usize>,
}

/// Admission control for one server. The `Server` and every [`Permit`] share it.
pub struct Admission {
    limits: ConnectionLimits,
    competitors: Competitors,
    counts: Mutex<ConnectionCounts>,
}

#[derive(Default)]
struct ConnectionCounts {
    total: usize,
    by_subnet: HashMap<Subnet, AddressEntry>,
    /// The one share of all the refused connections that are still closing, while there are any.
    refused: Weak<Share>,
}

/// An address that has connections.
struct AddressEntry {
    connections: usize,
    share: Arc<Share>,
}

/// One connection's place in the counts. Its task holds it until the socket has closed, and
/// dropping it gives the place back.
pub struct Permit {
    admission: Arc<Admission>,
    subnet: Subnet,
    pub share: Arc<Share>,
}

impl Admission {
    pub fn new(limits: ConnectionLimits, competitors: Competitors) -> Arc<Admission> {
        Arc::new(Admission { limits, competitors, counts: Mutex::default() })
    }

    pub fn admit(self: &Arc<Self>, address: IpAddr) -> Result<Permit, Bye> {
        let subnet = Subnet::from(address);
        let mut counts = self.counts();
        if counts.total >= self.limits.connections {
            return Err(Bye::ServerFull);
        }
        let connections = counts.by_subnet.get(&subnet).map_or(0, |address| address.connections);
        if self.limits.per_address.is_some_and(|limit| connections >= limit) {
            return Err(Bye::AddressFull);
        }
        counts.total += 1;
        let new_address =
            || AddressEntry { connections: 0, share: Arc::new(self.competitors.join()) };
        let address = counts.by_subnet.entry(subnet).or_insert_with(new_address);
        address.connections += 1;
        Ok(Permit { admission: self.clone(), subnet, share: address.share.clone() })
    }

    /// The share in which refused connections are closed, from whichever address.
    pub fn share_of_the_refused(&self) -> Arc<Share> {
        let mut counts = self.counts();
        let share = counts.refused.upgrade().unwrap_or_else(|| Arc::new(self.competitors.join()));
        counts.refused = Arc::downgrade(&share);
        share
    }

    /// Counts the addresses that have done at least that much work in turns with others, since this
    /// was last called.
    pub fn take_slowed(&self, least: Duration) -> usize {
        let counts = self.counts();
        counts
            .by_subnet
            .values()
            .filter(|address| address.share.take_contested_work() >= least)
            .count()
    }

    pub fn connections(&self) -> usize {
        self.counts().total
    }

    fn counts(&self) -> MutexGuard<'_, ConnectionCounts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut counts = self.admission.counts();
        counts.total -= 1;
        if let Entry::Occupied(mut address) = counts.by_subnet.entry(self.subnet) {
            address.get_mut().connections -= 1;
            if address.get().connections == 0 {
                address.remove();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_one_ipv4_host_or_one_ipv6_subnet() {
        let limits = ConnectionLimits { connections: 10, per_address: Some(1) };
        let admission = Admission::new(limits, Competitors::default());
        let admit = |address: &str| admission.admit(address.parse().unwrap());
        let held = ["2001:db8::1", "2001:db8:0:1::1", "192.0.2.1", "::ffff:192.0.2.2"].map(admit);
        assert!(held.iter().all(Result::is_ok));
        for address in ["2001:db8::ffff:2", "::ffff:192.0.2.1", "192.0.2.2"] {
            assert_eq!(admit(address).err(), Some(Bye::AddressFull), "{address}");
        }
        drop(held);
        assert_eq!((admission.connections(), admission.counts().by_subnet.len()), (0, 0));
    }
}
