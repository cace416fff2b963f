//! Secrets, and the hashing that makes them. Each lives in one place on the heap, and is wiped there.

use alloc::{boxed::Box, sync::Arc, vec};

use hmac::{Hmac, KeyInit, Mac};
use kemtls_api::provider::{AeadKey, NONCE_LEN, SharedSecret};
use kemtls_spec::profile::{Hash, hash_length};
use kemtls_spec::record::protection::{Nonce, nonce};
use once_cell::race::OnceBox;
use sha2::{Sha256, Sha384, Sha512};
use subtle::ConstantTimeEq;
use zeroize::{Zeroize, Zeroizing};

const LONGEST_HASH: usize = 64;

/// It has neither `==` nor `Debug`.
pub(crate) struct Secret {
    material: Material,
    /// Its HMAC pads, already hashed, if it is expanded more than once.
    expander: Option<Box<Expander>>,
    /// If it is a traffic secret that has protected a record.
    pub(crate) record_keys: OnceBox<RecordKeys>,
}

enum Material {
    Short(usize, Zeroizing<[u8; LONGEST_HASH]>),
    Long(SharedSecret),
}

impl Secret {
    fn holding(material: Material) -> Self {
        Self {
            material,
            expander: None,
            record_keys: OnceBox::new(),
        }
    }

    pub(crate) fn of_kem(secret: SharedSecret) -> Arc<Self> {
        Arc::new(Self::holding(Material::Long(secret)))
    }

    /// `fill` writes straight to where the secret stays.
    fn filled(length: usize, fill: impl FnOnce(&mut [u8]) -> Option<()>) -> Option<Arc<Self>> {
        if length > LONGEST_HASH {
            let mut bytes = Zeroizing::new(vec![0; length]);
            return fill(&mut bytes).map(|()| Self::of_kem(bytes.into()));
        }
        let zeros = Material::Short(length, Zeroizing::new([0; LONGEST_HASH]));
        let mut secret = Arc::new(Self::holding(zeros));
        if let Material::Short(_, bytes) = &mut Arc::get_mut(&mut secret)?.material {
            fill(&mut bytes[..length])?;
        }
        Some(secret)
    }

    pub(crate) fn expose(&self) -> &[u8] {
        match &self.material {
            Material::Short(length, bytes) => &bytes[..*length],
            Material::Long(secret) => secret.secret_bytes(),
        }
    }

    /// HMAC, which is also HKDF-Extract with `key` as the salt.
    pub(crate) fn hmac(hash: Hash, key: &[u8], data: &[u8]) -> Arc<Self> {
        fn run<M: KeyInit + Mac>(key: &[u8], data: &[u8], output: &mut [u8]) -> Option<()> {
            let mac = M::new_from_slice(key).ok()?;
            let mut tag = mac.chain_update(data).finalize().into_bytes();
            output.copy_from_slice(&tag);
            tag.as_mut_slice().zeroize();
            Some(())
        }
        let run = match hash {
            Hash::Sha256 => run::<Hmac<Sha256>>,
            Hash::Sha384 => run::<Hmac<Sha384>>,
            Hash::Sha512 => run::<Hmac<Sha512>>,
        };
        Self::filled(hash_length(&hash).into(), |output| run(key, data, output))
            .expect("HMAC takes a key of any length")
    }

    /// The same secret, made ready for several expansions.
    pub(crate) fn prepared(mut self: Arc<Self>, hash: Hash) -> Arc<Self> {
        if let Some(secret) = Arc::get_mut(&mut self) {
            secret.expander = Expander::new(hash, secret.expose()).map(Box::new);
        }
        self
    }

    /// A copy that is ready for several expansions.
    pub(crate) fn prepared_copy(&self, hash: Hash) -> Option<Arc<Self>> {
        let copy = Self::filled(self.expose().len(), |bytes| {
            bytes.copy_from_slice(self.expose());
            Some(())
        });
        Some(copy?.prepared(hash))
    }

    /// HKDF-Expand.
    pub(crate) fn expand(&self, hash: Hash, info: &[u8], length: usize) -> Option<Arc<Self>> {
        Self::filled(length, |output| match &self.expander {
            Some(expander) if expander.hash() == hash => expander.expand(info, output),
            _ => Expander::new(hash, self.expose())?.expand(info, output),
        })
    }
}

/// Only the verdict depends on the bytes.
pub(crate) fn equal_in_constant_time(left: &[u8], right: &[u8]) -> bool {
    publish(left.ct_eq(right).unwrap_u8())
}

/// The one branch on something computed from a secret, and so the one that the constant-time test allows.
#[inline(never)]
fn publish(verdict: u8) -> bool {
    if verdict == 1 {
        return core::hint::black_box(true);
    }
    false
}

enum Expander {
    Sha256(hkdf::Hkdf<Sha256>),
    Sha384(hkdf::Hkdf<Sha384>),
    Sha512(hkdf::Hkdf<Sha512>),
}

impl Expander {
    fn new(hash: Hash, key: &[u8]) -> Option<Self> {
        Some(match hash {
            Hash::Sha256 => Self::Sha256(hkdf::Hkdf::from_prk(key).ok()?),
            Hash::Sha384 => Self::Sha384(hkdf::Hkdf::from_prk(key).ok()?),
            Hash::Sha512 => Self::Sha512(hkdf::Hkdf::from_prk(key).ok()?),
        })
    }

    fn hash(&self) -> Hash {
        match self {
            Self::Sha256(_) => Hash::Sha256,
            Self::Sha384(_) => Hash::Sha384,
            Self::Sha512(_) => Hash::Sha512,
        }
    }

    fn expand(&self, info: &[u8], output: &mut [u8]) -> Option<()> {
        match self {
            Self::Sha256(hkdf) => hkdf.expand(info, output).ok(),
            Self::Sha384(hkdf) => hkdf.expand(info, output).ok(),
            Self::Sha512(hkdf) => hkdf.expand(info, output).ok(),
        }
    }
}

/// What the AEAD needs of a traffic secret.
pub(crate) struct RecordKeys {
    pub(crate) aead: Box<dyn AeadKey>,
    iv: Zeroizing<(u32, u64)>,
}

impl RecordKeys {
    pub(crate) fn new(aead: Box<dyn AeadKey>, iv: &[u8]) -> Option<Self> {
        let (high, low) = iv.split_first_chunk()?;
        let low = u64::from_be_bytes(low.try_into().ok()?);
        let iv = Zeroizing::new((u32::from_be_bytes(*high), low));
        Some(Self { aead, iv })
    }

    pub(crate) fn nonce(&self, sequence: u64) -> [u8; NONCE_LEN] {
        let (high, low) = *self.iv;
        let Nonce { high, low } = nonce(&Nonce { high, low }, sequence);
        let mut bytes = [0; NONCE_LEN];
        bytes[..4].copy_from_slice(&high.to_be_bytes());
        bytes[4..].copy_from_slice(&low.to_be_bytes());
        bytes
    }
}
