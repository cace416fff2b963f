//! Edits after which a prover still says "true", and the claim must not hold.

use std::fs;

use kemtls_evidence::{Model, Options, Outcome, Prover, Verdict, prove, run_mutants};

use crate::provers::{QUERIES, RULES, THEORY, assert_unknown, run};
use crate::{LEDGER, Toy, assert_mentions, checkout, copy_folder, installed};

const PINS: &str = "proofs-notes/assumptions.toml";

/// A claim's result on a copy of the real models with these edits.
fn edited(prover: Prover, id: &str, edits: &[(&str, &str, &str)]) -> Outcome {
    let copy = tempfile::tempdir().unwrap();
    copy_folder(checkout().models(), copy.path());
    for (file, find, replace) in edits {
        let path = copy.path().join(prover.to_string()).join(file);
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains(find), "{file} does not contain {find}");
        fs::write(path, text.replace(find, replace)).unwrap();
    }
    let project = checkout().with_models(copy.path()).unwrap();
    let (ledger, tools) = (project.ledger().unwrap(), [installed(prover)]);
    let proved = prove(&project, &ledger, id, &tools, &Options::default(), &|_| {});
    proved.unwrap().claims.remove(0).results.remove(0)
}

#[track_caller]
fn assert_doubted(result: Outcome, reason: &str) {
    assert_eq!(result.verdict, Verdict::Unknown);
    assert_mentions(&result.detail.unwrap(), reason);
}

#[test]
#[ignore = "needs ProVerif"]
fn a_claim_about_an_event_that_never_happens_does_not_hold() {
    let silent = (
        "lib/client.pvl",
        "event VerifiedFinished(self, log_sf, (s_ap, exporter));",
        "",
    );
    let result = edited(Prover::ProVerif, "kemtls/server-authentication", &[silent]);
    assert_doubted(result, "its premise is unreachable");
}

#[test]
#[ignore = "needs Tamarin"]
fn a_claim_about_an_action_that_never_happens_does_not_hold() {
    let toy = Toy::new().edit(
        RULES,
        "rule C1_send:\n  [ ",
        "rule C1_send:\n  [ Never('x'), ",
    );
    let toy = toy.edit(
        RULES,
        "rule Share_key",
        "rule Loop: [ Never('y') ] --> [ Never('y') ]\nrule Share_key",
    );
    assert_unknown(
        &toy,
        &installed(Prover::Tamarin),
        "kemtls/secrecy",
        "its premise is unreachable",
    );
}

#[test]
#[ignore = "needs ProVerif"]
fn a_claim_whose_every_run_is_excused_does_not_hold() {
    let confession = "event RevealLongTerm(peer);\n  let random = own_random(id, client_random) in";
    let edit = (
        "lib/client.pvl",
        "let random = own_random(id, client_random) in",
        confession,
    );
    let result = edited(Prover::ProVerif, "kemtls/server-authentication", &[edit]);
    assert_doubted(result, "its premise is unreachable");
}

#[test]
#[ignore = "needs ProVerif"]
fn an_axiom_makes_the_verdict_unknown() {
    let axiom = "axiom X: name; event(RevealLongTerm(X)) ==> false.";
    let edit = (
        "kemtls/main.pv",
        "process ",
        &format!("{axiom}\nprocess ")[..],
    );
    let result = edited(Prover::ProVerif, "kemtls/application-secrecy", &[edit]);
    assert_doubted(result, &format!("does not pin `{axiom}`"));
}

#[test]
#[ignore = "needs Tamarin"]
fn a_restriction_counts_only_with_the_text_that_is_pinned() {
    let tool = installed(Prover::Tamarin);
    let once =
        "restriction once: \"All a b x y #i #j. Sent(a, x) @ #i & Sent(b, y) @ #j ==> #i = #j\"";
    let restricted = |pin: &str| {
        let toy = Toy::new().edit(
            THEORY,
            "lemma honest_run",
            &format!("{once}\nlemma honest_run"),
        );
        let pins =
            format!("version = 1\n[[assumption]]\nprover = 'tamarin'\nwhy = 'A test.'\n{pin}");
        fs::write(toy.path(PINS), pins).unwrap();
        toy
    };
    let (id, pin) = ("kemtls/secrecy", format!("text = '{once}'"));
    assert_eq!(
        run(&restricted(&pin), &tool, id, &Options::default())[0].verdict,
        Verdict::Holds
    );
    assert_unknown(
        &restricted(&pin.replace("#i = #j", "F")),
        &tool,
        id,
        "does not pin",
    );
    assert_unknown(
        &restricted(&(pin + "\nnarrows = true")),
        &tool,
        id,
        "bounded scenario",
    );
}

#[test]
#[ignore = "needs ProVerif"]
fn a_scenario_that_was_cut_down_to_find_an_attack_proves_nothing() {
    let id = "kemtls/first-data-exposed-by-late-server-key";
    let result = edited(
        Prover::ProVerif,
        id,
        &[("kemtls/late.pv", " | RevealAfterwards(bob)", "")],
    );
    assert_doubted(result, "no attack in a bounded scenario");

    let id = "kemtls/application-secrecy";
    for (find, replace, lack) in [
        (
            "Servers(kemtls)",
            "(in(net, n: name); Server(n, long_term_key(n), kemtls))",
            "servers",
        ),
        (
            "| Attacker",
            "| PublishCertificates | RegisterKeys | RevealLongTermKeys",
            "RevealEphemeral",
        ),
    ] {
        assert_doubted(
            edited(Prover::ProVerif, id, &[("kemtls/main.pv", find, replace)]),
            lack,
        );
    }
}

#[test]
#[ignore = "needs ProVerif"]
fn an_equivalence_needs_its_name_and_its_run() {
    let (id, file) = ("kemtls/offline-deniability", "kemtls/deniability.pv");
    let renamed = (file, "claim_offline_deniability", "claim_something_else");
    assert_doubted(
        edited(Prover::ProVerif, id, &[renamed]),
        "no result named offline_deniability",
    );
    let cut_wire = (
        "lib/deniability.pvl",
        "| Wire(c, s) | Wire(s, c)",
        "| Wire(c, s)",
    );
    assert_doubted(
        edited(Prover::ProVerif, id, &[cut_wire]),
        "its premise is unreachable",
    );
}

#[test]
#[ignore = "needs ProVerif"]
fn a_mutant_may_not_change_the_claim() {
    let toy = Toy::new();
    let mutant = "version = 1\n[[mutant]]\nname = 'cheat'\ndescription = ''\nkills = ['kemtls/secrecy']\n\
                  [[mutant.edit]]\nfile = 'toy.pv'\nfind = ' && attacker(data)'\nreplace = ''";
    fs::write(toy.path("models/proverif/mutants.toml"), mutant).unwrap();
    let (project, tools) = (toy.project(), [installed(Prover::ProVerif)]);
    let ledger = project.ledger().unwrap();
    let kills = run_mutants(&project, &ledger, "*", &tools, &Options::default(), &|_| {});
    assert_mentions(&kills.unwrap_err().to_string(), "changes secrecy itself");
}

#[test]
#[ignore = "needs ProVerif"]
fn only_a_scripted_claim_may_be_bounded() {
    let tool = installed(Prover::ProVerif);
    let bounded = || Toy::new().edit(QUERIES, "!client", "client");
    assert_unknown(
        &bounded(),
        &tool,
        "kemtls/secrecy",
        "it bounds the clients' sessions",
    );
    let scripted = bounded().edit(LEDGER, "witness = \"{", "scripted = true\nwitness = \"{");
    assert_eq!(
        run(&scripted, &tool, "kemtls/secrecy", &Options::default())[0].verdict,
        Verdict::Holds
    );
}

#[test]
fn a_pin_needs_a_reason() {
    let toy = Toy::new();
    let pins = "version = 1\n[[assumption]]\nprover = 'proverif'\ntext = 'not x.'\nwhy = ' '";
    fs::write(toy.path(PINS), pins).unwrap();
    let project = toy.project();
    let refusal = kemtls_evidence::audit(&project, &project.ledger().unwrap()).unwrap_err();
    assert_mentions(&refusal.to_string(), "`not x.` has no reason");
}

#[test]
fn a_theorem_depends_on_how_lean_is_set_up() {
    let model = Model::load(&checkout(), Prover::Lean, "Proofs/Safety.lean").unwrap();
    for file in ["lakefile.toml", "lake-manifest.json", "setup"] {
        assert!(
            model.files.contains_key(&format!("extraction/{file}")),
            "{file}"
        );
    }
}
