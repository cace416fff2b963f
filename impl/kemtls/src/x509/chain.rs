//! Checks a chain of one's own as a peer will, without knowing the peer's trust anchors.

use std::collections::BTreeSet;

use kemtls_core::pki_types::{CertificateDer, ServerName, TrustAnchor, UnixTime};
use kemtls_core::{Error, Limits};
use webpki::{EndEntityCert, VerifiedPath};

use super::certificate::{self, Certificate};
use super::signatures::{self, absent_issuer};
use super::{LoadError, MAX_CERTIFICATE_SIZE, Purpose, Verifier};

/// Refuses a chain, leaf first, that a [`Verifier`] with default limits would refuse at `time`.
///
/// The peer is taken to trust `roots` and any root in the chain, or else the issuer at which the chain
/// stops. That issuer's signature cannot be checked, so this is no reason to trust someone else's chain.
pub fn check_chain(
    chain: &[CertificateDer<'_>],
    roots: &[CertificateDer<'_>],
    purpose: Purpose,
    time: UnixTime,
) -> Result<(), LoadError> {
    let refusal = |reason| purpose.refusal(reason);
    check_size(chain).map_err(refusal)?;
    let chain = &[chain, roots].concat();
    let parsed = certificate::parse_all(chain)?;
    let Some((leaf, issuers)) = chain.split_first() else {
        return Err(LoadError::new("holds no certificate"));
    };

    let (mut anchors, mut intermediates) = (Vec::new(), Vec::new());
    for (der, issuer) in issuers.iter().zip(&parsed[1..]) {
        let is_root = issuer.may_sign_certificates() == Ok(true) && issuer.is_self_signed();
        match webpki::anchor_from_trusted_cert(der) {
            Ok(anchor) if is_root => anchors.push(anchor.to_owned()),
            _ => intermediates.push(der.clone()),
        }
    }
    let mut others = parsed[1..]
        .iter()
        .zip(issuers)
        .filter(|(_, der)| *der != leaf)
        .peekable();
    if others.peek().is_some() && others.all(|(other, _)| other.subject() != parsed[0].issuer()) {
        return Err(LoadError::new(
            "none of the certificates after the leaf issued it: \
             an intermediate is missing, or they belong to another chain",
        ));
    }

    let issuer_names: BTreeSet<_> = parsed.iter().map(Certificate::issuer).collect();
    anchors.extend(issuer_names.into_iter().map(|name| TrustAnchor {
        subject: name.to_vec().into(),
        subject_public_key_info: absent_issuer::KEY.into(),
        name_constraints: None,
    }));
    // A path may not stop at an absent issuer while the chain holds a key of that name.
    let is_complete = |path: &VerifiedPath<'_>| {
        let is_on_path = |issuer: &Certificate<'_>| {
            let key = issuer.public_key_der().unwrap_or_default();
            let mut used = path.intermediate_certificates();
            used.any(|used| *used.subject_public_key_info() == key)
        };
        *path.anchor().subject_public_key_info != *absent_issuer::KEY
            || parsed[1..]
                .iter()
                .filter(|issuer| *issuer.subject() == *path.anchor().subject)
                .all(is_on_path)
    };
    let verifier = Verifier {
        anchors,
        algorithms: [signatures::accepted(), absent_issuer::algorithms()].concat(),
        fixed_time: Some(time),
        revocation_lists: Vec::new(),
    };
    match verifier.verify(leaf, &intermediates, purpose, None, &is_complete) {
        Ok(_) => Ok(()),
        Err(Error::InvalidCertificate { reason, .. }) => Err(refusal(reason)),
        Err(other) => Err(refusal(other.to_string())),
    }
}

/// Whether a certificate is a root. A CA's new key, certified by its old one, is not.
pub fn is_self_signed(certificate: &CertificateDer<'_>) -> bool {
    certificate::parse(certificate, 1).is_ok_and(|parsed| parsed.is_self_signed())
}

/// Refuses a server's leaf that matches no name that a client could ask for.
pub(super) fn check_server_names(leaf: &CertificateDer<'_>) -> Result<(), LoadError> {
    let parsed = certificate::parse(leaf, 1)?;
    let malformed = |error| certificate::malformed(1, error);
    let dns_names = parsed.dns_names().map_err(malformed)?;
    let addresses = parsed.ip_addresses().map_err(malformed)?;
    let end_entity =
        EndEntityCert::try_from(leaf).map_err(|error| certificate::malformed(1, error))?;
    let matches_a_name = dns_names
        .iter()
        .filter_map(|name| ServerName::try_from(name.replacen('*', "x", 1)).ok())
        .chain(addresses.into_iter().map(ServerName::from))
        .any(|name| end_entity.verify_is_valid_for_subject_name(&name).is_ok());
    if matches_a_name {
        return Ok(());
    }
    Err(Purpose::Server.refusal(match dns_names.first() {
        None => "it has no DNS name or IP address in subjectAltName".into(),
        Some(name) if name.contains('*') => format!(
            "its name {name:?} matches nothing: \
             a wildcard must be the whole first label, and have two labels after it"
        ),
        Some(name) => format!("its name {name:?} is not a valid DNS name"),
    }))
}

fn check_size(chain: &[CertificateDer<'_>]) -> Result<(), String> {
    let limits = Limits::default();
    let sizes = || chain.iter().map(|der| der.len());
    // The lengths around the list and around each entry: RFC 9846's Certificate message.
    let message_size = 4 + sizes().map(|size| size + 5).sum::<usize>();
    let largest = sizes().max().unwrap_or(0);
    for (what, amount, unit, limit) in [
        ("it", chain.len(), "certificates", limits.chain_length),
        ("a certificate", largest, "bytes", MAX_CERTIFICATE_SIZE),
        ("its message", message_size, "bytes", limits.message_size),
    ] {
        if amount > limit {
            return Err(format!(
                "{what} has {amount} {unit}, and the limit is {limit}"
            ));
        }
    }
    Ok(())
}
