//! Claims with their verdicts, from the records or from a fresh run.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use serde::Serialize;

use crate::assumptions::Assumptions;
use crate::formula::covers;
use crate::runner::Plan;
use crate::{
    Check, Claim, Extraction, Finding, Kind, Ledger, Model, Options, Project, Prover, Record,
    Result, Tool, Trace, Verdict,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Run,
    Recorded,
}

/// One prover's verdict on one claim.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    pub prover: Prover,
    pub version: String,
    pub verdict: Verdict,
    pub source: Source,
    /// The model has changed since the verdict was recorded.
    pub stale: bool,
    pub cpu_seconds: f64,
    pub model: String,
    /// The lemma, query or theorem.
    pub name: String,
    pub model_hash: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build_note: Option<String>,
    /// The prover also found a run that meets a proved claim's premise.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub premise_reached: bool,
    /// Why the verdict is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
}

impl Outcome {
    pub(crate) fn new(
        claim: &Claim,
        check: &Check,
        record: Option<&Record>,
        source: Source,
    ) -> Self {
        let result = record.and_then(|record| record.results.get(&check.name));
        let missing = (Verdict::Unknown, Some("no result is recorded".to_owned()));
        let (mut verdict, mut detail) =
            result.map_or(missing, |result| result.finding.verdict(claim.kind));
        let mut premise_reached = result.is_some_and(|result| result.premise_reached);
        let is_security = matches!(claim.kind, Kind::Safety | Kind::Equivalence);
        if check.prover == Prover::Lean && is_security && verdict == Verdict::Holds {
            detail = witness_fault(check, record);
            premise_reached = detail.is_none();
            if !premise_reached {
                verdict = Verdict::Unknown;
            }
        }
        Self {
            prover: check.prover,
            version: record
                .map(|record| record.prover_version.clone())
                .unwrap_or_default(),
            verdict,
            source,
            stale: false,
            cpu_seconds: result.map_or(0.0, |result| result.cpu_seconds),
            model: check.model.clone(),
            name: check.name.clone(),
            model_hash: record
                .map(|record| record.model_hash.clone())
                .unwrap_or_default(),
            build_note: record.and_then(|record| record.build_note.clone()),
            premise_reached,
            detail,
            trace: result.and_then(|it| {
                it.trace
                    .as_ref()
                    .or(it.variants.get(claim.variant()))
                    .cloned()
            }),
        }
    }

    pub fn is(&self, expected: Verdict) -> bool {
        self.verdict == expected && !self.stale
    }

    /// The verdict in words, with whatever casts doubt on it.
    pub fn describe(&self) -> String {
        match &self.detail {
            _ if self.stale => format!(
                "a stale result ({} has changed since it was recorded)",
                self.model
            ),
            Some(detail) => format!("{} ({detail})", self.verdict),
            None => self.verdict.to_string(),
        }
    }
}

/// Why the record does not show a run that meets the premises of a security theorem in Lean.
fn witness_fault(check: &Check, record: Option<&Record>) -> Option<String> {
    let Some(witness) = &check.witness else {
        return Some("the ledger names no witness for it".into());
    };
    let result = record.and_then(|record| record.results.get(witness));
    let fault = match result.map(|result| &result.finding) {
        Some(Finding::TraceFound) => return None,
        Some(Finding::Proved) => "it does not say that a run exists",
        Some(Finding::Unknown(reason)) => reason,
        None => "no result is recorded",
    };
    Some(format!("its witness {witness}: {fault}"))
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Status {
    pub id: String,
    pub statement: String,
    pub expected: Verdict,
    pub results: Vec<Outcome>,
    /// The provers that do not finish this claim, with the reason.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub open: BTreeMap<Prover, String>,
    /// The provers that cannot express it, with the reason.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub absent: BTreeMap<Prover, String>,
}

impl Status {
    fn new(claim: &Claim, results: Vec<Outcome>) -> Self {
        Self {
            id: claim.id.clone(),
            statement: claim.statement.clone(),
            expected: claim.expected,
            results,
            open: claim
                .checks
                .iter()
                .filter_map(|check| Some((check.prover, check.open.clone()?)))
                .collect(),
            absent: claim.absent.clone(),
        }
    }

    pub fn result(&self, prover: Prover) -> Option<&Outcome> {
        self.results.iter().find(|result| result.prover == prover)
    }

    /// Some prover gives the expected verdict, and none gives another.
    pub fn is_established(&self) -> bool {
        !self.results.is_empty() && self.problems().next().is_none()
    }

    /// One line for each result that is not the expected one.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        let wrong = self
            .results
            .iter()
            .filter(|result| !result.is(self.expected));
        wrong.map(|result| {
            format!(
                "{}: expected {}, but {} gives {}",
                self.id,
                self.expected,
                result.prover,
                result.describe()
            )
        })
    }
}

/// The recorded verdicts. An open claim has none.
pub fn recorded(project: &Project, claims: &[&Claim]) -> Result<Vec<Status>> {
    let pins = Assumptions::load(project)?;
    let mut records = BTreeMap::new();
    let mut statuses = Vec::new();
    for claim in claims {
        let mut results = Vec::new();
        for check in claim.checks.iter().filter(|check| check.open.is_none()) {
            let (record, stale) = match records.entry((check.prover, &check.model)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let record = Record::load(project, check.prover, &check.model, None)?;
                    let stale = record.as_ref().is_some_and(|record| {
                        !Model::load(project, check.prover, &check.model)
                            .is_ok_and(|model| model.matches_record(project, &record.model_hash))
                    });
                    entry.insert((record, stale))
                }
            };
            let mut outcome = Outcome::new(claim, check, record.as_ref(), Source::Recorded);
            outcome.stale = *stale;
            let outline = record.as_ref().and_then(|record| record.outline.as_ref());
            // The pins may have changed since the run.
            let is_proof = outcome.verdict == Verdict::Holds && !claim.expects_trace();
            if let Some(reason) = outline.and_then(|it| {
                let bound = pins
                    .narrowing(check.prover, &it.pinned)
                    .filter(|_| is_proof);
                pins.unpinned(check.prover, &it.pinned).or(bound)
            }) {
                (outcome.verdict, outcome.detail) = (Verdict::Unknown, Some(reason));
            }
            results.push(outcome);
        }
        statuses.push(Status::new(claim, results));
    }
    share_time(statuses.iter_mut().flat_map(|status| &mut status.results));
    Ok(statuses)
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Proved {
    /// The claims that one of the tools checks.
    pub claims: Vec<Status>,
    /// Lemmas and queries of the models that the ledger does not list.
    pub unlisted: Vec<String>,
}

/// Runs the provers on the claims that match `pattern`. An open claim runs only when it is named.
pub fn prove(
    project: &Project,
    ledger: &Ledger,
    pattern: &str,
    tools: &[Tool],
    options: &Options,
    progress: &dyn Fn(&str),
) -> Result<Proved> {
    let claims = ledger.select(pattern)?;
    let wanted = |claim: &Claim, check: &Check| check.open.is_none() || claim.id == pattern;
    let mut plan = Plan::default();
    for tool in tools {
        for claim in &claims {
            if let Some(check) = claim
                .check(tool.prover)
                .filter(|check| wanted(claim, check))
            {
                plan.add(tool, (claim, check), None, || load_current(project, check))?;
            }
        }
    }
    let runs = plan.run(project, options, progress)?;

    let mut statuses = Vec::new();
    for claim in claims
        .into_iter()
        .filter(|claim| tools.iter().any(|tool| claim.check(tool.prover).is_some()))
    {
        let checks = claim.checks.iter().filter(|check| wanted(claim, check));
        let results = checks.filter_map(|check| {
            Some(Outcome::new(
                claim,
                check,
                Some(runs.record(check, None)?),
                Source::Run,
            ))
        });
        statuses.push(Status::new(claim, results.collect()));
    }
    statuses.retain(|status| !(options.only_stale && status.results.is_empty()));
    share_time(statuses.iter_mut().flat_map(|status| &mut status.results));
    let unlisted = runs
        .records()
        .flat_map(|record| unlisted(ledger, record))
        .collect();
    Ok(Proved {
        claims: statuses,
        unlisted,
    })
}

/// A theorem about an outdated extraction says nothing about the specification.
fn load_current(project: &Project, check: &Check) -> Result<Model> {
    if check.prover == Prover::Lean
        && let Some(file) = Extraction::load(project)?.changed_files(project).first()
    {
        return Err(crate::Error::Input(format!(
            "{file} has changed since the extraction; run `make extract`"
        )));
    }
    Model::load(project, check.prover, &check.model)
}

/// Claims that share one lemma split its time, so that all results add up to the run.
pub(crate) fn share_time<'a>(results: impl Iterator<Item = &'a mut Outcome>) {
    let mut results: Vec<_> = results.collect();
    let key = |result: &Outcome| (result.model_hash.clone(), result.name.clone());
    let mut sharers = BTreeMap::<_, f64>::new();
    for result in &results {
        *sharers.entry(key(result)).or_default() += 1.0;
    }
    for result in &mut results {
        result.cpu_seconds /= sharers[&key(result)];
    }
}

pub(crate) fn unlisted(ledger: &Ledger, record: &Record) -> Vec<String> {
    let listed = ledger.names_in(record.prover, &record.model);
    let lemmas = record.outline.iter().flat_map(|outline| &outline.lemmas);
    let unlisted = lemmas.filter(|name| !listed.iter().any(|listed| covers(listed, name)));
    unlisted
        .map(|name| {
            format!(
                "{} {}: {name} is not in the ledger",
                record.prover, record.model
            )
        })
        .collect()
}
