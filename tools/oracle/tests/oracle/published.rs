//! The values of RFC 8448, of HPKE and of NIST's ML-KEM tests.

use std::fs;
use std::path::Path;

use kemtls_oracle::spec::codec::messages::{decode, encode};
use kemtls_oracle::spec::crypto::Crypto;
use kemtls_oracle::spec::key_schedule::{Label, label_text, traffic_keys};
use kemtls_oracle::spec::profile::{Hash, HpkeSuite, Kem, X25519};
use kemtls_oracle::spec::{kdf, key_schedule};
use kemtls_oracle::*;
use serde_json::Value;

use crate::public_data;

fn load(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn bytes(value: &Value) -> Bytes {
    hex::decode(value.as_str().unwrap()).unwrap().into()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn kem_where(test: impl Fn(Kem, &str) -> bool) -> Kem {
    names::KEMS
        .into_iter()
        .find(|&(kem, name)| test(kem, name))
        .unwrap()
        .0
}

#[test]
#[ignore = "needs public test data"]
fn public_data_rfc_8448_steps() {
    let folder = public_data("vectors/rfc8448");
    let (real, profile, mut checked) = (Real::default(), profile::standard(), 0);
    for entry in fs::read_dir(folder).unwrap() {
        let document = load(&entry.unwrap().path());
        for step in document["steps"].as_array().into_iter().flatten() {
            let (action, values) = (step["action"].as_str().unwrap(), &step["values"]);
            let (has, get) = (
                |name: &str| values[name].is_string(),
                |name: &str| bytes(&values[name]),
            );
            if has("IKM") {
                assert_eq!(
                    real.extract(&Hash::Sha256, &get("salt"), &get("IKM")),
                    get("secret")
                );
            } else if has("key expanded") {
                assert_eq!(
                    traffic_keys(&real, 0x1301, &get("PRK")),
                    (get("key expanded"), get("iv expanded"))
                );
            } else if let (true, Some((_, label))) =
                (has("expanded"), action.split_once("\"tls13 "))
            {
                let label = label.trim_end_matches('"').into();
                assert_eq!(kdf::hkdf_label(&label, &get("hash"), 32), Some(get("info")));
                assert_eq!(
                    real.expand_label(&Hash::Sha256, &get("PRK"), &label, &get("hash"), 32),
                    get("expanded")
                );
            } else if action.contains("x25519") {
                assert_eq!(
                    kem::generate_share(X25519, &get("private key"))
                        .unwrap()
                        .public_key,
                    get("public key")
                );
            } else if let Some(name) = [
                "ServerHello",
                "EncryptedExtensions",
                "CertificateRequest",
                "Certificate",
                "NewSessionTicket",
            ]
            .into_iter()
            .find(|name| has(name))
            {
                assert_eq!(
                    encode(&profile, &decode(&profile, &get(name)).unwrap()),
                    Some(get(name))
                );
            } else {
                continue;
            }
            checked += 1;
        }
    }
    assert!(checked > 120, "{checked}");
}

#[test]
#[ignore = "needs public test data"]
fn public_data_rfc_8448_simple_handshake_from_its_private_keys() {
    let folder = public_data("vectors/rfc8448");
    let document = load(&folder.join("section3-simple-1rtt.json"));
    let all = |name: &str| -> Vec<Bytes> {
        items(&document["steps"])
            .iter()
            .map(|step| &step["values"][name])
            .filter(|value| value.is_string())
            .map(bytes)
            .collect()
    };
    let (real, suite) = (Real::default(), 0x1301);
    let ss_e =
        kem::decapsulate_share(X25519, &all("private key")[0], &all("public key")[1]).unwrap();
    let early = key_schedule::early_secret(&real, suite, &key_schedule::zero(&real, suite));
    let handshake = key_schedule::next_secret(&real, suite, &early, &ss_e);
    let main =
        key_schedule::next_secret(&real, suite, &handshake, &key_schedule::zero(&real, suite));
    assert_eq!(all("secret"), [early, handshake.clone(), main.clone()]);

    let (payloads, records) = (all("payload"), all("complete record"));
    // The secret, its label, how many flights it covers, then the record, its sequence number and type.
    for (secret, label, flights, index, sequence, content_type) in [
        (&handshake, Label::ServerHandshakeTraffic, 2, 2, 0, 22),
        (&handshake, Label::ClientHandshakeTraffic, 2, 3, 0, 22),
        (&main, Label::ClientApplicationTraffic, 3, 5, 0, 23),
        (&main, Label::ServerApplicationTraffic, 3, 8, 2, 21),
    ] {
        let secret = key_schedule::derive_secret(
            &real,
            suite,
            secret,
            &label,
            &symmetric::digest(spec::profile::hash_of(suite), &payloads[..flights]),
        );
        let key = TrafficKey {
            epoch: Epoch::Handshake,
            suite,
            secret,
        };
        assert_eq!(
            record::seal(&key, sequence, content_type, &payloads[index], 0),
            *records[index],
            "{:?}",
            label_text(&label)
        );
        assert_eq!(
            record::open(&key, sequence, &records[index]),
            Some((content_type, payloads[index].to_vec()))
        );
    }
}

#[test]
#[ignore = "needs public test data"]
fn public_data_hpke_exports() {
    let folder = public_data("vectors/hpke");
    let files =
        ["rfc9180-x25519-base.json", "hpke-pq-base.json"].map(|name| load(&folder.join(name)));
    let cases: Vec<_> = files.iter().flat_map(items).collect();
    assert_eq!(cases.len(), 7);
    for case in cases {
        let number = |value: &Value| value.as_u64().unwrap() as u16;
        let kem = kem_where(|kem, _| kdf::hpke_kem_id(&kem) == number(&case["kem_id"]));
        let (private_key, public_key) = (bytes(&case["skRm"]), bytes(&case["pkRm"]));
        let coins = bytes(case.get("skEm").unwrap_or(&case["ikmE"]));
        assert_eq!(kem::public_key(kem, &private_key).unwrap(), public_key);
        let sent = kem::encapsulate(kem, &public_key, &coins).unwrap();
        assert_eq!(
            (&sent.ciphertext, &sent.secret),
            (&bytes(&case["enc"]), &bytes(&case["shared_secret"]))
        );
        assert_eq!(
            kem::decapsulate(kem, &private_key, &sent.ciphertext).unwrap(),
            sent.secret
        );
        for export in items(&case["exports"]) {
            let suite = HpkeSuite {
                kdf: if case["kdf_id"] == 1 {
                    Hash::Sha256
                } else {
                    Hash::Sha384
                },
                aead: number(&case["aead_id"]),
                info: bytes(&case["info"]),
                export_length: number(&export["L"]),
            };
            let exported = Real::default().hpke_export(
                &suite,
                &kem,
                &sent.secret,
                &bytes(&export["exporter_context"]),
            );
            assert_eq!(exported, bytes(&export["exported_value"]));
        }
    }
}

#[test]
#[ignore = "needs public test data"]
fn public_data_ml_kem_known_answers_and_key_checks() {
    let folder = public_data("vectors/ml-kem");
    let key_is_valid =
        |kem, test: &Value| kem::encapsulate(kem, &bytes(&test["ek"]), &[0; 32]).is_some();
    let files = ["acvp-keygen.json", "acvp-encapdecap.json"].map(|name| load(&folder.join(name)));
    let mut checked = 0;
    for group in files.iter().flat_map(|file| items(&file["testGroups"])) {
        let kem = kem_where(|_, name| group["parameterSet"] == name);
        for test in items(&group["tests"]) {
            let get = |name: &str| bytes(&test[name]);
            match group["function"].as_str() {
                None => {
                    let seed = get("d").concat(&get("z"));
                    assert_eq!(
                        (kem::public_key(kem, &seed), kem::expand_seed(kem, &seed)),
                        (Some(get("ek")), Some(get("dk")))
                    );
                }
                Some("encapsulation") => {
                    let sent = kem::encapsulate(kem, &get("ek"), &get("m")).unwrap();
                    assert_eq!((sent.ciphertext, sent.secret), (get("c"), get("k")));
                }
                Some("decapsulation") => {
                    assert_eq!(kem::decapsulate(kem, &get("dk"), &get("c")), Some(get("k")))
                }
                Some("decapsulationKeyCheck") => assert_eq!(
                    kem::public_key(kem, &get("dk")).is_some(),
                    test["testPassed"]
                ),
                Some(_) => assert_eq!(key_is_valid(kem, test), test["testPassed"]),
            }
            checked += 1;
        }
    }
    for test in items(&load(&folder.join("derived-modulus-check.json"))) {
        assert_eq!(
            key_is_valid(kem_where(|_, name| test["parameterSet"] == name), test),
            test["testPassed"]
        );
        checked += 1;
    }
    assert_eq!(checked, 54);
}
