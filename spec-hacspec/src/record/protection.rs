//! The key and sequence number of one direction.

use crate::base::copy;
use crate::crypto::Crypto;
use crate::key_schedule::updated_traffic_secret;
use crate::output::{Epoch, TrafficKey};

/// [`crate::key_schedule::traffic_keys`] gives the AEAD's key and IV.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Protection<B> {
    pub key: TrafficKey<B>,
    /// That of the next record.
    pub sequence: u64,
}

/// Twelve bytes, as two big-endian numbers.
pub struct Nonce {
    pub high: u32,
    pub low: u64,
}

/// RFC 9846, section 5.3.
pub fn nonce(iv: &Nonce, sequence: u64) -> Nonce {
    Nonce {
        high: iv.high,
        low: iv.low ^ sequence,
    }
}

pub fn start_using<B>(key: TrafficKey<B>) -> Option<Protection<B>> {
    Some(Protection { key, sequence: 0 })
}

pub fn epoch_of<B>(protection: &Option<Protection<B>>) -> Epoch {
    match protection {
        Some(protection) => copy(&protection.key.epoch),
        None => Epoch::Plaintext,
    }
}

pub fn key_of<B: Clone>(protection: &Option<Protection<B>>) -> Option<TrafficKey<B>> {
    match protection {
        Some(protection) => Some(copy(&protection.key)),
        None => None,
    }
}

pub fn is_early_data(epoch: &Epoch) -> bool {
    matches!(epoch, Epoch::EarlyData)
}

pub fn is_application(epoch: &Epoch) -> bool {
    matches!(epoch, Epoch::Application)
}

/// RFC 9846, section 7.2.
pub fn updated<B, C: Crypto<B>>(c: &C, key: &TrafficKey<B>) -> TrafficKey<B> {
    TrafficKey {
        epoch: copy(&key.epoch),
        suite: key.suite,
        secret: updated_traffic_secret(c, key.suite, &key.secret),
    }
}
