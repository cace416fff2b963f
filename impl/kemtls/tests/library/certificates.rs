//! Path validation on generated chains, each with one fault.

use std::time::{Duration, SystemTime};

use kemtls::pki_types::{CertificateDer, ServerName, UnixTime};
use kemtls::verify::{ClientCertVerifier, PeerKey, ServerCertVerifier};
use kemtls::x509::Verifier;
use kemtls::{Alert, Error, KemAlgorithm};
use kemtls_issuer::{
    Authority, KeyAlgorithm, KeyPair, Leaf, Request, SignatureAlgorithm, TestPki, TestPkiOptions,
};

use crate::support::assert_refused;

const KEY_USAGE: &str = "2.5.29.15";
const DIGITAL_SIGNATURE: &[u8] = &[3, 2, 7, 0x80];
const KEY_ENCIPHERMENT: &[u8] = &[3, 2, 5, 0x20];
const BOTH_OF_THOSE: &[u8] = &[3, 2, 5, 0xA0];
const DAY: Duration = Duration::from_secs(86_400);

fn as_server(pki: &TestPki, chain: &[CertificateDer<'_>]) -> Result<PeerKey, Error> {
    pki.verifier()
        .unwrap()
        .verify_server_cert(&chain[0], &chain[1..], &TestPki::server_name())
}

fn localhost() -> Request {
    Request::server(["localhost"])
}

#[track_caller]
fn assert_alert(result: Result<PeerKey, Error>, alert: Alert, cause: &str) {
    assert_eq!(
        result.as_ref().err().and_then(Error::alert),
        Some(alert),
        "{cause}"
    );
    assert_refused(result, cause);
}

#[test]
fn every_ca_algorithm_validates_and_a_flipped_bit_does_not() {
    for &signature in SignatureAlgorithm::ALL {
        let mut options = TestPkiOptions::default();
        (options.signature, options.intermediates) = (signature, 1);
        let pki = TestPki::with(options).unwrap();
        assert!(
            pki.server
                .key
                .public_key_der()
                .ends_with(as_server(&pki, &pki.server.chain).unwrap().public_key())
        );
        for index in 0..2 {
            let mut chain = pki.server.chain.clone();
            let mut der = chain[index].to_vec();
            *der.last_mut().unwrap() ^= 1;
            chain[index] = der.into();
            assert_alert(
                as_server(&pki, &chain),
                Alert::BAD_CERTIFICATE,
                "signature in the chain is wrong",
            );
        }
        assert_alert(
            as_server(&pki, &pki.server.chain[..1]),
            Alert::UNKNOWN_CA,
            "issuer is unknown",
        );
    }
}

#[test]
fn a_leaf_with_one_fault_gets_its_alert() {
    let pki = TestPki::generate().unwrap();
    let check = |algorithm: KeyAlgorithm, request: Request| {
        as_server(
            &pki,
            &Leaf::generate(&pki.issuer, algorithm, &request)
                .unwrap()
                .chain,
        )
    };
    let ml_kem = |request| check(KemAlgorithm::MlKem768.into(), request);
    let usage = |bits| localhost().with_extension(KEY_USAGE, true, bits).unwrap();
    let private = |critical| {
        localhost()
            .with_extension("1.3.6.1.4.1.32473.1", critical, &[5, 0])
            .unwrap()
    };
    let valid = |from, to| {
        let mut request = localhost();
        (request.not_before, request.not_after) = (from, to);
        request
    };
    let (now, bad) = (SystemTime::now(), Alert::BAD_CERTIFICATE);

    assert!(ml_kem(private(false)).is_ok());
    assert!(ml_kem(usage(KEY_ENCIPHERMENT)).is_ok());
    assert_alert(ml_kem(private(true)), bad, "unknown critical extension");
    assert_alert(
        ml_kem(usage(DIGITAL_SIGNATURE)),
        bad,
        "not keyEncipherment alone",
    );
    assert_alert(
        ml_kem(usage(BOTH_OF_THOSE)),
        bad,
        "not keyEncipherment alone",
    );
    assert_alert(
        check(KemAlgorithm::X25519.into(), usage(KEY_ENCIPHERMENT)),
        bad,
        "lacks keyAgreement",
    );
    assert_alert(
        ml_kem(Request::server(["other.example"])),
        bad,
        "not valid for the name localhost",
    );
    assert_alert(
        ml_kem(valid(now - DAY * 2, now - DAY)),
        Alert::CERTIFICATE_EXPIRED,
        "expired at",
    );
    assert_alert(
        ml_kem(valid(now + DAY, now + DAY * 2)),
        Alert::CERTIFICATE_EXPIRED,
        "not valid before",
    );
    let signature_key = check(SignatureAlgorithm::Ed25519.into(), localhost());
    assert_alert(
        signature_key,
        Alert::UNSUPPORTED_CERTIFICATE,
        "not a KEM key",
    );
}

#[test]
fn a_leaf_serves_only_its_role() {
    let pki = TestPki::generate().unwrap();
    let as_client = |leaf: &Leaf| {
        pki.verifier()
            .unwrap()
            .verify_client_cert(&leaf.chain[0], &[])
    };
    assert!(as_client(&pki.client).is_ok());
    assert_alert(
        as_client(&pki.server),
        Alert::BAD_CERTIFICATE,
        "extended key usage",
    );
    assert_alert(
        as_server(&pki, &pki.client.chain),
        Alert::BAD_CERTIFICATE,
        "extended key usage",
    );
}

#[test]
fn an_issuer_must_be_allowed_to_sign() {
    let pki = TestPki::generate().unwrap();
    let key = KeyPair::generate(SignatureAlgorithm::Ed25519).unwrap();
    let public_key = key.public_key_der().to_vec();
    let issuer = Authority::self_signed(key, &Request::authority("middle")).unwrap();
    let leaf = Leaf::generate(&issuer, KemAlgorithm::MlKem768, &localhost())
        .unwrap()
        .chain
        .remove(0);
    let certified = |request| pki.issuer.issue(&public_key, &request).unwrap().remove(0);

    let proper = certified(Request::authority("middle"));
    assert!(as_server(&pki, &[leaf.clone(), proper]).is_ok());
    let no_usage = certified(
        Request::authority("middle")
            .with_extension(KEY_USAGE, true, DIGITAL_SIGNATURE)
            .unwrap(),
    );
    let no_flag = certified(Request::server(["middle"]));
    for (issuer, cause) in [(no_usage, "lacks keyCertSign"), (no_flag, "not a CA")] {
        assert_refused(
            Verifier::new(std::slice::from_ref(&issuer)),
            "no CA certificate",
        );
        assert_alert(
            as_server(&pki, &[leaf.clone(), issuer]),
            Alert::BAD_CERTIFICATE,
            cause,
        );
    }
}

#[test]
fn addresses_match_and_the_time_can_be_set() {
    let pki = TestPki::generate().unwrap();
    let verify = |verifier: &Verifier, name| {
        verifier.verify_server_cert(
            &pki.server.chain[0],
            &[],
            &ServerName::try_from(name).unwrap(),
        )
    };
    let verifier = pki.verifier().unwrap();
    assert!(verify(&verifier, "127.0.0.1").is_ok() && verify(&verifier, "::1").is_ok());
    assert_refused(
        verify(&verifier, "127.0.0.2"),
        "not valid for the name 127.0.0.2",
    );
    let in_1970 = Verifier::clone(&verifier).at_time(UnixTime::since_unix_epoch(DAY));
    assert_refused(verify(&in_1970, "localhost"), "not valid before");
}
