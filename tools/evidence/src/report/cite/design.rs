//! Whether a claim is about the drafts' protocol, or about another design that the models can select.
//!
//! The tie cannot tell, since its own models always select the drafts'.

use crate::files::regex;
use crate::{Check, Claim, Model, Project, Prover, Result};

pub fn is_changed(project: &Project, claim: &Claim) -> Result<bool> {
    claim.checks.iter().try_fold(false, |changed, check| {
        Ok(changed || selects_other_design(project, check)?)
    })
}

fn selects_other_design(project: &Project, check: &Check) -> Result<bool> {
    let files = || Model::load(project, check.prover, &check.model).map(|model| model.files);
    Ok(match check.prover {
        Prover::Tamarin => files()?.values().any(|text| {
            regex!(r"(?m)^\s*#define\s+(NO_HPKE|FIRST_PUBLISHED_FINISHED)\b").is_match(text)
        }),
        Prover::ProVerif => files()?.keys().any(|name| {
            let design = name.strip_prefix("lib/design/");
            design.is_some_and(|design| design != "drafts.pvl")
        }),
        Prover::Lean => false,
    })
}

/// A new design in ProVerif's folder fails this until its flag in Tamarin is listed above.
#[cfg(test)]
#[test]
fn both_provers_agree_on_which_claims_change_the_protocol() {
    let project = Project::at(concat!(env!("CARGO_MANIFEST_DIR"), "/../..").as_ref()).unwrap();
    let mut changed = Vec::new();
    for claim in project.ledger().unwrap().claims {
        let [tamarin, proverif] = Prover::SYMBOLIC
            .map(|prover| Some(selects_other_design(&project, claim.check(prover)?).unwrap()));
        assert!(
            tamarin.zip(proverif).is_none_or(|(a, b)| a == b),
            "{}",
            claim.id
        );
        changed.extend((proverif == Some(true)).then_some(claim.id));
    }
    assert!(changed.contains(&"pdk-mutual/first-published-finished".into()));
    assert!(!changed.contains(&"pdk/forward-secrecy".into()));
}
