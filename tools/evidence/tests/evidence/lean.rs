//! Lean as a further prover of the toy's claims, with a script in place of hax.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use kemtls_evidence::{Kill, Options, Prover, Tool, Verdict, run_mutants};

use crate::provers::{assert_unknown, run};
use crate::{LEDGER, Toy, assert_mentions, checkout, copy_folder};

const PROOFS: &str = "extraction/Proofs/Toy.lean";
const ATTACK: &str = "extraction/attacks/zero.lean";
const MUTANTS: &str = "extraction/mutants.toml";
const WITNESS: &str = ", witness = 'honest_run'";

fn toy() -> Toy {
    let theorems = [("honest_run", ""), ("secrecy", WITNESS), ("replay", "")];
    let toy = Toy::new();
    let lean = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/evidence/toy-lean");
    copy_folder(&lean, &toy.path(""));
    theorems.iter().fold(toy, |toy, (name, witness)| {
        let query = format!("query = \"{name}\" }}");
        let entry = format!("lean = {{ model = 'Proofs/Toy.lean', theorem = '{name}'{witness} }}");
        toy.edit(LEDGER, &query, &format!("{query}\n{entry}"))
    })
}

fn lean(toy: &Toy) -> Tool {
    fs::create_dir_all(toy.path(".tools/hax-lean")).unwrap();
    let installed = checkout().root().join(".tools/lean");
    symlink(installed, toy.path(".tools/lean")).unwrap();
    Tool::find(&toy.project(), Prover::Lean).unwrap_or_else(|error| panic!("{error}"))
}

fn kills(toy: &Toy, tool: Tool, options: &Options) -> kemtls_evidence::Result<Vec<Kill>> {
    let project = toy.project();
    run_mutants(&project, &project.ledger()?, "*", &[tool], options, &|_| {})
}

#[test]
fn the_audit_wants_a_result_and_a_mutant_from_lean() {
    let toy = toy();
    assert_mentions(&toy.audit(), "mutant zero should falsify kemtls/secrecy");
    fs::remove_file(toy.path(MUTANTS)).unwrap();
    for problem in [
        "kemtls/replay: expected attack, but lean gives unknown",
        "kemtls/secrecy: no mutant falsifies it in lean",
    ] {
        assert_mentions(&toy.audit(), problem);
    }
}

#[test]
fn a_mutant_of_the_specification_must_be_complete() {
    for (find, replace, problem) in [
        ("attack = ", "# ", "which needs both"),
        ("spec-hacspec/src/lib.rs", PROOFS, "edits a file outside"),
    ] {
        assert_mentions(&toy().edit(MUTANTS, find, replace).audit(), problem);
    }
}

#[test]
#[ignore = "needs Lean"]
fn recorded_proofs_traces_and_kills_pass_the_audit_until_their_inputs_change() {
    let toy = toy();
    let tool = lean(&toy);
    let mut options = Options::default();
    options.record = true;
    let results = run(&toy, &tool, "*", &options);
    let verdicts: Vec<_> = results.iter().map(|result| result.verdict).collect();
    assert_eq!(verdicts, [Verdict::Holds, Verdict::Holds, Verdict::Attack]);
    let kill = kills(&toy, tool, &options).unwrap().remove(0);
    assert_mentions(&kill.outcome.build_note.unwrap(), "Patched toy: It knows");
    assert_eq!(toy.audit(), "");

    let stale_kill = "should falsify kemtls/secrecy, but lean gives a stale";
    let toy = toy.edit(PROOFS, "⟨_, rfl⟩", "⟨secret, rfl⟩");
    assert_mentions(&toy.audit(), "expected holds, but lean gives a stale");
    assert!(!toy.audit().contains(stale_kill));
    assert_mentions(&toy.edit(ATTACK, "by decide", "rfl").audit(), stale_kill);
}

#[test]
#[ignore = "needs Lean"]
fn a_theorem_with_a_gap_or_without_a_witness_is_unknown() {
    let cheat = "axiom cheat : False\ntheorem secrecy : secret = 1 := cheat.elim\ntheorem other";
    for (file, find, replace, reason) in [
        (PROOFS, "  decide", "  sorry", "it depends on sorryAx"),
        (PROOFS, "theorem secrecy", cheat, "it depends on cheat"),
        (PROOFS, "⟨0, rfl⟩", "sorry", "honest_run: it depends on"),
        (PROOFS, "honest_run", "other", "no result named honest_run"),
        (LEDGER, WITNESS, "", "names no witness"),
        (LEDGER, WITNESS, ", witness = 'small'", "that a run exists"),
    ] {
        let toy = toy().edit(file, find, replace);
        assert_unknown(&toy, &lean(&toy), "kemtls/secrecy", reason);
    }
}

#[test]
#[ignore = "needs Lean"]
fn a_kill_needs_both_the_attack_and_the_broken_proof() {
    for (file, find, replace, reason) in [
        (MUTANTS, "\"secrecy\"", "\"small\"", "no fault in the proof"),
        (MUTANTS, "\"0\"", "\"1\"", "Attack.lean"),
        (MUTANTS, "\"0\"", "\"no code\"", "toy.lean"),
        (ATTACK, "by decide", "sorry", "it depends on sorryAx"),
    ] {
        let toy = toy().edit(file, find, replace);
        let kills = kills(&toy, lean(&toy), &Options::default()).unwrap();
        assert_mentions(&kills[0].problem().unwrap(), reason);
    }
}
