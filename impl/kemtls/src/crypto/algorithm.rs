//! The authentication KEMs and their identifiers in TLS, HPKE and X.509.

use std::fmt;

use der::asn1::ObjectIdentifier;
use kemtls_core::AuthScheme;
use kemtls_core::provider::{AuthKem, Kem};

use super::hybrid::{X25519MlKem768, XWing};
use super::liboqs::Liboqs;
use super::x25519::DhKem;

macro_rules! kem_algorithms {
    ($($(#[cfg($gate:meta)])? $variant:ident: $name:literal, $scheme:literal, $hpke:literal, $oid:literal, $kem:expr;)*) => {
        /// The algorithm of a long-term KEM key.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum KemAlgorithm {
            $($(#[cfg($gate)])? #[doc = concat!($name, ", with the key OID ", $oid, ".")] $variant,)*
        }

        impl KemAlgorithm {
            /// Every algorithm in this build, in the default order of preference.
            pub const ALL: &[Self] = &[$($(#[cfg($gate)])? Self::$variant,)*];

            fn row(self) -> Row {
                match self {
                    $($(#[cfg($gate)])? Self::$variant => const { Row {
                        name: $name,
                        scheme: AuthScheme($scheme),
                        hpke_id: $hpke,
                        oid: ObjectIdentifier::new_unwrap($oid),
                        kem: &$kem,
                    } },)*
                }
            }
        }
    };
}

struct Row {
    name: &'static str,
    scheme: AuthScheme,
    hpke_id: u16,
    oid: ObjectIdentifier,
    kem: &'static dyn Kem,
}

// The last two have no assigned identifiers. Theirs are private-use code points, repeated as HPKE
// ids, and OIDs under the enterprise number that RFC 5612 reserves for examples.
kem_algorithms! {
    MlKem768: "ML-KEM-768", 0xFE41, 0x0041, "2.16.840.1.101.3.4.4.2", Liboqs(kemtls_oqs::Kem::MlKem768);
    MlKem1024: "ML-KEM-1024", 0xFE42, 0x0042, "2.16.840.1.101.3.4.4.3", Liboqs(kemtls_oqs::Kem::MlKem1024);
    MlKem512: "ML-KEM-512", 0xFE40, 0x0040, "2.16.840.1.101.3.4.4.1", Liboqs(kemtls_oqs::Kem::MlKem512);
    MlKem768X25519: "MLKEM768-X25519", 0xFE7A, 0x647A, "1.3.6.1.4.1.62253.25722", XWing(X25519MlKem768::DEFAULT);
    X25519: "X25519", 0xFE01, 0x0020, "1.3.101.110", DhKem;
    #[cfg(feature = "more-algorithms")]
    Sntrup761: "sntrup761", 0xFE80, 0xFE80, "1.3.6.1.4.1.32473.65152", Liboqs(kemtls_oqs::Kem::Sntrup761);
    #[cfg(feature = "more-algorithms")]
    ClassicMcEliece348864: "Classic-McEliece-348864", 0xFE84, 0xFE84, "1.3.6.1.4.1.32473.65156", Liboqs(kemtls_oqs::Kem::ClassicMcEliece348864);
}

impl KemAlgorithm {
    /// The usual name, such as `ML-KEM-768`.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// Its entry for a provider's `auth_kems`.
    pub fn auth_kem(self) -> AuthKem {
        let row = self.row();
        AuthKem::new(row.scheme, row.hpke_id, row.kem)
    }

    /// The OID of its keys, as the contents of a DER OBJECT IDENTIFIER.
    pub fn oid(self) -> Vec<u8> {
        self.row().oid.as_bytes().to_vec()
    }

    pub(crate) fn from_oid(oid: ObjectIdentifier) -> Option<Self> {
        Self::ALL.iter().copied().find(|kem| kem.row().oid == oid)
    }

    /// The liboqs KEM that is the whole of this algorithm.
    pub(crate) fn liboqs(self) -> Option<kemtls_oqs::Kem> {
        use kemtls_oqs::Kem;
        match self {
            Self::X25519 | Self::MlKem768X25519 => None,
            Self::MlKem512 => Some(Kem::MlKem512),
            Self::MlKem768 => Some(Kem::MlKem768),
            Self::MlKem1024 => Some(Kem::MlKem1024),
            #[cfg(feature = "more-algorithms")]
            Self::Sntrup761 => Some(Kem::Sntrup761),
            #[cfg(feature = "more-algorithms")]
            Self::ClassicMcEliece348864 => Some(Kem::ClassicMcEliece348864),
        }
    }
}

impl fmt::Display for KemAlgorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
