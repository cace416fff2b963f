//! Writes keys and certificates as PEM. No function here ever overwrites a file.

use std::fs::{self, OpenOptions};
use std::io::{ErrorKind, Write};
use std::path::Path;

use der::pem::{self, LineEnding};
use kemtls::pki_types::CertificateDer;
use zeroize::Zeroizing;

use crate::{Error, KeyPair};

/// Writes a private key that only its owner can read (mode 0600).
pub fn write_private_key(path: &Path, key: &KeyPair) -> Result<(), Error> {
    create(
        path,
        &Zeroizing::new(encode("PRIVATE KEY", key.secret_pkcs8_der())?),
        true,
    )
}

/// Writes the public half of a key.
pub fn write_public_key(path: &Path, key: &KeyPair) -> Result<(), Error> {
    create(path, &encode("PUBLIC KEY", key.public_key_der())?, false)
}

/// Writes certificates in the order given.
pub fn write_certificates(path: &Path, certificates: &[CertificateDer<'_>]) -> Result<(), Error> {
    let blocks = certificates.iter().map(|der| encode("CERTIFICATE", der));
    create(path, &blocks.collect::<Result<String, _>>()?, false)
}

/// Writes a revocation list that is in DER.
pub fn write_revocation_list(path: &Path, list: &[u8]) -> Result<(), Error> {
    create(path, &encode("X509 CRL", list)?, false)
}

fn encode(label: &str, der: &[u8]) -> Result<String, Error> {
    pem::encode_string(label, LineEnding::LF, der).map_err(Error::new)
}

fn create(path: &Path, text: &str, is_secret: bool) -> Result<(), Error> {
    let failure = |error: std::io::Error| match error.kind() {
        ErrorKind::AlreadyExists => Error::new(format!(
            "{}: already exists, and is never overwritten",
            path.display()
        )),
        _ => Error::new(format!("{}: {error}", path.display())),
    };
    let mut options = OpenOptions::new();
    if is_secret {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    let mut file = options
        .write(true)
        .create_new(true)
        .open(path)
        .map_err(failure)?;
    file.write_all(text.as_bytes()).map_err(|error| {
        // Half a file would block the next attempt.
        let _ = fs::remove_file(path);
        failure(error)
    })
}
