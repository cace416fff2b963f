//! Checks on the recorded evidence as a whole. They need no prover.

use std::collections::{BTreeMap, BTreeSet};

use crate::assumptions::{self, Assumptions};
use crate::status::unlisted;
use crate::{
    Claim, Extraction, Kill, Kind, Ledger, Model, Project, Property, Prover, Record, Result,
    Status, VARIANTS, Verdict, recorded, recorded_kills,
};

/// Every reason not to trust the records, one line each.
pub fn audit(project: &Project, ledger: &Ledger) -> Result<Vec<String>> {
    let support = Support::load(project, ledger)?;
    let statuses = &support.statuses;
    let mut problems: Vec<String> = statuses.iter().flat_map(Status::problems).collect();
    problems.extend(missing_traces(ledger, statuses));
    problems.extend(unexplained_absences(ledger));
    problems.extend(support.unreadable.iter().cloned());
    problems.extend(
        ledger
            .claims
            .iter()
            .flat_map(|claim| support.problems(claim)),
    );
    for prover in Prover::SYMBOLIC {
        problems.extend(model_problems(project, ledger, prover)?);
    }
    let mut tables = VARIANTS
        .iter()
        .map(|it| Property::load(project, ledger, it));
    problems.extend(tables.find_map(Result::err).map(|error| error.to_string()));
    if ledger.uses(Prover::Lean) {
        let changed = Extraction::load(project)?.changed_files(project);
        problems.extend(
            changed
                .iter()
                .map(|file| format!("{file} has changed since the extraction")),
        );
    }
    Ok(problems)
}

fn missing_traces(ledger: &Ledger, statuses: &[Status]) -> Vec<String> {
    let mut problems = Vec::new();
    for (claim, status) in ledger
        .claims
        .iter()
        .zip(statuses)
        .filter(|(claim, _)| claim.expects_trace())
    {
        // Lean's trace is the script in its proof.
        let bare = status
            .results
            .iter()
            .filter(|result| result.prover != Prover::Lean)
            .filter(|result| result.is(claim.expected) && result.trace.is_none());
        problems.extend(
            bare.map(|result| format!("{}: {} recorded no trace", claim.id, result.prover)),
        );
    }
    problems
}

fn unexplained_absences(ledger: &Ledger) -> Vec<String> {
    let symbolic = ledger.claims.iter().filter(|it| it.kind != Kind::Theorem);
    let pairs = symbolic.flat_map(|claim| Prover::SYMBOLIC.map(|prover| (claim, prover)));
    pairs
        .filter(|(claim, prover)| claim.check(*prover).is_none())
        .filter(|(claim, prover)| !claim.absent.contains_key(prover))
        .map(|(Claim { id, .. }, prover)| {
            format!("{id}: the ledger does not say why {prover} is left out")
        })
        .collect()
}

/// The recorded witnesses and kills, which show that a proof could have failed.
pub struct Support {
    statuses: Vec<Status>,
    kills: Vec<Kill>,
    /// Why a prover's mutants are missing from `kills`.
    unreadable: Vec<String>,
    outdated_tie: Vec<String>,
}

impl Support {
    pub fn load(project: &Project, ledger: &Ledger) -> Result<Self> {
        let (mut kills, mut unreadable) = (Vec::new(), Vec::new());
        for prover in Prover::ALL {
            match recorded_kills(project, ledger, prover) {
                Ok(found) => kills.extend(found),
                Err(error) => unreadable.push(error.to_string()),
            }
        }
        Ok(Self {
            statuses: recorded(project, &ledger.select("*")?)?,
            kills,
            unreadable,
            outdated_tie: Vec::new(),
        })
    }

    /// Adds the tie's files that the specification no longer generates, which no record shows.
    pub fn with_outdated_tie(self, outdated_tie: Vec<String>) -> Self {
        Self {
            outdated_tie,
            ..self
        }
    }

    /// Why the models may not be of the specification's protocol.
    pub fn broken_tie(&self) -> Option<String> {
        let is_tie =
            |status: &&Status| status.results.iter().any(|it| it.model.starts_with("tie/"));
        let failed = self
            .statuses
            .iter()
            .filter(is_tie)
            .flat_map(Status::problems);
        self.outdated_tie.iter().cloned().chain(failed).next()
    }

    /// What a proved claim lacks, in each prover that proves it.
    pub fn problems(&self, claim: &Claim) -> Vec<String> {
        if claim.expects_trace() || claim.kind == Kind::Theorem {
            return Vec::new();
        }
        let status = |id: &String| self.statuses.iter().find(|status| status.id == *id);
        let kills = || self.kills.iter().filter(|kill| kill.claim == claim.id);
        let mut problems: Vec<_> = kills().filter_map(Kill::problem).collect();
        let id = &claim.id;
        for result in status(id).iter().flat_map(|status| &status.results) {
            let prover = result.prover;
            if result.verdict == Verdict::Holds && !result.premise_reached {
                problems.push(format!("{id}: {prover} has not reached its premise"));
            }
            if !kills().any(|kill| kill.outcome.prover == prover) {
                problems.push(format!("{id}: no mutant falsifies it in {prover}"));
            }
            // Lean's verdict depends on a witness of its own.
            if prover == Prover::Lean {
                continue;
            }
            let witness = claim.witness.as_ref().and_then(status);
            match witness.and_then(|it| Some((it, it.result(prover)?))) {
                Some((witness, run)) if !run.is(witness.expected) => problems.push(format!(
                    "{id}: for its witness {}, {prover} gives {}",
                    witness.id,
                    run.describe()
                )),
                None if claim.kind == Kind::Safety => {
                    problems.push(format!("{id}: no witness shows its run in {prover}"));
                }
                _ => {}
            }
        }
        problems
    }
}

/// Lemmas outside the ledger, steps that no trace takes, and assumptions that are not pinned.
fn model_problems(project: &Project, ledger: &Ledger, prover: Prover) -> Result<Vec<String>> {
    let models: BTreeMap<_, _> = ledger
        .claims
        .iter()
        .filter_map(|claim| Some((&claim.check(prover)?.model, claim.kind)))
        .collect();
    let pins = Assumptions::load(project)?;
    let (mut steps, mut reached) = (BTreeSet::new(), BTreeSet::new());
    let mut problems = Vec::new();
    for (model, kind) in models {
        if let Ok(loaded) = Model::load(project, prover, model) {
            let unpinned = pins.unpinned(prover, &assumptions::made_by(&loaded));
            problems.extend(unpinned.map(|reason| format!("{prover} {model}: {reason}")));
        }
        let Some(record) = Record::load(project, prover, model, None)? else {
            continue;
        };
        problems.extend(unlisted(ledger, &record));
        // A proved equivalence has no trace. Its witness shows that the model runs.
        if kind != Kind::Equivalence {
            steps.extend(record.outline.unwrap_or_default().steps);
        }
        for result in record.results.into_values() {
            let taken = result.trace.into_iter().flat_map(|trace| trace.steps);
            reached.extend(taken.map(|step| step.name).chain(result.reached));
        }
    }
    problems.extend(
        steps
            .difference(&reached)
            .map(|step| format!("{prover}: no recorded trace reaches {step}")),
    );
    Ok(problems)
}
