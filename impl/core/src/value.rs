//! The type that stands for the specification's `B`.

use alloc::{boxed::Box, sync::Arc};

use kemtls_api::pki_types::CertificateDer;
use kemtls_api::provider::{DecapsulationKey, Purpose};
use kemtls_api::verify::PeerKey;
use kemtls_api::{Identity, StoredKey};
use kemtls_spec::base::bytes::Bytes;
use kemtls_spec::profile::Hash;
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::secret::{Key, Secret};

pub(crate) type Chain = Arc<[CertificateDer<'static>]>;

#[derive(Clone)]
pub(crate) enum Value {
    Public(Bytes),
    Secret(Arc<Secret>),
    /// A running hash that has absorbed nothing.
    NewHash(Hash),
    RunningHash(Box<RunningHash>),
    /// Randomness that is drawn when a KEM needs it, and wiped at once.
    Coins(Purpose),
    /// The private key of a key share. Moving it out of its box would leave a copy behind.
    Share(Arc<Box<dyn DecapsulationKey>>),
    /// Either half of our long-term key.
    OwnKey(Arc<Identity>),
    StoredKey(Arc<StoredKey>),
    PeerKey(Arc<PeerKey>),
    /// By its place in the chain.
    OwnCertificate(Arc<Identity>, usize),
    PeerCertificate(Chain, usize),
}

impl Value {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self::Public(Bytes::of(bytes))
    }

    /// What may go on the wire. No secret may.
    pub(crate) fn public(&self) -> Option<&[u8]> {
        match self {
            Self::Public(bytes) => Some(bytes),
            Self::OwnCertificate(identity, place) => Some(identity.chain().get(*place)?),
            Self::PeerCertificate(chain, place) => Some(chain.get(*place)?),
            _ => None,
        }
    }

    pub(crate) fn to_bytes(&self) -> Option<Bytes> {
        match self {
            Self::Public(bytes) => Some(bytes.clone()),
            _ => self.public().map(Bytes::of),
        }
    }

    pub(crate) fn as_key(&self) -> Key<'_> {
        match self {
            Self::Secret(secret) => Key::Secret(secret),
            _ => Key::Public(self.expose()),
        }
    }

    /// The input of a primitive, secret or not.
    pub(crate) fn expose(&self) -> &[u8] {
        match self {
            Self::Secret(secret) => secret.expose(),
            _ => self
                .public()
                .expect("the specification computes only on byte strings"),
        }
    }
}

#[derive(Clone)]
pub(crate) enum RunningHash {
    Sha256(Sha256),
    Sha384(Sha384),
    Sha512(Sha512),
}

impl RunningHash {
    pub(crate) fn new(hash: Hash) -> Self {
        match hash {
            Hash::Sha256 => Self::Sha256(Sha256::new()),
            Hash::Sha384 => Self::Sha384(Sha384::new()),
            Hash::Sha512 => Self::Sha512(Sha512::new()),
        }
    }

    pub(crate) fn absorb(&mut self, bytes: &[u8]) {
        match self {
            Self::Sha256(state) => state.update(bytes),
            Self::Sha384(state) => state.update(bytes),
            Self::Sha512(state) => state.update(bytes),
        }
    }

    pub(crate) fn digest(&self) -> Bytes {
        match self {
            Self::Sha256(state) => Bytes::of(&state.clone().finalize()),
            Self::Sha384(state) => Bytes::of(&state.clone().finalize()),
            Self::Sha512(state) => Bytes::of(&state.clone().finalize()),
        }
    }
}
