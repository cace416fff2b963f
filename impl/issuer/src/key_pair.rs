//! Making and reading keys of every algorithm.

use std::fmt;

use aws_lc_rs::encoding::AsDer;
use der::asn1::ObjectIdentifier;
use der::{Decode, Tag, TagNumber};
use kemtls::KemAlgorithm;
use kemtls::x509::{PemOrDer, PrivateKey};
use pkcs8::PrivateKeyInfoRef;
use zeroize::Zeroizing;

use crate::private_key::{pkcs8, tagged};
use crate::signer::{self, Signer};
use crate::{Error, KeyAlgorithm, SignatureAlgorithm};

/// The arc of the KEMs with no assigned OID, whether or not this build has them.
const PRIVATE_KEMS: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.6.1.4.1.32473");

/// A private key with its public key. It is wiped when dropped.
pub struct KeyPair {
    algorithm: KeyAlgorithm,
    pkcs8: Zeroizing<Vec<u8>>,
    public_key: Vec<u8>,
    signer: Option<Signer>,
}

impl KeyPair {
    /// Makes a fresh key. ML-KEM and ML-DSA keys are kept in the seed form.
    pub fn generate(algorithm: impl Into<KeyAlgorithm>) -> Result<Self, Error> {
        Self::from_der(&match algorithm.into() {
            KeyAlgorithm::Kem(algorithm) => generate_kem_key(algorithm)?,
            KeyAlgorithm::Signature(algorithm) => signer::generate(algorithm)?,
        })
    }

    /// Takes the one private key in a file.
    pub fn from_file(file: &PemOrDer) -> Result<Self, Error> {
        Self::from_der(file.private_key_der()?.secret_der())
            .map_err(|error| file.error(error).into())
    }

    /// Reads PKCS #8, SEC 1 for ECDSA, or PKCS #1 for RSA. A key whose parts disagree is refused.
    pub fn from_der(der: &[u8]) -> Result<Self, Error> {
        let oid = PrivateKeyInfoRef::from_der(der).map(|info| info.algorithm.oid);
        if oid.is_ok_and(|oid| kem_with_oid(oid).is_some() || oid.parent() == Some(PRIVATE_KEMS)) {
            let key = PrivateKey::from_pkcs8_der(der)?;
            return Ok(Self {
                algorithm: key.public_key().algorithm().into(),
                pkcs8: Zeroizing::new(der.to_vec()),
                public_key: key.public_key().spki_der().to_vec(),
                signer: None,
            });
        }
        let (algorithm, signer) = SignatureAlgorithm::ALL
            .iter()
            .find_map(|&algorithm| Some((algorithm, Signer::parse(algorithm, der)?)))
            .ok_or_else(|| {
                Error::new(
                    "the private key is inconsistent, malformed or unsupported: a CA's must be ML-DSA, \
                     Ed25519, ECDSA on P-256, P-384 or P-521, or RSA of 2048 to 8192 bits",
                )
            })?;
        let pkcs8 = match &signer {
            Signer::Ecdsa(key) => key.to_pkcs8v1().map_err(Error::new)?.as_ref().to_vec(),
            Signer::Rsa(key) => key.as_der().map_err(Error::new)?.as_ref().to_vec(),
            _ => der.to_vec(),
        };
        Ok(Self {
            algorithm: algorithm.into(),
            pkcs8: Zeroizing::new(pkcs8),
            public_key: signer.public_key_der()?,
            signer: Some(signer),
        })
    }

    /// The key's algorithm.
    pub fn algorithm(&self) -> KeyAlgorithm {
        self.algorithm
    }

    /// The private key in PKCS #8.
    pub fn secret_pkcs8_der(&self) -> &[u8] {
        &self.pkcs8
    }

    /// The SubjectPublicKeyInfo.
    pub fn public_key_der(&self) -> &[u8] {
        &self.public_key
    }

    pub(crate) fn signer(&self) -> Result<(SignatureAlgorithm, &Signer), Error> {
        match (self.algorithm, &self.signer) {
            (KeyAlgorithm::Signature(algorithm), Some(signer)) => Ok((algorithm, signer)),
            (algorithm, _) => Err(Error::new(format!(
                "a CA needs a signature key such as ML-DSA-65, and {algorithm} cannot sign"
            ))),
        }
    }
}

impl fmt::Debug for KeyPair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KeyPair({})", self.algorithm)
    }
}

pub(crate) fn kem_with_oid(oid: ObjectIdentifier) -> Option<KemAlgorithm> {
    KemAlgorithm::ALL
        .iter()
        .copied()
        .find(|kem| kem.oid() == oid.as_bytes())
}

fn generate_kem_key(algorithm: KemAlgorithm) -> Result<Zeroizing<Vec<u8>>, Error> {
    use KemAlgorithm::*;
    const SEED: Tag = Tag::ContextSpecific {
        constructed: false,
        number: TagNumber(0),
    };
    let oid = ObjectIdentifier::from_bytes(&algorithm.oid()).map_err(Error::new)?;
    let mut seed = Zeroizing::new([0; 64]);
    aws_lc_rs::rand::fill(&mut seed[..]).map_err(|_| Error::new("no randomness is available"))?;
    #[cfg(feature = "more-algorithms")]
    let expanded = |kem: kemtls_oqs::Kem| {
        let (public, secret) = kem.generate().map_err(Error::new)?;
        crate::private_key::pkcs8_of_pair(oid, secret.expose(), &public)
    };
    match algorithm {
        MlKem512 | MlKem768 | MlKem1024 => pkcs8(oid, &tagged(SEED, &seed[..])?),
        X25519 => pkcs8(oid, &tagged(Tag::OctetString, &seed[..32])?),
        MlKem768X25519 => pkcs8(oid, &seed[..32]),
        #[cfg(feature = "more-algorithms")]
        Sntrup761 => expanded(kemtls_oqs::Kem::Sntrup761),
        #[cfg(feature = "more-algorithms")]
        ClassicMcEliece348864 => expanded(kemtls_oqs::Kem::ClassicMcEliece348864),
        other => Err(Error::new(format!(
            "{other} needs the feature more-algorithms of kemtls-issuer"
        ))),
    }
}
