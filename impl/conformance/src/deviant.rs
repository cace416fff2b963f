//! The specification's cryptography, bent to a [`Reading`], with a [`Forger`] on its messages.

use std::cell::{RefCell, RefMut};

use kemtls_oracle::spec::crypto::{Crypto, Encapsulation, KeyPair, Peer};
use kemtls_oracle::spec::kdf::dhkem_secret;
use kemtls_oracle::spec::message::{
    CERTIFICATE, CERTIFICATE_REQUEST, CLIENT_HELLO, CertificateEntry, FINISHED, Message,
    SERVER_HELLO, retry_random,
};
use kemtls_oracle::spec::profile::{Hash, HpkeSuite, Kem, X25519, X25519MLKEM768, hash_length};
use kemtls_oracle::symmetric::RustCrypto;
use kemtls_oracle::{Alert, Bytes, List, Profile, PublicKey, Real, keys};

use crate::case::Role;
use crate::forger::Forger;
use crate::reading::{Quirk, Reading};
use crate::scenario::Script;

const X25519_LENGTH: usize = 32;

pub(crate) struct Deviant {
    real: Real,
    role: Role,
    reading: Reading,
    validates_chains: bool,
    forgets_stored_key: bool,
    forger: RefCell<Forger>,
    memory: RefCell<Memory>,
}

/// The key schedule passes only hashes and keys, so a quirk has to remember where they came from.
#[derive(Default)]
struct Memory {
    last_hashed: Vec<Bytes>,
    /// Secrets that this reading leaves out.
    left_out: Vec<Bytes>,
    /// The result of each HKDF-Extract.
    stages: Vec<Bytes>,
    client_traffic: Bytes,
    server_traffic: Bytes,
    is_full_handshake: bool,
    finished_keys: usize,
}

impl Deviant {
    pub fn new(script: &Script) -> Deviant {
        Deviant {
            real: Real::new(script.trust.clone()),
            role: script.role(),
            reading: script.reading.clone(),
            validates_chains: script.validates_chains,
            forgets_stored_key: script.forgets_stored_key,
            forger: RefCell::new(Forger::new(script)),
            memory: RefCell::default(),
        }
    }

    pub fn forger(&self) -> RefMut<'_, Forger> {
        self.forger.borrow_mut()
    }

    fn has(&self, quirk: Quirk) -> bool {
        self.reading.has(quirk)
    }

    fn leave_out_if(&self, quirk: Quirk, secret: &Bytes) {
        if self.has(quirk) {
            self.memory.borrow_mut().left_out.push(secret.clone());
        }
    }

    fn note_auth_secret(&self, owner: Role, secret: &Bytes) {
        match owner {
            Role::Server => self.leave_out_if(Quirk::NoSSs, secret),
            Role::Client => self.leave_out_if(Quirk::NoSSc, secret),
        }
    }

    fn is_encapsulation(&self, message: &[u8]) -> bool {
        message.first() == Some(&self.reading.profile.kem_encapsulation_type)
    }

    fn is_hashed(&self, position: usize, message: &[u8]) -> bool {
        let quirk = match message.first() {
            Some(&CLIENT_HELLO) => Quirk::HelloNotHashed,
            Some(&SERVER_HELLO) if message.get(6..38) == Some(&retry_random()) => {
                Quirk::RetryNotHashed
            }
            Some(&CERTIFICATE_REQUEST) => Quirk::RequestNotHashed,
            Some(&CERTIFICATE) if position == 1 && self.has(Quirk::EarlyCertificateNotHashed) => {
                return false;
            }
            Some(&CERTIFICATE) => Quirk::CertificateNotHashed,
            _ if self.is_encapsulation(message) => Quirk::EncapsulationNotHashed,
            _ => return true,
        };
        !self.has(quirk)
    }

    /// The hash for a traffic secret, if this reading ends its transcript elsewhere.
    fn shortened_transcript(&self, hash: &Hash, label: &[u8]) -> Option<Bytes> {
        let parts = &self.memory.borrow().last_hashed;
        let is = |message_type| move |part: &Bytes| part.first() == Some(&message_type);
        let (authenticated, application) = (
            label.ends_with(b" ahs traffic"),
            label.ends_with(b" ap traffic"),
        );
        let end = if authenticated && self.has(Quirk::AuthenticatedEndsAtCertificate)
            || application && self.has(Quirk::TrafficEndsBeforeFinished)
        {
            parts.len().checked_sub(1)?
        } else if authenticated && self.has(Quirk::AuthenticatedEndsAtServerHello) {
            parts.iter().rposition(is(SERVER_HELLO))? + 1
        } else if application && self.has(Quirk::TrafficEndsAtFirstFinished) {
            parts.iter().position(is(FINISHED))? + 1
        } else {
            return None;
        };
        Some(self.real.digest(hash, &List(parts[..end].to_vec())))
    }

    fn relabelled(&self, label: &[u8]) -> Option<Bytes> {
        let swaps_authenticated = self.has(Quirk::AuthenticatedRolesSwapped);
        let swaps_application = self.has(Quirk::TrafficRolesSwapped);
        let client_only = self.has(Quirk::ClientLabelsOnly);
        let other = match label {
            b"s hs traffic" if client_only => "c hs traffic",
            b"c ahs traffic" if swaps_authenticated => "s ahs traffic",
            b"s ahs traffic" if swaps_authenticated || client_only => "c ahs traffic",
            b"c ap traffic" if swaps_application => "s ap traffic",
            b"s ap traffic" if swaps_application => "c ap traffic",
            b"c e hs traffic" if self.has(Quirk::EarlyCertificateUnderEarlyTraffic) => {
                "c e traffic"
            }
            _ => return None,
        };
        Some(other.into())
    }

    /// What a Finished key is expanded from, if `label` is for one and this reading differs.
    fn finished_base(&self, label: &Bytes) -> Option<Bytes> {
        let profile = &self.reading.profile;
        if ![
            &profile.client_finished_label,
            &profile.server_finished_label,
        ]
        .contains(&label)
        {
            return None;
        }
        // The two labels may be equal, so only the order tells whose key this is.
        let mut memory = self.memory.borrow_mut();
        memory.finished_keys += 1;
        let is_clients = (memory.finished_keys == 1) == memory.is_full_handshake;
        match self.has(Quirk::FinishedFromTraffic) {
            true if is_clients => Some(memory.client_traffic.clone()),
            true => Some(memory.server_traffic.clone()),
            false if self.has(Quirk::FinishedFromPreviousSecret) => {
                memory.stages.iter().nth_back(1).cloned()
            }
            false => None,
        }
    }
}

/// Zeroes the X25519 half of a value, which always comes last.
fn zero_tail(value: &Bytes) -> Bytes {
    Bytes::of(&value[..value.len() - X25519_LENGTH]).concat(&Bytes::zeros(X25519_LENGTH))
}

impl Crypto<Bytes> for Deviant {
    fn literal(&self, bytes: &Bytes) -> Bytes {
        self.real.literal(bytes)
    }

    fn equal(&self, left: &Bytes, right: &Bytes) -> bool {
        self.real.equal(left, right)
    }

    fn is_member(&self, value: &Bytes, values: &List<Bytes>) -> bool {
        self.real.is_member(value, values)
    }

    fn has_hash_length(&self, hash: &Hash, value: &Bytes) -> bool {
        self.real.has_hash_length(hash, value)
    }

    fn encode(&self, profile: &Profile, message: &Message<Bytes>) -> Option<Bytes> {
        let encoded = self.real.encode(profile, message)?;
        Some(self.forger().outgoing(message, encoded.to_vec()).into())
    }

    fn decode(&self, profile: &Profile, encoded: &Bytes) -> Option<Message<Bytes>> {
        let message = self.real.decode(profile, encoded)?;
        Some(self.forger().incoming(message, encoded))
    }

    fn message_type(&self, message: &Bytes) -> u8 {
        self.real.message_type(message)
    }

    fn digest(&self, hash: &Hash, parts: &List<Bytes>) -> Bytes {
        let hashed = (parts.0.iter().enumerate())
            .filter(|(position, part)| self.is_hashed(*position, part))
            .map(|(_, part)| part.clone());
        let hashed = List(hashed.collect());
        let digest = self.real.digest(hash, &hashed);
        self.memory.borrow_mut().last_hashed = hashed.0;
        digest
    }

    /// Only verify_data comes through here.
    fn hmac(&self, hash: &Hash, key: &Bytes, _transcript_hash: &Bytes) -> Bytes {
        let mut parts = self.memory.borrow().last_hashed.clone();
        if self.has(Quirk::FinishedSkipsEncapsulation) {
            parts.retain(|part| !self.is_encapsulation(part));
        }
        if self.has(Quirk::FinishedSkipsFinished) {
            parts.retain(|part| part.first() != Some(&FINISHED));
        }
        let transcript_hash = self.real.digest(hash, &List(parts));
        self.real.hmac(hash, key, &transcript_hash)
    }

    fn extract(&self, hash: &Hash, salt: &Bytes, input: &Bytes) -> Bytes {
        let mut memory = self.memory.borrow_mut();
        let zeros = Bytes::zeros(hash_length(hash).into());
        let is_left_out = memory.left_out.contains(input);
        let input = if is_left_out { &zeros } else { input };
        let stage = self.real.extract(hash, salt, input);
        memory.stages.push(stage.clone());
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
        let expanded = self.real.expand_label(
            hash,
            self.finished_base(label).as_ref().unwrap_or(secret),
            self.relabelled(label).as_ref().unwrap_or(label),
            (self.shortened_transcript(hash, label).as_ref()).unwrap_or(context),
            length,
        );
        let mut memory = self.memory.borrow_mut();
        match label.as_slice() {
            b"c hs traffic" | b"c ahs traffic" => memory.client_traffic = expanded.clone(),
            b"s hs traffic" | b"s ahs traffic" => memory.server_traffic = expanded.clone(),
            _ => {}
        }
        memory.is_full_handshake |= label.ends_with(b" ahs traffic");
        expanded
    }

    fn hpke_export(&self, suite: &HpkeSuite, kem: &Kem, secret: &Bytes, context: &Bytes) -> Bytes {
        let (mut suite, mut context) = (suite.clone(), context.clone());
        if self.has(Quirk::ContextsSwapped) {
            context = match context.starts_with(b"server") {
                true => "client authentication".into(),
                false => "server authentication".into(),
            };
        }
        if self.has(Quirk::ContextInInfo) {
            suite.info = suite.info.concat(&" ".into()).concat(&context);
        }
        if self.has(Quirk::ContextInInfo) || self.has(Quirk::EmptyContext) {
            context = Bytes::empty();
        }
        let exported = self.real.hpke_export(&suite, kem, secret, &context);
        let left_out = &mut self.memory.borrow_mut().left_out;
        if left_out.contains(secret) {
            left_out.push(exported.clone());
        }
        exported
    }

    fn generate_share(&self, group: u16, seed: &Bytes) -> Option<KeyPair<Bytes>> {
        self.real.generate_share(group, seed)
    }

    fn encapsulate_share(
        &self,
        group: u16,
        share: &Bytes,
        coins: &Bytes,
    ) -> Option<Encapsulation<Bytes>> {
        let mut answer = self.real.encapsulate_share(group, share, coins)?;
        if matches!(group, X25519 | X25519MLKEM768) && self.forger().wants_zero_share() {
            answer.ciphertext = zero_tail(&answer.ciphertext);
            answer.secret = zero_tail(&answer.secret);
        }
        self.leave_out_if(Quirk::NoSSe, &answer.secret);
        Some(answer)
    }

    fn decapsulate_share(&self, group: u16, key: &Bytes, ciphertext: &Bytes) -> Option<Bytes> {
        let secret = self.real.decapsulate_share(group, key, ciphertext)?;
        self.leave_out_if(Quirk::NoSSe, &secret);
        Some(secret)
    }

    fn encapsulate(&self, key: &PublicKey, coins: &Bytes) -> Option<Encapsulation<Bytes>> {
        let mut sent = self.real.encapsulate(key, coins)?;
        if key.kem == Kem::DhKemX25519 && self.forger().wants_zero_encapsulation() {
            let zero = Bytes::zeros(X25519_LENGTH);
            sent.secret = dhkem_secret(&RustCrypto, &zero, &zero, &key.key)?;
            sent.ciphertext = zero;
        }
        self.note_auth_secret(self.role.other(), &sent.secret);
        Some(sent)
    }

    fn decapsulate(&self, kem: &Kem, key: &Bytes, ciphertext: &Bytes) -> Option<Bytes> {
        let secret = self.real.decapsulate(kem, key, ciphertext)?;
        self.note_auth_secret(self.role, &secret);
        Some(secret)
    }

    fn fingerprint(&self, key: &PublicKey) -> Bytes {
        if self.forgets_stored_key {
            Bytes::empty()
        } else if self.has(Quirk::FingerprintOfBareKey) {
            bare_fingerprint(key)
        } else {
            self.real.fingerprint(key)
        }
    }

    fn validate_chain(
        &self,
        peer: &Peer<Bytes>,
        chain: &List<CertificateEntry<Bytes>>,
    ) -> Result<PublicKey, Alert> {
        match chain.0.first() {
            Some(leaf) if !self.validates_chains => {
                keys::public_key_from_certificate(&leaf.certificate).ok_or(Alert::BadCertificate)
            }
            _ => self.real.validate_chain(peer, chain),
        }
    }

    fn covers_name(&self, chain: &List<CertificateEntry<Bytes>>, name: &Bytes) -> bool {
        self.real.covers_name(chain, name)
    }

    fn has_exact_name(&self, chain: &List<CertificateEntry<Bytes>>, name: &Bytes) -> bool {
        self.real.has_exact_name(chain, name)
    }

    fn is_signed_with(&self, chain: &List<CertificateEntry<Bytes>>, schemes: &List<u16>) -> bool {
        self.real.is_signed_with(chain, schemes)
    }
}

pub(crate) fn bare_fingerprint(key: &PublicKey) -> Bytes {
    Real::default().digest(&Hash::Sha256, &List::of(key.key.clone()))
}
