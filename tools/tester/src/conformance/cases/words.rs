//! What the tables are written in. proofs-notes/profile.md has the drafts "AuthKEM" and
//! "AuthKEM-PSK", and P1 to P14.

pub(super) use kemtls_oracle::spec::key_schedule::Label::*;
pub(super) use kemtls_oracle::spec::profile::{
    MLKEM512, MLKEM768, MLKEM1024, X25519, X25519MLKEM768,
};

pub(super) use super::departures::*;
use crate::conformance::case::Rule;
pub(super) use crate::conformance::case::{AES_128, AES_256, CHACHA20, Flow, Row, Target};
pub(super) use crate::conformance::reading::Departure;
pub(super) use crate::conformance::tamper::Key;
use crate::conformance::tamper::Tamper;
pub(super) use crate::conformance::tamper::{
    Choice, EXTEND, Extra, FLIP_LAST, Field::*, Key::Plaintext, Key::Traffic, Record::*, Tamper::*,
    Wire::*,
};
pub(super) use crate::mutator::{Change::*, Extension::*};
// A record is repeated, where the mutator would repeat a field.
pub(super) use crate::conformance::tamper::Wire::Repeat;

/// Rows that tamper with one message of one flow.
pub(super) type Table = (Flow, Target, &'static [Row]);

const fn row(rule: Rule, name: &'static str, source: &'static str, tamper: Tamper) -> Row {
    Row {
        name,
        source,
        rule,
        tamper,
    }
}

pub(super) const fn accept(name: &'static str, source: &'static str, tamper: Tamper) -> Row {
    row(Rule::Accept, name, source, tamper)
}

pub(super) const fn refuse(name: &'static str, source: &'static str, tamper: Tamper) -> Row {
    row(Rule::Refuse, name, source, tamper)
}

pub(super) const fn either(name: &'static str, source: &'static str, tamper: Tamper) -> Row {
    row(Rule::Either, name, source, tamper)
}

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
