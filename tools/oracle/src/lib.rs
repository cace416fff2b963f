//! The KEMTLS specification with real cryptography and a record layer: the oracle that other
//! implementations are compared with.
//!
//! It shares no protocol code and no KEM library with the `kemtls` crate. It is a test tool, so it
//! shows every secret, wipes none, and does not run in constant time.
//!
//! ```
//! use kemtls_oracle::spec::profile::Kem;
//! use kemtls_oracle::*;
//!
//! let chain = vec![Bytes::from("any certificate")];
//! let identity = keys::identity_from_seed(Kem::MlKem768, &[7; 64], chain.clone())?;
//! let key = identity.public_key.clone();
//! let pin = Pin { chain, key, names: vec!["localhost".into()], verdict: None };
//! let real = Real::new(Trust::Pinned(vec![pin]));
//!
//! let (profile, fill) = (profile::standard(), &mut |bytes: &mut [u8]| bytes.fill(1));
//! let config = client_config(&profile, "localhost");
//! let mut client = Endpoint::client(real.clone(), config, client_randomness(fill))?;
//! let config = server_config(&profile, vec![identity]);
//! let mut server = Endpoint::server(real, config, server_randomness(fill))?;
//! for _round_trip in 0..2 {
//!     server.receive(&client.take_wire());
//!     client.receive(&server.take_wire());
//! }
//! assert!(client.is_connected() && server.is_connected());
//! # Ok::<(), Error>(())
//! ```

#![warn(missing_docs)]

mod config;
mod endpoint;
mod error;
pub mod fields;
pub mod file;
pub mod kem;
pub mod keys;
pub mod names;
pub mod profile;
mod real;
pub mod record;
pub mod running;
pub mod symmetric;
mod trust;

pub use config::{
    MAX_CHAIN_LENGTH, client_config, client_randomness, server_config, server_randomness,
};
pub use endpoint::{
    Endpoint, Event, Failure, MAX_EMPTY_RECORDS, MAX_MESSAGE, MAX_SKIPPED, Outgoing,
};
pub use error::Error;
pub use kemtls_spec as spec;
pub use kemtls_spec::alert::Alert;
pub use kemtls_spec::base::bytes::Bytes;
pub use kemtls_spec::base::list::List;
pub use kemtls_spec::output::{Epoch, SecretName};
pub use kemtls_spec::profile::Profile;
pub use real::{Hooks, Operation, Real};
pub use trust::{Pin, Trust};

/// A client's configuration. [`client_config`] gives the defaults.
pub type ClientConfig = spec::client::Config<Bytes>;
/// A server's configuration. [`server_config`] gives the defaults.
pub type ServerConfig = spec::server::Config<Bytes>;
/// All that a client draws at random.
pub type ClientRandomness = spec::client::Randomness<Bytes>;
/// All that a server draws at random.
pub type ServerRandomness = spec::server::Randomness<Bytes>;
/// A long-term key with its chain.
pub type Identity = spec::crypto::Identity<Bytes>;
/// A long-term public key.
pub type PublicKey = spec::crypto::PublicKey<Bytes>;
/// A traffic secret, with its epoch and suite.
pub type TrafficKey = spec::output::TrafficKey<Bytes>;
