//! `kemtls difftest`, alone and against adapters.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

const KEMTLS: &str = env!("CARGO_BIN_EXE_kemtls");
const EXAMPLE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/examples/key_schedule_adapter.py"
);
const CLIENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/client_adapter.py");

fn difftest(arguments: &[&str]) -> Output {
    Command::new(KEMTLS)
        .arg("difftest")
        .args(arguments)
        .output()
        .unwrap()
}

#[track_caller]
fn report(status: i32, arguments: &[&str]) -> Value {
    let output = difftest(&[arguments, &["--json"]].concat());
    assert_eq!(
        output.status.code(),
        Some(status),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
fn assert_error(status: i32, arguments: &[&str], cause: &str) {
    let output = difftest(arguments);
    let error = String::from_utf8_lossy(&output.stderr);
    assert_eq!(
        (output.status.code(), error.lines().count()),
        (Some(status), 1),
        "{error}"
    );
    assert!(error.contains(cause), "{error}");
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[test]
fn the_same_seed_gives_the_same_clean_run() {
    let arguments = ["--cases", "12", "--seed", "5"];
    let (first, second) = (report(0, &arguments), report(0, &arguments));
    assert_eq!(
        (&first["cases"], &first["disagreements"]),
        (&12.into(), &Value::Array(Vec::new()))
    );
    assert_eq!(first["compared"], second["compared"]);
    assert_ne!(
        first["compared"],
        report(0, &["--cases", "12", "--seed", "6"])["compared"]
    );
}

#[test]
fn zero_cases_fail() {
    assert_error(1, &["--cases", "0"], "no case was compared");
}

#[test]
fn our_adapter_passes_with_and_without_fixed_randomness() {
    let fixed = report(
        0,
        &["--cases", "15", "--against", &format!("'{KEMTLS}' adapter")],
    );
    let builtin = report(0, &["--cases", "15"]);
    assert_eq!(fixed["compared"], builtin["subjects"]["library"]);
    assert_eq!(
        fixed["compared"]["wire"],
        builtin["subjects"]["independent"]["wire"]
    );

    let own = report(
        0,
        &[
            "--cases",
            "15",
            "--against",
            &format!("'{KEMTLS}' adapter --own-randomness"),
        ],
    );
    let checks = serde_json::json!({"client against the specification": 15, "server against the specification": 15});
    assert_eq!(own["checks"], checks);
}

#[test]
fn the_python_key_schedule_passes_under_two_profiles() {
    let command = format!("python3 '{EXAMPLE}'");
    let run = report(0, &["--cases", "60", "--against", &command]);
    assert_eq!(
        run["compared"].as_object().unwrap().len(),
        17,
        "every derived secret: {}",
        run["compared"]
    );

    let folder = tempfile::tempdir().unwrap();
    let profile = folder.path().join("profile.toml");
    let other = kemtls_oracle::profile::named("rustls-authkem").unwrap();
    fs::write(&profile, kemtls_oracle::profile::to_toml(&other)).unwrap();
    report(
        0,
        &[
            "--cases",
            "10",
            "--against",
            &command,
            "--profile",
            text(&profile),
        ],
    );
}

#[test]
fn a_bug_in_an_adapter_is_named_saved_and_replayed() {
    let folder = tempfile::tempdir().unwrap();
    let (script, saved) = (
        folder.path().join("faulty.py"),
        folder.path().join("case.json"),
    );
    fs::write(
        &script,
        fs::read_to_string(EXAMPLE)
            .unwrap()
            .replace(r#"kem.get("SSc")"#, "None"),
    )
    .unwrap();
    let command = format!("python3 '{}'", text(&script));
    let arguments = [
        "--cases",
        "30",
        "--against",
        &command,
        "--save",
        text(&saved),
    ];
    assert_eq!(
        report(1, &arguments)["disagreements"][0]["field"],
        "secret Main"
    );

    let contents = fs::read_to_string(&saved).unwrap();
    let case = &serde_json::from_str::<Value>(&contents).unwrap()["case"];
    assert!(
        case["client"]["credential"].is_object(),
        "the bug needs client authentication"
    );
    assert_eq!(case["actions"], Value::Array(Vec::new()));
    assert_error(2, &arguments, "not overwritten");

    fs::write(
        &saved,
        format!("\u{feff}{}", contents.replace('\n', "\r\n")),
    )
    .unwrap();
    assert_error(
        1,
        &["--replay", text(&saved), "--against", &command],
        "secret Main",
    );
    report(
        0,
        &[
            "--replay",
            text(&saved),
            "--against",
            &format!("python3 '{EXAMPLE}'"),
        ],
    );
    assert_error(2, &["--replay", text(&saved)], "does not offer");
}

/// An adapter that greets properly, and then runs `rest` for each request.
fn scripted(folder: &Path, rest: &str) -> String {
    let script = folder.join("adapter.sh");
    let greeting = r#"{"version": 1, "roles": ["client"], "fixed_randomness": true}"#;
    fs::write(
        &script,
        format!("read -r line; echo '{greeting}'\nwhile read -r line; do {rest}; done\n"),
    )
    .unwrap();
    format!("sh '{}'", text(&script))
}

#[test]
fn an_adapter_that_does_no_work_never_passes() {
    let folder = tempfile::tempdir().unwrap();
    for (rest, field, found) in [
        ("echo '{}'", "record", "nothing"),
        ("exit", "adapter", "exited"),
        (":", "adapter", "no answer"),
        (r#"echo '{"wires": ""}'"#, "adapter", "unknown field"),
    ] {
        let timeout = if rest == ":" { "3" } else { "60" };
        let run = report(
            1,
            &[
                "--cases",
                "1",
                "--timeout",
                timeout,
                "--against",
                &scripted(folder.path(), rest),
            ],
        );
        let first = &run["disagreements"][0];
        assert_eq!(first["field"], field);
        assert_eq!(first["subject"], "adapter");
        assert!(
            first["implementation"].as_str().unwrap().contains(found),
            "{first}"
        );
    }
    let declining = scripted(folder.path(), r#"echo '{"unsupported": "everything"}'"#);
    let run = report(1, &["--cases", "3", "--against", &declining]);
    assert_eq!((&run["cases"], &run["skipped"]), (&0.into(), &3.into()));
}

#[test]
fn bad_input_gets_one_line_that_names_the_cause() {
    assert_error(
        3,
        &["--against", "no-such-kemtls-adapter"],
        "no-such-kemtls-adapter",
    );
    assert_error(2, &["--against", "'open"], "quote");
    assert_error(2, &["--against", "echo hello"], "is not an adapter");
    assert_error(2, &["--profile", "missing.toml"], "missing.toml");

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("case.json");
    for (contents, cause) in [
        ("", "case.json"),
        (r#"{"version": 2}"#, "version is 2"),
        (r#"{"version": 1}"#, "missing field"),
    ] {
        fs::write(&file, contents).unwrap();
        assert_error(2, &["--replay", text(&file)], cause);
    }
}

#[test]
fn the_python_client_is_compared_on_cases_within_its_capabilities() {
    let run = report(
        0,
        &[
            "--cases",
            "400",
            "--against",
            &format!("python3 '{CLIENT}'"),
        ],
    );
    assert!(run["cases"].as_u64() > Some(390), "{}", run["unsupported"]);
    assert!(run["coverage"]["variant kemtls"].as_u64() > Some(150));
    assert!(run["coverage"]["flight mutated plaintext"].as_u64() > Some(20));
}

#[test]
fn a_bug_in_the_python_client_is_shrunk_within_its_capabilities() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("faulty.py");
    let source = fs::read_to_string(CLIENT).unwrap();
    fs::write(
        &script,
        source.replace("require(name in", "require(True or name in"),
    )
    .unwrap();
    let run = report(
        1,
        &[
            "--cases",
            "100",
            "--against",
            &format!("python3 '{}'", text(&script)),
        ],
    );
    let case = &run["disagreements"][0]["replay"]["case"];
    assert_eq!(
        case["client"]["algorithms"]["groups"],
        serde_json::json!([29])
    );

    fs::write(&script, source.replace("[GROUP]", "[23]")).unwrap();
    let command = format!("python3 '{}'", text(&script));
    assert_error(
        2,
        &["--against", &command],
        "capabilities.groups has none of",
    );
}
