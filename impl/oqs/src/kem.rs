//! Key encapsulation.

use std::sync::OnceLock;

use oqs::kem::Algorithm;

use crate::{Error, Secret, drawing};

/// A key encapsulation mechanism of liboqs. Its FrodoKEM is the ephemeral variant: a key is for one use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Kem {
    MlKem512,
    MlKem768,
    MlKem1024,
    #[cfg(feature = "more-algorithms")]
    Sntrup761,
    #[cfg(feature = "more-algorithms")]
    FrodoKem640Aes,
    #[cfg(feature = "more-algorithms")]
    FrodoKem976Aes,
    #[cfg(feature = "more-algorithms")]
    FrodoKem1344Aes,
    #[cfg(feature = "more-algorithms")]
    ClassicMcEliece348864,
}

impl Kem {
    /// Every KEM in this build.
    pub const ALL: &[Self] = &[
        Self::MlKem512,
        Self::MlKem768,
        Self::MlKem1024,
        #[cfg(feature = "more-algorithms")]
        Self::Sntrup761,
        #[cfg(feature = "more-algorithms")]
        Self::FrodoKem640Aes,
        #[cfg(feature = "more-algorithms")]
        Self::FrodoKem976Aes,
        #[cfg(feature = "more-algorithms")]
        Self::FrodoKem1344Aes,
        #[cfg(feature = "more-algorithms")]
        Self::ClassicMcEliece348864,
    ];

    fn algorithm(self) -> Algorithm {
        match self {
            Self::MlKem512 => Algorithm::MlKem512,
            Self::MlKem768 => Algorithm::MlKem768,
            Self::MlKem1024 => Algorithm::MlKem1024,
            #[cfg(feature = "more-algorithms")]
            Self::Sntrup761 => Algorithm::NtruPrimeSntrup761,
            #[cfg(feature = "more-algorithms")]
            Self::FrodoKem640Aes => Algorithm::FrodoKem640Aes,
            #[cfg(feature = "more-algorithms")]
            Self::FrodoKem976Aes => Algorithm::FrodoKem976Aes,
            #[cfg(feature = "more-algorithms")]
            Self::FrodoKem1344Aes => Algorithm::FrodoKem1344Aes,
            #[cfg(feature = "more-algorithms")]
            Self::ClassicMcEliece348864 => Algorithm::ClassicMcEliece348864,
        }
    }

    fn liboqs(self) -> &'static oqs::kem::Kem {
        static HANDLES: [OnceLock<oqs::kem::Kem>; Kem::ALL.len()] =
            [const { OnceLock::new() }; Kem::ALL.len()];
        HANDLES[self as usize].get_or_init(|| {
            oqs::init();
            oqs::kem::Kem::new(self.algorithm()).expect("our features enable it in liboqs")
        })
    }

    /// Whether this is one of the parameter sets of FIPS 203.
    pub fn is_ml_kem(self) -> bool {
        [Self::MlKem512, Self::MlKem768, Self::MlKem1024].contains(&self)
    }

    /// The length of a public key in bytes.
    pub fn public_key_len(self) -> usize {
        self.liboqs().length_public_key()
    }

    /// The length of an expanded secret key in bytes.
    pub fn secret_key_len(self) -> usize {
        self.liboqs().length_secret_key()
    }

    /// The length of a ciphertext in bytes.
    pub fn ciphertext_len(self) -> usize {
        self.liboqs().length_ciphertext()
    }

    /// A fresh public key and expanded secret key.
    pub fn generate(self) -> Result<(Vec<u8>, Secret), Error> {
        key_pair(drawing(|| self.liboqs().keypair()))
    }

    /// Derives an ML-KEM public key and expanded secret key from FIPS 203's `d || z`.
    pub fn key_pair_from_seed(self, seed: &[u8; 64]) -> Result<(Vec<u8>, Secret), Error> {
        let kem = self.liboqs();
        let seed = kem.keypair_seed_from_bytes(seed).ok_or(Error::NoSeed)?;
        key_pair(kem.keypair_derand(seed))
    }

    /// Returns a fresh ciphertext and its shared secret.
    ///
    /// An ML-KEM key gets the checks of FIPS 203 section 7.2.
    pub fn encapsulate(self, public_key: &[u8]) -> Result<(Vec<u8>, Secret), Error> {
        let kem = self.liboqs();
        let public_key = kem
            .public_key_from_bytes(public_key)
            .ok_or(Error::InvalidPublicKey)?;
        // With the length right, only the modulus check makes liboqs fail here.
        let (ciphertext, secret) =
            drawing(|| kem.encapsulate(public_key)).map_err(|_| Error::InvalidPublicKey)?;
        Ok((ciphertext.into_vec(), Secret::new(secret.into_vec())))
    }

    /// Returns the shared secret. A damaged ciphertext of the right length gives an unrelated one.
    ///
    /// An ML-KEM key gets the checks of FIPS 203 section 7.3.
    pub fn decapsulate(self, secret_key: &[u8], ciphertext: &[u8]) -> Result<Secret, Error> {
        let kem = self.liboqs();
        let secret_key = kem
            .secret_key_from_bytes(secret_key)
            .ok_or(Error::InvalidSecretKey)?;
        let ciphertext = kem
            .ciphertext_from_bytes(ciphertext)
            .ok_or(Error::InvalidCiphertext)?;
        let secret = kem
            .decapsulate(secret_key, ciphertext)
            .map_err(|_| Error::InvalidSecretKey)?;
        Ok(Secret::new(secret.into_vec()))
    }

    /// Runs the checks of [`encapsulate`](Self::encapsulate) ahead of use.
    pub fn check_public_key(self, public_key: &[u8]) -> Result<(), Error> {
        self.encapsulate(public_key).map(drop)
    }

    /// Checks both keys, then that they belong together (FIPS 203 section 7.1).
    pub fn check_key_pair(self, public_key: &[u8], secret_key: &[u8]) -> Result<(), Error> {
        let (ciphertext, sent) = self.encapsulate(public_key)?;
        if self.decapsulate(secret_key, &ciphertext)? == sent {
            Ok(())
        } else {
            Err(Error::InconsistentKeyPair)
        }
    }

    /// The public key inside an expanded ML-KEM key, which is `dk_PKE || ek || H(ek) || z`.
    pub fn embedded_public_key(self, secret_key: &[u8]) -> Result<&[u8], Error> {
        if !self.is_ml_kem() || secret_key.len() != self.secret_key_len() {
            return Err(Error::InvalidSecretKey);
        }
        let end = secret_key.len() - 64;
        Ok(&secret_key[end - self.public_key_len()..end])
    }
}

fn key_pair(
    made: oqs::Result<(oqs::kem::PublicKey, oqs::kem::SecretKey)>,
) -> Result<(Vec<u8>, Secret), Error> {
    let (public_key, secret_key) = made.map_err(|_| Error::Internal)?;
    Ok((public_key.into_vec(), Secret::new(secret_key.into_vec())))
}
