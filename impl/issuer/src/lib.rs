//! Keys and X.509 certificates for KEMTLS.
//!
//! A KEM key cannot sign a certificate request, so a CA here certifies a public key that it is
//! handed. Whoever runs it must know by other means who holds the private key.
//!
//! ```
//! use kemtls::KemAlgorithm;
//! use kemtls_issuer::{Authority, KeyPair, Request, SignatureAlgorithm};
//!
//! let ca_key = KeyPair::generate(SignatureAlgorithm::MlDsa65)?;
//! let ca = Authority::self_signed(ca_key, &Request::authority("Example root"))?;
//!
//! let key = KeyPair::generate(KemAlgorithm::MlKem768)?;
//! let chain = ca.certify(key.public_key_der(), &Request::server(["example.com"]))?;
//! assert_eq!(chain.len(), 1);
//! # Ok::<(), kemtls_issuer::Error>(())
//! ```
//!
//! [`TestPki`] makes a CA, a server and a client in one call.

#![warn(missing_docs)]

mod acceptance;
mod algorithm;
mod authority;
mod error;
pub mod files;
mod flaws;
mod key_pair;
mod private_key;
mod request;
mod revocation;
mod signer;
mod test_pki;

pub use algorithm::{KeyAlgorithm, SignatureAlgorithm};
pub use authority::Authority;
pub use error::Error;
pub use flaws::{Flaw, Reissuer};
pub use key_pair::KeyPair;
pub use request::{Request, Role};
pub use test_pki::{Leaf, TestPki, TestPkiOptions};
