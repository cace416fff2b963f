//! Watching a handshake, message by message.

use core::fmt;

use crate::State;

/// Follows the progress of connections. It sees decrypted handshake messages, but no key.
pub trait Observer: Send + Sync {
    /// Called as each event happens.
    fn observe(&self, event: Event<'_>);
}

/// One step of a handshake.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// We sent a handshake message.
    Sent {
        /// The message's name in the drafts.
        name: &'static str,
        /// The key that protects it.
        stage: Stage,
        /// The message with its header.
        bytes: &'a [u8],
    },
    /// A whole handshake message arrived. It has not been checked yet.
    Received {
        /// The message's name in the drafts.
        name: &'static str,
        /// The key that protected it.
        stage: Stage,
        /// The message with its header.
        bytes: &'a [u8],
    },
    /// The connection entered a state.
    State(State),
}

/// The key that protects a record. It displays as in the drafts, such as `c ahs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// No key.
    Plaintext,
    /// `c e hs traffic`
    ClientEarlyHandshake,
    /// `c e traffic`
    ClientEarlyData,
    /// `c hs traffic`
    ClientHandshake,
    /// `s hs traffic`
    ServerHandshake,
    /// `c ahs traffic`
    ClientAuthHandshake,
    /// `s ahs traffic`
    ServerAuthHandshake,
    /// `c ap traffic`
    ClientApplication,
    /// `s ap traffic`
    ServerApplication,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Plaintext => "plaintext",
            Self::ClientEarlyHandshake => "c e hs",
            Self::ClientEarlyData => "c e",
            Self::ClientHandshake => "c hs",
            Self::ServerHandshake => "s hs",
            Self::ClientAuthHandshake => "c ahs",
            Self::ServerAuthHandshake => "s ahs",
            Self::ClientApplication => "c ap",
            Self::ServerApplication => "s ap",
        })
    }
}

/// Sees every secret of the key schedule, so that a test can compare them with another's.
#[cfg(feature = "inspect-secrets")]
pub trait SecretObserver: Send + Sync {
    /// `name` is `SSe`, `SSs`, `SSc`, `Early`, `Handshake`, `Authenticated Handshake`, `Main`,
    /// `client finished key`, `server finished key`, or the label of a derived secret.
    fn secret(&self, name: &'static str, value: &[u8]);
}
