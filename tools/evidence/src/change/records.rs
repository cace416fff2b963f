//! What one prover said about one proposal: a line for each claim, apart from the drafts' records.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::assumptions::{self, Assumptions};
use crate::files::{self, FORMAT_VERSION, regex};
use crate::tool::UNKNOWN_VERSION;
use crate::{Check, Claim, Error, Model, Outcome, Project, Prover, Result, Source, Trace, Verdict};

#[derive(Default, Deserialize, Serialize)]
pub struct Records {
    version: u32,
    prover_version: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    build_note: Option<String>,
    results: BTreeMap<String, Entry>,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    verdict: Verdict,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    cpu_seconds: f64,
    model: String,
    name: String,
    /// After the proposal's edits.
    model_hash: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    trace: Option<Trace>,
}

impl Records {
    pub fn load(project: &Project, proposal: &str, prover: Prover) -> Result<Self> {
        let path = path(project, proposal, prover);
        if path.exists() {
            files::read_json(&path)
        } else {
            Ok(Self::default())
        }
    }

    /// `changed` has the models as the proposal leaves them now.
    pub fn outcome(
        &self,
        (claim, check): (&Claim, &Check),
        changed: &Project,
        pins: &Assumptions,
    ) -> Option<Outcome> {
        let entry = self.results.get(&claim.id)?;
        let model = Model::load(changed, check.prover, &entry.model).ok();
        let model = model.filter(|it| it.hash() == entry.model_hash && entry.name == check.name);
        let mut outcome = Outcome {
            version: self.prover_version.clone(),
            verdict: entry.verdict,
            stale: model.is_none(),
            cpu_seconds: entry.cpu_seconds,
            model: entry.model.clone(),
            model_hash: entry.model_hash.clone(),
            build_note: self.build_note.clone(),
            detail: entry.detail.clone(),
            trace: entry.trace.clone(),
            ..Outcome::new(claim, check, None, Source::Recorded)
        };
        // The pins may have changed since the run.
        let made = model.as_ref().map(assumptions::made_by).unwrap_or_default();
        let is_proof = entry.verdict == Verdict::Holds && claim.kind != crate::Kind::Witness;
        let bound = pins.narrowing(check.prover, &made).filter(|_| is_proof);
        if let Some(reason) = pins.unpinned(check.prover, &made).or(bound) {
            (outcome.verdict, outcome.detail) = (Verdict::Unknown, Some(reason));
        }
        Some(outcome)
    }

    /// The results of another build of the prover go, and a timeout replaces no verdict.
    pub fn add(&mut self, id: &str, outcome: &Outcome) {
        if (&self.prover_version, &self.build_note) != (&outcome.version, &outcome.build_note) {
            *self = Self {
                version: FORMAT_VERSION,
                prover_version: outcome.version.clone(),
                build_note: outcome.build_note.clone(),
                results: BTreeMap::new(),
            };
        }
        let is_better =
            |it: &Entry| it.verdict != Verdict::Unknown && it.model_hash == outcome.model_hash;
        if outcome.verdict == Verdict::Unknown && self.results.get(id).is_some_and(is_better) {
            return;
        }
        let entry = Entry {
            verdict: outcome.verdict,
            detail: outcome.detail.clone(),
            cpu_seconds: (outcome.cpu_seconds * 1e3).round() / 1e3,
            model: outcome.model.clone(),
            name: outcome.name.clone(),
            model_hash: outcome.model_hash.clone(),
            trace: outcome.trace.clone(),
        };
        self.results.insert(id.to_owned(), entry);
    }

    pub fn save(&self, project: &Project, proposal: &str, prover: Prover) -> Result<()> {
        if self.prover_version == UNKNOWN_VERSION {
            let program = prover.program();
            return Err(Error::Input(format!(
                "cannot record: {program} does not tell its version"
            )));
        }
        let path = path(project, proposal, prover);
        let pretty = serde_json::to_string_pretty(self).map_err(|it| Error::file(&path, it))?;
        let lines = regex!(r"\n {6,}|\n {4}(\})").replace_all(&pretty, " $1");
        files::replace(&path, &format!("{lines}\n"))
    }
}

fn path(project: &Project, proposal: &str, prover: Prover) -> PathBuf {
    let folder = project.results(prover).with_file_name("proposals");
    folder.join(proposal).join(format!("{prover}.json"))
}
