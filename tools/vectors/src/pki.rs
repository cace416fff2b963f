//! The vectors' certificates. The CA signs with Ed25519, which is small and deterministic.

use std::time::Duration;

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use der::asn1::{Any, BitString, Ia5String, OctetString, UtcTime};
use der::oid::AssociatedOid;
use der::oid::db::{rfc5280, rfc8410};
use der::{Decode, Encode, Sequence};
use kemtls_oracle::spec::profile::{Hash, Kem};
use kemtls_oracle::{Bytes, kem, keys, symmetric};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    BasicConstraints, ExtendedKeyUsage, KeyUsage, KeyUsages, SubjectAltName,
};
use x509_cert::name::Name;
use x509_cert::spki::{AlgorithmIdentifierOwned, SubjectPublicKeyInfoOwned};

use crate::format::{Hex, Identity};

/// 2025-01-01, and the end of 2049.
const VALIDITY: [u64; 2] = [1_735_689_600, 2_524_607_999];
/// 2026-01-01.
pub const TIME: u64 = 1_767_225_600;
const CA_NAME: &str = "KEMTLS test vectors CA";
const ED25519: AlgorithmIdentifierOwned = AlgorithmIdentifierOwned {
    oid: rfc8410::ID_ED_25519,
    parameters: None,
};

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

#[derive(Sequence)]
struct ToBeSigned {
    #[asn1(context_specific = "0")]
    version: u8,
    serial_number: u32,
    signature: AlgorithmIdentifierOwned,
    issuer: Name,
    validity: Vec<UtcTime>,
    subject: Name,
    key: SubjectPublicKeyInfoOwned,
    #[asn1(context_specific = "3")]
    extensions: Vec<Extension>,
}

#[derive(Sequence)]
struct Signed {
    contents: Any,
    algorithm: AlgorithmIdentifierOwned,
    signature: BitString,
}

fn ca_key() -> Ed25519KeyPair {
    Ed25519KeyPair::from_seed_unchecked(&fixed_bytes(CA_NAME, 32)).expect("any 32 bytes are a seed")
}

fn extension<T: AssociatedOid + Encode>(critical: bool, value: T) -> der::Result<Extension> {
    Ok(Extension {
        extn_id: T::OID,
        critical,
        extn_value: OctetString::new(value.to_der()?)?,
    })
}

fn issue(
    subject: &str,
    key: SubjectPublicKeyInfoOwned,
    extensions: Vec<Extension>,
) -> der::Result<Hex> {
    let time = |&seconds| UtcTime::from_unix_duration(Duration::from_secs(seconds));
    let serial = symmetric::digest(Hash::Sha256, &[key.to_der()?.into()]);
    let contents = ToBeSigned {
        version: 2,
        serial_number: u32::from_be_bytes([1, serial[0], serial[1], serial[2]]),
        signature: ED25519,
        issuer: format!("CN={CA_NAME}").parse()?,
        validity: VALIDITY.iter().map(time).collect::<Result<_, _>>()?,
        subject: format!("CN={subject}").parse()?,
        key,
        extensions,
    };
    let signature = BitString::from_bytes(ca_key().sign(&contents.to_der()?).as_ref())?;
    let signed = Signed {
        contents: Any::encode_from(&contents)?,
        algorithm: ED25519,
        signature,
    };
    Ok(Hex(signed.to_der()?.into()))
}

pub fn trust_anchor() -> Hex {
    let build = || {
        let subject_public_key = BitString::from_bytes(ca_key().public_key().as_ref())?;
        let extensions = vec![
            extension(
                true,
                BasicConstraints {
                    ca: true,
                    path_len_constraint: None,
                },
            )?,
            extension(true, KeyUsage(KeyUsages::KeyCertSign.into()))?,
        ];
        issue(
            CA_NAME,
            SubjectPublicKeyInfoOwned {
                algorithm: ED25519,
                subject_public_key,
            },
            extensions,
        )
    };
    build().expect("the fields are constants")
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
    let build = || {
        let extensions = vec![
            extension(true, KeyUsage(usage.into()))?,
            extension(
                false,
                ExtendedKeyUsage(vec![rfc5280::ID_KP_SERVER_AUTH, rfc5280::ID_KP_CLIENT_AUTH]),
            )?,
            extension(
                false,
                SubjectAltName(vec![GeneralName::DnsName(Ia5String::new(name)?)]),
            )?,
        ];
        issue(
            name,
            SubjectPublicKeyInfoOwned::from_der(&spki)?,
            extensions,
        )
    };
    let chain = vec![build().expect("the fields are constants")];
    (
        Identity {
            chain,
            private_key: Hex(seed),
        },
        Hex(spki),
    )
}
