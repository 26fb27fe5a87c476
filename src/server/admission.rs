//! Counts connections, in all and by address, and says when there are too many.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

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
    counts: Mutex<ConnectionCounts>,
}

#[derive(Default)]
struct ConnectionCounts {
    total: usize,
    by_subnet: HashMap<Subnet, usize>,
}

/// One connection's place in the counts. Its task holds it until the socket has closed, and
/// dropping it gives the place back.
pub struct Permit {
    admission: Arc<Admission>,
    subnet: Subnet,
}

impl Admission {
    pub fn new(limits: ConnectionLimits) -> Arc<Admission> {
        Arc::new(Admission { limits, counts: Mutex::default() })
    }

    pub fn admit(self: &Arc<Self>, address: IpAddr) -> Result<Permit, Bye> {
        let subnet = Subnet::from(address);
        let mut counts = self.counts();
        if counts.total >= self.limits.connections {
            return Err(Bye::ServerFull);
        }
        let count = counts.by_subnet.entry(subnet).or_default();
        if self.limits.per_address.is_some_and(|limit| *count >= limit) {
            return Err(Bye::AddressFull);
        }
        *count += 1;
        counts.total += 1;
        Ok(Permit { admission: self.clone(), subnet })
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
        if let Entry::Occupied(mut count) = counts.by_subnet.entry(self.subnet) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_one_ipv4_host_or_one_ipv6_subnet() {
        let admission = Admission::new(ConnectionLimits { connections: 10, per_address: Some(1) });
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
