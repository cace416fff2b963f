//! Certificate validation, which the core leaves to its caller.

use alloc::vec::Vec;

use rustls_pki_types::{CertificateDer, ServerName};

use crate::{Alert, AuthScheme, Error};

/// The KEM public key of a validated leaf certificate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PeerKey {
    pub(crate) scheme: AuthScheme,
    pub(crate) public_key: Vec<u8>,
}

impl PeerKey {
    /// `public_key` is the raw key: the contents of the SubjectPublicKeyInfo's bit string.
    pub fn new(scheme: AuthScheme, public_key: Vec<u8>) -> Self {
        Self { scheme, public_key }
    }

    /// The KEM that the key belongs to.
    pub fn scheme(&self) -> AuthScheme {
        self.scheme
    }

    /// The raw key.
    pub fn public_key(&self) -> &[u8] {
        &self.public_key
    }
}

/// Decides whether a client trusts a server's chain.
pub trait ServerCertVerifier: Send + Sync {
    /// Validates the chain for `name`, at the present time, and returns the leaf's key.
    ///
    /// A refusal is [`Error::InvalidCertificate`], or [`Error::PeerNotKemtls`] for a leaf with a
    /// signature key.
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
    ) -> Result<PeerKey, Error>;

    /// The signatures that a CA may use, for `signature_algorithms_cert`.
    fn signature_schemes(&self) -> &[u16];
}

/// Trusts no chain.
pub(crate) struct NoFallback;

impl ServerCertVerifier for NoFallback {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
    ) -> Result<PeerKey, Error> {
        Err(Error::InvalidCertificate {
            alert: Alert::UNKNOWN_CA,
            reason: "the server declined the stored key, and with no CA there is no fallback"
                .into(),
        })
    }

    fn signature_schemes(&self) -> &[u16] {
        &[]
    }
}

/// Decides whether a server trusts a client's chain.
pub trait ClientCertVerifier: Send + Sync {
    /// Validates the chain at the present time, and returns the leaf's key.
    ///
    /// A refusal is [`Error::InvalidCertificate`].
    fn verify_client_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
    ) -> Result<PeerKey, Error>;

    /// The signatures that a CA may use, for `signature_algorithms_cert`.
    fn signature_schemes(&self) -> &[u16];
}
