//! The running hash of the handshake messages.

use super::hash::{Digest, Hash, Hasher};
use crate::CommonConfig;
use crate::messages::{Kind, MESSAGE_HASH};

pub(crate) struct Transcript(Hasher);

impl Transcript {
    pub(crate) fn new(hash: Hash) -> Self {
        Self(hash.start())
    }

    /// After a retry, a hash stands for the first ClientHello (RFC 9846, section 4.1).
    pub(crate) fn after_retry(
        config: &CommonConfig,
        hash: Hash,
        hello: &[u8],
        retry: &[u8],
    ) -> Self {
        let mut hasher = hash.start();
        hasher.update(&[MESSAGE_HASH, 0, 0, hash.len() as u8]);
        hasher.update(hash.digest(hello).as_bytes());
        if !planted!(config, RetryOutOfTranscript) {
            hasher.update(retry);
        }
        Self(hasher)
    }

    pub(crate) fn add(&mut self, config: &CommonConfig, message: &[u8]) {
        match Kind::of(message, &config.profile) {
            Kind::ClientHello if planted!(config, HelloOutOfTranscript) => {}
            Kind::Certificate if planted!(config, CertificateOutOfTranscript) => {}
            Kind::CertificateRequest if planted!(config, RequestOutOfTranscript) => {}
            Kind::KemEncapsulation if planted!(config, EncapsulationOutOfTranscript) => {}
            _ => self.0.update(message),
        }
    }

    pub(crate) fn hash(&self) -> Digest {
        self.0.current()
    }
}
