//! The options that choose the profile of a testing tool.

use std::path::PathBuf;

use kemtls_oracle::{Profile, profile};

use crate::outcome::Failure;

#[derive(clap::Args)]
pub struct ProfileOptions {
    /// A TOML file with other code points, labels or HPKE choices
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Use the profile of the drafts' authors' implementation
    #[arg(long, value_name = "NAME", value_parser = ["rustls-authkem"], conflicts_with = "profile")]
    compat: Option<String>,
}

impl ProfileOptions {
    pub fn load(&self) -> Result<Profile, Failure> {
        match (&self.profile, &self.compat) {
            (Some(path), _) => profile::load(path).map_err(Failure::input),
            (None, Some(_)) => Ok(profile::rustls_authkem()),
            (None, None) => Ok(profile::standard()),
        }
    }
}
