//! A PKI on disk, and the tester pointed at one of our peers.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use kemtls::KemAlgorithm;
use kemtls_issuer::{KeyPair, SignatureAlgorithm, TestPki, TestPkiOptions};
use kemtls_oracle::keys;
use kemtls_tester::Role;
use kemtls_tester::conformance::{CaseResult, Options, Outcome, Report, test_client, test_server};

use crate::peers::{self, CLIENT_VARIABLE};

pub struct Bench {
    directory: tempfile::TempDir,
    ca_key: Arc<KeyPair>,
}

impl Bench {
    pub fn new() -> Bench {
        Bench::with(KemAlgorithm::MlKem768)
    }

    pub fn with(kem: KemAlgorithm) -> Bench {
        let mut shape = TestPkiOptions::default();
        (shape.kem, shape.signature) = (kem, SignatureAlgorithm::Ed25519);
        let directory = tempfile::tempdir().unwrap();
        let pki = TestPki::with(shape).unwrap();
        pki.write_to(directory.path()).unwrap();
        let ca_key = Arc::new(KeyPair::from_der(pki.issuer.key().secret_pkcs8_der()).unwrap());
        Bench { directory, ca_key }
    }

    pub fn pki(&self) -> &Path {
        self.directory.path()
    }

    /// For a peer in this role, with every key given. `patterns` leave the role out.
    pub fn options(&self, role: Role, patterns: &[&str]) -> Options {
        let file = |name: &str| self.pki().join(name);
        let (theirs, ours) = match role {
            Role::Server => ("server", "client"),
            Role::Client => ("client", "server"),
        };
        let (chain, key) = (file(&format!("{ours}.pem")), file(&format!("{ours}.key")));
        let mut options = Options::default();
        options.anchors = keys::load_certificates(&file("ca.pem")).unwrap();
        options.identity = Some(keys::load_identity(&chain, &key).unwrap());
        options.ca_key = Some(self.ca_key.clone());
        options.stored_key =
            (role == Role::Server).then(|| keys::load_public_key(&file("server.pub")).unwrap());
        options.patterns = patterns.iter().map(|it| format!("{theirs}/{it}")).collect();
        // No test here may depend on how busy the machine is.
        options.timeout = Duration::from_secs(60);
        options
    }

    pub fn run(&self, role: Role, words: &str, patterns: &[&str]) -> Report {
        self.run_with(role, words, &self.options(role, patterns))
    }

    pub fn run_with(&self, role: Role, words: &str, options: &Options) -> Report {
        if role == Role::Server {
            let server = peers::server(self.pki(), words);
            return test_server(&server.address.to_string(), options).unwrap();
        }
        let command = client_command("peers::client_process", words, self.pki());
        test_client(&command, options).unwrap()
    }
}

/// This test program, running one of its ignored tests as a client.
pub fn client_command(test: &str, words: &str, pki: &Path) -> Vec<OsString> {
    let arguments = format!("{CLIENT_VARIABLE}={{port}};{words};{}", pki.display());
    let mut command = vec!["env".into(), arguments.into()];
    command.push(std::env::current_exe().unwrap().into());
    command.extend(["--ignored", "--exact", test].map(Into::into));
    command
}

/// The result whose id ends like this.
pub fn case<'a>(report: &'a Report, id: &str) -> &'a CaseResult {
    let found = report.cases.iter().find(|case| case.id.ends_with(id));
    found.unwrap_or_else(|| panic!("{id} is not in {:#?}", report.cases))
}

/// Each failure, as `id: detail`.
pub fn failures(report: &Report) -> Vec<String> {
    let failed = report.cases.iter().filter(|it| it.outcome == Outcome::Fail);
    failed
        .map(|it| format!("{}: {}", it.id, it.detail))
        .collect()
}

#[track_caller]
pub fn assert_success(report: &Report) {
    assert!(report.is_success(), "{:#?}", failures(report));
}

#[track_caller]
pub fn assert_case(report: &Report, id: &str, outcome: Outcome, detail: &str) {
    let case = case(report, id);
    assert!(
        case.outcome == outcome && case.detail.contains(detail),
        "{case:#?}"
    );
}
