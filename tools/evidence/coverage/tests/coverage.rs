//! Runs the tie's own cases on the probed specification. Every branch that they leave out needs a reason.

// The printers, which use the rest of these modules, are not here.
#![allow(dead_code)]

extern crate kemtls_tie_coverage as kemtls_spec;

#[path = "../../src/tie"]
mod tie {
    pub mod case;
    pub mod cases;
    pub mod run;
    pub mod term;
}

use std::collections::BTreeSet;

use kemtls_spec::{BRANCHES, probe};
use tie::{cases, run};

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Untied {
    reason: Vec<Reason>,
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Reason {
    why: String,
    branches: Vec<String>,
}

/// What a cheating peer does is not tied, so only the party under test counts.
fn tied() -> BTreeSet<&'static str> {
    let mut tied = BTreeSet::new();
    for case in cases::honest_runs().into_iter().chain(cases::branches()) {
        run::run(&case).unwrap();
        let counts = |role: &str| case.subject.is_none() || case.title().starts_with(role);
        tied.extend(
            probe::taken()
                .filter(|(role, _)| counts(role))
                .map(|it| it.1),
        );
    }
    tied
}

#[test]
fn each_branch_is_tied_or_listed_with_its_reason() {
    let untied: Untied =
        toml::from_str(include_str!("../../../../proofs-notes/untied.toml")).unwrap();
    assert!(untied.reason.iter().all(|reason| !reason.why.is_empty()));
    let listed: BTreeSet<_> = untied
        .reason
        .iter()
        .flat_map(|it| &it.branches)
        .map(String::as_str)
        .collect();
    let left_out = &BRANCHES.iter().copied().collect() - &tied();
    let (unexplained, outdated) = (&left_out - &listed, &listed - &left_out);
    assert!(
        unexplained.is_empty(),
        "add a case that takes each of these, or a reason in untied.toml: {unexplained:#?}"
    );
    assert!(
        outdated.is_empty(),
        "untied.toml lists branches that are tied or gone: {outdated:#?}"
    );
}

#[test]
fn the_notes_give_the_measured_coverage() {
    let figure = format!("{} of the {} branches", tied().len(), BRANCHES.len());
    let notes = include_str!("../../../../proofs-notes/trusted-base.md");
    assert!(
        notes.contains(&figure),
        "trusted-base.md should say: {figure}"
    );
}
