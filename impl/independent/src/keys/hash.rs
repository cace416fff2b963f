//! The cipher suites' hashes, HMAC and HKDF-Expand-Label, without allocation.

use hkdf::Hkdf;
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest as _, Sha256, Sha384};
use zeroize::Zeroize;

use crate::CipherSuite;
use crate::provider::Suite;

const MAX_HASH_LEN: usize = 48;
const LABEL_PREFIX: &[u8] = b"tls13 ";
pub(crate) const MAX_LABEL_LEN: usize = 255 - LABEL_PREFIX.len();

#[derive(Clone, Copy)]
pub(crate) enum Hash {
    Sha256,
    Sha384,
}

pub(crate) trait Sizes {
    fn hash(&self) -> Hash;
    fn key_len(&self) -> usize;
}

impl Sizes for Suite {
    fn hash(&self) -> Hash {
        if self.name() == CipherSuite::AES_256_GCM_SHA384 {
            Hash::Sha384
        } else {
            Hash::Sha256
        }
    }

    fn key_len(&self) -> usize {
        if self.name() == CipherSuite::AES_128_GCM_SHA256 {
            16
        } else {
            32
        }
    }
}

impl Hash {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Sha256 => 32,
            Self::Sha384 => 48,
        }
    }

    pub(crate) fn zeros(self) -> &'static [u8] {
        &[0; MAX_HASH_LEN][..self.len()]
    }

    pub(crate) fn start(self) -> Hasher {
        match self {
            Self::Sha256 => Hasher::Sha256(Sha256::new()),
            Self::Sha384 => Hasher::Sha384(Sha384::new()),
        }
    }

    pub(crate) fn digest(self, data: &[u8]) -> Digest {
        let mut hasher = self.start();
        hasher.update(data);
        hasher.current()
    }

    pub(crate) fn of_empty(self) -> &'static [u8] {
        match self {
            Self::Sha256 => {
                b"\xe3\xb0\xc4\x42\x98\xfc\x1c\x14\x9a\xfb\xf4\xc8\x99\x6f\xb9\x24\
                              \x27\xae\x41\xe4\x64\x9b\x93\x4c\xa4\x95\x99\x1b\x78\x52\xb8\x55"
            }
            Self::Sha384 => {
                b"\x38\xb0\x60\xa7\x51\xac\x96\x38\x4c\xd9\x32\x7e\xb1\xb1\xe3\x6a\
                              \x21\xfd\xb7\x11\x14\xbe\x07\x43\x4c\x0c\xc7\xbf\x63\xf6\xe1\xda\
                              \x27\x4e\xde\xbf\xe7\x6f\x65\xfb\xd5\x1a\xd2\xf1\x48\x98\xb9\x5b"
            }
        }
    }

    /// HMAC, which is also HKDF-Extract with `key` as the salt.
    pub(crate) fn hmac(self, key: &[u8], data: &[u8]) -> Secret {
        fn run<M: KeyInit + Mac>(key: &[u8], data: &[u8]) -> Secret {
            let mac = M::new_from_slice(key).expect("HMAC takes a key of any length");
            let mut tag = mac.chain_update(data).finalize().into_bytes();
            let secret = Secret(Digest::new(&tag));
            tag.as_mut_slice().zeroize();
            secret
        }
        match self {
            Self::Sha256 => run::<Hmac<Sha256>>(key, data),
            Self::Sha384 => run::<Hmac<Sha384>>(key, data),
        }
    }
}

pub(crate) enum Hasher {
    Sha256(Sha256),
    Sha384(Sha384),
}

impl Hasher {
    pub(crate) fn update(&mut self, data: &[u8]) {
        match self {
            Self::Sha256(state) => state.update(data),
            Self::Sha384(state) => state.update(data),
        }
    }

    pub(crate) fn current(&self) -> Digest {
        match self {
            Self::Sha256(state) => Digest::new(&state.clone().finalize()),
            Self::Sha384(state) => Digest::new(&state.clone().finalize()),
        }
    }
}

/// A hash value that is not secret.
pub(crate) struct Digest {
    bytes: [u8; MAX_HASH_LEN],
    len: u8,
}

impl Digest {
    fn new(value: &[u8]) -> Self {
        let mut bytes = [0; MAX_HASH_LEN];
        bytes[..value.len()].copy_from_slice(value);
        Self {
            bytes,
            len: value.len() as u8,
        }
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.len)]
    }
}

/// A secret of the hash's length.
pub(crate) struct Secret(Digest);

impl Secret {
    #[cfg(test)]
    pub(crate) fn new(value: &[u8]) -> Self {
        Self(Digest::new(value))
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    pub(crate) fn hash(&self) -> Hash {
        if self.0.len == 32 {
            Hash::Sha256
        } else {
            Hash::Sha384
        }
    }

    pub(crate) fn expander(&self) -> Expander {
        const FULL: &str = "a secret has the hash's length";
        match self.hash() {
            Hash::Sha256 => Expander::Sha256(Hkdf::from_prk(self.as_bytes()).expect(FULL)),
            Hash::Sha384 => Expander::Sha384(Hkdf::from_prk(self.as_bytes()).expect(FULL)),
        }
    }
}

impl Drop for Secret {
    fn drop(&mut self) {
        self.0.bytes.zeroize();
    }
}

/// A secret with its HMAC pads already hashed, so that each expansion costs two blocks.
pub(crate) enum Expander {
    Sha256(Hkdf<Sha256>),
    Sha384(Hkdf<Sha384>),
}

impl Expander {
    pub(crate) fn hash(&self) -> Hash {
        match self {
            Self::Sha256(_) => Hash::Sha256,
            Self::Sha384(_) => Hash::Sha384,
        }
    }

    /// HKDF-Expand-Label. Callers keep `label` and `output` within HKDF's limits.
    pub(crate) fn expand_label(&self, label: &[u8], context: &[u8], output: &mut [u8]) {
        let [high, low] = (output.len() as u16).to_be_bytes();
        let head = [high, low, (LABEL_PREFIX.len() + label.len()) as u8];
        let info = [&head, LABEL_PREFIX, label, &[context.len() as u8], context];
        match self {
            Self::Sha256(hkdf) => hkdf.expand_multi_info(&info, output),
            Self::Sha384(hkdf) => hkdf.expand_multi_info(&info, output),
        }
        .expect("the output is at most 255 blocks");
    }

    /// HKDF-Expand-Label to the hash's length: Derive-Secret, if `context` is a transcript hash.
    pub(crate) fn derive(&self, label: &[u8], context: &[u8]) -> Secret {
        let len = self.hash().len();
        let mut secret = Secret(Digest {
            bytes: [0; MAX_HASH_LEN],
            len: len as u8,
        });
        self.expand_label(label, context, &mut secret.0.bytes[..len]);
        secret
    }
}
