//! The share of planted departures whose first wrong value the diagnosis names.
//!
//! With `-- --nocapture` it also prints how long each took.

mod peer;

use std::fs;
use std::net::TcpStream;
use std::path::Path;
use std::time::{Duration, Instant};

use kemtls_tester::Role;
use kemtls_tester::conformance::{Outcome, Report, test_client, test_server};

use self::peer::Stack;
use crate::bench::{Bench, assert_case, assert_success, client_command};
use crate::peers::{Listener, client_arguments};

const HANDSHAKE_SALT: &str = "the \"derived\" secret of the Early Secret";
const FIRST_RECORD: &str = "the protection of records under \"s hs traffic\"";
const CLIENT_FINISHED_KEY: &str = "the client's Finished key";
const CLIENT_VERIFY_DATA: &str = "the client's verify_data";

/// The peer's words, and how the name of its first wrong value starts.
#[rustfmt::skip]
const PLANTED: &[(&str, &str)] = &[
    ("halves-swapped",                "SSe"),
    ("lattice-half-only",             "SSe"),
    ("hybrid-hashed",                 "SSe"),
    ("kem-id-of-x25519",              "SSs"),
    ("kem-id-is-scheme",              "SSs"),
    ("aead-id-of-aes",                "SSs"),
    ("aead-id-zero",                  "SSs"),
    ("no-hpke-version",               "SSs"),
    ("info-without-prefix",           "SSs"),
    ("auth-mode",                     "SSs"),
    ("no-mode",                       "SSs"),
    ("hashes-swapped",                "SSs"),
    ("no-export",                     "SSs"),
    ("no-hpke",                       "SSs"),
    ("mutual client-kem-id",          "SSc"),
    ("mutual one-export-context",     "SSc"),
    ("mutual ssc-ignored",            "SSc"),
    ("pdk early-without-sss",         "SSs"),

    ("early-input-empty",             "the Early Secret"),
    ("no-prefix",                     HANDSHAKE_SALT),
    ("prefix-without-space",          HANDSHAKE_SALT),
    ("length-little-endian",          HANDSHAKE_SALT),
    ("no-context-length",             HANDSHAKE_SALT),
    ("derived-is-derive",             HANDSHAKE_SALT),
    ("derived-with-empty-context",    HANDSHAKE_SALT),
    ("derived-with-transcript",       HANDSHAKE_SALT),
    ("no-derived",                    "the Handshake Secret"),
    ("extract-swapped",               "the Handshake Secret"),
    ("sse-for-sss",                   "the Authenticated Handshake Secret"),
    ("main-input-empty",              "the Main Secret"),
    ("sss-again-for-main",            "the Main Secret"),
    ("no-main",                       "the Main Secret"),
    ("main-from-handshake",           "the \"derived\" secret of the Authenticated"),
    ("pdk main-input-empty",          "the Main Secret"),
    ("pdk pdk-with-third-stage",      "the Main Secret"),
    ("hs-labels-swapped",             "\"c hs traffic\""),
    ("ahs-labels-swapped",            "\"c ahs traffic\""),
    ("ap-labels-swapped",             "\"c ap traffic\""),
    ("ahs-is-hs",                     "\"c ahs traffic\""),
    ("ahs-with-underscores",          "\"c ahs traffic\""),
    ("ap-is-app",                     "\"c ap traffic\""),
    ("finished-as-in-tls",            CLIENT_FINISHED_KEY),
    ("finished-labels-swapped",       CLIENT_FINISHED_KEY),
    ("finished-from-traffic",         CLIENT_FINISHED_KEY),
    ("finished-from-stage-before",    CLIENT_FINISHED_KEY),
    ("finished-with-empty-hash",      CLIENT_FINISHED_KEY),
    ("hmac-swapped",                  CLIENT_VERIFY_DATA),

    ("bodies-only",                   "the transcript hash through ServerHello"),
    ("hellos-with-record-header",     "the transcript hash through ServerHello"),
    ("extensions-not-hashed",         "the transcript hash through the first KEMEncapsulation"),
    ("certificate-hashed-twice",      "the transcript hash through the first KEMEncapsulation"),
    ("encapsulation-without-header",  "the transcript hash through the first KEMEncapsulation"),
    ("encapsulation-not-hashed",      "the transcript hash through the first KEMEncapsulation"),
    ("mutual request-not-hashed",     "the transcript hash through the first KEMEncapsulation"),
    ("mutual second-encapsulation-not-hashed", "the transcript hash through the second KEMEncapsulation"),
    ("finished-not-hashed",           "the transcript hash through the first Finished"),
    ("hs-before-server-hello",        "\"c hs traffic\""),
    ("ahs-before-encapsulation",      "\"c ahs traffic\""),
    ("finished-ends-early",           CLIENT_VERIFY_DATA),
    ("finished-over-raw-transcript",  CLIENT_VERIFY_DATA),
    ("ap-before-finished",            "\"c ap traffic\""),
    ("ap-at-first-finished",          "the transcript hash through the second Finished"),
    ("pdk ap-at-first-finished",      "the transcript hash through the second Finished"),

    ("sequence-not-reset",            "the protection of records under \"c ahs traffic\""),
    ("sequence-not-reset-at-ap",      "the protection of records under \"? ap traffic\""),
    ("read-sequence-not-reset",       "the protection of records under \"? ahs traffic\""),
    ("no-switch-to-c-ahs-traffic",    "the protection of records under \"c ahs traffic\""),
    ("no-switch-to-s-ahs-traffic",    "the protection of records under \"s ahs traffic\""),
    ("no-switch-to-s-ap-traffic",     "the protection of records under \"s ap traffic\""),
    ("sequence-from-one",             FIRST_RECORD),
    ("sequence-stuck",                FIRST_RECORD),
    ("nonce-little-endian",           FIRST_RECORD),
    ("nonce-left-aligned",            FIRST_RECORD),
    ("secret-as-key",                 FIRST_RECORD),
    ("iv-labelled-key",               FIRST_RECORD),
    ("iv-with-empty-hash",            FIRST_RECORD),
    ("no-aad",                        FIRST_RECORD),
    ("aad-without-tag",               FIRST_RECORD),
    ("aad-version",                   FIRST_RECORD),
];

#[test]
#[ignore = "not a test: the other tests run it as their client command"]
fn client_process() {
    if let Some([port, words, pki]) = client_arguments() {
        let stream = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
        std::process::exit(i32::from(!Stack::run(
            true,
            &words,
            Path::new(&pki),
            stream,
        )));
    }
}

fn run(bench: &Bench, role: Role, words: &str) -> Report {
    let flow = match words.split_once(' ') {
        Some(("mutual", _)) if role == Role::Client => "requested",
        Some(("pdk", _)) => "pdk",
        _ => "full",
    };
    let options = bench.options(role, &[&format!("{flow}/handshake/honest")]);
    if role == Role::Client {
        let command = client_command("departures::client_process", words, bench.pki());
        return test_client(&command, &options).unwrap();
    }
    let (words, pki) = (words.to_owned(), bench.pki().to_owned());
    let server = Listener::new(move |stream| {
        Stack::run(false, &words, &pki, stream);
        true
    });
    test_server(&server.address.to_string(), &options).unwrap()
}

fn assert_named(role: Role) {
    let bench = Bench::new();
    for words in ["plain", "mutual none", "pdk none"] {
        assert_success(&run(&bench, role, words));
    }
    let (mut missed, mut slowest) = (Vec::new(), Duration::ZERO);
    for (words, value) in PLANTED {
        let start = Instant::now();
        let report = run(&bench, role, words);
        let time = start.elapsed();
        let failed = report.cases.iter().rfind(|it| it.outcome == Outcome::Fail);
        let detail = &failed.unwrap_or_else(|| panic!("{words} passes")).detail;
        let naming = format!("*The first wrong value is {value}*. The handshake completes if*");
        if glob::Pattern::new(&naming).unwrap().matches(detail) {
            slowest = slowest.max(time);
        } else {
            missed.push(*words);
        }
        println!("{role:?} {time:8.2?} {words}: {detail}");
    }
    let named = PLANTED.len() - missed.len();
    println!(
        "{role:?}: {named} of {} named, within {slowest:.2?}",
        PLANTED.len()
    );
    assert_eq!(missed, [""; 0]);
}

#[test]
fn in_a_server() {
    assert_named(Role::Server);
}

#[test]
fn in_a_client() {
    assert_named(Role::Client);
}

/// A wrong key draws more records from it than the right one does.
#[test]
fn a_fault_of_another_kind_is_not_taken_for_a_departure() {
    let report = run(&Bench::new(), Role::Client, "mutual dies-at-request");
    assert_case(
        &report,
        "requested/handshake/honest",
        Outcome::Fail,
        "No other reading",
    );
}

/// With no alert to read, the likeliest departures must still take few connections.
#[test]
fn in_a_peer_that_only_hangs_up() {
    let bench = Bench::new();
    for bug in [
        "halves-swapped",
        "kem-id-of-x25519",
        "main-input-empty",
        "sequence-not-reset",
        "no-switch-to-c-ahs-traffic",
    ] {
        let (_, value) = PLANTED.iter().find(|it| it.0 == bug).unwrap();
        for role in [Role::Client, Role::Server] {
            let counter = bench.pki().join("connections");
            fs::write(&counter, "").unwrap();
            let report = run(&bench, role, &format!("silent {bug}"));
            assert_case(
                &report,
                "full/handshake/honest",
                Outcome::Fail,
                &format!("is {value}. The handshake completes"),
            );
            let connections = fs::read(&counter).unwrap().len();
            println!("{role:?} {bug}: {connections} connections");
            assert!(connections <= 100, "{role:?} {bug}: {connections}");
        }
    }
}
