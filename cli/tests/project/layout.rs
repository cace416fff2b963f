use std::collections::BTreeSet;
use std::process::Command;

use crate::{checkout, read};

/// The names of a package and of all that it needs to build, with any feature.
fn closure(package: &str) -> BTreeSet<String> {
    let arguments = [
        "metadata",
        "--format-version=1",
        "--locked",
        "--all-features",
    ];
    let output = Command::new(env!("CARGO"))
        .args(arguments)
        .current_dir(checkout())
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let find = |list: &'_ serde_json::Value, key: &str, value: &serde_json::Value| {
        list.as_array()
            .unwrap()
            .iter()
            .find(|item| item[key] == *value)
            .unwrap()
            .clone()
    };
    let mut pending = vec![find(&metadata["packages"], "name", &package.into())["id"].clone()];
    let (mut seen, mut names) = (BTreeSet::new(), BTreeSet::new());
    while let Some(id) = pending.pop() {
        if !seen.insert(id.to_string()) {
            continue;
        }
        names.insert(
            find(&metadata["packages"], "id", &id)["name"]
                .as_str()
                .unwrap()
                .to_owned(),
        );
        for dependency in find(&metadata["resolve"]["nodes"], "id", &id)["deps"]
            .as_array()
            .unwrap()
        {
            if dependency["dep_kinds"]
                .as_array()
                .unwrap()
                .iter()
                .any(|kind| kind["kind"] != "dev")
            {
                pending.push(dependency["pkg"].clone());
            }
        }
    }
    names
}

#[test]
fn the_specification_and_the_implementation_share_no_protocol_code_and_no_kem() {
    let (library, oracle) = (closure("kemtls"), closure("kemtls-oracle"));
    let ours = |names: &BTreeSet<String>| {
        names
            .iter()
            .filter(|name| name.starts_with("kemtls"))
            .cloned()
            .collect::<Vec<_>>()
    };
    assert_eq!(ours(&library), ["kemtls", "kemtls-core", "kemtls-oqs"]);
    assert_eq!(ours(&oracle), ["kemtls-oracle", "kemtls-spec"]);
    assert!(library.contains("oqs-sys") && !oracle.contains("oqs-sys"));
    for kem in ["ml-kem", "x25519-dalek"] {
        assert!(oracle.contains(kem) && !library.contains(kem), "{kem}");
    }
    assert_eq!(closure("kemtls-spec").len(), 1);
}

#[test]
fn both_copies_of_the_workflow_are_the_same() {
    assert_eq!(read("CI.yml"), read(".github/workflows/CI.yml"));
}
