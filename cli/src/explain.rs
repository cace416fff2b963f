//! `kemtls explain`.

use std::path::PathBuf;

use crate::outcome::{self, Failure, Outcome};
use crate::profile::ProfileOptions;

#[derive(clap::Args)]
pub struct Explain {
    /// A pcap or pcapng file
    capture: PathBuf,
    /// The file that SSLKEYLOGFILE named, on either side
    #[arg(long, value_name = "FILE")]
    keylog: PathBuf,
    #[command(flatten)]
    profile: ProfileOptions,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(options: Explain) -> Outcome {
    let profile = options.profile.load()?;
    let report = kemtls_tester::explain::explain(&options.capture, &options.keylog, &profile)
        .map_err(Failure::input)?;
    match options.json {
        true => outcome::print_json(&report)?,
        false => outcome::print(&report)?,
    }
    report.fault().map(Failure::check).map_or(Ok(()), Err)
}
