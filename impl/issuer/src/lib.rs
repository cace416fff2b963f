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
pub mod files;
mod flaws;
mod key_pair;
mod request;
mod revocation;
mod signer;
mod test_pki;

use std::fmt;

pub use algorithm::{KeyAlgorithm, SignatureAlgorithm};
pub use authority::Authority;
pub use flaws::{Flaw, Reissuer};
pub use key_pair::KeyPair;
pub use request::{Request, Role};
pub use test_pki::{Leaf, TestPki, TestPkiOptions};

/// Why a key or certificate could not be made, read or written. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    fn new(reason: impl fmt::Display) -> Self {
        Self(reason.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<kemtls::x509::LoadError> for Error {
    fn from(error: kemtls::x509::LoadError) -> Self {
        Self::new(error)
    }
}
