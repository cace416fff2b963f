//! One assumption that a model may make, with its reason.

use std::path::Path;

use serde::Deserialize;

use crate::{Error, Prover, Result};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    pub prover: Prover,
    pub text: String,
    pub why: String,
    /// It removes runs of the protocol, so that a model with it can show only attacks.
    #[serde(default)]
    pub narrows: bool,
}

pub fn require_reasons(pins: &[Pin], path: &Path) -> Result<()> {
    match pins.iter().find(|pin| pin.why.trim().is_empty()) {
        Some(pin) => Err(Error::file(path, format!("`{}` has no reason", pin.text))),
        None => Ok(()),
    }
}
