//! `kemtls vectors`: exit statuses and output.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// The exit status, stdout and stderr.
fn vectors(directory: &Path, arguments: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kemtls"));
    let output = command
        .current_dir(directory)
        .arg("vectors")
        .args(arguments.split(' '))
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code().unwrap(),
        text(output.stdout),
        text(output.stderr),
    )
}

#[test]
fn another_finished_label_is_named_and_its_profile_accepts_it() {
    let scratch = tempfile::tempdir().unwrap();
    let run = |arguments| vectors(scratch.path(), arguments);
    let profile = "version = 1\n[finished_labels]\nclient = \"client finished\"\n";
    fs::write(scratch.path().join("peer.toml"), profile).unwrap();
    assert_eq!(run("generate out --basic --profile peer.toml").0, 0);
    assert_eq!(run("check out --profile peer.toml").0, 0);

    let (status, stdout, stderr) = run("check out/kemtls.json");
    assert_eq!((status, stderr.lines().count()), (1, 1));
    assert!(
        stdout.contains(r#"HKDF-Expand-Label(Main, "tls13 client finished", "", 32)"#),
        "{stdout}"
    );

    let report: Value = serde_json::from_str(&run("check out --json").1).unwrap();
    assert_eq!(
        report["files"][3]["first_wrong"]["name"],
        "client finished key"
    );
}

#[test]
fn bad_input_exits_2_and_nothing_is_overwritten() {
    let scratch = tempfile::tempdir().unwrap();
    let run = |arguments| vectors(scratch.path(), arguments);
    assert_eq!(run("check .").0, 2);
    let mine = scratch.path().join("pdk.json");
    fs::write(&mine, "my work").unwrap();
    for arguments in [
        "generate . --basic",
        "check pdk.json",
        "generate out --profile pdk.json",
    ] {
        let (status, _, stderr) = run(arguments);
        assert_eq!((status, stderr.lines().count()), (2, 1), "{arguments}");
        assert!(stderr.contains("pdk.json"), "{stderr}");
    }
    assert_eq!(fs::read_to_string(&mine).unwrap(), "my work");
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);
    assert_eq!(run("generate . --basic --force").0, 0);
    assert_eq!(run("check .").0, 0);
}
