//! The unit by which the limits count addresses.

use std::net::IpAddr;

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
