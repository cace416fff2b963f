//! Checks the certificate that a stored key came in.

use std::path::PathBuf;

use kemtls_core::Error;
use kemtls_core::pki_types::{CertificateDer, ServerName};
use kemtls_core::verify::{PeerKey, ServerCertVerifier};

use super::verifier::verify_without_issuer;

/// Whoever stores a certificate vouches for it in its issuer's place. All else is checked.
pub(super) struct StoredCertificate {
    pub(super) path: Option<PathBuf>,
}

impl ServerCertVerifier for StoredCertificate {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        name: &ServerName<'_>,
    ) -> Result<PeerKey, Error> {
        verify_without_issuer(leaf, name).map_err(|mut error| {
            if let Error::InvalidCertificate { reason, .. } = &mut error {
                *reason = match &self.path {
                    Some(path) => format!("stored in {}: {reason}", path.display()),
                    None => format!("as stored: {reason}"),
                };
            }
            error
        })
    }

    fn signature_schemes(&self) -> &[u16] {
        &[]
    }
}
