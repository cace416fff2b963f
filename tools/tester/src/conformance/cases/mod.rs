//! The cases. An id is `role/flow/message/row`, so no published name here may change.

mod certificates;
mod client;
mod departures;
mod server;
mod shared;
mod words;

use self::words::accept;
use crate::conformance::case::{Case, Target};
use crate::conformance::tamper::Tamper;
use crate::role::Role;

/// Every case for a peer in this role, with each flow's honest handshake before its other cases.
pub fn cases(role: Role) -> Vec<Case> {
    let (honest, tables) = match role {
        Role::Client => (client::HONEST, client::TABLES),
        Role::Server => (server::HONEST, server::TABLES),
    };
    let mut cases = Vec::new();
    for &(flow, source) in honest {
        let row = accept("honest", source, Tamper::Honest);
        cases.push(Case::new(role, flow, Target::Handshake, row));
        for &(_, target, rows) in tables.iter().filter(|table| table.0 == flow) {
            cases.extend(rows.iter().map(|row| Case::new(role, flow, target, *row)));
        }
    }
    cases
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn ids_are_distinct_and_no_table_is_left_out() {
        for (role, honest, tables) in [
            (Role::Client, client::HONEST, client::TABLES),
            (Role::Server, server::HONEST, server::TABLES),
        ] {
            let rows: usize = tables.iter().map(|table| table.2.len()).sum();
            let cases = cases(role);
            let ids: HashSet<_> = cases.iter().map(Case::id).collect();
            assert_eq!(cases.len(), honest.len() + rows);
            assert_eq!(ids.len(), cases.len());
        }
    }
}
