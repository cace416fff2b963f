//! Path validation by rustls-webpki, with libcrux's portable ML-DSA.

use alloc::{boxed::Box, format};
use core::fmt::Debug;
use core::time::Duration;

use kemtls_core::pki_types::{
    AlgorithmIdentifier, CertificateDer, InvalidSignature, ServerName,
    SignatureVerificationAlgorithm, TrustAnchor, UnixTime, alg_id,
};
use kemtls_core::provider::AuthKem;
use kemtls_core::verify::{PeerKey, ServerCertVerifier};
use kemtls_core::{Alert, Error};
use spki::der::Decode;
use spki::{ObjectIdentifier, SubjectPublicKeyInfoRef};
use webpki::{EndEntityCert, KeyUsage};

use crate::load;
use crate::meter::Work;

/// A CA's signature algorithm.
pub trait Signature: SignatureVerificationAlgorithm + 'static {
    /// Its entry in `signature_algorithms_cert`.
    const SCHEMES: &[u16];
}

/// The stack is at its deepest in the check, when the heap has room to spare.
#[inline(never)]
fn boxed<const N: usize, T>(
    bytes: &[u8],
    new: impl Fn([u8; N]) -> T,
) -> Result<Box<T>, InvalidSignature> {
    Ok(Box::new(new(bytes
        .try_into()
        .map_err(|_| InvalidSignature)?)))
}

macro_rules! ml_dsa {
    ($name:ident, $module:ident, $identifier:ident, $scheme:literal) => {
        #[derive(Debug)]
        pub struct $name;

        impl Signature for $name {
            const SCHEMES: &[u16] = &[$scheme];
        }

        impl SignatureVerificationAlgorithm for $name {
            fn verify_signature(
                &self,
                key: &[u8],
                message: &[u8],
                signature: &[u8],
            ) -> Result<(), InvalidSignature> {
                use libcrux_ml_dsa::{
                    MLDSASignature, MLDSAVerificationKey, $module::portable::verify,
                };
                let key = boxed(key, MLDSAVerificationKey::new)?;
                let signature = boxed(signature, MLDSASignature::new)?;
                Work::SignatureCheck
                    .count(|| verify(&key, message, &[], &signature))
                    .map_err(|_| InvalidSignature)
            }

            fn public_key_alg_id(&self) -> AlgorithmIdentifier {
                alg_id::$identifier
            }

            fn signature_alg_id(&self) -> AlgorithmIdentifier {
                alg_id::$identifier
            }
        }
    };
}

ml_dsa!(MlDsa44, ml_dsa_44, ML_DSA_44, 0x0904);
ml_dsa!(MlDsa65, ml_dsa_65, ML_DSA_65, 0x0905);

/// Trusts one root, for leaves of one ML-KEM parameter set. It does not check key usage.
pub struct Verifier<S> {
    signature: S,
    kem: AuthKem,
    anchor: TrustAnchor<'static>,
    now: UnixTime,
}

impl<S: Signature> Verifier<S> {
    /// Takes the root and the time from the host.
    pub fn new(signature: S, kem: AuthKem) -> Self {
        let seconds = u64::from_be_bytes(load(c"now").try_into().expect("eight bytes"));
        let root = load(c"root.der").into();
        let anchor = webpki::anchor_from_trusted_cert(&root)
            .expect("a certificate")
            .to_owned();
        Self {
            signature,
            kem,
            anchor,
            now: UnixTime::since_unix_epoch(Duration::from_secs(seconds)),
        }
    }
}

impl<S: Signature> ServerCertVerifier for Verifier<S> {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
    ) -> Result<PeerKey, Error> {
        const NIST_KEMS: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.4");
        let leaf = EndEntityCert::try_from(leaf).map_err(refusal)?;
        let anchors = core::slice::from_ref(&self.anchor);
        leaf.verify_for_usage(
            &[&self.signature],
            anchors,
            intermediates,
            self.now,
            KeyUsage::server_auth(),
            None,
            None,
        )
        .map_err(refusal)?;
        leaf.verify_is_valid_for_subject_name(name)
            .map_err(refusal)?;

        let spki = leaf.subject_public_key_info();
        let spki =
            SubjectPublicKeyInfoRef::from_der(&spki).map_err(|_| refusal("a malformed key"))?;
        // The last arcs 1, 2 and 3 go with the HPKE identifiers 0x40, 0x41 and 0x42.
        if NIST_KEMS.push_arc(u32::from(self.kem.hpke_id() - 0x3F)) != Ok(spki.algorithm.oid) {
            return Err(refusal("a key of another algorithm"));
        }
        Ok(PeerKey::new(
            self.kem.scheme(),
            spki.subject_public_key.raw_bytes().to_vec(),
        ))
    }

    fn signature_schemes(&self) -> &[u16] {
        S::SCHEMES
    }
}

/// For a device that only talks to the server whose key it stores. No X.509 code is linked.
pub struct NoCertificates(pub &'static [u16]);

impl ServerCertVerifier for NoCertificates {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
    ) -> Result<PeerKey, Error> {
        Err(refusal("this device trusts no CA"))
    }

    fn signature_schemes(&self) -> &[u16] {
        self.0
    }
}

fn refusal(reason: impl Debug) -> Error {
    Error::InvalidCertificate {
        alert: Alert::BAD_CERTIFICATE,
        reason: format!("{reason:?}"),
    }
}
