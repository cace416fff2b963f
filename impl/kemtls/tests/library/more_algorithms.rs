use std::sync::Arc;

use kemtls::x509::{PrivateKey, PublicKey};
use kemtls::{ClientConnection, KemAlgorithm, NamedGroup, Variant, crypto};
use kemtls_issuer::{KeyAlgorithm, KeyPair, Request, SignatureAlgorithm, TestPki, TestPkiOptions};

use crate::support::{VARIANTS, assert_refused, configs, exchange};

#[test]
fn ntru_prime_authenticates_under_a_falcon_ca() {
    let mut options = TestPkiOptions::default();
    (options.kem, options.signature) = (KemAlgorithm::Sntrup761, SignatureAlgorithm::Falcon512);
    let pki = TestPki::with(options).unwrap();
    for variant in VARIANTS {
        let (client, _) = exchange(pki.configs(variant).unwrap());
        assert_eq!(client.variant(), Some(variant));
    }
}

#[test]
fn frodokem_is_a_key_share_and_no_long_term_key() {
    let (mut client, server) = configs(Variant::Kemtls);
    client.provider.groups = vec![crypto::group(NamedGroup::FRODOKEM_640_AES).unwrap()];
    assert_eq!(
        exchange((client, server)).0.variant(),
        Some(Variant::Kemtls)
    );
    assert_refused(
        "FrodoKEM-640-AES".parse::<KeyAlgorithm>(),
        "only as a key share",
    );
    // A SubjectPublicKeyInfo under 1.3.6.1.4.1.32473.65153.
    let spki = hex::decode("3012300d060b2b0601040181fd5983fd01030100").unwrap();
    assert_refused(PublicKey::from_spki_der(&spki), "only as a key share");
}

#[test]
fn classic_mceliece_works_as_a_stored_key_and_is_refused_elsewhere() {
    let key = KeyPair::generate(KemAlgorithm::ClassicMcEliece348864).unwrap();
    let (mut client, mut server) = configs(Variant::Pdk);
    let private_key = PrivateKey::from_pkcs8_der(key.secret_pkcs8_der()).unwrap();
    server.identities = vec![Arc::new(private_key.into_identity(Vec::new()).unwrap())];
    let public_key = PublicKey::from_spki_der(key.public_key_der()).unwrap();
    client.stored_key = Some(Arc::new(public_key.to_stored_key().unwrap()));
    assert_eq!(
        exchange((client.clone(), server)).0.variant(),
        Some(Variant::Pdk)
    );

    let issuer = TestPki::generate().unwrap().issuer;
    assert_refused(
        issuer.issue(key.public_key_der(), &Request::client("large")),
        "the limit is 65535",
    );
    client.provider.groups = vec![crypto::group(NamedGroup::CLASSIC_MCELIECE_348864).unwrap()];
    assert_refused(
        ClientConnection::new(Arc::new(client), TestPki::server_name()),
        "the limit is 65535",
    );
}
