//! What the issuer makes and refuses. Path validation of its output is tested in `kemtls`.

mod openssl;

use der::Decode;
use kemtls::KemAlgorithm;
use kemtls::x509::PemOrDer;
use kemtls_issuer::{
    Authority, Error, KeyAlgorithm, KeyPair, Request, Role, SignatureAlgorithm, TestPki, files,
};

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(
        message.contains(cause),
        "{message:?} does not name {cause:?}"
    );
}

#[test]
fn every_key_is_fresh_and_survives_a_file() {
    let directory = tempfile::tempdir().unwrap();
    for algorithm in KeyAlgorithm::all() {
        assert_eq!(
            algorithm.name().to_lowercase().replace('-', "").parse(),
            Ok(algorithm)
        );
        let (key, path) = (
            KeyPair::generate(algorithm).unwrap(),
            directory.path().join(algorithm.name()),
        );
        assert_ne!(
            KeyPair::generate(algorithm).unwrap().public_key_der(),
            key.public_key_der()
        );
        files::write_private_key(&path, &key).unwrap();
        let read = KeyPair::from_file(&PemOrDer::read(&path).unwrap()).unwrap();
        assert_eq!(
            (read.algorithm(), read.public_key_der()),
            (algorithm, key.public_key_der())
        );
        assert_eq!(format!("{read:?}"), format!("KeyPair({algorithm})"));
    }
}

#[cfg(unix)]
#[test]
fn a_key_is_private_and_overwrites_nothing() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = tempfile::tempdir().unwrap();
    let [path, link, target] = ["key", "link", "target"].map(|name| directory.path().join(name));
    let write =
        |path| files::write_private_key(path, &KeyPair::generate(KemAlgorithm::X25519).unwrap());
    write(&path).unwrap();
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let before = std::fs::read(&path).unwrap();
    assert_refused(write(&path), "already exists");
    assert_eq!(std::fs::read(&path).unwrap(), before);
    symlink(&target, &link).unwrap();
    assert_refused(write(&link), "already exists");
    assert!(!target.exists());
}

#[test]
fn a_common_name_is_text_and_never_syntax() {
    let pki = TestPki::generate().unwrap();
    let name = "Zoë, O=Evil+CN=#00\\";
    let chain = pki
        .issuer
        .issue(pki.client.key.public_key_der(), &Request::client(name))
        .unwrap();
    let certificate = x509_cert::Certificate::from_der(&chain[0]).unwrap();
    let attributes: Vec<_> = certificate
        .tbs_certificate()
        .subject()
        .iter()
        .map(|part| part.value.value())
        .collect();
    assert_eq!(attributes, [name.as_bytes()]);
}

#[test]
fn a_certificate_that_could_never_validate_is_refused() {
    let pki = TestPki::generate().unwrap();
    let issue = |request| pki.issuer.issue(pki.server.key.public_key_der(), &request);
    assert!(issue(Request::server(["*.example.com", "::1"])).is_ok());
    for name in [
        "bücher.example",
        "a b",
        "*",
        "example.com.",
        "localhost:4433",
    ] {
        assert_refused(issue(Request::server([name])), "neither an IP address nor");
    }
    assert_refused(
        issue(Request::new(Role::Server, "nameless")),
        "needs a DNS name",
    );
    assert_refused(issue(Request::client("x".repeat(65))), "1 to 64 characters");
    assert_refused(issue(Request::authority("KEM CA")), "cannot sign");
    let huge = Request::client("huge")
        .with_extension("1.2.3", false, &[0; 65_000])
        .unwrap();
    assert_refused(issue(huge), "the limit is 65535");
}

#[test]
fn an_authority_needs_its_own_key_a_ca_certificate_and_room_below() {
    let key = || KeyPair::generate(SignatureAlgorithm::Ed25519).unwrap();
    let last = Authority::self_signed(
        key(),
        &Request::new(
            Role::Authority {
                path_length: Some(0),
            },
            "last",
        ),
    )
    .unwrap();
    assert_refused(
        last.subordinate(key(), &Request::authority("below")),
        "path length",
    );
    assert_refused(
        Authority::new(key(), vec![last.certificate().clone()]),
        "does not match",
    );
    assert_refused(
        last.subordinate(key(), &Request::client("leaf")),
        "not that of a CA",
    );
}
