//! Stored certificates, and chains of one's own: refused before a peer would refuse them.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use kemtls::pki_types::CertificateDer;
use kemtls::x509::{self, LoadError, PemOrDer, Purpose};
use kemtls::{ClientConfig, ClientConnection, Identity, KemAlgorithm, Variant, crypto};
use kemtls_issuer::{Authority, KeyPair, Leaf, Request, Role, SignatureAlgorithm, TestPki};

use crate::support::{assert_refused, attempt, exchange};

const DAY: Duration = Duration::from_secs(86_400);

fn localhost() -> Request {
    Request::server(["localhost"])
}

fn shifted(mut request: Request, shift: impl Fn(SystemTime) -> SystemTime) -> Request {
    (request.not_before, request.not_after) = (shift(request.not_before), shift(request.not_after));
    request
}

fn expired(request: Request) -> Request {
    shifted(request, |time| time - 4000 * DAY)
}

fn ca_key() -> KeyPair {
    KeyPair::generate(SignatureAlgorithm::Ed25519).unwrap()
}

fn file(chain: &[CertificateDer<'_>]) -> PemOrDer {
    PemOrDer::parse(
        &chain
            .iter()
            .flat_map(|der| der.to_vec())
            .collect::<Vec<_>>(),
    )
    .unwrap()
}

fn load(leaf: &Leaf, purpose: Purpose) -> Result<Identity, LoadError> {
    let key = PemOrDer::parse(leaf.key.secret_pkcs8_der())?;
    x509::checked_identity(&file(&leaf.chain), &key, purpose)
}

/// Each has one fault that shows without its issuer.
fn bad_leaves() -> Vec<(Request, &'static str)> {
    let with = |oid, value: &[u8]| localhost().with_extension(oid, true, value).unwrap();
    let mut client = localhost();
    client.role = Role::Client;
    vec![
        (expired(localhost()), "expired at"),
        (shifted(localhost(), |time| time + DAY), "not valid before"),
        (client, "lacks serverAuth"),
        (with("2.5.29.15", &[3, 2, 7, 0x80]), "keyEncipherment"),
        (
            with("2.5.29.19", &[0x30, 3, 1, 1, 0xff]),
            "a CA certificate",
        ),
        (with("1.3.6.1.4.1.32473.1", &[5, 0]), "critical extension"),
    ]
}

#[test]
fn a_bad_leaf_is_neither_certified_nor_served_nor_trusted_as_stored() {
    let pki = TestPki::generate().unwrap();
    let connect = |leaf: &Leaf| {
        let stored = Arc::new(x509::stored_key(&file(&leaf.chain)).unwrap());
        let config = ClientConfig::pinned(crypto::default_provider(), stored);
        ClientConnection::new(Arc::new(config), TestPki::server_name())
    };
    load(&pki.server, Purpose::Server).unwrap();
    connect(&pki.server).unwrap();
    for (request, cause) in bad_leaves() {
        let leaf = Leaf::generate(&pki.issuer, KemAlgorithm::MlKem512, &request).unwrap();
        assert_refused(load(&leaf, Purpose::Server), cause);
        assert_refused(connect(&leaf), cause);
        if request.role == Role::Server {
            assert_refused(
                pki.issuer.certify(leaf.key.public_key_der(), &request),
                cause,
            );
        }
    }
    let other = Leaf::generate(
        &pki.issuer,
        KemAlgorithm::MlKem512,
        &Request::server(["other.example"]),
    );
    assert_refused(connect(&other.unwrap()), "not valid for the name localhost");
    assert_refused(load(&pki.server, Purpose::Client), "lacks clientAuth");
}

#[test]
fn a_pinned_client_has_no_fallback() {
    let pki = TestPki::generate().unwrap();
    let server = pki.configs(Variant::Pdk).unwrap().1;
    let pinned =
        |leaf: &Leaf| ClientConfig::pinned(crypto::default_provider(), leaf.stored_key().unwrap());
    assert_eq!(
        exchange((pinned(&pki.server), server.clone())).0.variant(),
        Some(Variant::Pdk)
    );
    assert_refused(attempt((pinned(&pki.client), server)).0, "no fallback");
}

#[test]
fn a_bad_issuer_certifies_nothing_and_its_chain_is_not_served() {
    let pki = TestPki::generate().unwrap();
    let (root, key) = (&pki.issuer, pki.server.key.public_key_der());
    let old_root = Authority::self_signed(ca_key(), &expired(Request::authority("old"))).unwrap();
    assert_refused(old_root.certify(key, &localhost()), "expired at");

    let limited = |length| {
        Request::new(
            Role::Authority {
                path_length: Some(length),
            },
            format!("limit {length}"),
        )
    };
    let old = root
        .subordinate(ca_key(), &expired(Request::authority("old")))
        .unwrap();
    let last = root
        .subordinate(ca_key(), &limited(1))
        .unwrap()
        .subordinate(ca_key(), &limited(5))
        .unwrap();
    last.certify(key, &localhost()).unwrap();
    assert_refused(
        last.certify(ca_key().public_key_der(), &Request::authority("deep")),
        "path length",
    );
    let deep = last
        .subordinate(ca_key(), &Request::authority("deep"))
        .unwrap();
    // Only names under example.test are permitted.
    let subtree = b"\x30\x12\xa0\x10\x30\x0e\x82\x0cexample.test";
    let narrow = Request::authority("narrow")
        .with_extension("2.5.29.30", true, subtree)
        .unwrap();
    let narrow = root.subordinate(ca_key(), &narrow).unwrap();
    for (issuer, cause) in [
        (&old, "expired at"),
        (&deep, "path length"),
        (&narrow, "name constraint"),
    ] {
        assert_refused(issuer.certify(key, &localhost()), cause);
        let leaf = Leaf::generate(issuer, KemAlgorithm::MlKem512, &localhost()).unwrap();
        assert_refused(load(&leaf, Purpose::Server), cause);
    }

    assert_refused(
        root.certify(key, &Request::server(["*.localhost"])),
        "two labels",
    );
    assert_refused(
        root.certify(ca_key().public_key_der(), &localhost()),
        "not a KEM key",
    );
    let mut gap = Leaf::generate(&last, KemAlgorithm::MlKem512, &localhost()).unwrap();
    gap.chain.remove(1);
    assert_refused(load(&gap, Purpose::Server), "an intermediate is missing");
}

#[test]
fn a_new_ca_key_under_the_old_name_stays_in_the_chain() {
    let mut pki = TestPki::generate().unwrap();
    let renewed = pki
        .issuer
        .subordinate(ca_key(), &Request::authority("kemtls test root"))
        .unwrap();
    pki.server.chain = renewed
        .certify(pki.server.key.public_key_der(), &localhost())
        .unwrap();
    assert_eq!(pki.server.chain[1], *renewed.certificate());
    load(&pki.server, Purpose::Server).unwrap();
    exchange(pki.configs(Variant::Kemtls).unwrap());
}

#[test]
fn a_refused_file_is_named_for_what_it_is() {
    let pki = TestPki::generate().unwrap();
    let key = PemOrDer::parse(pki.server.key.secret_pkcs8_der()).unwrap();
    let backwards = file(&[pki.root.clone(), pki.server.chain[0].clone()]);
    assert_refused(x509::identity(&backwards, &key), "the leaf must come first");
    assert_refused(x509::stored_key(&backwards), "the leaf must come first");
    assert_refused(x509::identity(&key, &file(&pki.server.chain)), "swapped");

    let pem = |label: &str, body: &str| {
        format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----\n").into_bytes()
    };
    let traditional =
        "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00112233445566778899AABBCCDDEEFF\n\nAAAA";
    let seed: Vec<u8> = (128..192).collect();
    let ml_kem_768 = hex::decode("3052020100300b06096086480165030404020440").unwrap();
    for (bytes, cause) in [
        (pem("EC PRIVATE KEY", traditional), "encrypted"),
        (pem("ENCRYPTED PRIVATE KEY", "AAAA"), "encrypted"),
        (pem("CERTIFICATE REQUEST", "AAAA"), "signing request"),
        (pem("OPENSSH PRIVATE KEY", "AAAA"), "OpenSSH"),
        (pem("PKCS7", "AAAA"), "PKCS#7"),
        (seed.clone(), "bare 64-byte seed"),
        (hex::encode(&seed).into_bytes(), "seed in hexadecimal"),
        ([ml_kem_768, seed].concat(), "bare 64-byte seed"),
        (pki.root[..100].to_vec(), "cut short"),
        (pki.server.key.public_key_der().to_vec(), "but a public key"),
        (
            ca_key().secret_pkcs8_der().to_vec(),
            "signature key (Ed25519)",
        ),
    ] {
        assert_refused(
            PemOrDer::parse(&bytes).and_then(|file| file.private_key()),
            cause,
        );
    }
}
