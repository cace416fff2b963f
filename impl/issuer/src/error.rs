//! The one error of this crate.

use std::fmt;

/// Why a key or certificate could not be made, read or written. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub(crate) fn new(reason: impl fmt::Display) -> Self {
        Self(reason.to_string())
    }
}

impl From<kemtls::x509::LoadError> for Error {
    fn from(error: kemtls::x509::LoadError) -> Self {
        Self::new(error)
    }
}
