//! The provers: finding them, starting them and reading what they say.

mod lean;
mod planted;
mod proverif;
mod tamarin;

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use kemtls_process::{Folder, Limits};
use serde::{Deserialize, Serialize};

use crate::files::regex;
use crate::formula::covers;
use crate::scenario::Scenario;
use crate::{Error, Kind, Model, Project, Prover, Result, Trace, Verdict, one_line};

/// What a prover said about one lemma, query or theorem.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    /// True of every trace.
    Proved,
    /// The prover found a trace: a counterexample, or the run that a lemma asks for.
    TraceFound,
    Unknown(String),
}

impl Finding {
    /// The verdict on a claim of this kind, and the reason if it is unknown.
    pub fn verdict(&self, kind: Kind) -> (Verdict, Option<String>) {
        match (self, kind) {
            (Self::Unknown(reason), _) => (Verdict::Unknown, Some(reason.clone())),
            (Self::Proved, Kind::Witness) => (Verdict::Unknown, Some(NO_SUCH_RUN.into())),
            (Self::Proved, _) | (Self::TraceFound, Kind::Witness) => (Verdict::Holds, None),
            (Self::TraceFound, _) => (Verdict::Attack, None),
        }
    }
}

pub(crate) const NO_SUCH_RUN: &str = "the model has no such run";

/// The names that a model declares, as the prover sees them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Outline {
    /// Lemmas or queries, other than helpers.
    pub lemmas: BTreeSet<String>,
    /// Lemmas that Tamarin assumes in other proofs. Every run proves them too.
    pub helpers: BTreeSet<String>,
    /// Tamarin's rules, or ProVerif's step events.
    pub steps: BTreeSet<String>,
    /// Tamarin's restrictions, or the axioms that Lean theorems use.
    pub assumptions: BTreeSet<String>,
    /// The text of each axiom, restriction and setting in a symbolic model.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub pinned: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Claims,
    /// Only verdicts matter, so the run skips traces, other queries and Tamarin's derivation check.
    Mutant,
    /// The same, and no helper lemma need be proved: a trace is one whatever was assumed.
    Witnesses,
}

/// One start of a prover on one model.
pub(crate) struct Request<'a> {
    pub model: &'a Model,
    pub names: &'a BTreeSet<String>,
    pub equivalence: bool,
    pub purpose: Purpose,
    pub limits: Limits,
    /// A folder of its own for the model's copy and the prover's output.
    pub scratch: &'a Path,
}

#[derive(Debug, Default)]
pub(crate) struct Answer {
    pub findings: BTreeMap<String, Finding>,
    /// The findings behind those of families.
    pub members: BTreeMap<String, Finding>,
    /// The proved names whose premise was reached.
    pub witnessed: BTreeSet<String>,
    pub scenario: Scenario,
    pub traces: BTreeMap<String, Trace>,
    pub outline: Outline,
    pub command: String,
    /// In place of the prover's own, if another tool took part.
    pub build_note: Option<String>,
    pub cpu_seconds: f64,
    pub peak_mib: u64,
    /// Why the prover could not be run at all. That says nothing about any claim.
    error: Option<Error>,
}

/// Why nothing that a run printed can be used.
type Untrusted = String;

impl Answer {
    pub fn unknown(names: &BTreeSet<String>, reason: &str) -> Self {
        let mut answer = Self::default();
        for name in names {
            answer.doubt(name, reason.to_owned());
        }
        answer
    }

    pub fn doubt(&mut self, name: &str, reason: String) {
        let finding = Finding::Unknown(one_line(reason.chars().take(500).collect::<String>()));
        self.findings.insert(name.to_owned(), finding);
    }

    /// Runs one command and returns its output, if it ended well.
    fn execute(
        &mut self,
        command: &mut Command,
        request: &Request,
    ) -> std::result::Result<String, Untrusted> {
        let finished = self.attempt(command, request)?;
        finished
            .stopped
            .or(finished.crashed)
            .map_or(Ok(finished.output), Err)
    }

    /// Runs one command, which may fail.
    fn attempt(
        &mut self,
        command: &mut Command,
        request: &Request,
    ) -> std::result::Result<kemtls_process::Finished, Untrusted> {
        let finished = run(command, request.scratch, request.limits)
            .map_err(|error| self.error.insert(error).to_string())?;
        self.cpu_seconds += finished.cpu_seconds;
        self.peak_mib = self.peak_mib.max(finished.peak_mib);
        Ok(finished)
    }
}

/// An installed prover.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tool {
    pub prover: Prover,
    pub version: String,
    /// How this build differs from the official one: `KEMTLS_<PROVER>_BUILD_NOTE`.
    pub build_note: Option<String>,
    path: PathBuf,
    /// Where Lean's project is built; the other provers work on a copy.
    folder: PathBuf,
}

impl Tool {
    pub fn find(project: &Project, prover: Prover) -> Result<Self> {
        // Lean must be the pinned one, with hax's library built beside it.
        let folders: Vec<PathBuf> = match prover {
            Prover::Lean if !project.root().join(".tools/hax-lean").is_dir() => Vec::new(),
            Prover::Lean => vec![project.root().join(".tools/lean/bin")],
            _ => env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect(),
        };
        let candidates: Vec<_> = folders
            .iter()
            .map(|folder| folder.join(prover.program()))
            .collect();
        // As a shell does, we try a file that is not executable only if there is no other.
        let path = (candidates.iter().find(|path| which::which(path).is_ok()))
            .or(candidates.iter().find(|path| path.is_file()))
            .and_then(|path| std::path::absolute(path).ok())
            .ok_or(Error::MissingProver(prover))?;
        let build_note = env::var(format!(
            "KEMTLS_{}_BUILD_NOTE",
            prover.to_string().to_uppercase()
        ))
        .ok();
        Ok(Self {
            prover,
            version: version(prover, &path)?,
            build_note,
            path,
            folder: project.folder(prover),
        })
    }

    /// The prover, if all that its mutants need is installed too.
    pub fn find_for_mutants(project: &Project, prover: Prover) -> Result<Self> {
        if prover == Prover::Lean && which::which("cargo-hax").is_err() {
            return Err(Error::MissingHax);
        }
        Self::find(project, prover)
    }

    /// Every requested name gets a finding, which is unknown unless the prover clearly gave another.
    /// A family's stands for its first member, until `vetting` has compared them.
    pub(crate) fn ask(&self, request: &Request) -> Result<Answer> {
        let mut answer = Answer::default();
        let outcome = match self.prover {
            Prover::Tamarin => tamarin::run(self, request, &mut answer),
            Prover::ProVerif => proverif::run(self, request, &mut answer),
            Prover::Lean if request.purpose == Purpose::Mutant => {
                planted::run(self, request, &mut answer)
            }
            Prover::Lean => lean::run(self, request, &mut answer),
        };
        if let Some(error) = answer.error {
            return Err(error);
        }
        let said = std::mem::take(&mut answer.findings);
        for name in request.names {
            let covered = || said.iter().filter(|(lemma, _)| covers(name, lemma));
            if let (Ok(()), true) = (&outcome, name.ends_with('*')) {
                let members = covered().map(|(lemma, finding)| (lemma.clone(), finding.clone()));
                answer.members.extend(members);
            }
            let doubtful = covered().find_map(|(lemma, finding)| match finding {
                Finding::Unknown(words) if lemma == name => Some(words.clone()),
                Finding::Unknown(words) => Some(format!("{lemma}: {words}")),
                _ => None,
            });
            let mut findings = covered().map(|(_, finding)| finding.clone());
            match (&outcome, doubtful, findings.next()) {
                (Err(reason), ..) => answer.doubt(name, reason.clone()),
                (_, Some(reason), _) => answer.doubt(name, reason),
                (_, _, None) => {
                    answer.doubt(name, format!("{} gave no result named {name}", self.prover));
                }
                (_, _, Some(first)) => drop(answer.findings.insert(name.clone(), first)),
            }
        }
        Ok(answer)
    }

    /// The runs of these Lean theorems in these variants. One that has no script is left out.
    pub(crate) fn film(
        &self,
        films: &BTreeSet<(String, String)>,
        request: &Request,
    ) -> Result<Vec<(String, String, Trace)>> {
        if films.is_empty() || !self.folder.join(lean::FILM).is_file() {
            return Ok(Vec::new());
        }
        let failed = |cause| Error::Input(format!("cannot draw Lean's attacks: {cause}"));
        lean::film(self, films, request).map_err(failed)
    }

    /// A command that runs on a private copy of the model.
    fn on_copy(&self, model: &Model, scratch: &Path) -> std::result::Result<Command, Untrusted> {
        model.write_to(scratch).map_err(|error| error.to_string())?;
        let mut command = Command::new(&self.path);
        command.current_dir(scratch);
        Ok(command)
    }
}

fn version(prover: Prover, path: &Path) -> Result<String> {
    let (flag, pattern) = match prover {
        Prover::Tamarin => ("--version", regex!(r"tamarin-prover (\d[\w.]*\w)")),
        Prover::ProVerif => ("-help", regex!(r"(?i)proverif (\d[\w.]*\w)")),
        Prover::Lean => ("--version", regex!(r"Lean version (\d[\w.-]*\w)")),
    };
    let limits = Limits {
        time: Duration::from_secs(20),
        memory_mib: 1024,
    };
    let scratch = Folder::new().map_err(Error::scratch)?;
    let finished = run(Command::new(path).arg(flag), scratch.path(), limits)?;
    if let Some(cause) = finished.crashed {
        let program = path.to_owned();
        return Err(Error::CannotStart { program, cause });
    }
    let mut version = pattern
        .captures(&finished.output)
        .map_or(UNKNOWN_VERSION, |found| {
            found.get(1).map_or("", |m| m.as_str())
        })
        .to_owned();
    // Builds of Tamarin's development branch share one version number.
    if let Some(revision) = regex!(r"Git revision: ([0-9a-f]{8})").captures(&finished.output) {
        version = format!("{version} ({})", &revision[1]);
    }
    Ok(version)
}

pub(crate) const UNKNOWN_VERSION: &str = "unknown";

fn describe(tool: &Tool, command: &Command) -> String {
    let arguments = command
        .get_args()
        .map(|argument| argument.to_string_lossy());
    std::iter::once(tool.prover.program().into())
        .chain(arguments)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Adds a result. Two results under one name are ambiguous, so neither counts.
fn insert_once(findings: &mut BTreeMap<String, Finding>, name: &str, finding: Finding) {
    let twice = || Finding::Unknown(format!("two results are named {name}"));
    findings
        .entry(name.to_owned())
        .and_modify(|earlier| *earlier = twice())
        .or_insert(finding);
}

fn run(command: &mut Command, scratch: &Path, limits: Limits) -> Result<kemtls_process::Finished> {
    kemtls_process::run(command, scratch, limits).map_err(|error| match error {
        kemtls_process::Error::CannotStart { program, cause } => {
            Error::CannotStart { program, cause }
        }
        kemtls_process::Error::Scratch(cause) => Error::file(scratch, cause),
    })
}
