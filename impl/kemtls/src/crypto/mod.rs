//! The default cryptography: liboqs for post-quantum KEMs, aws-lc-rs for the rest.
//!
//! ```
//! use kemtls::{NamedGroup, crypto};
//!
//! let mut provider = crypto::default_provider();
//! provider.groups = vec![crypto::group(NamedGroup::MLKEM768).unwrap()];
//! ```

mod aead;
mod algorithm;
pub(crate) mod hybrid;
pub(crate) mod liboqs;
#[cfg(feature = "seeded-encapsulation")]
mod seeded;
pub(crate) mod x25519;

use std::sync::Arc;

use kemtls_core::provider::{CryptoProvider, Group, Purpose, Random, Suite};
use kemtls_core::{CipherSuite, Error, NamedGroup};
use kemtls_oqs::Kem;

pub use algorithm::KemAlgorithm;
use liboqs::Liboqs;
#[cfg(feature = "seeded-encapsulation")]
pub use seeded::seed_encapsulation;

/// Every cipher suite, in the default order of preference.
pub static ALL_SUITES: &[Suite] = &[
    Suite::aes_128_gcm_sha256(&aead::AES_128_GCM),
    Suite::aes_256_gcm_sha384(&aead::AES_256_GCM),
    Suite::chacha20_poly1305_sha256(&aead::CHACHA20_POLY1305),
];

/// Every group in this build.
pub static ALL_GROUPS: &[Group] = &[
    Group::new(NamedGroup::X25519MLKEM768, &hybrid::X25519MlKem768::DEFAULT),
    Group::new(NamedGroup::MLKEM768, &Liboqs(Kem::MlKem768)),
    Group::new(NamedGroup::MLKEM1024, &Liboqs(Kem::MlKem1024)),
    Group::new(NamedGroup::MLKEM512, &Liboqs(Kem::MlKem512)),
    Group::new(NamedGroup::X25519, &x25519::X25519),
    #[cfg(feature = "more-algorithms")]
    Group::new(NamedGroup::SNTRUP761, &Liboqs(Kem::Sntrup761)),
    #[cfg(feature = "more-algorithms")]
    Group::new(NamedGroup::FRODOKEM_640_AES, &Liboqs(Kem::FrodoKem640Aes)),
    #[cfg(feature = "more-algorithms")]
    Group::new(NamedGroup::FRODOKEM_976_AES, &Liboqs(Kem::FrodoKem976Aes)),
    #[cfg(feature = "more-algorithms")]
    Group::new(NamedGroup::FRODOKEM_1344_AES, &Liboqs(Kem::FrodoKem1344Aes)),
    #[cfg(feature = "more-algorithms")]
    Group::new(
        NamedGroup::CLASSIC_MCELIECE_348864,
        &Liboqs(Kem::ClassicMcEliece348864),
    ),
];

/// Every cipher suite, every authentication KEM, and the post-quantum groups with X25519MLKEM768
/// first. Plain x25519 is left out, as is any group whose key cannot fit a ClientHello.
pub fn default_provider() -> CryptoProvider {
    let is_default = |group: &Group| {
        group.name() != NamedGroup::X25519 && u16::try_from(group.kem().sizes().public_key).is_ok()
    };
    CryptoProvider::new(
        ALL_SUITES.to_vec(),
        ALL_GROUPS.iter().copied().filter(is_default).collect(),
        KemAlgorithm::ALL.iter().map(|kem| kem.auth_kem()).collect(),
        Arc::new(SystemRandom),
    )
}

/// The group with this code point, if this build has it.
pub fn group(name: NamedGroup) -> Option<Group> {
    ALL_GROUPS
        .iter()
        .copied()
        .find(|group| group.name() == name)
}

/// The cipher suite with this code point, if this build has it.
pub fn suite(name: CipherSuite) -> Option<Suite> {
    ALL_SUITES
        .iter()
        .copied()
        .find(|suite| suite.name() == name)
}

struct SystemRandom;

impl Random for SystemRandom {
    fn fill(&self, _: Purpose, bytes: &mut [u8]) -> Result<(), Error> {
        getrandom::fill(bytes).map_err(|_| Error::Provider("no randomness is available"))
    }
}

/// The core sizes seeds, coins and output buffers from `Kem::sizes`; other callers may not.
const WRONG_SIZE: Error = Error::Provider("a seed, coins or a buffer has the wrong size");

fn sized<const N: usize>(bytes: &[u8]) -> Result<&[u8; N], Error> {
    bytes.try_into().map_err(|_| WRONG_SIZE)
}

fn fill(buffer: &mut [u8], bytes: &[u8]) -> Result<(), Error> {
    if buffer.len() != bytes.len() {
        return Err(WRONG_SIZE);
    }
    buffer.copy_from_slice(bytes);
    Ok(())
}
