//! The signatures that a CA may use.

use der::asn1::UintRef;
use der::{Decode, Encode};
use kemtls_core::pki_types::{SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer, alg_id};
use pkcs8::spki::SubjectPublicKeyInfoRef;
use webpki::RawPublicKeyEntity;

use super::LoadError;

/// What `signature_algorithms_cert` asks for: ML-DSA, ECDSA P-256 and P-384, Ed25519 and Falcon.
pub(super) const ADVERTISED: &[u16] = &[
    0x0904,
    0x0905,
    0x0906,
    0x0403,
    0x0503,
    0x0807,
    #[cfg(feature = "more-algorithms")]
    0xFED7,
    #[cfg(feature = "more-algorithms")]
    0xFEDA,
];

/// What is accepted: also RSA and P-521, so that an existing root still works.
pub(super) fn accepted() -> Vec<&'static dyn SignatureVerificationAlgorithm> {
    [
        webpki::ALL_VERIFICATION_ALGS,
        #[cfg(feature = "more-algorithms")]
        falcon::ALGORITHMS,
    ]
    .concat()
}

/// `algorithm`, here and below, is the contents of a signature's AlgorithmIdentifier.
pub(super) fn is_accepted(algorithm: &[u8]) -> bool {
    matching(algorithm).next().is_some()
}

pub(super) fn verifies(algorithm: &[u8], spki: &[u8], message: &[u8], signature: &[u8]) -> bool {
    let spki = SubjectPublicKeyInfoDer::from(spki);
    RawPublicKeyEntity::try_from(&spki).is_ok_and(|key| {
        matching(algorithm).any(|known| key.verify_signature(known, message, signature).is_ok())
    })
}

fn matching(algorithm: &[u8]) -> impl Iterator<Item = &'static dyn SignatureVerificationAlgorithm> {
    let all = accepted().into_iter();
    all.filter(move |known| *known.signature_alg_id() == *algorithm)
}

/// The TLS SignatureScheme, or 0, which no peer lists. A certificate does not name its issuer's
/// curve, so for ECDSA the hash decides.
pub(super) fn scheme(algorithm: &[u8]) -> u16 {
    const NULL: &[u8] = &[5, 0];
    let schemes = [
        (alg_id::ML_DSA_44, 0x0904),
        (alg_id::ML_DSA_65, 0x0905),
        (alg_id::ML_DSA_87, 0x0906),
        (alg_id::ECDSA_SHA256, 0x0403),
        (alg_id::ECDSA_SHA384, 0x0503),
        (alg_id::ECDSA_SHA512, 0x0603),
        (alg_id::ED25519, 0x0807),
        (alg_id::ED448, 0x0808),
        (alg_id::RSA_PKCS1_SHA256, 0x0401),
        (alg_id::RSA_PKCS1_SHA384, 0x0501),
        (alg_id::RSA_PKCS1_SHA512, 0x0601),
        (alg_id::RSA_PSS_SHA256, 0x0804),
        (alg_id::RSA_PSS_SHA384, 0x0805),
        (alg_id::RSA_PSS_SHA512, 0x0806),
        #[cfg(feature = "more-algorithms")]
        (falcon::ALGORITHMS[0].signature_alg_id(), 0xFED7),
        #[cfg(feature = "more-algorithms")]
        (falcon::ALGORITHMS[1].signature_alg_id(), 0xFEDA),
    ];
    // RFC 4055 section 5 lets RSA's NULL parameters be absent.
    let found = schemes
        .iter()
        .find(|(id, _)| **id == *algorithm || id.strip_suffix(NULL) == Some(algorithm));
    found.map_or(0, |(_, scheme)| *scheme)
}

/// Refuses a DER SubjectPublicKeyInfo whose signatures a [`Verifier`](super::Verifier) cannot check.
pub fn check_ca_key(spki: &[u8]) -> Result<(), LoadError> {
    let malformed = |error| LoadError::new(format!("malformed public key: {error}"));
    let spki = SubjectPublicKeyInfoRef::from_der(spki).map_err(malformed)?;
    let mut id = spki.algorithm.oid.to_der().map_err(malformed)?;
    id.extend(spki.algorithm.parameters.to_der().map_err(malformed)?);
    let is_known = |known: &&dyn SignatureVerificationAlgorithm| *known.public_key_alg_id() == *id;
    if !accepted().iter().any(is_known) {
        return Err(LoadError::new(format!(
            "the key (algorithm {}) is unsupported: \
             a CA's must be ML-DSA, Ed25519, RSA, or ECDSA on P-256, P-384 or P-521",
            spki.algorithm.oid
        )));
    }
    if *alg_id::RSA_ENCRYPTION == *id {
        let numbers = Vec::<UintRef<'_>>::from_der(spki.subject_public_key.raw_bytes());
        let numbers = numbers.map_err(malformed)?;
        let modulus = numbers.first().map_or(&[][..], UintRef::as_bytes);
        let unused = modulus.first().map_or(0, |byte| byte.leading_zeros());
        let bits = modulus.len() * 8 - unused as usize;
        if !(2048..=8192).contains(&bits) {
            return Err(LoadError::new(format!(
                "the RSA key has {bits} bits, and a CA's must have 2048 to 8192"
            )));
        }
    }
    Ok(())
}

/// Stands for the issuer above a chain of one's own, whose key only the peer has. It passes any
/// signature of an accepted algorithm, so it never takes part in validating a peer.
pub(super) mod absent_issuer {
    use std::sync::LazyLock;

    use kemtls_core::pki_types::{
        AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm,
    };

    /// A key with NULL in place of an OID, which no certificate can hold.
    pub(crate) const KEY: &[u8] = b"\x30\x02\x05\x00\x03\x02\x00\x00";

    pub(crate) fn algorithms() -> Vec<&'static dyn SignatureVerificationAlgorithm> {
        static ALL: LazyLock<Vec<Unchecked>> = LazyLock::new(|| {
            let accepted = super::accepted().into_iter();
            accepted
                .map(|known| Unchecked(known.signature_alg_id()))
                .collect()
        });
        ALL.iter().map(|algorithm| algorithm as _).collect()
    }

    #[derive(Debug)]
    struct Unchecked(AlgorithmIdentifier);

    impl SignatureVerificationAlgorithm for Unchecked {
        fn verify_signature(&self, _: &[u8], _: &[u8], _: &[u8]) -> Result<(), InvalidSignature> {
            Ok(())
        }

        fn public_key_alg_id(&self) -> AlgorithmIdentifier {
            AlgorithmIdentifier::from_slice(&KEY[2..4])
        }

        fn signature_alg_id(&self) -> AlgorithmIdentifier {
            self.0
        }
    }
}

/// Falcon has no assigned identifiers yet. The OIDs and code points are oqs-provider's.
#[cfg(feature = "more-algorithms")]
mod falcon {
    use kemtls_core::pki_types::{
        AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm,
    };
    use kemtls_oqs::Falcon;

    /// 1.3.9999.3.11 and 1.3.9999.3.14.
    pub(super) const ALGORITHMS: &[&dyn SignatureVerificationAlgorithm] = &[
        &Algorithm(Falcon::Falcon512, b"\x06\x05\x2B\xCE\x0F\x03\x0B"),
        &Algorithm(Falcon::Falcon1024, b"\x06\x05\x2B\xCE\x0F\x03\x0E"),
    ];

    #[derive(Debug)]
    struct Algorithm(Falcon, &'static [u8]);

    impl SignatureVerificationAlgorithm for Algorithm {
        fn verify_signature(
            &self,
            public_key: &[u8],
            message: &[u8],
            signature: &[u8],
        ) -> Result<(), InvalidSignature> {
            self.0
                .verify(public_key, message, signature)
                .map_err(|_| InvalidSignature)
        }

        fn public_key_alg_id(&self) -> AlgorithmIdentifier {
            AlgorithmIdentifier::from_slice(self.1)
        }

        fn signature_alg_id(&self) -> AlgorithmIdentifier {
            self.public_key_alg_id()
        }
    }
}
