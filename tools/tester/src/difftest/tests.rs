//! The tester's own tests: it passes a right implementation, and catches every planted fault.

use std::collections::BTreeMap;

use kemtls_independent::Fault;
use kemtls_oracle::names::{GROUPS, KEMS, SUITES};
use kemtls_oracle::spec::profile::{AuthSecret, Hash, HpkeSuite};
use kemtls_oracle::{Bytes, Profile, profile};

use crate::difftest::adapter::Builtin;
use crate::difftest::case::Case;
use crate::difftest::check::{Check, Outcome};
use crate::difftest::compare::SECRETS;
use crate::difftest::conversation::Logs;
use crate::difftest::{Replay, Report, Tester};
use crate::implementation::Implementation;
use crate::role::Role;

fn only(implementation: Implementation, fixed_randomness: bool) -> Tester {
    let subject = Builtin::new(implementation, fixed_randomness);
    Tester::of([(implementation.name(), subject)])
}

fn faulty(fault: Fault, fixed_randomness: bool) -> Tester {
    only(Implementation::Independent(Some(fault)), fixed_randomness)
}

#[track_caller]
fn assert_passed(report: &Report) {
    let found: Vec<_> = report
        .disagreements
        .iter()
        .map(ToString::to_string)
        .collect();
    assert!(report.passed(), "{}", found.join("\n"));
}

#[test]
fn both_implementations_agree_on_every_variant_branch_algorithm_and_secret() {
    let report = Tester::builtin().run(600, 0);
    assert_passed(&report);
    assert_eq!(report.cases, 600);
    for subject in ["library", "independent"] {
        let fields = report.subjects[subject].keys();
        assert!(fields.eq(report.compared.keys()), "{subject}");
    }

    let mut wanted = Vec::new();
    let mut want = |kind: &str, names: &[&str]| {
        wanted.extend(names.iter().map(|name| format!("{kind} {name}")))
    };
    want("variant", &["kemtls", "kemtls-mutual", "pdk", "pdk-mutual"]);
    want("group", &GROUPS.map(|row| row.1));
    want("suite", &SUITES.map(|row| row.1));
    want("server key", &KEMS.map(|row| row.1));
    want("client key", &KEMS.map(|row| row.1));
    want(
        "branch",
        &[
            "retry",
            "retry with a cookie",
            "retry with a stored key",
            "fallback",
            "ALPN",
        ],
    );
    want(
        "branch",
        &[
            "0-RTT accepted",
            "0-RTT declined",
            "early Certificate declined",
            "empty Certificate",
        ],
    );
    want(
        "flight",
        &[
            "honest",
            "mutated plaintext",
            "mutated record",
            "reordered",
            "truncated",
        ],
    );
    want(
        "state server",
        &[
            "WaitEarlyCertificate",
            "WaitEndOfEarlyData",
            "WaitSecondClientHello",
        ],
    );
    want(
        "alert",
        &[
            "bad_record_mac",
            "decode_error",
            "decrypt_error",
            "illegal_parameter",
            "unexpected_message",
        ],
    );
    want("secret", &SECRETS);
    wanted.retain(|tag| !report.coverage.contains_key(tag) && !report.compared.contains_key(tag));
    assert!(wanted.is_empty(), "never reached: {wanted:?}");
    assert_eq!(
        report.checks.len(),
        4,
        "both kinds of check run in both roles"
    );
}

#[test]
fn they_agree_under_other_profiles() {
    let unusual = Profile {
        kem_encapsulation_type: 99,
        stored_auth_key: 0x1234,
        early_auth: 0x1235,
        mlkem768: 0xfe99,
        stored_key_acknowledgement: Bytes::empty(),
        auth_secret: AuthSecret::Hpke(HpkeSuite {
            kdf: Hash::Sha512,
            aead: 1,
            info: "other".into(),
            export_length: 48,
        }),
        early_data_in_server_hello: true,
        ..profile::standard()
    };
    let plain = Profile {
        auth_secret: AuthSecret::Plain,
        ..profile::named("rustls-authkem").unwrap()
    };
    for (profile, cases) in [(unusual, 100), (plain, 30)] {
        assert_passed(
            &Tester::builtin()
                .with_profile(profile)
                .unwrap()
                .run(cases, 1),
        );
    }
}

#[test]
fn zero_cases_do_not_pass() {
    assert!(!Tester::builtin().run(0, 0).passed());
}

#[test]
fn a_wrong_label_is_named_shrunk_and_replayed() {
    let report = faulty(Fault::WrongLabel, true).run(5, 7);
    let found = &report.disagreements[0];
    assert_eq!(
        (found.seed, found.field.as_str()),
        (7, "secret c ap traffic")
    );
    assert_eq!(
        found.replay.case,
        Case::default(),
        "the plainest handshake shows it"
    );

    let again = faulty(Fault::WrongLabel, true)
        .replay(&found.replay)
        .unwrap();
    assert_eq!(again.disagreements[0].field, found.field);
    assert_passed(&Tester::builtin().replay(&found.replay).unwrap());
}

#[test]
fn a_difference_inside_a_message_is_named_by_its_field() {
    let mut tester = faulty(Fault::ReusedEphemeral, true);
    let mut report = Report::new(0);
    tester.run_case(
        &mut report,
        0,
        &Case::default(),
        &[Check::SameRandomness(Role::Client)],
        false,
    );
    assert_eq!(
        report.disagreements[0].field,
        "ClientHello.extensions.key_share.key_exchange"
    );
}

/// Returns the faults that survive the first `cases` cases. The specification runs once per case.
fn survivors(
    faults: &[Fault],
    check: fn(Role) -> Check,
    fixed_randomness: bool,
    cases: u64,
) -> Vec<&'static str> {
    let mut alive: Vec<_> = faults
        .iter()
        .map(|&fault| (fault.name(), faulty(fault, fixed_randomness)))
        .collect();
    let mut sound = only(Implementation::Independent(None), fixed_randomness);
    for number in 0..cases {
        let case = Case::numbered(0, number);
        let logs = Logs::of_specification(&profile::standard(), &case);
        let disagrees = |tester: &mut Tester| {
            let outcome = |role| tester.check(0, &mut BTreeMap::new(), check(role), &case, &logs);
            Role::BOTH
                .into_iter()
                .map(outcome)
                .any(|outcome| matches!(outcome, Outcome::Disagreed(_)))
        };
        let before = alive.len();
        alive.retain_mut(|(_, tester)| !disagrees(tester));
        assert!(
            alive.len() == before || !disagrees(&mut sound),
            "case {number} fails without a fault"
        );
        if alive.is_empty() {
            break;
        }
    }
    alive.into_iter().map(|(name, _)| name).collect()
}

#[test]
fn every_planted_fault_is_caught() {
    assert!(Fault::ALL.len() >= 25);
    assert_eq!(
        survivors(Fault::ALL, Check::SameRandomness, true, 3000),
        [""; 0]
    );
}

#[test]
fn faults_are_caught_without_setting_the_randomness() {
    let faults = [
        Fault::NoSss,
        Fault::WrongExporterLabel,
        Fault::ReusedNonce,
        Fault::IgnoreUnexpectedMessage,
    ];
    assert_eq!(
        survivors(&faults, Check::AgainstSpecification, false, 300),
        [""; 0]
    );
}

#[test]
fn any_bytes_are_a_case_for_the_fuzzer() {
    for bytes in [&[][..], &[0xff; 300], &[0x5a; 40]] {
        assert!(Case::from_bytes(bytes).check().is_ok());
        crate::difftest::fuzz(bytes).unwrap();
    }
}

#[test]
fn cases_stay_within_the_capabilities_of_either_role() {
    for (features, variant) in [
        ("[]", "kemtls"),
        (r#"["pdk", "mutual", "retry"]"#, "pdk-mutual"),
    ] {
        let stated = format!(
            r#"{{"suites": [4867], "groups": [513, 9], "kems": ["ML-KEM-512"], "features": {features}}}"#
        );
        let mut subject = Builtin::new(Implementation::Library, true);
        subject.greeting.capabilities = serde_json::from_str(&stated).unwrap();
        let report = Tester::of([("library", subject)]).run(200, 0);
        assert_passed(&report);
        assert!(report.cases > 180 && report.coverage[&format!("variant {variant}")] > 5);
        let reached = |kind: &str| {
            report
                .coverage
                .keys()
                .filter(|it| it.starts_with(kind))
                .count()
        };
        assert_eq!([reached("suite "), reached("group ")], [1, 1]);
        assert_eq!(reached("variant ") == 1, features == "[]");
    }
}

#[test]
fn the_implementation_that_disagrees_is_named() {
    let pair = [
        Implementation::Library,
        Implementation::Independent(Some(Fault::WrongLabel)),
    ];
    for order in [pair, [pair[1], pair[0]]] {
        let report = Tester::of(order.map(|it| (it.name(), Builtin::new(it, true)))).run(5, 7);
        let named: Vec<_> = report.disagreements.iter().map(|it| it.subject).collect();
        assert_eq!(named, ["independent"; 3]);
        assert!(report.disagreements[0].to_string().contains("independent"));
    }
}

#[test]
fn the_replay_filter_alone_decides_whether_early_data_is_taken() {
    for replayed in [false, true] {
        let mut case = Case::default();
        (case.client.stored_key, case.client.early_data) = (Some(case.server.credential), true);
        (case.server.max_early_data, case.server.replayed) = (100, replayed);
        let mut report = Report::new(0);
        let checks = Role::BOTH.map(Check::SameRandomness);
        Tester::builtin().run_case(&mut report, 0, &case, &checks, false);
        assert_passed(&report);
        let outcome = if replayed { "declined" } else { "accepted" };
        assert_eq!(report.coverage[&format!("branch 0-RTT {outcome}")], 1);
    }
}

#[test]
fn a_saved_case_of_version_1_opens_and_runs() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/case-v1.json");
    let replay = Replay::load(path.as_ref()).unwrap();
    let report = Tester::builtin().replay(&replay).unwrap();
    assert_passed(&report);
    assert_eq!(report.coverage["flight mutated plaintext"], 1);
}
