//! The KEMs, with their randomness as an argument. None of them comes from liboqs.
//!
//! An ML-KEM private key is its 64-byte seed or its expanded form; the others are 32 bytes. Every
//! function returns `None` for an input that `proofs-notes/profile.md` says makes it fail.

use kemtls_spec::crypto::{Encapsulation, KeyPair};
use kemtls_spec::kdf::dhkem_secret;
use kemtls_spec::profile::{Kem, MLKEM512, MLKEM768, MLKEM1024, X25519, X25519MLKEM768};
use ml_kem::{Decapsulate, KeyExport};
use sha3::{Digest, Sha3_256};
use shake::Shake256;
use shake::digest::ExtendableOutput;

use crate::Bytes;
use crate::symmetric::RustCrypto;

const MLKEM768_KEY: usize = 1184;
const MLKEM768_CIPHERTEXT: usize = 1088;

/// The public key of a long-term private key.
pub fn public_key(kem: Kem, private_key: &[u8]) -> Option<Bytes> {
    match kem {
        Kem::DhKemX25519 => x25519::public_key(private_key),
        Kem::MlKem512 => mlkem512::public_key(private_key),
        Kem::MlKem768 => mlkem768::public_key(private_key),
        Kem::MlKem1024 => mlkem1024::public_key(private_key),
        Kem::MlKem768X25519 => pair::public_key(&xwing_expand(private_key)?),
        Kem::Other(..) => None,
    }
}

/// How many bytes of seed make a long-term private key.
pub fn seed_length(kem: Kem) -> usize {
    match kem {
        Kem::DhKemX25519 | Kem::MlKem768X25519 | Kem::Other(..) => 32,
        Kem::MlKem512 | Kem::MlKem768 | Kem::MlKem1024 => 64,
    }
}

/// HPKE's `Encap`.
pub fn encapsulate(kem: Kem, key: &[u8], coins: &[u8]) -> Option<Encapsulation<Bytes>> {
    match kem {
        Kem::DhKemX25519 => {
            let Encapsulation { ciphertext, secret } = x25519::encapsulate(key, coins)?;
            let secret = dhkem_secret(&RustCrypto, &secret, &ciphertext, &Bytes::of(key))?;
            Some(Encapsulation { ciphertext, secret })
        }
        Kem::MlKem512 => mlkem512::encapsulate(key, coins),
        Kem::MlKem768 => mlkem768::encapsulate(key, coins),
        Kem::MlKem1024 => mlkem1024::encapsulate(key, coins),
        Kem::Other(..) => None,
        Kem::MlKem768X25519 => {
            let Encapsulation { ciphertext, secret } = pair::encapsulate(key, coins)?;
            let secret = xwing_combine(&secret, &ciphertext, &key[MLKEM768_KEY..]);
            Some(Encapsulation { ciphertext, secret })
        }
    }
}

/// HPKE's `Decap`.
pub fn decapsulate(kem: Kem, private_key: &[u8], ciphertext: &[u8]) -> Option<Bytes> {
    match kem {
        Kem::DhKemX25519 => {
            let dh = x25519::decapsulate(private_key, ciphertext)?;
            dhkem_secret(
                &RustCrypto,
                &dh,
                &Bytes::of(ciphertext),
                &x25519::public_key(private_key)?,
            )
        }
        Kem::MlKem512 => mlkem512::decapsulate(private_key, ciphertext),
        Kem::MlKem768 => mlkem768::decapsulate(private_key, ciphertext),
        Kem::MlKem1024 => mlkem1024::decapsulate(private_key, ciphertext),
        Kem::Other(..) => None,
        Kem::MlKem768X25519 => {
            let expanded = xwing_expand(private_key)?;
            let secrets = pair::decapsulate(&expanded, ciphertext)?;
            Some(xwing_combine(
                &secrets,
                ciphertext,
                &x25519::public_key(&expanded[64..])?,
            ))
        }
    }
}

/// A client's key share, from as much of `seed` as the group needs.
pub fn generate_share(group: u16, seed: &[u8]) -> Option<KeyPair<Bytes>> {
    let (length, public_key): (usize, fn(&[u8]) -> _) = match group {
        X25519 => (32, x25519::public_key),
        MLKEM512 => (64, mlkem512::public_key),
        MLKEM768 => (64, mlkem768::public_key),
        MLKEM1024 => (64, mlkem1024::public_key),
        X25519MLKEM768 => (96, pair::public_key),
        _ => return None,
    };
    let private_key = Bytes::of(seed.get(..length)?);
    Some(KeyPair {
        public_key: public_key(&private_key)?,
        private_key,
    })
}

/// A server's key share, and SSe.
pub fn encapsulate_share(group: u16, share: &[u8], coins: &[u8]) -> Option<Encapsulation<Bytes>> {
    match group {
        X25519 => x25519::encapsulate(share, coins),
        MLKEM512 => mlkem512::encapsulate(share, coins),
        MLKEM768 => mlkem768::encapsulate(share, coins),
        MLKEM1024 => mlkem1024::encapsulate(share, coins),
        X25519MLKEM768 => pair::encapsulate(share, coins),
        _ => None,
    }
}

/// SSe, from the server's key share.
pub fn decapsulate_share(group: u16, private_key: &[u8], share: &[u8]) -> Option<Bytes> {
    match group {
        X25519 => x25519::decapsulate(private_key, share),
        MLKEM512 => mlkem512::decapsulate(private_key, share),
        MLKEM768 => mlkem768::decapsulate(private_key, share),
        MLKEM1024 => mlkem1024::decapsulate(private_key, share),
        X25519MLKEM768 => pair::decapsulate(private_key, share),
        _ => None,
    }
}

/// The FIPS 203 expanded form of an ML-KEM seed.
pub fn expand_seed(kem: Kem, seed: &[u8]) -> Option<Bytes> {
    match kem {
        Kem::MlKem512 => mlkem512::expand(seed),
        Kem::MlKem768 => mlkem768::expand(seed),
        Kem::MlKem1024 => mlkem1024::expand(seed),
        Kem::DhKemX25519 | Kem::MlKem768X25519 | Kem::Other(..) => None,
    }
}

fn xwing_expand(private_key: &[u8]) -> Option<[u8; 96]> {
    let mut expanded = [0; 96];
    Shake256::digest_xof(<&[u8; 32]>::try_from(private_key).ok()?, &mut expanded);
    Some(expanded)
}

fn xwing_combine(secrets: &[u8], ciphertext: &[u8], x25519_key: &[u8]) -> Bytes {
    let input = [
        secrets,
        &ciphertext[MLKEM768_CIPHERTEXT..],
        x25519_key,
        br"\.//^\",
    ]
    .concat();
    Bytes::of(&Sha3_256::digest(input))
}

macro_rules! ml_kem {
    ($name:ident, $parameters:ident) => {
        // The crate deprecates expanded keys, which RFC 9935 files may still hold.
        #[allow(deprecated)]
        mod $name {
            use ml_kem::ExpandedKeyEncoding;
            use ml_kem::$parameters::{DecapsulationKey, EncapsulationKey};

            use super::{Bytes, Decapsulate, Encapsulation, KeyExport};

            fn load(private_key: &[u8]) -> Option<DecapsulationKey> {
                match private_key.try_into() {
                    Ok(seed) => Some(DecapsulationKey::from_seed(seed)),
                    Err(_) => DecapsulationKey::from_expanded(private_key.try_into().ok()?).ok(),
                }
            }

            pub fn expand(seed: &[u8]) -> Option<Bytes> {
                let key = DecapsulationKey::from_seed(seed.try_into().ok()?);
                Some(Bytes::of(&key.to_expanded_bytes()))
            }

            pub fn public_key(private_key: &[u8]) -> Option<Bytes> {
                Some(Bytes::of(
                    &load(private_key)?.encapsulation_key().to_bytes(),
                ))
            }

            pub fn encapsulate(key: &[u8], coins: &[u8]) -> Option<Encapsulation<Bytes>> {
                let key = EncapsulationKey::new(key.try_into().ok()?).ok()?;
                let (ciphertext, secret) =
                    key.encapsulate_deterministic(coins.get(..32)?.try_into().ok()?);
                Some(Encapsulation {
                    ciphertext: Bytes::of(&ciphertext),
                    secret: Bytes::of(&secret),
                })
            }

            pub fn decapsulate(private_key: &[u8], ciphertext: &[u8]) -> Option<Bytes> {
                Some(Bytes::of(
                    &load(private_key)?.decapsulate(ciphertext.try_into().ok()?),
                ))
            }
        }
    };
}

ml_kem!(mlkem512, ml_kem_512);
ml_kem!(mlkem768, ml_kem_768);
ml_kem!(mlkem1024, ml_kem_1024);

/// Plain Diffie-Hellman, in the shape of a KEM.
mod x25519 {
    use x25519_dalek::{PublicKey, StaticSecret};

    use super::{Bytes, Encapsulation};

    pub fn public_key(private_key: &[u8]) -> Option<Bytes> {
        let secret = StaticSecret::from(<[u8; 32]>::try_from(private_key).ok()?);
        Some(Bytes::of(PublicKey::from(&secret).as_bytes()))
    }

    pub fn encapsulate(key: &[u8], coins: &[u8]) -> Option<Encapsulation<Bytes>> {
        let ephemeral = coins.get(..32)?;
        Some(Encapsulation {
            ciphertext: public_key(ephemeral)?,
            secret: decapsulate(ephemeral, key)?,
        })
    }

    pub fn decapsulate(private_key: &[u8], point: &[u8]) -> Option<Bytes> {
        let secret = x25519_dalek::x25519(private_key.try_into().ok()?, point.try_into().ok()?);
        (secret != [0; 32]).then(|| Bytes::of(&secret))
    }
}

/// ML-KEM-768 and X25519 side by side: the group X25519MLKEM768, and X-Wing before its combiner.
mod pair {
    use super::{Bytes, Encapsulation, MLKEM768_CIPHERTEXT, MLKEM768_KEY, mlkem768, x25519};

    pub fn public_key(private_key: &[u8]) -> Option<Bytes> {
        let (lattice, curve) = private_key.split_at_checked(64)?;
        Some(mlkem768::public_key(lattice)?.concat(&x25519::public_key(curve)?))
    }

    pub fn encapsulate(key: &[u8], coins: &[u8]) -> Option<Encapsulation<Bytes>> {
        let (lattice, curve) = key.split_at_checked(MLKEM768_KEY)?;
        let lattice = mlkem768::encapsulate(lattice, coins)?;
        let curve = x25519::encapsulate(curve, coins.get(32..)?)?;
        Some(Encapsulation {
            ciphertext: lattice.ciphertext.concat(&curve.ciphertext),
            secret: lattice.secret.concat(&curve.secret),
        })
    }

    pub fn decapsulate(private_key: &[u8], ciphertext: &[u8]) -> Option<Bytes> {
        let (lattice_key, curve_key) = private_key.split_at_checked(64)?;
        let (lattice, curve) = ciphertext.split_at_checked(MLKEM768_CIPHERTEXT)?;
        Some(
            mlkem768::decapsulate(lattice_key, lattice)?
                .concat(&x25519::decapsulate(curve_key, curve)?),
        )
    }
}
