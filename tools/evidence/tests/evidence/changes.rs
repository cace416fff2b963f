//! What-if on the toy protocol, and the proposals that the project ships.

use std::fs;
use std::path::Path;

use kemtls_evidence::{
    Change, Effect, Options, Project, Proposal, Prover, Source, Verdict, WhatIf,
};

use crate::provers::QUERIES;
use crate::{Toy, assert_mentions, checkout};

const LEAK: (&str, &str) = ("senc(data, key))", "senc(data, key)); out(network, data)");
/// The server sends a challenge, which the client's record must hold.
const CHALLENGE: [(&str, &str); 3] = [
    (
        "new data: bitstring;",
        "new data: bitstring; in(network, n: bitstring);",
    ),
    ("senc(data, key))", "senc((n, data), key))"),
    (
        "in(network, record: bitstring);\n  let data =",
        "new n: bitstring; out(network, n); in(network, record: bitstring);\n  let (=n, data: bitstring) =",
    ),
];

impl Toy {
    /// Writes the proposal `idea`, with edits to ProVerif's library.
    fn proposing(self, edits: &[(&str, &str)]) -> Self {
        let mut text = String::from("version = 1\ndescription = \"An idea.\"\n");
        for (find, replace) in edits {
            text += "[[proverif.edit]]\nfile = \"lib/protocol.pvl\"\n";
            text += &format!("find = {find:?}\nreplace = {replace:?}\n");
        }
        fs::create_dir_all(self.path("models/proposals")).unwrap();
        fs::write(self.path("models/proposals/idea.toml"), text).unwrap();
        self
    }

    fn with_idea<T>(&self, ask: impl Fn(&WhatIf, &[&kemtls_evidence::Claim]) -> T) -> T {
        let project = self.project();
        let proposal = Proposal::find(&project, Path::new("idea")).unwrap();
        let what_if = WhatIf::of_proposal(&project, proposal).unwrap();
        ask(&what_if, &project.ledger().unwrap().select("*").unwrap())
    }

    /// The changes to the honest run, to secrecy and to the replay.
    fn run_idea(&self, options: &Options) -> [Change; 3] {
        let changes = self.with_idea(|what_if, claims| what_if.run(claims, options, &|_| {}));
        changes.unwrap().try_into().unwrap()
    }

    fn run_copy(&self, copy: &Toy) -> [Change; 3] {
        let project = self.project();
        let what_if = WhatIf::of_models(&project, &copy.path("models")).unwrap();
        let ledger = project.ledger().unwrap();
        let changes = what_if.run(&ledger.select("*").unwrap(), &Options::default(), &|_| {});
        changes.unwrap().try_into().unwrap()
    }
}

#[track_caller]
fn assert_unknown(change: &Change, reason: &str) {
    assert_eq!(change.change, Effect::Unknown);
    assert_mentions(change.detail.as_ref().unwrap(), reason);
}

#[test]
fn each_shipped_proposal_applies_to_both_provers() {
    let project = checkout();
    let proposals = Proposal::load_all(&project).unwrap();
    assert!(proposals.len() >= 3);
    for proposal in proposals {
        for prover in Prover::SYMBOLIC {
            let what_if = WhatIf::of_proposal(&project, proposal.clone());
            let refusal = what_if.and_then(|it| it.only_in(prover)).err();
            assert!(refusal.is_none(), "{}: {refusal:?}", proposal.name);
        }
    }
}

#[test]
fn an_untouched_model_is_not_run_and_a_stale_record_is_no_before() {
    let toy = Toy::new();
    for change in toy.run_copy(&Toy::new()) {
        assert_eq!(change.change, Effect::Unchanged);
        let sources: Vec<_> = change.results.iter().map(|it| it.source).collect();
        assert_eq!(sources, [Source::Recorded; 2]);
    }
    let toy = toy.edit(QUERIES, "process", "process 0 |");
    assert_unknown(
        &toy.run_copy(&toy)[1],
        "before, tamarin gives holds; proverif gives a stale",
    );
}

#[test]
#[ignore = "needs ProVerif"]
fn a_new_attack_is_broken_and_its_record_is_apart_and_goes_stale() {
    let toy = Toy::new().proposing(&[LEAK]);
    let drafts = || fs::read(toy.path("proofs-notes/results/proverif/toy.json")).unwrap();
    let (earlier, mut options) = (drafts(), Options::default());
    options.record = true;
    let [run, secrecy, replay] = toy.run_idea(&options);
    assert_eq!([run.change, replay.change], [Effect::Unchanged; 2]);
    assert_eq!(
        (secrecy.change, secrecy.after),
        (Effect::Broken, Verdict::Attack)
    );
    assert_eq!(drafts(), earlier);

    let recorded = |toy: &Toy| toy.with_idea(|it, claims| it.recorded(claims).unwrap().remove(1));
    assert_eq!(recorded(&toy).change, Effect::Broken);
    assert_eq!(recorded(&toy).results[0].trace, secrecy.results[0].trace);
    assert!(secrecy.results[0].trace.is_some());
    assert_unknown(&recorded(&toy.proposing(&CHALLENGE)), "stale");
}

#[test]
#[ignore = "needs ProVerif"]
fn a_result_is_stored_before_it_is_announced() {
    let (toy, mut options) = (Toy::new().proposing(&[LEAK]), Options::default());
    options.record = true;
    let records = toy.path("proofs-notes/results/proposals/idea/proverif.json");
    let stored = std::cell::RefCell::new(Vec::new());
    let progress = |_: &str| stored.borrow_mut().push(records.exists());
    toy.with_idea(|what_if, claims| what_if.run(claims, &options, &progress).unwrap());
    assert_eq!(stored.take(), [false, true]);
}

#[test]
#[ignore = "needs ProVerif"]
fn a_lost_run_is_broken_and_fixes_no_attack() {
    let toy = Toy::new().proposing(&[("sdec(record, key)", "sdec(record, id)")]);
    let [run, _, replay] = toy.run_idea(&Options::default());
    assert_eq!(run.change, Effect::Broken);
    assert_eq!(replay.change, Effect::Unknown);
}

#[test]
#[ignore = "needs ProVerif"]
fn an_attack_is_fixed_only_by_a_proof_for_every_run() {
    let toy = Toy::new().proposing(&CHALLENGE);
    assert_eq!(toy.run_idea(&Options::default())[2].change, Effect::Fixed);

    let toy = toy.edit(QUERIES, "!client", "client");
    let (project, mut options) = (toy.project(), Options::default());
    options.record = true;
    let tool = crate::installed(Prover::ProVerif);
    crate::provers::run(&toy, &tool, "*/replay", &options);
    assert_unknown(&toy.run_idea(&Options::default())[2], "bounded");

    let unbounded = project.folder(Prover::ProVerif).join("unbounded/kemtls");
    fs::create_dir_all(&unbounded).unwrap();
    fs::copy(Toy::new().path(QUERIES), unbounded.join("replay.pv")).unwrap();
    let [.., replay] = toy.run_idea(&Options::default());
    assert_eq!(replay.change, Effect::Fixed);
    assert_eq!(replay.results[0].model, "unbounded/kemtls/replay.pv");
}

#[test]
#[ignore = "needs ProVerif"]
fn provers_that_disagree_and_an_edited_claim_are_unknown() {
    let (find, replace) = LEAK;
    let copy = Toy::new().edit("models/proverif/lib/protocol.pvl", find, replace);
    let [_, secrecy, _] = Toy::new().run_copy(&copy);
    assert_unknown(&secrecy, "tamarin gives holds; proverif gives attack");

    let copy = Toy::new().edit(QUERIES, "inj-event", "event");
    fs::remove_dir_all(copy.path("models/tamarin")).unwrap();
    assert_unknown(&Toy::new().run_copy(&copy)[2], "edits replay itself");
}

/// A property that held in the drafts too would pass any change off as a fix.
#[test]
#[ignore = "needs ProVerif"]
fn the_drafts_lack_each_unbounded_property_in_proverif() {
    each_unbounded_property_fails(&checkout(), Prover::ProVerif);
}

/// Where Tamarin's search for the attack takes too long, the premise names the attack's sessions.
/// A trace against that weaker lemma is one against the lemma itself.
#[test]
#[ignore = "needs Tamarin"]
fn the_drafts_lack_each_unbounded_property_in_tamarin() {
    const CLIENT: &str = "OnlyClient(c) & NoServer()";
    let narrowed = [
        ("kemtls-mutual/client-c-ap-not-fs", "OneSessionPerRole()"),
        ("kemtls-mutual/first-data-exposed-without-request", CLIENT),
        ("all/forced-fallback", CLIENT),
        ("all/early-data-forgery", "OnlyServer(s) & NoClient()"),
    ];
    let models = tempfile::TempDir::new().unwrap();
    let folder = models.path().join("tamarin");
    crate::copy_folder(&checkout().folder(Prover::Tamarin), &folder);
    for (id, sessions) in narrowed {
        let file = folder.join(format!("unbounded/{id}.spthy"));
        let theory = fs::read_to_string(&file).unwrap();
        let (premise, conclusion) = theory.rsplit_once("==>").unwrap();
        fs::write(file, format!("{premise}& {sessions} ==>{conclusion}")).unwrap();
    }
    let project = checkout().with_models(models.path()).unwrap();
    each_unbounded_property_fails(&project, Prover::Tamarin);
}

fn each_unbounded_property_fails(project: &Project, prover: Prover) {
    let mut ledger = project.ledger().unwrap();
    ledger.claims.retain_mut(|claim| {
        claim.checks = Vec::from_iter(claim.unbounded(project, prover));
        !claim.checks.is_empty()
    });
    assert!(!ledger.claims.is_empty());
    let (tools, options) = ([crate::installed(prover)], Options::default());
    let proved = kemtls_evidence::prove(project, &ledger, "*", &tools, &options, &|_| {});
    let claims = proved.unwrap().claims;
    let problems: Vec<_> = claims.iter().flat_map(|it| it.problems()).collect();
    assert_eq!(problems, Vec::<String>::new());
}
