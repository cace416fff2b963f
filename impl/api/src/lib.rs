//! What a KEMTLS connection is given and what it reports: settings, keys, providers and errors.
//!
//! Use these through `kemtls` or `kemtls-core`. They are a crate of their own, with no protocol code
//! in it, so that the independent implementation runs on the same providers.

#![no_std]
#![warn(missing_docs)]

extern crate alloc;

mod codepoints;
mod config;
mod error;
mod identity;
mod observe;
mod profile;
pub mod provider;
mod status;
pub mod verify;

pub use codepoints::{Alert, AuthScheme, CipherSuite, NamedGroup};
pub use config::{ClientAuth, ClientConfig, CommonConfig, EarlyDataPolicy, Limits, ServerConfig};
pub use error::Error;
pub use identity::{Identity, StoredKey};
#[cfg(feature = "inspect-secrets")]
pub use observe::SecretObserver;
pub use observe::{Event, Observer, Stage};
pub use profile::{HpkeExport, Profile};
pub use rustls_pki_types as pki_types;
pub use status::{Credential, EarlyDataStatus, Peer, Replayable, State, Variant};
