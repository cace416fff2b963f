//! From a case to one endpoint's complete configuration.

use std::collections::BTreeMap;
use std::iter::once;
use std::sync::Arc;

use kemtls_oracle::Profile;
use kemtls_oracle::names::{GROUPS, SUITES};
use kemtls_oracle::spec::profile::scheme_of;

use super::credentials::{Material, OTHER_NAME, SERVER_NAME};
use super::{Algorithms, Case, Chain, Credential};
use crate::difftest::dice::expand;
use crate::difftest::protocol::{ClientSetup, Hex, ServerSetup, Setup};
use crate::role::Role;

/// A client's own limit is out of the way, so that it can pass the server's.
const CLIENT_EARLY_DATA: usize = 1 << 24;

const CLIENT_RANDOMNESS: &[(&str, usize)] = &[
    ("random", 32),
    ("session_id", 32),
    ("key_share_seed", 96),
    ("retry_key_share_seed", 96),
    ("auth_coins", 64),
    ("stored_key_coins", 64),
];
const SERVER_RANDOMNESS: &[(&str, usize)] = &[
    ("random", 32),
    ("cookie", 32),
    ("key_share_coins", 64),
    ("auth_coins", 64),
];

impl Case {
    pub fn credentials(&self, role: Role) -> Vec<Credential> {
        match role {
            Role::Client => self.client.credential.into_iter().collect(),
            Role::Server => once(self.server.credential)
                .chain(self.server.more_credentials.clone())
                .collect(),
        }
    }

    pub fn materials(&self, role: Role) -> impl Iterator<Item = Arc<Material>> {
        self.credentials(role)
            .into_iter()
            .map(move |credential| credential.material(role))
    }

    pub fn setup(&self, profile: &Profile, role: Role) -> Setup {
        let (client, server) = (&self.client, &self.server);
        let (algorithms, max_early_data) = match role {
            Role::Client => (
                &client.algorithms,
                if client.early_data {
                    CLIENT_EARLY_DATA
                } else {
                    0
                },
            ),
            Role::Server => (&server.algorithms, server.max_early_data.into()),
        };
        let trusted = self
            .credentials(role.peer())
            .into_iter()
            .filter(|peer| peer.chain != Chain::Untrusted);
        Setup {
            role,
            profile: profile.into(),
            suites: algorithms.suites.clone(),
            groups: algorithms.groups.clone(),
            schemes: algorithms
                .kems
                .iter()
                .map(|kem| scheme_of(profile, &kem.kem()))
                .collect(),
            ca_schemes: algorithms.ca_schemes.clone(),
            protocols: algorithms
                .protocols
                .iter()
                .map(|name| Hex::of(name.as_bytes()))
                .collect(),
            identities: self
                .materials(role)
                .map(|own| own.identity.clone())
                .collect(),
            trusted: trusted
                .map(|peer| peer.material(role.peer()).identity.certified.clone())
                .collect(),
            max_early_data,
            randomness: Some(self.randomness(role)),
            client: (role == Role::Client).then(|| ClientSetup {
                server_name: if client.other_name {
                    OTHER_NAME
                } else {
                    SERVER_NAME
                }
                .into(),
                // P14, spelt out for an adapter that only follows this field.
                send_server_name: client.send_server_name || client.stored_key.is_some(),
                stored_key: client.stored_key.map(|key| {
                    key.material(Role::Server)
                        .identity
                        .certified
                        .public_key
                        .clone()
                }),
                early_auth: client.early_auth,
                compatibility_mode: client.compatibility_mode,
            }),
            server: (role == Role::Server).then_some(ServerSetup {
                client_auth: server.client_auth,
                send_cookie: server.send_cookie,
                replayed: server.replayed,
            }),
        }
    }

    fn randomness(&self, role: Role) -> BTreeMap<String, Hex> {
        let fields = if role == Role::Client {
            CLIENT_RANDOMNESS
        } else {
            SERVER_RANDOMNESS
        };
        let seed = u64::from(self.randomness) << 1 | role as u64;
        fields
            .iter()
            .map(|&(name, length)| (name.into(), Hex::of(&expand(name, seed, length))))
            .collect()
    }

    /// Whether both endpoints can be configured so. An edited file or a shrunk case may fail this.
    pub fn check(&self) -> Result<(), &'static str> {
        const MOST: usize = 64;
        if !self.client.algorithms.is_usable() || !self.server.algorithms.is_usable() {
            return Err("a list of algorithms is empty, too long or has an unknown entry");
        }
        let usable = |key: Credential| {
            key.chain != Chain::InvalidKey && self.client.algorithms.kems.contains(&key.kem)
        };
        if !self.client.stored_key.is_none_or(usable) {
            return Err("the stored key is invalid, or its KEM is not listed");
        }
        if self
            .actions
            .len()
            .max(self.edits.len())
            .max(self.server.more_credentials.len())
            > MOST
        {
            return Err("a case has at most 64 actions, edits and credentials");
        }
        Ok(())
    }
}

impl Algorithms {
    fn is_usable(&self) -> bool {
        let known = |list: &[u16], all: &[(u16, &str)]| {
            (1..=all.len()).contains(&list.len())
                && list
                    .iter()
                    .all(|code| all.iter().any(|(known, _)| known == code))
        };
        known(&self.suites, &SUITES)
            && known(&self.groups, &GROUPS)
            && (1..=5).contains(&self.kems.len())
            && self.ca_schemes.len().max(self.protocols.len()) <= 16
            && self
                .protocols
                .iter()
                .all(|name| (1..=255).contains(&name.len()))
    }
}
