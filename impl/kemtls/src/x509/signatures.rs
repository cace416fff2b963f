//! The signatures that a CA may use.

use kemtls_core::pki_types::SignatureVerificationAlgorithm;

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
