//! The tester's own chain, with each flaw that a case presents.

use std::collections::HashMap;

use kemtls::x509::Purpose;
use kemtls_issuer::{Flaw, KeyPair, Reissuer};
use kemtls_oracle::spec::message::CertificateEntry;
use kemtls_oracle::{Bytes, Identity, List, keys};

use crate::conformance::cases::cases;
use crate::conformance::tamper::Tamper;
use crate::role::Role;

/// A flaw is absent if it takes the CA's key, and there is none.
pub(crate) type Chains = HashMap<Flaw, List<CertificateEntry<Bytes>>>;

/// For a peer in this role.
pub(crate) fn reissue(
    role: Role,
    identity: &Identity,
    ca_key: Option<&KeyPair>,
) -> Result<Chains, kemtls_issuer::Error> {
    let sound = keys::certificates_of(&identity.chain).into_iter();
    let sound: Vec<_> = sound.map(|der| der.to_vec().into()).collect();
    let purpose = match role {
        Role::Client => Purpose::Server,
        Role::Server => Purpose::Client,
    };
    let ca_key = ca_key.map(|key| KeyPair::from_der(key.secret_pkcs8_der()));
    let reissuer = Reissuer::new(&sound, purpose, ca_key.transpose()?)?;
    let mut chains = Chains::new();
    for case in cases(role) {
        if let Tamper::Present(flaw) = case.row.tamper
            && !chains.contains_key(&flaw)
            && let Some(chain) = reissuer.chain(flaw)?
        {
            chains.insert(
                flaw,
                keys::entries_of(chain.iter().map(|der| Bytes::of(der))),
            );
        }
    }
    Ok(chains)
}

#[cfg(test)]
mod tests {
    use kemtls_issuer::{SignatureAlgorithm, TestPki, TestPkiOptions};
    use kemtls_oracle::Trust;
    use kemtls_oracle::spec::crypto::Peer;

    use super::*;

    /// The rehearsal of a case takes [`Flaw::is_sound`] on trust.
    #[test]
    fn the_oracle_refuses_exactly_the_flawed_chains() {
        for (signature, intermediates) in [
            (SignatureAlgorithm::MlDsa44, 0),
            (SignatureAlgorithm::Ed25519, 2),
        ] {
            let mut shape = TestPkiOptions::default();
            (shape.signature, shape.intermediates) = (signature, intermediates);
            let pki = TestPki::with(shape).unwrap();
            let trust = Trust::roots(vec![Bytes::of(&pki.root)]);
            for (role, leaf, peer, count) in [
                (
                    Role::Client,
                    &pki.server,
                    Peer::Server("localhost".into()),
                    23,
                ),
                (
                    Role::Client,
                    &pki.server,
                    Peer::Server("127.0.0.1".into()),
                    23,
                ),
                (Role::Server, &pki.client, Peer::Client, 17),
            ] {
                let chain = leaf.chain.iter().map(|der| Bytes::of(der)).collect();
                let identity = keys::identity_from_der(chain, leaf.key.secret_pkcs8_der()).unwrap();
                let chains = reissue(role, &identity, Some(pki.issuer.key())).unwrap();
                assert_eq!(chains.len(), count);
                for (flaw, chain) in chains {
                    let verdict = trust.validate(&peer, &keys::certificates_of(&chain));
                    assert_eq!(verdict.is_ok(), flaw.is_sound(), "{flaw:?}: {verdict:?}");
                }
            }
        }
    }
}
