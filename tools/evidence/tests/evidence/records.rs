use std::fs;

use kemtls_evidence::{Origin, Prover, Record, Source, Status, Verdict, recorded};

use crate::{LEDGER, Toy, assert_mentions};

fn status(toy: &Toy, id: &str) -> Status {
    let project = toy.project();
    recorded(&project, &project.ledger().unwrap().select(id).unwrap())
        .unwrap()
        .remove(0)
}

#[test]
fn both_provers_recorded_the_replay_as_one_message_read_twice() {
    let replay = status(&Toy::new(), "kemtls/replay");
    assert_eq!(replay.results.len(), 2);
    for result in replay.results {
        assert_eq!(
            (result.verdict, result.source, result.stale),
            (Verdict::Attack, Source::Recorded, false)
        );
        let steps = result.trace.unwrap().steps;
        let sender = steps
            .iter()
            .position(|step| step.name == "C1_send")
            .unwrap();
        assert_eq!(
            steps
                .iter()
                .filter(|step| step.inputs == [Origin::Step(sender)])
                .count(),
            2
        );
    }
}

#[test]
fn editing_an_included_file_makes_only_that_prover_stale() {
    for (file, edited) in [
        ("models/tamarin/lib/protocol.spthy", Prover::Tamarin),
        ("models/proverif/lib/protocol.pvl", Prover::ProVerif),
    ] {
        let toy = Toy::new().edit(file, "S1_receive", "S1_read");
        for result in status(&toy, "kemtls/secrecy").results {
            assert_eq!(result.stale, result.prover == edited);
        }
        assert_mentions(
            &toy.audit(),
            &format!("kemtls/secrecy: expected holds, but {edited} gives a stale result"),
        );
    }
}

#[test]
fn a_missing_model_is_stale_and_a_missing_record_is_unknown() {
    let toy = Toy::new();
    fs::remove_file(toy.path("models/tamarin/lib/protocol.spthy")).unwrap();
    fs::remove_file(toy.path("proofs-notes/results/proverif/toy.json")).unwrap();
    let secrecy = status(&toy, "kemtls/secrecy");
    assert!(secrecy.results[0].stale);
    assert_eq!(secrecy.results[1].verdict, Verdict::Unknown);
    assert_eq!(secrecy.problems().count(), 2);
}

#[test]
fn an_open_claim_has_no_result_even_if_one_was_recorded() {
    let toy = Toy::new().edit(
        LEDGER,
        "lemma = \"secrecy\"",
        "lemma = \"secrecy\", open = \"It loops.\"",
    );
    let secrecy = status(&toy, "kemtls/secrecy");
    assert!(secrecy.result(Prover::Tamarin).is_none());
    assert_eq!(secrecy.open[&Prover::Tamarin], "It loops.");
}

#[test]
fn the_audit_names_each_gap() {
    let record = "proofs-notes/results/tamarin/toy.json";
    let mutants = "models/tamarin/mutants.toml";
    for (file, find, replace, problem) in [
        (
            LEDGER,
            "\"attack\"",
            "\"holds\"",
            "kemtls/replay: expected holds, but tamarin gives attack",
        ),
        (
            LEDGER,
            "\"attack\"",
            "\"holds\"",
            "kemtls/replay: no mutant falsifies it",
        ),
        (
            LEDGER,
            "witness = \"{variant}/honest-run\"",
            "",
            "kemtls/secrecy: no witness",
        ),
        (
            LEDGER,
            "lemma = \"replay\"",
            "lemma = \"honest_run\"",
            "replay is not in the ledger",
        ),
        (
            LEDGER,
            "lemma = \"honest_run\"",
            "lemma = \"secrecy\"",
            "the model has no such run",
        ),
        (
            LEDGER,
            "proverif = { model = \"toy.pv\", query = \"replay\" }",
            "",
            "why proverif is left out",
        ),
        (
            mutants,
            "<~data, ",
            "<~id, ",
            "mutant plaintext should falsify kemtls/secrecy, but tamarin gives a stale",
        ),
        (
            mutants,
            "kemtls/secrecy",
            "kemtls/replay",
            "is not a claim that tamarin proves",
        ),
        (
            record,
            "\"name\": \"S1_receive\"",
            "\"name\": \"C1_send\"",
            "no recorded trace reaches S1_receive",
        ),
        (
            record,
            "\"premise_reached\": true",
            "\"premise_reached\": false",
            "kemtls/secrecy: tamarin has not reached its premise",
        ),
        (
            "models/proverif/toy.pv",
            "process ",
            "set attacker = passive. process ",
            "does not pin `set attacker = passive.`",
        ),
        (
            "models/proverif/mutants.toml",
            "[[mutant",
            "[[later",
            "kemtls/secrecy: no mutant falsifies it in proverif",
        ),
        (
            record,
            "\"trace\":",
            "\"lost\":",
            "kemtls/replay: tamarin recorded no trace",
        ),
    ] {
        assert_mentions(&Toy::new().edit(file, find, replace).audit(), problem);
    }
}

#[test]
fn a_trace_that_reads_from_no_step_is_damage() {
    let toy = Toy::new().edit(
        "proofs-notes/results/tamarin/toy.json",
        "\"step\": ",
        "\"step\": 9",
    );
    let refusal = Record::load(&toy.project(), Prover::Tamarin, "toy.spthy", None).unwrap_err();
    assert_mentions(&refusal.to_string(), "a step that it lacks");
}

#[test]
fn a_record_from_before_generated_witnesses_opens_and_asks_for_one() {
    let toy = Toy::new().edit(
        "proofs-notes/results/tamarin/toy.json",
        ",\n      \"premise_reached\": true",
        "",
    );
    let result = status(&toy, "kemtls/secrecy").results.remove(0);
    assert_eq!((result.verdict, result.stale), (Verdict::Holds, false));
    assert_eq!(
        toy.audit(),
        "kemtls/secrecy: tamarin has not reached its premise"
    );
}
