//! The two hybrids of ML-KEM-768 and X25519. Their keys and ciphertexts look alike, with ML-KEM
//! first, but their secrets differ: the TLS group concatenates and the HPKE KEM hashes.

use kemtls_core::Error;
use kemtls_core::provider::{DecapsulationKey, Kem, KemSizes, SharedSecret};
use kemtls_oqs::Kem::MlKem768;
use sha3::{Digest, Sha3_256};
use shake::{ExtendableOutput, Shake256, XofReader};
use zeroize::Zeroizing;

use super::liboqs::{Liboqs, LiboqsKey};
use super::x25519::{self, X25519, X25519Key};
use super::{WRONG_SIZE, sized};

const ML_KEM_PUBLIC_KEY: usize = 1184;
const ML_KEM_CIPHERTEXT: usize = 1088;
const ML_KEM_SEED: usize = 64;
const SEED: usize = ML_KEM_SEED + x25519::LEN;

/// The TLS group X25519MLKEM768, with the ML-KEM-768 that encapsulates for it.
pub(super) struct X25519MlKem768(pub(super) &'static dyn Kem);

impl X25519MlKem768 {
    pub(super) const DEFAULT: Self = Self(&Liboqs(MlKem768));
}

impl Kem for X25519MlKem768 {
    fn sizes(&self) -> KemSizes {
        KemSizes {
            public_key: ML_KEM_PUBLIC_KEY + x25519::LEN,
            ciphertext: ML_KEM_CIPHERTEXT + x25519::LEN,
            seed: SEED,
            coins: self.0.sizes().coins + x25519::LEN,
        }
    }

    fn generate(&self, seed: &[u8]) -> Result<Box<dyn DecapsulationKey>, Error> {
        Ok(Box::new(HybridKey::new(seed)?))
    }

    fn encapsulate(
        &self,
        public_key: &[u8],
        coins: &[u8],
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        let keys = public_key
            .split_at_checked(ML_KEM_PUBLIC_KEY)
            .ok_or(Error::InvalidPublicKey)?;
        let coins = coins
            .split_at_checked(self.0.sizes().coins)
            .ok_or(WRONG_SIZE)?;
        let ciphertexts = ciphertext
            .split_at_mut_checked(ML_KEM_CIPHERTEXT)
            .ok_or(WRONG_SIZE)?;
        let first = self.0.encapsulate(keys.0, coins.0, ciphertexts.0)?;
        let second = X25519.encapsulate(keys.1, coins.1, ciphertexts.1)?;
        Ok(SharedSecret::concat(
            first.secret_bytes(),
            second.secret_bytes(),
        ))
    }
}

struct HybridKey {
    ml_kem: LiboqsKey,
    x25519: X25519Key,
    public_key: Vec<u8>,
}

impl HybridKey {
    fn new(seed: &[u8]) -> Result<Self, Error> {
        let seeds = seed.split_at_checked(ML_KEM_SEED).ok_or(WRONG_SIZE)?;
        let ml_kem = LiboqsKey::from_seed(MlKem768, seeds.0)?;
        let x25519 = X25519Key::new(seeds.1)?;
        let public_key = [ml_kem.public_key(), x25519.public_key()].concat();
        Ok(Self {
            ml_kem,
            x25519,
            public_key,
        })
    }
}

impl DecapsulationKey for HybridKey {
    fn public_key(&self) -> &[u8] {
        &self.public_key
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        let ciphertexts = ciphertext
            .split_at_checked(ML_KEM_CIPHERTEXT)
            .ok_or(Error::InvalidCiphertext)?;
        let first = self.ml_kem.decapsulate(ciphertexts.0)?;
        let second = self.x25519.decapsulate(ciphertexts.1)?;
        Ok(SharedSecret::concat(
            first.secret_bytes(),
            second.secret_bytes(),
        ))
    }
}

/// The HPKE KEM MLKEM768-X25519, also called X-Wing.
pub(super) struct XWing(pub(super) X25519MlKem768);

impl Kem for XWing {
    fn sizes(&self) -> KemSizes {
        KemSizes {
            seed: 32,
            ..self.0.sizes()
        }
    }

    fn generate(&self, seed: &[u8]) -> Result<Box<dyn DecapsulationKey>, Error> {
        Ok(Box::new(XWingKey::new(seed)?))
    }

    fn encapsulate(
        &self,
        public_key: &[u8],
        coins: &[u8],
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        let secrets = self.0.encapsulate(public_key, coins, ciphertext)?;
        Ok(combine(&secrets, ciphertext, public_key))
    }
}

pub(crate) struct XWingKey(HybridKey);

impl XWingKey {
    pub(crate) fn new(seed: &[u8]) -> Result<Self, Error> {
        let mut shake = Shake256::default();
        shake::Update::update(&mut shake, sized::<32>(seed)?);
        let mut seeds = Zeroizing::new([0; SEED]);
        shake.finalize_xof().read(&mut seeds[..]);
        HybridKey::new(&seeds[..]).map(Self)
    }
}

impl DecapsulationKey for XWingKey {
    fn public_key(&self) -> &[u8] {
        self.0.public_key()
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        Ok(combine(
            &self.0.decapsulate(ciphertext)?,
            ciphertext,
            self.public_key(),
        ))
    }
}

/// Both lengths have been checked by the operation that gave `secrets`.
fn combine(secrets: &SharedSecret, ciphertext: &[u8], public_key: &[u8]) -> SharedSecret {
    let digest = Sha3_256::new()
        .chain_update(secrets.secret_bytes())
        .chain_update(&ciphertext[ML_KEM_CIPHERTEXT..])
        .chain_update(&public_key[ML_KEM_PUBLIC_KEY..])
        .chain_update(br"\.//^\")
        .finalize();
    SharedSecret::new(&Zeroizing::new(<[u8; 32]>::from(digest))[..])
}
