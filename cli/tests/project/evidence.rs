//! `claims`, `prove`, `audit`, `tie` and `check`, outside a checkout and with no prover.

use std::fs;

use kemtls_evidence::{Model, Project, Prover};
use tempfile::TempDir;

use crate::{Exported, kemtls};

#[test]
fn the_built_in_records_are_current() {
    let empty = TempDir::new().unwrap();
    let audit = kemtls(empty.path(), &["audit"]);
    assert_eq!(audit.status, 0, "{}", audit.stderr);

    let document = kemtls(
        empty.path(),
        &["claims", "pdk-mutual/early-certificate-*", "--json"],
    )
    .json();
    let claim = &document["claims"][0];
    assert_eq!(claim["expected"], "attack");
    for (result, prover) in claim["results"]
        .as_array()
        .unwrap()
        .iter()
        .zip(["tamarin", "proverif"])
    {
        assert_eq!(
            (&result["prover"], &result["verdict"]),
            (&prover.into(), &"attack".into())
        );
        assert_eq!(
            (&result["source"], &result["stale"]),
            (&"recorded".into(), &false.into())
        );
        assert!(result["cpu_seconds"].as_f64().unwrap() > 0.0 && result["version"] != "");
    }
}

#[test]
fn an_edited_copy_of_the_models_is_stale() {
    let copy = Exported::new();
    copy.append("models/tamarin/lib/schedule.spthy", "// edited\n");
    let document = kemtls(
        copy.0.path(),
        &[
            "claims",
            "pdk/honest-run",
            "--models",
            "copy/models",
            "--json",
        ],
    )
    .json();
    let results = &document["claims"][0]["results"];
    assert_eq!(
        (&results[0]["stale"], &results[1]["stale"]),
        (&true.into(), &false.into())
    );
    kemtls(&copy.root(), &["audit"]).assert_fails(1, "stale");
}

#[test]
fn an_edited_specification_outdates_the_extraction_and_an_edited_tie_is_noticed() {
    let copy = Exported::new();
    copy.append("spec-hacspec/src/key_schedule.rs", "// edited\n");
    kemtls(&copy.root(), &["audit"])
        .assert_fails(1, "key_schedule.rs has changed since the extraction");
    copy.append("models/proverif/tie/pdk.pv", "(* edited *)\n");
    kemtls(&copy.root(), &["tie"]).assert_fails(
        1,
        "proverif/tie/pdk.pv is not what the specification generates",
    );
    assert_eq!(kemtls(&copy.root(), &["tie", "--write"]).status, 0);
}

#[test]
fn each_failure_has_its_exit_status_and_cause() {
    let empty = TempDir::new().unwrap();
    for (arguments, status, cause) in [
        (
            &["prove"][..],
            3,
            "brew trust tamarin-prover/tap && brew install",
        ),
        (
            &["prove", "pdk/*", "--prover", "proverif"],
            3,
            "opam install proverif",
        ),
        (&["mutants"], 3, "tamarin-prover is not on PATH"),
        (
            &["mutants", "--prover", "lean"],
            3,
            "cargo-hax is not on PATH",
        ),
        (&["prove", "pdk/nothing"], 2, "no claim matches"),
        (&["prove", "--timeout", "0"], 2, "positive number"),
        (&["prove", "--record"], 2, "needs a checkout"),
        (
            &["prove", "*/match-keys", "--prover", "lean"],
            2,
            "lean checks no claim",
        ),
        (&["claims", "--models", "missing"], 2, "missing"),
        (&["claims", "--models", "."], 2, "not a copy of models/"),
        (&["claims", "--ledger", "missing.toml"], 2, "missing.toml"),
        (&["export", "."], 2, "not overwritten"),
    ] {
        kemtls(empty.path(), arguments).assert_fails(status, cause);
    }
}

#[test]
fn without_provers_the_summary_says_so() {
    let summary = kemtls(TempDir::new().unwrap().path(), &["check", "--cases", "5"]);
    assert_eq!(summary.status, 0, "{}", summary.stderr);
    for expected in [
        "TAMARIN IS NOT INSTALLED",
        "opam install proverif",
        "recorded, not re-run",
        "5 cases, 0 disagreements",
    ] {
        assert!(summary.stdout.contains(expected), "{}", summary.stdout);
    }
    assert!(!summary.stdout.contains("run now"));
}

#[test]
fn lean_without_its_library_is_missing_and_not_a_failed_proof() {
    let copy = Exported::new();
    let folder = copy.root().join(".tools/lean/bin");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("lake"), "").unwrap();
    kemtls(&copy.root(), &["prove", "--prover", "lean"]).assert_fails(3, "extraction/setup");
}

#[test]
fn completions_know_the_subcommands() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            kemtls(TempDir::new().unwrap().path(), &["completions", shell])
                .stdout
                .contains("difftest")
        );
    }
}

#[test]
fn a_lean_record_that_hashes_every_proof_is_current_until_one_changes() {
    let copy = Exported::new();
    let project = Project::at(&copy.root()).unwrap();
    let mut model = Model::load(&project, Prover::Lean, "Proofs/Codec.lean").unwrap();
    let imported = model.hash();
    let proofs = project.read_folder("extraction", "lean").unwrap();
    model.files.extend(proofs);
    let record = (copy.root()).join("proofs-notes/results/lean/Proofs/Codec.json");
    let text = fs::read_to_string(&record).unwrap();
    assert!(text.contains(&imported) && model.hash() != imported);
    fs::write(&record, text.replace(&imported, &model.hash())).unwrap();

    let stale = || {
        let arguments = ["claims", "all/spec-distinct-types-needed", "--json"];
        kemtls(&copy.root(), &arguments).json()["claims"][0]["results"][0]["stale"].clone()
    };
    assert_eq!(stale(), false);
    copy.append("extraction/Proofs/Codec.lean", "-- edited\n");
    assert_eq!(stale(), true);
}
