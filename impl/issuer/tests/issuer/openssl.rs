//! OpenSSL 3.5 or later as an outside judge. `OPENSSL` names the program if it is not on PATH.

use std::path::Path;
use std::process::Command;

use kemtls::KemAlgorithm::*;
use kemtls_issuer::SignatureAlgorithm::*;
use kemtls_issuer::{TestPki, TestPkiOptions, files};

fn openssl(directory: &Path, arguments: &str) -> Option<Vec<u8>> {
    let program = std::env::var_os("OPENSSL").unwrap_or("openssl".into());
    let output = Command::new(program)
        .args(arguments.split(' '))
        .current_dir(directory)
        .output()
        .ok()?;
    output.status.success().then_some(output.stdout)
}

#[test]
#[ignore = "needs OpenSSL 3.5"]
fn openssl_verifies_our_chains_and_reads_our_keys() {
    let shapes = [
        (MlKem512, MlDsa44),
        (MlKem768, MlDsa65),
        (MlKem1024, MlDsa87),
        (X25519, EcdsaP256),
        (MlKem768, EcdsaP384),
        (MlKem768, EcdsaP521),
        (MlKem768, Ed25519),
        (MlKem768, Rsa),
    ];
    for (kem, signature) in shapes {
        let mut options = TestPkiOptions::default();
        (options.kem, options.signature, options.intermediates) = (kem, signature, 1);
        let (pki, directory) = (
            TestPki::with(options).unwrap(),
            tempfile::tempdir().unwrap(),
        );
        pki.write_to(directory.path()).unwrap();
        files::write_private_key(&directory.path().join("issuer.key"), pki.issuer.key()).unwrap();
        let run = |arguments: &str| openssl(directory.path(), arguments);

        let verify = |rest| {
            run(&format!(
                "verify -x509_strict -check_ss_sig -CAfile ca.pem -untrusted server.pem {rest}"
            ))
            .is_some()
        };
        assert!(
            verify("-purpose sslserver -verify_hostname localhost -verify_ip ::1 server.pem"),
            "{options:?}"
        );
        assert!(!verify("-verify_hostname other.example server.pem"));
        // Its purpose sslclient does not know that a KEM key has keyEncipherment alone.
        assert!(verify("client.pem"), "{options:?}");
        for (file, key) in [
            ("server.key", &pki.server.key),
            ("issuer.key", pki.issuer.key()),
        ] {
            assert_eq!(
                run(&format!("pkey -in {file} -pubout -outform DER")).unwrap(),
                key.public_key_der()
            );
        }
    }
}
