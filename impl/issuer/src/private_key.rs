//! Private keys in PKCS #8.

use der::asn1::{AnyRef, ObjectIdentifier, OctetStringRef};
use der::{Encode, Tag};
use pkcs8::PrivateKeyInfoRef;
use pkcs8::spki::AlgorithmIdentifierRef;
use zeroize::Zeroizing;

use crate::Error;

/// The form for algorithms with no standard one: the secret key, then the public key.
#[cfg(feature = "more-algorithms")]
pub(crate) fn pkcs8_of_pair(
    oid: ObjectIdentifier,
    secret: &[u8],
    public: &[u8],
) -> Result<Zeroizing<Vec<u8>>, Error> {
    pkcs8(
        oid,
        &tagged(Tag::OctetString, &Zeroizing::new([secret, public].concat()))?,
    )
}

pub(crate) fn tagged(tag: Tag, value: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
    let der = AnyRef::new(tag, value).and_then(|any| any.to_der());
    der.map(Zeroizing::new).map_err(Error::new)
}

pub(crate) fn pkcs8(oid: ObjectIdentifier, body: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
    let algorithm = AlgorithmIdentifierRef {
        oid,
        parameters: None,
    };
    let der =
        OctetStringRef::new(body).and_then(|body| PrivateKeyInfoRef::new(algorithm, body).to_der());
    der.map(Zeroizing::new).map_err(Error::new)
}
