//! A correct peer passes whatever its application does, and a faulty one still fails.

use std::time::Duration;

use kemtls_tester::Role;
use kemtls_tester::conformance::{Outcome, Remark};

use crate::bench::{Bench, assert_case, assert_success, case};

/// The cases in which no handshake message is left to show what the peer thinks.
const LAST_FLIGHT: &[&str] = &[
    "full/finished/last-bit-flipped",
    "full/finished/repeated",
    "pdk/finished/last-bit-flipped",
    "pdk/finished/one-byte-records",
    "full/key-update/requested",
    "full/data/bad-tag",
    "full/data/padded",
    "full/data/after-fatal-alert",
];

const APPLICATIONS: &[&str] = &[
    "sink",
    "banner",
    "no-alerts",
    "sink no-alerts no-close-notify",
    "sink half-close",
    "sink half-close no-alerts exits-zero",
    "padding=64 fragment=100",
];

fn assert_fair(role: Role) {
    let bench = Bench::new();
    for application in APPLICATIONS {
        eprintln!("{application}");
        assert_success(&bench.run(role, &format!("pdk {application}"), LAST_FLIGHT));
    }
}

#[test]
fn a_server_passes_under_any_application() {
    assert_fair(Role::Server);
}

#[test]
fn a_client_passes_under_any_application() {
    assert_fair(Role::Client);
}

#[test]
fn an_unchecked_last_finished_is_caught_without_an_echo() {
    let bench = Bench::new();
    let server = (Role::Server, "skip-client-finished-check", "pdk");
    let client = (Role::Client, "skip-server-finished-check", "full");
    for ((role, fault, flow), application) in [
        (server, "sink"),
        (server, "banner no-alerts"),
        (client, "sink half-close"),
        (client, "sink exits-zero"),
        (client, "banner no-close-notify"),
    ] {
        let id = format!("{flow}/finished/last-bit-flipped");
        let report = bench.run(role, &format!("pdk {application} fault={fault}"), &[&id]);
        assert_case(&report, &id, Outcome::Fail, "as it ends an honest one");
    }
}

#[test]
fn a_peer_that_shows_nothing_is_not_passed() {
    let id = "pdk/finished/last-bit-flipped";
    let words = "pdk sink no-alerts no-close-notify fault=skip-client-finished-check";
    let report = Bench::new().run(Role::Server, words, &[id]);
    assert_case(&report, id, Outcome::Skip, "cannot tell");
}

#[test]
fn refusing_in_another_way_is_reported_apart() {
    let bench = Bench::new();
    let id = "full/finished/last-bit-flipped";
    let report = bench.run(Role::Server, "no-alerts", &[id]);
    assert_success(&report);
    assert_eq!(case(&report, id).remark, Some(Remark::NoAlert));

    // This server does not check the record's length, and so finds only that it does not decrypt.
    let id = "full/data/after-oversized-record";
    let report = bench.run(Role::Server, "fault=oversized-record", &[id]);
    assert_case(
        &report,
        id,
        Outcome::Pass,
        "specification sends record_overflow",
    );
    assert_eq!(case(&report, id).remark, Some(Remark::OtherAlert));
}

#[test]
fn a_client_may_read_all_its_input_first() {
    let bench = Bench::new();
    let mut options = bench.options(Role::Client, &["full/finished/all-zero"]);
    options.timeout = Duration::from_secs(5);
    assert_success(&bench.run_with(Role::Client, "reads-stdin-first", &options));
}
