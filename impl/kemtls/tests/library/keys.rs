use der::asn1::AnyRef;
use der::{Encode, Tag, TagNumber};
use kemtls::KemAlgorithm;
use kemtls::x509::{PrivateKey, PublicKey};
use kemtls_issuer::{KeyPair, SignatureAlgorithm, TestPki};
use kemtls_oqs::Kem;

use crate::support::assert_refused;

const SEED: [u8; 64] = [7; 64];
const ML_KEM: [(KemAlgorithm, Kem); 3] = [
    (KemAlgorithm::MlKem512, Kem::MlKem512),
    (KemAlgorithm::MlKem768, Kem::MlKem768),
    (KemAlgorithm::MlKem1024, Kem::MlKem1024),
];

fn tagged(tag: Tag, parts: &[&[u8]]) -> Vec<u8> {
    AnyRef::new(tag, &parts.concat()).unwrap().to_der().unwrap()
}

fn octets(bytes: &[u8]) -> Vec<u8> {
    tagged(Tag::OctetString, &[bytes])
}

fn seed_form(seed: &[u8]) -> Vec<u8> {
    tagged(
        Tag::ContextSpecific {
            constructed: false,
            number: TagNumber(0),
        },
        &[seed],
    )
}

fn both_form(expanded: &[u8]) -> Vec<u8> {
    tagged(Tag::Sequence, &[&octets(&SEED), &octets(expanded)])
}

fn load(algorithm: KemAlgorithm, form: &[u8]) -> Result<PrivateKey, kemtls::x509::LoadError> {
    let identifier = tagged(
        Tag::Sequence,
        &[&tagged(Tag::ObjectIdentifier, &[&algorithm.oid()])],
    );
    PrivateKey::from_pkcs8_der(&tagged(
        Tag::Sequence,
        &[&0u8.to_der().unwrap(), &identifier, &octets(form)],
    ))
}

#[test]
fn the_three_ml_kem_forms_hold_one_key() {
    for (algorithm, kem) in ML_KEM {
        let (public_key, expanded) = kem.key_pair_from_seed(&SEED).unwrap();
        for form in [
            seed_form(&SEED),
            octets(expanded.expose()),
            both_form(expanded.expose()),
        ] {
            assert_eq!(
                load(algorithm, &form).unwrap().public_key().raw(),
                public_key
            );
        }
    }
}

#[test]
fn an_ml_kem_key_whose_parts_disagree_is_refused() {
    for (algorithm, kem) in ML_KEM {
        let expanded = kem.key_pair_from_seed(&SEED).unwrap().1;
        let damaged = |index: usize| {
            let mut key = expanded.expose().to_vec();
            key[index] ^= 1;
            key
        };
        let (hash, z) = (kem.secret_key_len() - 64, kem.secret_key_len() - 1);
        assert_refused(
            load(algorithm, &octets(&damaged(0))),
            "does not fit its public key",
        );
        assert_refused(
            load(algorithm, &octets(&damaged(hash))),
            "wrong stored hash",
        );
        assert_refused(load(algorithm, &both_form(&damaged(z))), "disagree");
        assert_refused(load(algorithm, &seed_form(&SEED[1..])), "not 64 bytes");
        // The tag decides the form, not the length.
        assert_refused(load(algorithm, &octets(&SEED)), "bare 64-byte seed");
    }
}

#[test]
fn a_key_is_refused_for_another_certificate() {
    let pki = TestPki::generate().unwrap();
    let key = PrivateKey::from_pkcs8_der(pki.client.key.secret_pkcs8_der()).unwrap();
    assert_eq!(format!("{key:?}"), "PrivateKey(ML-KEM-768)");
    assert_refused(key.into_identity(pki.server.chain), "does not match");
}

#[test]
fn a_signature_key_is_no_kem_key() {
    let key = KeyPair::generate(SignatureAlgorithm::MlDsa44).unwrap();
    assert_refused(
        PrivateKey::from_pkcs8_der(key.secret_pkcs8_der()),
        "not a KEM key",
    );
    assert_refused(
        PublicKey::from_spki_der(key.public_key_der()),
        "not a KEM key",
    );
}

#[test]
fn a_public_key_gets_the_modulus_check_when_it_is_loaded() {
    let mut spki = KeyPair::generate(KemAlgorithm::MlKem768)
        .unwrap()
        .public_key_der()
        .to_vec();
    let start = spki.len() - Kem::MlKem768.public_key_len();
    spki[start..start + 2].fill(0xFF);
    assert_refused(
        PublicKey::from_spki_der(&spki),
        "not a valid ML-KEM-768 public key",
    );
}
