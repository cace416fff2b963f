//! Certificates, keys and vectors made by others.

use std::path::Path;

use kemtls::pki_types::ServerName;
use kemtls::verify::{ClientCertVerifier, PeerKey, ServerCertVerifier};
use kemtls::x509::{self, PemOrDer, Verifier};
use kemtls::{Alert, Error, KemAlgorithm};
use kemtls_issuer::{Authority, KeyPair, Leaf, Request};

use crate::support::{assert_refused, public_data};

fn read(directory: &Path, name: &str) -> PemOrDer {
    PemOrDer::read(directory.join(name)).unwrap()
}

fn verify(pki: &Path, name: &str, host: Option<&str>) -> Result<PeerKey, Error> {
    let root = if name.starts_with("p256") {
        "p256-root.cert.pem"
    } else {
        "mldsa65-root.cert.pem"
    };
    let verifier = Verifier::load(pki.join(root)).unwrap();
    let first = |name| read(pki, name).certificates().unwrap().remove(0);
    let intermediates = ["mldsa65-inter.cert.pem", "bad/non-ca-issuer.cert.pem"].map(first);
    match host {
        Some(host) => verifier.verify_server_cert(
            &first(name),
            &intermediates,
            &ServerName::try_from(host).unwrap(),
        ),
        None => verifier.verify_client_cert(&first(name), &intermediates),
    }
}

#[test]
#[ignore = "needs public test data"]
fn openssl_certificates_get_their_stated_outcomes() {
    let pki = public_data("pki");
    for name in [
        "mlkem512",
        "mlkem768",
        "mlkem1024",
        "p256-mlkem768",
        "p256-x25519",
    ] {
        for host in ["localhost", "127.0.0.1"] {
            verify(&pki, &format!("{name}-server.cert.pem"), Some(host)).unwrap();
        }
    }
    verify(&pki, "mlkem768-server.cert.der", Some("localhost")).unwrap();
    verify(&pki, "mlkem768-client.chain.pem", None).unwrap();
    verify(&pki, "p256-x25519-client.cert.pem", None).unwrap();

    let refusals = [
        (
            "bad/expired",
            Alert::CERTIFICATE_EXPIRED,
            "expired at 2024-02-01",
        ),
        (
            "bad/not-yet-valid",
            Alert::CERTIFICATE_EXPIRED,
            "not valid before 2090-01-01",
        ),
        (
            "bad/wrong-name",
            Alert::BAD_CERTIFICATE,
            "not valid for the name",
        ),
        ("bad/unknown-ca", Alert::UNKNOWN_CA, "issuer is unknown"),
        ("bad/signed-by-non-ca", Alert::BAD_CERTIFICATE, "not a CA"),
        (
            "bad/wrong-key-usage",
            Alert::BAD_CERTIFICATE,
            "keyEncipherment",
        ),
        (
            "bad/wrong-ext-key-usage",
            Alert::BAD_CERTIFICATE,
            "extended key usage",
        ),
        (
            "bad/unknown-critical-ext",
            Alert::BAD_CERTIFICATE,
            "critical extension",
        ),
        (
            "bad/bad-signature",
            Alert::BAD_CERTIFICATE,
            "signature in the chain is wrong",
        ),
        // Their paths validate, and they would do for plain TLS 1.3.
        (
            "mldsa65-server",
            Alert::UNSUPPORTED_CERTIFICATE,
            "not a KEM key",
        ),
        (
            "p256-ecdsa-server",
            Alert::UNSUPPORTED_CERTIFICATE,
            "not a KEM key",
        ),
    ];
    for (name, alert, cause) in refusals {
        let result = verify(&pki, &format!("{name}.cert.pem"), Some("localhost"));
        assert_eq!(result.as_ref().unwrap_err().alert(), Some(alert), "{name}");
        assert_refused(result, cause);
        if name.starts_with("bad/") {
            x509::load_identity(
                pki.join(format!("{name}.cert.pem")),
                pki.join("mlkem768-server.seed-only.key.pem"),
            )
            .unwrap();
        }
    }
    assert_refused(
        Verifier::load(pki.join("bad/non-ca-issuer.cert.pem")),
        "no CA certificate",
    );
}

#[test]
#[ignore = "needs public test data"]
fn every_openssl_key_loads_and_matches_its_certificate() {
    let pki = public_data("pki");
    let names = std::fs::read_dir(&pki)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let keys: Vec<_> = names.filter(|name| name.contains(".key.")).collect();
    assert!(keys.len() >= 22);
    for name in keys {
        let certificate = read(
            &pki,
            &format!("{}.cert.pem", name.split('.').next().unwrap()),
        );
        let key = read(&pki, &name);
        assert_eq!(
            KeyPair::from_file(&key).unwrap().public_key_der(),
            certificate.public_key_der().unwrap()
        );
        let is_kem = name.contains("mlkem") || name.contains("x25519");
        assert_eq!(x509::identity(&certificate, &key).is_ok(), is_kem, "{name}");
    }
}

#[test]
#[ignore = "needs public test data"]
fn openssl_authorities_can_issue_more() {
    let pki = public_data("pki");
    for (name, root) in [
        ("mldsa65-root", "mldsa65-root"),
        ("mldsa65-inter", "mldsa65-root"),
        ("p256-root", "p256-root"),
    ] {
        let key = KeyPair::from_file(&read(&pki, &format!("{name}.key.pem"))).unwrap();
        let issuer = Authority::new(
            key,
            read(&pki, &format!("{name}.cert.pem"))
                .certificates()
                .unwrap(),
        )
        .unwrap();
        let chain = Leaf::generate(&issuer, KemAlgorithm::MlKem768, &Request::client("new"))
            .unwrap()
            .chain;
        let verifier = Verifier::load(pki.join(format!("{root}.cert.pem"))).unwrap();
        verifier.verify_client_cert(&chain[0], &chain[1..]).unwrap();
    }
}

#[test]
#[ignore = "needs public test data"]
fn the_lamps_examples_load_and_their_bad_keys_do_not() {
    let x509 = public_data("vectors/x509");
    let sets = [
        "ml-kem/ML-KEM-512",
        "ml-kem/ML-KEM-768",
        "ml-kem/ML-KEM-1024",
        "ml-dsa/ML-DSA-44",
        "ml-dsa/ML-DSA-65",
        "ml-dsa/ML-DSA-87",
    ];
    for set in sets {
        let public_key = read(&x509, &format!("{set}.pub")).public_key_der().unwrap();
        assert_eq!(
            read(&x509, &format!("{set}.crt")).public_key_der().unwrap(),
            public_key
        );
        for form in ["seed", "expanded", "both"] {
            let key = KeyPair::from_file(&read(&x509, &format!("{set}-{form}.priv"))).unwrap();
            assert_eq!(key.public_key_der(), public_key);
        }
    }
    for (leaf, issuer) in sets[..3].iter().zip(&sets[3..]) {
        let leaf = read(&x509, &format!("{leaf}.crt"))
            .certificates()
            .unwrap()
            .remove(0);
        Verifier::load(x509.join(format!("{issuer}.crt")))
            .unwrap()
            .verify_client_cert(&leaf, &[])
            .unwrap();
    }
    for (number, cause) in (1..).zip(["disagree", "does not fit", "wrong stored hash", "disagree"])
    {
        assert_refused(
            read(&x509, &format!("ml-kem/bad-ML-KEM-512-{number}.priv")).private_key(),
            cause,
        );
    }
    for number in 1..=3 {
        assert_refused(
            KeyPair::from_file(&read(&x509, &format!("ml-dsa/bad-ML-DSA-44-{number}.priv"))),
            "inconsistent",
        );
    }
}

#[cfg(feature = "seeded-encapsulation")]
#[test]
#[ignore = "needs public test data"]
fn the_authentication_kems_match_the_hpke_vectors() {
    let hpke = public_data("vectors/hpke");
    for (file, coins, count) in [
        ("rfc9180-x25519-base.json", "skEm", 3),
        ("hpke-pq-base.json", "ikmE", 4),
    ] {
        let cases: Vec<serde_json::Value> =
            serde_json::from_slice(&std::fs::read(hpke.join(file)).unwrap()).unwrap();
        assert!(cases.len() >= count);
        for case in cases {
            let bytes = |field: &str| hex::decode(case[field].as_str().unwrap()).unwrap();
            let mut provider = kemtls::crypto::default_provider();
            kemtls::crypto::seed_encapsulation(&mut provider);
            let mut kems = provider.auth_kems.iter();
            let kem = kems
                .find(|kem| case["kem_id"] == kem.hpke_id())
                .unwrap()
                .kem();
            let key = kem.generate(&bytes("skRm")).unwrap();
            assert_eq!(key.public_key(), bytes("pkRm"));
            let mut enc = vec![0; kem.sizes().ciphertext];
            let sent = kem
                .encapsulate(key.public_key(), &bytes(coins), &mut enc)
                .unwrap();
            assert_eq!(enc, bytes("enc"));
            assert_eq!(sent.secret_bytes(), bytes("shared_secret"));
            assert_eq!(
                key.decapsulate(&enc).unwrap().secret_bytes(),
                bytes("shared_secret")
            );
        }
    }
}
