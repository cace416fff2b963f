//! The specification's `Crypto`, on the user's provider and verifier.

use alloc::{boxed::Box, sync::Arc, vec, vec::Vec};
use core::cell::Cell;

use kemtls_api::pki_types::CertificateDer;
use kemtls_api::provider::{self, DecapsulationKey};
use kemtls_api::verify::PeerKey;
use kemtls_api::{CipherSuite, Error, NamedGroup};
use kemtls_spec::alert::Alert;
use kemtls_spec::base::bytes::Bytes;
use kemtls_spec::base::list::List;
use kemtls_spec::codec::messages;
use kemtls_spec::crypto::{Crypto, Encapsulation, Identity, KemError, KeyPair, Peer, PublicKey};
use kemtls_spec::kdf::{self, Hkdf};
use kemtls_spec::key_schedule::traffic_keys;
use kemtls_spec::message::{CertificateEntry, Message};
use kemtls_spec::output::TrafficKey;
use kemtls_spec::profile::{Hash, HpkeSuite, Kem, Profile, hash_length};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::memo::{self, Memo};
use crate::secret::{Key, RecordKeys, Secret, equal_in_constant_time};
use crate::setup::Config;
use crate::value::{RunningHash, Value};
use crate::{relabel, report};

const MISUSED: Error = Error::Provider("a key or an algorithm is not of the kind that is needed");
const CHECKED: &str = "labels and lengths are checked with the settings";

/// It lives for one step.
pub(crate) struct Platform<'a> {
    config: &'a Config,
    /// The provider's or verifier's own words for its last failure.
    pub(crate) problem: Cell<Option<Error>>,
}

impl<'a> Platform<'a> {
    pub(crate) fn new(config: &'a Config) -> Self {
        let problem = Cell::new(None);
        Self { config, problem }
    }

    fn noting<T>(&self, result: Result<T, Error>) -> Result<T, KemError> {
        result.map_err(|error| {
            let is_invalid = matches!(error, Error::InvalidPublicKey | Error::InvalidCiphertext);
            self.problem.set(Some(error));
            if is_invalid {
                KemError::Invalid
            } else {
                KemError::Internal
            }
        })
    }

    fn group(&self, code: u16) -> Result<&'static dyn provider::Kem, Error> {
        let group = self.config.provider().group(NamedGroup(code));
        group.map(|group| group.kem()).ok_or(MISUSED)
    }

    fn draw(&self, coins: &Value, length: usize) -> Result<Zeroizing<Vec<u8>>, Error> {
        match coins {
            Value::Coins(purpose) => self.config.provider().secret_random(*purpose, length),
            _ => Err(MISUSED),
        }
    }

    fn generate(&self, group: u16, seed: &Value) -> Result<KeyPair<Value>, Error> {
        let kem = self.group(group)?;
        let sizes = kem.sizes();
        Error::unless_within("the group's public key", sizes.public_key, u16::MAX.into())?;
        let key = kem.generate(&self.draw(seed, sizes.seed)?)?;
        Ok(KeyPair {
            public_key: Value::of(key.public_key()),
            private_key: Value::Share(Arc::new(key)),
        })
    }

    fn seal_to(
        &self,
        kem: &dyn provider::Kem,
        key: &[u8],
        coins: &Value,
    ) -> Result<Encapsulation<Value>, Error> {
        let sizes = kem.sizes();
        let mut ciphertext = vec![0; sizes.ciphertext];
        let secret = kem.encapsulate(key, &self.draw(coins, sizes.coins)?, &mut ciphertext)?;
        Ok(Encapsulation {
            ciphertext: Value::of(&ciphertext),
            secret: Value::Secret(Secret::of_kem(secret)),
        })
    }

    fn open(&self, private_key: &Value, ciphertext: &Value) -> Result<Value, KemError> {
        let key: &dyn DecapsulationKey = match private_key {
            Value::Share(key) => &***key,
            Value::OwnKey(identity) => identity.key(),
            _ => return self.noting(Err(MISUSED)),
        };
        let secret = self.noting(key.decapsulate(ciphertext.expose()))?;
        Ok(Value::Secret(Secret::of_kem(secret)))
    }

    fn verify(&self, peer: &Peer<Value>, chain: &[CertificateDer<'_>]) -> Result<PeerKey, Error> {
        let (leaf, others) = chain.split_first().ok_or(MISUSED)?;
        match (self.config, peer) {
            // The user's own form of the name, which may be an address or end with a dot.
            (Config::Client(config, name), Peer::Server(_)) => {
                config.verifier.verify_server_cert(leaf, others, name)
            }
            (Config::Server(config), Peer::Client) => config
                .client_auth
                .verifier()
                .ok_or(MISUSED)?
                .verify_client_cert(leaf, others),
            _ => Err(MISUSED),
        }
    }

    /// Derived on first use, and wiped with their secret.
    pub(crate) fn record_keys<'k>(
        &self,
        key: &'k TrafficKey<Value>,
    ) -> Result<&'k RecordKeys, Error> {
        let Value::Secret(secret) = &key.secret else {
            return Err(MISUSED);
        };
        secret.record_keys.get_or_try_init(|| {
            let suite = self
                .config
                .provider()
                .suite(CipherSuite(key.suite))
                .ok_or(MISUSED)?;
            let (aead_key, iv) = traffic_keys(self, key.suite, &key.secret);
            let aead = suite.aead().key(aead_key.expose())?;
            RecordKeys::new(aead, iv.expose())
                .map(Box::new)
                .ok_or(MISUSED)
        })
    }
}

fn own(identity: &Identity<Value>) -> Option<&kemtls_api::Identity> {
    match &identity.private_key {
        Value::OwnKey(identity) => Some(identity),
        _ => None,
    }
}

impl Crypto<Value> for Platform<'_> {
    fn literal(&self, bytes: &Bytes) -> Value {
        Value::Public(bytes.clone())
    }

    fn bytes_of(&self, message: &Value) -> Bytes {
        message.to_bytes().unwrap_or_default()
    }

    fn equal(&self, left: &Value, right: &Value) -> bool {
        match (left, right) {
            (Value::Public(left), Value::Public(right)) => left == right,
            _ => equal_in_constant_time(left.expose(), right.expose()),
        }
    }

    fn has_hash_length(&self, hash: &Hash, value: &Value) -> bool {
        value.expose().len() == usize::from(hash_length(hash))
    }

    fn encode(&self, profile: &Profile, message: &Message<Value>) -> Option<Value> {
        let encoded = memo::encoding(message, || {
            let message = relabel::to_bytes(message)?;
            let encoded = messages::encode(profile, &message);
            if encoded.is_none() {
                self.problem.set(report::too_large(profile, &message));
            }
            encoded
        });
        encoded.map(Value::Public)
    }

    fn decode(&self, profile: &Profile, message: &Value) -> Option<Message<Value>> {
        let Value::Public(message) = message else {
            return None;
        };
        relabel::to_values(&messages::decode(profile, message)?)
    }

    fn start_hash(&self, hash: &Hash) -> Value {
        Value::NewHash(*hash)
    }

    fn absorb(&self, running: Value, bytes: &Value) -> Value {
        let mut running = match running {
            Value::NewHash(hash) => Box::new(RunningHash::new(hash)),
            Value::RunningHash(running) => running,
            _ => unreachable!("the specification absorbs only into what `start_hash` gave it"),
        };
        running.absorb(bytes.expose());
        Value::RunningHash(running)
    }

    fn digest(&self, running: &Value) -> Value {
        static OF_NOTHING: Memo<Hash, Bytes> = Memo::new();
        Value::Public(match running {
            Value::NewHash(hash) => OF_NOTHING
                .get(
                    0,
                    |known| known == hash,
                    || (*hash, RunningHash::new(*hash).digest()),
                )
                .into_owned(),
            Value::RunningHash(running) => running.digest(),
            _ => unreachable!("the specification digests only what `start_hash` gave it"),
        })
    }

    fn hmac(&self, hash: &Hash, key: &Value, data: &Value) -> Value {
        Value::Secret(Secret::hmac(*hash, key.as_key(), data.expose(), false))
    }

    fn extract(&self, hash: &Hash, salt: &Value, input: &Value) -> Value {
        // The Early secret of a full handshake comes from zeros, so it is public.
        static PUBLIC: Memo<(Hash, Bytes, Bytes), Bytes> = Memo::new();
        match (salt, input) {
            (Value::Public(salt), Value::Public(input)) => {
                let inputs = (*hash, salt.clone(), input.clone());
                let extract = || (inputs.clone(), self.hkdf_extract(hash, salt, input));
                Value::Public(
                    PUBLIC
                        .get(0, |known| *known == inputs, extract)
                        .into_owned(),
                )
            }
            _ => Value::Secret(Secret::hmac(*hash, salt.as_key(), input.expose(), true)),
        }
    }

    fn expand_label(
        &self,
        hash: &Hash,
        secret: &Value,
        label: &Bytes,
        context: &Value,
        length: u16,
    ) -> Value {
        // And so is the salt that comes from it.
        static PUBLIC: Memo<(Hash, [Bytes; 3], u16), Value> = Memo::new();
        let Value::Public(context) = context else {
            unreachable!("a context is a literal or a hash")
        };
        let Value::Public(key) = secret else {
            let head = memo::label_head(label, context.len(), length);
            let info = [&**(*head).as_ref().expect(CHECKED), context];
            return Value::Secret(
                Secret::expand(*hash, secret.as_key(), info, length.into()).expect(CHECKED),
            );
        };
        let inputs = (*hash, [key, label, context].map(Bytes::clone), length);
        let expand = || {
            (
                inputs.clone(),
                kdf::expand_label(self, hash, secret, label, context, length).expect(CHECKED),
            )
        };
        PUBLIC.get(0, |known| *known == inputs, expand).into_owned()
    }

    fn hpke_export(&self, suite: &HpkeSuite, kem: &Kem, secret: &Value, context: &Bytes) -> Value {
        static SCHEDULES: Memo<(HpkeSuite, Kem), Bytes> = Memo::new();
        let schedule = SCHEDULES.get(
            0,
            |known| (&known.0, &known.1) == (suite, kem),
            || ((suite.clone(), *kem), kdf::hpke_context(self, suite, kem)),
        );
        kdf::hpke_export(self, suite, kem, &schedule, secret, context).expect(CHECKED)
    }

    fn generate_share(&self, group: u16, seed: &Value) -> Option<KeyPair<Value>> {
        self.noting(self.generate(group, seed)).ok()
    }

    fn encapsulate_share(
        &self,
        group: u16,
        share: &Value,
        coins: &Value,
    ) -> Result<Encapsulation<Value>, KemError> {
        let kem = self.noting(self.group(group))?;
        self.noting(self.seal_to(kem, share.expose(), coins))
    }

    fn decapsulate_share(
        &self,
        _: u16,
        private_key: &Value,
        ciphertext: &Value,
    ) -> Result<Value, KemError> {
        self.open(private_key, ciphertext)
    }

    fn encapsulate(
        &self,
        key: &PublicKey<Value>,
        coins: &Value,
    ) -> Result<Encapsulation<Value>, KemError> {
        let (scheme, key) = match &key.key {
            Value::StoredKey(key) => (key.scheme(), key.public_key()),
            Value::PeerKey(key) => (key.scheme(), key.public_key()),
            _ => return self.noting(Err(MISUSED)),
        };
        let kem = self.noting(self.config.provider().auth_kem(scheme).ok_or(MISUSED))?;
        self.noting(self.seal_to(kem.kem(), key, coins))
    }

    fn decapsulate(
        &self,
        _: &Kem,
        private_key: &Value,
        ciphertext: &Value,
    ) -> Result<Value, KemError> {
        self.open(private_key, ciphertext)
    }

    fn fingerprint(&self, key: &PublicKey<Value>) -> Value {
        Value::of(match &key.key {
            Value::OwnKey(identity) => identity.fingerprint(),
            Value::StoredKey(key) => key.fingerprint(),
            _ => unreachable!("only a key from the settings is named by its fingerprint"),
        })
    }

    fn validate_chain(
        &self,
        peer: &Peer<Value>,
        chain: &List<CertificateEntry<Value>>,
    ) -> Result<PublicKey<Value>, Alert> {
        let chain: Vec<_> = chain
            .0
            .iter()
            .map(|entry| entry.certificate.expose().into())
            .collect();
        let key = self.verify(peer, &chain).map_err(|error| {
            let alert = report::alert_for(&error);
            self.problem.set(Some(error));
            alert
        })?;
        // A KEM that is not enabled was not offered, and is refused before its HPKE identifier is used.
        let enabled = self.config.provider().auth_kem(key.scheme());
        let scheme = self.config.common().profile.code_point(key.scheme());
        Ok(PublicKey {
            kem: Kem::Other(scheme, enabled.map_or(0, |kem| kem.hpke_id())),
            key: Value::PeerKey(Arc::new(key)),
        })
    }

    fn covers_name(&self, identity: &Identity<Value>, name: &Value) -> bool {
        own(identity).is_some_and(|own| own.covers(name.expose()))
    }

    fn has_exact_name(&self, identity: &Identity<Value>, name: &Value) -> bool {
        own(identity).is_some_and(|own| own.has_exact_name(name.expose()))
    }

    fn is_signed_with(&self, identity: &Identity<Value>, schemes: &List<u16>) -> bool {
        let is_listed = |scheme| schemes.0.contains(scheme);
        own(identity).is_some_and(|own| own.signature_schemes().iter().all(is_listed))
    }

    fn is_first_use(&self, hello: &Value) -> bool {
        let Config::Server(config) = self.config else {
            return false;
        };
        let id = Sha256::digest(hello.expose()).into();
        config
            .early_data
            .as_ref()
            .is_some_and(|policy| policy.guard().is_first_use(&id))
    }
}

impl Hkdf<Value> for Platform<'_> {
    fn hkdf_extract(&self, hash: &Hash, salt: &Value, input: &Bytes) -> Value {
        Value::Secret(Secret::hmac(*hash, salt.as_key(), input, true))
    }

    fn hkdf_expand(&self, hash: &Hash, key: &Value, info: &Bytes, length: u16) -> Option<Value> {
        Secret::expand(*hash, key.as_key(), [info, &[]], length.into()).map(Value::Secret)
    }
}

/// For what no secret enters. Only extraction is needed.
impl Hkdf<Bytes> for Platform<'_> {
    fn hkdf_extract(&self, hash: &Hash, salt: &Bytes, input: &Bytes) -> Bytes {
        Bytes::of(Secret::hmac(*hash, Key::Public(salt), input, false).expose())
    }

    fn hkdf_expand(&self, _: &Hash, _: &Bytes, _: &Bytes, _: u16) -> Option<Bytes> {
        None
    }
}
