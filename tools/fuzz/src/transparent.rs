//! Cryptography that hides nothing. With it, a mutation of a record reaches the parser behind the
//! encryption, and no mutation is wasted on a kilobyte of key.

use std::sync::Arc;

use kemtls::pki_types::{CertificateDer, ServerName};
use kemtls::provider::{
    Aead, AeadKey, AuthKem, CryptoProvider, DecapsulationKey, Group, Kem, KemSizes, NONCE_LEN,
    Purpose, Random, ReplayGuard, SharedSecret, Suite, TAG_LEN,
};
use kemtls::verify::{ClientCertVerifier, PeerKey, ServerCertVerifier};
use kemtls::{Alert, AuthScheme, Error, Identity, NamedGroup, StoredKey};

const LEN: usize = 4;
const AUTH_KEM: AuthKem = AuthKem::new(AuthScheme::MLKEM768, 0x41, &Transparent);

pub struct Transparent;

pub fn provider() -> CryptoProvider {
    CryptoProvider::new(
        vec![
            Suite::aes_128_gcm_sha256(&Transparent),
            Suite::aes_256_gcm_sha384(&Transparent),
        ],
        [NamedGroup::MLKEM768, NamedGroup::MLKEM512]
            .map(|name| Group::new(name, &Transparent))
            .into(),
        vec![AUTH_KEM],
        Arc::new(Transparent),
    )
}

/// A certificate is its public key.
pub fn identity(key: &[u8; LEN]) -> Arc<Identity> {
    let chain = vec![key.to_vec().into(), b"issuer".to_vec().into()];
    let identity = Identity::new(chain, key, AUTH_KEM, Box::new(Key(key.to_vec()))).unwrap();
    Arc::new(identity.with_names(vec!["localhost".into(), "*.example".into()]))
}

pub fn stored_key(key: &[u8; LEN]) -> Arc<StoredKey> {
    Arc::new(StoredKey::new(key, AUTH_KEM, key.to_vec()).unwrap())
}

struct Key(Vec<u8>);

impl Kem for Transparent {
    fn sizes(&self) -> KemSizes {
        KemSizes {
            public_key: LEN,
            ciphertext: LEN,
            seed: LEN,
            coins: LEN,
        }
    }

    fn generate(&self, seed: &[u8]) -> Result<Box<dyn DecapsulationKey>, Error> {
        Ok(Box::new(Key(seed.to_vec())))
    }

    fn encapsulate(
        &self,
        public_key: &[u8],
        coins: &[u8],
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        if public_key.len() != LEN {
            return Err(Error::InvalidPublicKey);
        }
        ciphertext.copy_from_slice(coins);
        Ok(SharedSecret::concat(public_key, coins))
    }
}

impl DecapsulationKey for Key {
    fn public_key(&self) -> &[u8] {
        &self.0
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        if ciphertext.len() != LEN {
            return Err(Error::InvalidCiphertext);
        }
        Ok(SharedSecret::concat(&self.0, ciphertext))
    }
}

impl Aead for Transparent {
    fn key(&self, _: &[u8]) -> Result<Box<dyn AeadKey>, Error> {
        Ok(Box::new(Self))
    }
}

/// Any tag is right unless it ends in 0xFF, so that the fuzzer can choose either outcome.
impl AeadKey for Transparent {
    fn seal(&self, _: &[u8; NONCE_LEN], _: &[u8], _: &mut [u8]) -> Result<[u8; TAG_LEN], Error> {
        Ok([0; TAG_LEN])
    }

    fn open(&self, _: &[u8; NONCE_LEN], _: &[u8], data: &mut [u8]) -> Result<(), Error> {
        if data.len() < TAG_LEN || data.ends_with(&[0xFF]) {
            Err(Error::DecryptFailed)
        } else {
            Ok(())
        }
    }
}

impl Random for Transparent {
    fn fill(&self, purpose: Purpose, bytes: &mut [u8]) -> Result<(), Error> {
        bytes.fill(purpose as u8);
        Ok(())
    }
}

impl ReplayGuard for Transparent {
    fn is_first_use(&self, _: &[u8; 32]) -> bool {
        true
    }
}

fn leaf_key(leaf: &[u8]) -> Result<PeerKey, Error> {
    match leaf.first() {
        Some(0) => Err(Error::InvalidCertificate {
            alert: Alert::UNKNOWN_CA,
            reason: String::new(),
        }),
        Some(1) => Ok(PeerKey::new(AuthScheme::MLKEM512, leaf.to_vec())),
        _ => Ok(PeerKey::new(AuthScheme::MLKEM768, leaf.to_vec())),
    }
}

impl ServerCertVerifier for Transparent {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
    ) -> Result<PeerKey, Error> {
        leaf_key(leaf)
    }

    fn signature_schemes(&self) -> &[u16] {
        &[0x0905]
    }
}

impl ClientCertVerifier for Transparent {
    fn verify_client_cert(
        &self,
        leaf: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
    ) -> Result<PeerKey, Error> {
        leaf_key(leaf)
    }

    fn signature_schemes(&self) -> &[u16] {
        &[0x0905]
    }
}
