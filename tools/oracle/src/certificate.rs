//! Reproducible X.509 certificates, for the vectors and the testers. Their CAs use Ed25519.

use std::time::Duration;

use der::asn1::{Any, BitString, Ia5String, OctetString, UtcTime};
use der::oid::AssociatedOid;
use der::oid::db::rfc8410;
use der::{Decode, Encode, Sequence};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::name::Name;
use x509_cert::spki::{AlgorithmIdentifierOwned, SubjectPublicKeyInfoOwned};

use crate::Bytes;

/// The end of 2049, the last time that UTCTime has.
const NOT_AFTER: u64 = 2_524_607_999;
const ED25519: AlgorithmIdentifierOwned = AlgorithmIdentifierOwned {
    oid: rfc8410::ID_ED_25519,
    parameters: None,
};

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

/// What differs from one certificate to the next.
pub(crate) struct Contents<'a> {
    pub serial_number: u32,
    pub issuer: &'a str,
    /// Seconds since 1970.
    pub not_before: u64,
    pub subject: &'a str,
    pub spki: &'a [u8],
    pub extensions: Vec<Extension>,
}

impl Contents<'_> {
    pub fn sign(self, sign: impl FnOnce(&[u8]) -> Vec<u8>) -> der::Result<Bytes> {
        let time = |seconds| UtcTime::from_unix_duration(Duration::from_secs(seconds));
        let contents = ToBeSigned {
            version: 2,
            serial_number: self.serial_number,
            signature: ED25519,
            issuer: format!("CN={}", self.issuer).parse()?,
            validity: vec![time(self.not_before)?, time(NOT_AFTER)?],
            subject: format!("CN={}", self.subject).parse()?,
            key: SubjectPublicKeyInfoOwned::from_der(self.spki)?,
            extensions: self.extensions,
        };
        let signed = Signed {
            contents: Any::encode_from(&contents)?,
            algorithm: ED25519,
            signature: BitString::from_bytes(&sign(&contents.to_der()?))?,
        };
        Ok(signed.to_der()?.into())
    }
}

pub(crate) fn extension<T: AssociatedOid + Encode>(
    critical: bool,
    value: T,
) -> der::Result<Extension> {
    Ok(Extension {
        extn_id: T::OID,
        critical,
        extn_value: OctetString::new(value.to_der()?)?,
    })
}

pub(crate) fn dns_name(name: &str) -> der::Result<Extension> {
    let name = GeneralName::DnsName(Ia5String::new(name)?);
    extension(false, SubjectAltName(vec![name]))
}

/// The DER SubjectPublicKeyInfo of a CA's key.
pub fn ed25519_spki(key: &[u8]) -> Bytes {
    BitString::from_bytes(key)
        .and_then(|subject_public_key| {
            SubjectPublicKeyInfoOwned {
                algorithm: ED25519,
                subject_public_key,
            }
            .to_der()
        })
        .expect("a key is far below DER's limit on lengths")
        .into()
}

/// A certificate whose signature is so many zeros, for a peer that judges chains by a table but
/// insists on parsing them. Panics unless the names are host names and `spki` is well formed.
pub fn unsigned(issuer: &str, subject: &str, spki: &[u8], signature_length: usize) -> Bytes {
    const START_OF_2020: u64 = 1_577_836_800;
    let build = |name| {
        let contents = Contents {
            serial_number: 1,
            issuer,
            not_before: START_OF_2020,
            subject,
            spki,
            extensions: vec![name],
        };
        contents.sign(|_| vec![0; signature_length])
    };
    dns_name(subject)
        .and_then(build)
        .expect("the names and the key are well formed")
}
