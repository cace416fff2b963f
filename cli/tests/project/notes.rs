//! The notes may say only what the ledger and the records bear out.

use std::collections::BTreeSet;
use std::process::Command;

use kemtls_evidence::{Project, Status, VARIANTS, recorded};
use tempfile::TempDir;

use crate::{checkout, read};

const CONSIDERATIONS: &str = "proofs-notes/security-considerations.md";

fn statuses() -> Vec<Status> {
    let project = Project::at(&checkout()).unwrap();
    recorded(&project, &project.ledger().unwrap().select("*").unwrap()).unwrap()
}

fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    text.split("```")
        .step_by(2)
        .flat_map(|prose| prose.split('`').skip(1).step_by(2))
}

/// The sentences of the proposed text whose support is missing or wrong.
fn unsupported(text: &str, statuses: &[Status]) -> Vec<String> {
    let proposed = text
        .split_once("\n# Text for ")
        .unwrap()
        .1
        .split("\n--- back")
        .next()
        .unwrap();
    let prose = proposed
        .lines()
        .skip(1)
        .filter(|line| !line.starts_with('#'))
        .collect::<Vec<_>>()
        .join(" ")
        + " ";
    let is_supported = |sentence: &str| {
        let Some((verdict, ids)) = sentence
            .rsplit_once(" (")
            .and_then(|(_, support)| support.strip_suffix(')')?.split_once(':'))
        else {
            return false;
        };
        let has_verdict = |id: &str| {
            let status = statuses
                .iter()
                .find(|status| status.id == id && status.expected.to_string() == verdict);
            status.is_some_and(|status| status.is_established())
        };
        code_spans(ids).count() > 0 && code_spans(ids).all(has_verdict)
    };
    prose
        .split(". ")
        .map(str::trim)
        .filter(|sentence| !sentence.is_empty() && !is_supported(sentence))
        .map(String::from)
        .collect()
}

#[test]
fn each_proposed_sentence_is_backed_by_claims_with_the_stated_verdict() {
    let (text, statuses) = (read(CONSIDERATIONS), statuses());
    assert_eq!(unsupported(&text, &statuses), Vec::<String>::new());
    for (find, replace) in [
        (
            "(attack: `pdk-mutual/early-certificate-replay`)",
            "(holds: `pdk-mutual/early-certificate-replay`)",
        ),
        ("`all/early-data-kci`", "`all/no-such-claim`"),
        (" (holds: `all/early-data-secrecy`)", ""),
    ] {
        assert_eq!(
            unsupported(&text.replace(find, replace), &statuses).len(),
            1,
            "{replace}"
        );
    }
}

#[test]
fn every_claim_and_case_that_a_page_names_exists() {
    let project = Project::at(&checkout()).unwrap();
    let claims: BTreeSet<_> = statuses().into_iter().map(|status| status.id).collect();
    let cases: BTreeSet<_> = kemtls_tester::conformance::select(None, &[])
        .unwrap()
        .iter()
        .map(|case| case.id().to_owned())
        .collect();
    let mut pages = project.read_folder("proofs-notes", "md").unwrap();
    pages.extend(project.read_folder("docs", "md").unwrap());
    pages.insert("README.md".into(), read("README.md"));
    let (mut named, mut unknown) = (0, Vec::new());
    for (page, text) in &pages {
        for id in code_spans(text)
            .filter(|span| !span.contains([' ', '*', '<', '.']) && !span.ends_with('/'))
        {
            let known = match id.split_once('/') {
                Some((variant, _)) if VARIANTS.contains(&variant) => &claims,
                Some(("client" | "server", _)) => &cases,
                _ => continue,
            };
            named += 1;
            unknown.extend((!known.contains(id)).then(|| format!("{page}: {id}")));
        }
    }
    assert_eq!(unknown, Vec::<String>::new());
    assert!(named > 100);
}

#[test]
#[ignore = "needs kramdown-rfc"]
fn the_proposed_text_builds_as_a_draft() {
    let folder = TempDir::new().unwrap();
    let source = checkout().join(CONSIDERATIONS);
    let output = Command::new("kramdown-rfc")
        .arg(source)
        .env("KRAMDOWN_OFFLINE", "1")
        .current_dir(folder.path())
        .output()
        .expect("kramdown-rfc is on PATH");
    let xml = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    assert!(xml.contains("<rfc ") && xml.contains("all/early-data-kci"));
}
