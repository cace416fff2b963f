use kemtls::x509::{self, MAX_FILE_SIZE, PemOrDer};
use kemtls_issuer::{TestPki, TestPkiOptions};

use crate::support::assert_refused;

fn written() -> (TestPki, tempfile::TempDir) {
    let mut options = TestPkiOptions::default();
    options.intermediates = 1;
    let (pki, directory) = (
        TestPki::with(options).unwrap(),
        tempfile::tempdir().unwrap(),
    );
    pki.write_to(directory.path()).unwrap();
    (pki, directory)
}

#[test]
fn a_chain_reads_the_same_however_it_was_saved() {
    let (pki, directory) = written();
    let text = |name| std::fs::read_to_string(directory.path().join(name)).unwrap();
    let pem = text("server.pem");
    let forms = [
        pem.replace('\n', "\r\n"),
        pem.replace('\n', "\r"),
        pem.replace('\n', " \n\t  "),
        pem.replace("-----BEGIN", "\u{FEFF}-----BEGIN"),
        pem.replace("-----BEGIN", "subject=CN = é\n\n-----BEGIN") + "trailing text",
        pem.replace("-----\n-----BEGIN", "----------BEGIN")
            .trim_end()
            .into(),
        text("server.key") + &pem,
    ];
    let der: Vec<u8> = pki
        .server
        .chain
        .iter()
        .flat_map(|der| der.to_vec())
        .collect();
    for form in forms.iter().map(String::as_bytes).chain([&der[..]]) {
        assert_eq!(
            PemOrDer::parse(form).unwrap().certificates().unwrap(),
            pki.server.chain
        );
    }
}

#[test]
fn keys_are_found_in_der_and_beside_certificates() {
    let (pki, directory) = written();
    let bytes = |name| std::fs::read(directory.path().join(name)).unwrap();
    let combined = PemOrDer::parse(&[bytes("server.pem"), bytes("server.key")].concat()).unwrap();
    assert_eq!(
        x509::identity(&combined, &combined).unwrap().chain(),
        pki.server.chain
    );

    let key = PemOrDer::parse(pki.server.key.secret_pkcs8_der()).unwrap();
    let public_key = PemOrDer::parse(pki.server.key.public_key_der()).unwrap();
    assert!(
        x509::identity(&public_key, &key)
            .unwrap()
            .chain()
            .is_empty()
    );
    for name in ["server.pem", "server.pub"] {
        let stored = x509::load_stored_key(directory.path().join(name)).unwrap();
        assert_eq!(
            stored.fingerprint(),
            pki.server.identity().unwrap().fingerprint()
        );
    }
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let (_, directory) = written();
    let path = |name| directory.path().join(name);
    let key = std::fs::read_to_string(path("server.key")).unwrap();
    let cases = [
        (String::new(), "the file is empty"),
        ("hello".into(), "not a certificate or unencrypted key"),
        (key[..key.len() / 2].into(), "a PEM block has no END line"),
        (
            key.replacen("\nM", "\n!", 1),
            "a PEM block is not valid base64",
        ),
        (
            key.replace("PRIVATE", "ENCRYPTED PRIVATE"),
            "the private key is encrypted",
        ),
        (key.repeat(2), "holds more than one private key"),
        (
            std::fs::read_to_string(path("server.pem")).unwrap(),
            "holds no private key",
        ),
        (
            std::fs::read_to_string(path("client.key")).unwrap(),
            "the private key does not match",
        ),
        (
            " ".repeat(MAX_FILE_SIZE + 1),
            "larger than the limit of 4194304 bytes",
        ),
    ];
    for (content, fault) in cases {
        std::fs::write(path("bad.key"), content).unwrap();
        assert_refused(
            x509::load_identity(path("server.pem"), path("bad.key")),
            &format!("bad.key: {fault}"),
        );
    }
    assert_refused(x509::Verifier::load(path("absent.pem")), "absent.pem: ");
    assert_refused(
        x509::Verifier::load(path("server.key")),
        "server.key: holds no certificate",
    );
}
