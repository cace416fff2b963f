//! Comparing a file's values with those that the specification derives from the file's inputs.

use std::collections::HashMap;
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use kemtls_oracle::{Bytes, Error, Profile, file, profile};
use serde::Serialize;

use crate::format::{Document, Inputs};
use crate::run::run;
use crate::trace::{Trace, Value, trace};

const MAX_FILE_SIZE: u64 = 16 << 20;
/// Longer values are cut in text, though never in JSON.
const SHOWN_DIGITS: usize = 96;

/// How much of a file must be filled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Coverage {
    /// Every value.
    Complete,
    /// At least one value.
    Partial,
}

/// The verdict on one file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The file's path.
    pub file: String,
    /// `pass` or `fail`.
    pub outcome: &'static str,
    /// The verdict in one line.
    pub detail: String,
    /// How many values are right.
    pub right: usize,
    /// The values that are absent or `null`.
    pub missing: Vec<String>,
    /// The earliest wrong value. Those that it is derived from are right, or missing.
    pub first_wrong: Option<WrongValue>,
}

/// A value that differs from the specification's. Byte strings are in hexadecimal.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WrongValue {
    /// Its name in the file.
    pub name: String,
    /// What the specification derives.
    pub expected: String,
    /// What the file has.
    pub found: String,
    /// The first byte that differs, counting from 0.
    pub offset: usize,
    /// How the specification derives it.
    pub derivation: String,
    /// What from.
    pub derived_from: Vec<Source>,
}

/// An input or an earlier value.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Source {
    /// Its name in the file, or a constant.
    pub name: String,
    /// Its bytes in the specification's run.
    pub value: String,
}

impl Report {
    /// Whether the file agrees with the specification.
    pub fn passed(&self) -> bool {
        self.outcome == "pass"
    }
}

/// Checks one file, or every `.json` file in a directory.
pub fn check(path: &Path, profile: &Profile, coverage: Coverage) -> Result<Vec<Report>, Error> {
    let check_file = |path: &PathBuf| {
        let text = file::decode_text(&file::read(path, MAX_FILE_SIZE)?);
        let report =
            check_text(&text, profile, coverage).map_err(|error| Error::in_file(path, error))?;
        Ok(Report {
            file: path.display().to_string(),
            ..report
        })
    };
    json_files(path)?.iter().map(check_file).collect()
}

fn json_files(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let entries =
        fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|error| Error::in_file(path, error))?;
    let is_hidden = |file: &Path| {
        file.file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    files.retain(|file| {
        file.extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("json"))
            && !is_hidden(file)
    });
    files.sort();
    if files.is_empty() {
        Err(Error::in_file(path, "it holds no .json file"))
    } else {
        Ok(files)
    }
}

/// Checks the text of one file. An error means that it could not be judged.
pub fn check_text(text: &str, profile: &Profile, coverage: Coverage) -> Result<Report, Error> {
    let document = Document::parse(text)?;
    let run = run(profile, &document.inputs)?;
    let trace = trace(profile, &document.inputs, &run);
    require_randomness(&document.inputs, &trace)?;

    let filled = || {
        document
            .values
            .0
            .iter()
            .filter_map(|(name, hex)| Some((name.as_str(), &hex.as_ref()?.0)))
    };
    let mut found: HashMap<&str, &Bytes> = filled().collect();
    let (mut right, mut missing, mut first_wrong) = (0, Vec::new(), None);
    for value in &trace.values {
        match found.remove(value.name.as_str()) {
            None => missing.push(value.name.clone()),
            Some(bytes) if *bytes == value.bytes => right += 1,
            Some(bytes) => {
                first_wrong = first_wrong.or_else(|| Some(WrongValue::new(value, bytes)))
            }
        }
    }

    let fault = if let Some(wrong) = &first_wrong {
        let hint = if records_another_profile(&document, profile) {
            "; the file records another profile, so try --profile"
        } else {
            ""
        };
        Some(format!("the first wrong value is {:?}{hint}", wrong.name))
    } else if let Some(failure) = run.failure {
        Some(format!(
            "these inputs do not complete a handshake: {failure}"
        ))
    } else if let Some((name, _)) = filled().find(|(name, _)| found.contains_key(name)) {
        Some(format!("this handshake has no value called {name:?}"))
    } else if right == 0 {
        Some("no value is filled in".into())
    } else if let (Some(name), Coverage::Complete) = (missing.first(), coverage) {
        Some(format!(
            "{name:?} is not filled in ({} missing in all); --partial allows that",
            missing.len()
        ))
    } else {
        None
    };
    let outcome = if fault.is_some() { "fail" } else { "pass" };
    let detail = fault.unwrap_or_else(|| {
        format!(
            "{right} of {} values compared, all right",
            trace.values.len()
        )
    });
    Ok(Report {
        file: String::new(),
        outcome,
        detail,
        right,
        missing,
        first_wrong,
    })
}

fn records_another_profile(document: &Document, in_use: &Profile) -> bool {
    document
        .profile
        .as_ref()
        .is_some_and(|text| profile::parse(text).is_ok_and(|recorded| recorded != *in_use))
}

fn require_randomness(inputs: &Inputs, trace: &Trace) -> Result<(), Error> {
    for (&(role, field), &length) in &trace.randomness_used {
        let party = if role == "client" {
            &inputs.client.party
        } else {
            &inputs.server.party
        };
        if party
            .randomness
            .get(field)
            .is_none_or(|given| given.0.len() < length)
        {
            return Err(Error::new(format!(
                "this handshake needs {length} bytes of inputs.{role}.randomness.{field}"
            )));
        }
    }
    Ok(())
}

impl WrongValue {
    fn new(value: &Value, found: &Bytes) -> Self {
        let source = |(name, bytes): &(String, Bytes)| Source {
            name: name.clone(),
            value: hex::encode(bytes),
        };
        Self {
            name: value.name.clone(),
            expected: hex::encode(&value.bytes),
            found: hex::encode(found),
            offset: value
                .bytes
                .iter()
                .zip(found.iter())
                .take_while(|(ours, theirs)| ours == theirs)
                .count(),
            derivation: value.derivation.clone(),
            derived_from: value
                .sources
                .iter()
                .filter(|(_, bytes)| !bytes.is_empty())
                .map(source)
                .collect(),
        }
    }
}

/// Indented lines that show the difference and the derivation.
impl fmt::Display for WrongValue {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // A long value is shown from just before the difference.
        let is_long = self.expected.len().max(self.found.len()) > SHOWN_DIGITS;
        let start = if is_long {
            self.offset.saturating_sub(4) * 2
        } else {
            0
        };
        writeln!(out, "  {} differs at byte {}", self.name, self.offset)?;
        writeln!(out, "    expected  {}", excerpt(&self.expected, start))?;
        writeln!(out, "    found     {}", excerpt(&self.found, start))?;
        writeln!(out, "  it is {}", self.derivation)?;
        self.derived_from.iter().try_for_each(|source| {
            writeln!(out, "    {} = {}", source.name, excerpt(&source.value, 0))
        })
    }
}

fn excerpt(digits: &str, start: usize) -> String {
    let stop = digits.len().min(start + SHOWN_DIGITS);
    let dots = |cut| if cut { ".." } else { "" };
    format!(
        "{}{}{} ({} bytes)",
        dots(start > 0),
        &digits[start..stop],
        dots(stop < digits.len()),
        digits.len() / 2
    )
}
