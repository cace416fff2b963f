//! The tie must break when either of its ends changes alone.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::tie::run::{Move, Side, run};
use crate::tie::term::Term;
use crate::tie::{cases, outdated, proverif, runs, tamarin};
use crate::{Model, Options, Outcome, Project, Prover, Tool, Verdict, prove};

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
        2 * (cases::honest_runs().len() + 1)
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
    for file in crate::tie::generate().unwrap().keys() {
        assert!(
            checks
                .iter()
                .any(|check| *file == format!("{}/{}", check.prover, check.model)),
            "{file}"
        );
    }
}

/// A claim's result on its model, with another generated file and a change to each of the other files.
fn result(prover: Prover, id: &str, generated: &str, change: impl Fn(&str) -> String) -> Outcome {
    let project = Project::at(&checkout()).unwrap();
    let (ledger, tool) = (
        project.ledger().unwrap(),
        Tool::find(&project, prover).unwrap(),
    );
    let entry = &ledger.claim(id).unwrap().check(prover).unwrap().model;
    let copy = tempfile::tempdir().unwrap();
    for (name, text) in &Model::load(&project, prover, entry).unwrap().files {
        let path = copy.path().join(prover.to_string()).join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(
            path,
            if name == entry {
                generated.into()
            } else {
                change(text)
            },
        )
        .unwrap();
    }
    let edited = project.with_models(copy.path()).unwrap();
    let proved = prove(&edited, &ledger, id, &[tool], &Options::default(), &|_| {});
    proved.unwrap().claims.remove(0).results.remove(0)
}

#[track_caller]
fn assert_no_such_run(result: Outcome) {
    assert_eq!(result.verdict, Verdict::Unknown, "{}", result.prover);
    assert!(
        result
            .detail
            .unwrap()
            .ends_with("the model has no such run")
    );
}

/// Neither prover finds the `pdk` run after a change to the run or to the model.
fn assert_breaks(
    change_run: impl Fn(&mut [Side; 2]),
    change_model: impl Fn(Prover, &str) -> String,
) {
    let case = cases::honest_runs()
        .into_iter()
        .find(|case| case.name == "pdk")
        .unwrap();
    let mut sides = run(&case).unwrap();
    change_run(&mut sides);
    for (prover, lemma) in [
        (Prover::Tamarin, tamarin::honest_run(&case, &sides)),
        (Prover::ProVerif, proverif::honest_run(&case, &sides)),
    ] {
        let change = |text: &str| change_model(prover, text);
        match lemma {
            Ok(lemma) => {
                assert_no_such_run(result(prover, "pdk/specification-run", &lemma, change))
            }
            // A flight that fits no step of the model is refused before any prover sees it.
            Err(refusal) => assert!(refusal.contains("has no step that sends"), "{refusal}"),
        }
    }
}

/// Each prover's result on one case of the branches, after an edit to its model.
fn guarded(title: &str, id: &str, edits: [(&str, &str); 2]) -> [Outcome; 2] {
    let mut cases = cases::branches();
    cases.retain(|case| case.title() == title);
    let runs = runs(cases).unwrap();
    let generated = [tamarin::branches(&runs), proverif::branches(&runs)].map(Result::unwrap);
    [0, 1].map(|index| {
        let (find, replace) = edits[index];
        result(Prover::SYMBOLIC[index], id, &generated[index], |text| {
            text.replace(find, replace)
        })
    })
}

#[test]
#[ignore = "needs Tamarin and ProVerif"]
fn a_guard_dropped_from_a_model_breaks_it() {
    let edits = [
        ("Differ($cookie, 'none'),", ""),
        (
            "let (=absent, cookie(_)) = (wanted, echo) in group",
            "group",
        ),
    ];
    for result in guarded(
        "client_retry_for_nothing",
        "all/specification-refusals",
        edits,
    ) {
        assert_eq!(result.verdict, Verdict::Attack, "{}", result.prover);
    }
}

#[test]
#[ignore = "needs Tamarin and ProVerif"]
fn a_guard_added_to_a_model_breaks_it() {
    let edits = [
        ("Differ($cookie, 'none'),", "Differ($cookie, $cookie),"),
        (
            "let (=absent, cookie(_)) = (wanted, echo)",
            "let (=empty, cookie(_)) = (wanted, echo)",
        ),
    ];
    for result in guarded(
        "client_cookie_only_retry",
        "all/specification-branches",
        edits,
    ) {
        assert_no_such_run(result);
    }
}

#[test]
fn a_guard_added_to_or_dropped_from_the_specification_breaks_it() {
    for mut case in cases::branches() {
        case.refused = !case.refused;
        let refusal = run(&case).unwrap_err();
        assert!(
            refusal.contains("what this case has it"),
            "{}: {refusal}",
            case.title()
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
    let swap = |[_, server]: &mut [Side; 2]| {
        let Move::Sends(flight) = &mut server.moves[1] else {
            panic!("the server answers the ClientHello")
        };
        flight.swap(1, 2);
    };
    assert_breaks(swap, unchanged);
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
