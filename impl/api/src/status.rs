//! What a connection tells its user about itself.

use alloc::vec::Vec;
use core::fmt;

use rustls_pki_types::CertificateDer;

/// Where a handshake stands. The models and the specification use the same names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// Client: ClientHello is sent.
    WaitServerHello,
    /// Client: it has the handshake keys.
    WaitEncryptedExtensions,
    /// Client, full handshake: the server may yet ask for a certificate.
    WaitCertificateOrRequest,
    /// Server: nothing has arrived.
    WaitClientHello,
    /// Server: HelloRetryRequest is sent.
    WaitSecondClientHello,
    /// Server, PDK: the answer depends on the client's early Certificate.
    WaitEarlyCertificate,
    /// Server, PDK: 0-RTT data is arriving.
    WaitEndOfEarlyData,
    /// The peer's Certificate is due.
    WaitCertificate,
    /// The encapsulation to our long-term key is due.
    WaitKemEncapsulation,
    /// The peer's Finished is due.
    WaitFinished,
    /// The handshake is complete.
    Connected,
    /// The connection has failed, for good.
    Failed,
}

/// Which of the four handshakes ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// The full handshake with an anonymous client.
    Kemtls,
    /// The full handshake with client authentication.
    KemtlsMutual,
    /// The client held the server's key, and is anonymous.
    Pdk,
    /// The client held the server's key, and authenticated in its first flight.
    PdkMutual,
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Kemtls => "kemtls",
            Self::KemtlsMutual => "kemtls-mutual",
            Self::Pdk => "pdk",
            Self::PdkMutual => "pdk-mutual",
        })
    }
}

/// How far the peer is authenticated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer<'a> {
    /// Nothing is known: it is too early, the client is anonymous, or the handshake failed.
    Unauthenticated,
    /// Only the holder of this key can read what we send, but nobody has yet shown that they hold
    /// it. What we send now is lost to an active attacker who steals that key later, and the
    /// choice of algorithms is not yet confirmed.
    Implicit(Credential<'a>),
    /// The holder of this key took part in this handshake and agrees on all of it.
    Explicit(Credential<'a>),
}

/// What names the peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Credential<'a> {
    /// A validated chain, leaf first.
    Chain(&'a [CertificateDer<'static>]),
    /// The client's [`StoredKey`](crate::StoredKey).
    StoredKey,
}

/// What became of 0-RTT data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EarlyDataStatus {
    /// The client offered none.
    NotOffered,
    /// The server has not yet decided.
    Offered,
    /// The server took it.
    Accepted,
    /// The server declined it on this connection. It may have arrived all the same, on a copy of
    /// the first flight that an attacker delivered earlier: send again only what is harmless twice.
    Rejected,
}

/// 0-RTT data. It is not forward-secret, it says nothing of who sent it, and an attacker can
/// deliver it again to any server with the same key and another
/// [`ReplayGuard`](crate::provider::ReplayGuard).
#[derive(Debug, PartialEq, Eq)]
pub struct Replayable(Vec<u8>);

impl Replayable {
    /// `None` for no data.
    #[doc(hidden)]
    pub fn of(data: Vec<u8>) -> Option<Self> {
        (!data.is_empty()).then_some(Self(data))
    }

    /// The data, for a caller to whom receiving it twice does no harm.
    pub fn accept_replay_risk(self) -> Vec<u8> {
        self.0
    }
}
