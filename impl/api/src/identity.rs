//! Long-term keys: our own, and a server's that a client holds beforehand.

use alloc::{boxed::Box, string::String, sync::Arc, vec::Vec};
use core::{any::Any, fmt};

use once_cell::race::OnceBox;
use rustls_pki_types::{CertificateDer, ServerName};
use sha2::{Digest, Sha256};

use crate::error::require;
use crate::provider::{AuthKem, DecapsulationKey};
use crate::verify::ServerCertVerifier;
use crate::{AuthScheme, Error};

/// A certificate chain with the private key of its leaf.
pub struct Identity {
    chain: Vec<CertificateDer<'static>>,
    names: Vec<String>,
    signature_schemes: Vec<u16>,
    fingerprint: [u8; 32],
    kem: AuthKem,
    key: Box<dyn DecapsulationKey>,
    encoded_chain: OnceBox<Box<dyn Any + Send + Sync>>,
}

impl Identity {
    /// `chain` has the leaf first, and `spki` is that leaf's DER SubjectPublicKeyInfo. The caller
    /// checks that `key` belongs to it.
    ///
    /// A server key with an empty chain serves only clients that store it.
    pub fn new(
        chain: Vec<CertificateDer<'static>>,
        spki: &[u8],
        kem: AuthKem,
        key: Box<dyn DecapsulationKey>,
    ) -> Result<Self, Error> {
        require(
            chain.iter().all(|der| !der.is_empty()),
            "a certificate in the chain is empty",
        )?;
        // With their lengths, the certificates must fit one handshake message.
        let size = 4 + chain.iter().map(|der| der.len() + 5).sum::<usize>();
        Error::unless_within("the certificate chain", size, 0xff_ffff)?;
        Ok(Self {
            chain,
            names: Vec::new(),
            signature_schemes: Vec::new(),
            fingerprint: Sha256::digest(spki).into(),
            kem,
            key,
            encoded_chain: OnceBox::new(),
        })
    }

    /// Sets the DNS names that select this identity by SNI, and for which it serves as a stored key.
    /// A name may start with `*.`.
    #[must_use]
    pub fn with_names(self, names: Vec<String>) -> Self {
        Self { names, ..self }
    }

    /// Sets the SignatureScheme of each signature in the chain, but for a root's own. A server
    /// prefers a chain whose signatures are all in the client's `signature_algorithms_cert`.
    #[must_use]
    pub fn with_signature_schemes(self, signature_schemes: Vec<u16>) -> Self {
        Self {
            signature_schemes,
            ..self
        }
    }

    /// What [`with_signature_schemes`](Self::with_signature_schemes) set.
    pub fn signature_schemes(&self) -> &[u16] {
        &self.signature_schemes
    }

    /// The chain, leaf first.
    pub fn chain(&self) -> &[CertificateDer<'static>] {
        &self.chain
    }

    /// The KEM of the key.
    pub fn scheme(&self) -> AuthScheme {
        self.kem.scheme
    }

    /// The SHA-256 of the SubjectPublicKeyInfo, by which a PDK client names the key.
    pub fn fingerprint(&self) -> &[u8; 32] {
        &self.fingerprint
    }

    /// The KEM of the key, with its implementation.
    pub fn kem(&self) -> AuthKem {
        self.kem
    }

    /// Not for users: whoever can decapsulate can pass for this identity.
    #[doc(hidden)]
    pub fn key(&self) -> &dyn DecapsulationKey {
        &*self.key
    }

    /// Not for users: where the core keeps the chain's encoding. The chain never changes.
    #[doc(hidden)]
    pub fn encoded_chain(&self) -> &OnceBox<Box<dyn Any + Send + Sync>> {
        &self.encoded_chain
    }

    /// Whether it has this very name, and not only a wildcard for it.
    pub fn has_exact_name(&self, host: &[u8]) -> bool {
        self.names
            .iter()
            .any(|name| host.eq_ignore_ascii_case(name.as_bytes()))
    }

    /// Whether one of its names is good for `host`.
    pub fn covers(&self, host: &[u8]) -> bool {
        self.names.iter().any(|name| name_covers(name, host))
    }
}

/// A wildcard stands for exactly one label.
fn name_covers(name: &str, host: &[u8]) -> bool {
    match (
        name.strip_prefix("*."),
        host.iter().position(|&byte| byte == b'.'),
    ) {
        (None, _) => host.eq_ignore_ascii_case(name.as_bytes()),
        (Some(parent), Some(dot @ 1..)) => host[dot + 1..].eq_ignore_ascii_case(parent.as_bytes()),
        (Some(_), _) => false,
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Identity")
            .field("kem", &self.kem)
            .field("names", &self.names)
            .finish_non_exhaustive()
    }
}

/// A server's public key, which a KEMTLS-PDK client holds and trusts before it connects.
#[derive(Clone)]
pub struct StoredKey {
    fingerprint: [u8; 32],
    pub(crate) kem: AuthKem,
    public_key: Vec<u8>,
    certificate: Option<(CertificateDer<'static>, Arc<dyn ServerCertVerifier>)>,
}

impl StoredKey {
    /// `spki` is the key's DER SubjectPublicKeyInfo, and `public_key` the raw key inside it.
    pub fn new(spki: &[u8], kem: AuthKem, public_key: Vec<u8>) -> Result<Self, Error> {
        if public_key.len() != kem.kem.sizes().public_key {
            return Err(Error::InvalidPublicKey);
        }
        Ok(Self {
            fingerprint: Sha256::digest(spki).into(),
            kem,
            public_key,
            certificate: None,
        })
    }

    /// Attaches the certificate that the key came in. Before each connection `verifier` must accept
    /// it, with no chain, for that connection's name.
    #[must_use]
    pub fn with_certificate(
        self,
        leaf: CertificateDer<'static>,
        verifier: Arc<dyn ServerCertVerifier>,
    ) -> Self {
        Self {
            certificate: Some((leaf, verifier)),
            ..self
        }
    }

    /// The KEM of the key, with its implementation.
    pub fn kem(&self) -> AuthKem {
        self.kem
    }

    /// The raw key.
    pub fn public_key(&self) -> &[u8] {
        &self.public_key
    }

    /// Says whether the key may stand for `name` now. A bare key is a pin, and is good for any name.
    pub fn check_for(&self, name: &ServerName<'_>) -> Result<(), Error> {
        self.certificate
            .as_ref()
            .map_or(Ok(()), |(leaf, verifier)| {
                verifier.verify_server_cert(leaf, &[], name).map(drop)
            })
    }

    /// The KEM of the key.
    pub fn scheme(&self) -> AuthScheme {
        self.kem.scheme
    }

    /// The SHA-256 of the SubjectPublicKeyInfo.
    pub fn fingerprint(&self) -> &[u8; 32] {
        &self.fingerprint
    }
}

impl fmt::Debug for StoredKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StoredKey")
            .field("kem", &self.kem)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::name_covers;

    #[test]
    fn a_wildcard_covers_one_label_in_any_case() {
        assert!(name_covers("*.example.com", b"WWW.Example.com"));
        assert!(name_covers("example.com", b"EXAMPLE.com"));
        for host in [
            "example.com",
            ".example.com",
            "a.b.example.com",
            "www.example.org",
            "",
        ] {
            assert!(!name_covers("*.example.com", host.as_bytes()), "{host}");
        }
    }
}
