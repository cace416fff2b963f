//! `what-if` and `compare`, as far as they go without a prover, and what the findings say of proposals.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use kemtls_evidence::{Effect, Project, Proposal, WhatIf};
use serde_json::Value;

use crate::{Exported, Output, checkout, kemtls, read};

const PROPOSAL: &str = "models/proposals/no-hpke.toml";

#[test]
fn the_proposals_are_built_in_and_need_a_prover() {
    let folder = tempfile::TempDir::new().unwrap();
    let run = |arguments: &[&str]| kemtls(folder.path(), arguments);
    let listed = run(&["what-if", "--json"]).json();
    let listed = listed["proposals"].as_array().unwrap();
    for name in ["no-hpke", "name-in-fingerprint", "server-finished-first"] {
        assert!(listed.iter().any(|it| it["name"] == name), "{name}");
    }
    run(&["what-if", "no-hpke"]).assert_fails(3, "is not on PATH");
    run(&["what-if", "no-such"]).assert_fails(2, "no proposal is named 'no-such'");
    run(&["what-if", "no-hpke", "--claims", "*/specification-*"]).assert_fails(2, "the tie");
    run(&["what-if", "no-hpke", "--record"]).assert_fails(2, "needs a checkout");
}

#[test]
fn a_users_proposal_is_read_as_an_editor_saves_it_and_refused_with_the_cause() {
    let copy = Exported::new();
    let run = |text: &str, more: &[&str]| {
        fs::write(copy.root().join("mine.toml"), text).unwrap();
        kemtls(&copy.root(), &[&["what-if", "mine.toml"], more].concat())
    };
    let several_lines = read("models/proposals/hold-early-data.toml");
    let saved = format!("\u{feff}{}", several_lines.replace('\n', "\r\n"));
    run(&saved, &[]).assert_fails(3, "is not on PATH");
    run(&saved, &["--record"]).assert_fails(2, "only a proposal in models/proposals/");
    for (find, replace, cause) in [
        ("version = 1", "version = 2", "format version 2"),
        (
            "hpke_export(",
            "other(",
            "proverif: lib/design/drafts.pvl does not contain",
        ),
        (
            "lib/schedule",
            "../schedule",
            "tamarin: the models have no file ../schedule",
        ),
        ("replace =", "with =", "line 7: unknown field `with`"),
    ] {
        let text = read(PROPOSAL).replace(find, replace);
        run(&text, &[]).assert_fails(2, &format!("mine.toml: {cause}"));
    }
}

#[test]
fn a_proposals_assumption_is_shown_needs_a_reason_and_counts_for_nothing_else() {
    let copy = Exported::new();
    let recorded = [
        "what-if",
        "record-hellos",
        "--recorded",
        "--claims",
        "all/early-data-replay",
    ];
    let shown = kemtls(&copy.root(), &recorded);
    assert_eq!(shown.status, 0, "{}", shown.stderr);
    assert!(
        shown
            .stdout
            .contains("In tamarin it assumes `restriction recorded_hellos")
    );

    let path = "models/proposals/record-hellos.toml";
    let text = read(path);
    let (edits, pins) = text.split_once("[[assumption]]").unwrap();
    fs::write(copy.root().join(path), edits).unwrap();
    let unpinned = kemtls(&copy.root(), &recorded);
    unpinned.assert_fails(1, "1 unknown");
    assert!(unpinned.stdout.contains("does not pin"));

    let (pin, _) = pins.split_once("why = ").unwrap();
    fs::write(
        copy.root().join(path),
        format!("{edits}[[assumption]]{pin}why = ' '"),
    )
    .unwrap();
    kemtls(&copy.root(), &recorded).assert_fails(2, "has no reason");
}

#[test]
fn a_claim_without_a_record_is_unknown_unless_its_theory_is_untouched() {
    let copy = Exported::new();
    let records = "proofs-notes/results/proposals/name-in-fingerprint/tamarin.json";
    fs::remove_file(copy.root().join(records)).unwrap();
    let change = |id: &str| {
        let arguments = [
            "what-if",
            "name-in-fingerprint",
            "--recorded",
            "--json",
            "--claims",
            id,
        ];
        kemtls(&copy.root(), &arguments).json()["changes"][0]["change"].clone()
    };
    assert_eq!(change("pdk/forward-secrecy"), "unknown");
    assert_eq!(change("kemtls/forward-secrecy"), "unchanged");
}

#[test]
fn compare_reads_a_commit_through_git_and_trusts_no_stale_record() {
    let copy = Exported::new();
    let compare = |revision: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kemtls"));
        command.args([
            "compare",
            "--json",
            "--claims",
            "pdk/stages-run",
            "--",
            revision,
        ]);
        Output::of(command.current_dir(copy.root()))
    };
    let verdicts = |output: Output| {
        let change = &output.json()["changes"][0];
        let words = ["before", "after", "change"].map(|it| change[it].clone());
        (output.status, words)
    };
    let expected = |status, words: [&str; 3]| (status, words.map(Value::from));
    let first = copy.commit();
    let same = expected(0, ["holds", "holds", "unchanged"]);
    assert_eq!(verdicts(compare("HEAD")), same);

    copy.append("models/proverif/pdk/stages.pv", "(* edited *)\n");
    let stale = expected(1, ["holds", "unknown", "unknown"]);
    assert_eq!(verdicts(compare("HEAD")), stale);
    let second = copy.commit();
    copy.git(&format!("checkout {first}"));
    let was_stale = expected(1, ["unknown", "holds", "unknown"]);
    assert_eq!(verdicts(compare(&second)), was_stale);

    for revision in ["--output=made", "$(touch made)", "HEAD:models", ""] {
        compare(revision).assert_fails(2, "is not a commit");
    }
    assert!(!copy.root().join("made").exists());
    copy.git("rm proofs-notes/claims.toml");
    copy.git("commit --message=Removed");
    let bare = copy.git("rev-parse HEAD");
    copy.git(&format!("checkout {first}"));
    compare(&bare).assert_fails(2, &format!("{bare}:proofs-notes/claims.toml"));
}

#[test]
fn compare_reads_a_commit_whose_models_have_other_paths() {
    let copy = Exported::new();
    copy.commit();
    for (folder, extension) in [("models", "pv"), ("proofs-notes/results", "json")] {
        copy.git(&format!(
            "mv {folder}/proverif/pdk/unnamed.{extension} {folder}/proverif/old.{extension}"
        ));
    }
    let ledger = copy.root().join("proofs-notes/claims.toml");
    let moved = fs::read_to_string(&ledger)
        .unwrap()
        .replace("{variant}/unnamed.pv", "old.pv");
    fs::write(ledger, moved).unwrap();
    let other = copy.commit();
    copy.git("checkout HEAD~");
    let mut command = Command::new(env!("CARGO_BIN_EXE_kemtls"));
    command.args(["compare", &other, "--claims", "pdk/unknown-*"]);
    // The record is found under its other name, and the path is part of what it hashed.
    let output = Output::of(command.current_dir(copy.root()));
    assert!(
        output.stdout.contains("old.pv has changed"),
        "{}",
        output.stdout
    );
}

/// The claims that are not unchanged, by proposal and change.
type Results = BTreeMap<String, BTreeMap<String, Effect>>;

/// Reads each item of the form "- `PROPOSAL` fixes `GLOB`, `GLOB`; breaks nothing; leaves open `GLOB`."
fn stated(findings: &str, project: &Project) -> Results {
    let (ledger, mut stated) = (project.ledger().unwrap(), Results::new());
    for item in findings.split("\n- `").skip(1) {
        let (proposal, rest) = item.split("\n\n").next().unwrap().split_once('`').unwrap();
        let changes = stated.entry(proposal.into()).or_default();
        for clause in rest.split(';') {
            let effect = match clause.split_whitespace().next().unwrap() {
                "fixes" => Effect::Fixed,
                "breaks" => Effect::Broken,
                "leaves" => Effect::Unknown,
                other => panic!("{proposal}: {other}"),
            };
            let globs = Vec::from_iter(clause.split('`').skip(1).step_by(2).map(Into::into));
            assert_eq!(globs.is_empty(), clause.contains("nothing"), "{clause}");
            let claims = ledger.select_any(&globs).unwrap();
            changes.extend(claims.iter().map(|claim| (claim.id.clone(), effect)));
        }
    }
    stated
}

#[test]
fn the_findings_name_each_claim_that_a_proposal_changes_and_all_others_are_recorded_as_unchanged() {
    let project = Project::at(&checkout()).unwrap();
    let (ledger, mut recorded) = (project.ledger().unwrap(), Results::new());
    for proposal in Proposal::load_all(&project).unwrap() {
        let what_if = WhatIf::of_proposal(&project, proposal.clone()).unwrap();
        let changes = what_if.recorded(&ledger.select("*").unwrap()).unwrap();
        for result in changes.iter().flat_map(|change| &change.results) {
            let was_run = !result.stale && !result.version.is_empty();
            assert!(
                was_run,
                "{}: {} in {}",
                proposal.name, result.name, result.model
            );
        }
        let changed = changes
            .into_iter()
            .filter(|it| it.change != Effect::Unchanged);
        recorded.insert(
            proposal.name,
            changed.map(|it| (it.id, it.change)).collect(),
        );
    }
    let findings = read("proofs-notes/findings.md");
    assert_eq!(stated(&findings, &project), recorded);
    let overstated = findings.replacen("` fixes `", "` fixes `all/*`, `", 1);
    assert_ne!(stated(&overstated, &project), recorded);
}
