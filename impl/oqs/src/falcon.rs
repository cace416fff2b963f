//! Falcon signatures, for certificate authorities.

use oqs::sig::{Algorithm, Sig};

use crate::{Error, Secret, drawing};

/// A parameter set of round-3 Falcon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Falcon {
    Falcon512,
    Falcon1024,
}

impl Falcon {
    fn liboqs(self) -> Sig {
        oqs::init();
        let algorithm = match self {
            Self::Falcon512 => Algorithm::Falcon512,
            Self::Falcon1024 => Algorithm::Falcon1024,
        };
        Sig::new(algorithm).expect("our features enable it in liboqs")
    }

    /// The length of a secret key in bytes.
    pub fn secret_key_len(self) -> usize {
        self.liboqs().length_secret_key()
    }

    /// A fresh public key and secret key.
    pub fn generate(self) -> Result<(Vec<u8>, Secret), Error> {
        let (public_key, secret_key) =
            drawing(|| self.liboqs().keypair()).map_err(|_| Error::Internal)?;
        Ok((public_key.into_vec(), Secret::new(secret_key.into_vec())))
    }

    /// Signs with fresh randomness.
    pub fn sign(self, secret_key: &[u8], message: &[u8]) -> Result<Vec<u8>, Error> {
        let scheme = self.liboqs();
        let key = scheme
            .secret_key_from_bytes(secret_key)
            .ok_or(Error::InvalidSecretKey)?;
        let signature = drawing(|| scheme.sign(message, key));
        Ok(signature.map_err(|_| Error::InvalidSecretKey)?.into_vec())
    }

    /// Checks a signature.
    pub fn verify(self, public_key: &[u8], message: &[u8], signature: &[u8]) -> Result<(), Error> {
        let scheme = self.liboqs();
        let key = scheme
            .public_key_from_bytes(public_key)
            .ok_or(Error::InvalidPublicKey)?;
        let signature = scheme
            .signature_from_bytes(signature)
            .ok_or(Error::InvalidSignature)?;
        scheme
            .verify(message, signature, key)
            .map_err(|_| Error::InvalidSignature)
    }
}
