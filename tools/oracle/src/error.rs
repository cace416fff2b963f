//! The one error of this crate.

use std::fmt::Display;
use std::path::Path;

/// A bad file or configuration, in one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    /// An error with this text.
    pub fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }

    /// An error that names a file.
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self(format!("{}: {cause}", path.display()))
    }
}
