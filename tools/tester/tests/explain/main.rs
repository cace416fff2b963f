//! Captures of our library's connections: whole, damaged, and with departures.

mod capture;

use std::sync::{Arc, LazyLock};

use kemtls::{ClientConfig, EarlyDataPolicy, ReplayCache, ServerConfig, Variant};
use kemtls_independent::Fault;
use kemtls_issuer::TestPki;
use kemtls_tester::Implementation;
use kemtls_tester::explain::{Outcome, Report};

use crate::capture::{LINKS, RAW, Recording, explain_files, pcap, pcapng};

static PKI: LazyLock<TestPki> = LazyLock::new(|| TestPki::generate().unwrap());
static PLAIN: LazyLock<Recording> = LazyLock::new(|| record(Variant::Kemtls, |_, _| {}));

fn record(variant: Variant, change: impl Fn(&mut ClientConfig, &mut ServerConfig)) -> Recording {
    let (mut client, mut server) = PKI.configs(variant).unwrap();
    change(&mut client, &mut server);
    Recording::of(Implementation::Library, client, server)
}

fn with_early_data(client: &mut ClientConfig, server: &mut ServerConfig) {
    client.max_early_data = 100;
    server.early_data = Some(EarlyDataPolicy::new(100, Arc::new(ReplayCache::new(10))));
}

fn listing(report: &Report) -> Vec<String> {
    let entries = report.connections[0].messages.iter();
    entries
        .map(|it| format!("{} [{}] {}", it.from, it.key, it.name))
        .collect()
}

#[track_caller]
fn assert_outcome(report: &Report, outcome: Outcome, phrase: &str) {
    let connection = &report.connections[0];
    assert!(
        connection.outcome == outcome && connection.detail.contains(phrase),
        "{report}"
    );
    assert_eq!(report.fault().is_none(), outcome == Outcome::Conforms);
}

#[test]
fn a_mutual_handshake_is_shown_past_the_certificate() {
    let recording = record(Variant::KemtlsMutual, |client, _| {
        client.middlebox_compat = false
    });
    let report = recording.explain();
    assert_eq!(
        listing(&report),
        [
            "client [plaintext] ClientHello",
            "server [plaintext] ServerHello",
            "server [s hs traffic] EncryptedExtensions",
            "server [s hs traffic] CertificateRequest",
            "server [s hs traffic] Certificate",
            "client [c hs traffic] KEMEncapsulation",
            "client [c ahs traffic] Certificate",
            "server [s ahs traffic] KEMEncapsulation",
            "client [c ahs traffic] Finished",
            "server [s ahs traffic] Finished",
            "client [c ap traffic] KeyUpdate",
            "server [s ap traffic] KeyUpdate",
            "client [c ap traffic 1] application data",
            "server [s ap traffic 1] application data",
            "client [c ap traffic 1] alert close_notify (0)",
            "server [s ap traffic 1] alert close_notify (0)",
        ]
    );
    assert_eq!(report.connections[0].messages[12].bytes, 20_000);
    let shown = format!("{report}{}", serde_json::to_string(&report).unwrap());
    assert!(shown.contains("CN=localhost, ML-KEM-768") && !shown.contains("xxxx"));
    let mut secrets = recording
        .key_log
        .lines()
        .map(|it| it.rsplit(' ').next().unwrap());
    assert!(secrets.all(|secret| !shown.contains(secret)));
}

#[test]
fn every_variant_and_branch_conforms() {
    let stranger = TestPki::generate().unwrap().server.stored_key().unwrap();
    type Change<'a> = &'a dyn Fn(&mut ClientConfig, &mut ServerConfig);
    let retry: Change = &|_, server| {
        server.provider.groups.remove(0);
        server.retry_cookie = true;
    };
    let branches: [(Variant, Change, &str, &str); 9] = [
        (
            Variant::Kemtls,
            &|_, _| {},
            "kemtls",
            "[s ahs traffic] Finished",
        ),
        (Variant::Kemtls, retry, "kemtls", "HelloRetryRequest"),
        (
            Variant::Kemtls,
            &|_, server| _ = server.provider.suites.drain(..2),
            "kemtls",
            "Finished",
        ),
        (Variant::Pdk, &|_, _| {}, "pdk", "[c hs traffic] Finished"),
        (Variant::Pdk, retry, "pdk", "HelloRetryRequest"),
        (
            Variant::Pdk,
            &|client, _| client.max_early_data = 100,
            "pdk",
            "[c e traffic] application",
        ),
        (
            Variant::PdkMutual,
            &with_early_data,
            "pdk-mutual",
            "[c e traffic] EndOfEarlyData",
        ),
        (
            Variant::PdkMutual,
            &|_, _| {},
            "pdk-mutual",
            "[c e hs traffic] Certificate",
        ),
        (
            Variant::PdkMutual,
            &|client, _| client.stored_key = Some(stranger.clone()),
            "kemtls-mutual",
            "[c ahs traffic] Certificate",
        ),
    ];
    for (variant, change, name, entry) in branches {
        let report = record(variant, change).explain();
        assert_outcome(&report, Outcome::Conforms, "");
        assert_eq!(report.connections[0].variant, Some(name));
        assert!(
            listing(&report).iter().any(|it| it.contains(entry)),
            "{report}"
        );
    }
}

#[test]
fn a_departure_is_placed_and_named() {
    let other_type = record(Variant::Kemtls, |client, server| {
        client.common.profile.kem_encapsulation_type = 48;
        server.common.profile.kem_encapsulation_type = 48;
    });
    assert_outcome(
        &other_type.explain(),
        Outcome::Departs,
        "type 48 stands for KEMEncapsulation",
    );

    for (fault, outcome, phrase) in [
        (
            Fault::ReusedNonce,
            Outcome::Departs,
            "sequence number 0 under c ahs traffic, where 1",
        ),
        (
            Fault::PlaintextClientCertificate,
            Outcome::Departs,
            "client's Certificate is not allowed",
        ),
        (
            Fault::SingleFinishedPrefix,
            Outcome::Failed,
            "the server sent decrypt_error",
        ),
    ] {
        let (client, server) = PKI.configs(Variant::KemtlsMutual).unwrap();
        let recording = Recording::of(Implementation::Independent(Some(fault)), client, server);
        assert_outcome(&recording.explain(), outcome, phrase);
    }

    let mut changed = PLAIN.clone();
    changed.records[1].1[50] ^= 1;
    assert_outcome(
        &changed.explain(),
        Outcome::Departs,
        "specification's in legacy_session_id_echo;",
    );

    let mut swapped = PLAIN.clone();
    let second_flight = (swapped.records.iter())
        .position(|(client, it)| *client && it[0] == 23)
        .unwrap();
    swapped.records.swap(second_flight, second_flight + 1);
    assert_outcome(
        &swapped.explain(),
        Outcome::Departs,
        "Finished is under c ahs traffic, where c hs",
    );

    let mut corrupted = PLAIN.clone();
    corrupted.records[second_flight].1[9] ^= 1;
    assert_outcome(
        &corrupted.explain(),
        Outcome::Departs,
        "does not open under the logged c hs",
    );
}

#[test]
fn a_record_after_close_notify_is_no_pass() {
    let mut recording = PLAIN.clone();
    recording.records.push((true, vec![21, 3, 3, 0, 2, 2, 20]));
    assert_outcome(
        &recording.explain(),
        Outcome::Failed,
        "the client sent bad_record_mac",
    );
    recording.records.last_mut().unwrap().1 = vec![23, 3, 3, 0, 1, 0];
    assert_outcome(
        &recording.explain(),
        Outcome::Departs,
        "follows its close_notify",
    );
}

#[test]
fn two_sides_that_logged_different_secrets_do_not_conform() {
    let mut recording = PLAIN.clone();
    let line = PLAIN
        .key_log
        .lines()
        .find(|it| it.starts_with("SERVER_TRAFFIC_SECRET_0"));
    let (start, _) = line.unwrap().rsplit_once(' ').unwrap();
    recording.key_log += &format!("{start} {}\n", "00".repeat(32));
    assert_outcome(
        &recording.explain(),
        Outcome::Incomplete,
        "two values for s ap traffic",
    );
}

#[test]
fn what_is_missing_is_neither_a_pass_nor_a_departure() {
    let lines = PLAIN.key_log.lines().filter(|it| !it.contains("_AUTH_"));
    let (log, packets) = (lines.collect::<Vec<_>>().join("\n"), PLAIN.packets(false));
    let mut lossy = packets.clone();
    lossy.remove(6);
    for (packets, log, phrase) in [
        (
            &packets[..],
            log.as_str(),
            "no CLIENT_AUTH_HANDSHAKE_TRAFFIC_SECRET",
        ),
        (&packets, "", "no line for this connection"),
        (&packets[..4], &PLAIN.key_log, "ends before"),
    ] {
        let report = explain_files(&pcap(RAW, packets), log.as_bytes()).unwrap();
        assert_outcome(&report, Outcome::Incomplete, phrase);
    }
    let report = explain_files(&pcap(RAW, &lossy), PLAIN.key_log.as_bytes()).unwrap();
    assert_outcome(
        &report,
        Outcome::Incomplete,
        "lacks some of the server's bytes",
    );
}

#[test]
fn every_container_link_and_packet_order_reads_the_same() {
    let (packets, expected) = (PLAIN.packets(false), listing(&PLAIN.explain()));
    let mut shuffled = packets.clone();
    shuffled.swap(2, 3);
    shuffled.insert(8, packets[5].clone());
    shuffled.insert(1, packets[0].clone());
    let mut files = vec![
        pcap(RAW, &PLAIN.packets(true)),
        pcap(RAW, &shuffled),
        pcap(RAW, &packets[2..]),
    ];
    files.extend(
        LINKS
            .iter()
            .flat_map(|link| [pcap(*link, &packets), pcapng(*link, &packets)]),
    );
    let log = format!("\u{feff}# keys\nRSA 00 00\n{}", PLAIN.key_log).replace('\n', "\r\n");
    for file in files {
        let report = explain_files(&file, log.as_bytes()).unwrap();
        assert_outcome(&report, Outcome::Conforms, "");
        assert_eq!(listing(&report), expected);
    }
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let (file, log) = (pcap(RAW, &PLAIN.packets(false)), PLAIN.key_log.as_bytes());
    for (capture, log, cause) in [
        (log, log, "capture.pcap: not a pcap"),
        (&[], log, "capture.pcap: not a pcap"),
        (&file[..], &file[..], "keys.log: not a key log"),
        (&file[..30], log, "cut or damaged after packet 0"),
        (
            &pcap((147, &[]), &PLAIN.packets(false)),
            log,
            "link type 147",
        ),
    ] {
        let error = explain_files(capture, log).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(
        explain_files(&file[..file.len() - 1], log)
            .unwrap()
            .fault()
            .is_some()
    );
}

#[test]
fn no_changed_byte_causes_a_panic() {
    let mut recording = record(Variant::PdkMutual, with_early_data);
    recording.records.truncate(10);
    let packets = recording.packets(false);
    for mut file in [pcap(RAW, &packets), pcapng(RAW, &packets)] {
        let mut passes = 0;
        for at in (0..500).chain((500..file.len()).step_by(97)) {
            file[at] ^= 0xff;
            let report = explain_files(&file, recording.key_log.as_bytes());
            passes +=
                usize::from(report.is_ok_and(|it| it.connections[0].outcome != Outcome::Departs));
            file[at] ^= 0xff;
        }
        assert!(passes > 0);
    }
}
