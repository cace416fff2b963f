/// Why a test could not be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, a command or a request is not usable.
    #[error("{0}")]
    Input(String),
    /// The adapter's program does not exist.
    #[error("{0}")]
    MissingAdapter(String),
}

impl From<kemtls_oracle::Error> for Error {
    fn from(error: kemtls_oracle::Error) -> Self {
        Self::Input(error.to_string())
    }
}
