//! Which certificate chains are accepted.

use std::time::{Duration, SystemTime};

use der::{Decode, Encode};
use kemtls_spec::alert::Alert;
use kemtls_spec::crypto::Peer;
use kemtls_spec::profile::Kem;
use rustls_pki_types::{CertificateDer, ServerName, UnixTime};
use webpki::{EndEntityCert, Error, KeyUsage as Purpose};
use x509_cert::Certificate;
use x509_cert::ext::pkix::KeyUsage;

use crate::{Bytes, PublicKey, keys};

/// How a peer's chain is judged.
#[derive(Clone, Debug)]
pub enum Trust {
    /// X.509 path validation.
    Roots {
        /// DER certificates.
        anchors: Vec<Bytes>,
        /// Seconds since 1970.
        now: u64,
    },
    /// A table, with no parsing and no signatures. Any other chain is `unknown_ca`. A server looks
    /// up the names of its own chains here too.
    Pinned(Vec<Pin>),
}

/// One chain that [`Trust::Pinned`] knows.
#[derive(Clone, Debug)]
pub struct Pin {
    /// Any bytes, leaf first.
    pub chain: Vec<Bytes>,
    /// The leaf's key.
    pub key: PublicKey,
    /// The host names that the leaf is valid for, whatever their case.
    pub names: Vec<String>,
    /// The alert to refuse the chain with, if it is to be refused.
    pub verdict: Option<Alert>,
}

impl Pin {
    fn covers(&self, name: &[u8]) -> bool {
        self.names
            .iter()
            .any(|own| own.as_bytes().eq_ignore_ascii_case(name))
    }
}

impl Trust {
    /// Path validation at the present time.
    pub fn roots(anchors: Vec<Bytes>) -> Self {
        let now = SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_secs();
        Self::Roots { anchors, now }
    }

    /// The leaf's key, or the alert that the chain earns.
    pub fn validate(&self, peer: &Peer<Bytes>, chain: &[Bytes]) -> Result<PublicKey, Alert> {
        match self {
            Self::Roots { anchors, now } => validate_path(anchors, *now, peer, chain),
            Self::Pinned(pins) => {
                let pin = pins
                    .iter()
                    .find(|pin| pin.chain == chain)
                    .ok_or(Alert::UnknownCa)?;
                match (pin.verdict, peer) {
                    (Some(alert), _) => Err(alert),
                    (None, Peer::Server(name)) if !pin.covers(name) => Err(Alert::BadCertificate),
                    (None, _) => Ok(pin.key.clone()),
                }
            }
        }
    }

    pub(crate) fn covers_name(&self, chain: &[Bytes], name: &[u8]) -> bool {
        if let Self::Pinned(pins) = self
            && let Some(pin) = pins.iter().find(|pin| pin.chain == chain)
        {
            return pin.covers(name);
        }
        chain.first().is_some_and(|leaf| leaf_covers(leaf, name))
    }

    pub(crate) fn has_exact_name(&self, chain: &[Bytes], name: &[u8]) -> bool {
        // A table has no wildcards.
        if let Self::Pinned(_) = self {
            return self.covers_name(chain, name);
        }
        let leaves = as_certificates(chain);
        let leaf = leaves
            .first()
            .and_then(|der| EndEntityCert::try_from(der).ok());
        leaf.is_some_and(|leaf| {
            leaf.valid_dns_names()
                .any(|own| own.as_bytes().eq_ignore_ascii_case(name))
        })
    }

    pub(crate) fn is_signed_with(&self, chain: &[Bytes], schemes: &[u16]) -> bool {
        let is_listed =
            |der: &Bytes| scheme_of(der).is_some_and(|scheme| schemes.contains(&scheme));
        matches!(self, Self::Pinned(_)) || chain.iter().all(|der| is_root(der) || is_listed(der))
    }
}

/// A CA's new key under its old name is no root, so the signature decides.
fn is_root(der: &[u8]) -> bool {
    let is_self_signed = || {
        let certificate = Certificate::from_der(der).ok()?;
        let (signed, der) = (certificate.tbs_certificate(), CertificateDer::from(der));
        let (own, message) = (EndEntityCert::try_from(&der).ok()?, signed.to_der().ok()?);
        let signature = certificate.signature().raw_bytes();
        let mut algorithms = webpki::ALL_VERIFICATION_ALGS.iter();
        Some(
            signed.subject() == signed.issuer()
                && algorithms.any(|it| own.verify_signature(*it, &message, signature).is_ok()),
        )
    };
    is_self_signed() == Some(true)
}

/// The SignatureScheme of a certificate's signature, for those that a CA may use but RSA-PSS.
fn scheme_of(der: &[u8]) -> Option<u16> {
    let oid = Certificate::from_der(der).ok()?.signature_algorithm().oid;
    Some(match oid.to_string().as_str() {
        "2.16.840.1.101.3.4.3.17" => 0x0904,
        "2.16.840.1.101.3.4.3.18" => 0x0905,
        "2.16.840.1.101.3.4.3.19" => 0x0906,
        "1.2.840.10045.4.3.2" => 0x0403,
        "1.2.840.10045.4.3.3" => 0x0503,
        "1.2.840.10045.4.3.4" => 0x0603,
        "1.3.101.112" => 0x0807,
        "1.2.840.113549.1.1.11" => 0x0401,
        "1.2.840.113549.1.1.12" => 0x0501,
        "1.2.840.113549.1.1.13" => 0x0601,
        _ => return None,
    })
}

fn leaf_covers(leaf: &[u8], name: &[u8]) -> bool {
    let leaf = CertificateDer::from(leaf);
    match (EndEntityCert::try_from(&leaf), ServerName::try_from(name)) {
        (Ok(leaf), Ok(name)) => leaf.verify_is_valid_for_subject_name(&name).is_ok(),
        _ => false,
    }
}

fn validate_path(
    anchors: &[Bytes],
    now: u64,
    peer: &Peer<Bytes>,
    chain: &[Bytes],
) -> Result<PublicKey, Alert> {
    let (anchors, chain) = (as_certificates(anchors), as_certificates(chain));
    let anchors: Vec<_> = anchors
        .iter()
        .filter_map(|der| webpki::anchor_from_trusted_cert(der).ok())
        .collect();
    let (leaf, intermediates) = chain.split_first().ok_or(Alert::BadCertificate)?;
    let purpose = match peer {
        Peer::Server(_) => Purpose::server_auth(),
        Peer::Client => Purpose::client_auth(),
    };
    let time = UnixTime::since_unix_epoch(Duration::from_secs(now));
    let end_entity = EndEntityCert::try_from(leaf).map_err(alert_for)?;
    let path = end_entity
        .verify_for_usage(
            webpki::ALL_VERIFICATION_ALGS,
            &anchors,
            intermediates,
            time,
            purpose,
            None,
            None,
        )
        .map_err(alert_for)?;

    let key = keys::public_key_from_spki(&end_entity.subject_public_key_info())
        .ok_or(Alert::UnsupportedCertificate)?;
    // webpki does not look at key usage.
    let leaf_may = |usage: KeyUsage| {
        usage.key_encipherment() || key.kem == Kem::DhKemX25519 && usage.key_agreement()
    };
    let usages_fit = allows(leaf, leaf_may)
        && path
            .intermediate_certificates()
            .all(|ca| allows(&ca.der(), |usage| usage.key_cert_sign()));
    let name_fits = match peer {
        Peer::Server(name) => leaf_covers(leaf, name),
        Peer::Client => true,
    };
    if usages_fit && name_fits {
        Ok(key)
    } else {
        Err(Alert::BadCertificate)
    }
}

fn as_certificates(ders: &[Bytes]) -> Vec<CertificateDer<'_>> {
    ders.iter().map(|der| der.as_slice().into()).collect()
}

/// A certificate without the extension allows every usage.
fn allows(certificate: &[u8], test: impl Fn(KeyUsage) -> bool) -> bool {
    Certificate::from_der(certificate)
        .and_then(|certificate| certificate.tbs_certificate().get_extension::<KeyUsage>())
        .is_ok_and(|usage| usage.is_none_or(|(_, usage)| test(usage)))
}

fn alert_for(error: Error) -> Alert {
    match error {
        Error::CertExpired { .. } | Error::CertNotValidYet { .. } => Alert::CertificateExpired,
        Error::UnknownIssuer => Alert::UnknownCa,
        _ => Alert::BadCertificate,
    }
}
