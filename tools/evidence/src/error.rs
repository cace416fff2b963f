use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::Prover;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or an argument is wrong. The text names it and the cause.
    #[error("{0}")]
    Input(String),
    #[error("{} is not on PATH; install it with: {}", .0.program(), .0.official_install())]
    MissingProver(Prover),
    #[error("cargo-hax is not on PATH; extraction/README.md says how to install it")]
    MissingHax,
    /// The prover is installed, but does not run.
    #[error("{} cannot start: {cause}", program.display())]
    CannotStart { program: PathBuf, cause: String },
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::Input(format!("{}: {cause}", path.display()))
    }

    pub(crate) fn scratch(cause: std::io::Error) -> Self {
        Self::Input(format!("cannot write temporary files: {cause}"))
    }
}
