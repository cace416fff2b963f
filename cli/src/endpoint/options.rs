//! The options that `server` and `client` share.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use kemtls::provider::{CryptoProvider, Group, Suite};
use kemtls::x509::{PemOrDer, Verifier};
use kemtls::{CommonConfig, KeyLogFile, NamedGroup, Profile, crypto};

use crate::outcome::Failure;

/// The most 0-RTT data that the client sends and the server takes, in bytes.
pub const MAX_EARLY_DATA: usize = 16_384;

#[derive(clap::Args)]
pub struct Shared {
    /// Key-exchange groups, most preferred first [default: the post-quantum ones, X25519MLKEM768 first]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    groups: Vec<String>,
    /// Cipher suites by IANA name, most preferred first [default: all three]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    cipher_suites: Vec<String>,
    /// Application protocols, most preferred first
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    alpn: Vec<String>,
    /// Follow another implementation where it departs from the drafts, and allow plain x25519
    #[arg(long, value_name = "NAME")]
    compat: Option<Compat>,
    /// Fill the drafts' gaps as this file says, such as one that `kemtls conform` printed
    #[arg(long, value_name = "FILE", conflicts_with = "compat")]
    profile: Option<PathBuf>,
    /// Refuse a peer whose certificate, or an issuer of it, is on these revocation lists
    #[arg(long, value_name = "FILE", requires = "ca")]
    crl: Vec<PathBuf>,
    /// With --listen, close a connection on which nothing has moved for this long; 0 is never
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = 120.0,
        requires = "listen"
    )]
    idle_timeout: f64,
    /// Give up on a handshake after this long
    #[arg(long, value_name = "SECONDS", default_value_t = kemtls::DEFAULT_HANDSHAKE_TIME_LIMIT.as_secs_f64())]
    handshake_timeout: f64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Compat {
    RustlsAuthkem,
}

impl Shared {
    pub fn provider(&self) -> Result<CryptoProvider, Failure> {
        let mut provider = crypto::default_provider();
        if !self.groups.is_empty() {
            provider.groups = each_once(&self.groups, group)?;
        } else if self.compat.is_some() {
            provider.groups.extend(crypto::group(NamedGroup::X25519));
        }
        if !self.cipher_suites.is_empty() {
            provider.suites = each_once(&self.cipher_suites, suite)?;
        }
        Ok(provider)
    }

    pub fn alpn_protocols(&self) -> Vec<Vec<u8>> {
        self.alpn.iter().map(|name| name.trim().into()).collect()
    }

    pub fn common(&self) -> Result<CommonConfig, Failure> {
        let mut common = CommonConfig::default();
        if let Some(Compat::RustlsAuthkem) = self.compat {
            common.profile = Profile::rustls_authkem();
        }
        if let Some(path) = &self.profile {
            let profile = kemtls_oracle::profile::load(path).map_err(Failure::input)?;
            common.profile = kemtls_tester::difftest::library_profile(&profile);
        }
        let key_log = KeyLogFile::from_env()
            .map_err(|error| Failure::input(format!("SSLKEYLOGFILE: {error}")))?;
        if let Some(file) = key_log {
            common.key_log = Some(Arc::new(file));
        }
        Ok(common)
    }

    pub fn verifier(&self, anchors: &Path) -> Result<Arc<Verifier>, Failure> {
        let mut verifier = Verifier::load(anchors);
        for path in &self.crl {
            verifier = verifier.and_then(|it| it.with_revocation_lists(&PemOrDer::read(path)?));
        }
        verifier.map(Arc::new).map_err(Failure::input)
    }

    pub fn idle_limit(&self) -> Result<Option<Duration>, Failure> {
        let limit = Duration::try_from_secs_f64(self.idle_timeout)
            .map_err(|_| Failure::input("--idle-timeout must be a number of seconds"))?;
        Ok(Some(limit).filter(|limit| !limit.is_zero()))
    }

    pub fn time_limit(&self) -> Result<Duration, Failure> {
        Duration::try_from_secs_f64(self.handshake_timeout)
            .ok()
            .filter(|limit| !limit.is_zero())
            .ok_or_else(|| {
                Failure::input("--handshake-timeout must be a positive number of seconds")
            })
    }
}

pub fn group(name: &str) -> Result<Group, Failure> {
    let group = by_name("group", name, crypto::ALL_GROUPS, |group| {
        group.name().to_string()
    })?;
    let size = group.kem().sizes().public_key;
    if u16::try_from(size).is_err() {
        let error = kemtls::Error::TooLarge {
            what: "its key share",
            size,
            limit: u16::MAX.into(),
        };
        return Err(Failure::input(format!(
            "{} cannot be a group: {error}",
            group.name()
        )));
    }
    Ok(group)
}

pub fn suite(name: &str) -> Result<Suite, Failure> {
    by_name("cipher suite", name, crypto::ALL_SUITES, |suite| {
        suite.name().to_string()
    })
}

/// Case and hyphens do not count, so that ML-KEM-768 names the group MLKEM768.
fn plain(name: &str) -> String {
    name.trim().replace(['-', '_'], "").to_ascii_lowercase()
}

fn by_name<T: Copy>(
    kind: &str,
    name: &str,
    all: &[T],
    name_of: fn(&T) -> String,
) -> Result<T, Failure> {
    let found = all.iter().find(|item| plain(&name_of(item)) == plain(name));
    found.copied().ok_or_else(|| {
        let known: Vec<_> = all.iter().map(name_of).collect();
        Failure::input(format!(
            "unknown {kind} {name:?}; this build has {}",
            known.join(", ")
        ))
    })
}

fn each_once<T>(
    names: &[String],
    parse: fn(&str) -> Result<T, Failure>,
) -> Result<Vec<T>, Failure> {
    let mut seen = std::collections::HashSet::new();
    names
        .iter()
        .filter(|name| seen.insert(plain(name)))
        .map(|name| parse(name))
        .collect()
}

/// Splits `HOST:PORT`, where an IPv6 host is in brackets.
pub fn host_and_port(address: &str) -> Result<(&str, u16), Failure> {
    let parts = address.rsplit_once(':').and_then(|(host, port)| {
        let host = match host.strip_prefix('[') {
            Some(bracketed) => bracketed.strip_suffix(']')?,
            None if host.contains(':') => return None,
            None => host,
        };
        Some((host, port.parse().ok()?)).filter(|_| !host.is_empty())
    });
    parts.ok_or_else(|| {
        Failure::input(format!(
            "{address:?} is not HOST:PORT, such as localhost:4433 or [::1]:4433"
        ))
    })
}
