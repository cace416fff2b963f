//! KEM keys in PKCS #8 and SubjectPublicKeyInfo.

use std::fmt;

use der::asn1::{AnyRef, BitStringRef, OctetStringRef};
use der::{Decode, Encode, Sequence, Tag, TagNumber, Tagged};
use kemtls_core::pki_types::CertificateDer;
use kemtls_core::provider::DecapsulationKey;
use kemtls_core::{Identity, StoredKey};
use pkcs8::spki::{AlgorithmIdentifierRef, SubjectPublicKeyInfoRef};
use pkcs8::{ObjectIdentifier, PrivateKeyInfoRef};
use subtle::ConstantTimeEq;

use super::{LoadError, MAX_CERTIFICATE_SIZE, certificate, foreign};
use crate::KemAlgorithm;
use crate::crypto::hybrid::XWingKey;
use crate::crypto::liboqs::LiboqsKey;
use crate::crypto::x25519::DhKemKey;

/// A long-term KEM public key that has passed its algorithm's checks.
#[derive(Clone, PartialEq, Eq)]
pub struct PublicKey {
    algorithm: KemAlgorithm,
    raw: Vec<u8>,
    spki: Vec<u8>,
}

impl PublicKey {
    /// Reads a DER SubjectPublicKeyInfo.
    pub fn from_spki_der(der: &[u8]) -> Result<Self, LoadError> {
        let spki = SubjectPublicKeyInfoRef::from_der(der)
            .map_err(|error| LoadError::new(format!("malformed public key: {error}")))?;
        let (algorithm, raw) = kem_key(&spki)?;
        let kem = algorithm.auth_kem().kem();
        let sizes = kem.sizes();
        // A trial encapsulation runs every check that a handshake would.
        kem.encapsulate(raw, &vec![1; sizes.coins], &mut vec![0; sizes.ciphertext])
            .map_err(|_| LoadError::new(format!("not a valid {algorithm} public key")))?;
        Ok(Self {
            algorithm,
            raw: raw.to_vec(),
            spki: der.to_vec(),
        })
    }

    /// The KEM that the key belongs to.
    pub fn algorithm(&self) -> KemAlgorithm {
        self.algorithm
    }

    /// The key without its SubjectPublicKeyInfo.
    pub fn raw(&self) -> &[u8] {
        &self.raw
    }

    /// The DER SubjectPublicKeyInfo.
    pub fn spki_der(&self) -> &[u8] {
        &self.spki
    }

    /// This key as the server key of a PDK handshake.
    pub fn to_stored_key(&self) -> Result<StoredKey, LoadError> {
        StoredKey::new(&self.spki, self.algorithm.auth_kem(), self.raw.clone())
            .map_err(LoadError::new)
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PublicKey({})", self.algorithm)
    }
}

/// A long-term KEM private key. It is wiped when dropped.
pub struct PrivateKey {
    public_key: PublicKey,
    key: Box<dyn DecapsulationKey>,
}

impl PrivateKey {
    /// Reads unencrypted PKCS #8. An ML-KEM key may be in any of the three forms of RFC 9935, and
    /// is refused if its parts disagree.
    pub fn from_pkcs8_der(der: &[u8]) -> Result<Self, LoadError> {
        let info = PrivateKeyInfoRef::from_der(der)
            .map_err(|error| foreign::bare_key(der).map_or_else(|| malformed(error), malformed))?;
        let algorithm = kem_algorithm(&info.algorithm)?;
        let key = decapsulation_key(algorithm, info.private_key.as_bytes())?;
        if info
            .public_key
            .is_some_and(|stated| stated.as_bytes() != Some(key.public_key()))
        {
            return Err(inconsistent("it states another public key than its own"));
        }
        let spki = SubjectPublicKeyInfoRef {
            algorithm: info.algorithm,
            subject_public_key: BitStringRef::from_bytes(key.public_key()).map_err(malformed)?,
        };
        let public_key = PublicKey {
            algorithm,
            raw: key.public_key().to_vec(),
            spki: spki.to_der().map_err(malformed)?,
        };
        Ok(Self { public_key, key })
    }

    /// The matching public key.
    pub fn public_key(&self) -> &PublicKey {
        &self.public_key
    }

    /// Joins the key to its chain, leaf first. The leaf's DNS names and the chain's signature
    /// algorithms steer a server's choice among identities. With an empty chain, a server serves
    /// only clients that store the key, and only as `localhost` until [`Identity::with_names`] says otherwise.
    pub fn into_identity(self, chain: Vec<CertificateDer<'static>>) -> Result<Identity, LoadError> {
        if let Some(large) = chain.iter().find(|der| der.len() > MAX_CERTIFICATE_SIZE) {
            let size = large.len();
            return Err(LoadError::new(format!(
                "a certificate has {size} bytes, and the limit is {MAX_CERTIFICATE_SIZE}"
            )));
        }
        let parsed = certificate::parse_all(&chain)?;
        let schemes = parsed
            .iter()
            .filter(|certificate| !certificate.is_self_signed())
            .map(|certificate| certificate.signature_scheme())
            .collect();
        let mut names = vec!["localhost".into()];
        if let Some(leaf) = parsed.first() {
            let bad_leaf = |error| certificate::malformed(1, error);
            if leaf.public_key_der().map_err(bad_leaf)? != self.public_key.spki {
                return Err(LoadError::new(
                    "the private key does not match the first certificate",
                ));
            }
            names = leaf.dns_names().map_err(bad_leaf)?;
            // Some clients put an address in `server_name`, though RFC 6066 forbids it.
            let addresses = leaf.ip_addresses().map_err(bad_leaf)?;
            names.extend(addresses.iter().map(ToString::to_string));
        }
        let kem = self.public_key.algorithm.auth_kem();
        let identity = Identity::new(chain, &self.public_key.spki, kem, self.key);
        let identity = identity.map_err(LoadError::new)?;
        Ok(identity.with_names(names).with_signature_schemes(schemes))
    }
}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PrivateKey({})", self.public_key.algorithm)
    }
}

/// The algorithm and raw bytes of a public key, which is not yet checked.
pub(super) fn kem_key<'a>(
    spki: &SubjectPublicKeyInfoRef<'a>,
) -> Result<(KemAlgorithm, &'a [u8]), LoadError> {
    let algorithm = kem_algorithm(&spki.algorithm)?;
    let raw = spki.subject_public_key.as_bytes();
    Ok((
        algorithm,
        raw.ok_or_else(|| LoadError::new("the public key is not whole bytes"))?,
    ))
}

const FRODOKEM: [ObjectIdentifier; 3] = [
    ObjectIdentifier::new_unwrap("1.3.6.1.4.1.32473.65153"),
    ObjectIdentifier::new_unwrap("1.3.6.1.4.1.32473.65154"),
    ObjectIdentifier::new_unwrap("1.3.6.1.4.1.32473.65155"),
];

fn kem_algorithm(id: &AlgorithmIdentifierRef<'_>) -> Result<KemAlgorithm, LoadError> {
    match KemAlgorithm::from_oid(id.oid) {
        Some(algorithm) if id.parameters.is_none() => Ok(algorithm),
        Some(algorithm) => Err(LoadError::new(format!(
            "an {algorithm} key may not have parameters"
        ))),
        None if FRODOKEM.contains(&id.oid) => Err(LoadError::new(
            "FrodoKEM serves only as a key share: liboqs's variant is unfit for a long-term key",
        )),
        None => Err(LoadError::new(match signature_family(id.oid.as_bytes()) {
            Some(family) => not_a_kem_key(family),
            None => format!(
                "the key (algorithm {}) is not a KEM key that this build knows, such as ML-KEM-768",
                id.oid
            ),
        })),
    }
}

pub(super) fn not_a_kem_key(family: &str) -> String {
    format!("the key is a signature key ({family}), not a KEM key such as ML-KEM-768")
}

fn signature_family(oid: &[u8]) -> Option<&'static str> {
    Some(match oid {
        [0x60, 0x86, 0x48, 1, 101, 3, 4, 3, 17..=19] => "ML-DSA",
        [0x60, 0x86, 0x48, 1, 101, 3, 4, 3, 20..=31] => "SLH-DSA",
        [0x2A, 0x86, 0x48, 0x86, 0xF7, 13, 1, 1, 1 | 10] => "RSA",
        [0x2A, 0x86, 0x48, 0xCE, 0x38, 4, 1] => "DSA",
        [0x2A, 0x86, 0x48, 0xCE, 0x3D, 2, 1] => "ECDSA",
        [0x2B, 101, 112] => "Ed25519",
        [0x2B, 101, 113] => "Ed448",
        [0x2B, 0xCE, 0x0F, 3, 11 | 14] => "Falcon",
        _ => return None,
    })
}

fn decapsulation_key(
    algorithm: KemAlgorithm,
    body: &[u8],
) -> Result<Box<dyn DecapsulationKey>, LoadError> {
    let octets = || {
        Ok(<&OctetStringRef>::from_der(body)
            .map_err(malformed)?
            .as_bytes())
    };
    let wrong_length = |_| malformed(format!("wrong length for {algorithm}"));
    Ok(match algorithm.liboqs() {
        Some(kem) if kem.is_ml_kem() => Box::new(ml_kem_key(kem, body)?),
        // No standard form exists. As in oqs-provider, the public key follows the secret one.
        Some(kem) => {
            let halves = octets()?.split_at_checked(kem.secret_key_len());
            let (secret, public) = halves.ok_or_else(|| malformed("it is too short"))?;
            Box::new(LiboqsKey::from_expanded(kem, public, secret).map_err(inconsistent)?)
        }
        None if algorithm == KemAlgorithm::X25519 => {
            Box::new(DhKemKey::new(octets()?).map_err(wrong_length)?)
        }
        None => Box::new(XWingKey::new(body).map_err(wrong_length)?),
    })
}

#[derive(Sequence)]
struct SeedAndExpanded<'a> {
    seed: &'a OctetStringRef,
    expanded: &'a OctetStringRef,
}

/// RFC 9935 section 6: the tag tells the form.
fn ml_kem_key(kem: kemtls_oqs::Kem, body: &[u8]) -> Result<LiboqsKey, LoadError> {
    const SEED: Tag = Tag::ContextSpecific {
        constructed: false,
        number: TagNumber(0),
    };
    let from_seed =
        |seed| LiboqsKey::from_seed(kem, seed).map_err(|_| malformed("the seed is not 64 bytes"));
    // Forms that libraries wrote before the RFC.
    let outdated = |what| {
        LoadError::new(format!(
            "the private key is {what}, which is none of the forms of RFC 9935; \
             `openssl pkey` 3.5 converts it"
        ))
    };
    let bare_seed = || outdated("a bare 64-byte seed");
    if body.len() == 64 {
        return Err(bare_seed());
    } else if body.len() == kem.secret_key_len() {
        return Err(outdated("a bare expanded key"));
    }
    let form = AnyRef::from_der(body).map_err(malformed)?;
    let length = form.value().len();
    match form.tag() {
        SEED => from_seed(form.value()),
        Tag::OctetString if length == 64 => Err(bare_seed()),
        Tag::OctetString if length == kem.secret_key_len() + kem.public_key_len() => {
            Err(outdated("an expanded key followed by its public key"))
        }
        Tag::OctetString => kem
            .embedded_public_key(form.value())
            .and_then(|public| LiboqsKey::from_expanded(kem, public, form.value()))
            .map_err(inconsistent),
        Tag::Sequence => {
            let both = SeedAndExpanded::from_der(body).map_err(malformed)?;
            let key = from_seed(both.seed.as_bytes())?;
            if bool::from(key.expanded().ct_eq(both.expanded.as_bytes())) {
                Ok(key)
            } else {
                Err(inconsistent("its seed and its expanded form disagree"))
            }
        }
        _ => Err(malformed(
            "it is in none of the seed, expanded and both forms",
        )),
    }
}

fn malformed(reason: impl fmt::Display) -> LoadError {
    LoadError::new(format!("malformed private key: {reason}"))
}

fn inconsistent(reason: impl fmt::Display) -> LoadError {
    LoadError::new(format!("inconsistent private key: {reason}"))
}
