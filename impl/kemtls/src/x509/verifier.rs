//! Path validation: rustls-webpki, plus the key usage checks that it leaves out.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use der::Decode;
use kemtls_core::pki_types::{
    CertificateDer, ServerName, SignatureVerificationAlgorithm, TrustAnchor, UnixTime,
};
use kemtls_core::verify::{ClientCertVerifier, PeerKey, ServerCertVerifier};
use kemtls_core::{Alert, Error};
use webpki::{EndEntityCert, KeyUsage, VerifiedPath};

use super::certificate::{Certificate, usage};
use super::{LoadError, PemOrDer, keys, signatures};
use crate::KemAlgorithm;

/// The largest single certificate that path validation takes, in bytes. A chain may be larger.
pub const MAX_CERTIFICATE_SIZE: usize = 0xFFFF;

/// webpki has no error for key usage and never returns this one by itself without a CRL.
const ISSUER_MAY_NOT_SIGN: webpki::Error = webpki::Error::IssuerNotCrlSigner;

/// Validates the chains of servers and clients against a set of trust anchors.
///
/// It checks signatures, validity periods, names and name constraints, the CA flag and path
/// length, key usage, extended key usage and critical extensions. It does not check revocation or,
/// as RFC 5280 has it, the validity period of a trust anchor.
#[derive(Clone)]
pub struct Verifier {
    anchors: Vec<TrustAnchor<'static>>,
    algorithms: Vec<&'static dyn SignatureVerificationAlgorithm>,
    fixed_time: Option<UnixTime>,
}

impl Verifier {
    /// Trusts the CA certificates in a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let file = PemOrDer::read(path)?;
        Self::new(&file.certificates()?).map_err(|error| file.error(error))
    }

    /// Trusts these certificates, but for any whose own extensions say that it is no CA.
    pub fn new(roots: &[CertificateDer<'_>]) -> Result<Self, LoadError> {
        let mut anchors = Vec::new();
        for (root, number) in roots.iter().zip(1..) {
            let malformed = |error: &dyn fmt::Display| {
                LoadError::new(format!("certificate {number} is malformed: {error}"))
            };
            if may_sign_certificates(root).map_err(|error| malformed(&error))? {
                let anchor =
                    webpki::anchor_from_trusted_cert(root).map_err(|error| malformed(&error))?;
                anchors.push(anchor.to_owned());
            }
        }
        if anchors.is_empty() {
            return Err(LoadError::new("holds no CA certificate"));
        }
        Ok(Self {
            anchors,
            algorithms: signatures::accepted(),
            fixed_time: None,
        })
    }

    /// Validates as of `time` instead of the present.
    #[must_use]
    pub fn at_time(self, time: UnixTime) -> Self {
        Self {
            fixed_time: Some(time),
            ..self
        }
    }

    fn verify(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        purpose: KeyUsage,
        name: Option<&ServerName<'_>>,
    ) -> Result<PeerKey, Error> {
        let issuers_may_sign = |path: &VerifiedPath<'_>| {
            let mut issuers = path.intermediate_certificates();
            let allowed = issuers.all(|issuer| may_sign_certificates(&issuer.der()) == Ok(true));
            if allowed {
                Ok(())
            } else {
                Err(ISSUER_MAY_NOT_SIGN)
            }
        };
        let end_entity = EndEntityCert::try_from(leaf).map_err(explain)?;
        let time = self.fixed_time.unwrap_or_else(UnixTime::now);
        end_entity
            .verify_for_usage(
                &self.algorithms,
                &self.anchors,
                intermediates,
                time,
                purpose,
                None,
                Some(&issuers_may_sign),
            )
            .map_err(explain)?;
        if let Some(name) = name {
            end_entity
                .verify_is_valid_for_subject_name(name)
                .map_err(|_| {
                    refusal(
                        Alert::BAD_CERTIFICATE,
                        format!("it is not valid for the name {}", name.to_str()),
                    )
                })?;
        }
        leaf_key(leaf)
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
    ) -> Result<PeerKey, Error> {
        self.verify(leaf, intermediates, KeyUsage::server_auth(), Some(name))
    }

    fn signature_schemes(&self) -> &[u16] {
        signatures::ADVERTISED
    }
}

impl ClientCertVerifier for Verifier {
    fn verify_client_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
    ) -> Result<PeerKey, Error> {
        self.verify(leaf, intermediates, KeyUsage::client_auth(), None)
    }

    fn signature_schemes(&self) -> &[u16] {
        signatures::ADVERTISED
    }
}

impl fmt::Debug for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Verifier({} trust anchors)", self.anchors.len())
    }
}

fn may_sign_certificates(der: &[u8]) -> der::Result<bool> {
    Certificate::from_der(der)?.may_sign_certificates()
}

fn leaf_key(leaf: &[u8]) -> Result<PeerKey, Error> {
    let malformed = |error| refusal(Alert::BAD_CERTIFICATE, format!("it is malformed: {error}"));
    let leaf = Certificate::from_der(leaf).map_err(malformed)?;
    let (algorithm, key) = keys::kem_key(leaf.public_key())
        .map_err(|error| refusal(Alert::UNSUPPORTED_CERTIFICATE, error))?;
    let fault = match (leaf.key_usage().map_err(malformed)?, algorithm) {
        (None, _) => None,
        // RFC 8410 section 5.
        (Some(bits), KemAlgorithm::X25519) => {
            (bits & usage::KEY_AGREEMENT == 0).then_some("its key usage lacks keyAgreement")
        }
        // RFC 9935 section 5.
        (Some(bits), _) => (bits != usage::KEY_ENCIPHERMENT)
            .then_some("its key usage is not keyEncipherment alone"),
    };
    match fault {
        Some(fault) => Err(refusal(Alert::BAD_CERTIFICATE, fault)),
        None => Ok(PeerKey::new(algorithm.auth_kem().scheme(), key.to_vec())),
    }
}

fn explain(error: webpki::Error) -> Error {
    use webpki::Error::*;
    let reason = match error {
        CertExpired { not_after, .. } => {
            return refusal(
                Alert::CERTIFICATE_EXPIRED,
                format!("it expired at {}", date(not_after)),
            );
        }
        CertNotValidYet { not_before, .. } => {
            return refusal(
                Alert::CERTIFICATE_EXPIRED,
                format!("it is not valid before {}", date(not_before)),
            );
        }
        UnknownIssuer => return refusal(Alert::UNKNOWN_CA, "its issuer is unknown"),
        BadDer | BadDerTime | TrailingData(_) => "it is malformed",
        CaUsedAsEndEntity => "the leaf is a CA certificate",
        EndEntityUsedAsCa => "its issuer is not a CA",
        InvalidSignatureForPublicKey => "a signature in the chain is wrong",
        _ if error == ISSUER_MAY_NOT_SIGN => "its issuer's key usage lacks keyCertSign",
        MaximumPathDepthExceeded => "the path has more than 6 intermediate certificates",
        NameConstraintViolation => "it breaks a name constraint of its issuer",
        PathLenConstraintViolated => "the path is longer than a CA in it allows",
        RequiredEkuNotFoundContext(_) => "its extended key usage does not allow this role",
        UnsupportedCriticalExtension => "it has an unknown critical extension",
        UnsupportedSignatureAlgorithmContext(_)
        | UnsupportedSignatureAlgorithmForPublicKeyContext(_) => {
            "it is signed with an unsupported algorithm"
        }
        other => return refusal(Alert::BAD_CERTIFICATE, other),
    };
    refusal(Alert::BAD_CERTIFICATE, reason)
}

fn refusal(alert: Alert, reason: impl fmt::Display) -> Error {
    Error::InvalidCertificate {
        alert,
        reason: reason.to_string(),
    }
}

fn date(time: UnixTime) -> String {
    der::DateTime::from_unix_duration(Duration::from_secs(time.as_secs())).map_or_else(
        |_| format!("Unix time {}", time.as_secs()),
        |date| date.to_string(),
    )
}
