//! The key and sequence number of one direction.

use alloc::boxed::Box;

use zeroize::Zeroizing;

use super::Header;
use crate::keys::{Sizes, TrafficSecret};
use crate::provider::{AeadKey, NONCE_LEN, TAG_LEN};
use crate::{CommonConfig, Error, Stage};

/// RFC 9846, section 4.7.3. It binds only the sender.
const MAX_UPDATES: u64 = (1 << 48) - 1;

pub(crate) struct Protection {
    traffic: TrafficSecret,
    /// Expanded on first use: some epochs carry no record.
    keys: Option<Keys>,
    sequence: u64,
    updates: u64,
}

struct Keys {
    aead: Box<dyn AeadKey>,
    iv: Zeroizing<[u8; NONCE_LEN]>,
}

impl Keys {
    fn derive(traffic: &TrafficSecret) -> Result<Self, Error> {
        let expander = traffic.secret.expander();
        let (mut key, mut iv) = (Zeroizing::new([0; 32]), Zeroizing::new([0; NONCE_LEN]));
        let key = &mut key[..traffic.suite.key_len()];
        expander.expand_label(b"key", &[], key);
        expander.expand_label(b"iv", &[], &mut *iv);
        Ok(Self {
            aead: traffic.suite.aead().key(key)?,
            iv,
        })
    }
}

impl Protection {
    pub(crate) fn new(traffic: TrafficSecret) -> Self {
        Self {
            traffic,
            keys: None,
            sequence: 0,
            updates: 0,
        }
    }

    pub(crate) fn stage(protection: &Option<Self>) -> Stage {
        protection
            .as_ref()
            .map_or(Stage::Plaintext, |protection| protection.traffic.stage)
    }

    /// How many more bytes of data this key may protect, in full records.
    pub(crate) fn room(&self, config: &CommonConfig) -> usize {
        let records = config.records_per_key.saturating_sub(self.sequence);
        usize::try_from(records * config.max_fragment as u64).unwrap_or(usize::MAX)
    }

    pub(crate) fn can_update(&self) -> bool {
        self.updates < MAX_UPDATES
    }

    /// KeyUpdate (RFC 9846, section 7.2).
    pub(crate) fn update(&mut self) {
        *self.traffic.secret = self.traffic.secret.expander().derive(b"traffic upd", &[]);
        self.keys = None;
        self.sequence = 0;
        self.updates = self.updates.saturating_add(1);
    }

    pub(super) fn seal(
        &mut self,
        config: &CommonConfig,
        header: &Header,
        data: &mut [u8],
    ) -> Result<[u8; TAG_LEN], Error> {
        let (aead, nonce) = self.key_and_nonce()?;
        let tag = aead.seal(&nonce, header, data)?;
        if planted!(config, ReusedNonce) {
            Ok(tag)
        } else {
            self.advance().map(|()| tag)
        }
    }

    /// Returns the length of the plaintext. A record that fails uses no sequence number.
    pub(crate) fn open(&mut self, header: &Header, data: &mut [u8]) -> Result<usize, Error> {
        let length = data
            .len()
            .checked_sub(TAG_LEN)
            .ok_or(Error::DecryptFailed)?;
        let (aead, nonce) = self.key_and_nonce()?;
        aead.open(&nonce, header, data)?;
        self.advance().map(|()| length)
    }

    fn advance(&mut self) -> Result<(), Error> {
        self.sequence = self
            .sequence
            .checked_add(1)
            .ok_or(Error::Provider("the record numbers ran out"))?;
        Ok(())
    }

    fn key_and_nonce(&mut self) -> Result<(&dyn AeadKey, [u8; NONCE_LEN]), Error> {
        let keys = match &mut self.keys {
            Some(keys) => keys,
            empty => empty.insert(Keys::derive(&self.traffic)?),
        };
        let mut nonce = *keys.iv;
        for (byte, count) in nonce[4..].iter_mut().zip(self.sequence.to_be_bytes()) {
            *byte ^= count;
        }
        Ok((&*keys.aead, nonce))
    }
}
