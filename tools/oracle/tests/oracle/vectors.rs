use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use kemtls_oracle::profile::{self, standard};
use kemtls_oracle::spec::codec::messages::{decode, encode};
use kemtls_oracle::spec::message::Message;
use kemtls_oracle::spec::profile::Hash;
use kemtls_oracle::vectors::{Coverage, File, Report, Set, check_text, generate};
use kemtls_oracle::{Bytes, symmetric};
use serde_json::{Value, json};

static ALL: LazyLock<Vec<File>> = LazyLock::new(|| generate(&standard(), Set::All).unwrap());

fn text(name: &str) -> &'static str {
    &ALL.iter().find(|file| file.name == name).unwrap().contents
}

fn document(id: &str) -> Value {
    serde_json::from_str(text(&format!("{id}.json"))).unwrap()
}

fn check(document: &Value, coverage: Coverage) -> Report {
    check_text(&document.to_string(), &standard(), coverage).unwrap()
}

fn flip_last_digit(value: &mut Value) {
    let mut bytes = hex::decode(value.as_str().unwrap()).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    *value = hex::encode(bytes).into();
}

#[test]
fn the_committed_vectors_are_current() {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../vectors");
    for file in generate(&standard(), Set::Basic)
        .unwrap()
        .iter()
        .filter(|file| file.name.ends_with(".json"))
    {
        let committed = fs::read_to_string(directory.join(&file.name))
            .unwrap()
            .replace("\r\n", "\n");
        assert!(
            committed == file.contents,
            "vectors/{} is stale: run `kemtls vectors generate vectors --basic --force`",
            file.name
        );
    }
}

#[test]
fn every_generated_file_passes_and_has_its_own_name() {
    assert_eq!(
        ALL.iter()
            .map(|file| &file.name)
            .collect::<BTreeSet<_>>()
            .len(),
        61
    );
    for file in ALL.iter().filter(|file| file.name.ends_with(".json")) {
        let report = check_text(&file.contents, &standard(), Coverage::Complete).unwrap();
        assert!(
            report.passed() && report.right > 50,
            "{}: {}",
            file.name,
            report.detail
        );
    }
}

#[test]
fn each_branch_is_really_taken() {
    for (id, present, absent) in [
        ("kemtls", "c ahs traffic", "SSc"),
        ("kemtls-mutual", "SSc", "early Certificate"),
        ("pdk", "stored key ciphertext", "server Certificate"),
        ("pdk-mutual", "SSc", "client Certificate"),
        ("kemtls.retry-cookie", "message_hash", "SSc"),
        ("kemtls.key-update", "s ap traffic 1", "SSc"),
        (
            "kemtls.no-compatibility",
            "Main",
            "client ChangeCipherSpec record",
        ),
        (
            "kemtls-mutual.empty-certificate",
            "client Certificate",
            "SSc",
        ),
        ("pdk.early-data", "EndOfEarlyData", "SSc"),
        (
            "pdk.early-data-declined",
            "early data record",
            "EndOfEarlyData",
        ),
        ("pdk.fallback", "offered SSs", "SSc"),
        ("pdk.retry", "second ClientHello", "server Certificate"),
        ("pdk-mutual.early-auth-declined", "early Certificate", "SSc"),
        (
            "pdk-mutual.other-suite",
            "client Certificate",
            "EndOfEarlyData",
        ),
        ("pdk-mutual.retry", "client Certificate", "EndOfEarlyData"),
    ] {
        let values = &document(id)["values"];
        assert!(
            values[present].is_string() && values[absent].is_null(),
            "{id}"
        );
    }
}

#[test]
fn every_wrong_value_is_named_with_a_derivation() {
    let original = document("pdk-mutual.early-data");
    for name in original["values"].as_object().unwrap().keys() {
        let mut edited = original.clone();
        flip_last_digit(&mut edited["values"][name]);
        let report = check(&edited, Coverage::Complete);
        assert!(!report.passed());
        let wrong = report.first_wrong.unwrap();
        assert_eq!(
            (&wrong.name, wrong.offset),
            (name, wrong.found.len() / 2 - 1)
        );
        assert!(
            !wrong.derivation.is_empty()
                && wrong
                    .derived_from
                    .iter()
                    .all(|source| !source.name.is_empty()),
            "{name}"
        );
    }
}

#[test]
fn the_first_wrong_value_is_the_earliest_derived() {
    let mut edited = document("kemtls");
    flip_last_digit(&mut edited["inputs"]["client"]["randomness"]["auth_coins"]);
    let wrong = check(&edited, Coverage::Complete).first_wrong.unwrap();
    let sources: Vec<_> = wrong
        .derived_from
        .iter()
        .map(|source| source.name.as_str())
        .collect();
    assert_eq!(wrong.name, "SSs ciphertext");
    assert_eq!(
        sources,
        ["server Certificate", "inputs.client.randomness.auth_coins"]
    );
}

/// Recomputes the main chain of the key schedule with nothing but HMAC and a hash.
#[test]
fn the_values_follow_the_tables_of_the_profile() {
    let mac = |key: &[u8], data: &[u8]| symmetric::hmac(Hash::Sha256, key, data);
    let expand = |secret: &[u8], label: &str, context: &[u8]| {
        let head = [0, 32, 6 + label.len() as u8];
        mac(
            secret,
            &[
                &head,
                &b"tls13 "[..],
                label.as_bytes(),
                &[context.len() as u8],
                context,
                &[1],
            ]
            .concat(),
        )
    };
    let next = |secret: &[u8], input: &[u8]| {
        mac(
            &expand(secret, "derived", &symmetric::digest(Hash::Sha256, &[])),
            input,
        )
    };
    let full = "ClientHello,ServerHello,EncryptedExtensions,CertificateRequest,server Certificate,client KEMEncapsulation,\
                client Certificate,server KEMEncapsulation,client Finished,server Finished";
    let pdk = "ClientHello,early Certificate,ServerHello,EncryptedExtensions,server KEMEncapsulation,server Finished,\
               EndOfEarlyData,client Finished";
    for (id, order) in [("kemtls-mutual", full), ("pdk-mutual.early-data", pdk)] {
        let (document, order): (_, Vec<_>) = (document(id), order.split(',').collect());
        let value = |name: &str| {
            Bytes::from(hex::decode(document["values"][name].as_str().unwrap()).unwrap())
        };
        let hash = |count| {
            symmetric::digest(
                Hash::Sha256,
                &order[..count]
                    .iter()
                    .map(|name| value(name))
                    .collect::<Vec<_>>(),
            )
        };
        let place = |name: &str| order.iter().position(|message| *message == name).unwrap();
        let derives = |secret: &[u8], label, last| {
            assert_eq!(
                expand(secret, label, &hash(place(last) + 1)),
                value(label),
                "{id}: {label}"
            )
        };

        let is_full = id == "kemtls-mutual";
        let early = mac(
            &[0; 32],
            &if is_full {
                Bytes::zeros(32)
            } else {
                value("SSs")
            },
        );
        let mut secret = next(&early, &value("SSe"));
        derives(&secret, "c hs traffic", "ServerHello");
        derives(&secret, "s hs traffic", "ServerHello");
        if is_full {
            secret = next(&secret, &value("SSs"));
            derives(&secret, "c ahs traffic", "client KEMEncapsulation");
            derives(&secret, "s ahs traffic", "client KEMEncapsulation");
        } else {
            for label in ["c e hs traffic", "c e traffic", "e exp master"] {
                derives(&early, label, "ClientHello");
            }
        }
        let main = next(&secret, &value("SSc"));
        derives(&main, "c ap traffic", "client Finished");
        derives(&main, "s ap traffic", "server Finished");
        derives(&main, "exp master", "server Finished");
        derives(&main, "res master", order[order.len() - 1]);
        for role in ["client", "server"] {
            let (key, name) = (
                expand(&main, &format!("tls13 {role} finished"), &[]),
                format!("{role} Finished"),
            );
            assert_eq!(*mac(&key, &hash(place(&name))), value(&name)[4..]);
        }
    }
}

#[test]
fn hex_reads_the_same_in_upper_case_with_spaces() {
    let mut edited = document("pdk");
    for value in edited["values"].as_object_mut().unwrap().values_mut() {
        let bytes = hex::decode(value.as_str().unwrap()).unwrap();
        *value = bytes
            .iter()
            .map(|byte| format!("{byte:02X} "))
            .collect::<String>()
            .into();
    }
    assert!(check(&edited, Coverage::Complete).passed());
}

#[test]
fn missing_and_unknown_values_never_pass_unnoticed() {
    let mut edited = document("pdk");
    edited["values"]["Main"] = Value::Null;
    assert!(!check(&edited, Coverage::Complete).passed());
    let report = check(&edited, Coverage::Partial);
    assert!(report.passed() && report.missing == ["Main"]);
    edited["values"]["Mian"] = "00".into();
    assert!(
        check(&edited, Coverage::Partial)
            .detail
            .contains("no value called \"Mian\"")
    );
    edited["values"] = json!({});
    assert!(!check(&edited, Coverage::Partial).passed());
}

#[test]
fn inputs_that_fail_the_handshake_do_not_pass() {
    let mut edited = document("kemtls");
    edited["inputs"]["time"] = 0.into();
    let report = check(&edited, Coverage::Partial);
    assert!(
        !report.passed() && report.detail.contains("certificate_expired"),
        "{}",
        report.detail
    );
}

#[test]
fn malformed_files_are_refused_with_their_cause() {
    for (old, new, cause) in [
        ("\"version\": 1", "\"version\": 2", "version 2"),
        ("\"Main\":", "\"SSe\":", "occurs twice"),
        ("\"Main\": \"", "\"Main\": \"g", "hexadecimal"),
        ("\"MLKEM512\"", "\"P-256\"", "not one of"),
        ("\"stored_key\":", "\"stored\":", "unknown field"),
        (
            "\"key_share_seed\":",
            "\"retry_key_share_seed\":",
            "needs 96 bytes of inputs.client.randomness.key_share_seed",
        ),
        (
            "\"private_key\": \"",
            "\"private_key\": \"00",
            "not the seed",
        ),
        ("\"length\": 32", "\"length\": 65535", "exporter"),
    ] {
        let error = check_text(
            &text("pdk.json").replace(old, new),
            &standard(),
            Coverage::Complete,
        )
        .unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn each_choice_in_a_profile_shows_first_where_it_acts() {
    for (choice, first) in [
        (
            "code_points.kem_encapsulation = 48",
            "server KEMEncapsulation",
        ),
        ("code_points.early_auth = 0xff77", "ClientHello"),
        (
            "finished_labels.server = 'c finished'",
            "server finished key",
        ),
        ("encapsulation.secret = 'plain'", "SSs"),
        ("encapsulation.kdf = 'HKDF-SHA512'", "SSs suite_id"),
        ("acknowledgement.stored_auth_key = ''", "ServerHello"),
        ("acknowledgement.early_data = 'ServerHello'", "ServerHello"),
    ] {
        let profile = profile::parse(&format!("version = 1\n{choice}")).unwrap();
        let report = check_text(
            text("pdk-mutual.early-data.json"),
            &profile,
            Coverage::Complete,
        )
        .unwrap();
        assert_eq!(report.first_wrong.unwrap().name, first, "{choice}");
        assert!(report.detail.contains("--profile"));
    }
}

#[test]
fn the_appendix_fits_an_internet_draft_and_has_every_value() {
    let appendix = text("appendix.txt");
    assert!(
        appendix
            .lines()
            .all(|line| line.len() <= 72 && line.is_ascii())
    );
    let digits = appendix.replace([' ', '\n'], "");
    for (name, value) in document("pdk.retry")["values"].as_object().unwrap() {
        assert!(digits.contains(value.as_str().unwrap()), "{name}");
    }
}

const HPKE_STEPS: [&str; 6] = [
    "suite_id",
    "psk_id_hash",
    "info_hash",
    "key_schedule_context",
    "HPKE secret",
    "exporter_secret",
];

#[test]
fn the_steps_of_hpke_lead_from_the_kem_to_the_secret() {
    let file = document("kemtls-mutual");
    for (secret, context) in [
        ("SSs", "server authentication"),
        ("SSc", "client authentication"),
    ] {
        let step = |name| {
            hex::decode(file["values"][format!("{secret} {name}")].as_str().unwrap()).unwrap()
        };
        assert_eq!(step("suite_id"), b"HPKE\x00\x41\x00\x01\xff\xff");
        let head = [b"HPKE-v1", &step("suite_id")[..]].concat();
        let mac = |key: &[u8], parts: &[&[u8]]| {
            symmetric::hmac(Hash::Sha256, key, &parts.concat()).to_vec()
        };
        assert_eq!(step("psk_id_hash"), mac(&[], &[&head, b"psk_id_hash"]));
        assert_eq!(
            step("info_hash"),
            mac(&[], &[&head, b"info_hashtls13 auth-kem"])
        );
        let whole = [vec![0], step("psk_id_hash"), step("info_hash")].concat();
        assert_eq!(step("key_schedule_context"), whole);
        assert_eq!(
            step("HPKE secret"),
            mac(&step("KEM secret"), &[&head, b"secret"])
        );
        let expand = |key, info: &[u8]| mac(&step(key), &[&[0, 32], &head, info, &[1]]);
        assert_eq!(
            step("exporter_secret"),
            expand("HPKE secret", &[b"exp", &whole[..]].concat())
        );
        let exported = expand("exporter_secret", &[b"sec", context.as_bytes()].concat());
        assert_eq!(file["values"][secret], hex::encode(exported));
    }
}

#[test]
fn a_file_without_the_steps_of_hpke_is_complete() {
    let mut file = document("pdk-mutual");
    let values = file["values"].as_object_mut().unwrap();
    let before = values.len();
    values.retain(|name, _| !HPKE_STEPS.iter().any(|step| name.ends_with(step)));
    assert_eq!(before - values.len(), 12);
    let report = check(&file, Coverage::Complete);
    assert!(
        report.passed() && report.missing.is_empty(),
        "{}",
        report.detail
    );
}

fn without_coins(mut file: Value) -> Value {
    for role in ["client", "server"] {
        let randomness = file["inputs"][role]["randomness"].as_object_mut().unwrap();
        randomness.retain(|name, _| !name.ends_with("_coins"));
    }
    file
}

#[test]
fn ciphertexts_can_stand_in_for_their_coins() {
    for file in ALL.iter().filter(|file| file.name.ends_with(".json")) {
        let report = check(
            &without_coins(serde_json::from_str(&file.contents).unwrap()),
            Coverage::Complete,
        );
        assert!(
            report.passed() && report.detail.contains("taken as given"),
            "{}: {}",
            file.name,
            report.detail
        );
    }

    let mut changed = without_coins(document("kemtls-mutual"));
    flip_last_digit(&mut changed["values"]["SSc ciphertext"]);
    let wrong = check(&changed, Coverage::Complete).first_wrong.unwrap();
    assert_eq!(wrong.name, "server KEMEncapsulation");
    changed["values"]["SSs ciphertext"] = "00".into();
    assert!(
        check(&changed, Coverage::Complete)
            .detail
            .contains("does not decapsulate")
    );

    let mut alone = without_coins(document("kemtls"));
    let values = alone["values"].as_object_mut().unwrap();
    values.retain(|name, _| ["server key share", "SSs ciphertext"].contains(&name.as_str()));
    assert!(!check(&alone, Coverage::Partial).passed());
    alone["values"]["SSs ciphertext"] = Value::Null;
    let error = check_text(&alone.to_string(), &standard(), Coverage::Partial).unwrap_err();
    assert!(
        error.to_string().contains("in its place the value"),
        "{error}"
    );
}

#[test]
fn a_secret_that_is_taken_as_given_is_not_counted_as_compared() {
    let mut file = without_coins(document("pdk.fallback"));
    let given = [
        "stored key ciphertext",
        "offered SSs KEM secret",
        "server key share",
        "SSs ciphertext",
    ];
    let values = file["values"].as_object_mut().unwrap();
    values.retain(|name, _| given.contains(&name.as_str()));
    flip_last_digit(&mut values["offered SSs KEM secret"]);
    let report = check(&file, Coverage::Partial);
    assert!(!report.passed() && report.right == 0, "{}", report.detail);
}

#[test]
fn a_hello_that_differs_is_reported_by_field() {
    let mut file = document("kemtls");
    let encoded = hex::decode(file["values"]["ClientHello"].as_str().unwrap()).unwrap();
    let Some(Message::ClientHello(mut hello)) = decode(&standard(), &encoded.into()) else {
        panic!("it is a ClientHello");
    };
    hello.session_id = Bytes::empty();
    hello.suites.0.push(0x1304);
    hello.extensions.0.remove(0);
    hello.extensions.0.swap(0, 1);
    let changed = encode(&standard(), &Message::ClientHello(hello)).unwrap();
    file["values"]["ClientHello"] = hex::encode(changed).into();
    let wrong = check(&file, Coverage::Complete).first_wrong.unwrap();
    assert_eq!(
        wrong.fields.iter().map(|it| &it.name).collect::<Vec<_>>(),
        [
            "ClientHello.legacy_session_id",
            "ClientHello.cipher_suites",
            "ClientHello.extensions.server_name",
            "ClientHello.extensions, the order of their types",
        ]
    );
    let text = wrong.to_string();
    assert!(
        text.contains("server_name is missing") && !text.contains("at byte"),
        "{text}"
    );
}
