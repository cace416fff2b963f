//! Everything that the state machines do to a byte string.
//!
//! They never look inside a `B`, so the same code runs on real bytes and on symbolic terms. Every
//! method is a pure function of its arguments and of `self`, which holds the trust anchors and the time.

use crate::alert::Alert;
use crate::base::bytes::Bytes;
use crate::base::list::List;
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

/// Whose chain is being validated.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub enum Peer<B> {
    /// A server, which must have this name.
    Server(B),
    Client,
}

pub trait Crypto<B> {
    fn literal(&self, bytes: &Bytes) -> B;
    fn equal(&self, left: &B, right: &B) -> bool;
    fn is_member(&self, value: &B, values: &List<B>) -> bool;
    fn has_hash_length(&self, hash: &Hash, value: &B) -> bool;

    /// On real bytes, [`crate::codec::messages::encode`].
    fn encode(&self, profile: &Profile, message: &Message<B>) -> Option<B>;
    /// On real bytes, [`crate::codec::messages::decode`].
    fn decode(&self, profile: &Profile, message: &B) -> Option<Message<B>>;
    /// The first byte of a message that does not decode. It only chooses the alert.
    fn message_type(&self, message: &B) -> u8;

    /// The hash of the parts, one after another.
    fn digest(&self, hash: &Hash, parts: &List<B>) -> B;
    fn hmac(&self, hash: &Hash, key: &B, data: &B) -> B;
    /// HKDF-Extract.
    fn extract(&self, hash: &Hash, salt: &B, input: &B) -> B;
    /// On real bytes, [`crate::kdf::expand_label`].
    fn expand_label(&self, hash: &Hash, secret: &B, label: &Bytes, context: &B, length: u16) -> B;
    /// On real bytes, [`crate::kdf::hpke_export`].
    fn hpke_export(&self, suite: &HpkeSuite, kem: &Kem, secret: &B, context: &Bytes) -> B;

    fn generate_share(&self, group: u16, seed: &B) -> Option<KeyPair<B>>;
    fn encapsulate_share(&self, group: u16, share: &B, coins: &B) -> Option<Encapsulation<B>>;
    fn decapsulate_share(&self, group: u16, private_key: &B, ciphertext: &B) -> Option<B>;

    fn encapsulate(&self, key: &PublicKey<B>, coins: &B) -> Option<Encapsulation<B>>;
    fn decapsulate(&self, kem: &Kem, private_key: &B, ciphertext: &B) -> Option<B>;
    /// P2: the SHA-256 of the key's SubjectPublicKeyInfo.
    fn fingerprint(&self, key: &PublicKey<B>) -> B;

    /// Path validation. Returns the leaf's key.
    fn validate_chain(
        &self,
        peer: &Peer<B>,
        chain: &List<CertificateEntry<B>>,
    ) -> Result<PublicKey<B>, Alert>;
    /// Whether the leaf of one's own chain is valid for a host name.
    fn covers_name(&self, chain: &List<CertificateEntry<B>>, name: &B) -> bool;
    /// Whether it has that very name, and not only a wildcard for it.
    fn has_exact_name(&self, chain: &List<CertificateEntry<B>>, name: &B) -> bool;
    /// Whether each signature in one's own chain is of one of `schemes`. A root's own does not count.
    fn is_signed_with(&self, chain: &List<CertificateEntry<B>>, schemes: &List<u16>) -> bool;
}

pub fn empty<B, C: Crypto<B>>(c: &C) -> B {
    c.literal(&Bytes::empty())
}

pub fn is_empty<B, C: Crypto<B>>(c: &C, value: &B) -> bool {
    c.equal(value, &empty(c))
}
