//! Signature keys, from aws-lc-rs and liboqs.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::KeySize;
use aws_lc_rs::signature::{
    self as lc, EcdsaKeyPair, EcdsaSigningAlgorithm, Ed25519KeyPair, KeyPair, PqdsaKeyPair,
    PqdsaSigningAlgorithm, RsaKeyPair,
};
use zeroize::Zeroizing;

use crate::{Error, SignatureAlgorithm};

enum Family {
    MlDsa(&'static PqdsaSigningAlgorithm),
    Ecdsa(&'static EcdsaSigningAlgorithm),
    Ed25519,
    Rsa,
    #[cfg(feature = "more-algorithms")]
    Falcon(kemtls_oqs::Falcon),
}

fn family(algorithm: SignatureAlgorithm) -> Family {
    match algorithm {
        SignatureAlgorithm::MlDsa44 => Family::MlDsa(&lc::ML_DSA_44_SIGNING),
        SignatureAlgorithm::MlDsa65 => Family::MlDsa(&lc::ML_DSA_65_SIGNING),
        SignatureAlgorithm::MlDsa87 => Family::MlDsa(&lc::ML_DSA_87_SIGNING),
        SignatureAlgorithm::EcdsaP256 => Family::Ecdsa(&lc::ECDSA_P256_SHA256_ASN1_SIGNING),
        SignatureAlgorithm::EcdsaP384 => Family::Ecdsa(&lc::ECDSA_P384_SHA384_ASN1_SIGNING),
        SignatureAlgorithm::EcdsaP521 => Family::Ecdsa(&lc::ECDSA_P521_SHA512_ASN1_SIGNING),
        SignatureAlgorithm::Ed25519 => Family::Ed25519,
        SignatureAlgorithm::Rsa => Family::Rsa,
        #[cfg(feature = "more-algorithms")]
        SignatureAlgorithm::Falcon512 => Family::Falcon(kemtls_oqs::Falcon::Falcon512),
        #[cfg(feature = "more-algorithms")]
        SignatureAlgorithm::Falcon1024 => Family::Falcon(kemtls_oqs::Falcon::Falcon1024),
    }
}

/// A fresh key in PKCS #8.
pub(crate) fn generate(algorithm: SignatureAlgorithm) -> Result<Zeroizing<Vec<u8>>, Error> {
    let document = match family(algorithm) {
        Family::MlDsa(scheme) => PqdsaKeyPair::generate(scheme).and_then(|key| key.to_pkcs8v1()),
        Family::Ecdsa(scheme) => EcdsaKeyPair::generate(scheme).and_then(|key| key.to_pkcs8v1()),
        Family::Ed25519 => Ed25519KeyPair::generate().and_then(|key| key.to_pkcs8v1()),
        Family::Rsa => {
            let der = RsaKeyPair::generate(KeySize::Rsa3072).and_then(|key| key.as_der());
            return Ok(Zeroizing::new(der.map_err(Error::new)?.as_ref().to_vec()));
        }
        #[cfg(feature = "more-algorithms")]
        Family::Falcon(scheme) => {
            let (public, secret) = scheme.generate().map_err(Error::new)?;
            return crate::private_key::pkcs8_of_pair(algorithm.oid(), secret.expose(), &public);
        }
    };
    Ok(Zeroizing::new(
        document.map_err(Error::new)?.as_ref().to_vec(),
    ))
}

pub(crate) enum Signer {
    MlDsa(PqdsaKeyPair),
    Ecdsa(EcdsaKeyPair),
    Ed25519(Ed25519KeyPair),
    Rsa(RsaKeyPair),
    #[cfg(feature = "more-algorithms")]
    Falcon(falcon::Key),
}

impl Signer {
    /// `None` unless `der` is a consistent key of this algorithm.
    pub(crate) fn parse(algorithm: SignatureAlgorithm, der: &[u8]) -> Option<Self> {
        match family(algorithm) {
            Family::MlDsa(scheme) => PqdsaKeyPair::from_pkcs8(scheme, der).ok().map(Self::MlDsa),
            Family::Ecdsa(scheme) => EcdsaKeyPair::from_private_key_der(scheme, der)
                .ok()
                .map(Self::Ecdsa),
            Family::Ed25519 => Ed25519KeyPair::from_pkcs8(der).ok().map(Self::Ed25519),
            Family::Rsa => RsaKeyPair::from_pkcs8(der)
                .or_else(|_| RsaKeyPair::from_der(der))
                .ok()
                .map(Self::Rsa),
            #[cfg(feature = "more-algorithms")]
            Family::Falcon(scheme) => {
                falcon::Key::parse(scheme, algorithm.oid(), der).map(Self::Falcon)
            }
        }
    }

    pub(crate) fn public_key_der(&self) -> Result<Vec<u8>, Error> {
        let der = match self {
            Self::MlDsa(key) => key.public_key().as_der(),
            Self::Ecdsa(key) => key.public_key().as_der(),
            Self::Ed25519(key) => key.public_key().as_der(),
            Self::Rsa(key) => key.public_key().as_der(),
            #[cfg(feature = "more-algorithms")]
            Self::Falcon(key) => return Ok(key.public_key_der.clone()),
        };
        Ok(der.map_err(Error::new)?.as_ref().to_vec())
    }

    pub(crate) fn sign(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        let signature = match self {
            Self::MlDsa(key) => {
                let mut signature = vec![0; key.algorithm().signature_len()];
                key.sign(message, &mut signature).map(|_| signature)
            }
            Self::Ecdsa(key) => key
                .sign(&SystemRandom::new(), message)
                .map(|s| s.as_ref().to_vec()),
            Self::Rsa(key) => {
                let mut signature = vec![0; key.public_modulus_len()];
                key.sign(
                    &lc::RSA_PKCS1_SHA256,
                    &SystemRandom::new(),
                    message,
                    &mut signature,
                )
                .map(|()| signature)
            }
            Self::Ed25519(key) => key.try_sign(message).map(|s| s.as_ref().to_vec()),
            #[cfg(feature = "more-algorithms")]
            Self::Falcon(key) => return key.scheme.sign(&key.secret, message).map_err(Error::new),
        };
        signature.map_err(|_| Error::new("signing failed"))
    }
}

#[cfg(feature = "more-algorithms")]
mod falcon {
    use der::asn1::{BitStringRef, ObjectIdentifier, OctetStringRef};
    use der::{Decode, Encode};
    use kemtls_oqs::Falcon;
    use pkcs8::PrivateKeyInfoRef;
    use pkcs8::spki::SubjectPublicKeyInfoRef;
    use zeroize::Zeroizing;

    pub(crate) struct Key {
        pub(super) scheme: Falcon,
        pub(super) secret: Zeroizing<Vec<u8>>,
        pub(super) public_key_der: Vec<u8>,
    }

    impl Key {
        pub(super) fn parse(scheme: Falcon, oid: ObjectIdentifier, der: &[u8]) -> Option<Self> {
            let info = PrivateKeyInfoRef::from_der(der)
                .ok()
                .filter(|info| info.algorithm.oid == oid)?;
            let pair = <&OctetStringRef>::from_der(info.private_key.as_bytes()).ok()?;
            let (secret, public) = pair.as_bytes().split_at_checked(scheme.secret_key_len())?;
            let probe = scheme.sign(secret, b"pairwise check").ok()?;
            scheme.verify(public, b"pairwise check", &probe).ok()?;
            let spki = SubjectPublicKeyInfoRef {
                algorithm: info.algorithm,
                subject_public_key: BitStringRef::from_bytes(public).ok()?,
            };
            Some(Self {
                scheme,
                secret: Zeroizing::new(secret.to_vec()),
                public_key_der: spki.to_der().ok()?,
            })
        }
    }
}
