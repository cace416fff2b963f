//! `kemtls cert`.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use kemtls::pki_types::CertificateDer;
use kemtls::x509::PemOrDer;
use kemtls_issuer::{Authority, Request, Role, files};

use super::{read_authority, read_key};
use crate::outcome::{self, Failure, Outcome};

#[derive(clap::Subcommand)]
pub enum Kind {
    /// A root CA, or with --issuer-cert an intermediate
    Ca {
        /// How many more CAs may stand below this one [default: any number]
        #[arg(long, value_name = "N")]
        path_length: Option<u8>,
        #[command(flatten)]
        shared: Shared,
    },
    /// A server's chain
    Server {
        /// Let the key authenticate a client too
        #[arg(long)]
        also_client: bool,
        #[command(flatten)]
        shared: Shared,
    },
    /// A client's chain
    Client {
        #[command(flatten)]
        shared: Shared,
    },
    /// A CA's revocation list, for --crl
    Crl(super::crl::Arguments),
}

#[derive(clap::Args)]
pub struct Shared {
    /// The private key to certify
    #[arg(long, value_name = "FILE", required_unless_present = "public_key")]
    key: Option<PathBuf>,
    /// Or only its public key, or an earlier certificate for it
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "key",
        requires = "issuer_cert"
    )]
    public_key: Option<PathBuf>,
    /// For a server, its DNS names and IP addresses. Otherwise the one common name
    #[arg(long, value_name = "NAME", required = true)]
    name: Vec<String>,
    /// The certificate or chain of the CA that signs
    #[arg(long, value_name = "FILE", requires = "issuer_key")]
    issuer_cert: Option<PathBuf>,
    /// That CA's private key
    #[arg(long, value_name = "FILE", requires = "issuer_cert")]
    issuer_key: Option<PathBuf>,
    /// Days of validity [default: 3650 for a CA, otherwise 365]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=365_000))]
    days: Option<u32>,
    /// Where to write the certificate, followed by any intermediates. It must not exist
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// Print what was written as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(kind: Kind) -> Outcome {
    let (mut request, shared) = match kind {
        Kind::Crl(arguments) => return super::crl::run(&arguments),
        Kind::Ca {
            path_length,
            shared,
        } => (
            Request::new(Role::Authority { path_length }, shared.common_name()?),
            shared,
        ),
        Kind::Client { shared } => (Request::client(shared.common_name()?), shared),
        Kind::Server {
            also_client,
            shared,
        } => {
            let mut request = Request::server(
                shared
                    .name
                    .iter()
                    .flat_map(|list| list.split(','))
                    .map(str::trim),
            );
            if also_client {
                request.role = Role::ServerAndClient;
            }
            (request, shared)
        }
    };
    if let Some(days) = shared.days {
        request.not_after = SystemTime::now() + Duration::from_secs(24 * 60 * 60) * days;
    }
    let chain = shared.issue(&request)?;
    files::write_certificates(&shared.out, &chain).map_err(Failure::input)?;
    if shared.json {
        let sizes: Vec<_> = chain.iter().map(|der| der.len()).collect();
        return outcome::print_json(&serde_json::json!({
            "chain": shared.out.to_string_lossy(),
            "common_name": request.common_name,
            "names": request.names,
            "certificate_bytes": sizes,
        }));
    }
    Ok(())
}

impl Shared {
    fn common_name(&self) -> Result<&str, Failure> {
        match &self.name[..] {
            [name] => Ok(name),
            _ => Err(Failure::input("only a server takes more than one --name")),
        }
    }

    fn issue(&self, request: &Request) -> Result<Vec<CertificateDer<'static>>, Failure> {
        let key = self.key.as_deref().map(read_key).transpose()?;
        let chain = match (self.issuer()?, key, &self.public_key) {
            (Some(issuer), Some(key), _) => issuer.certify(key.public_key_der(), request),
            (Some(issuer), None, Some(path)) => {
                let public_key = PemOrDer::read(path).and_then(|file| file.public_key_der());
                issuer.certify(&public_key.map_err(Failure::input)?, request)
            }
            (None, Some(key), _) if matches!(request.role, Role::Authority { .. }) => {
                Authority::self_signed(key, request).map(|root| vec![root.certificate().clone()])
            }
            _ => {
                return Err(Failure::input(
                    "only a CA can sign itself: give --issuer-cert and --issuer-key",
                ));
            }
        };
        chain
            .map_err(|error| Failure::input(format!("cannot make {}: {error}", self.out.display())))
    }

    fn issuer(&self) -> Result<Option<Authority>, Failure> {
        let (Some(chain), Some(key)) = (&self.issuer_cert, &self.issuer_key) else {
            return Ok(None);
        };
        read_authority(chain, key).map(Some)
    }
}
