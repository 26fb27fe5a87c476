//! The unit by which the limits count addresses.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// An address as the limits count it: one IPv4 host, or a whole IPv6 /64, which is what one
/// subscriber has to choose from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Subnet(u64);

impl From<IpAddr> for Subnet {
    fn from(address: IpAddr) -> Subnet {
        Subnet(match address.to_canonical() {
            IpAddr::V6(address) => (address.to_bits() >> 64) as u64,
            // IPv4 hosts are mapped into IPv6's multicast prefixes, which no connection comes from.
            IpAddr::V4(address) => u64::MAX << 32 | u64::from(address.to_bits()),
        })
    }
}

impl fmt::Display for Subnet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            bits if bits >> 32 == u64::from(u32::MAX) => Ipv4Addr::from_bits(bits as u32).fmt(f),
            // Of all the addresses in this /64, only the loopback address is ever used.
            0 => Ipv6Addr::LOCALHOST.fmt(f),
            bits => write!(f, "{}/64", Ipv6Addr::from_bits(u128::from(bits) << 64)),
        }
    }
}
