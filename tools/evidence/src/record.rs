//! Recorded results: what a prover said about a model with a given hash.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::files::{self, FORMAT_VERSION, regex};
use crate::formula::covers;
use crate::job::Job;
use crate::tool::{Answer, UNKNOWN_VERSION};
use crate::{Error, Finding, Origin, Outline, Project, Prover, Result, Trace};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Record {
    version: u32,
    pub prover: Prover,
    pub prover_version: String,
    /// How the prover's build differed from the official one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build_note: Option<String>,
    pub model: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutant: Option<String>,
    /// See [`Model::hash`](crate::Model::hash). For a mutant, the hash after its edits.
    pub model_hash: String,
    pub command: String,
    pub peak_mib: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outline: Option<Outline>,
    pub results: BTreeMap<String, Recorded>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Recorded {
    pub finding: Finding,
    /// An equal share of the run that gave this result.
    pub cpu_seconds: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
    /// In place of `trace`, for a theorem that is about several variants.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub variants: BTreeMap<String, Trace>,
    /// The prover also found the run that is generated from a proved claim's premise.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub premise_reached: bool,
    /// For a family, the steps of all its members' traces. `trace` is that of one of them.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub reached: BTreeSet<String>,
}

impl Recorded {
    /// Lean's witnesses are not generated: they are results of their own.
    pub(crate) fn lacks_witness(&self, prover: Prover) -> bool {
        prover != Prover::Lean && self.finding == Finding::Proved && !self.premise_reached
    }
}

impl Record {
    pub fn load(
        project: &Project,
        prover: Prover,
        model: &str,
        mutant: Option<&str>,
    ) -> Result<Option<Self>> {
        let path = path(project, prover, model, mutant);
        if !path.exists() {
            return Ok(None);
        }
        let remedy = |error| {
            let command = if mutant.is_some() { "mutants" } else { "prove" };
            match files::check_json_version(&path) {
                Ok(()) => Error::Input(format!(
                    "{error}; `kemtls {command} --stale --record` records it anew"
                )),
                Err(other_version) => other_version,
            }
        };
        let record: Self = files::read_json(&path).map_err(remedy)?;
        if record.has_dangling_step() {
            return Err(remedy(Error::file(
                &path,
                "a trace reads from a step that it lacks",
            )));
        }
        Ok(Some(record))
    }

    fn has_dangling_step(&self) -> bool {
        let results = self.results.values();
        let mut traces = results.flat_map(|it| it.trace.iter().chain(it.variants.values()));
        traces.any(|Trace { steps }| {
            let mut inputs = steps.iter().flat_map(|step| &step.inputs);
            inputs.any(|input| matches!(input, Origin::Step(index) if *index >= steps.len()))
        })
    }

    /// A record in a format that we do not know is not damaged, and must not be overwritten.
    pub(crate) fn check_replaceable(project: &Project, job: &Job) -> Result<()> {
        let mutant = job.mutant.as_deref();
        files::check_json_version(&path(project, job.tool.prover, &job.model.entry, mutant))
    }

    pub(crate) fn of(job: &Job, answer: &Answer) -> Self {
        let cpu_seconds = (answer.cpu_seconds / job.demands.len() as f64 * 1e3).round() / 1e3;
        let result = |(name, finding): (&String, &Finding)| {
            let keep_trace = *finding == Finding::TraceFound && job.mutant.is_none();
            let trace = answer.traces.get(name).filter(|_| keep_trace).cloned();
            let is_member = |lemma: &String| lemma != name && covers(name, lemma);
            let members = answer.traces.iter().filter(|(lemma, _)| is_member(lemma));
            let steps = members.flat_map(|(_, trace)| &trace.steps);
            (
                name.clone(),
                Recorded {
                    finding: finding.clone(),
                    cpu_seconds: job.demands.get(name).map_or(0.0, |_| cpu_seconds),
                    trace,
                    variants: BTreeMap::new(),
                    premise_reached: answer.witnessed.contains(name),
                    reached: steps.map(|step| step.name.clone()).collect(),
                },
            )
        };
        Self {
            version: FORMAT_VERSION,
            prover: job.tool.prover,
            prover_version: job.tool.version.clone(),
            build_note: answer.build_note.clone().or(job.tool.build_note.clone()),
            model: job.model.entry.clone(),
            mutant: job.mutant.clone(),
            model_hash: job.model.hash(),
            // The lemma names are the keys of `results`.
            command: regex!(r"( --prove=\w+)+")
                .replace(&answer.command, " --prove=NAME...")
                .into_owned(),
            peak_mib: answer.peak_mib,
            outline: job.mutant.is_none().then(|| answer.outline.clone()),
            results: answer.findings.iter().map(result).collect(),
        }
    }

    /// Stores the definite results, beside earlier ones of the same prover on the same model.
    /// A damaged record is replaced.
    pub(crate) fn save(mut self, project: &Project) -> Result<()> {
        self.results
            .retain(|_, result| !matches!(result.finding, Finding::Unknown(_)));
        if self.results.is_empty() {
            return Ok(());
        }
        if self.prover_version == UNKNOWN_VERSION {
            return Err(Error::Input(format!(
                "cannot record: {} does not tell its version",
                self.prover.program()
            )));
        }
        if let Ok(Some(earlier)) =
            Self::load(project, self.prover, &self.model, self.mutant.as_deref())
            && (
                &earlier.model_hash,
                &earlier.prover_version,
                &earlier.build_note,
            ) == (&self.model_hash, &self.prover_version, &self.build_note)
        {
            self.peak_mib = self.peak_mib.max(earlier.peak_mib);
            for (name, result) in earlier.results {
                let variants = result.variants.clone();
                let kept = self.results.entry(name).or_insert(result);
                kept.variants = variants.into_iter().chain(kept.variants.clone()).collect();
            }
        }
        let pretty =
            serde_json::to_string_pretty(&self).map_err(|cause| Error::Input(cause.to_string()))?;
        files::replace(
            &path(project, self.prover, &self.model, self.mutant.as_deref()),
            &one_step_per_line(&pretty),
        )
    }
}

fn path(project: &Project, prover: Prover, model: &str, mutant: Option<&str>) -> PathBuf {
    let folder = project.results(prover);
    let folder = mutant.map_or(folder.clone(), |mutant| folder.join("mutants").join(mutant));
    folder.join(model).with_extension("json")
}

/// Joins everything nested deeper than a trace's steps, so that a trace reads as a table.
fn one_step_per_line(pretty: &str) -> String {
    regex!(r"\n {10,}|\n {8}(\})")
        .replace_all(pretty, " $1")
        .into_owned()
        + "\n"
}
