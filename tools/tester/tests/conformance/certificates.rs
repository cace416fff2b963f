//! A peer that checks too little of a certificate fails, and a run says what it could not try.

use std::sync::Arc;

use kemtls_issuer::{KeyPair, SignatureAlgorithm};
use kemtls_tester::Role;
use kemtls_tester::conformance::{Error, Outcome, Report, test_server};

use crate::bench::{Bench, assert_case, assert_success};

fn failed_rows(report: &Report) -> Vec<&str> {
    let failed = report.cases.iter().filter(|it| it.outcome == Outcome::Fail);
    failed.map(|it| it.id.rsplit('/').next().unwrap()).collect()
}

#[test]
fn a_peer_that_ignores_dates_fails() {
    let bench = Bench::new();
    for (role, words, flow) in [
        (Role::Client, "", "full"),
        (Role::Server, "mutual", "mutual"),
        (Role::Server, "mutual pdk", "pdk-mutual"),
        (Role::Server, "optional pdk", "pdk-mutual"),
    ] {
        let pattern = format!("{flow}/certificate/not-yet-valid");
        let report = bench.run(role, &format!("{words} clock-ahead"), &[&pattern]);
        assert_eq!(failed_rows(&report), ["not-yet-valid"], "{words}");
    }
}

#[test]
fn a_peer_that_checks_nothing_fails_every_flaw_that_it_could_use() {
    let bench = Bench::new();
    let report = bench.run(
        Role::Client,
        "fault=skip-certificate-check",
        &["full/certificate/*"],
    );
    for row in [
        "expired",
        "wrong-name",
        "name-as-suffix",
        "wrong-purpose",
        "forged-issuer",
        "intermediate-not-a-ca",
        "path-too-long",
    ] {
        assert!(failed_rows(&report).contains(&row), "{row}");
    }
}

#[test]
fn without_the_key_a_strangers_chains_are_tried_and_the_rest_is_reported() {
    let bench = Bench::new();
    let mut options = bench.options(Role::Client, &["*/expired", "*/forged-issuer"]);
    options.ca_key = None;
    let report = bench.run_with(Role::Client, "", &options);
    assert_success(&report);
    assert_case(&report, "/expired", Outcome::Skip, "no --ca-key");
    let reasons: Vec<_> = report.untested.iter().map(|it| &it.reason).collect();
    for (reason, phrase) in reasons.iter().zip(["--ca-key", "--case", "revocation"]) {
        assert!(reason.contains(phrase), "{reasons:?}");
    }
    assert_eq!(reasons.len(), 3);
}

#[test]
fn a_peer_that_refuses_the_sound_chain_too_gets_no_credit() {
    let patterns = ["*/through-intermediate", "*/path-too-long"];
    let report = Bench::new().run(Role::Client, "no-intermediates", &patterns);
    assert_case(&report, "through-intermediate", Outcome::Pass, "refused");
    assert_case(&report, "path-too-long", Outcome::Skip, "cannot tell");
}

#[test]
fn the_key_of_another_ca_is_refused() {
    let mut options = Bench::new().options(Role::Server, &[]);
    options.ca_key = Some(Arc::new(
        KeyPair::generate(SignatureAlgorithm::Ed25519).unwrap(),
    ));
    assert!(matches!(
        test_server("127.0.0.1:1", &options),
        Err(Error::CaKey(_))
    ));
}
