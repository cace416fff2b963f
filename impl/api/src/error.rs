//! Why a connection or a configuration failed.

use alloc::string::String;

use crate::Alert;

/// Why a connection or a configuration failed. It displays as one line and holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The peer sent a fatal alert.
    #[error("the peer sent the alert {0}")]
    AlertReceived(Alert),
    /// The peer broke the protocol, passed a limit or has no parameters in common with us.
    #[error("{reason} ({alert})")]
    Protocol {
        /// The alert that we answer with.
        alert: Alert,
        /// What the peer did.
        reason: &'static str,
    },
    /// The peer seems to be an ordinary TLS peer.
    #[error("the peer does not speak KEMTLS: {reason}")]
    PeerNotKemtls {
        /// The alert that we answer with, unless the peer sent its own first.
        alert: Option<Alert>,
        /// What gave it away.
        reason: &'static str,
    },
    /// The peer's certificate chain was refused.
    #[error("invalid peer certificate: {reason} ({alert})")]
    InvalidCertificate {
        /// The alert that we answer with.
        alert: Alert,
        /// What is wrong with the chain.
        reason: String,
    },
    /// A KEM public key has the wrong length or fails its checks (FIPS 203, section 7.2).
    #[error("invalid KEM public key")]
    InvalidPublicKey,
    /// A KEM ciphertext has the wrong length, or gives an all-zero X25519 secret.
    #[error("invalid KEM ciphertext")]
    InvalidCiphertext,
    /// A record did not decrypt.
    #[error("a record did not decrypt (bad_record_mac)")]
    DecryptFailed,
    /// The transport ended before the peer's `close_notify`, so data may be missing.
    #[error("the connection ended without close_notify, so it may be truncated")]
    Truncated,
    /// Something of ours does not fit the TLS field that must carry it.
    #[error("{what} has {size} bytes, and the limit is {limit}")]
    TooLarge {
        /// What does not fit.
        what: &'static str,
        /// Its size in bytes.
        size: usize,
        /// The most that fits.
        limit: usize,
    },
    /// The call needs a completed handshake.
    #[error("the handshake is not complete")]
    HandshakeIncomplete,
    /// We have sent `close_notify`, so nothing more can be sent.
    #[error("the connection is closed for sending")]
    Closed,
    /// The configuration cannot work.
    #[error("{0}")]
    Config(String),
    /// The cryptography provider failed for a reason of its own.
    #[error("the cryptography provider failed: {0}")]
    Provider(&'static str),
}

impl Error {
    /// [`Error::TooLarge`], unless `size` is within `limit`.
    #[doc(hidden)]
    pub fn unless_within(what: &'static str, size: usize, limit: usize) -> Result<(), Self> {
        if size <= limit {
            Ok(())
        } else {
            Err(Self::TooLarge { what, size, limit })
        }
    }

    /// The alert that a connection sends when it fails with this error.
    pub fn alert(&self) -> Option<Alert> {
        match self {
            Self::AlertReceived(_) | Self::Truncated | Self::Closed => None,
            Self::PeerNotKemtls { alert, .. } => *alert,
            Self::Protocol { alert, .. } | Self::InvalidCertificate { alert, .. } => Some(*alert),
            Self::InvalidPublicKey | Self::InvalidCiphertext => Some(Alert::ILLEGAL_PARAMETER),
            Self::DecryptFailed => Some(Alert::BAD_RECORD_MAC),
            Self::TooLarge { .. }
            | Self::HandshakeIncomplete
            | Self::Config(_)
            | Self::Provider(_) => Some(Alert::INTERNAL_ERROR),
        }
    }
}

pub(crate) fn require(condition: bool, problem: &str) -> Result<(), Error> {
    if condition {
        Ok(())
    } else {
        Err(Error::Config(problem.into()))
    }
}
