//! References in a draft, and `cite --verify`.

use std::fs::{self, File};
use std::process::Command;

use crate::publishing::with_hostile_statement;
use crate::{Exported, Output, checkout, cite, kemtls};

const CLAIM: &str = "pdk/client-exposed-by-server-key";
const URL: &str = "https://example.org/kemtls/kemtls";

fn printed(copy: &Exported, arguments: &[&str]) -> String {
    let output = cite(copy, arguments);
    assert_eq!(output.status, 0, "{}", output.stderr);
    output.stdout
}

fn verify(copy: &Exported, document: impl AsRef<[u8]>) -> Output {
    let path = copy.root().join("document");
    fs::write(&path, document).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_kemtls"));
    command.args(["cite", "--verify"]).current_dir(copy.root());
    Output::of(command.stdin(File::open(path).unwrap()))
}

#[track_caller]
fn assert_verified(output: &Output, count: usize) {
    assert_eq!(output.status, 0, "{}", output.stderr);
    assert_eq!(output.stdout.lines().count(), count, "{}", output.stdout);
}

#[test]
fn every_form_is_verified_against_its_own_commit() {
    let copy = with_hostile_statement();
    copy.commit();
    let claims = [CLAIM, "pdk/hostile", "all/spec-labels-distinct"];
    let mut all = String::new();
    for format in ["bibtex", "kramdown-rfc", "xml2rfc"] {
        for options in [&[][..], &["--long", "--url", URL]] {
            all += &printed(
                &copy,
                &[&claims[..], &["--format", format], options].concat(),
            );
        }
    }
    let json = printed(&copy, &[&claims[..], &["--json", "--url", URL]].concat());
    copy.append("models/proverif/pdk/main.pv", "(* edited *)\n");
    copy.commit();

    assert_verified(&verify(&copy, json), 3);
    let windows = format!("\u{feff}{}", all.replace('\n', "\r\n"));
    assert_verified(&verify(&copy, &windows), 18);
    let wide: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_verified(&verify(&copy, wide), 18);
    assert_eq!(copy.git("status --porcelain --untracked-files=no"), "");

    verify(&copy, "No reference.").assert_fails(2, "stdin: it holds no reference");
    cite(&copy, &["--verify", "absent.xml"]).assert_fails(2, "absent.xml");
}

#[test]
fn a_tampered_reference_fails_with_the_cause() {
    let copy = Exported::new();
    let head = copy.commit();
    let sound = printed(&copy, &["kemtls/honest-run"]);
    let references = ["bibtex", "kramdown-rfc", "xml2rfc"]
        .map(|format| printed(&copy, &[CLAIM, "--long", "--url", URL, "--format", format]));
    copy.append("models/proverif/pdk/main.pv", "(* edited *)\n");
    let later = copy.commit();
    let digest = &references[0].split_once("SHA-256 ").unwrap().1[..32];
    let (rev, blob) = (format!("rev:{head}"), format!("blob/{head}"));
    let edits = [
        (CLAIM, "pdk/invented", "has no such claim"),
        (
            CLAIM,
            "kemtls/client-exposed-by-server-key",
            "names another claim",
        ),
        ("ProVerif: attack", "ProVerif: holds", "a verdict is wrong"),
        (
            "ProVerif: attack",
            "ProVerif: attack; Lean: holds",
            "a verdict is wrong",
        ),
        (
            "no other secret",
            "no secret",
            "the commit gives 'other secret",
        ),
        ("; ProVerif: attack", "", "a verdict is wrong"),
        ("authkem-08", "authkem-09", "the wording is wrong"),
        (digest, &"0".repeat(32), "a digest"),
        (&head, &"0".repeat(40), "is not here"),
        (&head, &head[..39], "not a commit's whole id"),
        (&rev, &format!("rev:{later}"), "stale"),
        (&blob, "blob/main", "leads to another commit"),
        ("claim=pdk", "claim=all", "leads to another claim"),
        ("#L", "#L1", "leads to line"),
    ];
    for reference in &references {
        let edited = edits.map(|(old, new, _)| reference.replace(old, new));
        fs::write(copy.root().join("edited"), edited.concat() + &sound).unwrap();
        let output = cite(&copy, &["--verify", "edited", "--json"]);
        assert_eq!(output.status, 1, "{}", output.stderr);
        let document = output.json();
        let answers = document["references"].as_array().unwrap();
        let [wrong @ .., last] = answers.as_slice() else {
            panic!("no answer");
        };
        assert_eq!(
            (wrong.len(), &last["verified"]),
            (edits.len(), &true.into())
        );
        for (answer, (.., cause)) in wrong.iter().zip(edits) {
            assert_eq!(answer["verified"], false, "{cause}");
            assert!(
                answer["detail"].as_str().unwrap().contains(cause),
                "{cause}: {answer}"
            );
        }
    }
    let untitled = references[0].replace("formal models", "models");
    verify(&copy, sound + &untitled).assert_fails(1, "lacks the title");
}

#[test]
fn a_reference_from_the_first_release_is_checked_by_its_own_digests() {
    let copy = Exported::new();
    let head = copy.commit();
    let document = cite(&copy, &[CLAIM, "--json"]).json();
    let sentence = document["citations"][0]["sentence"].as_str().unwrap();
    let claims = kemtls(&copy.root(), &["claims", CLAIM, "--json"]).json();
    let mut pin = format!("Commit {head}");
    for result in claims["claims"][0]["results"].as_array().unwrap() {
        let [model, hash] = ["model", "model_hash"].map(|key| result[key].as_str().unwrap());
        pin += &format!("; {model} SHA-256 {hash}");
    }
    let reference = format!(
        "@misc{{KEMTLS-pdk.client-exposed-by-server-key,
  author = {{{{The kemtls authors}}}},
  title = {{{{kemtls: formal models of KEMTLS, claim {CLAIM}}}}},
  howpublished = {{{pin}}},
  url = {{{URL}}},
  note = {{{sentence}}},
}}"
    );
    let output = verify(&copy, &reference);
    assert_verified(&output, 1);
    assert!(output.stdout.contains("version 0.1.0"));
    verify(&copy, reference.replace("SHA-256 ", "SHA-256 0")).assert_fails(1, "a digest");
}

/// The text of a draft that cites the references. xml2rfc must have nothing to say about it.
fn draft(copy: &Exported, references: &str) -> String {
    let anchors = references.split("anchor=\"").skip(1);
    let mentions: String = anchors
        .map(|rest| {
            format!(
                "<t><xref target=\"{}\"/></t>",
                rest.split('"').next().unwrap()
            )
        })
        .collect();
    let source = format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<rfc version="3" ipr="trust200902" category="info" submissionType="IETF" docName="draft-example-00">
<front><title>Example</title><author fullname="A. Editor"/><abstract><t>Example.</t></abstract></front>
<middle><section><name>Security Considerations</name>{mentions}</section></middle>
<back><references><name>Informative References</name>{references}</references></back>
</rfc>"#
    );
    fs::write(copy.root().join("draft.xml"), source).unwrap();
    let installed = checkout().join(".tools/xml2rfc");
    let program = installed.join("bin/xml2rfc");
    assert!(program.exists(), "`scripts/setup test` installs xml2rfc");
    let mut command = Command::new(program);
    command.args(["--no-network", "--cache", ".", "--text", "draft.xml"]);
    let output = Output::of(
        command
            .env("PYTHONPATH", installed)
            .current_dir(copy.root()),
    );
    let said = output.stdout + &output.stderr;
    assert_eq!((output.status, said.trim()), (0, "Created file draft.txt"));
    let text = fs::read_to_string(copy.root().join("draft.txt")).unwrap();
    assert!(!text.contains("draft- ") && !text.contains("wiggers- "));
    assert_eq!(text.lines().find(|line| line.chars().count() > 72), None);
    text
}

#[test]
fn xml2rfc_sets_every_reference_without_a_warning_and_they_still_verify() {
    let copy = Exported::new();
    copy.commit();
    for options in [&["--long", "--url", URL][..], &["--url", URL], &[]] {
        let references = printed(&copy, &[&["*", "--format", "xml2rfc"], options].concat());
        let count = references.matches("<reference ").count();
        let text = draft(&copy, &references);
        assert_verified(&verify(&copy, &text), count);
        if options.is_empty() {
            assert_verified(&cite(&copy, &["--verify", "draft.xml"]), count);
            let entries = text.split("\n\n").filter(|it| it.contains("swh:1:rev:"));
            let longest = entries.map(|entry| entry.lines().count()).max();
            assert!(
                count > 200 && longest.is_some_and(|lines| lines <= 9),
                "{longest:?}"
            );
        }
    }
}
