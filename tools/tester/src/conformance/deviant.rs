//! The specification's cryptography, bent to a [`Reading`], with a [`Forger`] on its messages.

use std::any::Any;
use std::cell::{RefCell, RefMut};

use kemtls_oracle::record::Protection;
use kemtls_oracle::spec::crypto::{Crypto, Encapsulation, KemError, KeyPair, Peer};
use kemtls_oracle::spec::kdf::dhkem_secret;
use kemtls_oracle::spec::message::{CertificateEntry, Message};
use kemtls_oracle::spec::profile::{Hash, HpkeSuite, Kem, X25519, X25519MLKEM768};
use kemtls_oracle::symmetric::RustCrypto;
use kemtls_oracle::{
    Alert, Bytes, Identity, List, Profile, PublicKey, Real, TrafficKey, keys, running,
};

use crate::conformance::credentials::bare_fingerprint;
use crate::conformance::forger::Forger;
use crate::conformance::hpke;
use crate::conformance::protection::Direction;
use crate::conformance::scenario::Script;
use crate::conformance::schedule::Schedule;
use crate::conformance::slip::Change;
use crate::conformance::value::Value;
use crate::role::Role;

const X25519_LENGTH: usize = 32;

pub(crate) struct Deviant<'a> {
    real: Real,
    script: &'a Script,
    forger: RefCell<Forger>,
    schedule: RefCell<Schedule>,
    sent: RefCell<Direction>,
    received: RefCell<Direction>,
}

impl<'a> Deviant<'a> {
    pub fn new(script: &'a Script) -> Self {
        Deviant {
            real: Real::new(script.trust.clone()),
            script,
            forger: RefCell::new(Forger::new(script)),
            schedule: RefCell::new(Schedule::new(script.reading.slips.clone())),
            sent: RefCell::new(Direction::new(script.role())),
            received: RefCell::new(Direction::new(script.role().peer())),
        }
    }

    pub fn forger(&self) -> RefMut<'_, Forger> {
        self.forger.borrow_mut()
    }

    pub fn schedule(&self) -> RefMut<'_, Schedule> {
        self.schedule.borrow_mut()
    }

    /// `inputs` name the operation and all of its arguments.
    fn once<T: Any + Clone + Send>(&self, inputs: &[&[u8]], operation: impl FnOnce() -> T) -> T {
        match &self.script.memo {
            Some(memo) => memo.once(inputs.concat(), operation),
            None => operation(),
        }
    }
}

impl Protection for Deviant<'_> {
    fn seal(&self, key: &TrafficKey, sequence: u64, inner: &[u8]) -> Vec<u8> {
        self.sent
            .borrow_mut()
            .seal(&mut self.schedule(), key, sequence, inner)
    }

    fn decrypt(&self, key: &TrafficKey, sequence: u64, record: &[u8]) -> Option<Vec<u8>> {
        self.received
            .borrow_mut()
            .decrypt(&mut self.schedule(), key, sequence, record)
    }
}

/// Zeroes the X25519 half of a value, which always comes last.
fn zero_tail(value: &Bytes) -> Bytes {
    Bytes::of(&value[..value.len() - X25519_LENGTH]).concat(&Bytes::zeros(X25519_LENGTH))
}

impl Crypto<Bytes> for Deviant<'_> {
    fn literal(&self, bytes: &Bytes) -> Bytes {
        self.real.literal(bytes)
    }

    fn equal(&self, left: &Bytes, right: &Bytes) -> bool {
        self.real.equal(left, right)
    }

    fn bytes_of(&self, message: &Bytes) -> Bytes {
        self.real.bytes_of(message)
    }

    fn has_hash_length(&self, hash: &Hash, value: &Bytes) -> bool {
        self.real.has_hash_length(hash, value)
    }

    fn encode(&self, profile: &Profile, message: &Message<Bytes>) -> Option<Bytes> {
        let encoded = self.real.encode(profile, message)?;
        let sent = Bytes::from(self.forger().outgoing(message, encoded.to_vec()));
        self.schedule().exchanged.push(sent.clone());
        Some(sent)
    }

    fn decode(&self, profile: &Profile, encoded: &Bytes) -> Option<Message<Bytes>> {
        let message = self.real.decode(profile, encoded)?;
        self.schedule().exchanged.push(encoded.clone());
        Some(self.forger().incoming(message, encoded))
    }

    fn start_hash(&self, hash: &Hash) -> Bytes {
        self.real.start_hash(hash)
    }

    fn absorb(&self, running: Bytes, bytes: &Bytes) -> Bytes {
        self.real.absorb(running, bytes)
    }

    fn digest(&self, running: &Bytes) -> Bytes {
        let (hash, parts) = running::parts(running);
        self.schedule().digest(hash, &parts)
    }

    fn hmac(&self, hash: &Hash, key: &Bytes, data: &Bytes) -> Bytes {
        self.schedule().hmac(*hash, key, data)
    }

    fn extract(&self, hash: &Hash, salt: &Bytes, input: &Bytes) -> Bytes {
        let stage = self.schedule().extract(*hash, salt, input);
        self.forger().enter_stage(*hash, &stage);
        stage
    }

    fn expand_label(
        &self,
        hash: &Hash,
        secret: &Bytes,
        label: &Bytes,
        context: &Bytes,
        length: u16,
    ) -> Bytes {
        self.schedule()
            .expand_label(*hash, secret, label, context, length)
    }

    fn hpke_export(&self, suite: &HpkeSuite, kem: &Kem, secret: &Bytes, context: &Bytes) -> Bytes {
        let owner = if context.starts_with(b"server") {
            Role::Server
        } else {
            Role::Client
        };
        hpke::export(
            &self.schedule().changes(Value::Auth(owner)),
            suite,
            kem,
            secret,
            context,
        )
    }

    fn generate_share(&self, group: u16, seed: &Bytes) -> Option<KeyPair<Bytes>> {
        self.once(&[b"generate", &group.to_be_bytes(), seed], || {
            self.real.generate_share(group, seed)
        })
    }

    fn encapsulate_share(
        &self,
        group: u16,
        share: &Bytes,
        coins: &Bytes,
    ) -> Result<Encapsulation<Bytes>, KemError> {
        let mut answer = self.once(&[b"answer", share, coins], || {
            self.real.encapsulate_share(group, share, coins)
        })?;
        if matches!(group, X25519 | X25519MLKEM768) && self.forger().wants_zero_share() {
            answer.ciphertext = zero_tail(&answer.ciphertext);
            answer.secret = zero_tail(&answer.secret);
        }
        Ok(answer)
    }

    fn decapsulate_share(
        &self,
        group: u16,
        key: &Bytes,
        ciphertext: &Bytes,
    ) -> Result<Bytes, KemError> {
        self.once(&[b"agree", key, ciphertext], || {
            self.real.decapsulate_share(group, key, ciphertext)
        })
    }

    fn encapsulate(
        &self,
        key: &PublicKey,
        coins: &Bytes,
    ) -> Result<Encapsulation<Bytes>, KemError> {
        let mut sent = self.once(&[b"encapsulate", &key.key, coins], || {
            self.real.encapsulate(key, coins)
        })?;
        if key.kem == Kem::DhKemX25519 && self.forger().wants_zero_encapsulation() {
            let zero = Bytes::zeros(X25519_LENGTH);
            sent.secret =
                dhkem_secret(&RustCrypto, &zero, &zero, &key.key).ok_or(KemError::Internal)?;
            sent.ciphertext = zero;
        }
        Ok(sent)
    }

    fn decapsulate(&self, kem: &Kem, key: &Bytes, ciphertext: &Bytes) -> Result<Bytes, KemError> {
        self.once(&[b"decapsulate", key, ciphertext], || {
            self.real.decapsulate(kem, key, ciphertext)
        })
    }

    fn fingerprint(&self, key: &PublicKey) -> Bytes {
        if self.script.forgets_stored_key {
            return Bytes::empty();
        }
        let mut schedule = self.schedule();
        let fingerprint = match schedule
            .changes(Value::Fingerprint)
            .contains(&Change::BareKey)
        {
            true => bare_fingerprint(key),
            false => self.real.fingerprint(key),
        };
        schedule.note(Value::Fingerprint, fingerprint)
    }

    fn validate_chain(
        &self,
        peer: &Peer<Bytes>,
        chain: &List<CertificateEntry<Bytes>>,
    ) -> Result<PublicKey, Alert> {
        let certificates: Vec<_> = chain.0.iter().map(|entry| &entry.certificate[..]).collect();
        self.once(&certificates, || match certificates.first() {
            Some(leaf) if !self.script.validates_chains => {
                keys::public_key_from_certificate(leaf).ok_or(Alert::BadCertificate)
            }
            _ => self.real.validate_chain(peer, chain),
        })
    }

    fn covers_name(&self, identity: &Identity, name: &Bytes) -> bool {
        self.real.covers_name(identity, name)
    }

    fn has_exact_name(&self, identity: &Identity, name: &Bytes) -> bool {
        self.real.has_exact_name(identity, name)
    }

    fn is_signed_with(&self, _: &Identity, _: &List<u16>) -> bool {
        // The tester has one chain, so parsing it would choose nothing.
        true
    }

    fn is_first_use(&self, hello: &Bytes) -> bool {
        self.real.is_first_use(hello)
    }
}
