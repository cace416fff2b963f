//! The tie must break when either of its ends changes alone.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use kemtls_evidence::{Model, Options, Project, Prover, Tool, Verdict, prove};

use crate::run::{Side, run};
use crate::scenario::Scenario;
use crate::term::Term;
use crate::{outdated, proverif, tamarin};

fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

#[test]
fn the_committed_lemmas_are_current() {
    assert_eq!(
        outdated(&checkout().join("models")).unwrap(),
        Vec::<String>::new()
    );
    assert_eq!(
        outdated(&checkout().join("impl")).unwrap().len(),
        2 * Scenario::all().len()
    );
}

#[test]
fn every_scenario_is_a_claim_in_both_provers() {
    let ledger = Project::at(&checkout()).unwrap().ledger().unwrap();
    let checks: Vec<_> = ledger
        .claims
        .iter()
        .flat_map(|claim| &claim.checks)
        .collect();
    for file in crate::generate().unwrap().keys() {
        assert!(
            checks
                .iter()
                .any(|check| *file == format!("{}/{}", check.prover, check.model)),
            "{file}"
        );
    }
}

/// Whether each installed prover still finds the `pdk` run, after a change to the run or to the model.
fn assert_breaks(
    change_run: impl Fn(&mut [Side; 2]),
    change_model: impl Fn(Prover, &str) -> String,
) {
    let scenario = Scenario::all()
        .into_iter()
        .find(|scenario| scenario.name == "pdk")
        .unwrap();
    let mut sides = run(&scenario).unwrap();
    change_run(&mut sides);
    let project = Project::at(&checkout()).unwrap();
    let ledger = project.ledger().unwrap();
    let id = "pdk/specification-run";
    for (prover, lemma) in [
        (Prover::Tamarin, tamarin::theory(&scenario, &sides)),
        (Prover::ProVerif, proverif::file(&scenario, &sides)),
    ] {
        let tool = Tool::find(&project, prover).unwrap();
        // A flight that fits no step of the model is refused before any prover sees it.
        let lemma = match lemma {
            Ok(lemma) => lemma,
            Err(refusal) => {
                assert!(refusal.contains("has no step that sends"), "{refusal}");
                continue;
            }
        };
        let copy = tempfile::tempdir().unwrap();
        let model = Model::load(
            &project,
            prover,
            &ledger.claim(id).unwrap().check(prover).unwrap().model,
        )
        .unwrap();
        let mut changed = false;
        for (name, text) in &model.files {
            let edited = if *name == model.entry {
                lemma.clone()
            } else {
                change_model(prover, text)
            };
            changed |= edited != *text;
            let path = copy.path().join(prover.to_string()).join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, edited).unwrap();
        }
        assert!(changed, "nothing changed for {prover}");
        let edited = Project::at(&checkout())
            .unwrap()
            .with_models(copy.path())
            .unwrap();
        let result = prove(&edited, &ledger, id, &[tool], &Options::default(), &|_| {})
            .unwrap()
            .claims
            .remove(0)
            .results
            .remove(0);
        assert_eq!(
            (result.verdict, result.detail.as_deref()),
            (Verdict::Unknown, Some("the model has no such run")),
            "{prover}"
        );
    }
}

fn unchanged(_: Prover, text: &str) -> String {
    text.to_owned()
}

/// Rebuilds the key with this label, on both sides, from other arguments.
fn rederive(sides: &mut [Side; 2], wanted: &str, change: impl Fn(&mut String, &mut Vec<Term>)) {
    for (_, key) in sides
        .iter_mut()
        .flat_map(|side| &mut side.keys)
        .filter(|(label, _)| label == wanted)
    {
        let Term::Expand { label, context, .. } = key else {
            panic!("a stage key is expanded")
        };
        let Term::Digest(transcript) = Rc::make_mut(context) else {
            panic!("over a transcript")
        };
        change(label, transcript);
    }
}

#[test]
#[ignore = "needs Tamarin and ProVerif"]
fn another_label_in_the_specification_breaks_it() {
    assert_breaks(
        |sides| rederive(sides, "exp master", |label, _| *label = "res master".into()),
        unchanged,
    );
}

#[test]
#[ignore = "needs Tamarin and ProVerif"]
fn a_shorter_transcript_in_the_specification_breaks_it() {
    assert_breaks(
        |sides| {
            rederive(sides, "s ap traffic", |_, transcript| {
                drop(transcript.pop())
            })
        },
        unchanged,
    );
}

#[test]
#[ignore = "needs Tamarin and ProVerif"]
fn another_message_order_in_the_specification_breaks_it() {
    assert_breaks(|[_, server]| server.flights[0].swap(1, 2), unchanged);
}

#[test]
#[ignore = "needs Tamarin and ProVerif"]
fn another_label_in_both_roles_of_a_model_breaks_it() {
    assert_breaks(
        |_| {},
        |prover, text| match prover {
            Prover::Tamarin => text.replace("'derived'", "'extracted'"),
            _ => text.replace(
                "derive_secret(from, derived,",
                "derive_secret(from, exp_master,",
            ),
        },
    );
}
