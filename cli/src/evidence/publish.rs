//! The report.

use std::path::PathBuf;

use kemtls_evidence as evidence;
use serde_json::json;

use super::{Common, conclude};
use crate::outcome::{Outcome, print, print_json};

#[derive(clap::Args)]
pub struct Report {
    /// Where the site goes; only the files of an earlier report are replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    common: Common,
}

pub fn report(Report { folder, common }: &Report) -> Outcome {
    let home = common.home()?;
    let problems = evidence::report::write_site(&home.project, home.revision(), folder)?;
    let index = folder.join("index.html");
    if common.json {
        print_json(&json!({ "index": index.to_string_lossy(), "problems": problems }))?;
    } else {
        print(format_args!("The report is at {}\n", index.display()))?;
    }
    conclude(&problems)
}
