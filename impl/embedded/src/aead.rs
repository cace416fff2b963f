//! RustCrypto's AES-128-GCM behind the core's interface.

use alloc::boxed::Box;

use aes_gcm::{AeadInPlace, KeyInit};
use kemtls_core::Error;
use kemtls_core::provider::{Aead, AeadKey, NONCE_LEN, TAG_LEN};

pub(crate) struct Aes128Gcm;

impl Aead for Aes128Gcm {
    fn key(&self, key: &[u8]) -> Result<Box<dyn AeadKey>, Error> {
        let key =
            aes_gcm::Aes128Gcm::new_from_slice(key).map_err(|_| Error::Provider("bad AEAD key"))?;
        Ok(Box::new(Key(key)))
    }
}

struct Key(aes_gcm::Aes128Gcm);

impl AeadKey for Key {
    fn seal(
        &self,
        nonce: &[u8; NONCE_LEN],
        aad: &[u8],
        data: &mut [u8],
    ) -> Result<[u8; TAG_LEN], Error> {
        let tag = self.0.encrypt_in_place_detached(nonce.into(), aad, data);
        tag.map(Into::into)
            .map_err(|_| Error::Provider("encryption failed"))
    }

    fn open(&self, nonce: &[u8; NONCE_LEN], aad: &[u8], data: &mut [u8]) -> Result<(), Error> {
        let (data, tag) = data
            .split_last_chunk_mut::<TAG_LEN>()
            .ok_or(Error::DecryptFailed)?;
        self.0
            .decrypt_in_place_detached(nonce.into(), aad, data, (&*tag).into())
            .map_err(|_| Error::DecryptFailed)
    }
}
