//! `compromise`, and its table in the report.

use std::fs;

use serde_json::json;

use crate::{Exported, kemtls};

const TABLE: &str = "proofs-notes/compromise.toml";

#[test]
fn each_variant_has_sets_for_every_stage_and_for_authentication() {
    let copy = Exported::new();
    for variant in ["kemtls", "kemtls-mutual", "pdk", "pdk-mutual"] {
        let document = kemtls(&copy.root(), &["compromise", variant, "--json"]).json();
        let sets = |name: &str| {
            let mut properties = document["properties"].as_array().unwrap().iter();
            let found = properties.find(|it| it["name"].as_str().unwrap().contains(name));
            found.map(|it| it["minimal_sets"].clone())
        };
        let late = if variant.ends_with("mutual") {
            json!(["server-key", "client-key", "ephemeral"])
        } else {
            json!(["server-key", "ephemeral"])
        };
        assert_eq!(
            sets("s ap traffic, exp master"),
            Some(json!([["server-key-before"], late]))
        );
        assert_eq!(
            sets("server authentication"),
            Some(json!([["server-key-before"]]))
        );
        assert_eq!(sets("0-RTT").is_some(), variant.starts_with("pdk"));
        assert_eq!(sets("c ahs").is_some(), variant.starts_with("kemtls"));
    }
    kemtls(&copy.root(), &["compromise", "all"]).assert_fails(2, "pdk-mutual");
}

#[test]
fn stale_records_establish_no_table() {
    let copy = Exported::new();
    let page = || {
        kemtls(&copy.root(), &["report", "site"]);
        fs::read_to_string(copy.root().join("site/variants/pdk.html")).unwrap()
    };
    assert!(page().contains("server key + ephemeral") && !page().contains("Not established"));
    copy.append("models/tamarin/lib/schedule.spthy", "// edited\n");
    let refused = kemtls(&copy.root(), &["compromise", "pdk"]);
    refused.assert_fails(1, "stale");
    assert_eq!(refused.stdout, "");
    assert!(page().contains("Not established"));
}

#[test]
fn a_row_needs_both_directions_and_minimal_sets() {
    let copy = Exported::new();
    let attack = r#"attacks = ["pdk/server-impersonation"]"#;
    let bound = r#"bound = ["pdk/forward-secrecy"]"#;
    let set = |keys: &str| format!("{{ keys = [{keys}], {attack} }}");
    let (any, before) = (set(r#""server-key""#), set(r#""server-key-before""#));
    for (row, cause) in [
        (format!("sets = [{any}]"), "no claim proves"),
        (
            format!("{bound}\nsets = [{any}, {before}]"),
            "server key before is not minimal",
        ),
        (
            format!("{bound}\nsets = [{{ keys = [], attacks = [] }}]"),
            "has no attack",
        ),
        (
            format!("bound = [\"pdk/server-impersonation\"]\nsets = [{any}]"),
            "no claim pdk/server-impersonation with expected = \"holds\"",
        ),
    ] {
        let table = format!("version = 1\n[[property]]\nvariants = [\"pdk\"]\nname = \"x\"\n{row}");
        fs::write(copy.root().join(TABLE), table).unwrap();
        kemtls(&copy.root(), &["compromise", "pdk"]).assert_fails(2, cause);
    }
    kemtls(&copy.root(), &["audit"]).assert_fails(1, "compromise.toml: x: the ledger has no claim");
}
