//! NIST's ACVP cases for FIPS 203.

use std::path::PathBuf;
use std::{env, fs};

use kemtls_oqs::Kem;
use serde_json::Value;

fn load(name: &str) -> Value {
    let beside = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared");
    let folder = PathBuf::from(env::var_os("KEMTLS_TEST_DATA").unwrap_or(beside.into()));
    let path = folder.join("vectors/ml-kem").join(name);
    let text = fs::read(&path)
        .unwrap_or_else(|cause| panic!("{}: {cause}; see docs/testing.md", path.display()));
    serde_json::from_slice(&text).unwrap()
}

fn bytes(case: &Value, field: &str) -> Vec<u8> {
    hex::decode(case[field].as_str().unwrap()).unwrap()
}

fn kem(group: &Value) -> Kem {
    match group["parameterSet"].as_str().unwrap() {
        "ML-KEM-512" => Kem::MlKem512,
        "ML-KEM-768" => Kem::MlKem768,
        "ML-KEM-1024" => Kem::MlKem1024,
        other => panic!("unknown parameter set {other}"),
    }
}

/// Each case with its group.
fn cases(file: &Value) -> Vec<(&Value, &Value)> {
    let groups = file["testGroups"].as_array().unwrap().iter();
    groups
        .flat_map(|group| {
            group["tests"]
                .as_array()
                .unwrap()
                .iter()
                .map(move |case| (group, case))
        })
        .collect()
}

#[test]
#[ignore = "needs public test data"]
fn public_data_key_generation() {
    let file = load("acvp-keygen.json");
    assert!(cases(&file).len() >= 9);
    for (group, case) in cases(&file) {
        let seed = [bytes(case, "d"), bytes(case, "z")]
            .concat()
            .try_into()
            .unwrap();
        let (public_key, secret_key) = kem(group).key_pair_from_seed(&seed).unwrap();
        assert_eq!(public_key, bytes(case, "ek"));
        assert_eq!(secret_key.expose(), bytes(case, "dk"));
    }
}

#[test]
#[ignore = "needs public test data"]
fn public_data_encapsulation_decapsulation_and_key_checks() {
    let file = load("acvp-encapdecap.json");
    assert!(cases(&file).len() >= 36);
    for (group, case) in cases(&file) {
        let (kem, ek, dk) = (kem(group), bytes(case, "ek"), bytes(case, "dk"));
        match group["function"].as_str().unwrap() {
            "encapsulation" => {
                let coins = bytes(case, "m").try_into().unwrap();
                let (ciphertext, secret) = kem.encapsulate_with_coins(&ek, &coins).unwrap();
                assert_eq!(ciphertext, bytes(case, "c"));
                assert_eq!(secret.expose(), bytes(case, "k"));
            }
            "decapsulation" => {
                let secret = kem.decapsulate(&dk, &bytes(case, "c")).unwrap();
                assert_eq!(secret.expose(), bytes(case, "k"));
            }
            "encapsulationKeyCheck" => {
                assert_eq!(kem.check_public_key(&ek).is_ok(), case["testPassed"])
            }
            "decapsulationKeyCheck" => {
                assert_eq!(kem.check_key_pair(&ek, &dk).is_ok(), case["testPassed"])
            }
            other => panic!("unknown function {other}"),
        }
    }
}

#[test]
#[ignore = "needs public test data"]
fn public_data_modulus_check() {
    let file = load("derived-modulus-check.json");
    let cases = file.as_array().unwrap();
    assert!(cases.len() >= 9);
    for case in cases {
        let verdict = kem(case).check_public_key(&bytes(case, "ek"));
        assert_eq!(verdict.is_ok(), case["testPassed"]);
    }
}
