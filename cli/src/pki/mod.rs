//! `kemtls keygen` and `kemtls cert`.

mod cert;
mod crl;
mod keygen;

use kemtls_issuer::KeyAlgorithm;

use crate::outcome::{Failure, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a private key for a server, a client or a CA
    Keygen(keygen::Arguments),
    /// Make a certificate for a CA, a server or a client
    #[command(subcommand)]
    Cert(cert::Kind),
}

pub fn run(command: Command) -> Outcome {
    match command {
        Command::Keygen(arguments) => keygen::run(arguments),
        Command::Cert(kind) => cert::run(kind),
    }
}

pub fn algorithm(name: &str) -> Result<KeyAlgorithm, Failure> {
    name.parse()
        .map_err(|error| Failure::input(format!("{name:?}: {error}")))
}
