//! The tester's keys, trust and algorithms.

use std::sync::Arc;

use kemtls_oracle::names::{GROUPS, SUITES};
use kemtls_oracle::spec::profile::{Hash, Kem};
use kemtls_oracle::symmetric::digest;
use kemtls_oracle::{Bytes, Identity, Profile, PublicKey, Trust, keys};

use crate::conformance::chains::Chains;
use crate::conformance::tamper::Tamper;
use crate::role::Role;

#[derive(Clone)]
pub(crate) struct Credentials {
    /// That of the peer.
    pub role: Role,
    pub profile: Profile,
    pub server_name: String,
    pub identity: Option<Identity>,
    pub chains: Arc<Chains>,
    pub stored_key: Option<PublicKey>,
    pub trust: Option<Arc<Trust>>,
    pub protocols: Vec<String>,
}

impl Credentials {
    pub fn identity_for(&self, tamper: Tamper) -> Option<Identity> {
        let mut identity = self.identity.clone()?;
        if let Tamper::Present(flaw) = tamper {
            identity.chain = self.chains.get(&flaw)?.clone();
        }
        Some(identity)
    }
}

pub(crate) fn all_groups() -> Vec<u16> {
    GROUPS.iter().map(|(group, _)| *group).collect()
}

pub(crate) fn all_suites() -> Vec<u16> {
    SUITES.iter().map(|(suite, _)| *suite).collect()
}

/// An identity that is trusted by a pin, since the peer's own private key is out of reach.
pub(crate) fn stand_in(kem: Kem, name: &str) -> Identity {
    let seed: Vec<u8> = name.bytes().cycle().take(96).collect();
    let chain = vec![Bytes::from(name.repeat(100).as_str())];
    keys::identity_from_seed(kem, &seed, chain).expect("every seed of this length makes a key")
}

pub(crate) fn bare_fingerprint(key: &PublicKey) -> Bytes {
    digest(Hash::Sha256, std::slice::from_ref(&key.key))
}
