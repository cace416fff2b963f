//! Each fault planted in the independent implementation fails the case that is meant to find it.

use kemtls_independent::Fault;
use kemtls_tester::Role;
use kemtls_tester::conformance::{Outcome, Remark};

use crate::bench::{Bench, assert_case, case};

const ACCEPTED: &str = "accepted what it must refuse";
const HONEST: &str = "full/handshake/honest";

/// The fault, the peer's other words, the case, and part of its detail.
type Catch = (&'static str, &'static str, &'static str, &'static str);

#[rustfmt::skip]
const IN_EITHER_ROLE: &[Catch] = &[
    ("no-sse",                          "", HONEST, "completes if SSe is left out"),
    ("no-sss",                          "", HONEST, "completes if SSs is left out"),
    ("equal-finished-labels",           "", HONEST, "completes if the server's Finished label is \"tls13 client finished\""),
    ("single-finished-prefix",          "", HONEST, "one \"tls13 \" prefix"),
    ("swapped-hpke-contexts",           "", HONEST, "The first wrong value is SSs. The handshake completes if the HPKE export contexts"),
    ("hello-out-of-transcript",         "", HONEST, "completes if ClientHello is left out"),
    ("certificate-out-of-transcript",   "", HONEST, "completes if Certificate is left out"),
    ("encapsulation-out-of-transcript", "", HONEST, "completes if KEMEncapsulation is left out"),
    ("equal-traffic-labels",            "", HONEST, "completes if both directions use the client's"),
    ("retry-out-of-transcript",         "", "retry/handshake/honest", "completes if HelloRetryRequest is left out"),
    ("half-finished-check",             "", "full/finished/last-bit-flipped", ACCEPTED),
    ("message-spans-key-change",        "", "full/finished/spans-key-change", ACCEPTED),
    ("ignore-unexpected-message",       "", "full/finished/after-certificate-verify", ACCEPTED),
    ("ignore-bad-record",               "", "full/data/after-noise", ACCEPTED),
    ("plaintext-handshake",             "", "full/finished/in-plaintext", ACCEPTED),
    ("data-before-finished",            "", "full/finished/after-data", ACCEPTED),
    ("oversized-record",                "", "full/data/after-oversized-data", ACCEPTED),
    ("any-change-cipher-spec",          "", "full/data/after-ccs", ACCEPTED),
    ("unanswered-key-update",           "", "full/key-update/requested", "without the KeyUpdate"),
    ("trailing-bytes",            "mutual", "*/kem-encapsulation/trailing-byte", ACCEPTED),
    ("any-context",               "mutual", "*/kem-encapsulation/wrong-context", ACCEPTED),
    ("skip-certificate-check",    "mutual", "[fm]*l/certificate/bad-signature", ACCEPTED),
    ("reused-ephemeral",                "", "full/handshake/twice", "the same key share twice"),
    ("reused-nonce",                    "", HONEST, "have a sequence number that stays 0"),
];

#[rustfmt::skip]
const IN_SERVERS: &[Catch] = &[
    ("wrong-label",                "",       HONEST, "bad_record_mac after the handshake"),
    ("no-ssc",                     "mutual", HONEST, "completes if SSc is left out"),
    ("request-out-of-transcript",  "mutual", HONEST, "completes if CertificateRequest is left out"),
    ("anonymous-client",           "mutual", "anonymous/handshake/honest", ACCEPTED),
    ("skip-client-finished-check", "",       "full/finished/first-bit-flipped", ACCEPTED),
    ("skip-client-finished-check", "pdk",    "pdk/finished/first-bit-flipped", ACCEPTED),
    ("early-auth-alone",           "pdk",    "pdk/client-hello/early-auth-alone", ACCEPTED),
    ("fingerprint-without-key",    "pdk",    "pdk/client-hello/fingerprint-last-bit", "acknowledged stored_auth_key"),
];

#[rustfmt::skip]
const IN_CLIENTS: &[Catch] = &[
    ("wrong-label",                  "",           HONEST, "under another key after the handshake"),
    ("no-ssc",                       "mutual",     "requested/handshake/honest", "completes if SSc is left out"),
    ("request-out-of-transcript",    "",           "requested/handshake/honest", "completes if CertificateRequest is left out"),
    ("plaintext-client-certificate", "mutual",     "requested/handshake/honest", "unexpected_message"),
    ("skip-server-finished-check",   "",           "full/finished/first-bit-flipped", ACCEPTED),
    ("skip-server-finished-check",   "pdk",        "pdk/finished/first-bit-flipped", ACCEPTED),
    ("unsolicited-extension",        "",           "full/encrypted-extensions/unsolicited-extension", ACCEPTED),
    ("any-session-id",               "",           "full/server-hello/session-id-not-echoed", ACCEPTED),
];

/// Departures that the texts tolerate: a remark, and a failure only in a strict run.
#[rustfmt::skip]
const TOLERATED: &[(Role, &str, &str, &str)] = &[
    (Role::Server, "duplicate-extension",     "",               "full/client-hello/extension-twice"),
    (Role::Server, "changed-second-hello",    "",               "retry/second-client-hello/another-random"),
    (Role::Server, "unlimited-early-data",    "pdk early-data", "early-data/zero-rtt/past-the-limit"),
    (Role::Client, "unlimited-empty-records", "",               "full/data/after-many-empty"),
];

/// Only a peer's application can export keys or request updates. `kemtls difftest` does both.
const INVISIBLE: &[&str] = &["wrong-exporter-label", "repeated-update-request"];

fn assert_caught(role: Role, catches: &[Catch]) {
    let bench = Bench::new();
    for (fault, words, pattern, detail) in catches {
        eprintln!("{fault}");
        let mut options = bench.options(role, &[pattern]);
        options.requires_certificate = Some(true);
        let report = bench.run_with(role, &format!("{words} fault={fault}"), &options);
        let ran = report.cases.iter().find(|it| it.outcome != Outcome::Skip);
        assert_case(&report, &ran.unwrap().id, Outcome::Fail, detail);
    }
}

#[test]
fn faults_in_a_server_are_caught() {
    assert_caught(Role::Server, &[IN_EITHER_ROLE, IN_SERVERS].concat());
}

#[test]
fn faults_in_a_client_are_caught() {
    assert_caught(Role::Client, &[IN_EITHER_ROLE, IN_CLIENTS].concat());
}

#[test]
fn tolerated_faults_are_remarked_on_and_fail_a_strict_run() {
    let bench = Bench::new();
    for &(role, fault, words, id) in TOLERATED {
        let mut options = bench.options(role, &[id]);
        for (strict, outcome) in [(false, Outcome::Pass), (true, Outcome::Fail)] {
            options.strict = strict;
            let report = bench.run_with(role, &format!("{words} fault={fault}"), &options);
            let case = case(&report, id);
            let expected = (outcome, Some(Remark::OtherChoice));
            assert_eq!((case.outcome, case.remark), expected, "{case:#?}");
        }
    }
}

#[test]
fn every_planted_fault_is_accounted_for() {
    let caught = [IN_EITHER_ROLE, IN_SERVERS, IN_CLIENTS].concat();
    for name in Fault::ALL.iter().map(|fault| fault.name()) {
        let is_listed = caught.iter().any(|catch| catch.0 == name)
            || TOLERATED.iter().any(|catch| catch.1 == name)
            || INVISIBLE.contains(&name);
        assert!(is_listed, "no case is named for {name}");
    }
}
