use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use crate::Prover;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A file or an argument is wrong. The text names it and the cause.
    Input(String),
    MissingProver(Prover),
    /// The prover is installed, but does not run.
    CannotStart {
        program: PathBuf,
        cause: String,
    },
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::Input(format!("{}: {cause}", path.display()))
    }

    pub(crate) fn scratch(cause: std::io::Error) -> Self {
        Self::Input(format!("cannot write temporary files: {cause}"))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(message) => f.write_str(message),
            Self::MissingProver(prover) => {
                let (program, install) = (prover.program(), prover.official_install());
                write!(f, "{program} is not on PATH; install it with: {install}")
            }
            Self::CannotStart { program, cause } => {
                write!(f, "{} cannot start: {cause}", program.display())
            }
        }
    }
}

impl std::error::Error for Error {}
