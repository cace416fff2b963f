//! `kemtls conform` as a process: against `kemtls server` and `client`, and against rustls-authkem.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use kemtls_issuer::{TestPki, files};
use serde_json::Value;

const KEMTLS: &str = env!("CARGO_BIN_EXE_kemtls");
const SERVER_KEYS: &str = "--cert server.pem --key server.key";
const COMPAT: &str = "--compat rustls-authkem";
/// A checkout of kemtls/rustls-authkem with its examples built: see proofs-notes/interoperability.md.
const RUSTLS_VARIABLE: &str = "KEMTLS_RUSTLS_AUTHKEM";

fn pki() -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    let pki = TestPki::generate().unwrap();
    pki.write_to(directory.path()).unwrap();
    directory
}

fn kemtls(directory: &Path, arguments: &str) -> Command {
    let mut command = Command::new(KEMTLS);
    command.args(arguments.split_whitespace());
    command.current_dir(directory).stdin(Stdio::null());
    command
}

fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

/// A process that has printed `listening on ADDRESS`.
struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(mut command: Command) -> Server {
        let command = command.stdout(Stdio::null()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap());
        let mut line = String::new();
        log.read_line(&mut line).unwrap();
        std::thread::spawn(move || std::io::copy(&mut log, &mut std::io::sink()));
        let address = line.trim().strip_prefix("listening on ").unwrap().into();
        Server { process, address }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn report(output: &Output, status: i32) -> Value {
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
fn assert_case(report: &Value, id: &str, outcome: &str, phrases: &[&str]) {
    let mut cases = report["cases"].as_array().unwrap().iter();
    let case = cases.find(|case| case["id"] == id).unwrap();
    let detail = case["detail"].as_str().unwrap();
    let says_all = phrases.iter().all(|phrase| detail.contains(phrase));
    assert!(case["outcome"] == outcome && says_all, "{case:#}");
}

#[test]
fn a_server_is_diagnosed_and_then_passes_under_the_printed_profile() {
    let pki = pki();
    let serve = format!("server --listen 127.0.0.1:0 {SERVER_KEYS} --echo {COMPAT}");
    let server = Server::start(kemtls(pki.path(), &serve));
    let id = "server/full/finished/all-zero";
    let conform = |options: &str| {
        let arguments = format!("conform server {} --ca ca.pem {options}", server.address);
        let mut command = kemtls(pki.path(), &arguments);
        command.args(["--json", "--timeout", "60", "--case", id]);
        command.output().unwrap()
    };
    let failed = report(&conform("--junit out.xml"), 1);
    assert_case(&failed, "server/full/handshake/honest", "fail", &["48"]);
    let junit = || fs::read_to_string(pki.path().join("out.xml")).unwrap();
    assert!(junit().contains(r#"tests="2" skipped="1" failures="1" errors="0""#));

    let profile = failed["profile"].as_str().unwrap();
    fs::write(pki.path().join("peer.toml"), profile).unwrap();
    let passed = report(&conform("--profile peer.toml --junit out.xml"), 0);
    assert_case(&passed, id, "pass", &["decrypt_error", "AuthKEM 4.3.3"]);
    assert!(junit().contains(r#"tests="1" skipped="0" failures="0""#));
}

#[test]
fn our_client_command_passes() {
    let pki = pki();
    let cases = "--case client/*/honest --case client/*/finished/all-zero --case client/*/bad-tag";
    let conform = format!("conform client {SERVER_KEYS} --client-ca ca.pem --timeout 60 {cases}");
    let client = "client 127.0.0.1:{port} --ca ca.pem --cert client.pem --key client.key \
                  --stored-key server.pub --early-data";
    let run = |options: &str| {
        let mut command = kemtls(pki.path(), &conform);
        command.args(["--", KEMTLS]).args(client.split_whitespace());
        let output = command.args(options.split_whitespace()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        text(&output.stdout).to_owned()
    };
    let report = run("--resend-early-data");
    assert!(
        report.contains("    1  the client does not offer this group\n"),
        "{report}"
    );
    assert!(report.ends_with(" 0 failed, 1 skipped\n"), "{report}");
    // It then hangs up wherever its 0-RTT data is declined, which is no fault.
    assert!(run("").contains(" 0 failed"));
}

#[test]
fn bad_certificates_come_from_the_ca_key_or_from_a_pki_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let pki = TestPki::generate().unwrap();
    pki.write_to(folder.path()).unwrap();
    files::write_private_key(&folder.path().join("ca.key"), pki.issuer.key()).unwrap();
    for (keys, ca, outcome) in [
        (format!("{SERVER_KEYS} --ca-key ca.key"), "ca.pem", "pass"),
        (SERVER_KEYS.into(), "ca.pem", "skip"),
        (String::new(), "{pki}/ca.pem", "pass"),
    ] {
        let conform = format!(
            "conform client {keys} --json --timeout 60 --case */expired --case */forged-issuer --"
        );
        let mut command = kemtls(folder.path(), &conform);
        command.args([KEMTLS, "client", "127.0.0.1:{port}", "--ca", ca]);
        let report = report(&command.output().unwrap(), 0);
        assert_case(&report, "client/full/certificate/expired", outcome, &[]);
        assert_eq!(
            report["untested"].to_string().contains("--ca-key"),
            outcome == "skip"
        );
    }
}

#[test]
fn the_list_cites_a_source_for_every_case() {
    let list = |arguments| kemtls(Path::new("."), arguments).output().unwrap();
    let all = report(&list("conform list --json"), 0);
    let cases = all["cases"].as_array().unwrap();
    assert!(cases.len() >= 150);
    assert!(cases.iter().all(|case| case["source"] != ""));
    assert_eq!(
        text(&list("conform list server/full/*/wrong-context").stdout),
        "server/full/kem-encapsulation/wrong-context  refuse  AuthKEM 4.2\n"
    );
}

#[test]
fn bad_usage_is_one_line_and_overwrites_nothing() {
    let pki = pki();
    let key = fs::read(pki.path().join("server.key")).unwrap();
    fs::write(pki.path().join("bad.toml"), "version = 1\ncolour = 2").unwrap();
    let client = format!("conform client {SERVER_KEYS}");
    for (arguments, status, cause) in [
        ("conform list nothing/*".into(), 2, "no case matches"),
        (
            "conform server 127.0.0.1 --ca ca.pem".into(),
            2,
            "HOST:PORT",
        ),
        (
            format!("{client} --client-ca no.pem -- true {{port}}"),
            2,
            "no.pem",
        ),
        (
            format!("{client} --profile bad.toml -- true {{port}}"),
            2,
            "bad.toml",
        ),
        (
            format!("{client} --junit server.key -- true {{port}}"),
            2,
            "left alone",
        ),
        (
            format!("{client} --junit no/out.xml -- true {{port}}"),
            2,
            "no/out.xml",
        ),
        (
            format!("{client} --ca-key server.key -- true {{port}}"),
            2,
            "server.key: it must be the key of the CA",
        ),
        ("conform client -- true {port}".into(), 2, "{pki}"),
        (format!("{client} --jobs 0 -- true {{port}}"), 2, "jobs"),
        (
            format!("{client} --timeout 0 -- true {{port}}"),
            2,
            "timeout",
        ),
        (format!("{client} -- true"), 2, "{port}"),
        (format!("{client} -- ./missing {{port}}"), 3, "./missing"),
    ] {
        let output = kemtls(pki.path(), &arguments).output().unwrap();
        let error = text(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{arguments}: {error}");
        assert!(
            error.contains(cause) && error.lines().count() == 1,
            "{error}"
        );
    }
    assert_eq!(fs::read(pki.path().join("server.key")).unwrap(), key);
}

/// The directory of its test certificates, and that of its example programs.
fn rustls() -> (PathBuf, PathBuf) {
    let checkout = std::env::var_os(RUSTLS_VARIABLE).expect(RUSTLS_VARIABLE);
    let checkout = fs::canonicalize(checkout).unwrap();
    let examples = checkout.join("target/debug/examples");
    (checkout.join("test-ca/x25519"), examples)
}

const DEPARTURES: &[&str] = &[
    "completes if",
    "type 48",
    "\"s finished\"",
    "\"c finished\"",
];

#[test]
#[ignore = "needs rustls-authkem"]
fn with_the_server_of_rustls_authkem() {
    let (keys, examples) = rustls();
    let server = Server::start(Command::new(examples.join("server")));
    let run = |command: &str, options: &str| {
        let peer = format!(
            "{} --ca inter.cert --server-name servername",
            server.address
        );
        let mut command = kemtls(&keys, &format!("{command} {peer} {options}"));
        command.output().unwrap()
    };
    let client = run("client", COMPAT);
    assert!(client.status.success() && text(&client.stdout).contains("Hello World!"));
    assert_eq!(run("client", "--groups x25519").status.code(), Some(1));

    let plain = report(&run("conform server", "--json --timeout 60"), 1);
    assert_case(&plain, "server/full/handshake/honest", "fail", DEPARTURES);
    let cases = "--json --timeout 60 --case server/full/kem-encapsulation/*";
    let compatible = report(&run("conform server", &format!("{COMPAT} {cases}")), 1);
    for (row, outcome, phrase) in [
        ("wrong-context", "fail", "accepted"),
        ("spans-key-change", "fail", "accepted"),
        ("after-close-notify", "fail", "accepted"),
        ("after-encrypted-ccs", "fail", "accepted"),
        ("after-empty-record", "fail", "accepted"),
        ("encapsulation-short", "pass", "hung up"),
        ("small-order-point", "pass", "hung up"),
    ] {
        let id = format!("server/full/kem-encapsulation/{row}");
        assert_case(&compatible, &id, outcome, &[phrase]);
    }
}

#[test]
#[ignore = "needs rustls-authkem"]
fn with_the_client_of_rustls_authkem() {
    let (keys, examples) = rustls();
    let (client, identity) = (examples.join("client"), "--cert end.cert --key end.key");
    let serve = format!("server --listen 127.0.0.1:0 {identity} --echo {COMPAT}");
    let server = Server::start(kemtls(&keys, &serve));
    let mut command = Command::new(&client);
    let command = command.arg(&server.address).stdout(Stdio::null());
    let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
    // It names the suite once the handshake is done, and then waits for the server to close.
    let first_line = BufReader::new(process.stderr.take().unwrap())
        .lines()
        .next();
    process.kill().unwrap();
    process.wait().unwrap();
    assert!(
        first_line
            .unwrap()
            .unwrap()
            .starts_with("Current ciphersuite")
    );

    let conform = |options: &str| {
        let arguments = format!("conform client {identity} --json --timeout 60 {options} --");
        let mut command = kemtls(&keys, &arguments);
        report(
            &command
                .arg(&client)
                .arg("127.0.0.1:{port}")
                .output()
                .unwrap(),
            1,
        )
    };
    assert_case(
        &conform(""),
        "client/full/handshake/honest",
        "fail",
        DEPARTURES,
    );
    let faults = [
        ("client/requested/handshake/honest", "not implemented"),
        ("client/full/finished/spans-key-change", "accepted"),
        ("client/full/server-hello/session-id-not-echoed", "accepted"),
    ];
    let cases = faults.map(|(id, _)| format!("--case {id}")).join(" ");
    let compatible = conform(&format!("{COMPAT} {cases}"));
    for (id, phrase) in faults {
        assert_case(&compatible, id, "fail", &[phrase]);
    }
}
