//! Why a connection or a configuration failed.

use alloc::string::String;
use core::fmt;

use crate::Alert;

/// Why a connection or a configuration failed. It displays as one line and holds no secret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The peer sent a fatal alert.
    AlertReceived(Alert),
    /// The peer broke the protocol, passed a limit or has no parameters in common with us.
    Protocol {
        /// The alert that we answer with.
        alert: Alert,
        /// What the peer did.
        reason: &'static str,
    },
    /// The peer seems to be an ordinary TLS peer.
    PeerNotKemtls {
        /// The alert that we answer with, unless the peer sent its own first.
        alert: Option<Alert>,
        /// What gave it away.
        reason: &'static str,
    },
    /// The peer's certificate chain was refused.
    InvalidCertificate {
        /// The alert that we answer with.
        alert: Alert,
        /// What is wrong with the chain.
        reason: String,
    },
    /// A KEM public key has the wrong length or fails its checks (FIPS 203, section 7.2).
    InvalidPublicKey,
    /// A KEM ciphertext has the wrong length, or gives an all-zero X25519 secret.
    InvalidCiphertext,
    /// A record did not decrypt.
    DecryptFailed,
    /// The transport ended before the peer's `close_notify`, so data may be missing.
    Truncated,
    /// Something of ours does not fit the TLS field that must carry it.
    TooLarge {
        /// What does not fit.
        what: &'static str,
        /// Its size in bytes.
        size: usize,
        /// The most that fits.
        limit: usize,
    },
    /// The call needs a completed handshake.
    HandshakeIncomplete,
    /// We have sent `close_notify`, so nothing more can be sent.
    Closed,
    /// The configuration cannot work.
    Config(String),
    /// The cryptography provider failed for a reason of its own.
    Provider(&'static str),
}

impl Error {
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

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AlertReceived(alert) => write!(f, "the peer sent the alert {alert}"),
            Self::Protocol { alert, reason } => write!(f, "{reason} ({alert})"),
            Self::PeerNotKemtls { reason, .. } => {
                write!(f, "the peer does not speak KEMTLS: {reason}")
            }
            Self::InvalidCertificate { alert, reason } => {
                write!(f, "invalid peer certificate: {reason} ({alert})")
            }
            Self::InvalidPublicKey => f.write_str("invalid KEM public key"),
            Self::InvalidCiphertext => f.write_str("invalid KEM ciphertext"),
            Self::DecryptFailed => f.write_str("a record did not decrypt (bad_record_mac)"),
            Self::Truncated => {
                f.write_str("the connection ended without close_notify, so it may be truncated")
            }
            Self::TooLarge { what, size, limit } => {
                write!(f, "{what} has {size} bytes, and the limit is {limit}")
            }
            Self::HandshakeIncomplete => f.write_str("the handshake is not complete"),
            Self::Closed => f.write_str("the connection is closed for sending"),
            Self::Config(reason) => f.write_str(reason),
            Self::Provider(reason) => write!(f, "the cryptography provider failed: {reason}"),
        }
    }
}

impl core::error::Error for Error {}

/// One check on the peer's input, with the alert for failing it.
pub(crate) fn ensure(condition: bool, alert: Alert, reason: &'static str) -> Result<(), Error> {
    if condition {
        Ok(())
    } else {
        Err(Error::Protocol { alert, reason })
    }
}

/// As [`ensure`], for something that must be there.
pub(crate) fn present<T>(value: Option<T>, alert: Alert, reason: &'static str) -> Result<T, Error> {
    value.ok_or(Error::Protocol { alert, reason })
}

pub(crate) fn within(what: &'static str, size: usize, limit: usize) -> Result<(), Error> {
    if size <= limit {
        Ok(())
    } else {
        Err(Error::TooLarge { what, size, limit })
    }
}
