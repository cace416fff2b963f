//! Everything that the state machines do to a byte string.
//!
//! They never look inside a `B`, so the same code runs on real bytes and on symbolic terms. Every
//! method is a pure function of its arguments and of `self`, which holds the trust anchors, the time
//! and what the replay filter has seen.

use crate::alert::{Alert, Refusal, internal_error};
use crate::base::bytes::Bytes;
use crate::base::list::{List, all};
use crate::message::{CertificateEntry, Message};
use crate::profile::{Hash, HpkeSuite, Kem, Profile};

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct KeyPair<B> {
    pub private_key: B,
    pub public_key: B,
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Encapsulation<B> {
    pub ciphertext: B,
    pub secret: B,
}

/// A long-term public key.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct PublicKey<B> {
    pub kem: Kem,
    pub key: B,
}

/// A long-term key with its certificate chain, leaf first. A server's key without a chain serves
/// only the clients that have stored it.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Identity<B> {
    pub chain: List<CertificateEntry<B>>,
    pub public_key: PublicKey<B>,
    pub private_key: B,
}

#[cfg_attr(not(hax), derive(Clone, Copy, Debug, PartialEq, Eq))]
pub enum KemError {
    /// The key or the ciphertext fails its checks.
    Invalid,
    /// The fault is ours, such as a lack of randomness.
    Internal,
}

/// Whose chain is being validated.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub enum Peer<B> {
    /// A server, which must have this name.
    Server(B),
    Client,
}

pub trait Crypto<B> {
    fn literal(&self, bytes: &Bytes) -> B;
    /// Inverts `literal` on a message, for the record layer.
    fn bytes_of(&self, message: &B) -> Bytes;
    /// In constant time, if either is a secret.
    fn equal(&self, left: &B, right: &B) -> bool;
    fn has_hash_length(&self, hash: &Hash, value: &B) -> bool;

    /// On real bytes, [`crate::codec::messages::encode`].
    fn encode(&self, profile: &Profile, message: &Message<B>) -> Option<B>;
    /// On real bytes, [`crate::codec::messages::decode`].
    fn decode(&self, profile: &Profile, message: &B) -> Option<Message<B>>;

    /// A running hash that has absorbed nothing.
    fn start_hash(&self, hash: &Hash) -> B;
    fn absorb(&self, running: B, bytes: &B) -> B;
    /// The hash of all that was absorbed, one part after another.
    fn digest(&self, running: &B) -> B;

    fn hmac(&self, hash: &Hash, key: &B, data: &B) -> B;
    /// HKDF-Extract.
    fn extract(&self, hash: &Hash, salt: &B, input: &B) -> B;
    /// On real bytes, [`crate::kdf::expand_label`].
    fn expand_label(&self, hash: &Hash, secret: &B, label: &Bytes, context: &B, length: u16) -> B;
    /// On real bytes, [`crate::kdf::hpke_export`].
    fn hpke_export(&self, suite: &HpkeSuite, kem: &Kem, secret: &B, context: &Bytes) -> B;

    fn generate_share(&self, group: u16, seed: &B) -> Option<KeyPair<B>>;
    fn encapsulate_share(
        &self,
        group: u16,
        share: &B,
        coins: &B,
    ) -> Result<Encapsulation<B>, KemError>;
    fn decapsulate_share(&self, group: u16, private_key: &B, ciphertext: &B)
    -> Result<B, KemError>;

    fn encapsulate(&self, key: &PublicKey<B>, coins: &B) -> Result<Encapsulation<B>, KemError>;
    fn decapsulate(&self, kem: &Kem, private_key: &B, ciphertext: &B) -> Result<B, KemError>;
    /// P2: the SHA-256 of the key's SubjectPublicKeyInfo.
    fn fingerprint(&self, key: &PublicKey<B>) -> B;

    /// Path validation. Returns the leaf's key.
    fn validate_chain(
        &self,
        peer: &Peer<B>,
        chain: &List<CertificateEntry<B>>,
    ) -> Result<PublicKey<B>, Alert>;
    /// Whether one's own identity is valid for a host name.
    fn covers_name(&self, identity: &Identity<B>, name: &B) -> bool;
    /// Whether it has that very name, and not only a wildcard for it.
    fn has_exact_name(&self, identity: &Identity<B>, name: &B) -> bool;
    /// Whether each signature in its chain is of one of `schemes`. A root's own does not count.
    fn is_signed_with(&self, identity: &Identity<B>, schemes: &List<u16>) -> bool;

    /// Whether the replay filter is certain that this ClientHello is new. A connection asks at most
    /// once, and only when it would otherwise take 0-RTT data.
    fn is_first_use(&self, hello: &B) -> bool;
}

pub fn empty<B, C: Crypto<B>>(c: &C) -> B {
    c.literal(&Bytes::empty())
}

pub fn is_empty<B, C: Crypto<B>>(c: &C, value: &B) -> bool {
    c.equal(value, &empty(c))
}

pub fn is_member<B, C: Crypto<B>>(c: &C, value: &B, values: &List<B>) -> bool {
    !all(values, |other| !c.equal(value, other))
}

/// The first byte of a message. It only chooses how one that cannot be taken is refused.
pub fn message_type<B, C: Crypto<B>>(c: &C, message: &B) -> u8 {
    match c.bytes_of(message).take_u8() {
        Some((first, _rest)) => first,
        None => 0,
    }
}

/// The outcome of a KEM operation, with the refusal for an invalid key or ciphertext.
pub fn valid<T>(outcome: Result<T, KemError>, refusal: Refusal) -> Result<T, Refusal> {
    match outcome {
        Ok(value) => Ok(value),
        Err(KemError::Invalid) => Err(refusal),
        Err(KemError::Internal) => Err(internal_error("a KEM failed")),
    }
}
