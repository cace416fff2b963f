//! Sans-IO KEMTLS protocol core for `no_std` with `alloc`.

#![no_std]
#![warn(missing_docs)]

extern crate alloc;

mod codepoints;
mod error;
pub mod provider;
pub mod verify;

pub use codepoints::{Alert, AuthScheme, CipherSuite, NamedGroup};
pub use error::Error;
pub use rustls_pki_types as pki_types;
