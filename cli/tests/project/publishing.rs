//! `report`, and text that must stay text wherever it is published.

use std::fs;
use std::path::Path;

use kemtls_evidence::Project;

use crate::{Exported, assert_printable, cite, kemtls};

const HOSTILE: &str = r#"<script>alert(1)</script> & 100% {sure} "quoted""#;

pub fn with_hostile_statement() -> Exported {
    let copy = Exported::new();
    let checks = "tamarin = { model = 'pdk/main.spthy', lemma = 'honest_run' }\nproverif = { model = 'pdk/main.pv', query = 'honest_run' }";
    let entry = format!(
        "\n[[claim]]\nids = ['pdk/hostile']\nstatement = '{HOSTILE}'\nexpected = 'holds'\nkind = 'witness'\n{checks}\n"
    );
    copy.append("proofs-notes/claims.toml", &entry);
    copy.append(
        "proofs-notes/comparison.md",
        &format!("\n{HOSTILE} [link](javascript:alert(1))\n"),
    );
    copy
}

#[test]
fn the_site_is_whole_offline_and_escapes_its_text() {
    let copy = with_hostile_statement();
    let report = kemtls(&copy.root(), &["report", "site"]);
    assert_eq!(report.status, 0, "{}", report.stderr);
    let project = Project::at(&copy.root()).unwrap();
    let pages = project.read_folder("site", "html").unwrap();
    for (path, html) in &pages {
        assert!(
            html.matches("<script").count() == usize::from(path == "site/search.html")
                && !html.contains(" src=")
                && !html.contains("href=\"javascript"),
            "{path}"
        );
        for target in html
            .split(" href=\"")
            .skip(1)
            .filter_map(|rest| rest.split(['"', '#']).next())
        {
            let inside = copy
                .root()
                .join(Path::new(path).parent().unwrap())
                .join(target);
            assert!(
                target.starts_with("https://") || inside.exists(),
                "{path} links to {target}"
            );
        }
    }
    for claim in project.ledger().unwrap().claims {
        let page = &pages[&format!("site/claims/{}.html", claim.id)];
        assert!(
            page.matches("<figure>").count() >= claim.checks.len(),
            "{} lacks a source",
            claim.id
        );
        // Lean checks a trace without printing it.
        let is_traced =
            claim.expects_trace() && claim.check(kemtls_evidence::Prover::ProVerif).is_some();
        assert!(
            !is_traced || page.contains("<svg") || page.contains("open</span>"),
            "{} lacks a chart",
            claim.id
        );
    }
    assert!(pages["site/claims/pdk/hostile.html"].contains("&lt;script&gt;alert(1)"));
    assert!(pages["site/search.html"].contains("&lt;script&gt;alert(1)"));
    let index = &pages["site/index.html"];
    assert_eq!(index.find("<h2"), index.find("<h2 id=\"findings\""));
    assert!(index.contains("href=\"notes/primer.html\""));
    let attack = &pages["site/claims/pdk/unknown-key-share-with-copied-key.html"];
    for part in [
        "findings.html#5-the-fingerprint-binds-no-name",
        "MUST send server_name",
    ] {
        assert!(index.contains(part) && attack.contains(part), "{part}");
    }
    let secrecy = &pages["site/claims/kemtls/application-secrecy.html"];
    for part in [
        "lemma application_secrecy",
        "claim_application_secrecy",
        "no-sss",
        "pub fn C2_encapsulate_to_server",
    ] {
        assert!(secrecy.contains(part), "{part}");
    }
    let variant = &pages["site/variants/kemtls-mutual.html"];
    for part in [
        "[s ahs] KEMEncapsulation",
        "Authenticated Handshake and SSc",
        "<td>Main</td><td>the client's Finished</td>",
    ] {
        assert!(variant.contains(part), "{part}");
    }
}

#[test]
fn a_report_replaces_only_an_earlier_one_and_warns_of_stale_records() {
    let copy = Exported::new();
    fs::create_dir(copy.root().join("mine")).unwrap();
    fs::write(copy.root().join("mine/index.html"), "mine").unwrap();
    kemtls(&copy.root(), &["report", "mine"]).assert_fails(2, "would be overwritten");
    assert_eq!(
        fs::read_to_string(copy.root().join("mine/index.html")).unwrap(),
        "mine"
    );

    assert_eq!(kemtls(&copy.root(), &["report", "site"]).status, 0);
    copy.append("models/proverif/pdk/main.pv", "(* edited *)\n");
    kemtls(&copy.root(), &["report", "site"]).assert_fails(1, "stale");
    let page = fs::read_to_string(copy.root().join("site/claims/pdk/honest-run.html")).unwrap();
    assert!(page.contains("Do not cite this report") && page.contains("badge wrong"));
}

#[test]
fn control_characters_reach_no_terminal_reference_or_page() {
    let copy = Exported::new();
    // TOML and JSON escape alike.
    let controls = r"\u0000\u001b[2J\r\u007f\u009b\u202e\uffff";
    let entry = format!(
        r#"
        [[claim]]
        ids = ["pdk/controls"]
        statement = "Before{controls}after."
        topic = "{controls}"
        expected = "holds"
        kind = "witness"
        tamarin = {{ absent = "Before\n{controls}after." }}
        proverif = {{ model = "pdk/main.pv", query = "honest_run" }}
        "#
    );
    copy.append("proofs-notes/claims.toml", &entry);
    copy.append("proofs-notes/comparison.md", "\n\u{1b} &#27;\n");
    let path = copy
        .root()
        .join("proofs-notes/results/proverif/pdk/main.json");
    let mut record = fs::read_to_string(&path).unwrap();
    for field in [r#""prover_version": ""#, r#""subject": ""#] {
        assert!(record.contains(field));
        record = record.replace(field, &format!("{field}{controls}"));
    }
    fs::write(path, record).unwrap();
    copy.commit();

    let text = kemtls(&copy.root(), &["claims", "pdk/controls"]).stdout;
    assert!(text.contains("Before [2J after.") && !text.contains("Before\n"));
    assert_printable(&text);
    let document = kemtls(&copy.root(), &["claims", "pdk/controls", "--json"]);
    assert_printable(&document.stdout);
    let version = &document.json()["claims"][0]["results"][0]["version"];
    assert!(version.as_str().unwrap().contains("\u{9b}\u{202e}"));
    for format in ["bibtex", "kramdown-rfc", "xml2rfc"] {
        let arguments = [
            "pdk/controls",
            "--json",
            "--format",
            format,
            "--url",
            "https://example.org/a\u{1b}b",
            "--long",
        ];
        let document = cite(&copy, &arguments).json();
        assert_printable(document["citations"][0]["reference"].as_str().unwrap());
    }
    assert_eq!(kemtls(&copy.root(), &["report", "site"]).status, 0);
    let pages = Project::at(&copy.root())
        .unwrap()
        .read_folder("site", "html")
        .unwrap();
    assert!(pages["site/claims/pdk/controls.html"].contains("Before [2J after."));
    pages.values().for_each(|page| assert_printable(page));
}

#[test]
fn a_chart_is_printed_alone_and_keeps_text_as_text() {
    let copy = Exported::new();
    let id = "pdk/unknown-key-share-with-copied-key";
    let claims = |arguments: &[&str]| kemtls(&copy.root(), &[&["claims"], arguments].concat());
    let text = claims(&[id, "--chart", "text"]).stdout;
    assert!(
        text.starts_with("Client") && text.contains("Bob's public key") && !text.contains("REVEAL"),
        "{text}"
    );
    assert!(claims(&[id]).stdout.contains(&text));
    claims(&["pdk/*", "--chart", "svg"]).assert_fails(2, "--chart draws one claim");
    claims(&["pdk/forward-secrecy", "--chart", "svg"]).assert_fails(2, "has no trace");

    let record = copy
        .root()
        .join("proofs-notes/results/proverif/pdk/unnamed.json");
    let hostile = fs::read_to_string(&record)
        .unwrap()
        .replace("ServerHello", "<b>\\u001b");
    fs::write(record, hostile).unwrap();
    let svg = claims(&[id, "--chart", "svg"]).stdout;
    assert!(
        svg.starts_with("<svg") && svg.contains("&lt;b&gt;?") && !svg.contains("<b>"),
        "{svg}"
    );
}
