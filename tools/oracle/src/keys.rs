//! Keys and certificates, from PEM or DER.

use std::path::Path;

use der::asn1::{BitStringRef, ObjectIdentifier, OctetStringRef};
use der::{AnyRef, Decode, Encode, Sequence, Tag, TagNumber, Tagged};
use kemtls_spec::base::list::List;
use kemtls_spec::message::CertificateEntry;
use kemtls_spec::profile::Kem;
use pkcs8::{AlgorithmIdentifierRef, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use rustls_pki_types::pem::PemObject;
use rustls_pki_types::{CertificateDer, PrivatePkcs8KeyDer, SubjectPublicKeyInfoDer};
use x509_cert::Certificate;

use crate::names::KEMS;
use crate::{Bytes, Error, Identity, PublicKey, file, kem};

const MAX_FILE_SIZE: u64 = 4 << 20;

fn oid(kem: Kem) -> ObjectIdentifier {
    ObjectIdentifier::new_unwrap(match kem {
        Kem::DhKemX25519 => "1.3.101.110",
        Kem::MlKem512 => "2.16.840.1.101.3.4.4.1",
        Kem::MlKem768 => "2.16.840.1.101.3.4.4.2",
        Kem::MlKem1024 => "2.16.840.1.101.3.4.4.3",
        Kem::MlKem768X25519 => "1.3.6.1.4.1.62253.25722",
        // An identifier for tests (RFC 7229), since the oracle has no such KEM.
        Kem::Other(..) => "1.3.6.1.5.5.7.13.1",
    })
}

fn kem_of(algorithm: &AlgorithmIdentifierRef) -> Option<Kem> {
    let mut kems = KEMS.iter().map(|&(kem, _)| kem);
    kems.find(|&kem| oid(kem) == algorithm.oid && algorithm.parameters.is_none())
}

/// The DER SubjectPublicKeyInfo.
pub fn spki(key: &PublicKey) -> Bytes {
    let algorithm = AlgorithmIdentifierRef {
        oid: oid(key.kem),
        parameters: None,
    };
    BitStringRef::from_bytes(&key.key)
        .and_then(|subject_public_key| {
            SubjectPublicKeyInfoRef {
                algorithm,
                subject_public_key,
            }
            .to_der()
        })
        .expect("a key is far below DER's limit on lengths")
        .into()
}

/// The key in a DER SubjectPublicKeyInfo, if it is for an authentication KEM.
pub fn public_key_from_spki(der: &[u8]) -> Option<PublicKey> {
    let info = SubjectPublicKeyInfoRef::from_der(der).ok()?;
    Some(PublicKey {
        kem: kem_of(&info.algorithm)?,
        key: Bytes::of(info.subject_public_key.as_bytes()?),
    })
}

/// The key in a DER certificate, if it is for an authentication KEM.
pub fn public_key_from_certificate(der: &[u8]) -> Option<PublicKey> {
    let certificate = Certificate::from_der(der).ok()?;
    public_key_from_spki(
        &certificate
            .tbs_certificate()
            .subject_public_key_info()
            .to_der()
            .ok()?,
    )
}

/// The certificates of a Certificate message.
pub fn certificates_of(chain: &List<CertificateEntry<Bytes>>) -> Vec<Bytes> {
    chain
        .0
        .iter()
        .map(|entry| entry.certificate.clone())
        .collect()
}

/// The entries of a Certificate message, with no extensions.
pub fn entries_of(chain: impl IntoIterator<Item = Bytes>) -> List<CertificateEntry<Bytes>> {
    let entry = |certificate| CertificateEntry {
        certificate,
        extensions: List::empty(),
    };
    List(chain.into_iter().map(entry).collect())
}

/// An identity whose private key is the start of `seed`. Nothing ties it to the chain.
pub fn identity_from_seed(kem: Kem, seed: &[u8], chain: Vec<Bytes>) -> Result<Identity, Error> {
    let seed = seed
        .get(..kem::seed_length(kem))
        .ok_or_else(|| Error::new("the seed is too short"))?;
    identity_from_key(kem, Bytes::of(seed), chain)
}

fn identity_from_key(kem: Kem, private_key: Bytes, chain: Vec<Bytes>) -> Result<Identity, Error> {
    let key = kem::public_key(kem, &private_key)
        .ok_or_else(|| Error::new("the private key is malformed"))?;
    Ok(Identity {
        chain: entries_of(chain),
        public_key: PublicKey { kem, key },
        private_key,
    })
}

/// An identity from DER certificates and the leaf's DER PKCS#8 key.
pub fn identity_from_der(chain: Vec<Bytes>, pkcs8: &[u8]) -> Result<Identity, Error> {
    let certified = chain
        .first()
        .and_then(|leaf| public_key_from_certificate(leaf));
    let certified =
        certified.ok_or_else(|| Error::new("the first certificate does not hold a KEM key"))?;
    let info = PrivateKeyInfoRef::from_der(pkcs8)
        .map_err(|_| Error::new("not an unencrypted PKCS#8 private key"))?;
    let kem =
        kem_of(&info.algorithm).ok_or_else(|| Error::new("the private key is not for a KEM"))?;
    let private_key = unwrap_private_key(kem, info.private_key.as_bytes());
    let identity = identity_from_key(
        kem,
        private_key.ok_or_else(|| Error::new("the private key is malformed"))?,
        chain,
    )?;
    if identity.public_key != certified {
        return Err(Error::new("the private key does not match the certificate"));
    }
    // Only a round trip shows a damaged secret vector in an expanded key.
    kem::encapsulate(kem, &certified.key, &[1; 64])
        .filter(|sent| {
            kem::decapsulate(kem, &identity.private_key, &sent.ciphertext).as_ref()
                == Some(&sent.secret)
        })
        .map(|_| identity)
        .ok_or_else(|| Error::new("the private key does not decapsulate"))
}

#[derive(Sequence)]
struct BothForms<'a> {
    seed: &'a OctetStringRef,
    expanded: &'a OctetStringRef,
}

/// RFC 8410 for X25519, the bare seed for X-Wing, and the three forms of RFC 9935 for ML-KEM.
fn unwrap_private_key(kem: Kem, wrapped: &[u8]) -> Option<Bytes> {
    if kem == Kem::MlKem768X25519 {
        return Some(Bytes::of(wrapped));
    }
    let choice = AnyRef::from_der(wrapped).ok()?;
    match choice.tag() {
        Tag::OctetString
        | Tag::ContextSpecific {
            constructed: false,
            number: TagNumber(0),
        } => Some(Bytes::of(choice.value())),
        Tag::Sequence => {
            let both = BothForms::from_der(wrapped).ok()?;
            kem::expand_seed(kem, both.seed.as_bytes())
                .filter(|expanded| expanded.as_slice() == both.expanded.as_bytes())
        }
        _ => None,
    }
}

/// Every PEM block of one kind, or the whole file if it is DER.
fn read_objects<T: PemObject>(path: &Path, der_of: fn(&T) -> &[u8]) -> Result<Vec<Bytes>, Error> {
    let contents = file::read(path, MAX_FILE_SIZE)?;
    if AnyRef::from_der(&contents).is_ok_and(|value| value.tag() == Tag::Sequence) {
        return Ok(vec![contents.into()]);
    }
    let text = file::decode_text(&contents);
    let text: String = text
        .lines()
        .flat_map(|line| [line.trim().trim_start_matches('\u{feff}'), "\n"])
        .collect();
    T::pem_slice_iter(text.as_bytes())
        .map(|object| object.map(|object| Bytes::of(der_of(&object))))
        .collect::<Result<_, _>>()
        .map_err(|_| Error::in_file(path, "a PEM block is damaged"))
}

/// The certificates in a file, as DER. There is at least one.
pub fn load_certificates(path: &Path) -> Result<Vec<Bytes>, Error> {
    let certificates = read_objects::<CertificateDer>(path, |der| der)?;
    if certificates.is_empty() {
        return Err(Error::in_file(path, "it holds no certificate"));
    }
    match certificates
        .iter()
        .position(|der| Certificate::from_der(der).is_err())
    {
        Some(index) => Err(Error::in_file(
            path,
            format!("certificate {} is not X.509", index + 1),
        )),
        None => Ok(certificates),
    }
}

/// The KEM key in a certificate file or a public key file.
pub fn load_public_key(path: &Path) -> Result<PublicKey, Error> {
    let certificates = read_objects::<CertificateDer>(path, |der| der)?;
    let keys = read_objects::<SubjectPublicKeyInfoDer>(path, |der| der)?;
    (certificates
        .first()
        .and_then(|der| public_key_from_certificate(der)))
    .or_else(|| keys.first().and_then(|der| public_key_from_spki(der)))
    .filter(|key| kem::encapsulate(key.kem, &key.key, &[1; 64]).is_some())
    .ok_or_else(|| Error::in_file(path, "it holds no valid KEM public key or certificate"))
}

/// A chain, leaf first, and the private key that must match it.
pub fn load_identity(chain: &Path, key: &Path) -> Result<Identity, Error> {
    let certificates = load_certificates(chain)?;
    let keys = read_objects::<PrivatePkcs8KeyDer>(key, |der| der.secret_pkcs8_der())?;
    let pkcs8 = keys
        .first()
        .ok_or_else(|| Error::in_file(key, "it holds no unencrypted PKCS#8 private key"))?;
    identity_from_der(certificates, pkcs8).map_err(|error| {
        Error::new(format!(
            "{} with {}: {error}",
            key.display(),
            chain.display()
        ))
    })
}
