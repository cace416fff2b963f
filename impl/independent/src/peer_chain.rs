//! From the peer's Certificate to an encapsulation that only its key can open.

use alloc::vec::Vec;

use kemtls_api::AuthScheme;
use rustls_pki_types::CertificateDer;

use crate::error::ensure;
use crate::keys::{Side, hpke};
use crate::messages::{Certificate, KemEncapsulation};
use crate::provider::{CryptoProvider, Purpose, SharedSecret};
use crate::session::PeerCredential;
use crate::verify::PeerKey;
use crate::{Alert, CommonConfig, Error};

/// A validated chain, and our answer to it.
pub(crate) struct Challenge {
    pub(crate) peer: PeerCredential,
    /// The KEMEncapsulation message.
    pub(crate) message: Vec<u8>,
    /// SSs or SSc.
    pub(crate) secret: SharedSecret,
}

/// Validates the chain of `holder` with `verify`, and encapsulates to its leaf.
pub(crate) fn challenge(
    (config, provider): (&CommonConfig, &CryptoProvider),
    certificate: &Certificate<'_>,
    holder: Side,
    verify: impl FnOnce(&CertificateDer<'_>, &[CertificateDer<'_>]) -> Result<PeerKey, Error>,
) -> Result<Challenge, Error> {
    let mut entries = certificate.entries;
    ensure(
        entries.count() <= config.limits.chain_length,
        Alert::BAD_CERTIFICATE,
        "the peer's chain is too long",
    )?;
    let chain: Vec<CertificateDer<'static>> =
        entries.map(|entry| entry.der.to_vec().into()).collect();
    ensure(
        !entries.any(|entry| entry.has_extensions),
        Alert::UNSUPPORTED_EXTENSION,
        "a certificate entry has an extension that we did not offer",
    )?;
    let Some((leaf, intermediates)) = chain.split_first() else {
        return Err(Error::Protocol {
            alert: Alert::DECODE_ERROR,
            reason: "the peer's chain is empty",
        });
    };
    let key = verify(leaf, intermediates);
    let key = key.or_else(|refusal| unverified_key(config, leaf, refusal));
    let key = key?;

    let kem = provider.auth_kem(key.scheme()).ok_or_else(|| {
        refused(
            Alert::UNSUPPORTED_CERTIFICATE,
            "we did not offer the KEM of its key",
        )
    })?;
    let purpose = Purpose::CertificateEncapsulation;
    let encapsulated =
        match hpke::encapsulate(config, provider, purpose, (kem, key.public_key()), holder) {
            Err(Error::InvalidPublicKey | Error::InvalidCiphertext) => {
                return Err(refused(
                    Alert::BAD_CERTIFICATE,
                    "its KEM public key is invalid",
                ));
            }
            other => other?,
        };
    Ok(Challenge {
        peer: PeerCredential::Chain(chain),
        message: KemEncapsulation::encode(&config.profile, &encapsulated.ciphertext)?,
        secret: encapsulated.secret,
    })
}

fn refused(alert: Alert, reason: &str) -> Error {
    Error::InvalidCertificate {
        alert,
        reason: reason.into(),
    }
}

/// For `skip-certificate-check`: digs the ML-KEM key out of a certificate that was refused.
fn unverified_key(config: &CommonConfig, leaf: &[u8], refusal: Error) -> Result<PeerKey, Error> {
    const OID_ARC: &[u8] = &[0x06, 0x09, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x04];
    let key = || {
        let at = leaf
            .windows(OID_ARC.len())
            .position(|bytes| bytes == OID_ARC)?;
        let [set @ 1..=3, 0x03, 0x82, high, low, 0, rest @ ..] = leaf.get(at + OID_ARC.len()..)?
        else {
            return None;
        };
        let length = usize::from(u16::from_be_bytes([*high, *low])).checked_sub(1)?;
        Some(PeerKey::new(
            AuthScheme(0xfe3f + u16::from(*set)),
            rest.get(..length)?.to_vec(),
        ))
    };
    key()
        .filter(|_| planted!(config, SkipCertificateCheck))
        .ok_or(refusal)
}
