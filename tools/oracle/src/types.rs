//! The specification's types, on real bytes.

use kemtls_spec as spec;
use kemtls_spec::base::bytes::Bytes;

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
