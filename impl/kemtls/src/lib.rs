//! KEMTLS: post-quantum TLS 1.3 that authenticates with KEMs instead of handshake signatures.
//!
//! This crate is the sans-IO core ([`Connection`] and its configurations) with what a deployment
//! needs around it: [`crypto`] from liboqs and aws-lc-rs, [`x509`] certificates, and a
//! [`blocking`] stream. A microcontroller uses `kemtls-core` alone.
//!
//! # A client
//!
//! ```no_run
//! use std::io::{Read, Write};
//! use std::net::TcpStream;
//! use std::sync::Arc;
//!
//! use kemtls::{ClientConfig, blocking, crypto, x509};
//!
//! let verifier = Arc::new(x509::Verifier::load("ca.pem")?);
//! let config = Arc::new(ClientConfig::new(crypto::default_provider(), verifier));
//!
//! let socket = TcpStream::connect("localhost:4433")?;
//! socket.set_nodelay(true)?;
//! let mut stream = blocking::connect(config, "localhost".try_into()?, socket)?;
//! stream.write_all(b"hello")?;
//! stream.close()?;
//! let mut answer = Vec::new();
//! stream.read_to_end(&mut answer)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # A server
//!
//! ```no_run
//! use std::io::Write;
//! use std::net::TcpListener;
//! use std::sync::Arc;
//!
//! use kemtls::{ServerConfig, blocking, crypto, x509};
//!
//! let identity = Arc::new(x509::load_server_identity("server.pem", "server.key")?);
//! let config = Arc::new(ServerConfig::new(crypto::default_provider(), vec![identity]));
//!
//! let (socket, _) = TcpListener::bind("127.0.0.1:4433")?.accept()?;
//! let mut stream = blocking::accept(config, socket)?;
//! stream.write_all(b"hello")?;
//! stream.close()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Without I/O
//!
//! ```
//! use std::sync::Arc;
//!
//! use kemtls::{ClientConnection, Connection, Peer, ServerConnection};
//!
//! fn transfer(from: &mut Connection, to: &mut Connection) -> Result<(), kemtls::Error> {
//!     to.read_tls(from.pending_tls())?;
//!     from.consume_tls(from.pending_tls().len());
//!     Ok(())
//! }
//!
//! # let (client_config, server_config) = kemtls_issuer::TestPki::generate()?.configs(kemtls::Variant::Kemtls)?;
//! let mut client = ClientConnection::new(Arc::new(client_config), "localhost".try_into()?)?;
//! let mut server = ServerConnection::new(Arc::new(server_config))?;
//!
//! transfer(&mut client, &mut server)?;
//! transfer(&mut server, &mut client)?;
//! assert!(matches!(client.peer(), Peer::Implicit(_)));
//! assert!(client.writer().is_none());
//! client.implicit_writer().unwrap().write(b"request")?;
//!
//! transfer(&mut client, &mut server)?;
//! assert_eq!(server.plaintext(), b"request");
//! transfer(&mut server, &mut client)?;
//! assert!(matches!(client.peer(), Peer::Explicit(_)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! - `tokio`: the module `tokio`, with an asynchronous stream.
//! - `more-algorithms`: NTRU Prime, Classic McEliece, FrodoKEM key shares, and Falcon CAs.
//! - `seeded-encapsulation`: for tests, handshakes that repeat byte for byte.

#![warn(missing_docs)]

pub mod crypto;
mod key_log;
mod replay;
mod stream;
pub mod x509;

pub use crypto::KemAlgorithm;
pub use kemtls_core::*;
pub use key_log::KeyLogFile;
pub use replay::ReplayCache;
#[cfg(feature = "tokio")]
pub use stream::tokio;
pub use stream::{DEFAULT_HANDSHAKE_TIME_LIMIT, Explicit, Implicit, blocking};

/// Compiles the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
