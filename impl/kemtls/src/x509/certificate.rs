//! A borrowed view of the certificate fields that rustls-webpki does not expose.

use der::asn1::{AnyRef, BitStringRef, OctetStringRef};
use der::{Decode, Encode, Sequence, Tag, TagNumber, Tagged};
use pkcs8::spki::SubjectPublicKeyInfoRef;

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

impl<'a> Certificate<'a> {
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
        const DNS_NAME: Tag = Tag::ContextSpecific {
            constructed: false,
            number: TagNumber(2),
        };
        let names = self
            .extension::<Vec<AnyRef<'a>>>(SUBJECT_ALT_NAME)?
            .unwrap_or_default();
        let names = names.into_iter().filter(|name| name.tag() == DNS_NAME);
        Ok(names
            .map(|name| String::from_utf8_lossy(name.value()).into())
            .collect())
    }

    fn extension<T: Decode<'a, Error = der::Error>>(&self, id: &[u8]) -> der::Result<Option<T>> {
        let mut extensions = self.tbs.extensions.iter().flatten();
        let found = extensions.find(|extension| extension.id.value() == id);
        found
            .map(|extension| T::from_der(extension.value.as_bytes()))
            .transpose()
    }
}
