//! The KEMTLS specification with real cryptography: the oracle that implementations are compared
//! with, and the source of the test vectors.
//!
//! It shares no KEM library with any implementation, and no protocol code with
//! `kemtls-independent`. It is a test tool, so it shows every secret, wipes none, and does not run
//! in constant time.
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

pub mod certificate;
mod config;
mod endpoint;
mod error;
pub mod fields;
pub mod file;
pub mod kem;
pub mod keys;
pub mod names;
pub mod pair;
pub mod profile;
mod real;
pub mod record;
pub mod running;
pub mod symmetric;
mod trust;
mod types;
pub mod vectors;

pub use config::{
    CLIENT_RANDOMNESS, MAX_CHAIN_LENGTH, SERVER_RANDOMNESS, client_config, client_randomness,
    server_config, server_randomness,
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
pub use types::{
    ClientConfig, ClientRandomness, Identity, PublicKey, ServerConfig, ServerRandomness, TrafficKey,
};
