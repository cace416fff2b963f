//! Ciphertexts that a file gives in place of their coins, for a library that draws its own.
//!
//! The specification decapsulates each with the recipient's private key, and goes on from there.

use kemtls_spec::crypto::Encapsulation;
use kemtls_spec::key_schedule::Role;

use super::format::{Hex, Inputs, Values};
use super::setup;
use crate::names::GROUPS;
use crate::{Bytes, Identity, kem, keys};

/// Who draws which coins, and the value that they make.
pub const CIPHERTEXTS: [(Role, &str, &str); 4] = [
    (Role::Client, "stored_key_coins", "stored key ciphertext"),
    (Role::Server, "key_share_coins", "server key share"),
    (Role::Client, "auth_coins", "SSs ciphertext"),
    (Role::Server, "auth_coins", "SSc ciphertext"),
];
/// After a fallback nobody in the file holds the stored key, so its secret is taken as it is.
const UNKNOWN_KEY_SECRETS: [&str; 2] = ["offered SSs KEM secret", "offered SSs"];

#[derive(Clone)]
pub struct Given {
    pub name: &'static str,
    /// Stands for the coins, and so tells this encapsulation from the others.
    marker: Bytes,
    ciphertext: Bytes,
    /// Its name and value, if nobody in the file can decapsulate.
    unchecked_secret: Option<(&'static str, Bytes)>,
}

/// Puts a marker into `inputs` for all coins that are absent while their ciphertext is there.
pub fn take(inputs: &mut Inputs, values: &Values) -> Vec<Given> {
    let stored = inputs.client.stored_key.as_ref().map(|spki| &spki.0);
    let is_held = identities(inputs).any(|it| Some(&keys::spki(&it.public_key)) == stored);
    let mut names = UNKNOWN_KEY_SECRETS.iter().filter(|_| !is_held);
    let secret = names.find_map(|name| Some((*name, values.get(name)?.clone())));
    let mut all = Vec::new();
    for (role, field, name) in CIPHERTEXTS {
        let party = match role {
            Role::Client => &mut inputs.client.party,
            Role::Server => &mut inputs.server.party,
        };
        if let (None, Some(ciphertext)) = (party.randomness.get(field), values.get(name)) {
            let marker = Bytes::from(name.bytes().cycle().take(64).collect::<Vec<_>>());
            party.randomness.insert(field.into(), Hex(marker.clone()));
            all.push(Given {
                name,
                marker,
                ciphertext: ciphertext.clone(),
                unchecked_secret: secret.clone().filter(|_| field == "stored_key_coins"),
            });
        }
    }
    all
}

fn identities(inputs: &Inputs) -> impl Iterator<Item = Identity> {
    let all = (inputs.server.identities.iter()).chain(&inputs.client.identity);
    all.filter_map(|it| setup::identity(it).ok())
}

impl Given {
    /// Whether the value of this name is an input, so that comparing it shows nothing.
    pub fn supplies(&self, name: &str) -> bool {
        self.name == name || (self.unchecked_secret.as_ref()).is_some_and(|it| it.0 == name)
    }

    pub fn replaces(&self, coins: &Bytes) -> bool {
        self.marker == *coins
    }

    /// `None` if the ciphertext is not one for `key`.
    pub fn open(&self, inputs: &Inputs, key: &Bytes) -> Option<Encapsulation<Bytes>> {
        let secret = match identities(inputs).find(|it| it.public_key.key == *key) {
            Some(it) => kem::decapsulate(it.public_key.kem, &it.private_key, &self.ciphertext),
            None => self
                .open_share(inputs, key)
                .or(self.unchecked_secret.clone().map(|it| it.1)),
        };
        Some(Encapsulation {
            ciphertext: self.ciphertext.clone(),
            secret: secret?,
        })
    }

    fn open_share(&self, inputs: &Inputs, share: &Bytes) -> Option<Bytes> {
        let seeds = inputs.client.party.randomness.values();
        let mut candidates = seeds.flat_map(|seed| GROUPS.map(|(group, _)| (group, seed)));
        candidates.find_map(|(group, seed)| {
            let pair = kem::generate_share(group, &seed.0).filter(|it| it.public_key == *share)?;
            kem::decapsulate_share(group, &pair.private_key, &self.ciphertext)
        })
    }
}
