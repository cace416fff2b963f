//! `kemtls cert crl`.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use kemtls_issuer::files;

use super::{read_authority, read_certificates};
use crate::outcome::{self, Failure, Outcome};

#[derive(clap::Args)]
pub struct Arguments {
    /// A chain whose first certificate is revoked. Repeat it for all that ever were
    #[arg(long, value_name = "FILE")]
    revoke: Vec<PathBuf>,
    /// The certificate of the CA that issued them
    #[arg(long, value_name = "FILE")]
    issuer_cert: PathBuf,
    /// That CA's private key
    #[arg(long, value_name = "FILE")]
    issuer_key: PathBuf,
    /// Days until peers need a newer list
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=365_000))]
    days: u32,
    /// Where to write the list. It must not exist
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// Print what was written as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let issuer = read_authority(&arguments.issuer_cert, &arguments.issuer_key)?;
    let leaves = arguments
        .revoke
        .iter()
        .map(|path| Ok(read_certificates(path)?.swap_remove(0)));
    let revoked = leaves.collect::<Result<Vec<_>, Failure>>()?;
    let next_update = SystemTime::now() + Duration::from_secs(24 * 60 * 60) * arguments.days;
    let list = issuer
        .revocation_list(&revoked, next_update)
        .map_err(Failure::input)?;
    files::write_revocation_list(&arguments.out, &list).map_err(Failure::input)?;
    if arguments.json {
        let path = arguments.out.to_string_lossy();
        return outcome::print_json(&serde_json::json!({ "crl": path, "revoked": revoked.len() }));
    }
    Ok(())
}
