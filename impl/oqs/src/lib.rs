//! The liboqs boundary of kemtls, and its only `unsafe` code.
//!
//! The `oqs` crate does not zeroize, prints secrets in `Debug` and cannot encapsulate from given
//! coins. This crate closes those gaps. liboqs picks its AVX2 or NEON code at run time.
//!
//! ```
//! use kemtls_oqs::Kem;
//!
//! // Seeds and coins must be fresh random bytes outside an example.
//! let (public_key, secret_key) = Kem::MlKem768.key_pair_from_seed(&[1; 64])?;
//! let (ciphertext, sent) = Kem::MlKem768.encapsulate(&public_key, &[2; 32])?;
//! let received = Kem::MlKem768.decapsulate(secret_key.expose(), &ciphertext)?;
//! assert_eq!(sent, received);
//! # Ok::<(), kemtls_oqs::Error>(())
//! ```
//!
//! # Other users of liboqs in the same process
//!
//! On first use this crate installs liboqs's process-wide randomness hook. Calls made by others
//! get the operating system's randomness through it. If they replace the hook, encapsulation here
//! fails with [`Error::CoinsIgnored`].
//!
//! It also installs liboqs's SHA-3 callbacks, to wipe Keccak states and for [`Precomputed`]. Calls
//! made by others go through them to liboqs's own code. If they replace the callbacks, results here
//! stay right, but decapsulation is slower and wiping is up to their callbacks.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

mod coins;
#[cfg(feature = "more-algorithms")]
mod falcon;
mod kem;
mod precomputed;
mod sha3;

use std::fmt;

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

#[cfg(feature = "more-algorithms")]
pub use falcon::Falcon;
pub use kem::Kem;
pub use precomputed::Precomputed;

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
            Self::CoinsIgnored => "other code in this process replaced liboqs's randomness hook",
            Self::Internal => "liboqs failed",
        })
    }
}

impl std::error::Error for Error {}
