//! `kemtls vectors`.

use std::path::PathBuf;

use kemtls_oracle::vectors::{self, Coverage, Set};
use serde_json::json;

use crate::outcome::{self, Failure, Outcome};
use crate::profile::ProfileOptions;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Generate test vectors from the specification, or check another implementation's
    #[command(subcommand)]
    Vectors(Action),
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Write a JSON file for each variant, branch and algorithm, and an RFC 8448-style appendix
    Generate {
        /// Where to write; it is made if need be
        directory: PathBuf,
        /// Only the four variants, with the default algorithms
        #[arg(long)]
        basic: bool,
        /// Replace files that exist with other contents
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        options: Options,
    },
    /// Recompute each file from its inputs, and name the first wrong value
    Check {
        /// A vector file, or a directory of them
        #[arg(value_name = "FILE_OR_DIR")]
        path: PathBuf,
        /// Allow values that are absent or null
        #[arg(long)]
        partial: bool,
        #[command(flatten)]
        options: Options,
    },
}

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    profile: ProfileOptions,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(Command::Vectors(action): Command) -> Outcome {
    match action {
        Action::Generate {
            directory,
            basic,
            force,
            options,
        } => generate(
            directory,
            if basic { Set::Basic } else { Set::All },
            force,
            &options,
        ),
        Action::Check {
            path,
            partial,
            options,
        } => check(
            path,
            if partial {
                Coverage::Partial
            } else {
                Coverage::Complete
            },
            &options,
        ),
    }
}

fn generate(directory: PathBuf, set: Set, force: bool, options: &Options) -> Outcome {
    let files = vectors::generate(&options.profile.load()?, set).map_err(Failure::input)?;
    vectors::write(&directory, &files, force).map_err(Failure::input)?;
    if options.json {
        let names: Vec<_> = files.iter().map(|file| &file.name).collect();
        outcome::print_json(
            &json!({"version": 1, "directory": directory.to_string_lossy(), "files": names}),
        )
    } else {
        outcome::print(format_args!(
            "wrote {} handshakes and appendix.txt to {}\n",
            files.len() - 1,
            directory.display()
        ))
    }
}

fn check(path: PathBuf, coverage: Coverage, options: &Options) -> Outcome {
    let reports =
        vectors::check(&path, &options.profile.load()?, coverage).map_err(Failure::input)?;
    if options.json {
        outcome::print_json(&json!({"version": 1, "files": reports}))?;
    } else {
        for report in &reports {
            let file = report.file.replace(char::is_control, " ");
            outcome::print(format_args!(
                "{}  {file}: {}\n",
                report.outcome, report.detail
            ))?;
            report.first_wrong.iter().try_for_each(outcome::print)?;
        }
    }
    match reports.iter().find(|report| !report.passed()) {
        Some(first) => Err(Failure::check(format!("{}: {}", first.file, first.detail))),
        None => Ok(()),
    }
}
