//! What `cite` prints, and what it refuses to.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use crate::publishing::with_hostile_statement;
use crate::{Exported, Output, cite, kemtls};

#[test]
fn a_reference_is_pinned_and_says_what_was_proved() {
    let copy = with_hostile_statement();
    cite(&copy, &["pdk/forward-secrecy"]).assert_fails(1, "no git commit");
    let head = copy.commit();
    let claim =
        &kemtls(&copy.root(), &["claims", "pdk/forward-secrecy", "--json"]).json()["claims"][0];
    for format in ["bibtex", "kramdown-rfc", "xml2rfc"] {
        let reference = cite(
            &copy,
            &["pdk/forward-secrecy", "--long", "--format", format],
        )
        .stdout;
        let statement = claim["statement"].as_str().unwrap();
        for part in [
            &format!("swh:1:rev:{head}"),
            statement,
            "Tamarin: holds; ProVerif: holds",
            "symbolic model",
            "draft-celi-wiggers-tls-authkem-08",
            "Attacker: ",
        ] {
            assert!(reference.contains(part), "{part} is not in {reference}");
        }
    }
    assert!(
        cite(&copy, &["all/early-data-replay", "--long"])
            .stdout
            .contains("found this attack")
    );
    assert!(
        cite(&copy, &["pdk/hostile", "--long"])
            .stdout
            .contains(r"\& 100\% \textbraceleft{}sure")
    );
    assert!(
        cite(&copy, &["pdk/hostile", "--long", "--format", "xml2rfc"])
            .stdout
            .contains("&lt;script&gt;")
    );
    assert!(
        cite(
            &copy,
            &["pdk/hostile", "--long", "--format", "kramdown-rfc"]
        )
        .stdout
        .contains(r#"\\{sure\\} \"quoted\""#)
    );
}

#[test]
fn an_uncommitted_stale_or_unknown_result_is_not_cited() {
    let copy = Exported::new();
    copy.commit();
    cite(&copy, &["pdk/no-such-claim"]).assert_fails(2, "no claim matches");
    copy.append("proofs-notes/claims.toml", "# reworded\n");
    cite(&copy, &["pdk/honest-run"]).assert_fails(1, "uncommitted changes");

    copy.append("models/proverif/pdk/main.pv", "(* edited *)\n");
    fs::remove_file(
        copy.root()
            .join("proofs-notes/results/tamarin/kemtls/main.json"),
    )
    .unwrap();
    copy.commit();
    cite(&copy, &["kemtls/honest-run"]).assert_fails(1, "unknown");
    let refused = cite(&copy, &["all/honest-run", "pdk/honest-run"]);
    refused.assert_fails(1, "stale");
    assert_eq!(refused.stdout, "");
}

#[test]
fn a_proof_is_not_cited_without_its_witness_and_its_mutants() {
    let copy = Exported::new();
    copy.append("models/proverif/all/both-roles.pv", "(* edited *)\n");
    let kill = "proofs-notes/results/tamarin/mutants/no-sse/pdk/main.json";
    fs::remove_file(copy.root().join(kill)).unwrap();
    copy.commit();
    cite(&copy, &["all/forward-secrecy"]).assert_fails(1, "for its witness all/honest-run");
    cite(&copy, &["pdk/forward-secrecy"]).assert_fails(1, "mutant no-sse should falsify");
    assert_eq!(cite(&copy, &["kemtls/forward-secrecy"]).status, 0);
}

#[test]
fn no_model_is_cited_as_the_drafts_while_the_tie_fails() {
    let copy = Exported::new();
    copy.append("models/proverif/tie/retry.pv", "(* edited *)\n");
    copy.commit();
    cite(&copy, &["kemtls/forward-secrecy"]).assert_fails(1, "since the tie fails");
    cite(&copy, &["kemtls/forward-secrecy"])
        .assert_fails(1, "not what the specification generates");
    assert_eq!(cite(&copy, &["all/spec-labels-distinct"]).status, 0);

    let unproved = Exported::new();
    let record = "proofs-notes/results/proverif/tie/retry.json";
    fs::remove_file(unproved.root().join(record)).unwrap();
    unproved.commit();
    cite(&unproved, &["kemtls/forward-secrecy"]).assert_fails(1, "since the tie fails");
}

#[test]
fn a_proof_is_not_cited_once_its_assumption_is_known_to_remove_runs() {
    let copy = Exported::new();
    let path = copy.root().join("proofs-notes/assumptions.toml");
    let (pins, pin) = (fs::read_to_string(&path).unwrap(), "text = 'configuration:");
    fs::write(path, pins.replace(pin, &format!("narrows = true\n{pin}"))).unwrap();
    copy.commit();
    cite(&copy, &["kemtls/forward-secrecy"]).assert_fails(1, "unknown (it assumes `configuration:");
}

#[test]
fn a_digest_is_what_sha256sum_prints() {
    let copy = Exported::new();
    copy.commit();
    let document = cite(
        &copy,
        &["pdk/honest-run", "all/spec-labels-distinct", "--json"],
    )
    .json();
    let mut checked = 0;
    for citation in document["citations"].as_array().unwrap() {
        for part in citation["pin"].as_str().unwrap().split("; ").skip(1) {
            let (file, digest) = part.split_once(" SHA-256 ").unwrap();
            let stock = Output::of(Command::new("sha256sum").arg(file).current_dir(copy.root()));
            assert_eq!(stock.stdout, format!("{digest}  {file}\n"));
            checked += 1;
        }
    }
    assert!(checked >= 3);
}

#[test]
fn each_link_leads_to_its_own_claim_at_the_commit() {
    let copy = Exported::new();
    let head = copy.commit();
    let ledger = fs::read_to_string(copy.root().join("proofs-notes/claims.toml")).unwrap();
    let forge = [
        "*/honest-run",
        "--json",
        "--url",
        "https://example.org/kemtls.git/",
    ];
    let mut links = BTreeSet::new();
    for citation in cite(&copy, &forge).json()["citations"].as_array().unwrap() {
        let [id, url] = ["id", "url"].map(|key| citation[key].as_str().unwrap());
        let file = format!("https://example.org/kemtls/blob/{head}/proofs-notes/claims.toml?");
        assert!(url.starts_with(&file), "{url}");
        let line: usize = url.split_once("#L").unwrap().1.parse().unwrap();
        assert!(
            ledger
                .lines()
                .nth(line - 1)
                .unwrap()
                .contains(&format!("\"{id}\""))
        );
        links.insert(url.to_owned());
    }
    assert_eq!(links.len(), 5);

    let link = |url| cite(&copy, &["pdk/honest-run", "--url", url]);
    let page = link("https://example.org/a b}\"/{commit}/claims/{id}.html").stdout;
    let escaped = format!("{{https://example.org/a%20b%7D%22/{head}/claims/pdk/honest-run.html}}");
    assert!(page.contains(&escaped), "{page}");
    link("https://example.org/{id}").assert_fails(2, "both {commit} and {id}");
    link("git@example.org:kemtls").assert_fails(2, "https://");
    link("https://me:secret@example.org/kemtls").assert_fails(2, "password");
}

#[test]
fn a_changed_protocol_is_not_cited_as_the_drafts() {
    let (copy, edited) = (Exported::new(), Exported::new());
    copy.commit();
    let models = edited.root().join("models");
    let with_models = ["kemtls/honest-run", "--models", models.to_str().unwrap()];
    assert_eq!(cite(&copy, &with_models).status, 0);
    edited.append("models/proverif/pdk/main.pv", "(* edited *)\n");
    cite(&copy, &with_models).assert_fails(1, "differs from the committed models");

    for id in ["all/no-hpke-run", "pdk-mutual/first-published-finished"] {
        let document = cite(&copy, &[id, "--json"]).json();
        for key in ["sentence", "reference"] {
            let text = document["citations"][0][key].as_str().unwrap();
            assert!(
                text.contains("a changed protocol") && !text.contains("draft-"),
                "{text}"
            );
        }
    }
}

#[test]
fn a_reference_says_what_the_commit_does_even_if_git_overlooks_an_edit() {
    let copy = Exported::new();
    let model = "models/proverif/pdk/main.pv";
    let sound = fs::read(copy.root().join(model)).unwrap();
    copy.append(model, "(* edited *)\n");
    copy.commit();
    copy.git(&format!("update-index --assume-unchanged {model}"));
    fs::write(copy.root().join(model), sound).unwrap();
    cite(&copy, &["pdk/honest-run"]).assert_fails(1, "stale");
}
