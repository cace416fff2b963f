//! The liboqs boundary of kemtls, and its only `unsafe` code.
//!
//! The `oqs` crate does not zeroize, and prints secrets in `Debug`. This crate closes those gaps.
//! liboqs picks its AVX2 or NEON code at run time.
//!
//! ```
//! use kemtls_oqs::Kem;
//!
//! let (public_key, secret_key) = Kem::MlKem768.generate()?;
//! let (ciphertext, sent) = Kem::MlKem768.encapsulate(&public_key)?;
//! let received = Kem::MlKem768.decapsulate(secret_key.expose(), &ciphertext)?;
//! assert_eq!(sent, received);
//! # Ok::<(), kemtls_oqs::Error>(())
//! ```
//!
//! It uses only liboqs's public interface, and leaves liboqs's random source as the host program has
//! it. The one exception is `Kem::encapsulate_with_coins`, behind the feature `seeded-encapsulation`.

#![cfg_attr(not(feature = "seeded-encapsulation"), forbid(unsafe_code))]
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

#[cfg(feature = "more-algorithms")]
mod falcon;
mod kem;
#[cfg(feature = "seeded-encapsulation")]
mod seeded;

use std::fmt;

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

#[cfg(feature = "more-algorithms")]
pub use falcon::Falcon;
pub use kem::Kem;

/// Makes a call in which liboqs draws from its random source.
fn drawing<T>(call: impl FnOnce() -> T) -> T {
    #[cfg(feature = "seeded-encapsulation")]
    let _held = seeded::hold_hook();
    call()
}

/// Secret bytes: wiped on drop, compared in constant time and never printed.
pub struct Secret(Zeroizing<Vec<u8>>);

impl Secret {
    fn new(bytes: Vec<u8>) -> Self {
        Self(Zeroizing::new(bytes))
    }

    /// The bytes themselves.
    pub fn expose(&self) -> &[u8] {
        &self.0
    }

    /// The bytes, still wiped on drop.
    pub fn into_zeroizing(self) -> Zeroizing<Vec<u8>> {
        self.0
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.expose().ct_eq(other.expose()).into()
    }
}

impl Eq for Secret {}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Secret({} bytes)", self.0.len())
    }
}

/// Why an operation was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The public key has the wrong length or fails FIPS 203 section 7.2.
    InvalidPublicKey,
    /// The secret key has the wrong length or fails FIPS 203 section 7.3.
    InvalidSecretKey,
    /// The secret key does not open what was encapsulated to the public key.
    InconsistentKeyPair,
    /// The ciphertext has the wrong length. Any other damage only changes the shared secret.
    InvalidCiphertext,
    /// The signature does not verify.
    InvalidSignature,
    /// Only ML-KEM has a standard seed and coins.
    NoSeed,
    /// liboqs did not draw the coins it was given.
    CoinsIgnored,
    /// liboqs reported a failure of its own.
    Internal,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InvalidPublicKey => "the public key has the wrong length or is out of range",
            Self::InvalidSecretKey => "the private key has the wrong length or a wrong stored hash",
            Self::InconsistentKeyPair => "the private key does not fit its public key",
            Self::InvalidCiphertext => "the ciphertext has the wrong length",
            Self::InvalidSignature => "the signature does not verify",
            Self::NoSeed => "the algorithm cannot be seeded",
            Self::CoinsIgnored => "other code in this process replaced liboqs's randomness hook",
            Self::Internal => "liboqs failed",
        })
    }
}

impl std::error::Error for Error {}
