//! Tests any KEMTLS client or server over TCP, with the specification as the oracle.
//!
//! The tester plays the other role with the specification's own state machine, and tampers with one
//! message in each case. It plays the case against the specification first, to learn what must
//! happen, and then against the peer. `docs/test-your-implementation.md` is the manual.

mod case;
mod cases;
mod chains;
mod client;
mod conversation;
mod credentials;
mod deviant;
mod diagnosis;
mod forger;
mod hpke;
mod memo;
mod observation;
mod peer;
mod probe;
mod protection;
mod reading;
mod reference;
mod report;
mod scenario;
mod schedule;
mod slip;
mod slip_text;
mod slips;
mod suite;
mod suspects;
mod tamper;
mod traits;
mod value;
mod verdict;
mod wire;

use std::ffi::OsString;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use kemtls_issuer::KeyPair;
use kemtls_oracle::spec::server::ClientAuth;
use kemtls_oracle::{Bytes, Identity, Profile, PublicKey, Trust, profile};

pub use case::Case;
pub use cases::cases;
use credentials::Credentials;
use peer::Peer;
use probe::Survey;
pub use report::{CaseResult, Report, Untested};
pub use verdict::{Outcome, Remark};

use crate::role::Role;

/// The longest [`Options::timeout`].
pub const MAX_TIMEOUT: Duration = Duration::from_secs(3600);
/// The most [`Options::jobs`].
pub const MAX_JOBS: usize = 64;
/// Clients spend most of a case starting up. A server may serve only one connection at a time.
const CLIENT_JOBS: usize = 4;
const MAX_NAME: usize = 255;

/// What the tester knows, and what it is to run.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// The peer's choices where the drafts leave them open.
    pub profile: Profile,
    /// The DER certificates that the peer's chain must lead to. A server needs some.
    pub anchors: Vec<Bytes>,
    /// The tester's own chain and key. A client needs them.
    pub identity: Option<Identity>,
    /// The key of the CA that issued `identity`, without which most bad certificates are skipped.
    pub ca_key: Option<Arc<KeyPair>>,
    /// A server's key, without which the PDK cases are skipped.
    pub stored_key: Option<PublicKey>,
    /// The name in a server's certificate, if it is not the host that is connected to.
    pub server_name: Option<String>,
    /// Whether a server that asks for a certificate must insist. By default it may do either.
    pub requires_certificate: Option<bool>,
    /// ALPN protocols, for a peer that needs one.
    pub protocols: Vec<String>,
    /// Globs over case ids. With none, every case runs.
    pub patterns: Vec<String>,
    /// How long the peer may stay silent.
    pub timeout: Duration,
    /// How many cases run at once: by default one against a server, and four against a client.
    pub jobs: Option<usize>,
    /// Fails every case that has a [`Remark`].
    pub strict: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            profile: profile::standard(),
            anchors: Vec::new(),
            identity: None,
            ca_key: None,
            stored_key: None,
            server_name: None,
            requires_certificate: None,
            protocols: Vec::new(),
            patterns: Vec::new(),
            timeout: Duration::from_secs(5),
            jobs: None,
            strict: false,
        }
    }
}

/// Why a run could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something in the arguments is wrong.
    #[error("{0}")]
    Usage(String),
    /// [`Options::ca_key`] cannot issue the tester's certificate again.
    #[error("{0}")]
    CaKey(String),
    /// The client's program does not exist, or cannot be run.
    #[error("{}: no such program", .0.display())]
    Program(OsString),
}

fn require(condition: bool, otherwise: impl Into<String>) -> Result<(), Error> {
    condition
        .then_some(())
        .ok_or(Error::Usage(otherwise.into()))
}

/// The cases that match any of the globs, or all if there is none. Each glob has to match.
pub fn select(role: Option<Role>, patterns: &[String]) -> Result<Vec<Case>, Error> {
    let roles = role.map_or(vec![Role::Server, Role::Client], |role| vec![role]);
    let mut cases: Vec<Case> = roles.into_iter().flat_map(cases).collect();
    let mut globs = Vec::new();
    for pattern in patterns {
        let glob = glob::Pattern::new(pattern)
            .map_err(|error| Error::Usage(format!("bad pattern {pattern}: {}", error.msg)))?;
        let matches = cases.iter().any(|case| glob.matches(case.id()));
        require(matches, format!("no case matches {pattern}"))?;
        globs.push(glob);
    }
    cases.retain(|case| globs.is_empty() || globs.iter().any(|glob| glob.matches(case.id())));
    Ok(cases)
}

/// Tests the server that listens at `HOST:PORT`.
pub fn test_server(address: &str, options: &Options) -> Result<Report, Error> {
    let selected = check(Role::Server, options)?;
    require(!options.anchors.is_empty(), "a CA certificate is needed")?;
    let host = address.rsplit_once(':').map_or(address, |(host, _)| host);
    let name = (options.server_name.as_deref()).unwrap_or(host.trim_matches(['[', ']']));
    let address = resolve(address)?;
    require(
        (1..=MAX_NAME).contains(&name.len()),
        format!("the server name must have 1 to {MAX_NAME} bytes"),
    )?;
    let ours = credentials(Role::Server, name, options)?;
    let mut survey = Survey::new(Peer::Server(address), ours, options.timeout);
    survey.stated_client_auth = options.requires_certificate.map(|required| match required {
        true => ClientAuth::Required,
        false => ClientAuth::Optional,
    });
    let jobs = options.jobs.unwrap_or(1);
    Ok(suite::run(survey, &selected, jobs, options.strict))
}

/// Tests a client. `command` is run for each connection, with `{port}` replaced by a port of
/// 127.0.0.1.
pub fn test_client(command: &[OsString], options: &Options) -> Result<Report, Error> {
    let selected = check(Role::Client, options)?;
    require(options.identity.is_some(), "a certificate is needed")?;
    require(
        (command.iter()).any(|word| word.to_str().is_some_and(|it| it.contains("{port}"))),
        "the client's command must contain {port}",
    )?;
    which::which(&command[0]).map_err(|_| Error::Program(command[0].clone()))?;
    let ours = credentials(Role::Client, "", options)?;
    let survey = Survey::new(Peer::Client(command.to_vec()), ours, options.timeout);
    let jobs = options.jobs.unwrap_or(CLIENT_JOBS);
    Ok(suite::run(survey, &selected, jobs, options.strict))
}

fn check(role: Role, options: &Options) -> Result<Vec<Case>, Error> {
    profile::validate(&options.profile).map_err(|error| Error::Usage(error.to_string()))?;
    require(
        (Duration::from_millis(10)..=MAX_TIMEOUT).contains(&options.timeout),
        format!(
            "the timeout must be 0.01 to {} seconds",
            MAX_TIMEOUT.as_secs()
        ),
    )?;
    require(
        (options.jobs).is_none_or(|jobs| (1..=MAX_JOBS).contains(&jobs)),
        format!("the number of jobs must be 1 to {MAX_JOBS}"),
    )?;
    require(
        (options.protocols.iter()).all(|name| (1..=MAX_NAME).contains(&name.len())),
        format!("an ALPN protocol must have 1 to {MAX_NAME} bytes"),
    )?;
    select(Some(role), &options.patterns)
}

fn credentials(role: Role, server_name: &str, options: &Options) -> Result<Credentials, Error> {
    let ca_key = options.ca_key.as_deref();
    let chains =
        (options.identity.as_ref()).map(|identity| chains::reissue(role, identity, ca_key));
    let chains = chains.transpose().map_err(|cause| match ca_key {
        Some(_) => Error::CaKey(cause.to_string()),
        None => Error::Usage(cause.to_string()),
    })?;
    let anchors = Some(options.anchors.clone()).filter(|anchors| !anchors.is_empty());
    Ok(Credentials {
        role,
        chains: Arc::new(chains.unwrap_or_default()),
        profile: options.profile.clone(),
        server_name: server_name.into(),
        identity: options.identity.clone(),
        stored_key: options.stored_key.clone(),
        trust: anchors.map(|anchors| Arc::new(Trust::roots(anchors))),
        protocols: options.protocols.clone(),
    })
}

fn resolve(address: &str) -> Result<Vec<SocketAddr>, Error> {
    let unusable = |error| Error::Usage(format!("{address} is not a usable HOST:PORT: {error}"));
    Ok(address.to_socket_addrs().map_err(unusable)?.collect())
}
