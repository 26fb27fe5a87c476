//! The games that are kept with nobody at them. They have the connections' limits, but are counted
//! apart, so that a held seat never keeps its own player out.

use std::collections::HashMap;

use crate::config::Config;
use crate::protocol::{Bye, Subnet, TableId};

#[derive(Default)]
pub struct Deserted {
    /// With the addresses of their players, each once.
    tables: HashMap<TableId, Vec<Subnet>>,
    by_subnet: HashMap<Subnet, usize>,
}

impl Deserted {
    /// Gives the limit that this would go over, if any.
    pub fn add(
        &mut self,
        table: TableId,
        players: [Subnet; 2],
        config: &Config,
    ) -> Result<(), Bye> {
        self.remove(table);
        let mut subnets = players.to_vec();
        subnets.dedup();
        let most = subnets.iter().filter_map(|subnet| self.by_subnet.get(subnet)).max();
        if config.max_connections.is_some_and(|limit| self.tables.len() >= limit) {
            return Err(Bye::ServerFull);
        } else if config.max_per_address.zip(most).is_some_and(|(limit, &most)| most >= limit) {
            return Err(Bye::AddressFull);
        }
        subnets.iter().for_each(|&subnet| *self.by_subnet.entry(subnet).or_default() += 1);
        self.tables.insert(table, subnets);
        Ok(())
    }

    pub fn remove(&mut self, table: TableId) {
        for subnet in self.tables.remove(&table).unwrap_or_default() {
            let left = self.by_subnet.remove(&subnet).unwrap_or(1) - 1;
            self.by_subnet.extend((left > 0).then_some((subnet, left)));
        }
    }
}
