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

use super::certificate::{self, Certificate};
use super::{LoadError, PrivateKey, PublicKey, foreign, keys};

/// The largest key or certificate file that is read, in bytes.
pub const MAX_FILE_SIZE: usize = 4 << 20;

const BEGIN: &[u8] = b"-----BEGIN ";
const END: &[u8] = b"-----END ";

enum Section {
    Der(SectionKind, Zeroizing<Vec<u8>>),
    /// Something that we do not read. It is named if the file lacks what is asked of it.
    Foreign(String),
}

/// The certificates and keys of one PEM or DER file. It is wiped when dropped.
pub struct PemOrDer {
    path: Option<PathBuf>,
    sections: Vec<Section>,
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
            None if one_marker_per_line(bytes).is_empty() => {
                return Err(LoadError::new("the file is empty"));
            }
            None => {
                return Err(LoadError::new(match foreign::file(bytes) {
                    Some(what) => format!("holds {what}"),
                    None => "not a certificate or unencrypted key in PEM or DER".into(),
                }));
            }
        };
        Ok(Self {
            path: None,
            sections,
        })
    }

    /// Every certificate, in order. There is at least one.
    pub fn certificates(&self) -> Result<Vec<CertificateDer<'static>>, LoadError> {
        if !self.has_certificates() {
            return Err(self.lacks("certificate"));
        }
        let chain: Vec<_> = self
            .all(SectionKind::Certificate)
            .map(|der| der.to_vec().into())
            .collect();
        certificate::parse_all(&chain).map_err(|error| self.error(error))?;
        Ok(chain)
    }

    /// Every certificate revocation list, in DER. There is at least one.
    pub(super) fn revocation_lists(&self) -> Result<Vec<&[u8]>, LoadError> {
        let lists: Vec<_> = self.all(SectionKind::Crl).collect();
        if lists.is_empty() {
            return Err(self.lacks("certificate revocation list"));
        }
        Ok(lists)
    }

    /// The file's one private key, which must be a KEM key.
    pub fn private_key(&self) -> Result<PrivateKey, LoadError> {
        match self.private_key_der()? {
            PrivateKeyDer::Pkcs8(der) => PrivateKey::from_pkcs8_der(der.secret_pkcs8_der())
                .map_err(|error| self.error(error)),
            PrivateKeyDer::Sec1(_) => Err(self.error(keys::not_a_kem_key("ECDSA"))),
            _ => Err(self.error(keys::not_a_kem_key("RSA"))),
        }
    }

    /// The KEM key of the first certificate, or else the file's bare public key.
    pub fn public_key(&self) -> Result<PublicKey, LoadError> {
        PublicKey::from_spki_der(&self.public_key_der()?).map_err(|error| {
            self.misplaced_leaf(|leaf| keys::kem_key(leaf.public_key()).is_ok())
                .unwrap_or_else(|| self.error(error))
        })
    }

    /// The file's one private key, of any algorithm.
    pub fn private_key_der(&self) -> Result<PrivateKeyDer<'_>, LoadError> {
        let mut keys = self.readable().filter_map(|(kind, der)| match kind {
            SectionKind::PrivateKey => Some(PrivateKeyDer::Pkcs8(der.into())),
            SectionKind::EcPrivateKey => Some(PrivateKeyDer::Sec1(der.into())),
            SectionKind::RsaPrivateKey => Some(PrivateKeyDer::Pkcs1(der.into())),
            _ => None,
        });
        match (keys.next(), keys.next()) {
            (Some(key), None) => Ok(key),
            (Some(_), Some(_)) => Err(self.error("holds more than one private key")),
            (None, _) if self.foreign().any(|what| what == foreign::ENCRYPTED_KEY) => {
                Err(self.error("the private key is encrypted; decrypt it with `openssl pkey`"))
            }
            (None, _) => Err(self.lacks("private key")),
        }
    }

    /// The SubjectPublicKeyInfo of the first certificate, or else the file's bare one.
    pub fn public_key_der(&self) -> Result<Vec<u8>, LoadError> {
        if let Some(leaf) = self.all(SectionKind::Certificate).next() {
            return Certificate::from_der(leaf)
                .and_then(|leaf| leaf.public_key_der())
                .map_err(|error| self.error(certificate::malformed(1, error)));
        }
        let mut keys = self.all(SectionKind::PublicKey);
        match (keys.next(), keys.next()) {
            (Some(key), None) => Ok(key.to_vec()),
            (Some(_), Some(_)) => Err(self.error("holds more than one public key")),
            (None, _) => Err(self.lacks("certificate or public key")),
        }
    }

    /// Refuses this file as a chain if it has the private key, and `key` the certificate.
    pub fn check_not_swapped_with(&self, key: &Self) -> Result<(), LoadError> {
        let is_swapped = self.public_key_der().is_err()
            && self.private_key_der().is_ok()
            && key.public_key_der().is_ok()
            && key.private_key_der().is_err();
        if is_swapped {
            return Err(self.error(
                "holds no certificate, but a private key: the certificate and key files are swapped",
            ));
        }
        Ok(())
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

    /// The error for a chain whose first certificate to satisfy `is_leaf` is not its first.
    pub(super) fn misplaced_leaf(
        &self,
        is_leaf: impl Fn(&Certificate<'_>) -> bool,
    ) -> Option<LoadError> {
        let number = 1 + self
            .all(SectionKind::Certificate)
            .position(|der| Certificate::from_der(der).is_ok_and(|parsed| is_leaf(&parsed)))?;
        (number > 1).then(|| {
            self.error(format!(
                "the chain is out of order: the leaf must come first, and is certificate {number}"
            ))
        })
    }

    /// Says what the file holds instead.
    fn lacks(&self, wanted: &str) -> LoadError {
        let readable = self.readable().map(|(kind, _)| match kind {
            SectionKind::Certificate => "a certificate",
            SectionKind::PublicKey => "a public key",
            SectionKind::Crl => "a certificate revocation list (CRL)",
            _ => "a private key",
        });
        let mut held: Vec<_> = readable.chain(self.foreign()).collect();
        held.dedup();
        held.truncate(3);
        self.error(format!("holds no {wanted}, but {}", held.join(" and ")))
    }

    fn all(&self, wanted: SectionKind) -> impl Iterator<Item = &[u8]> {
        self.readable()
            .filter_map(move |(kind, der)| (kind == wanted).then_some(der))
    }

    fn readable(&self) -> impl Iterator<Item = (SectionKind, &[u8])> {
        self.sections.iter().filter_map(|section| match section {
            Section::Der(kind, der) => Some((*kind, &der[..])),
            Section::Foreign(_) => None,
        })
    }

    fn foreign(&self) -> impl Iterator<Item = &str> {
        self.sections.iter().filter_map(|section| match section {
            Section::Der(..) => None,
            Section::Foreign(what) => Some(&what[..]),
        })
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
    let (mut sections, mut read) = (Vec::new(), 0);
    loop {
        let der = reader.tlv_bytes().ok()?;
        sections.push(match foreign::structure(der) {
            Some(what) => Section::Foreign(what.into()),
            None => Section::Der(der_kind(der)?, Zeroizing::new(der.to_vec())),
        });
        read += der.len();
        // An editor or `echo` may have added a newline.
        if bytes[read..].trim_ascii_start().is_empty() {
            return Some(sections);
        }
    }
}

fn der_kind(der: &[u8]) -> Option<SectionKind> {
    Some(if Certificate::from_der(der).is_ok() {
        SectionKind::Certificate
    } else if foreign::is_revocation_list(der) {
        SectionKind::Crl
    } else if SubjectPublicKeyInfoRef::from_der(der).is_ok() {
        SectionKind::PublicKey
    } else {
        match PrivateKeyDer::try_from(der).ok()? {
            PrivateKeyDer::Pkcs8(_) => SectionKind::PrivateKey,
            PrivateKeyDer::Sec1(_) => SectionKind::EcPrivateKey,
            _ => SectionKind::RsaPrivateKey,
        }
    })
}

fn pem_sections(bytes: &[u8]) -> Result<Vec<Section>, LoadError> {
    let text = one_marker_per_line(bytes);
    let starts_block =
        |&at: &usize| text[at..].starts_with(BEGIN) && (at == 0 || text[at - 1] == b'\n');
    let mut bounds: Vec<_> = (0..text.len()).filter(starts_block).collect();
    if bounds.is_empty() {
        return Err(LoadError::new(
            "a PEM block's BEGIN has other text before it on its line",
        ));
    }
    bounds.push(text.len());
    let blocks = bounds.windows(2).map(|pair| &text[pair[0]..pair[1]]);
    let sections: Result<_, _> = blocks.map(pem_section).collect();
    sections.map_err(LoadError::new)
}

/// The parser's own messages can quote the file, which may be a private key.
fn pem_section(block: &[u8]) -> Result<Section, &'static str> {
    let mut lines = block[BEGIN.len()..].split(|byte| *byte == b'\n');
    let first_line = lines.next().unwrap_or_default();
    if find(first_line, END).is_some() {
        return Err("a PEM block is all on one line; restore its line breaks");
    }
    let label = first_line
        .strip_suffix(b"-----")
        .ok_or("a PEM block has a malformed BEGIN line")?;
    // RFC 1421's header, from OpenSSL's traditional encryption.
    if lines
        .next()
        .is_some_and(|line| line.starts_with(b"Proc-Type:"))
    {
        return Ok(Section::Foreign(foreign::ENCRYPTED_KEY.into()));
    }
    let parsed = <(SectionKind, Vec<u8>)>::from_pem_slice(block)
        .map(|(kind, der)| (kind, Zeroizing::new(der)));
    match (parsed, foreign::pem_block(label)) {
        (Err(pem::Error::MissingSectionEnd { .. }), _) => Err("a PEM block has no END line"),
        (Err(pem::Error::IllegalSectionStart { .. }), _) => {
            Err("a PEM block has a malformed BEGIN line")
        }
        (_, Some(what)) => Ok(Section::Foreign(what)),
        (Err(_), None) => Err("a PEM block is not valid base64"),
        // Labels can be wrong: Windows calls a PKCS#7 bundle CERTIFICATE.
        (Ok((kind, der)), None) => Ok(match foreign::structure(&der) {
            Some(what) => Section::Foreign(what.into()),
            None => Section::Der(der_kind(&der).unwrap_or(kind), der),
        }),
    }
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
        let joined = find(line, BEGIN).filter(|_| line.starts_with(END));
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
