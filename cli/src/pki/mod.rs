//! `kemtls keygen` and `kemtls cert`.

mod cert;
mod crl;
mod keygen;

use std::path::Path;

use kemtls::pki_types::CertificateDer;
use kemtls::x509::PemOrDer;
use kemtls_issuer::{Authority, KeyAlgorithm, KeyPair};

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

fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, Failure> {
    PemOrDer::read(path)
        .and_then(|file| file.certificates())
        .map_err(Failure::input)
}

fn read_authority(chain: &Path, key: &Path) -> Result<Authority, Failure> {
    let certificates = read_certificates(chain)?;
    Authority::new(read_key(key)?, certificates).map_err(|error| {
        Failure::input(format!(
            "{} and {}: {error}",
            chain.display(),
            key.display()
        ))
    })
}

fn read_key(path: &Path) -> Result<KeyPair, Failure> {
    KeyPair::from_file(&PemOrDer::read(path).map_err(Failure::input)?).map_err(Failure::input)
}
