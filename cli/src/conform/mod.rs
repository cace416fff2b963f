//! `kemtls conform`: the black-box tester.

mod print;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use kemtls::x509::PemOrDer;
use kemtls_issuer::{KeyPair, TestPki};
use kemtls_oracle::keys;
use kemtls_process::Folder;
use kemtls_tester::conformance::{Error, Options, Outcome as CaseOutcome, Report};

use crate::outcome::{self, Failure, Outcome};
use crate::profile::ProfileOptions;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Test any implementation over TCP, against the specification
    #[command(subcommand)]
    Conform(Conform),
}

#[derive(clap::Subcommand)]
pub enum Conform {
    /// Test a running server
    Server(Server),
    /// Test a client, by running its command once for each case
    Client(Client),
    /// List the cases, with what each demands and the text that it cites
    List {
        /// Globs over case ids, such as 'server/pdk/*'
        #[arg(value_name = "PATTERN")]
        patterns: Vec<String>,
        /// Print one JSON document
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
pub struct Server {
    /// Where the server listens
    #[arg(value_name = "HOST:PORT")]
    address: String,
    /// The CA certificates that the server's chain leads to
    #[arg(long, value_name = "FILE")]
    ca: PathBuf,
    /// The name in the server's certificate [default: HOST]
    #[arg(long, value_name = "NAME")]
    server_name: Option<String>,
    /// A client certificate chain, for the mutual cases
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// Its private key
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// The server's certificate or public key, for the PDK cases
    #[arg(long, value_name = "FILE")]
    stored_key: Option<PathBuf>,
    /// Hold the server to this policy, instead of accepting the one that it shows
    #[arg(long, value_parser = ["optional", "required"])]
    client_auth: Option<String>,
    #[command(flatten)]
    run: Run,
}

#[derive(clap::Args)]
pub struct Client {
    /// A server certificate chain that the client trusts [default: a new test PKI, in {pki}]
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// Its private key
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// The CA certificates that the client's chain leads to, for the mutual cases
    #[arg(long, value_name = "FILE")]
    client_ca: Option<PathBuf>,
    #[command(flatten)]
    run: Run,
    /// The client, which connects to 127.0.0.1 at {port}
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

#[derive(clap::Args)]
struct Run {
    /// The key of the CA that issued --cert, to make expired, misnamed and other bad certificates
    #[arg(long, value_name = "FILE", requires = "cert")]
    ca_key: Option<PathBuf>,
    #[command(flatten)]
    profile: ProfileOptions,
    /// ALPN protocols, comma-separated, for a peer that needs one
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    alpn: Vec<String>,
    /// Run only the cases that match this glob (may be repeated)
    #[arg(long = "case", value_name = "PATTERN")]
    cases: Vec<String>,
    /// Also fail another alert, no alert, and any other legal difference
    #[arg(long)]
    strict: bool,
    /// How long the peer may stay silent
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    timeout: Duration,
    /// How many cases run at once [default: 1 for a server, 4 for a client]
    #[arg(long, value_name = "N")]
    jobs: Option<usize>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Show every case, and not only those to look at
    #[arg(long, short)]
    verbose: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let parsed = text.parse().ok();
    let duration = parsed.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("not a number of seconds")
}

pub fn run(Command::Conform(command): Command) -> Outcome {
    match command {
        Conform::Server(server) => test_server(server),
        Conform::Client(client) => test_client(client),
        Conform::List { patterns, json } => {
            let cases =
                kemtls_tester::conformance::select(None, &patterns).map_err(Failure::input)?;
            print::cases(&cases, json)
        }
    }
}

fn test_server(server: Server) -> Outcome {
    let mut options = server.run.options()?;
    options.anchors = keys::load_certificates(&server.ca).map_err(Failure::input)?;
    if let Some((cert, key)) = server.cert.zip(server.key) {
        options.identity = Some(keys::load_identity(&cert, &key).map_err(Failure::input)?);
    }
    if let Some(path) = server.stored_key {
        options.stored_key = Some(keys::load_public_key(&path).map_err(Failure::input)?);
    }
    options.server_name = server.server_name;
    options.requires_certificate = server.client_auth.map(|policy| policy == "required");
    let report = kemtls_tester::conformance::test_server(&server.address, &options);
    server
        .run
        .conclude(&report.map_err(|error| server.run.failure(error))?)
}

fn test_client(mut client: Client) -> Outcome {
    outcome::clean_up_on_signal()?;
    let mut options = client.run.options()?;
    let _own_pki = match client.cert.as_ref().zip(client.key.as_ref()) {
        Some((cert, key)) => {
            options.identity = Some(keys::load_identity(cert, key).map_err(Failure::input)?);
            None
        }
        None => Some(make_pki(&mut client.command, &mut options)?),
    };
    if let Some(path) = &client.client_ca {
        options.anchors = keys::load_certificates(path).map_err(Failure::input)?;
    }
    let report = kemtls_tester::conformance::test_client(&client.command, &options);
    client
        .run
        .conclude(&report.map_err(|error| client.run.failure(error))?)
}

/// Gives the tester a throwaway PKI, and the client's command its folder.
fn make_pki(command: &mut [OsString], options: &mut Options) -> Result<Folder, Failure> {
    const PLACEHOLDER: &str = "{pki}";
    let is_wanted = |word: &OsString| word.to_str().is_some_and(|it| it.contains(PLACEHOLDER));
    if !command.iter().any(is_wanted) {
        return Err(Failure::input(
            "give --cert and --key, or let the client's command trust {pki}/ca.pem",
        ));
    }
    let folder = Folder::new()
        .map_err(|cause| Failure::input(format!("cannot make a temporary folder: {cause}")))?;
    let (pki, path) = (TestPki::generate().map_err(Failure::input)?, folder.path());
    pki.write_to(path).map_err(Failure::input)?;
    let identity = keys::load_identity(&path.join("server.pem"), &path.join("server.key"));
    options.identity = Some(identity.map_err(Failure::input)?);
    options.anchors = vec![pki.root.to_vec().into()];
    let ca_key = KeyPair::from_der(pki.issuer.key().secret_pkcs8_der());
    options.ca_key = Some(Arc::new(ca_key.map_err(Failure::input)?));
    for word in command.iter_mut().filter(|word| is_wanted(word)) {
        *word = (word
            .to_string_lossy()
            .replace(PLACEHOLDER, &path.to_string_lossy()))
        .into();
    }
    Ok(folder)
}

impl Run {
    fn failure(&self, error: Error) -> Failure {
        match (&error, &self.ca_key) {
            (Error::Program(_), _) => Failure::missing_tool(error),
            (Error::CaKey(_), Some(path)) => Failure::input(format!(
                "{}: it must be the key of the CA that issued --cert, but {error}",
                path.display()
            )),
            _ => Failure::input(error),
        }
    }

    fn options(&self) -> Result<Options, Failure> {
        if let Some(path) = &self.junit {
            check_junit_path(path)?;
        }
        let mut options = Options::default();
        options.profile = self.profile.load()?;
        if let Some(path) = &self.ca_key {
            let file = PemOrDer::read(path).map_err(Failure::input)?;
            options.ca_key = Some(Arc::new(KeyPair::from_file(&file).map_err(Failure::input)?));
        }
        options.protocols = self.alpn.clone();
        options.patterns = self.cases.clone();
        options.strict = self.strict;
        options.timeout = self.timeout;
        options.jobs = self.jobs;
        Ok(options)
    }

    fn conclude(&self, report: &Report) -> Outcome {
        let saved = self.junit.as_ref().map_or(Ok(()), |path| {
            let mut xml = Vec::new();
            let written = (report.write_junit(&mut xml)).and_then(|()| fs::write(path, xml));
            written.map_err(|error| Failure::input(format!("{}: {error}", path.display())))
        });
        if self.json {
            outcome::print_json(report)?;
            print::fitting_profile(report)
                .lines()
                .for_each(outcome::note);
        } else {
            outcome::print(print::results(report, self.verbose))?;
        }
        saved?;
        match report.count(CaseOutcome::Fail) {
            _ if report.is_success() => Ok(()),
            0 => Err(Failure::check("no case could be run")),
            failed => Err(Failure::check(format!(
                "{failed} of {} cases failed",
                report.cases.len()
            ))),
        }
    }
}

/// Refuses before the run a path that cannot be written, or that holds something else, such as a key.
fn check_junit_path(path: &Path) -> Outcome {
    let refuse = |cause: &str| Err(Failure::input(format!("{}: {cause}", path.display())));
    let directory = path.parent().filter(|it| !it.as_os_str().is_empty());
    if path.is_dir() {
        return refuse("is a directory");
    }
    if directory.is_some_and(|directory| !directory.is_dir()) {
        return refuse("its directory does not exist");
    }
    let is_report = |text: &[u8]| text.is_empty() || text.windows(10).any(|it| it == b"<testsuite");
    if path.is_file() && !fs::read(path).is_ok_and(|text| is_report(&text)) {
        return refuse("exists and is not a JUnit report, so it is left alone");
    }
    Ok(())
}
