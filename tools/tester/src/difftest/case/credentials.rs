//! Fixed keys and chains. A table decides which are trusted, so their signatures are blank.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use kemtls_oracle::certificate::{ed25519_spki, unsigned};
use kemtls_oracle::spec::profile::Kem;
use kemtls_oracle::{kem, keys, names};
use serde::{Deserialize, Serialize};

use crate::difftest::dice::expand;
use crate::difftest::protocol::{Certified, Hex, Identity, PublicKey};
use crate::role::Role;

pub const SERVER_NAME: &str = "server.example";
pub const OTHER_NAME: &str = "other.example";
const CA_NAME: &str = "ca.example";
pub const CERTIFICATE_EXPIRED: u8 = 45;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum KemName {
    #[default]
    #[serde(rename = "ML-KEM-768")]
    MlKem768,
    #[serde(rename = "ML-KEM-1024")]
    MlKem1024,
    #[serde(rename = "ML-KEM-512")]
    MlKem512,
    #[serde(rename = "MLKEM768-X25519")]
    Hybrid,
    #[serde(rename = "DHKEM-X25519")]
    X25519,
}

impl KemName {
    /// In the order of [`names::KEMS`].
    pub const ALL: [Self; 5] = [
        Self::MlKem768,
        Self::MlKem1024,
        Self::MlKem512,
        Self::Hybrid,
        Self::X25519,
    ];

    pub fn kem(self) -> Kem {
        names::KEMS[self as usize].0
    }

    pub fn name(self) -> &'static str {
        names::KEMS[self as usize].1
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Chain {
    #[default]
    Leaf,
    WithIntermediate,
    OtherName,
    Expired,
    Untrusted,
    /// The certified key fails FIPS 203's modulus check, or is the X25519 point zero.
    InvalidKey,
    /// The holder has another private key than the one certified.
    Impostor,
    /// 32 certificates and over 64 KB: the most that is allowed.
    Longest,
    TooLong,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Credential {
    pub kem: KemName,
    pub chain: Chain,
}

/// One credential, in the forms that the adapter protocol and the oracle take.
pub struct Material {
    pub identity: Arc<Identity>,
    pub specification: kemtls_oracle::Identity,
}

impl Credential {
    pub fn material(self, holder: Role) -> Arc<Material> {
        type Made = HashMap<(Credential, &'static str), Arc<Material>>;
        static MADE: LazyLock<Mutex<Made>> = LazyLock::new(Mutex::default);
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        made.entry((self, holder.name()))
            .or_insert_with(|| Arc::new(self.make(holder)))
            .clone()
    }

    fn make(self, holder: Role) -> Material {
        let kem = self.kem.kem();
        let label = format!("{} {self:?}", holder.name());
        let seed = |which| expand(&label, which, kem::seed_length(kem));
        let from_seed = |seed: &[u8], chain| {
            keys::identity_from_seed(kem, seed, chain).expect("any seed makes a key")
        };

        let mut public_key = from_seed(&seed(0), Vec::new()).public_key;
        if self.chain == Chain::InvalidKey {
            let filler = if self.kem == KemName::X25519 { 0 } else { 0xff };
            public_key.key = vec![filler; public_key.key.len()].into();
        }
        let name = match (holder, self.chain) {
            (Role::Client, _) => "client.example",
            (Role::Server, Chain::OtherName) => OTHER_NAME,
            (Role::Server, _) => SERVER_NAME,
        };
        let spki = keys::spki(&public_key);
        let (intermediates, signature) = match self.chain {
            Chain::WithIntermediate => (1, 64),
            Chain::Longest => (31, 2048),
            Chain::TooLong => (32, 64),
            _ => (0, 64),
        };
        let mut chain = vec![unsigned(CA_NAME, name, &spki, 64)];
        chain.resize(
            1 + intermediates,
            unsigned(CA_NAME, CA_NAME, &ed25519_spki(&[0; 32]), signature),
        );

        let seed = seed(u64::from(self.chain == Chain::Impostor));
        let mut specification = from_seed(&seed, chain.clone());
        let certified = Certified {
            chain: chain.into_iter().map(Hex).collect(),
            public_key: PublicKey {
                kem: self.kem.name().into(),
                key: Hex(public_key.key.clone()),
                spki: Hex(spki),
            },
            names: vec![name.into()],
            refusal: (self.chain == Chain::Expired).then_some(CERTIFICATE_EXPIRED),
        };
        specification.public_key = public_key;
        Material {
            identity: Arc::new(Identity {
                certified: Arc::new(certified),
                seed: Hex::of(&seed),
            }),
            specification,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_x509_parser_finds_each_key_in_its_leaf() {
        for kem in KemName::ALL {
            let material = Credential {
                kem,
                chain: Chain::Leaf,
            }
            .material(Role::Server);
            let found = keys::public_key_from_certificate(&material.identity.certified.chain[0]);
            assert_eq!(found.as_ref(), Some(&material.specification.public_key));
            assert_eq!(serde_json::to_value(kem).unwrap(), kem.name());
        }
    }
}
