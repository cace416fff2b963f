//! The result of a run, and the file that replays one disagreement.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use kemtls_oracle::{Profile, file, profile};
use serde::{Deserialize, Serialize};

use crate::difftest::case::Case;
use crate::difftest::check::Check;
use crate::difftest::error::Error;

const VERSION: u32 = 1;
const MAX_FILE_SIZE: u64 = 1 << 20;

/// What a run found, and what it looked at.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this format.
    pub version: u32,
    /// The seed of the run.
    pub seed: u64,
    /// Cases in which something was compared.
    pub cases: u64,
    /// Cases in which nothing was.
    pub skipped: u64,
    /// The first few disagreements.
    pub disagreements: Vec<Disagreement>,
    /// How often each kind of check ran.
    pub checks: BTreeMap<String, u64>,
    /// The implementation's reasons for declining a check, with their counts.
    pub unsupported: BTreeMap<String, u64>,
    /// How often each field was compared.
    pub compared: BTreeMap<String, u64>,
    /// The same, for each of `library` and `independent`, or for `adapter`.
    pub subjects: BTreeMap<&'static str, BTreeMap<String, u64>>,
    /// In how many cases the specification reached each variant, branch, algorithm, state and alert.
    pub coverage: BTreeMap<String, u64>,
}

impl Report {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            version: VERSION,
            seed,
            cases: 0,
            skipped: 0,
            disagreements: Vec::new(),
            checks: BTreeMap::new(),
            unsupported: BTreeMap::new(),
            compared: BTreeMap::new(),
            subjects: BTreeMap::new(),
            coverage: BTreeMap::new(),
        }
    }

    pub(crate) fn count(&mut self, subject: &'static str, compared: BTreeMap<String, u64>) {
        let own = self.subjects.entry(subject).or_default();
        for (field, count) in compared {
            *own.entry(field.clone()).or_default() += count;
            *self.compared.entry(field).or_default() += count;
        }
    }

    /// A run that compared nothing has not passed.
    pub fn passed(&self) -> bool {
        self.cases > 0 && self.disagreements.is_empty()
    }
}

/// The first field in which an implementation departs from the specification, in a shrunk case.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Disagreement {
    /// The seed of the run.
    pub seed: u64,
    /// The number of the case that was shrunk, from 0.
    pub case: u64,
    /// Which implementation: `library`, `independent` or `adapter`.
    pub subject: &'static str,
    /// The role, and the kind of check.
    pub check: String,
    /// The step at which it showed.
    pub during: String,
    /// Such as `secret c ap traffic` or `ClientHello.extensions.key_share`.
    pub field: String,
    /// The specification's value.
    pub specification: String,
    /// The implementation's value.
    pub implementation: String,
    /// The shrunk case.
    pub replay: Replay,
}

impl fmt::Display for Disagreement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // An adapter's text must not drive the terminal.
        let plain = |text: &str| text.replace(char::is_control, " ");
        writeln!(
            out,
            "seed {}, case {}: {}, in {}",
            self.seed, self.case, self.check, self.during
        )?;
        writeln!(out, "  disagreeing:      {}", self.subject)?;
        writeln!(out, "  first difference: {}", self.field)?;
        writeln!(out, "  specification:    {}", plain(&self.specification))?;
        write!(out, "  implementation:   {}", plain(&self.implementation))
    }
}

/// One check of one case, complete in itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replay {
    version: u32,
    pub(crate) seed: u64,
    pub(crate) number: u64,
    pub(crate) check: Check,
    /// The text of a profile file, unless the profile is the default.
    profile: Option<String>,
    pub(crate) case: Case,
}

impl Replay {
    pub(crate) fn new(
        (seed, number): (u64, u64),
        check: Check,
        used: &Profile,
        case: Case,
    ) -> Self {
        let profile = (*used != profile::standard()).then(|| profile::to_toml(used));
        Self {
            version: VERSION,
            seed,
            number,
            check,
            profile,
            case,
        }
    }

    /// Reads the JSON that serializing one gives.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let bad = |problem: &dyn fmt::Display| {
            Error::Input(format!(
                "{}: not a replayable case: {problem}",
                path.display()
            ))
        };
        let text = file::decode_text(&file::read(path, MAX_FILE_SIZE)?);
        let document: serde_json::Value =
            serde_json::from_str(&text).map_err(|error| bad(&error))?;
        if document["version"] != VERSION {
            return Err(bad(&format!(
                "its version is {}, and we read version {VERSION}",
                document["version"]
            )));
        }
        let replay: Self = serde_json::from_value(document).map_err(|error| bad(&error))?;
        replay.profile().map_err(|error| bad(&error))?;
        replay.case.check().map_err(|problem| bad(&problem))?;
        Ok(replay)
    }

    pub(crate) fn profile(&self) -> Result<Profile, Error> {
        Ok(self
            .profile
            .as_deref()
            .map_or(Ok(profile::standard()), profile::parse)?)
    }
}
