//! Whether our own peers would accept a new certificate.

use std::time::SystemTime;

use kemtls::KemAlgorithm;
use kemtls::pki_types::{CertificateDer, UnixTime};
use kemtls::x509::{self, PublicKey, Purpose};

use crate::authority::{Chain, parse};
use crate::{Authority, Error, KeyPair, Leaf, Request, Role, SignatureAlgorithm};

impl Authority {
    /// Certifies a DER SubjectPublicKeyInfo. Returns the chain that its holder presents: the new
    /// certificate, then this CA's chain without any root.
    ///
    /// A chain that a KEMTLS peer would refuse today is refused here.
    pub fn certify(&self, public_key: &[u8], request: &Request) -> Result<Chain, Error> {
        let chain = self.issue(public_key, request)?;
        check(self, public_key, request, &chain)?;
        Ok(chain)
    }
}

/// `chain` is what `issuer` made of the key and the request.
fn check(
    issuer: &Authority,
    public_key: &[u8],
    request: &Request,
    chain: &[CertificateDer<'static>],
) -> Result<(), Error> {
    check_dates(issuer)?;
    let purposes: &[_] = match request.role {
        Role::Authority { .. } => {
            x509::check_ca_key(public_key)?;
            return check_room_below(issuer, request);
        }
        Role::Server => &[Purpose::Server],
        Role::Client => &[Purpose::Client],
        Role::ServerAndClient => &[Purpose::Server, Purpose::Client],
    };
    PublicKey::from_spki_der(public_key)?;
    let check = |purpose: &Purpose| check_path(issuer, chain, *purpose);
    purposes.iter().try_for_each(check)
}

/// Our verifier does not look at a root's dates, but others do, and its owner meant them.
fn check_dates(issuer: &Authority) -> Result<(), Error> {
    let now = SystemTime::now();
    for (der, number) in issuer.chain.iter().zip(1..) {
        let certificate = parse(der)?;
        let validity = certificate.tbs_certificate().validity();
        let fault = if validity.not_after.to_system_time() < now {
            format!("expired at {}", validity.not_after)
        } else if validity.not_before.to_system_time() > now {
            format!("is not valid before {}", validity.not_before)
        } else {
            continue;
        };
        return Err(Error::new(format!(
            "certificate {number} of the issuer {fault}"
        )));
    }
    Ok(())
}

/// The new CA's private key may be elsewhere, so a stand-in takes its place above a leaf.
fn check_room_below(issuer: &Authority, request: &Request) -> Result<(), Error> {
    let stand_in = issuer.subordinate(KeyPair::generate(SignatureAlgorithm::Ed25519)?, request)?;
    let probe = Request::client("probe").for_both_roles()?;
    let chain = Leaf::generate(&stand_in, KemAlgorithm::X25519, &probe)?.chain;
    check_path(issuer, &chain, Purpose::Server)
        .or_else(|refusal| check_path(issuer, &chain, Purpose::Client).or(Err(refusal)))
}

/// With the issuer's root where it is known, since a root can constrain names.
fn check_path(
    issuer: &Authority,
    chain: &[CertificateDer<'static>],
    purpose: Purpose,
) -> Result<(), Error> {
    let roots = issuer.chain.iter().filter(|der| x509::is_self_signed(der));
    let roots: Vec<_> = roots.cloned().collect();
    Ok(x509::check_chain(chain, &roots, purpose, UnixTime::now())?)
}
