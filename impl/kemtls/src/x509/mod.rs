//! Certificates and keys: reading them, and validating a peer's chain.
//!
//! Every reader takes PEM or DER. PEM may have any line ending, a byte-order mark, indentation and
//! text around its blocks.

mod certificate;
mod file;
mod keys;
mod signatures;
mod verifier;

use std::fmt;
use std::path::{Path, PathBuf};

use kemtls_core::{Identity, StoredKey};

pub use file::{MAX_FILE_SIZE, PemOrDer};
pub use keys::{PrivateKey, PublicKey};
pub use verifier::{MAX_CERTIFICATE_SIZE, Verifier};

/// Reads a chain, leaf first, and the private key of its leaf.
///
/// A key that is inconsistent or belongs to another certificate is refused. `chain` may instead
/// hold a bare public key: a server with such an identity serves only clients that store the key.
pub fn load_identity(
    chain: impl AsRef<Path>,
    key: impl AsRef<Path>,
) -> Result<Identity, LoadError> {
    identity(&PemOrDer::read(chain)?, &PemOrDer::read(key)?)
}

/// [`load_identity`] for what has been read already.
pub fn identity(chain: &PemOrDer, key: &PemOrDer) -> Result<Identity, LoadError> {
    let certified = chain.public_key()?;
    let private_key = key.private_key()?;
    if *private_key.public_key() != certified {
        let leaf = match chain.path() {
            Some(path) => format!("the first certificate in {}", path.display()),
            None => "the first certificate".into(),
        };
        return Err(key.error(format!("the private key does not match {leaf}")));
    }
    let certificates = if chain.has_certificates() {
        chain.certificates()?
    } else {
        Vec::new()
    };
    private_key
        .into_identity(certificates)
        .map_err(|error| chain.error(error))
}

/// Reads a server's certificate or public key, for a PDK handshake.
///
/// The key is trusted as given, like a pinned key: a certificate around it is not validated.
pub fn load_stored_key(path: impl AsRef<Path>) -> Result<StoredKey, LoadError> {
    let file = PemOrDer::read(path)?;
    file.public_key()?
        .to_stored_key()
        .map_err(|error| file.error(error))
}

/// Why a key or certificate was refused. It displays as one line, with the file if there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError {
    path: Option<PathBuf>,
    reason: String,
}

impl LoadError {
    fn new(reason: impl fmt::Display) -> Self {
        Self {
            path: None,
            reason: reason.to_string(),
        }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", path.display())?;
        }
        f.write_str(&self.reason)
    }
}

impl std::error::Error for LoadError {}
