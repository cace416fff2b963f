//! A liboqs KEM, as a group or an HPKE KEM: both use its shared secret as it is.

use kemtls_core::Error;
use kemtls_core::provider::{DecapsulationKey, Kem, KemSizes, SharedSecret};
use kemtls_oqs::Secret;
use zeroize::Zeroizing;

use super::{fill, sized};

/// liboqs draws its own coins, and its own seed for all but ML-KEM.
pub(crate) struct Liboqs(pub(crate) kemtls_oqs::Kem);

impl Kem for Liboqs {
    fn sizes(&self) -> KemSizes {
        KemSizes {
            public_key: self.0.public_key_len(),
            ciphertext: self.0.ciphertext_len(),
            seed: if self.0.is_ml_kem() { 64 } else { 0 },
            coins: 0,
        }
    }

    fn generate(&self, seed: &[u8]) -> Result<Box<dyn DecapsulationKey>, Error> {
        Ok(Box::new(LiboqsKey::from_seed(self.0, seed)?))
    }

    fn encapsulate(
        &self,
        public_key: &[u8],
        coins: &[u8],
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        sized::<0>(coins)?;
        deliver(self.0.encapsulate(public_key), ciphertext)
    }
}

pub(super) fn deliver(
    encapsulation: Result<(Vec<u8>, Secret), kemtls_oqs::Error>,
    ciphertext: &mut [u8],
) -> Result<SharedSecret, Error> {
    let (bytes, secret) = encapsulation.map_err(convert)?;
    fill(ciphertext, &bytes)?;
    Ok(SharedSecret::new(secret.expose()))
}

pub(crate) struct LiboqsKey {
    kem: kemtls_oqs::Kem,
    public_key: Vec<u8>,
    secret_key: Zeroizing<Vec<u8>>,
}

impl LiboqsKey {
    pub(crate) fn from_seed(kem: kemtls_oqs::Kem, seed: &[u8]) -> Result<Self, Error> {
        let pair = if kem.is_ml_kem() {
            kem.key_pair_from_seed(sized(seed)?)
        } else {
            sized::<0>(seed)?;
            kem.generate()
        };
        let (public_key, secret_key) = pair.map_err(convert)?;
        Ok(Self {
            kem,
            public_key,
            secret_key: secret_key.into_zeroizing(),
        })
    }

    /// Takes a stored key only if its halves pass their checks and belong together.
    pub(crate) fn from_expanded(
        kem: kemtls_oqs::Kem,
        public_key: &[u8],
        secret_key: &[u8],
    ) -> Result<Self, kemtls_oqs::Error> {
        kem.check_key_pair(public_key, secret_key)?;
        Ok(Self {
            kem,
            public_key: public_key.to_vec(),
            secret_key: Zeroizing::new(secret_key.to_vec()),
        })
    }

    pub(crate) fn expanded(&self) -> &[u8] {
        &self.secret_key
    }
}

impl DecapsulationKey for LiboqsKey {
    fn public_key(&self) -> &[u8] {
        &self.public_key
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        let secret = self.kem.decapsulate(&self.secret_key, ciphertext);
        Ok(SharedSecret::new(secret.map_err(convert)?.expose()))
    }
}

fn convert(error: kemtls_oqs::Error) -> Error {
    match error {
        kemtls_oqs::Error::InvalidPublicKey => Error::InvalidPublicKey,
        kemtls_oqs::Error::InvalidCiphertext => Error::InvalidCiphertext,
        kemtls_oqs::Error::CoinsIgnored => Error::Provider("liboqs's randomness hook was replaced"),
        _ => Error::Provider("liboqs refused the operation"),
    }
}
