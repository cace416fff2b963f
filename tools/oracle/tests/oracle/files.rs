//! Keys, certificates and profiles, as files.

use std::fs;
use std::path::Path;

use kemtls_issuer::{Leaf, Request, TestPki};
use kemtls_oracle::spec::crypto::Peer;
use kemtls_oracle::*;

use crate::public_data;

fn server(name: &str) -> Peer<Bytes> {
    Peer::Server(name.into())
}

#[test]
fn a_generated_pki_loads_and_validates() {
    let (pki, scratch) = (TestPki::generate().unwrap(), tempfile::tempdir().unwrap());
    pki.write_to(scratch.path()).unwrap();
    let path = |name| scratch.path().join(name);
    let identity = keys::load_identity(&path("server.pem"), &path("server.key")).unwrap();
    for name in ["server.pub", "server.pem"] {
        assert_eq!(
            keys::load_public_key(&path(name)).unwrap(),
            identity.public_key
        );
    }
    let mismatch = keys::load_identity(&path("server.pem"), &path("client.key"))
        .unwrap_err()
        .to_string();
    assert!(mismatch.contains("client.key") && mismatch.contains("does not match"));

    let (anchors, chain) = (
        keys::load_certificates(&path("ca.pem")).unwrap(),
        keys::certificates_of(&identity.chain),
    );
    let trust = Trust::roots(anchors.clone());
    assert_eq!(
        trust.validate(&server("127.0.0.1"), &chain),
        Ok(identity.public_key)
    );
    assert_eq!(
        trust.validate(&server("other.example"), &chain),
        Err(Alert::BadCertificate)
    );
    assert_eq!(
        trust.validate(&Peer::Client, &chain),
        Err(Alert::BadCertificate)
    );
    assert_eq!(
        Trust::roots(Vec::new()).validate(&server("localhost"), &chain),
        Err(Alert::UnknownCa)
    );
    assert_eq!(
        Trust::Roots { anchors, now: 1 }.validate(&server("localhost"), &chain),
        Err(Alert::CertificateExpired)
    );

    let pem = fs::read_to_string(path("server.pem")).unwrap();
    let windows = format!("\u{feff}{}notes\r\n", pem.replace('\n', " \r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for contents in [windows.as_bytes(), &utf16, &chain[0]] {
        fs::write(path("saved"), contents).unwrap();
        assert_eq!(keys::load_certificates(&path("saved")).unwrap(), chain);
    }
}

#[test]
fn the_issuer_s_keys_load_for_every_kem() {
    let pki = TestPki::generate().unwrap();
    for (kem, name) in names::KEMS {
        let algorithm: kemtls_issuer::KeyAlgorithm =
            name.trim_start_matches("DHKEM-").parse().unwrap();
        let leaf = Leaf::generate(&pki.issuer, algorithm, &Request::client("client")).unwrap();
        let chain: Vec<_> = leaf.chain.iter().map(|der| Bytes::of(der)).collect();
        let key = keys::identity_from_der(chain.clone(), leaf.key.secret_pkcs8_der())
            .unwrap()
            .public_key;
        assert_eq!(
            (key.kem, keys::spki(&key).as_slice()),
            (kem, leaf.key.public_key_der())
        );
        assert_eq!(
            Trust::roots(vec![Bytes::of(&pki.root)]).validate(&Peer::Client, &chain),
            Ok(key)
        );
    }
}

#[test]
#[ignore = "needs public test data"]
fn public_data_openssl_s_certificates_get_the_right_outcome() {
    let folder = public_data("pki");
    let load = |name: &str| {
        keys::load_certificates(&folder.join(format!("{name}.cert.pem")))
            .unwrap()
            .remove(0)
    };
    let trust = Trust::roots(vec![load("mldsa65-root"), load("p256-root")]);
    for (name, alert) in [
        ("mlkem512-server", None),
        ("mlkem1024-server", None),
        ("p256-mlkem768-server", None),
        ("p256-x25519-server", None),
        ("mldsa65-server", Some(Alert::UnsupportedCertificate)),
        ("bad/expired", Some(Alert::CertificateExpired)),
        ("bad/not-yet-valid", Some(Alert::CertificateExpired)),
        ("bad/unknown-ca", Some(Alert::UnknownCa)),
        ("bad/wrong-name", Some(Alert::BadCertificate)),
        ("bad/signed-by-non-ca", Some(Alert::BadCertificate)),
        ("bad/wrong-key-usage", Some(Alert::BadCertificate)),
        ("bad/wrong-ext-key-usage", Some(Alert::BadCertificate)),
        ("bad/unknown-critical-ext", Some(Alert::BadCertificate)),
        ("bad/bad-signature", Some(Alert::BadCertificate)),
    ] {
        let chain = [name, "mldsa65-inter", "bad/non-ca-issuer"].map(load);
        assert_eq!(
            trust.validate(&server("localhost"), &chain).err(),
            alert,
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs public test data"]
fn public_data_each_form_of_an_ml_kem_key_loads_and_inconsistent_ones_do_not() {
    let folder = public_data("vectors/x509/ml-kem");
    let loads = |set: &str, key: String| {
        keys::load_identity(&folder.join(format!("ML-KEM-{set}.crt")), &folder.join(key)).is_ok()
    };
    for set in ["512", "768", "1024"] {
        assert!(
            ["seed", "expanded", "both"]
                .iter()
                .all(|form| loads(set, format!("ML-KEM-{set}-{form}.priv")))
        );
    }
    assert!(!(1..=4).any(|number| loads("512", format!("bad-ML-KEM-512-{number}.priv"))));
}

#[test]
fn profiles_survive_a_round_trip() {
    let odd = profile::parse(
        "version = 1\nfinished_labels.client = 'a\"b\\'\nencapsulation.secret = 'plain'",
    )
    .unwrap();
    for original in [profile::standard(), profile::rustls_authkem(), odd] {
        assert_eq!(profile::parse(&profile::to_toml(&original)), Ok(original));
    }
}

#[test]
fn the_documented_profile_is_the_default() {
    let page = fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../proofs-notes/profile.md"),
    )
    .unwrap();
    let example = page.split("```").nth(1).unwrap().trim_start_matches("toml");
    assert_eq!(profile::parse(example), Ok(profile::standard()));
}

#[test]
fn bad_profiles_are_refused_with_their_cause() {
    for (text, cause) in [
        ("", "version = 1"),
        ("version = 2\nnew = 1", "version 2"),
        (
            "version = 1\n[code_points]\nkem_encapsulaton = 48",
            "line 3: unknown field",
        ),
        ("version = 1\ncode_points.kem_encapsulation = 300", "line 2"),
        (
            "version = 1\ncode_points.kem_encapsulation = 20",
            "another handshake message",
        ),
        (
            "version = 1\ncode_points.early_auth = 42",
            "another extension",
        ),
        ("version = 1\ncode_points.mlkem512 = 0xfe41", "same value"),
        ("version = 1\nfinished_labels.client = ''", "1 to 249"),
        (
            "version = 1\nencapsulation = { secret = 'plain', aead = 1 }",
            "plain secret",
        ),
        ("version = 1\nencapsulation.kdf = 'MD5'", "HKDF-SHA256"),
        (
            "version = 1\nencapsulation.export_length = 9000",
            "1 to 255",
        ),
        (
            "version = 1\nacknowledgement.stored_auth_key = 'yes'",
            "hexadecimal",
        ),
    ] {
        let error = profile::parse(text).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains('\n'), "{error}");
    }
}
