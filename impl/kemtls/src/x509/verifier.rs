//! Path validation: rustls-webpki, plus the key usage checks that it leaves out.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use der::Decode;
use kemtls_core::pki_types::{
    CertificateDer, ServerName, SignatureVerificationAlgorithm, TrustAnchor, UnixTime,
};
use kemtls_core::verify::{ClientCertVerifier, PeerKey, ServerCertVerifier};
use kemtls_core::{Alert, Error};
use webpki::{
    CertRevocationList, EndEntityCert, ExpirationPolicy, KeyUsage, RevocationOptions,
    RevocationOptionsBuilder, UnknownStatusPolicy, VerifiedPath,
};

use super::certificate::{self, Certificate, usage};
use super::{LoadError, PemOrDer, keys, signatures};
use crate::KemAlgorithm;

/// webpki has no error for key usage, and returns this one only when it parses a list.
const ISSUER_MAY_NOT_SIGN: webpki::Error = webpki::Error::UnsupportedCrlVersion;

/// Whom a chain authenticates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A server, to its clients.
    Server,
    /// A client, to a server.
    Client,
}

impl Purpose {
    fn key_usage(self) -> KeyUsage {
        match self {
            Self::Server => KeyUsage::server_auth(),
            Self::Client => KeyUsage::client_auth(),
        }
    }

    pub(super) fn refusal(self, reason: String) -> LoadError {
        let peers = match self {
            Self::Server => "clients",
            Self::Client => "servers",
        };
        LoadError::new(format!("{peers} would refuse the chain: {reason}"))
    }
}

/// Validates the chains of servers and clients against a set of trust anchors.
///
/// It checks signatures, validity periods, names and name constraints, the CA flag and path
/// length, key usage, extended key usage and critical extensions. As RFC 5280 has it, it does not
/// check the validity period of a trust anchor. It checks revocation only against lists that it is given.
#[derive(Clone)]
pub struct Verifier {
    pub(super) anchors: Vec<TrustAnchor<'static>>,
    pub(super) algorithms: Vec<&'static dyn SignatureVerificationAlgorithm>,
    pub(super) fixed_time: Option<UnixTime>,
    pub(super) revocation_lists: Vec<Arc<CertRevocationList<'static>>>,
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
            if may_sign_certificates(root).map_err(|error| certificate::malformed(number, error))? {
                let anchor = webpki::anchor_from_trusted_cert(root)
                    .map_err(|error| certificate::malformed(number, error))?;
                anchors.push(anchor.to_owned());
            }
        }
        if anchors.is_empty() {
            return Err(LoadError::new(
                "holds no CA certificate, only ones that may not sign others",
            ));
        }
        Ok(Self {
            anchors,
            algorithms: signatures::accepted(),
            fixed_time: None,
            revocation_lists: Vec::new(),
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

    /// Only paths for which `is_complete` holds are considered.
    pub(super) fn verify(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        purpose: Purpose,
        name: Option<&ServerName<'_>>,
        is_complete: &dyn Fn(&VerifiedPath<'_>) -> bool,
    ) -> Result<PeerKey, Error> {
        let lists: Vec<_> = self.revocation_lists.iter().map(Arc::as_ref).collect();
        let check_path = |path: &VerifiedPath<'_>| {
            let mut issuers = path.intermediate_certificates();
            if !issuers.all(|issuer| may_sign_certificates(&issuer.der()) == Ok(true)) {
                Err(ISSUER_MAY_NOT_SIGN)
            } else if !is_complete(path) {
                Err(webpki::Error::UnknownIssuer)
            } else {
                check_coverage(&lists, path)
            }
        };
        let time = self.fixed_time.unwrap_or_else(UnixTime::now);
        // webpki does not say whose fault it found, so only a refusal has the leaf checked alone.
        let blame = |error| match check_leaf(leaf, purpose, time) {
            Ok(_) => explain(error, "an issuer", purpose),
            Err(own_fault) => own_fault,
        };
        let end_entity = EndEntityCert::try_from(leaf).map_err(blame)?;
        end_entity
            .verify_for_usage(
                &self.algorithms,
                &self.anchors,
                intermediates,
                time,
                purpose.key_usage(),
                revocation_options(&lists),
                Some(&check_path),
            )
            .map_err(blame)?;
        if let Some(name) = name {
            check_name(&end_entity, name)?;
        }
        leaf_key(leaf)
    }
}

/// Every check of a server's leaf that needs no other certificate.
pub(super) fn verify_without_issuer(
    leaf: &CertificateDer<'_>,
    name: &ServerName<'_>,
) -> Result<PeerKey, Error> {
    check_name(&check_leaf(leaf, Purpose::Server, UnixTime::now())?, name)?;
    leaf_key(leaf)
}

/// webpki checks a leaf's dates, CA flag and extended key usage before it looks for an issuer.
fn check_leaf<'a>(
    leaf: &'a CertificateDer<'a>,
    purpose: Purpose,
    time: UnixTime,
) -> Result<EndEntityCert<'a>, Error> {
    let explain = |error| explain(error, "it", purpose);
    let end_entity = EndEntityCert::try_from(leaf).map_err(explain)?;
    let path = end_entity.verify_for_usage(&[], &[], &[], time, purpose.key_usage(), None, None);
    match path.err() {
        None | Some(webpki::Error::UnknownIssuer) => Ok(end_entity),
        Some(error) => Err(explain(error)),
    }
}

fn check_name(leaf: &EndEntityCert<'_>, name: &ServerName<'_>) -> Result<(), Error> {
    leaf.verify_is_valid_for_subject_name(name).map_err(|_| {
        refusal(
            Alert::BAD_CERTIFICATE,
            format!("it is not valid for the name {}", name.to_str()),
        )
    })
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
    ) -> Result<PeerKey, Error> {
        self.verify(leaf, intermediates, Purpose::Server, Some(name), &|_| true)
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
        self.verify(leaf, intermediates, Purpose::Client, None, &|_| true)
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

/// `culprit` is the leaf or an issuer, for the faults that either can have.
fn explain(error: webpki::Error, culprit: &str, purpose: Purpose) -> Error {
    use webpki::Error::*;
    let alert = match error {
        CertExpired { .. } | CertNotValidYet { .. } => Alert::CERTIFICATE_EXPIRED,
        UnknownIssuer => Alert::UNKNOWN_CA,
        CertRevoked => Alert::CERTIFICATE_REVOKED,
        UnknownRevocationStatus | CrlExpired { .. } => Alert::CERTIFICATE_UNKNOWN,
        _ => Alert::BAD_CERTIFICATE,
    };
    let reason = match error {
        CertExpired { not_after, .. } => format!("{culprit} expired at {}", date(not_after)),
        CertNotValidYet { not_before, .. } => {
            format!("{culprit} is not valid before {}", date(not_before))
        }
        InvalidCertValidity => {
            format!("{culprit} has a validity period that ends before it begins")
        }
        BadDer | BadDerTime | TrailingData(_) | MalformedExtensions | ExtensionValueInvalid => {
            format!("{culprit} is malformed")
        }
        UnsupportedCertVersion => format!("{culprit} is not an X.509 version 3 certificate"),
        UnsupportedCriticalExtension => format!("{culprit} has an unknown critical extension"),
        RequiredEkuNotFoundContext(_) | EmptyEkuExtension => {
            let needed = match purpose {
                Purpose::Server => "serverAuth",
                Purpose::Client => "clientAuth",
            };
            format!("{culprit} has an extended key usage that lacks {needed}")
        }
        UnknownIssuer => "its issuer is unknown".into(),
        CertRevoked => "it or an issuer of it is revoked".into(),
        UnknownRevocationStatus => "no revocation list is from a CA in its chain".into(),
        CrlExpired { next_update, .. } => {
            format!("its revocation list expired at {}", date(next_update))
        }
        InvalidCrlSignatureForPublicKey => "the signature on its revocation list is wrong".into(),
        IssuerNotCrlSigner => "the issuer of its revocation list lacks cRLSign".into(),
        CaUsedAsEndEntity => "the leaf is a CA certificate".into(),
        EndEntityUsedAsCa => "its issuer is not a CA".into(),
        InvalidSignatureForPublicKey => "a signature in the chain is wrong".into(),
        _ if error == ISSUER_MAY_NOT_SIGN => "its issuer's key usage lacks keyCertSign".into(),
        MaximumPathDepthExceeded => "the path has more than 6 intermediate certificates".into(),
        NameConstraintViolation => "it breaks a name constraint of its issuer".into(),
        MalformedDnsIdentifier => "a name constraint applies to a malformed DNS name".into(),
        MalformedNameConstraint | InvalidNetworkMaskConstraint => {
            "an issuer has a malformed name constraint".into()
        }
        PathLenConstraintViolated => "the path is longer than a CA's path length allows".into(),
        UnsupportedSignatureAlgorithmContext(_)
        | UnsupportedSignatureAlgorithmForPublicKeyContext(_) => {
            "a signature in the chain has an unsupported algorithm".into()
        }
        other => other.to_string(),
    };
    refusal(alert, reason)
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

fn revocation_options<'a>(
    lists: &'a [&'a CertRevocationList<'a>],
) -> Option<RevocationOptions<'a>> {
    let builder = RevocationOptionsBuilder::new(lists).ok()?;
    let builder = builder.with_status_policy(UnknownStatusPolicy::Allow);
    Some(
        builder
            .with_expiration_policy(ExpirationPolicy::Enforce)
            .build(),
    )
}

/// Lists that concern none of a path's CAs are most likely the wrong files.
fn check_coverage(
    lists: &[&CertRevocationList<'_>],
    path: &VerifiedPath<'_>,
) -> Result<(), webpki::Error> {
    let has_list = |issuer: &[u8]| lists.iter().any(|list| list.issuer() == issuer);
    let is_covered = has_list(path.end_entity().issuer())
        || path
            .intermediate_certificates()
            .any(|ca| has_list(ca.issuer()));
    if lists.is_empty() || is_covered {
        Ok(())
    } else {
        Err(webpki::Error::UnknownRevocationStatus)
    }
}
