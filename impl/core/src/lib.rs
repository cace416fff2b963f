//! KEMTLS without I/O, for `no_std` with `alloc`.
//!
//! KEMTLS is TLS 1.3 in which a party authenticates by decapsulating a secret that was sent to the
//! KEM key in its certificate. This crate is the protocol alone. The `kemtls` crate adds liboqs,
//! X.509 and streams; on a microcontroller, implement [`provider`] and [`verify`] yourself.
//!
//! Every decision about a message or a record is made by `kemtls-spec`, the code that the Lean
//! theorems are about. This crate gives it cryptography, owns the buffers and words the errors.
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

mod connection;
mod inbox;
mod machine;
mod memo;
mod outbox;
mod platform;
mod relabel;
mod report;
mod secret;
mod setup;
mod status;
mod value;

pub use connection::{ClientConnection, Connection, EarlyDataWriter, ServerConnection, Writer};
pub use kemtls_api::*;
