//! Sets the records of another commit against this checkout's.

use super::effect::{Change, Effect};
use crate::{Claim, Error, Ledger, Model, Outcome, Project, Prover, Result, Status, recorded};

/// Each claim of either ledger that matches a pattern, from `other`, a copy of `revision`, to `project`.
pub fn compare(
    project: &Project,
    other: &Project,
    revision: &str,
    patterns: &[String],
) -> Result<Vec<Change>> {
    // The temporary folder means nothing to a reader; git's name for the file does.
    let in_commit = |error: Error| {
        let root = format!("{}/", other.root().display());
        Error::Input(error.to_string().replace(&root, &format!("{revision}:")))
    };
    let (old, new) = (other.ledger().map_err(in_commit)?, project.ledger()?);
    let mut claims = new.claims.clone();
    let removed = old.claims.iter().filter(|it| new.claim(&it.id).is_none());
    claims.extend(removed.cloned());
    let both = Ledger {
        attackers: new.attackers.clone(),
        claims,
    };
    let claims = both.select_any(patterns)?;
    let statuses = |project, ledger: &Ledger| {
        let own = claims.iter().filter_map(|claim| ledger.claim(&claim.id));
        recorded(project, &own.collect::<Vec<_>>())
    };
    let mut before = statuses(other, &old).map_err(in_commit)?;
    for result in before.iter_mut().flat_map(|status| &mut status.results) {
        result.stale = result.stale && !hashes_every_proof(other, result);
    }
    let after = statuses(project, &new)?;
    let change = |claim: &&Claim| {
        let [before, after] = [&before, &after].map(|all| all.iter().find(|it| it.id == claim.id));
        between(claim, before, after)
    };
    Ok(claims.iter().map(change).collect())
}

/// Earlier versions hashed all of Lean's files for each theorem, and not only those that it imports.
fn hashes_every_proof(project: &Project, result: &Outcome) -> bool {
    let hash = || -> Result<String> {
        let mut model = Model::load(project, result.prover, &result.model)?;
        model
            .files
            .extend(project.read_folder("extraction", "lean")?);
        Ok(model.hash())
    };
    result.prover == Prover::Lean && hash().is_ok_and(|hash| hash == result.model_hash)
}

fn between(claim: &Claim, before: Option<&Status>, after: Option<&Status>) -> Change {
    let results = |status: Option<&Status>| -> Vec<Outcome> {
        status.map(|it| it.results.clone()).unwrap_or_default()
    };
    let (mut earlier, mut later) = (results(before), results(after));
    // A prover that only one side has says nothing of what changed.
    let in_both = |it: &Outcome| {
        let has = |side: Option<&Status>| side.and_then(|side| side.result(it.prover)).is_some();
        has(before) && has(after)
    };
    if earlier.iter().any(in_both) {
        earlier.retain(in_both);
        later.retain(in_both);
    }
    let mut change = Change::new(claim, &earlier, later);
    match (before, after) {
        (None, _) => change.detail = Some("the claim is new".into()),
        (_, None) => change.detail = Some("the claim was removed".into()),
        (Some(before), _) if before.statement != claim.statement => {
            // Another verdict on another sentence neither fixes nor breaks the first.
            if change.change != Effect::Unchanged {
                change.change = Effect::Unknown;
            }
            (change.detail).get_or_insert("its statement has changed".into());
        }
        _ => {}
    }
    change
}
