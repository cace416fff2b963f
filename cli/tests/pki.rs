//! `kemtls keygen` and `kemtls cert`.

use std::path::Path;
use std::process::Command;

use kemtls::pki_types::ServerName;
use kemtls::verify::{ClientCertVerifier, ServerCertVerifier};
use kemtls::x509::{self, Verifier};

/// The exit status, and stdout followed by stderr.
fn kemtls(directory: &Path, arguments: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kemtls"));
    let output = command
        .args(arguments.split(' '))
        .current_dir(directory)
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

fn hierarchy() -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    for command in [
        "keygen --algorithm ml-dsa-87 --out root.key",
        "keygen --algorithm ECDSA-P256 --out ca.key",
        "keygen --out leaf.key --public-out leaf.pub",
        "cert ca --key root.key --name Root --out root.pem",
        "cert ca --key ca.key --name CA --path-length 0 --issuer-cert root.pem --issuer-key root.key --out ca.pem",
        "cert server --public-key leaf.pub --name *.example.com,::1 --days 7 --issuer-cert ca.pem --issuer-key ca.key --out server.pem",
        "cert client --key leaf.key --name alice --issuer-cert ca.pem --issuer-key ca.key --out client.pem",
    ] {
        assert_eq!(
            kemtls(directory.path(), command),
            (0, String::new()),
            "{command}"
        );
    }
    directory
}

#[test]
fn the_chains_validate_for_their_roles_and_names() {
    let directory = hierarchy();
    let path = |name| directory.path().join(name);
    let verifier = Verifier::load(path("root.pem")).unwrap();
    let [server, client] = ["server.pem", "client.pem"]
        .map(|chain| x509::load_identity(path(chain), path("leaf.key")).unwrap());
    let (server, client) = (server.chain(), client.chain());
    assert_eq!((server.len(), client.len()), (2, 2));
    for name in ["www.example.com", "::1"] {
        verifier
            .verify_server_cert(
                &server[0],
                &server[1..],
                &ServerName::try_from(name).unwrap(),
            )
            .unwrap();
    }
    verifier
        .verify_client_cert(&client[0], &client[1..])
        .unwrap();
    assert!(
        verifier
            .verify_client_cert(&server[0], &server[1..])
            .is_err()
    );

    let (status, output) = kemtls(directory.path(), "keygen -a x25519 -o new.key --json");
    let report: serde_json::Value = serde_json::from_str(&output).unwrap();
    assert_eq!((status, report["algorithm"].as_str()), (0, Some("X25519")));
}

#[test]
fn a_refusal_is_one_line_and_changes_no_file() {
    let directory = hierarchy();
    let snapshot = || {
        let paths = std::fs::read_dir(&directory)
            .unwrap()
            .map(|entry| entry.unwrap().path());
        paths
            .map(|path| (std::fs::read(&path).unwrap(), path))
            .collect::<std::collections::BTreeSet<_>>()
    };
    let before = snapshot();
    let cases = [
        ("keygen --out leaf.key", "leaf.key: already exists"),
        (
            "keygen --out new.key --public-out leaf.pub",
            "leaf.pub: already exists",
        ),
        ("keygen --out new.key --algorithm dsa", "unknown algorithm"),
        (
            "cert ca --key root.key --name Root --out root.pem",
            "root.pem: already exists",
        ),
        (
            "cert ca --key leaf.key --name Root --out new.pem",
            "ML-KEM-768 cannot sign",
        ),
        (
            "cert server --key leaf.key --name localhost --out new.pem",
            "give --issuer-cert",
        ),
        (
            "cert client --key leaf.key --name bob --issuer-cert ca.pem --issuer-key root.key --out new.pem",
            "does not match",
        ),
        (
            "cert ca --key root.key --name Deeper --issuer-cert ca.pem --issuer-key ca.key --out new.pem",
            "path length",
        ),
    ];
    for (command, cause) in cases {
        let (status, message) = kemtls(directory.path(), command);
        assert!(
            status == 2 && message.contains(cause) && message.lines().count() == 1,
            "{command}: {status} {message}"
        );
    }
    assert!(snapshot() == before);
}
