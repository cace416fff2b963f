//! `kemtls server`, `client` and `demo`, as processes talking over loopback.

mod delivery;
mod lifetime;
mod tunnel;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, ChildStderr, Command, Output, Stdio};
use std::sync::Arc;

use kemtls::{Variant, blocking};
use kemtls_issuer::TestPki;
use serde_json::{Value, json};

const SERVER: &str = "server --listen 127.0.0.1:0 --cert server.pem --key server.key";
const IDENTITY: &str = "--cert client.pem --key client.key";
const STORED: &str = "--stored-key server.pub";

/// A directory with a PKI, and in `other` an unrelated one.
struct Site {
    pki: TestPki,
    directory: tempfile::TempDir,
}

struct Server<'a> {
    site: &'a Site,
    process: Child,
    address: String,
    /// Most tests hold it open and never read it, as a careless supervisor would.
    log: BufReader<ChildStderr>,
}

impl Site {
    fn new() -> Self {
        let (pki, directory) = (TestPki::generate().unwrap(), tempfile::tempdir().unwrap());
        pki.write_to(directory.path()).unwrap();
        let other = directory.path().join("other");
        std::fs::create_dir(&other).unwrap();
        TestPki::generate().unwrap().write_to(&other).unwrap();
        Self { pki, directory }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    fn spawn(&self, arguments: &str) -> Child {
        let key_log = format!("{}.log", arguments.split(' ').next().unwrap());
        let mut command = Command::new(env!("CARGO_BIN_EXE_kemtls"));
        command
            .args(arguments.split_whitespace())
            .env("SSLKEYLOGFILE", key_log);
        self.start(command)
    }

    fn start(&self, mut command: Command) -> Child {
        command
            .current_dir(&self.directory)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    fn run(&self, arguments: &str, input: &[u8]) -> Output {
        let mut process = self.spawn(arguments);
        let mut stdin = process.stdin.take().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            process.wait_with_output().unwrap()
        })
    }

    fn serve(&self, options: &str) -> Server<'_> {
        Server::of(
            self,
            self.spawn(&format!("{SERVER} --handshake-timeout 300 {options}")),
        )
    }
}

impl<'a> Server<'a> {
    fn of(site: &'a Site, mut process: Child) -> Self {
        let (mut log, mut line) = (
            BufReader::new(process.stderr.take().unwrap()),
            String::new(),
        );
        log.read_line(&mut line).unwrap();
        let address = line
            .trim()
            .strip_prefix("listening on ")
            .expect(&line)
            .into();
        Self {
            site,
            process,
            address,
            log,
        }
    }

    fn connect(&self) -> blocking::Stream<TcpStream> {
        let config = Arc::new(self.site.pki.configs(Variant::Kemtls).unwrap().0);
        let socket = TcpStream::connect(&self.address).unwrap();
        socket.set_nodelay(true).unwrap();
        blocking::connect(config, TestPki::server_name(), socket).unwrap()
    }

    fn signal(&self, name: &str) {
        let script = format!("kill -s {name} {}", self.process.id());
        assert!(
            Command::new("sh")
                .args(["-c", &script])
                .status()
                .unwrap()
                .success()
        );
    }

    #[track_caller]
    fn await_log(&mut self, text: &str) {
        let mut lines = self.log.by_ref().lines();
        assert!(lines.any(|line| line.unwrap().contains(text)), "{text}");
    }

    fn client(&self, options: &str, input: &[u8]) -> Output {
        self.site.run(
            &format!(
                "client {} --ca ca.pem --handshake-timeout 300 {options}",
                self.address
            ),
            input,
        )
    }

    /// What was negotiated for an input that came back whole.
    fn negotiate(&self, options: &str, input: &[u8]) -> Value {
        let report: Value =
            serde_json::from_slice(&success(self.client(&format!("--json {options}"), input)))
                .unwrap();
        assert_eq!(report["received_hex"], hex::encode(input));
        report
    }
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[track_caller]
fn success(output: Output) -> Vec<u8> {
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

#[track_caller]
fn assert_fails(output: Output, status: i32, cause: &str) {
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        message.contains(cause) && message.lines().count() == 1,
        "{message:?} is not one line about {cause:?}"
    );
    assert_eq!(output.status.code(), Some(status), "{message}");
}

#[test]
fn one_server_runs_all_four_variants_and_their_fallbacks() {
    let site = Site::new();
    let server = site.serve("--echo --client-ca ca.pem --client-auth optional");
    let cases = [
        (String::new(), "kemtls"),
        ("--wait".into(), "kemtls"),
        ("--no-wait".into(), "kemtls"),
        (IDENTITY.into(), "kemtls-mutual"),
        (STORED.into(), "pdk"),
        ("--stored-key server.pem".into(), "pdk"),
        (format!("{STORED} {IDENTITY}"), "pdk-mutual"),
        ("--stored-key other/server.pub".into(), "kemtls"),
        (
            format!("--stored-key other/server.pub {IDENTITY}"),
            "kemtls-mutual",
        ),
    ];
    for (options, variant) in cases {
        let report = server.negotiate(&options, b"hello");
        assert_eq!(
            (&report["variant"], &report["group"]),
            (&json!(variant), &json!("X25519MLKEM768"))
        );
    }
    assert_eq!(success(server.client("", b"")), b"");

    let log = |name| std::fs::read_to_string(site.directory.path().join(name)).unwrap();
    let line = log("client.log")
        .lines()
        .find(|line| line.starts_with("CLIENT_TRAFFIC_SECRET_0"))
        .unwrap()
        .to_owned();
    assert!(log("server.log").contains(&line));
}

#[test]
fn a_large_input_is_echoed_without_deadlock() {
    let site = Site::new();
    let input: Vec<u8> = (0..32_000_000u32)
        .map(|index| (index % 251) as u8)
        .collect();
    assert!(success(site.serve("--echo").client("", &input)) == input);
}

#[test]
fn groups_suites_protocols_and_compat_are_negotiated() {
    let site = Site::new();
    let server = site.serve("--echo --alpn h2,echo");
    let report = server.negotiate(
        "--groups x25519,mlkem1024 --cipher-suites TLS_CHACHA20_POLY1305_SHA256 --alpn echo",
        b"x",
    );
    let negotiated =
        ["group", "hello_retry", "cipher_suite", "alpn"].map(|field| report[field].clone());
    assert_eq!(
        negotiated,
        [
            json!("MLKEM1024"),
            json!(true),
            json!("TLS_CHACHA20_POLY1305_SHA256"),
            json!("echo")
        ]
    );
    assert_fails(
        server.client("--groups x25519", b""),
        1,
        "handshake_failure",
    );
    assert_fails(
        server.client("--alpn other", b""),
        1,
        "no_application_protocol",
    );
    assert_fails(
        server.client("--compat rustls-authkem", b""),
        1,
        "bad_record_mac",
    );

    let server = site.serve("--echo --compat rustls-authkem");
    assert_eq!(
        server.negotiate("--compat rustls-authkem --groups x25519", b"x")["group"],
        "x25519"
    );
}

#[test]
fn a_profile_file_renumbers_and_relabels_both_ends() {
    let site = Site::new();
    let profile =
        "version = 1\n[code_points]\nmlkem768 = 0xfe99\n[finished_labels]\nclient = 'done'\n";
    std::fs::write(site.path("peer.toml"), profile).unwrap();
    let server = site.serve("--echo --client-ca ca.pem --profile peer.toml");
    let ours = format!("--profile peer.toml {IDENTITY}");
    assert_eq!(server.negotiate(&ours, b"x")["variant"], "kemtls-mutual");
    assert_fails(server.client(IDENTITY, b""), 1, "unsupported_certificate");
    let conform = format!(
        "conform server {} --ca ca.pem {ours} {STORED} --case */pdk-mutual/*/honest",
        server.address
    );
    success(site.run(&conform, b""));
}

#[test]
fn a_failed_handshake_exits_1_and_says_why() {
    let site = Site::new();
    let server = site.serve("--echo --client-ca ca.pem");
    assert_fails(server.client("", &[0; 500_000]), 1, "certificate_required");
    assert_fails(
        server.client("--cert other/client.pem --key other/client.key", b""),
        1,
        "bad_certificate",
    );
    assert_fails(
        server.client("--server-name other.example", b""),
        1,
        "not valid for the name other.example",
    );

    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let command = format!(
        "client {} --ca ca.pem --handshake-timeout 0.2",
        silent.local_addr().unwrap()
    );
    assert_fails(site.run(&command, b""), 1, "time");
}

#[test]
fn a_server_that_vanishes_is_not_a_success() {
    let site = Site::new();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let command = format!(
        "client {} --ca ca.pem --handshake-timeout 300",
        listener.local_addr().unwrap()
    );
    let config = Arc::new(site.pki.configs(Variant::Kemtls).unwrap().1);
    std::thread::spawn(move || {
        let mut stream = blocking::accept(config, listener.accept().unwrap().0).unwrap();
        stream.read_to_end(&mut Vec::new()).unwrap();
        stream.write_all(b"half").unwrap();
    });
    let output = site.run(&command, b"");
    assert_eq!(output.stdout, b"half");
    assert_fails(output, 1, "truncated");
}

#[test]
fn bad_input_exits_2_before_any_connection() {
    let site = Site::new();
    let server = site.serve("");
    let cases = [
        (
            "server --listen 127.0.0.1:0 --cert server.pem --key client.key".into(),
            "client.key: the private key does not match",
        ),
        (
            format!("{SERVER} --cert client.pem"),
            "each --cert needs one --key",
        ),
        (
            SERVER.replace("server.", "client."),
            "client.pem: clients would refuse the chain",
        ),
        (format!("{SERVER} --groups p256"), "unknown group \"p256\""),
        (
            format!("{SERVER} --client-ca server.pem"),
            "server.pem: holds no CA certificate",
        ),
        (format!("{SERVER} --handshake-timeout 0"), "positive"),
        (
            SERVER.replace("127.0.0.1:0", &server.address),
            "cannot listen on",
        ),
        ("client localhost --ca ca.pem".into(), "not HOST:PORT"),
        (
            format!("client {} --ca absent.pem", server.address),
            "absent.pem: ",
        ),
        (
            format!("client {} --ca ca.pem --stored-key ca.pem", server.address),
            "ca.pem: the key",
        ),
        ("demo --early-data".into(), "needs the variant pdk"),
    ];
    for (command, cause) in cases {
        assert_fails(site.run(&command, b""), 2, cause);
    }
}

#[test]
fn a_thousand_connections_are_served_beside_stalled_and_garbage_clients() {
    assert!(
        rlimit::increase_nofile_limit(4096).unwrap() >= 2048,
        "too few file descriptors"
    );
    let site = Site::new();
    let server = site.serve("--echo");
    let connect = || {
        let socket = TcpStream::connect(&server.address).unwrap();
        socket.set_nodelay(true).unwrap();
        socket
    };
    let nuisances: [&[u8]; 4] = [
        b"",
        b"\x16\x03\x03\x10\x00\x01",
        b"GET / HTTP/1.1\r\n\r\n",
        &[0x17; 3000],
    ];
    let _held: Vec<_> = (0..200)
        .map(|index| {
            let mut socket = connect();
            socket.write_all(nuisances[index % 4]).unwrap();
            socket
        })
        .collect();

    let config = Arc::new(site.pki.configs(Variant::Kemtls).unwrap().0);
    let handshake =
        |_| blocking::connect(config.clone(), TestPki::server_name(), connect()).unwrap();
    let mut streams: Vec<_> = (0..1000).map(handshake).collect();
    for (stream, number) in streams.iter_mut().zip(0u32..) {
        stream.write_all(&number.to_be_bytes()).unwrap();
    }
    for (stream, number) in streams.iter_mut().zip(0u32..) {
        let mut echoed = [0; 4];
        stream.read_exact(&mut echoed).unwrap();
        assert_eq!(echoed, number.to_be_bytes());
    }
}

#[test]
fn the_demo_shows_each_variants_flights() {
    let site = Site::new();
    let cases = [
        (
            "kemtls",
            "ClientHello | ServerHello EncryptedExtensions Certificate | KEMEncapsulation Finished request | Finished response",
        ),
        (
            "kemtls-mutual",
            "ClientHello | ServerHello EncryptedExtensions CertificateRequest Certificate | KEMEncapsulation Certificate | KEMEncapsulation | Finished request | Finished response",
        ),
        (
            "pdk --retry",
            "ClientHello | HelloRetryRequest | ClientHello | ServerHello EncryptedExtensions Finished | Finished request | response",
        ),
        (
            "pdk-mutual --early-data",
            "ClientHello Certificate 0-RTT request | ServerHello EncryptedExtensions KEMEncapsulation Finished | EndOfEarlyData Finished | response",
        ),
    ];
    for (options, expected) in cases {
        let trace: Value =
            serde_json::from_slice(&success(site.run(&format!("demo {options} --json"), b"")))
                .unwrap();
        let flights = trace["flights"].as_array().unwrap().iter().map(|flight| {
            let messages = flight["messages"].as_array().unwrap().iter();
            messages
                .map(|message| message["name"].as_str().unwrap())
                .collect::<Vec<_>>()
                .join(" ")
        });
        assert_eq!(flights.collect::<Vec<_>>().join(" | "), expected);
    }
    let table = String::from_utf8(success(site.run("demo", b""))).unwrap();
    assert!(
        table.contains("c ahs") && table.contains("the server is now implicitly authenticated"),
        "{table}"
    );
}
