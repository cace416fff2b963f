//! Record protection from aws-lc-rs.

use aws_lc_rs::aead::{self, Aad, LessSafeKey, Nonce, UnboundKey};
use kemtls_core::Error;
use kemtls_core::provider::{Aead, AeadKey, NONCE_LEN, TAG_LEN};

pub(super) static AES_128_GCM: Algorithm = Algorithm(&aead::AES_128_GCM);
pub(super) static AES_256_GCM: Algorithm = Algorithm(&aead::AES_256_GCM);
pub(super) static CHACHA20_POLY1305: Algorithm = Algorithm(&aead::CHACHA20_POLY1305);

pub(super) struct Algorithm(&'static aead::Algorithm);

impl Aead for Algorithm {
    fn key(&self, key: &[u8]) -> Result<Box<dyn AeadKey>, Error> {
        let key = UnboundKey::new(self.0, key).map_err(|_| Error::Provider("bad AEAD key"))?;
        Ok(Box::new(Key(LessSafeKey::new(key))))
    }
}

/// "Less safe" because the caller picks nonces: the record layer's sequence numbers do.
struct Key(LessSafeKey);

impl AeadKey for Key {
    fn seal(
        &self,
        nonce: &[u8; NONCE_LEN],
        aad: &[u8],
        data: &mut [u8],
    ) -> Result<[u8; TAG_LEN], Error> {
        let tag = self
            .0
            .seal_in_place_separate_tag(Nonce::assume_unique_for_key(*nonce), Aad::from(aad), data)
            .map_err(|_| Error::Provider("encryption failed"))?;
        super::sized(tag.as_ref()).copied()
    }

    fn open(&self, nonce: &[u8; NONCE_LEN], aad: &[u8], data: &mut [u8]) -> Result<(), Error> {
        self.0
            .open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(aad), data)
            .map(drop)
            .map_err(|_| Error::DecryptFailed)
    }
}
