//! A borrowed view of the certificate fields that rustls-webpki does not expose.

use std::fmt;
use std::net::IpAddr;

use der::asn1::{AnyRef, BitStringRef, OctetStringRef};
use der::{Decode, Encode, Sequence, Tag, TagNumber, Tagged};
use kemtls_core::pki_types::CertificateDer;
use pkcs8::spki::SubjectPublicKeyInfoRef;

use super::{LoadError, signatures};

/// The largest single certificate that path validation takes, in bytes. A chain may be larger.
pub const MAX_CERTIFICATE_SIZE: usize = 0xFFFF;

const KEY_USAGE: &[u8] = &[0x55, 0x1D, 15];
const SUBJECT_ALT_NAME: &[u8] = &[0x55, 0x1D, 17];
const BASIC_CONSTRAINTS: &[u8] = &[0x55, 0x1D, 19];

/// Bits of the keyUsage extension (RFC 5280 section 4.2.1.3), with bit 0 lowest.
pub(super) mod usage {
    pub(crate) const KEY_ENCIPHERMENT: u16 = 1 << 2;
    pub(crate) const KEY_AGREEMENT: u16 = 1 << 4;
    pub(crate) const KEY_CERT_SIGN: u16 = 1 << 5;
}

#[derive(Sequence)]
pub(super) struct Certificate<'a> {
    tbs: TbsCertificate<'a>,
    signature_algorithm: AnyRef<'a>,
    signature: BitStringRef<'a>,
}

#[derive(Sequence)]
struct TbsCertificate<'a> {
    #[asn1(context_specific = "0", optional = "true")]
    version: Option<u8>,
    serial_number: AnyRef<'a>,
    signature: AnyRef<'a>,
    issuer: AnyRef<'a>,
    validity: AnyRef<'a>,
    subject: AnyRef<'a>,
    public_key: SubjectPublicKeyInfoRef<'a>,
    #[asn1(context_specific = "1", tag_mode = "IMPLICIT", optional = "true")]
    issuer_unique_id: Option<BitStringRef<'a>>,
    #[asn1(context_specific = "2", tag_mode = "IMPLICIT", optional = "true")]
    subject_unique_id: Option<BitStringRef<'a>>,
    #[asn1(context_specific = "3", optional = "true")]
    extensions: Option<Vec<Extension<'a>>>,
}

#[derive(Sequence)]
struct Extension<'a> {
    // Not an `ObjectIdentifier`, which cannot hold the long arcs of some private extensions.
    id: AnyRef<'a>,
    critical: Option<bool>,
    value: &'a OctetStringRef,
}

#[derive(Sequence)]
struct BasicConstraints<'a> {
    is_ca: Option<bool>,
    path_length: Option<der::asn1::UintRef<'a>>,
}

/// `number` is the certificate's place in its file, from 1.
pub(super) fn parse(der: &[u8], number: usize) -> Result<Certificate<'_>, LoadError> {
    Certificate::from_der(der).map_err(|error| malformed(number, error))
}

pub(super) fn parse_all<'a>(
    chain: &'a [CertificateDer<'_>],
) -> Result<Vec<Certificate<'a>>, LoadError> {
    let numbered = chain.iter().zip(1..);
    numbered.map(|(der, number)| parse(der, number)).collect()
}

pub(super) fn malformed(number: usize, error: impl fmt::Display) -> LoadError {
    LoadError::new(format!("certificate {number} is malformed: {error}"))
}

impl<'a> Certificate<'a> {
    pub(super) fn subject(&self) -> &'a [u8] {
        self.tbs.subject.value()
    }

    pub(super) fn issuer(&self) -> &'a [u8] {
        self.tbs.issuer.value()
    }

    pub(super) fn signature_scheme(&self) -> u16 {
        signatures::scheme(self.signature_algorithm.value())
    }

    /// An old root may have signed itself with SHA-1. No path leads through a signature that we
    /// cannot check, so then the names alone decide.
    pub(super) fn is_self_signed(&self) -> bool {
        let algorithm = self.signature_algorithm.value();
        let signed_by_own_key = || match (self.public_key_der(), self.tbs.to_der()) {
            (Ok(key), Ok(message)) => {
                signatures::verifies(algorithm, &key, &message, self.signature.raw_bytes())
            }
            _ => false,
        };
        self.subject() == self.issuer()
            && (!signatures::is_accepted(algorithm) || signed_by_own_key())
    }

    pub(super) fn public_key(&self) -> &SubjectPublicKeyInfoRef<'a> {
        &self.tbs.public_key
    }

    pub(super) fn public_key_der(&self) -> der::Result<Vec<u8>> {
        self.tbs.public_key.to_der()
    }

    /// `None` if the certificate does not restrict its key.
    pub(super) fn key_usage(&self) -> der::Result<Option<u16>> {
        let bits = self.extension::<BitStringRef<'a>>(KEY_USAGE)?;
        Ok(bits.map(|bits| {
            let set = bits.bits().enumerate().filter(|(_, is_set)| *is_set);
            // Bits past the defined ones all land on the last, which no rule allows.
            set.fold(0, |mask, (index, _)| mask | 1 << index.min(15))
        }))
    }

    /// Whether nothing in the certificate forbids its key to sign others.
    pub(super) fn may_sign_certificates(&self) -> der::Result<bool> {
        let constraints = self.extension::<BasicConstraints<'a>>(BASIC_CONSTRAINTS)?;
        Ok(
            constraints.is_none_or(|constraints| constraints.is_ca == Some(true))
                && self
                    .key_usage()?
                    .is_none_or(|bits| bits & usage::KEY_CERT_SIGN != 0),
        )
    }

    pub(super) fn dns_names(&self) -> der::Result<Vec<String>> {
        let names = self.alternative_names(TagNumber(2))?;
        Ok(names
            .map(|name| String::from_utf8_lossy(name).into())
            .collect())
    }

    pub(super) fn ip_addresses(&self) -> der::Result<Vec<IpAddr>> {
        let address = |bytes: &[u8]| {
            let v4 = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
            v4.or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from))
                .ok()
        };
        let names = self.alternative_names(TagNumber(7))?;
        Ok(names.filter_map(address).collect())
    }

    fn alternative_names(&self, number: TagNumber) -> der::Result<impl Iterator<Item = &'a [u8]>> {
        let wanted = Tag::ContextSpecific {
            constructed: false,
            number,
        };
        let names = self.extension::<Vec<AnyRef<'a>>>(SUBJECT_ALT_NAME)?;
        let names = names.into_iter().flatten();
        Ok(names
            .filter(move |name| name.tag() == wanted)
            .map(|name| name.value()))
    }

    fn extension<T: Decode<'a, Error = der::Error>>(&self, id: &[u8]) -> der::Result<Option<T>> {
        let mut extensions = self.tbs.extensions.iter().flatten();
        let found = extensions.find(|extension| extension.id.value() == id);
        found
            .map(|extension| T::from_der(extension.value.as_bytes()))
            .transpose()
    }
}
