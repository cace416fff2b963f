//! Claims, proofs and mutants.

mod change;
mod chart;
mod check;
mod cite;
mod compromise;
mod git;
mod home;
mod print;
mod publish;

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use kemtls_evidence::{self as evidence, Error, Kill, Options, Project, Prover, Status, Tool};
use serde_json::json;

use self::home::Home;
use crate::outcome::{Failure, Outcome, clean_up_on_signal, print, print_json};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List claims with their recorded verdicts; a single claim is shown with its traces
    Claims {
        /// A glob over claim ids, such as 'pdk/*'
        #[arg(default_value = "*")]
        pattern: String,
        #[command(flatten)]
        drawing: chart::Drawing,
        #[command(flatten)]
        common: Common,
    },
    /// List the minimal sets of revealed keys that break each secrecy and authentication property
    Compromise(compromise::Compromise),
    /// Run the provers on claims
    Prove {
        /// A glob over claim ids, such as 'pdk/*'
        #[arg(default_value = "*")]
        pattern: String,
        #[command(flatten)]
        running: Running,
        #[command(flatten)]
        common: Common,
    },
    /// Run the provers on broken models, which must falsify claims, and print the kill matrix
    ///
    /// The mutants of the Rust specification need hax, and run only with `--prover lean`.
    Mutants {
        /// A glob over mutant names, such as 'no-*'
        #[arg(default_value = "*")]
        pattern: String,
        #[command(flatten)]
        running: Running,
        #[command(flatten)]
        common: Common,
    },
    /// Show which claims a change to the protocol fixes, breaks and leaves alone
    WhatIf(change::WhatIf),
    /// Show which claims were fixed or broken since another commit, by the records
    Compare(change::Compare),
    /// Check that the records are current, each proof has a witness and a mutant, each assumption is pinned and each rule is reached
    Audit {
        #[command(flatten)]
        common: Common,
    },
    /// Check that the lemmas in models/*/tie/ are those that the specification generates
    Tie {
        /// Generate them anew
        #[arg(long)]
        write: bool,
        #[command(flatten)]
        common: Common,
    },
    /// Check every claim that the installed tools can, run the differential test, and print one summary
    Check(check::Check),
    /// Write the built-in models, ledger, results, theorems and vectors into a new folder
    Export {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Print one JSON document
        #[arg(long)]
        json: bool,
    },
    /// Build the static site of claims, traces and notes
    Report(publish::Report),
    /// Print references to claims, pinned to the commit, or check those in a document
    Cite(cite::Cite),
}

#[derive(clap::Args)]
pub struct Common {
    /// An edited copy of models/
    #[arg(long, value_name = "DIR")]
    models: Option<PathBuf>,
    /// An edited copy of proofs-notes/claims.toml
    #[arg(long, value_name = "FILE")]
    ledger: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct Running {
    /// Run only this prover: tamarin, proverif or lean
    #[arg(long)]
    prover: Option<Prover>,
    /// Stop a prover after this long on one model
    #[arg(long, value_name = "SECONDS", default_value_t = Options::DEFAULT_SECONDS as f64, value_parser = seconds)]
    timeout: f64,
    /// Stop a prover that uses this much memory
    #[arg(long, value_name = "MIB", default_value_t = Options::DEFAULT_MEMORY_MIB)]
    memory: u64,
    /// How many provers run at once [default: the number of cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Store the results in proofs-notes/results/
    #[arg(long, conflicts_with_all = ["models", "ledger"])]
    record: bool,
    /// Run only the models whose recorded results are stale or missing
    #[arg(long)]
    stale: bool,
    /// Keep the provers' whole output below this folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let valid = |seconds: &f64| *seconds > 0.0 && Duration::try_from_secs_f64(*seconds).is_ok();
    text.parse()
        .ok()
        .filter(valid)
        .ok_or("expected a positive number of seconds")
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::MissingProver(_) | Error::MissingHax | Error::CannotStart { .. } => {
                Self::missing_tool(error)
            }
            _ => Self::input(error),
        }
    }
}

impl Common {
    fn home(&self) -> Result<Home, Failure> {
        Home::find(self.models.as_deref(), self.ledger.as_deref())
    }

    fn conclude(&self, problems: &[String], success: &str) -> Outcome {
        if self.json {
            print_json(&json!({ "problems": problems }))?;
        } else if problems.is_empty() {
            print(format_args!("{success}\n"))?;
        }
        conclude(problems)
    }

    fn print_claims(&self, claims: &[Status]) -> Outcome {
        if self.json {
            print_json(&json!({ "claims": claims }))
        } else {
            print(print::claims(claims))
        }
    }
}

impl Running {
    fn home(&self, common: &Common) -> Result<Home, Failure> {
        let home = common.home()?;
        if self.record {
            home.require_checkout("--record")?;
        }
        Ok(home)
    }

    fn options(&self) -> Options {
        let mut options = Options::default();
        options.limits.time = Duration::from_secs_f64(self.timeout);
        options.limits.memory_mib = self.memory;
        options.jobs = self.jobs.unwrap_or(options.jobs);
        options.record = self.record;
        options.only_stale = self.stale;
        options.keep = self.keep.clone();
        options
    }
}

pub fn run(command: Command) -> Outcome {
    clean_up_on_signal()?;
    match command {
        Command::Claims {
            pattern,
            drawing,
            common,
        } => {
            let Home { project, .. } = &common.home()?;
            let claims = evidence::recorded(project, &project.ledger()?.select(&pattern)?)?;
            let drawn = drawing.print(&claims, common.json);
            drawn.unwrap_or_else(|| common.print_claims(&claims))
        }
        Command::Compromise(arguments) => compromise::run(&arguments),
        Command::Prove {
            pattern,
            running,
            common,
        } => prove(&pattern, &running, &common),
        Command::Mutants {
            pattern,
            running,
            common,
        } => mutants(&pattern, &running, &common),
        Command::WhatIf(arguments) => change::what_if(&arguments),
        Command::Compare(arguments) => change::compare(&arguments),
        Command::Audit { common } => audit(&common),
        Command::Tie { write, common } => tie(write, &common),
        Command::Check(arguments) => check::run(&arguments),
        Command::Export { folder, json } => {
            home::export(&folder)?;
            if json {
                print_json(&json!({ "folder": folder.to_string_lossy() }))
            } else {
                Ok(())
            }
        }
        Command::Report(arguments) => publish::report(&arguments),
        Command::Cite(arguments) => cite::run(&arguments),
    }
}

fn prove(pattern: &str, running: &Running, common: &Common) -> Outcome {
    let home = running.home(common)?;
    let project = &home.project;
    let ledger = project.ledger()?;
    let claims = ledger.select(pattern)?;
    let mut provers = running
        .prover
        .map_or(Prover::ALL.to_vec(), |prover| vec![prover]);
    provers.retain(|&prover| claims.iter().any(|claim| claim.check(prover).is_some()));
    if let (true, Some(prover)) = (provers.is_empty(), running.prover) {
        return Err(Failure::input(format!(
            "{prover} checks no claim that matches '{pattern}'"
        )));
    }
    // The theorems are not about the models, and need a set-up that a user of the models may lack.
    if provers.len() > 1
        && provers.contains(&Prover::Lean)
        && (common.models.is_some()
            || matches!(
                Tool::find(project, Prover::Lean),
                Err(Error::MissingProver(_))
            ))
    {
        progress(
            "The Lean theorems are not checked in this run; `kemtls prove --prover lean` checks them.",
        );
        provers.retain(|&prover| prover != Prover::Lean);
    }
    let tools = find_tools(project, &provers)?;
    let proved = evidence::prove(
        project,
        &ledger,
        pattern,
        &tools,
        &running.options(),
        &progress,
    )?;
    common.print_claims(&proved.claims)?;

    let mut problems: Vec<_> = proved.claims.iter().flat_map(Status::problems).collect();
    if !running.stale && proved.claims.iter().all(|claim| claim.results.is_empty()) {
        problems.push("every matching claim is open, so nothing ran; name one to run it".into());
    }
    // A user's copy may well have lemmas of its own.
    match common.models {
        Some(_) => proved.unlisted.iter().for_each(|line| progress(line)),
        None => problems.extend(proved.unlisted),
    }
    conclude(&problems)
}

fn mutants(pattern: &str, running: &Running, common: &Common) -> Outcome {
    let home = running.home(common)?;
    let project = &home.project;
    let tools = running
        .prover
        .map_or(Prover::SYMBOLIC.to_vec(), |prover| vec![prover])
        .into_iter()
        .map(|prover| Tool::find_for_mutants(project, prover))
        .collect::<Result<Vec<_>, _>>()?;
    let kills = evidence::run_mutants(
        project,
        &project.ledger()?,
        pattern,
        &tools,
        &running.options(),
        &progress,
    )?;
    if common.json {
        print_json(&json!({ "kills": kills }))
    } else {
        print(print::kill_matrix(&kills))
    }?;
    conclude(&kills.iter().filter_map(Kill::problem).collect::<Vec<_>>())
}

fn audit(common: &Common) -> Outcome {
    let Home { project, .. } = &common.home()?;
    let ledger = project.ledger()?;
    let mut problems = evidence::audit(project, &ledger)?;
    problems.extend(evidence::tie::outdated(project.models()).map_err(Failure::check)?);
    let count = ledger.claims.len();
    common.conclude(
        &problems,
        &format!("The records of {count} claims are current and pass every check."),
    )
}

fn tie(write: bool, common: &Common) -> Outcome {
    let home = common.home()?;
    let models = home.project.models();
    if write {
        if common.models.is_none() {
            home.require_checkout("--write")?;
        }
        for (name, text) in evidence::tie::generate().map_err(Failure::check)? {
            let path = models.join(name);
            let written = fs::create_dir_all(path.parent().unwrap_or(models))
                .and_then(|()| fs::write(&path, text));
            written.map_err(|cause| Failure::input(format!("{}: {cause}", path.display())))?;
        }
    }
    let problems = evidence::tie::outdated(models).map_err(Failure::check)?;
    common.conclude(
        &problems,
        "The tie lemmas are those that the specification generates.",
    )
}

fn find_tools(project: &Project, provers: &[Prover]) -> evidence::Result<Vec<Tool>> {
    provers
        .iter()
        .map(|&prover| Tool::find(project, prover))
        .collect()
}

fn progress(line: &str) {
    crate::outcome::note(line);
}

fn conclude(problems: &[String]) -> Outcome {
    match problems {
        [] => Ok(()),
        [problem] => Err(Failure::check(problem)),
        _ => {
            problems.iter().for_each(|problem| progress(problem));
            Err(Failure::check(format!(
                "{} problems, listed above",
                problems.len()
            )))
        }
    }
}
