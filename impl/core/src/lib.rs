//! KEMTLS without I/O, for `no_std` with `alloc`.
//!
//! KEMTLS is TLS 1.3 in which a party authenticates by decapsulating a secret that was sent to the
//! KEM key in its certificate. This crate is the protocol alone. The `kemtls` crate adds liboqs,
//! X.509 and streams; on a microcontroller, implement [`provider`] and [`verify`] yourself.
//!
//! A [`ClientConnection`] or [`ServerConnection`] takes and gives bytes:
//!
//! ```
//! use kemtls_core::{Connection, Error};
//!
//! fn deliver(from: &mut Connection, to: &mut Connection) -> Result<(), Error> {
//!     let result = to.read_tls(from.pending_tls());
//!     from.consume_tls(from.pending_tls().len());
//!     result
//! }
//!
//! fn request(client: &mut Connection, server: &mut Connection) -> Result<(), Error> {
//!     while client.implicit_writer().is_none() {
//!         deliver(client, server)?;
//!         deliver(server, client)?;
//!     }
//!     // Only the holder of the certified key can read this, but it has not yet answered.
//!     client.implicit_writer().expect("the keys are there").write(b"hello")?;
//!     deliver(client, server)?;
//!     assert_eq!(server.plaintext(), b"hello");
//!     Ok(())
//! }
//! ```
//!
//! | to send | use | the peer is | replayable |
//! |---|---|---|---|
//! | after the peer's Finished | [`Connection::writer`] | [`Peer::Explicit`] | no |
//! | after our own Finished | [`Connection::implicit_writer`] | [`Peer::Implicit`] | no |
//! | with ClientHello, in PDK | [`ClientConnection::early_data`] | [`Peer::Implicit`] | [yes](Replayable) |

#![no_std]
#![warn(missing_docs)]

extern crate alloc;

#[macro_use]
mod faults;

mod client;
mod codepoints;
mod config;
mod connection;
mod error;
mod identity;
mod keys;
mod messages;
mod observe;
mod peer_chain;
mod profile;
pub mod provider;
mod receive;
mod record;
mod server;
mod session;
mod status;
pub mod verify;

pub use client::ClientConnection;
pub use codepoints::{Alert, AuthScheme, CipherSuite, NamedGroup};
pub use config::{ClientAuth, ClientConfig, CommonConfig, EarlyDataPolicy, Limits, ServerConfig};
pub use connection::{Connection, EarlyDataWriter, Writer};
pub use error::Error;
#[cfg(feature = "planted-faults")]
pub use faults::Fault;
pub use identity::{Identity, StoredKey};
#[cfg(feature = "inspect-secrets")]
pub use observe::SecretObserver;
pub use observe::{Event, Observer, Stage};
pub use profile::{HpkeExport, Profile};
pub use rustls_pki_types as pki_types;
pub use server::ServerConnection;
pub use status::{Credential, EarlyDataStatus, Peer, Replayable, State, Variant};
