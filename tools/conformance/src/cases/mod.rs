//! The cases. An id is `role/flow/message/row`, so no published name here may change.

mod certificates;
mod client;
mod departures;
mod server;
mod shared;

use crate::case::{Case, Flow, Role, Row, Rule, Target};
use crate::tamper::Tamper;

/// Rows that tamper with one message of one flow.
type Table = (Flow, Target, &'static [Row]);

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

const fn row(rule: Rule, name: &'static str, source: &'static str, tamper: Tamper) -> Row {
    Row {
        name,
        source,
        rule,
        tamper,
    }
}

const fn accept(name: &'static str, source: &'static str, tamper: Tamper) -> Row {
    row(Rule::Accept, name, source, tamper)
}

const fn refuse(name: &'static str, source: &'static str, tamper: Tamper) -> Row {
    row(Rule::Refuse, name, source, tamper)
}

const fn either(name: &'static str, source: &'static str, tamper: Tamper) -> Row {
    row(Rule::Either, name, source, tamper)
}

/// What the tables are written in. proofs-notes/profile.md has the drafts "AuthKEM" and
/// "AuthKEM-PSK", and P1 to P14.
mod words {
    pub(super) use kemtls_oracle::spec::key_schedule::Label::*;
    pub(super) use kemtls_oracle::spec::profile::{
        MLKEM512, MLKEM768, MLKEM1024, X25519, X25519MLKEM768,
    };

    pub(super) use super::departures::*;
    pub(super) use super::{Table, accept, either, refuse};
    pub(super) use crate::case::{AES_128, AES_256, CHACHA20, Flow, Row, Target};
    pub(super) use crate::reading::Departure;
    pub(super) use crate::tamper::Key;
    pub(super) use crate::tamper::{
        Change::*, Choice, EMPTY, Extension::*, Extra, Field::*, Key::Plaintext, Key::Traffic,
        Record::*, Tamper::*, Wire::*,
    };

    pub const FULL: &str = "AuthKEM 3";
    pub const CLIENT_AUTH: &str = "AuthKEM 3.1";
    pub const NEGOTIATION: &str = "AuthKEM 4.1";
    pub const MESSAGES: &str = "AuthKEM 4.2";
    pub const SCHEDULE: &str = "AuthKEM 4.3.1";
    pub const FINISHED: &str = "AuthKEM 4.3.3";
    pub const PDK: &str = "AuthKEM-PSK 3";
    pub const PDK_NEGOTIATION: &str = "AuthKEM-PSK 3.1";
    pub const ZERO_RTT: &str = "AuthKEM-PSK 3.2";
    pub const STORED_KEY: &str = "AuthKEM-PSK 4.2.1";
    pub const EARLY_AUTH: &str = "AuthKEM-PSK 4.2.2";
    pub const PDK_MESSAGES: &str = "AuthKEM-PSK 4.3";
    pub const PDK_SCHEDULE: &str = "AuthKEM-PSK 4.4.1";
    pub const CLIENT_HELLO: &str = "RFC 9846 4.2.2";
    pub const SERVER_HELLO: &str = "RFC 9846 4.2.3";
    pub const RETRY: &str = "RFC 9846 4.2.4";
    pub const EXTENSIONS: &str = "RFC 9846 4.3";
    pub const VERSIONS: &str = "RFC 9846 4.3.1";
    pub const KEY_SHARE: &str = "RFC 9846 4.3.8";
    pub const EARLY_DATA: &str = "RFC 9846 4.3.10";
    pub const REQUEST: &str = "RFC 9846 4.4.2";
    pub const CERTIFICATE: &str = "RFC 9846 4.5.1";
    pub const POST_HANDSHAKE: &str = "RFC 9846 4.7";
    pub const KEY_UPDATE: &str = "RFC 9846 4.7.3";
    pub const RECORD_TYPES: &str = "RFC 9846 5";
    pub const FRAMING: &str = "RFC 9846 5.1";
    pub const PROTECTION: &str = "RFC 9846 5.2";
    pub const NONCE: &str = "RFC 9846 5.3";
    pub const PADDING: &str = "RFC 9846 5.4";
    pub const SYNTAX: &str = "RFC 9846 6";
    pub const CLOSURE: &str = "RFC 9846 6.1";
    pub const ALERTS: &str = "RFC 9846 6.2";
    pub const MANDATORY: &str = "RFC 9846 9.2";
    pub const INVARIANTS: &str = "RFC 9846 9.3";
    pub const SMALL_ORDER: &str = "RFC 9846 7.4.2";
    pub const MODULUS: &str = "FIPS 203 7.2";

    /// A GREASE code point (RFC 8701), which no peer supports.
    pub const GREASE: &[u8] = &[0x7a, 0x7a];
    pub const WHOLE: usize = usize::MAX;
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
