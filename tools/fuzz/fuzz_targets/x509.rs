//! PEM, PKCS #8, SubjectPublicKeyInfo and certificates, as files and as a peer's chain.

#![no_main]

use kemtls::KemAlgorithm;
use kemtls::verify::{ClientCertVerifier, ServerCertVerifier};
use kemtls::x509::{self, PemOrDer, Verifier};
use kemtls_issuer::{
    Authority, KeyAlgorithm, KeyPair, SignatureAlgorithm, TestPki, TestPkiOptions,
};

libfuzzer_sys::fuzz_target!(
    init: kemtls_fuzz::write_seeds("x509", seeds()),
    |input: &[u8]| check(input)
);

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for algorithm in KeyAlgorithm::all() {
        let key = KeyPair::generate(algorithm).unwrap();
        seeds.push([key.secret_pkcs8_der(), key.public_key_der()].concat());
    }
    use SignatureAlgorithm::{EcdsaP256, Ed25519, MlDsa44};
    for (kem, signature) in [
        (KemAlgorithm::X25519, Ed25519),
        (KemAlgorithm::X25519, EcdsaP256),
        (KemAlgorithm::MlKem512, MlDsa44),
    ] {
        let mut options = TestPkiOptions::default();
        (options.kem, options.signature, options.intermediates) = (kem, signature, 1);
        let pki = TestPki::with(options).unwrap();
        for leaf in [&pki.server, &pki.client] {
            seeds.push(
                [
                    &leaf.chain[0],
                    &leaf.chain[1],
                    &pki.root,
                    leaf.key.secret_pkcs8_der(),
                ]
                .concat(),
            );
        }
        seeds.push(
            [
                pki.issuer.certificate(),
                pki.issuer.key().secret_pkcs8_der(),
            ]
            .concat(),
        );
        let directory = tempfile::tempdir().unwrap();
        pki.write_to(directory.path()).unwrap();
        let files = ["server.pem", "ca.pem", "server.key"]
            .map(|name| std::fs::read(directory.path().join(name)).unwrap());
        seeds.push(files.concat());
    }
    seeds
}

/// The last certificate serves as the trust anchor, so that an input can validate by itself.
fn check(input: &[u8]) {
    let Ok(file) = PemOrDer::parse(input) else {
        return;
    };
    if let Ok(identity) = x509::identity(&file, &file) {
        let stored = file
            .private_key()
            .unwrap()
            .public_key()
            .to_stored_key()
            .unwrap();
        assert_eq!(stored.fingerprint(), identity.fingerprint());
    }
    let key = KeyPair::from_file(&file);
    let Ok(chain) = file.certificates() else {
        return;
    };
    if let Ok(key) = key {
        let _ = Authority::new(key, chain.clone());
    }
    let Ok(verifier) = Verifier::new(&chain[chain.len() - 1..]) else {
        return;
    };
    let as_server = verifier.verify_server_cert(&chain[0], &chain[1..], &TestPki::server_name());
    if let Ok(peer) = as_server.or_else(|_| verifier.verify_client_cert(&chain[0], &chain[1..])) {
        assert!(file.public_key_der().unwrap().ends_with(peer.public_key()));
    }
}
