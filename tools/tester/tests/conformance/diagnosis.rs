//! A peer with another reading is named, and the printed profile lets it be tested.

use kemtls_oracle::profile;
use kemtls_tester::Role;
use kemtls_tester::conformance::Outcome;

use crate::bench::{Bench, assert_case, assert_success};

/// The peer's words, the flow that fails, and what its detail must say.
type Reading = (&'static str, &'static str, &'static [&'static str]);

#[rustfmt::skip]
const IN_EITHER_ROLE: &[Reading] = &[
    ("type=48 client-label=s_finished server-label=c_finished", "full", &["type 48", "\"s finished\"", "\"c finished\""]),
    ("type=31", "full", &["type 31, not 30"]),
    ("client-label=tls13_server_finished server-label=tls13_client_finished", "full", &["roles are swapped"]),
    ("secret=plain", "full", &["plain KEM secrets"]),
    ("kdf=2 aead=2 length=48", "full", &["HKDF-SHA384", "AEAD is 0x0002", "length is 48"]),
    ("type=48 aead=1 client-label=client_finished server-label=server_finished", "full", &["type 48", "AEAD is 0x0001", "one \"tls13 \" prefix"]),
    ("no-alerts type=48 client-label=s_finished server-label=c_finished", "full", &["type 48", "\"s finished\""]),
    ("pdk acknowledgement=1", "pdk", &["acknowledged with [31]"]),
    ("pdk early-data early-data-in=hello", "early-data", &["acknowledged in ServerHello"]),
];

#[rustfmt::skip]
const IN_CLIENTS: &[Reading] = &[
    ("pdk mutual stored-key-type=fe30 early-auth-type=fe31", "pdk", &["stored_auth_key has type 0xfe30"]),
];

fn assert_diagnosed(role: Role, readings: &[Reading]) {
    let bench = Bench::new();
    for (words, flow, phrases) in readings {
        eprintln!("{words}");
        let honest = format!("{flow}/handshake/honest");
        let fault = format!("{flow}/finished/last-bit-flipped");
        let mut options = bench.options(role, &[&honest, &fault]);
        // The search is limited by the clock, and a busy machine must not cut it short.
        options.timeout *= 10;
        let report = bench.run_with(role, words, &options);
        for phrase in ["The handshake completes if"].iter().chain(*phrases) {
            assert_case(&report, &honest, Outcome::Fail, phrase);
        }
        assert_case(&report, &fault, Outcome::Skip, "handshake failed");

        options.profile = profile::parse(&report.profile.unwrap()).unwrap();
        let report = bench.run_with(role, words, &options);
        assert_success(&report);
        assert_case(&report, &fault, Outcome::Pass, "decrypt_error");
    }
}

#[test]
fn a_servers_reading_is_found() {
    assert_diagnosed(Role::Server, IN_EITHER_ROLE);
}

#[test]
fn a_clients_reading_is_found() {
    assert_diagnosed(Role::Client, &[IN_EITHER_ROLE, IN_CLIENTS].concat());
}

#[test]
fn a_departure_that_no_profile_expresses_prints_none() {
    let report = Bench::new().run(Role::Server, "fault=no-sss", &["full/handshake/honest"]);
    assert_case(&report, "honest", Outcome::Fail, "SSs is left out");
    assert_eq!(report.profile, None);
}

#[test]
fn a_wrong_set_up_is_not_blamed_on_the_peer() {
    let (bench, other) = (Bench::new(), Bench::new());
    let mut options = bench.options(Role::Server, &["full/handshake/honest"]);
    let report = other.run_with(Role::Server, "", &options);
    assert_case(&report, "honest", Outcome::Fail, "check --ca");
    options.identity = None;
    let report = bench.run_with(Role::Server, "mutual", &options);
    assert_case(&report, "honest", Outcome::Fail, "give --cert and --key");
}
