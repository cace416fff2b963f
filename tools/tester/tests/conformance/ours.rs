//! Each of our two implementations passes every case, with the specification's very alerts.

use kemtls::KemAlgorithm;
use kemtls_tester::Role;
use kemtls_tester::conformance::{Outcome, Report, cases};

use crate::bench::{Bench, assert_case, assert_success};

fn strictly(kem: KemAlgorithm, role: Role, words: &str, patterns: &[&str]) -> Report {
    let bench = Bench::with(kem);
    let mut options = bench.options(role, patterns);
    options.strict = true;
    let report = bench.run_with(role, words, &options);
    assert_success(&report);
    report
}

/// Skipping is not passing, so the runs together have to pass each case.
fn passes_every_case(role: Role, words: &str) {
    let reports = [
        strictly(KemAlgorithm::MlKem768, role, words, &[]),
        strictly(KemAlgorithm::X25519, role, words, &["*/small-order-point"]),
    ];
    let results = || reports.iter().flat_map(|report| &report.cases);
    let is_passed = |id: &str| results().any(|it| it.id == id && it.outcome == Outcome::Pass);
    let mut missed = cases(role);
    assert!(missed.len() >= 150);
    missed.retain(|case| !is_passed(case.id()));
    let missed: Vec<_> = missed.iter().map(|case| case.id()).collect();
    assert_eq!(missed, [""; 0]);
}

#[test]
fn the_server_passes_every_case() {
    passes_every_case(Role::Server, "optional pdk early-data");
}

#[test]
fn the_client_passes_every_case() {
    passes_every_case(Role::Client, "mutual pdk early-data");
}

#[test]
fn the_independent_server_passes_every_case() {
    passes_every_case(Role::Server, "independent optional pdk early-data");
}

#[test]
fn the_independent_client_passes_every_case() {
    passes_every_case(Role::Client, "independent mutual pdk early-data");
}

#[test]
fn a_server_that_requires_a_certificate_passes() {
    let patterns = ["*/handshake/*", "anonymous/*", "pdk-mutual/certificate/*"];
    let words = "mutual pdk early-data cookie";
    let report = strictly(KemAlgorithm::MlKem768X25519, Role::Server, words, &patterns);
    let pass = |id, detail| assert_case(&report, id, Outcome::Pass, detail);
    pass("anonymous/handshake/honest", "certificate_required");
    pass("anonymous/certificate/omitted", "unexpected_message");
    pass("/pdk/handshake/honest", "pdk-mutual");
}

#[test]
fn what_a_peer_lacks_is_skipped() {
    let server = strictly(
        KemAlgorithm::MlKem512,
        Role::Server,
        "narrow",
        &["*/honest"],
    );
    let skip = |id, detail| assert_case(&server, id, Outcome::Skip, detail);
    skip("aes128/handshake/honest", "does not support");
    skip("/mlkem768/handshake/honest", "does not support");
    skip("/mutual/handshake/honest", "does not ask");
    skip("/pdk/handshake/honest", "does not acknowledge");
    assert_case(&server, "/retry/handshake/honest", Outcome::Pass, "x25519");

    let client = strictly(
        KemAlgorithm::MlKem1024,
        Role::Client,
        "narrow",
        &["*/honest"],
    );
    let skip = |id, detail| assert_case(&client, id, Outcome::Skip, detail);
    skip("aes128/handshake/honest", "does not offer");
    skip("/retry/handshake/honest", "a share for each group");
    skip("/mutual/handshake/honest", "no certificate");
    skip("/pdk/handshake/honest", "no stored key");
    assert_case(
        &client,
        "cookie-retry/handshake/honest",
        Outcome::Pass,
        "x25519",
    );
}

#[test]
fn a_run_that_only_skips_is_no_success() {
    let report = Bench::new().run(Role::Server, "", &["pdk/*"]);
    assert_eq!(report.count(Outcome::Skip), report.cases.len());
    assert!(!report.is_success());
}
