//! The algorithms that keys can be made for.

use std::fmt;
use std::str::FromStr;

use der::asn1::{Any, ObjectIdentifier};
use kemtls::KemAlgorithm;
use x509_cert::spki::AlgorithmIdentifierOwned;

use crate::Error;

/// The algorithm of a CA's key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SignatureAlgorithm {
    MlDsa44,
    MlDsa65,
    MlDsa87,
    EcdsaP256,
    EcdsaP384,
    Ed25519,
    EcdsaP521,
    /// PKCS #1 v1.5 with SHA-256. A new key has 3072 bits.
    Rsa,
    #[cfg(feature = "more-algorithms")]
    Falcon512,
    #[cfg(feature = "more-algorithms")]
    Falcon1024,
}

impl SignatureAlgorithm {
    /// Every algorithm in this build.
    pub const ALL: &[Self] = &[
        Self::MlDsa44,
        Self::MlDsa65,
        Self::MlDsa87,
        Self::EcdsaP256,
        Self::EcdsaP384,
        Self::EcdsaP521,
        Self::Ed25519,
        Self::Rsa,
        #[cfg(feature = "more-algorithms")]
        Self::Falcon512,
        #[cfg(feature = "more-algorithms")]
        Self::Falcon1024,
    ];

    /// The usual name, such as `ML-DSA-65`.
    pub fn name(self) -> &'static str {
        self.name_and_oid().0
    }

    /// The OID of its signatures, which but for ECDSA and RSA is also that of its keys.
    pub(crate) fn oid(self) -> ObjectIdentifier {
        ObjectIdentifier::new_unwrap(self.name_and_oid().1)
    }

    pub(crate) fn identifier(self) -> AlgorithmIdentifierOwned {
        AlgorithmIdentifierOwned {
            oid: self.oid(),
            parameters: (self == Self::Rsa).then(Any::null),
        }
    }

    fn name_and_oid(self) -> (&'static str, &'static str) {
        match self {
            Self::MlDsa44 => ("ML-DSA-44", "2.16.840.1.101.3.4.3.17"),
            Self::MlDsa65 => ("ML-DSA-65", "2.16.840.1.101.3.4.3.18"),
            Self::MlDsa87 => ("ML-DSA-87", "2.16.840.1.101.3.4.3.19"),
            Self::EcdsaP256 => ("ECDSA-P256", "1.2.840.10045.4.3.2"),
            Self::EcdsaP384 => ("ECDSA-P384", "1.2.840.10045.4.3.3"),
            Self::EcdsaP521 => ("ECDSA-P521", "1.2.840.10045.4.3.4"),
            Self::Ed25519 => ("Ed25519", "1.3.101.112"),
            Self::Rsa => ("RSA", "1.2.840.113549.1.1.11"),
            #[cfg(feature = "more-algorithms")]
            Self::Falcon512 => ("Falcon-512", "1.3.9999.3.11"),
            #[cfg(feature = "more-algorithms")]
            Self::Falcon1024 => ("Falcon-1024", "1.3.9999.3.14"),
        }
    }
}

/// The algorithm of any key. It parses from its name, ignoring case and hyphens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KeyAlgorithm {
    /// For a KEMTLS server or client.
    Kem(KemAlgorithm),
    /// For a CA, or an ordinary TLS peer.
    Signature(SignatureAlgorithm),
}

impl KeyAlgorithm {
    /// Every algorithm in this build.
    pub fn all() -> impl Iterator<Item = Self> {
        let kems = KemAlgorithm::ALL.iter().copied().map(Self::Kem);
        kems.chain(SignatureAlgorithm::ALL.iter().copied().map(Self::Signature))
    }

    /// The usual name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Kem(algorithm) => algorithm.name(),
            Self::Signature(algorithm) => algorithm.name(),
        }
    }
}

impl From<KemAlgorithm> for KeyAlgorithm {
    fn from(algorithm: KemAlgorithm) -> Self {
        Self::Kem(algorithm)
    }
}

impl From<SignatureAlgorithm> for KeyAlgorithm {
    fn from(algorithm: SignatureAlgorithm) -> Self {
        Self::Signature(algorithm)
    }
}

impl fmt::Display for KeyAlgorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for KeyAlgorithm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let plain = |name: &str| name.replace(['-', '_'], "").to_ascii_lowercase();
        if plain(name).starts_with("frodokem") {
            return Err(Error::new(
                "FrodoKEM serves only as a key share: liboqs's variant is unfit for a long-term key",
            ));
        }
        Self::all()
            .find(|known| plain(known.name()) == plain(name))
            .ok_or_else(|| {
                let known: Vec<_> = Self::all().map(Self::name).collect();
                Error::new(format!(
                    "unknown algorithm; this build has {}",
                    known.join(", ")
                ))
            })
    }
}
