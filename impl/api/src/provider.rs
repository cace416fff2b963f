//! What the core needs from its platform: KEMs, AEADs and randomness.
//!
//! Nothing here draws randomness by itself. The core takes every random byte from [`Random`] and
//! passes it on. A handshake is a function of those bytes, unless a [`Kem`] draws its own.

use alloc::{boxed::Box, sync::Arc, vec, vec::Vec};
use core::fmt;

use zeroize::Zeroizing;

use crate::{AuthScheme, CipherSuite, Error, NamedGroup};

/// The algorithms of one endpoint, each list in order of preference.
#[derive(Clone)]
#[non_exhaustive]
pub struct CryptoProvider {
    /// Cipher suites. A client protects early records with the first.
    pub suites: Vec<Suite>,
    /// Key-exchange groups. A client sends a key share for the first only.
    pub groups: Vec<Group>,
    /// The KEMs that a peer may authenticate with.
    pub auth_kems: Vec<AuthKem>,
    /// The source of every random byte that the KEMs do not draw for themselves.
    pub random: Arc<dyn Random>,
}

impl CryptoProvider {
    /// Collects the algorithms, each list in order of preference.
    pub fn new(
        suites: Vec<Suite>,
        groups: Vec<Group>,
        auth_kems: Vec<AuthKem>,
        random: Arc<dyn Random>,
    ) -> Self {
        Self {
            suites,
            groups,
            auth_kems,
            random,
        }
    }

    /// The enabled suite with this name.
    pub fn suite(&self, name: CipherSuite) -> Option<Suite> {
        self.suites.iter().copied().find(|suite| suite.name == name)
    }

    /// The enabled group with this name.
    pub fn group(&self, name: NamedGroup) -> Option<Group> {
        self.groups.iter().copied().find(|group| group.name == name)
    }

    /// The enabled KEM with this value.
    pub fn auth_kem(&self, scheme: AuthScheme) -> Option<AuthKem> {
        self.auth_kems
            .iter()
            .copied()
            .find(|kem| kem.scheme == scheme)
    }

    /// Draws a hello's random, a session id or a cookie.
    pub fn public_random(&self, purpose: Purpose) -> Result<[u8; 32], Error> {
        let mut bytes = [0; 32];
        self.random.fill(purpose, &mut bytes).map(|()| bytes)
    }

    /// Draws a seed or coins.
    pub fn secret_random(&self, purpose: Purpose, len: usize) -> Result<Zeroizing<Vec<u8>>, Error> {
        let mut bytes = Zeroizing::new(vec![0; len]);
        self.random.fill(purpose, &mut bytes).map(|()| bytes)
    }
}

impl fmt::Debug for CryptoProvider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CryptoProvider")
            .field("suites", &self.suites)
            .field("groups", &self.groups)
            .field("auth_kems", &self.auth_kems)
            .finish_non_exhaustive()
    }
}

/// A key-exchange group: a KEM whose public key and ciphertext are the two key shares.
#[derive(Clone, Copy)]
pub struct Group {
    pub(crate) name: NamedGroup,
    pub(crate) kem: &'static dyn Kem,
}

impl Group {
    /// The KEM's shared secret is used as it is, as SSe.
    pub const fn new(name: NamedGroup, kem: &'static dyn Kem) -> Self {
        Self { name, kem }
    }

    /// Its value in `supported_groups`.
    pub fn name(&self) -> NamedGroup {
        self.name
    }

    /// The KEM behind it.
    pub fn kem(&self) -> &'static dyn Kem {
        self.kem
    }
}

impl fmt::Debug for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

/// An authentication KEM.
#[derive(Clone, Copy)]
pub struct AuthKem {
    pub(crate) scheme: AuthScheme,
    pub(crate) hpke_id: u16,
    pub(crate) kem: &'static dyn Kem,
}

impl AuthKem {
    /// `kem` is the HPKE KEM with the identifier `hpke_id`: its shared secret is what `Encap`
    /// returns in RFC 9180. The core does the HPKE key schedule and export.
    pub const fn new(scheme: AuthScheme, hpke_id: u16, kem: &'static dyn Kem) -> Self {
        Self {
            scheme,
            hpke_id,
            kem,
        }
    }

    /// Its value in `signature_algorithms`.
    pub fn scheme(&self) -> AuthScheme {
        self.scheme
    }

    /// Its HPKE KEM identifier.
    pub fn hpke_id(&self) -> u16 {
        self.hpke_id
    }

    /// The KEM behind it.
    pub fn kem(&self) -> &'static dyn Kem {
        self.kem
    }
}

impl fmt::Debug for AuthKem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.scheme.fmt(f)
    }
}

/// A cipher suite. The core does the hashing; the provider brings the AEAD.
#[derive(Clone, Copy)]
pub struct Suite {
    pub(crate) name: CipherSuite,
    pub(crate) aead: &'static dyn Aead,
}

impl Suite {
    /// `TLS_AES_128_GCM_SHA256`, with 16-byte keys.
    pub const fn aes_128_gcm_sha256(aead: &'static dyn Aead) -> Self {
        Self {
            name: CipherSuite::AES_128_GCM_SHA256,
            aead,
        }
    }

    /// `TLS_AES_256_GCM_SHA384`, with 32-byte keys.
    pub const fn aes_256_gcm_sha384(aead: &'static dyn Aead) -> Self {
        Self {
            name: CipherSuite::AES_256_GCM_SHA384,
            aead,
        }
    }

    /// `TLS_CHACHA20_POLY1305_SHA256`, with 32-byte keys.
    pub const fn chacha20_poly1305_sha256(aead: &'static dyn Aead) -> Self {
        Self {
            name: CipherSuite::CHACHA20_POLY1305_SHA256,
            aead,
        }
    }

    /// Its value in the hellos.
    pub fn name(&self) -> CipherSuite {
        self.name
    }

    /// Its AEAD.
    pub fn aead(&self) -> &'static dyn Aead {
        self.aead
    }
}

impl fmt::Debug for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

/// The sizes of a KEM's byte strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KemSizes {
    /// An encoded public key.
    pub public_key: usize,
    /// A ciphertext.
    pub ciphertext: usize,
    /// The randomness that [`Kem::generate`] takes.
    pub seed: usize,
    /// The randomness that [`Kem::encapsulate`] takes.
    pub coins: usize,
}

/// A key-encapsulation mechanism. One that draws its own randomness asks for 0 bytes of it.
pub trait Kem: Send + Sync {
    /// The sizes of its byte strings.
    fn sizes(&self) -> KemSizes;

    /// Derives a key pair from `seed`.
    fn generate(&self, seed: &[u8]) -> Result<Box<dyn DecapsulationKey>, Error>;

    /// Encapsulates to `public_key`, filling `ciphertext`.
    ///
    /// The key comes from the peer: one that fails its checks is [`Error::InvalidPublicKey`].
    fn encapsulate(
        &self,
        public_key: &[u8],
        coins: &[u8],
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error>;
}

/// An ephemeral or long-term private key. It zeroizes itself when dropped.
pub trait DecapsulationKey: Send + Sync {
    /// The encoded public key.
    fn public_key(&self) -> &[u8];

    /// Recovers the shared secret.
    ///
    /// A wrong length or an all-zero X25519 result is [`Error::InvalidCiphertext`]. Any other
    /// corrupted ciphertext gives an unrelated secret and no error.
    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error>;
}

/// A KEM's output. It is zeroized when dropped and never printed.
pub struct SharedSecret(Zeroizing<Vec<u8>>);

impl SharedSecret {
    /// Copies `bytes`.
    pub fn new(bytes: &[u8]) -> Self {
        Self::concat(bytes, &[])
    }

    /// Joins the two halves of a hybrid secret.
    pub fn concat(first: &[u8], second: &[u8]) -> Self {
        Self(Zeroizing::new([first, second].concat()))
    }

    /// The secret itself.
    pub fn secret_bytes(&self) -> &[u8] {
        &self.0
    }
}

impl From<Zeroizing<Vec<u8>>> for SharedSecret {
    fn from(bytes: Zeroizing<Vec<u8>>) -> Self {
        Self(bytes)
    }
}

impl fmt::Debug for SharedSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SharedSecret(..)")
    }
}

/// The length of an AEAD nonce.
pub const NONCE_LEN: usize = 12;
/// The length of an AEAD tag.
pub const TAG_LEN: usize = 16;

/// An AEAD algorithm.
pub trait Aead: Send + Sync {
    /// Expands a key, whose length is the cipher suite's.
    fn key(&self, key: &[u8]) -> Result<Box<dyn AeadKey>, Error>;
}

/// An expanded AEAD key. It zeroizes itself when dropped.
pub trait AeadKey: Send + Sync {
    /// Encrypts `data` in place and returns the tag.
    fn seal(
        &self,
        nonce: &[u8; NONCE_LEN],
        aad: &[u8],
        data: &mut [u8],
    ) -> Result<[u8; TAG_LEN], Error>;

    /// Decrypts in place. `data` is the ciphertext and then the tag; the plaintext replaces the
    /// ciphertext. A wrong tag is [`Error::DecryptFailed`], and may leave anything in `data`.
    fn open(&self, nonce: &[u8; NONCE_LEN], aad: &[u8], data: &mut [u8]) -> Result<(), Error>;
}

/// What random bytes are for. A connection asks for each at most once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// The `random` of a hello.
    HelloRandom,
    /// The client's `legacy_session_id`, in middlebox compatibility mode.
    SessionId,
    /// The server's cookie in HelloRetryRequest.
    Cookie,
    /// The client's key-generation seed, or the server's encapsulation coins, for SSe.
    KeyShare,
    /// The client's key-generation seed after a HelloRetryRequest.
    RetryKeyShare,
    /// The coins that encapsulate to the stored server key.
    StoredKeyEncapsulation,
    /// The coins that encapsulate to the key in the peer's Certificate.
    CertificateEncapsulation,
}

/// A cryptographically secure random generator.
pub trait Random: Send + Sync {
    /// Fills `bytes`. Only tests, which replay handshakes, have a use for `purpose`.
    fn fill(&self, purpose: Purpose, bytes: &mut [u8]) -> Result<(), Error>;
}

/// Receives traffic secrets, as for `SSLKEYLOGFILE`. Whoever holds them can read the connection.
pub trait KeyLog: Send + Sync {
    /// Takes one secret, under its key-log label.
    fn log(&self, label: &str, client_random: &[u8], secret: &[u8]);
}

/// Keeps a server from accepting the same 0-RTT data twice.
///
/// A KEMTLS-PDK hello has no timestamp, so it can be replayed for as long as the server key is in
/// use. A guard that runs out of room must refuse rather than forget.
pub trait ReplayGuard: Send + Sync {
    /// Records the SHA-256 of a ClientHello, and says whether it is certainly new. If not, the
    /// handshake goes on without 0-RTT data.
    fn is_first_use(&self, hello: &[u8; 32]) -> bool;
}
