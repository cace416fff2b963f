//! What an endpoint offers and accepts.

use alloc::{sync::Arc, vec::Vec};

use crate::error::require;
use crate::provider::{CryptoProvider, KeyLog, ReplayGuard};
use crate::verify::{ClientCertVerifier, NoFallback, ServerCertVerifier};
use crate::{Error, Identity, Observer, Profile, StoredKey};

const MAX_FRAGMENT: usize = 16_384;
const MAX_RECORDS_PER_KEY: u64 = 1 << 24;

/// Settings that the connections of one client share.
#[derive(Clone)]
#[non_exhaustive]
pub struct ClientConfig {
    /// The algorithms to offer.
    pub provider: CryptoProvider,
    /// Validates the server's chain in a full handshake.
    pub verifier: Arc<dyn ServerCertVerifier>,
    /// The certificate and key for client authentication.
    pub identity: Option<Arc<Identity>>,
    /// The server's key, known beforehand. It selects KEMTLS-PDK. A bare key is trusted as it is; a
    /// certificate attached to it is checked before each connection.
    pub stored_key: Option<Arc<StoredKey>>,
    /// With a stored key, send `identity` in the first flight. That Certificate can be replayed
    /// and is not forward-secret. On by default.
    pub early_auth: bool,
    /// With a stored key, the most 0-RTT data to send. The default, 0, offers none.
    pub max_early_data: usize,
    /// Application protocols, in order of preference.
    pub alpn_protocols: Vec<Vec<u8>>,
    /// Send a DNS name in `server_name`. On by default. With a stored key it is always sent, so that
    /// the key's holder can refuse a name that is not its own.
    pub send_sni: bool,
    /// Send a session id and ChangeCipherSpec (RFC 9846, appendix E.4). On by default.
    pub middlebox_compat: bool,
    /// Settings that both roles have.
    pub common: CommonConfig,
}

impl ClientConfig {
    /// An anonymous client that runs the full handshake.
    pub fn new(provider: CryptoProvider, verifier: Arc<dyn ServerCertVerifier>) -> Self {
        Self {
            provider,
            verifier,
            identity: None,
            stored_key: None,
            early_auth: true,
            max_early_data: 0,
            alpn_protocols: Vec::new(),
            send_sni: true,
            middlebox_compat: true,
            common: CommonConfig::default(),
        }
    }

    /// A client that trusts `stored_key` and no CA, so it fails if the server falls back.
    pub fn pinned(provider: CryptoProvider, stored_key: Arc<StoredKey>) -> Self {
        Self {
            stored_key: Some(stored_key),
            ..Self::new(provider, Arc::new(NoFallback))
        }
    }

    /// Says whether connections can be made with these settings.
    pub fn check(&self) -> Result<(), Error> {
        self.common.check(&self.provider, &self.alpn_protocols)?;
        require(
            !self.provider.auth_kems.is_empty(),
            "no authentication KEM is enabled",
        )?;
        let listed = |key: &StoredKey| self.provider.auth_kem(key.kem.scheme).is_some();
        require(
            self.stored_key.as_deref().is_none_or(listed),
            "the stored key's KEM is not enabled",
        )?;
        let certified = |identity: &Identity| !identity.chain().is_empty();
        require(
            self.identity.as_deref().is_none_or(certified),
            "the client's chain is empty",
        )
    }
}

/// Settings that the connections of one server share.
#[derive(Clone)]
#[non_exhaustive]
pub struct ServerConfig {
    /// The algorithms to accept. Its authentication KEMs are those that clients may use.
    pub provider: CryptoProvider,
    /// Certificates and keys. Of those whose KEM the client lists, the server prefers one that covers
    /// the requested name, then one whose signatures the client lists, then an exact name to a
    /// wildcard, and then the first.
    pub identities: Vec<Arc<Identity>>,
    /// Whether clients authenticate.
    pub client_auth: ClientAuth,
    /// Run KEMTLS-PDK with a client that holds one of our keys, unless it asks for a name that the key's
    /// identity lacks. On by default.
    pub accept_stored_key: bool,
    /// Accept 0-RTT data. Off by default.
    pub early_data: Option<EarlyDataPolicy>,
    /// Application protocols, in order of preference.
    pub alpn_protocols: Vec<Vec<u8>>,
    /// Put a cookie in HelloRetryRequest, and insist on its echo. Off by default.
    pub retry_cookie: bool,
    /// Settings that both roles have.
    pub common: CommonConfig,
}

impl ServerConfig {
    /// A server for anonymous clients, with or without a stored key.
    pub fn new(provider: CryptoProvider, identities: Vec<Arc<Identity>>) -> Self {
        Self {
            provider,
            identities,
            client_auth: ClientAuth::None,
            accept_stored_key: true,
            early_data: None,
            alpn_protocols: Vec::new(),
            retry_cookie: false,
            common: CommonConfig::default(),
        }
    }

    /// Says whether connections can be made with these settings.
    pub fn check(&self) -> Result<(), Error> {
        self.common.check(&self.provider, &self.alpn_protocols)?;
        require(!self.identities.is_empty(), "the server has no key")?;
        require(
            self.client_auth.verifier().is_none() || !self.provider.auth_kems.is_empty(),
            "no authentication KEM is enabled for clients",
        )
    }
}

/// Whether a server asks clients to authenticate.
#[derive(Clone)]
pub enum ClientAuth {
    /// Clients stay anonymous.
    None,
    /// A client may stay anonymous.
    Optional(Arc<dyn ClientCertVerifier>),
    /// Every client must authenticate.
    Required(Arc<dyn ClientCertVerifier>),
}

impl ClientAuth {
    /// What validates a client's chain, if clients are asked for one.
    pub fn verifier(&self) -> Option<&dyn ClientCertVerifier> {
        match self {
            Self::None => None,
            Self::Optional(verifier) | Self::Required(verifier) => Some(&**verifier),
        }
    }

    /// Whether an anonymous client is refused.
    pub fn is_required(&self) -> bool {
        matches!(self, Self::Required(_))
    }
}

/// The terms on which a server takes 0-RTT data.
#[derive(Clone)]
pub struct EarlyDataPolicy {
    max_bytes: usize,
    guard: Arc<dyn ReplayGuard>,
}

impl EarlyDataPolicy {
    /// A client that sends more than `max_bytes` is refused with `unexpected_message`.
    pub fn new(max_bytes: usize, guard: Arc<dyn ReplayGuard>) -> Self {
        Self { max_bytes, guard }
    }

    /// The most data to take.
    pub fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    /// The replay filter.
    pub fn guard(&self) -> &dyn ReplayGuard {
        &*self.guard
    }
}

/// Settings that both roles have.
#[derive(Clone)]
#[non_exhaustive]
pub struct CommonConfig {
    /// How the drafts' gaps are filled.
    pub profile: Profile,
    /// Bounds on what the peer may send.
    pub limits: Limits,
    /// Receives traffic secrets.
    pub key_log: Option<Arc<dyn KeyLog>>,
    /// Sees handshake messages and states.
    pub observer: Option<Arc<dyn Observer>>,
    /// Pad the plaintext of protected records to a multiple of this size. The default, 0, is none.
    pub record_padding: usize,
    /// The most content to put in one record, from 1 to the default, 16,384.
    pub max_fragment: usize,
    /// The most records of data to send under one key, from 1 to the default, 2^24. A KeyUpdate
    /// follows. 0-RTT data, whose key cannot be updated, ends there.
    pub records_per_key: u64,
    /// Sees every secret of the key schedule.
    #[cfg(feature = "inspect-secrets")]
    pub secret_observer: Option<Arc<dyn crate::SecretObserver>>,
}

impl Default for CommonConfig {
    fn default() -> Self {
        Self {
            profile: Profile::default(),
            limits: Limits::default(),
            key_log: None,
            observer: None,
            record_padding: 0,
            max_fragment: MAX_FRAGMENT,
            records_per_key: MAX_RECORDS_PER_KEY,
            #[cfg(feature = "inspect-secrets")]
            secret_observer: None,
        }
    }
}

impl CommonConfig {
    fn check(&self, provider: &CryptoProvider, protocols: &[Vec<u8>]) -> Result<(), Error> {
        require(!provider.suites.is_empty(), "no cipher suite is enabled")?;
        require(
            !provider.groups.is_empty(),
            "no key-exchange group is enabled",
        )?;
        require(
            protocols.iter().all(|name| (1..=255).contains(&name.len())),
            "an ALPN protocol name must have 1 to 255 bytes",
        )?;
        require(
            (1..=MAX_FRAGMENT).contains(&self.max_fragment),
            "max_fragment must be from 1 to 16384",
        )?;
        require(
            self.record_padding <= MAX_FRAGMENT,
            "record_padding must be at most 16384",
        )?;
        require(
            (1..=MAX_RECORDS_PER_KEY).contains(&self.records_per_key),
            "records_per_key must be from 1 to 16777216",
        )?;
        self.profile.check()
    }
}

/// Bounds on what the peer may send. The core has no clock: the caller bounds handshake time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in the body of a handshake message: 131,072.
    pub message_size: usize,
    /// Certificates in a chain: 32.
    pub chain_length: usize,
    /// Bytes of declined early records, with their headers, that a server skips: 196,608.
    pub skipped_early_data: usize,
    /// Consecutive records that carry nothing: 32.
    pub empty_records: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_size: 131_072,
            chain_length: 32,
            skipped_early_data: 196_608,
            empty_records: 32,
        }
    }
}
