//! Hashes, HMAC and HKDF from RustCrypto.

use hkdf::Hkdf;
use hmac::{Hmac, KeyInit, Mac};
use kemtls_spec::profile::Hash;
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::Bytes;

/// Evaluates `$body` with `$H` as the type of the hash.
macro_rules! with_hash {
    ($hash:expr, $H:ident => $body:expr) => {
        match $hash {
            Hash::Sha256 => {
                type $H = Sha256;
                $body
            }
            Hash::Sha384 => {
                type $H = Sha384;
                $body
            }
            Hash::Sha512 => {
                type $H = Sha512;
                $body
            }
        }
    };
}

/// The hash of the parts, one after another.
pub fn digest(hash: Hash, parts: &[Bytes]) -> Bytes {
    with_hash!(hash, H => Bytes::of(&parts.iter().fold(H::new(), H::chain_update).finalize()))
}

/// HMAC (RFC 2104).
pub fn hmac(hash: Hash, key: &[u8], data: &[u8]) -> Bytes {
    with_hash!(hash, H => {
        let mac = Hmac::<H>::new_from_slice(key).expect("HMAC takes a key of any length");
        Bytes::of(&mac.chain_update(data).finalize().into_bytes())
    })
}

/// HKDF, for the functions of [`kemtls_spec::kdf`].
pub struct RustCrypto;

impl kemtls_spec::kdf::Hkdf<Bytes> for RustCrypto {
    fn hkdf_extract(&self, hash: &Hash, salt: &Bytes, input: &Bytes) -> Bytes {
        with_hash!(hash, H => Bytes::of(&Hkdf::<H>::extract(Some(salt), input).0))
    }

    fn hkdf_expand(&self, hash: &Hash, key: &Bytes, info: &Bytes, length: u16) -> Option<Bytes> {
        let mut output = vec![0; length.into()];
        with_hash!(hash, H => Hkdf::<H>::from_prk(key).ok()?.expand(info, &mut output).ok()?);
        Some(output.into())
    }
}
