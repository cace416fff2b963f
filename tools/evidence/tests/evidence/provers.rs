//! Each way in which a real prover can seem to succeed without having proved the claim.

use std::cell::RefCell;
use std::fs;

use kemtls_evidence::{Options, Outcome, Prover, Source, Tool, Verdict, prove, run_mutants};

use crate::{LEDGER, Toy, assert_mentions, checkout, installed};

pub const THEORY: &str = "models/tamarin/toy.spthy";
pub const RULES: &str = "models/tamarin/lib/protocol.spthy";
pub const QUERIES: &str = "models/proverif/toy.pv";

pub fn run(toy: &Toy, tool: &Tool, pattern: &str, options: &Options) -> Vec<Outcome> {
    let project = toy.project();
    let proved = prove(
        &project,
        &project.ledger().unwrap(),
        pattern,
        std::slice::from_ref(tool),
        options,
        &|_| {},
    );
    proved
        .unwrap()
        .claims
        .into_iter()
        .flat_map(|claim| claim.results)
        .collect()
}

#[track_caller]
pub fn assert_unknown(toy: &Toy, tool: &Tool, id: &str, reason: &str) {
    let result = run(toy, tool, id, &Options::default()).remove(0);
    assert_eq!(result.verdict, Verdict::Unknown);
    assert_mentions(&result.detail.unwrap(), reason);
}

#[test]
#[ignore = "needs Tamarin"]
fn a_fresh_run_gives_the_verdicts_and_can_be_recorded_in_tamarin() {
    a_fresh_run_gives_the_verdicts_and_can_be_recorded(installed(Prover::Tamarin));
}

#[test]
#[ignore = "needs ProVerif"]
fn a_fresh_run_gives_the_verdicts_and_can_be_recorded_in_proverif() {
    a_fresh_run_gives_the_verdicts_and_can_be_recorded(installed(Prover::ProVerif));
}

fn a_fresh_run_gives_the_verdicts_and_can_be_recorded(tool: Tool) {
    let toy = Toy::new();
    fs::remove_file(toy.path(&format!("proofs-notes/results/{}/toy.json", tool.prover))).unwrap();
    let mut options = Options::default();
    options.record = true;
    let results = [
        run(&toy, &tool, "*/[hs]*", &options),
        run(&toy, &tool, "*/replay", &options),
    ]
    .concat();
    let verdicts: Vec<_> = results.iter().map(|result| result.verdict).collect();
    assert_eq!(verdicts, [Verdict::Holds, Verdict::Holds, Verdict::Attack]);
    assert!(results.iter().all(|result| result.source == Source::Run));
    assert_eq!(toy.audit(), "");
}

#[test]
#[ignore = "needs Tamarin"]
fn tamarin_is_not_trusted_on_its_exit_status() {
    let tool = installed(Prover::Tamarin);
    let false_helper = Toy::new().edit(
        THEORY,
        "lemma honest_run",
        "lemma wish [reuse]: \"All c data #i. Sent(c, data) @ #i ==> F\"\nlemma honest_run",
    );
    assert_unknown(&false_helper, &tool, "kemtls/secrecy", "helper lemma wish");
    let renamed = Toy::new().edit(THEORY, "lemma secrecy", "lemma secrecy_of_data");
    assert_unknown(&renamed, &tool, "kemtls/secrecy", "no result named secrecy");
    let ill_formed = Toy::new().edit(RULES, "senc(~data, key))", "senc(~data, unbound))");
    assert_unknown(&ill_formed, &tool, "kemtls/secrecy", "WARNING");
    let unreachable = Toy::new().edit(RULES, "Out(senc(~data, key))", "Out('nothing')");
    assert_unknown(&unreachable, &tool, "kemtls/honest-run", "no such run");
    let unparsable = Toy::new().edit(RULES, "rule C1_send:", "rule C1_send");
    assert_unknown(&unparsable, &tool, "kemtls/secrecy", "protocol.spthy");
}

#[test]
#[ignore = "needs ProVerif"]
fn proverif_results_are_matched_by_name_and_must_be_definite() {
    let tool = installed(Prover::ProVerif);
    let renamed = Toy::new().edit(QUERIES, "claim_secrecy", "claim_privacy");
    assert_unknown(&renamed, &tool, "kemtls/secrecy", "no result named secrecy");
    let twice = Toy::new().edit(QUERIES, "claim_replay", "claim_secrecy");
    assert_unknown(&twice, &tool, "kemtls/secrecy", "two results");
    // The key leaks only to the second of two inputs that ProVerif's abstraction confuses.
    let once = "process new n: bitstring; (!client | in(network, x: bitstring); if x = n then out(network, key) else out(network, n))";
    let approximated = Toy::new().edit(QUERIES, "process !client | !server", once);
    assert_unknown(&approximated, &tool, "kemtls/secrecy", "cannot be proved");
    let unreachable = Toy::new().edit(QUERIES, " | !server", "");
    assert_unknown(&unreachable, &tool, "kemtls/honest-run", "no such run");
}

#[test]
#[ignore = "needs ProVerif"]
fn an_open_claim_runs_only_when_named() {
    let tool = installed(Prover::ProVerif);
    let toy = Toy::new().edit(
        LEDGER,
        "query = \"secrecy\"",
        "query = \"secrecy\", open = \"It loops.\"",
    );
    assert_eq!(run(&toy, &tool, "*", &Options::default()).len(), 2);
    assert_eq!(
        run(&toy, &tool, "kemtls/secrecy", &Options::default()).len(),
        1
    );
}

#[test]
#[ignore = "needs ProVerif"]
fn a_harmless_mutant_survives_and_one_that_no_longer_applies_is_an_error() {
    let tool = installed(Prover::ProVerif);
    let mutate = |find, replace| {
        let toy = Toy::new().edit("models/proverif/mutants.toml", find, replace);
        let project = toy.project();
        run_mutants(
            &project,
            &project.ledger().unwrap(),
            "*",
            std::slice::from_ref(&tool),
            &Options::default(),
            &|_| {},
        )
    };
    assert_mentions(
        &mutate("\"(data, ", "\"(id, ").unwrap()[0]
            .problem()
            .unwrap(),
        "gives holds",
    );
    assert_mentions(
        &mutate("find = \"senc", "find = \"aead")
            .unwrap_err()
            .to_string(),
        "does not contain",
    );
}

#[test]
#[ignore = "needs Tamarin"]
fn leaving_sss_out_of_the_real_key_schedule_is_caught_in_tamarin() {
    leaving_sss_out_of_the_real_key_schedule_is_caught(installed(Prover::Tamarin));
}

#[test]
#[ignore = "needs ProVerif"]
fn leaving_sss_out_of_the_real_key_schedule_is_caught_in_proverif() {
    leaving_sss_out_of_the_real_key_schedule_is_caught(installed(Prover::ProVerif));
}

fn leaving_sss_out_of_the_real_key_schedule_is_caught(tool: Tool) {
    let project = checkout();
    let mut ledger = project.ledger().unwrap();
    ledger
        .claims
        .retain(|claim| claim.id == "kemtls/application-secrecy");
    let copy = tempfile::tempdir().unwrap();
    crate::copy_folder(&project.root().join("models"), copy.path());
    let mutants = kemtls_evidence::Mutant::load_all(&project, tool.prover).unwrap();
    for edit in &mutants
        .iter()
        .find(|mutant| mutant.name == "no-sss")
        .unwrap()
        .edits
    {
        let path = copy.path().join(tool.prover.to_string()).join(&edit.file);
        fs::write(
            &path,
            fs::read_to_string(&path)
                .unwrap()
                .replace(&edit.find, &edit.replace),
        )
        .unwrap();
    }
    let edited = checkout().with_models(copy.path()).unwrap();
    let proved = prove(&edited, &ledger, "*", &[tool], &Options::default(), &|_| {}).unwrap();
    assert_eq!(proved.claims[0].results[0].verdict, Verdict::Attack);
}

#[test]
#[ignore = "needs ProVerif"]
fn a_damaged_record_is_recorded_anew_before_any_report_but_a_newer_one_is_kept() {
    let tools = [installed(Prover::ProVerif)];
    let toy = Toy::new();
    let (project, path) = (
        toy.project(),
        toy.path("proofs-notes/results/proverif/toy.json"),
    );
    let ledger = project.ledger().unwrap();
    let mut options = Options::default();
    (options.record, options.only_stale) = (true, true);
    let whole = fs::read(&path).unwrap();
    for damaged in [
        &whole[..whole.len() / 2],
        b"",
        b"\xff\0",
        br#"{"version": 1}"#,
    ] {
        fs::write(&path, damaged).unwrap();
        let audits = RefCell::new(Vec::new());
        let progress = |line: &str| {
            if line.contains("proved") {
                audits.borrow_mut().push(toy.audit());
            }
        };
        prove(&project, &ledger, "*", &tools, &options, &progress).unwrap();
        assert_eq!(audits.into_inner(), [""]);
    }

    let newer = r#"{"version": 2}"#;
    fs::write(&path, newer).unwrap();
    let refusal = prove(&project, &ledger, "*", &tools, &options, &|_| {}).unwrap_err();
    assert_mentions(&refusal.to_string(), "format version 2");
    assert_eq!(fs::read_to_string(path).unwrap(), newer);
}
