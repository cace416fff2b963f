//! `kemtls keygen`.

use std::path::PathBuf;

use kemtls_issuer::{KeyAlgorithm, KeyPair, files};

use crate::outcome::{self, Failure, Outcome};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, short, value_name = "NAME", default_value = "ML-KEM-768", help = algorithm_help())]
    algorithm: String,
    /// Where to write the private key, with mode 0600. It must not exist
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// Also write the public key, for `cert --public-key` or `client --stored-key`
    #[arg(long, value_name = "FILE")]
    public_out: Option<PathBuf>,
    /// Print what was written as JSON
    #[arg(long)]
    json: bool,
}

fn algorithm_help() -> String {
    let names = |of_kems| {
        let chosen = KeyAlgorithm::all()
            .filter(|algorithm| matches!(algorithm, KeyAlgorithm::Kem(_)) == of_kems);
        chosen
            .map(KeyAlgorithm::name)
            .collect::<Vec<_>>()
            .join(", ")
    };
    format!(
        "For a server or client: {}. For a CA: {}",
        names(true),
        names(false)
    )
}

pub fn run(arguments: Arguments) -> Outcome {
    let key = KeyPair::generate(super::algorithm(&arguments.algorithm)?).map_err(Failure::check)?;
    files::write_private_key(&arguments.out, &key).map_err(Failure::input)?;
    if let Some(path) = &arguments.public_out {
        files::write_public_key(path, &key).map_err(|error| {
            // The key is ours and unused, and would block a second attempt.
            let _ = std::fs::remove_file(&arguments.out);
            Failure::input(error)
        })?;
    }
    if arguments.json {
        return outcome::print_json(&serde_json::json!({
            "algorithm": key.algorithm().name(),
            "private_key": arguments.out.to_string_lossy(),
            "public_key": arguments.public_out.as_ref().map(|path| path.to_string_lossy()),
        }));
    }
    Ok(())
}
