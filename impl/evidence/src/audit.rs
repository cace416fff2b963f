//! Checks on the recorded evidence as a whole. They need no prover.

use std::collections::{BTreeMap, BTreeSet};

use crate::status::unlisted;
use crate::{
    Extraction, Kind, Ledger, Project, Prover, Record, Result, Status, Verdict, recorded,
    recorded_kills,
};

/// Every reason not to trust the records, one line each.
pub fn audit(project: &Project, ledger: &Ledger) -> Result<Vec<String>> {
    let statuses = recorded(project, &ledger.select("*")?)?;
    let mut problems: Vec<String> = statuses.iter().flat_map(Status::problems).collect();
    problems.extend(missing_traces(ledger, &statuses));
    problems.extend(ledger_gaps(ledger));
    problems.extend(mutant_problems(project, ledger));
    for prover in Prover::SYMBOLIC {
        problems.extend(model_problems(project, ledger, prover)?);
    }
    if ledger
        .claims
        .iter()
        .any(|claim| claim.kind == Kind::Theorem)
    {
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
        let bare = status
            .results
            .iter()
            .filter(|result| result.is(claim.expected) && result.trace.is_none());
        problems.extend(
            bare.map(|result| format!("{}: {} recorded no trace", claim.id, result.prover)),
        );
    }
    problems
}

fn ledger_gaps(ledger: &Ledger) -> Vec<String> {
    let mut problems = Vec::new();
    for claim in ledger
        .claims
        .iter()
        .filter(|claim| claim.kind != Kind::Theorem)
    {
        let id = &claim.id;
        for prover in Prover::SYMBOLIC {
            if claim.check(prover).is_none() && !claim.absent.contains_key(&prover) {
                problems.push(format!(
                    "{id}: the ledger does not say why {prover} is left out"
                ));
            }
        }
        let witness = claim
            .witness
            .as_ref()
            .and_then(|witness| ledger.claim(witness));
        let witnessed =
            witness.is_some_and(|witness| witness.checks.iter().any(|check| check.open.is_none()));
        if claim.kind == Kind::Safety && claim.expected == Verdict::Holds && !witnessed {
            problems.push(format!(
                "{id}: no witness shows that its premise is reachable"
            ));
        }
    }
    problems
}

fn mutant_problems(project: &Project, ledger: &Ledger) -> Vec<String> {
    let (mut problems, mut killed) = (Vec::new(), BTreeSet::new());
    for prover in Prover::SYMBOLIC {
        match recorded_kills(project, ledger, prover) {
            Ok(kills) => {
                problems.extend(kills.iter().filter_map(|kill| kill.problem()));
                killed.extend(kills.into_iter().map(|kill| kill.claim));
            }
            Err(error) => problems.push(error.to_string()),
        }
    }
    for claim in &ledger.claims {
        let proved = claim.checks.iter().any(|check| check.open.is_none());
        if proved
            && !claim.expects_trace()
            && claim.kind != Kind::Theorem
            && !killed.contains(&claim.id)
        {
            problems.push(format!("{}: no mutant falsifies it", claim.id));
        }
    }
    problems
}

/// Lemmas outside the ledger, steps that no trace takes, and restrictions that no note justifies.
fn model_problems(project: &Project, ledger: &Ledger, prover: Prover) -> Result<Vec<String>> {
    let models: BTreeMap<_, _> = ledger
        .claims
        .iter()
        .filter_map(|claim| Some((&claim.check(prover)?.model, claim.kind)))
        .collect();
    let (mut steps, mut reached, mut restrictions) =
        (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    let mut problems = Vec::new();
    for (model, kind) in models {
        let Some(record) = Record::load(project, prover, model, None)? else {
            continue;
        };
        problems.extend(unlisted(ledger, &record));
        let outline = record.outline.unwrap_or_default();
        // A proved equivalence has no trace. Its mutant's attack shows that the model runs.
        if kind != Kind::Equivalence {
            steps.extend(outline.steps);
        }
        restrictions.extend(outline.assumptions);
        let traces = record
            .results
            .into_values()
            .filter_map(|result| result.trace);
        reached.extend(traces.flat_map(|trace| trace.steps).map(|step| step.name));
    }
    problems.extend(
        steps
            .difference(&reached)
            .map(|step| format!("{prover}: no recorded trace reaches {step}")),
    );

    let notes: String = project
        .read_folder("proofs-notes", "md")?
        .into_values()
        .collect();
    let unjustified = restrictions
        .iter()
        .filter(|name| !notes.contains(&format!("`{name}`")));
    problems.extend(
        unjustified.map(|name| {
            format!("{prover}: proofs-notes/ does not justify the restriction `{name}`")
        }),
    );
    Ok(problems)
}
