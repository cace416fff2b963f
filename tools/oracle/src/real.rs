//! The specification's crypto interface, on real bytes.

use std::sync::Arc;

use kemtls_spec::alert::Alert;
use kemtls_spec::base::list::List;
use kemtls_spec::codec::messages;
use kemtls_spec::crypto::{Crypto, Encapsulation, KemError, KeyPair, Peer};
use kemtls_spec::kdf::{self, Hkdf};
use kemtls_spec::message::{CertificateEntry, Message};
use kemtls_spec::profile::{Hash, HpkeSuite, Kem, Profile, hash_length};

use crate::symmetric::{self, RustCrypto};
use crate::trust::Trust;
use crate::{Bytes, Identity, PublicKey, kem, keys, running};

/// Ways to make an endpoint depart from the specification, and to watch it compute.
///
/// Every method leaves things as they are by default.
pub trait Hooks: Send + Sync {
    /// Rewrites a message of our own, before it is sent and before it enters our transcript.
    /// The stand-in [`Message::MessageHash`] comes through here as well.
    fn message(&self, _message: &Message<Bytes>, encoded: Bytes) -> Bytes {
        encoded
    }

    /// Rewrites a peer's message for the state machine. The transcript keeps the original.
    fn received(&self, message: Message<Bytes>) -> Message<Bytes> {
        message
    }

    /// Sees each result of the key schedule, and may replace it.
    fn result(&self, _operation: &Operation, result: Bytes) -> Bytes {
        result
    }

    /// Sees each encapsulation to a key share or a long-term key, and may replace or fail it.
    fn encapsulation(
        &self,
        _key: &Bytes,
        _coins: &Bytes,
        made: Encapsulation<Bytes>,
    ) -> Option<Encapsulation<Bytes>> {
        Some(made)
    }
}

/// One computation in the key schedule, with its inputs.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Operation {
    Digest {
        parts: Vec<Bytes>,
    },
    Hmac {
        key: Bytes,
        data: Bytes,
    },
    Extract {
        salt: Bytes,
        input: Bytes,
    },
    ExpandLabel {
        secret: Bytes,
        label: Bytes,
        context: Bytes,
    },
    HpkeExport {
        suite: HpkeSuite,
        kem: Kem,
        secret: Bytes,
        context: Bytes,
    },
}

struct Faithful;

impl Hooks for Faithful {}

/// Real cryptography, with the certificates that it trusts.
///
/// Its key derivation panics on a label or length that HKDF cannot encode.
/// [`crate::profile::validate`] rules those out, and [`crate::Endpoint`] calls that.
#[derive(Clone)]
pub struct Real {
    trust: Arc<Trust>,
    hooks: Arc<dyn Hooks>,
    replayed: bool,
}

impl Real {
    /// Follows the specification exactly.
    pub fn new(trust: impl Into<Arc<Trust>>) -> Self {
        Self {
            trust: trust.into(),
            hooks: Arc::new(Faithful),
            replayed: false,
        }
    }

    /// Follows it but for what the hooks change.
    pub fn with_hooks(self, hooks: Arc<dyn Hooks>) -> Self {
        Self { hooks, ..self }
    }

    /// Whether the replay filter has seen every ClientHello before. By default it has seen none.
    pub fn with_replayed(self, replayed: bool) -> Self {
        Self { replayed, ..self }
    }

    fn encapsulated(
        &self,
        key: &Bytes,
        coins: &Bytes,
        made: Option<Encapsulation<Bytes>>,
    ) -> Result<Encapsulation<Bytes>, KemError> {
        made.and_then(|made| self.hooks.encapsulation(key, coins, made))
            .ok_or(KemError::Invalid)
    }

    fn observed(&self, result: Bytes, operation: Operation) -> Bytes {
        self.hooks.result(&operation, result)
    }
}

/// Trusts nobody.
impl Default for Real {
    fn default() -> Self {
        Self::new(Trust::Pinned(Vec::new()))
    }
}

impl Crypto<Bytes> for Real {
    fn literal(&self, bytes: &Bytes) -> Bytes {
        bytes.clone()
    }

    fn equal(&self, left: &Bytes, right: &Bytes) -> bool {
        left == right
    }

    fn bytes_of(&self, message: &Bytes) -> Bytes {
        message.clone()
    }

    fn has_hash_length(&self, hash: &Hash, value: &Bytes) -> bool {
        value.len() == usize::from(hash_length(hash))
    }

    fn encode(&self, profile: &Profile, message: &Message<Bytes>) -> Option<Bytes> {
        Some(
            self.hooks
                .message(message, messages::encode(profile, message)?),
        )
    }

    fn decode(&self, profile: &Profile, message: &Bytes) -> Option<Message<Bytes>> {
        Some(self.hooks.received(messages::decode(profile, message)?))
    }

    fn start_hash(&self, hash: &Hash) -> Bytes {
        running::start(*hash)
    }

    fn absorb(&self, running: Bytes, bytes: &Bytes) -> Bytes {
        running::absorb(running, bytes)
    }

    fn digest(&self, running: &Bytes) -> Bytes {
        let (hash, parts) = running::parts(running);
        self.observed(symmetric::digest(hash, &parts), Operation::Digest { parts })
    }

    fn hmac(&self, hash: &Hash, key: &Bytes, data: &Bytes) -> Bytes {
        let operation = Operation::Hmac {
            key: key.clone(),
            data: data.clone(),
        };
        self.observed(symmetric::hmac(*hash, key, data), operation)
    }

    fn extract(&self, hash: &Hash, salt: &Bytes, input: &Bytes) -> Bytes {
        let input = input.clone();
        let result = RustCrypto.hkdf_extract(hash, salt, &input);
        self.observed(
            result,
            Operation::Extract {
                salt: salt.clone(),
                input,
            },
        )
    }

    fn expand_label(
        &self,
        hash: &Hash,
        secret: &Bytes,
        label: &Bytes,
        context: &Bytes,
        length: u16,
    ) -> Bytes {
        let label = label.clone();
        let result = kdf::expand_label(&RustCrypto, hash, secret, &label, context, length)
            .expect("labels and lengths are checked before they get here");
        self.observed(
            result,
            Operation::ExpandLabel {
                secret: secret.clone(),
                label,
                context: context.clone(),
            },
        )
    }

    fn hpke_export(&self, suite: &HpkeSuite, kem: &Kem, secret: &Bytes, context: &Bytes) -> Bytes {
        let schedule = kdf::hpke_context(&RustCrypto, suite, kem);
        let result = kdf::hpke_export(&RustCrypto, suite, kem, &schedule, secret, context)
            .expect("the export length is checked with the profile");
        self.observed(
            result,
            Operation::HpkeExport {
                suite: suite.clone(),
                kem: *kem,
                secret: secret.clone(),
                context: context.clone(),
            },
        )
    }

    fn generate_share(&self, group: u16, seed: &Bytes) -> Option<KeyPair<Bytes>> {
        kem::generate_share(group, seed)
    }

    fn encapsulate_share(
        &self,
        group: u16,
        share: &Bytes,
        coins: &Bytes,
    ) -> Result<Encapsulation<Bytes>, KemError> {
        self.encapsulated(share, coins, kem::encapsulate_share(group, share, coins))
    }

    fn decapsulate_share(
        &self,
        group: u16,
        private_key: &Bytes,
        ciphertext: &Bytes,
    ) -> Result<Bytes, KemError> {
        kem::decapsulate_share(group, private_key, ciphertext).ok_or(KemError::Invalid)
    }

    fn encapsulate(
        &self,
        key: &PublicKey,
        coins: &Bytes,
    ) -> Result<Encapsulation<Bytes>, KemError> {
        self.encapsulated(&key.key, coins, kem::encapsulate(key.kem, &key.key, coins))
    }

    fn decapsulate(
        &self,
        kem: &Kem,
        private_key: &Bytes,
        ciphertext: &Bytes,
    ) -> Result<Bytes, KemError> {
        kem::decapsulate(*kem, private_key, ciphertext).ok_or(KemError::Invalid)
    }

    fn fingerprint(&self, key: &PublicKey) -> Bytes {
        symmetric::digest(Hash::Sha256, &[keys::spki(key)])
    }

    fn validate_chain(
        &self,
        peer: &Peer<Bytes>,
        chain: &List<CertificateEntry<Bytes>>,
    ) -> Result<PublicKey, Alert> {
        self.trust.validate(peer, &keys::certificates_of(chain))
    }

    fn covers_name(&self, identity: &Identity, name: &Bytes) -> bool {
        self.trust
            .covers_name(&keys::certificates_of(&identity.chain), name)
    }

    fn has_exact_name(&self, identity: &Identity, name: &Bytes) -> bool {
        self.trust
            .has_exact_name(&keys::certificates_of(&identity.chain), name)
    }

    fn is_signed_with(&self, identity: &Identity, schemes: &List<u16>) -> bool {
        self.trust
            .is_signed_with(&keys::certificates_of(&identity.chain), &schemes.0)
    }

    fn is_first_use(&self, _hello: &Bytes) -> bool {
        !self.replayed
    }
}
