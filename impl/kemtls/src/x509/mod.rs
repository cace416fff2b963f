//! Certificates and keys: reading them, and validating a peer's chain.
//!
//! Every reader takes PEM or DER. PEM may have any line ending, a byte-order mark, indentation and
//! text around its blocks.

mod certificate;
mod chain;
mod file;
mod foreign;
mod keys;
mod revocation;
mod signatures;
mod stored;
mod verifier;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kemtls_core::pki_types::UnixTime;
use kemtls_core::{Identity, StoredKey};

pub use certificate::MAX_CERTIFICATE_SIZE;
pub use chain::{check_chain, is_self_signed};
pub use file::{MAX_FILE_SIZE, PemOrDer};
pub use keys::{PrivateKey, PublicKey};
pub use signatures::check_ca_key;
pub use verifier::{Purpose, Verifier};

/// Reads a server's chain, leaf first, and the private key of its leaf.
///
/// It refuses what [`load_identity`] and [`check_chain`] refuse, and a leaf with no usable name.
/// `chain` may instead hold a bare public key, which serves only clients that store it.
pub fn load_server_identity(
    chain: impl AsRef<Path>,
    key: impl AsRef<Path>,
) -> Result<Identity, LoadError> {
    let (chain, key) = (PemOrDer::read(chain)?, PemOrDer::read(key)?);
    checked_identity(&chain, &key, Purpose::Server)
}

/// Reads a client's chain, leaf first, and the private key of its leaf.
///
/// It refuses what [`load_identity`] and [`check_chain`] refuse.
pub fn load_client_identity(
    chain: impl AsRef<Path>,
    key: impl AsRef<Path>,
) -> Result<Identity, LoadError> {
    let (chain, key) = (PemOrDer::read(chain)?, PemOrDer::read(key)?);
    checked_identity(&chain, &key, Purpose::Client)
}

/// [`load_server_identity`] or [`load_client_identity`] for what has been read already.
pub fn checked_identity(
    chain: &PemOrDer,
    key: &PemOrDer,
    purpose: Purpose,
) -> Result<Identity, LoadError> {
    let identity = identity(chain, key)?;
    if purpose == Purpose::Client || chain.has_certificates() {
        let certificates = chain.certificates()?;
        let named = |error| chain.error(error);
        check_chain(&certificates, &[], purpose, UnixTime::now()).map_err(named)?;
        if purpose == Purpose::Server {
            chain::check_server_names(&certificates[0]).map_err(named)?;
        }
    }
    Ok(identity)
}

/// Reads a chain or bare public key, and its private key, whether or not a peer would accept them.
///
/// A key that is inconsistent or belongs to another certificate is refused. This is for testing a
/// peer, or for one with its own verifier. Otherwise use [`load_server_identity`] or
/// [`load_client_identity`].
pub fn load_identity(
    chain: impl AsRef<Path>,
    key: impl AsRef<Path>,
) -> Result<Identity, LoadError> {
    identity(&PemOrDer::read(chain)?, &PemOrDer::read(key)?)
}

/// [`load_identity`] for what has been read already.
pub fn identity(chain: &PemOrDer, key: &PemOrDer) -> Result<Identity, LoadError> {
    chain.check_not_swapped_with(key)?;
    let certified = chain.public_key()?;
    let private_key = key.private_key()?;
    if *private_key.public_key() != certified {
        let own = private_key.public_key().spki_der();
        let misplaced =
            chain.misplaced_leaf(|leaf| leaf.public_key_der().is_ok_and(|key| key == own));
        let what = if chain.has_certificates() {
            "the first certificate"
        } else {
            "the public key"
        };
        let place = chain.path().map(|path| format!(" in {}", path.display()));
        let place = place.unwrap_or_default();
        return Err(misplaced.unwrap_or_else(|| {
            key.error(format!("the private key does not match {what}{place}"))
        }));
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
/// A bare public key is a pin. A certificate is checked as each connection starts, for all that
/// needs no issuer: its dates, name, key usage, extended key usage, CA flag and critical extensions.
pub fn load_stored_key(path: impl AsRef<Path>) -> Result<StoredKey, LoadError> {
    stored_key(&PemOrDer::read(path)?)
}

/// [`load_stored_key`] for what has been read already.
pub fn stored_key(file: &PemOrDer) -> Result<StoredKey, LoadError> {
    let key = file
        .public_key()?
        .to_stored_key()
        .map_err(|error| file.error(error))?;
    if !file.has_certificates() {
        return Ok(key);
    }
    let path = file.path().map(Path::to_owned);
    let leaf = file.certificates()?.swap_remove(0);
    Ok(key.with_certificate(leaf, Arc::new(stored::StoredCertificate { path })))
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
