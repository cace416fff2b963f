//! Finds the certificates and keys in a file.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use der::{Decode, Reader, SliceReader};
use kemtls_core::pki_types::pem::{self, PemObject, SectionKind};
use kemtls_core::pki_types::{CertificateDer, PrivateKeyDer};
use pkcs8::spki::SubjectPublicKeyInfoRef;
use zeroize::Zeroizing;

use super::certificate::Certificate;
use super::{LoadError, PrivateKey, PublicKey};

/// The largest key or certificate file that is read, in bytes.
pub const MAX_FILE_SIZE: usize = 4 << 20;

const BEGIN: &[u8] = b"-----BEGIN ";

type Section = (SectionKind, Zeroizing<Vec<u8>>);

/// The certificates and keys of one PEM or DER file. It is wiped when dropped.
pub struct PemOrDer {
    path: Option<PathBuf>,
    sections: Vec<Section>,
    has_encrypted_key: bool,
}

impl PemOrDer {
    /// Reads a file. Every later error names it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let bytes = read_bounded(path.as_ref());
        let path = Some(path.as_ref().to_owned());
        match bytes
            .map_err(LoadError::new)
            .and_then(|bytes| Self::parse(&bytes))
        {
            Ok(file) => Ok(Self { path, ..file }),
            Err(error) => Err(LoadError { path, ..error }),
        }
    }

    /// Takes the contents of a file.
    pub fn parse(bytes: &[u8]) -> Result<Self, LoadError> {
        if bytes.len() > MAX_FILE_SIZE {
            return Err(LoadError::new(format!(
                "larger than the limit of {MAX_FILE_SIZE} bytes"
            )));
        }
        let sections = match der_sections(bytes) {
            Some(sections) => sections,
            None if find(bytes, BEGIN).is_some() => pem_sections(bytes)?,
            None if bytes.trim_ascii().is_empty() => {
                return Err(LoadError::new("the file is empty"));
            }
            None if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") => {
                return Err(LoadError::new("the text is UTF-16; save it as UTF-8"));
            }
            None => {
                return Err(LoadError::new(
                    "not a certificate or unencrypted key in PEM or DER",
                ));
            }
        };
        let has_encrypted_key = find(bytes, b"-----BEGIN ENCRYPTED PRIVATE KEY").is_some();
        Ok(Self {
            path: None,
            sections,
            has_encrypted_key,
        })
    }

    /// Every certificate, in order. There is at least one.
    pub fn certificates(&self) -> Result<Vec<CertificateDer<'static>>, LoadError> {
        if !self.has_certificates() {
            return Err(self.error("holds no certificate"));
        }
        let checked = self
            .all(SectionKind::Certificate)
            .zip(1..)
            .map(|(der, number)| match Certificate::from_der(der) {
                Ok(_) => Ok(der.to_vec().into()),
                Err(error) => {
                    Err(self.error(format!("certificate {number} is malformed: {error}")))
                }
            });
        checked.collect()
    }

    /// The file's one private key, which must be a KEM key.
    pub fn private_key(&self) -> Result<PrivateKey, LoadError> {
        match self.private_key_der()? {
            PrivateKeyDer::Pkcs8(der) => PrivateKey::from_pkcs8_der(der.secret_pkcs8_der())
                .map_err(|error| self.error(error)),
            _ => Err(self.error("holds a signature key, and KEMTLS authenticates with a KEM key")),
        }
    }

    /// The KEM key of the first certificate, or else the file's bare public key.
    pub fn public_key(&self) -> Result<PublicKey, LoadError> {
        PublicKey::from_spki_der(&self.public_key_der()?).map_err(|error| self.error(error))
    }

    /// The file's one private key, of any algorithm.
    pub fn private_key_der(&self) -> Result<PrivateKeyDer<'_>, LoadError> {
        let mut keys = self.sections.iter().filter_map(|(kind, der)| match kind {
            SectionKind::PrivateKey => Some(PrivateKeyDer::Pkcs8(der[..].into())),
            SectionKind::EcPrivateKey => Some(PrivateKeyDer::Sec1(der[..].into())),
            SectionKind::RsaPrivateKey => Some(PrivateKeyDer::Pkcs1(der[..].into())),
            _ => None,
        });
        match (keys.next(), keys.next()) {
            (Some(key), None) => Ok(key),
            (Some(_), Some(_)) => Err(self.error("holds more than one private key")),
            (None, _) if self.has_encrypted_key => {
                Err(self.error("the private key is encrypted; decrypt it with `openssl pkey`"))
            }
            (None, _) => Err(self.error("holds no private key")),
        }
    }

    /// The SubjectPublicKeyInfo of the first certificate, or else the file's bare one.
    pub fn public_key_der(&self) -> Result<Vec<u8>, LoadError> {
        if let Some(leaf) = self.all(SectionKind::Certificate).next() {
            return Certificate::from_der(leaf)
                .and_then(|leaf| leaf.public_key_der())
                .map_err(|error| self.error(format!("certificate 1 is malformed: {error}")));
        }
        let mut keys = self.all(SectionKind::PublicKey);
        match (keys.next(), keys.next()) {
            (Some(key), None) => Ok(key.to_vec()),
            (Some(_), Some(_)) => Err(self.error("holds more than one public key")),
            (None, _) => Err(self.error("holds no certificate or public key")),
        }
    }

    /// An error about this file.
    pub fn error(&self, reason: impl fmt::Display) -> LoadError {
        LoadError {
            path: self.path.clone(),
            ..LoadError::new(reason)
        }
    }

    pub(super) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(super) fn has_certificates(&self) -> bool {
        self.all(SectionKind::Certificate).next().is_some()
    }

    fn all(&self, wanted: SectionKind) -> impl Iterator<Item = &[u8]> {
        let sections = self
            .sections
            .iter()
            .filter(move |(kind, _)| *kind == wanted);
        sections.map(|(_, der)| &der[..])
    }
}

impl fmt::Debug for PemOrDer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PemOrDer")
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}

/// Reads one byte past the limit, so that an endless file is refused like a large one.
fn read_bounded(path: &Path) -> io::Result<Zeroizing<Vec<u8>>> {
    let file = File::open(path)?;
    let limit = MAX_FILE_SIZE as u64 + 1;
    // Growing the buffer would leave unwiped copies of a key. A pipe reports no length.
    let expected = file.metadata()?.len().clamp(1 << 16, limit);
    let mut bytes = Zeroizing::new(Vec::with_capacity(expected as usize));
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// `None` unless the bytes are one or more DER objects of kinds that we know.
fn der_sections(bytes: &[u8]) -> Option<Vec<Section>> {
    let mut reader = SliceReader::new(bytes).ok()?;
    let mut sections = Vec::new();
    loop {
        let der = reader.tlv_bytes().ok()?;
        let kind = if Certificate::from_der(der).is_ok() {
            SectionKind::Certificate
        } else if SubjectPublicKeyInfoRef::from_der(der).is_ok() {
            SectionKind::PublicKey
        } else {
            match PrivateKeyDer::try_from(der).ok()? {
                PrivateKeyDer::Pkcs8(_) => SectionKind::PrivateKey,
                PrivateKeyDer::Sec1(_) => SectionKind::EcPrivateKey,
                _ => SectionKind::RsaPrivateKey,
            }
        };
        sections.push((kind, Zeroizing::new(der.to_vec())));
        if reader.is_finished() {
            return Some(sections);
        }
    }
}

fn pem_sections(bytes: &[u8]) -> Result<Vec<Section>, LoadError> {
    let text = one_marker_per_line(bytes);
    let sections = <(SectionKind, Vec<u8>)>::pem_slice_iter(&text).map(|section| match section {
        Ok((kind, der)) => Ok((kind, Zeroizing::new(der))),
        // The parser's own messages can quote the file, which may be a private key.
        Err(pem::Error::MissingSectionEnd { .. }) => Err("a PEM block has no END line"),
        Err(pem::Error::IllegalSectionStart { .. }) => {
            Err("a PEM block has a malformed BEGIN line")
        }
        Err(_) => Err("a PEM block is not valid base64"),
    });
    sections.collect::<Result<_, _>>().map_err(LoadError::new)
}

/// The PEM parser silently misses a BEGIN that does not start its line, as happens after a
/// byte-order mark, under indentation, or when `cat` joins a file that has no final newline.
fn one_marker_per_line(bytes: &[u8]) -> Zeroizing<Vec<u8>> {
    let mut text = Zeroizing::new(Vec::with_capacity(bytes.len() * 2 + 1));
    for line in bytes.split(|byte| matches!(byte, b'\n' | b'\r')) {
        let line = line
            .strip_prefix("\u{FEFF}".as_bytes())
            .unwrap_or(line)
            .trim_ascii();
        let joined = find(line, BEGIN).filter(|_| line.starts_with(b"-----END "));
        let (first, second) = line.split_at(joined.unwrap_or(0));
        for part in [first, second].into_iter().filter(|part| !part.is_empty()) {
            text.extend_from_slice(part);
            text.push(b'\n');
        }
    }
    text
}

fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    haystack
        .windows(needle.len())
        .position(|window| window == needle)
}
