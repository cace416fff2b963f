//! Secrets, and the hashing that makes them. Each lives in one place on the heap, and is wiped there.

use alloc::{boxed::Box, sync::Arc, vec};

use hmac::block_api::HmacCore;
use hmac::digest::Output;
use hmac::digest::block_api::{Buffer, FixedOutputCore, UpdateCore};
use hmac::{EagerHash, KeyInit};
use kemtls_api::provider::{AeadKey, NONCE_LEN, SharedSecret};
use kemtls_spec::profile::{Hash, hash_length};
use kemtls_spec::record::protection::{Nonce, nonce};
use once_cell::race::OnceBox;
use sha2::{Sha256, Sha384, Sha512};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

const LONGEST_HASH: usize = 64;

/// It has neither `==` nor `Debug`.
pub(crate) struct Secret {
    length: usize,
    short: [u8; LONGEST_HASH],
    /// In place of `short`, for what a KEM gave and for a long export.
    long: Option<SharedSecret>,
    /// If it will be a key of HMAC.
    keyed: Option<Keyed>,
    /// If it is a traffic secret that has protected a record.
    pub(crate) record_keys: OnceBox<RecordKeys>,
}

impl Drop for Secret {
    fn drop(&mut self) {
        wipe(&mut self.short);
    }
}

/// `zeroize` would write one byte at a time.
fn wipe<const N: usize>(bytes: &mut [u8; N]) {
    *bytes = [0; N];
    zeroize::optimization_barrier(bytes);
}

impl Secret {
    fn holding(length: usize, long: Option<SharedSecret>) -> Arc<Self> {
        Arc::new(Self {
            length,
            short: [0; LONGEST_HASH],
            long,
            keyed: None,
            record_keys: OnceBox::new(),
        })
    }

    pub(crate) fn of_kem(secret: SharedSecret) -> Arc<Self> {
        Self::holding(0, Some(secret))
    }

    /// `fill` writes straight to where the secret stays.
    fn filled(length: usize, key_for: Option<Hash>, fill: impl FnOnce(&mut [u8])) -> Arc<Self> {
        if length > LONGEST_HASH {
            let mut bytes = Zeroizing::new(vec![0; length]);
            fill(&mut bytes);
            return Self::of_kem(bytes.into());
        }
        let mut shared = Self::holding(length, None);
        let secret = Arc::get_mut(&mut shared).expect("it is new");
        fill(&mut secret.short[..length]);
        if let Some(hash) = key_for {
            secret.keyed = Some(Keyed::new(hash, &secret.short[..length]));
        }
        shared
    }

    pub(crate) fn expose(&self) -> &[u8] {
        match &self.long {
            Some(secret) => secret.secret_bytes(),
            None => &self.short[..self.length],
        }
    }

    /// HMAC, which is also HKDF-Extract with `key` as the salt.
    pub(crate) fn hmac(hash: Hash, key: Key<'_>, data: &[u8], is_key: bool) -> Arc<Self> {
        let length = hash_length(&hash).into();
        Self::filled(length, is_key.then_some(hash), |output| {
            with_key(hash, key, |keyed| keyed.mac(&[data], output))
        })
    }

    /// HKDF-Expand (RFC 5869, section 2.3).
    pub(crate) fn expand(
        hash: Hash,
        key: Key<'_>,
        info: [&[u8]; 2],
        length: usize,
    ) -> Option<Arc<Self>> {
        let step = hash_length(&hash).into();
        let fill = |output: &mut [u8]| {
            with_key(hash, key, |keyed| {
                let mut previous: &[u8] = &[];
                for (part, number) in output.chunks_mut(step).zip(1..=u8::MAX) {
                    keyed.mac(&[previous, info[0], info[1], &[number]], part);
                    previous = part;
                }
            })
        };
        (length <= 255 * step).then(|| Self::filled(length, (length == step).then_some(hash), fill))
    }
}

/// A key of HMAC. A secret may have its padded blocks hashed already.
#[derive(Clone, Copy)]
pub(crate) enum Key<'a> {
    Public(&'a [u8]),
    Secret(&'a Secret),
}

fn with_key(hash: Hash, key: Key<'_>, work: impl FnOnce(&Keyed)) {
    match key {
        Key::Public(bytes) => work(&Keyed::new(hash, bytes)),
        Key::Secret(secret) => match &secret.keyed {
            Some(keyed) if keyed.hash() == hash => work(keyed),
            _ => work(&Keyed::new(hash, secret.expose())),
        },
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

/// A key with its HMAC pads already hashed, so that each use costs two blocks.
enum Keyed {
    Sha256(HmacCore<Sha256>),
    Sha384(Box<HmacCore<Sha384>>),
    Sha512(Box<HmacCore<Sha512>>),
}

impl Keyed {
    fn new(hash: Hash, key: &[u8]) -> Self {
        fn core<H: EagerHash>(key: &[u8]) -> HmacCore<H> {
            HmacCore::new_from_slice(key).expect("HMAC takes a key of any length")
        }
        match hash {
            Hash::Sha256 => Self::Sha256(core(key)),
            Hash::Sha384 => Self::Sha384(Box::new(core(key))),
            Hash::Sha512 => Self::Sha512(Box::new(core(key))),
        }
    }

    fn hash(&self) -> Hash {
        match self {
            Self::Sha256(_) => Hash::Sha256,
            Self::Sha384(_) => Hash::Sha384,
            Self::Sha512(_) => Hash::Sha512,
        }
    }

    /// As much of the MAC of `parts` as `output` takes.
    fn mac(&self, parts: &[&[u8]], output: &mut [u8]) {
        fn run<H: EagerHash>(keyed: &HmacCore<H>, parts: &[&[u8]], output: &mut [u8]) {
            let (mut mac, mut buffer) = (keyed.clone(), Buffer::<HmacCore<H>>::default());
            for part in parts.iter().filter(|part| !part.is_empty()) {
                buffer.digest_blocks(part, |blocks| mac.update_blocks(blocks));
            }
            let mut tag = Output::<HmacCore<H>>::default();
            mac.finalize_fixed_core(&mut buffer, &mut tag);
            output.copy_from_slice(&tag[..output.len()]);
            tag.fill(0);
            zeroize::optimization_barrier(&tag);
        }
        match self {
            Self::Sha256(keyed) => run(keyed, parts, output),
            Self::Sha384(keyed) => run(keyed, parts, output),
            Self::Sha512(keyed) => run(keyed, parts, output),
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

#[cfg(test)]
mod tests {
    use hkdf::Hkdf;

    use super::*;

    fn agrees_with_the_hkdf_crate<H: EagerHash>(hash: Hash) {
        let step = usize::from(hash_length(&hash));
        for size in [0, 1, 31, 32, 48, 64, 65, 129, 255 * step] {
            let (salt, info) = (vec![1; size % 200], vec![2; size % 201]);
            let mut expected = vec![0; size];
            let theirs = Hkdf::<H>::new(Some(&salt), b"input");
            theirs.expand(&info, &mut expected).unwrap();
            for is_key in [false, true] {
                let extracted = Secret::hmac(hash, Key::Public(&salt), b"input", is_key);
                let key = Key::Secret(&extracted);
                let ours = Secret::expand(hash, key, [&info, &[]], size).unwrap();
                assert_eq!(ours.expose(), expected);
                assert!(Secret::expand(hash, key, [&[]; 2], 255 * step + 1).is_none());
            }
        }
    }

    #[test]
    fn extraction_and_expansion_agree_with_the_hkdf_crate() {
        agrees_with_the_hkdf_crate::<Sha256>(Hash::Sha256);
        agrees_with_the_hkdf_crate::<Sha384>(Hash::Sha384);
        agrees_with_the_hkdf_crate::<Sha512>(Hash::Sha512);
    }
}
