//! The vectors' certificates. The CA signs with Ed25519, which is small and deterministic.

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use der::oid::db::rfc5280;
use kemtls_spec::profile::{Hash, Kem};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage, KeyUsages};

use super::format::{Hex, Identity};
use crate::certificate::{Contents, dns_name, ed25519_spki, extension};
use crate::{Bytes, kem, keys, symmetric};

/// 2025-01-01.
const NOT_BEFORE: u64 = 1_735_689_600;
/// 2026-01-01.
pub const TIME: u64 = 1_767_225_600;
const CA_NAME: &str = "KEMTLS test vectors CA";

/// Reproducible bytes, different for each purpose.
pub fn fixed_bytes(purpose: &str, length: usize) -> Bytes {
    let block = |counter| {
        symmetric::digest(Hash::Sha256, &[purpose.into(), Bytes::of_u8(counter)]).to_vec()
    };
    (0..=u8::MAX)
        .flat_map(block)
        .take(length)
        .collect::<Vec<_>>()
        .into()
}

fn ca_key() -> Ed25519KeyPair {
    Ed25519KeyPair::from_seed_unchecked(&fixed_bytes(CA_NAME, 32)).expect("any 32 bytes are a seed")
}

fn issue(
    subject: &str,
    spki: &Bytes,
    extensions: impl IntoIterator<Item = der::Result<Extension>>,
) -> Hex {
    let serial = symmetric::digest(Hash::Sha256, std::slice::from_ref(spki));
    let sign = |extensions| {
        let contents = Contents {
            serial_number: u32::from_be_bytes([1, serial[0], serial[1], serial[2]]),
            issuer: CA_NAME,
            not_before: NOT_BEFORE,
            subject,
            spki,
            extensions,
        };
        contents.sign(|signed| ca_key().sign(signed).as_ref().to_vec())
    };
    let extensions: der::Result<_> = extensions.into_iter().collect();
    Hex(extensions.and_then(sign).expect("the fields are constants"))
}

pub fn trust_anchor() -> Hex {
    let constraints = BasicConstraints {
        ca: true,
        path_len_constraint: None,
    };
    let extensions = [
        extension(true, constraints),
        extension(true, KeyUsage(KeyUsages::KeyCertSign.into())),
    ];
    issue(
        CA_NAME,
        &ed25519_spki(ca_key().public_key().as_ref()),
        extensions,
    )
}

/// A leaf for `name` that may act in either role, and its SubjectPublicKeyInfo.
pub fn leaf(kem: Kem, name: &str) -> (Identity, Hex) {
    let seed = fixed_bytes(&format!("{name} {kem:?}"), kem::seed_length(kem));
    let identity =
        keys::identity_from_seed(kem, &seed, Vec::new()).expect("the seed has the right length");
    let spki = keys::spki(&identity.public_key);
    let usage = if kem == Kem::DhKemX25519 {
        KeyUsages::KeyAgreement
    } else {
        KeyUsages::KeyEncipherment
    };
    let roles = vec![rfc5280::ID_KP_SERVER_AUTH, rfc5280::ID_KP_CLIENT_AUTH];
    let extensions = [
        extension(true, KeyUsage(usage.into())),
        extension(false, ExtendedKeyUsage(roles)),
        dns_name(name),
    ];
    let chain = vec![issue(name, &spki, extensions)];
    (
        Identity {
            chain,
            private_key: Hex(seed),
        },
        Hex(spki),
    )
}
