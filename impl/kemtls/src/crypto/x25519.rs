//! X25519 as a TLS group, and as HPKE's DHKEM(X25519, HKDF-SHA256).

use aws_lc_rs::agreement::{self, PrivateKey, UnparsedPublicKey};
use aws_lc_rs::hkdf::{HKDF_SHA256, Salt};
use kemtls_core::Error;
use kemtls_core::provider::{DecapsulationKey, Kem, KemSizes, SharedSecret};
use zeroize::Zeroizing;

use super::{fill, sized};

pub(super) const LEN: usize = 32;

const SIZES: KemSizes = KemSizes {
    public_key: LEN,
    ciphertext: LEN,
    seed: LEN,
    coins: LEN,
};

/// The group: seeds and coins are private keys, and the secret is the bare X25519 result.
pub(super) struct X25519;

impl Kem for X25519 {
    fn sizes(&self) -> KemSizes {
        SIZES
    }

    fn generate(&self, seed: &[u8]) -> Result<Box<dyn DecapsulationKey>, Error> {
        Ok(Box::new(X25519Key::new(seed)?))
    }

    fn encapsulate(
        &self,
        public_key: &[u8],
        coins: &[u8],
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        let ephemeral = X25519Key::new(coins)?;
        fill(ciphertext, &ephemeral.public_key)?;
        ephemeral.agree(public_key, Error::InvalidPublicKey)
    }
}

pub(super) struct X25519Key {
    private_key: PrivateKey,
    public_key: [u8; LEN],
}

impl X25519Key {
    pub(super) fn new(private_key: &[u8]) -> Result<Self, Error> {
        const FAILED: Error = Error::Provider("X25519 refused a private key");
        let private_key =
            PrivateKey::from_private_key(&agreement::X25519, sized::<LEN>(private_key)?)
                .map_err(|_| FAILED)?;
        let public_key = *sized(
            private_key
                .compute_public_key()
                .map_err(|_| FAILED)?
                .as_ref(),
        )?;
        Ok(Self {
            private_key,
            public_key,
        })
    }

    /// aws-lc refuses an all-zero result, as RFC 9846 section 7.4.2 asks.
    fn agree(&self, peer: &[u8], refusal: Error) -> Result<SharedSecret, Error> {
        // aws-lc-rs would also take a key wrapped in DER, which TLS does not allow.
        if peer.len() != LEN {
            return Err(refusal);
        }
        let peer = UnparsedPublicKey::new(&agreement::X25519, peer);
        agreement::agree(&self.private_key, peer, refusal, |secret| {
            Ok(SharedSecret::new(secret))
        })
    }
}

impl DecapsulationKey for X25519Key {
    fn public_key(&self) -> &[u8] {
        &self.public_key
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.agree(ciphertext, Error::InvalidCiphertext)
    }
}

/// RFC 9180 section 4.1, with seeds and coins as private keys.
pub(super) struct DhKem;

impl Kem for DhKem {
    fn sizes(&self) -> KemSizes {
        SIZES
    }

    fn generate(&self, seed: &[u8]) -> Result<Box<dyn DecapsulationKey>, Error> {
        Ok(Box::new(DhKemKey::new(seed)?))
    }

    fn encapsulate(
        &self,
        public_key: &[u8],
        coins: &[u8],
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        let dh = X25519.encapsulate(public_key, coins, ciphertext)?;
        extract_and_expand(&dh, ciphertext, public_key)
    }
}

pub(crate) struct DhKemKey(X25519Key);

impl DhKemKey {
    pub(crate) fn new(private_key: &[u8]) -> Result<Self, Error> {
        X25519Key::new(private_key).map(Self)
    }
}

impl DecapsulationKey for DhKemKey {
    fn public_key(&self) -> &[u8] {
        self.0.public_key()
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        extract_and_expand(
            &self.0.decapsulate(ciphertext)?,
            ciphertext,
            self.public_key(),
        )
    }
}

fn extract_and_expand(
    dh: &SharedSecret,
    enc: &[u8],
    recipient: &[u8],
) -> Result<SharedSecret, Error> {
    const VERSION_AND_SUITE: &[u8] = b"HPKE-v1KEM\x00\x20";
    let labeled_ikm = Zeroizing::new([VERSION_AND_SUITE, b"eae_prk", dh.secret_bytes()].concat());
    let labeled_info = [
        &[0, LEN as u8],
        VERSION_AND_SUITE,
        b"shared_secret",
        enc,
        recipient,
    ];
    let mut secret = Zeroizing::new([0; LEN]);
    Salt::new(HKDF_SHA256, &[])
        .extract(&labeled_ikm)
        .expand(&labeled_info, HKDF_SHA256)
        .and_then(|okm| okm.fill(&mut secret[..]))
        .map_err(|_| Error::Provider("HKDF failed"))?;
    Ok(SharedSecret::new(&secret[..]))
}
