//! Comparing a file's values with those that the specification derives from the file's inputs.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::format::{Document, Inputs};
use super::given::{self, CIPHERTEXTS};
use super::run::run;
use super::trace::{Trace, role_name, trace};
use super::wrong::WrongValue;
use crate::{Bytes, Error, Profile, file, profile};

const MAX_FILE_SIZE: u64 = 16 << 20;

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
    let mut document = Document::parse(text)?;
    let given = given::take(&mut document.inputs, &document.values);
    let run = run(profile, &document.inputs, &given)?;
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
    let (mut total, mut taken) = (trace.values.len(), 0);
    for value in &trace.values {
        match found.remove(value.name.as_str()) {
            None if value.is_optional => total -= 1,
            Some(_) if given.iter().any(|it| it.supplies(&value.name)) => taken += 1,
            None => missing.push(value.name.clone()),
            Some(bytes) if *bytes == value.bytes => right += 1,
            Some(bytes) => {
                first_wrong = first_wrong.or_else(|| Some(WrongValue::new(profile, value, bytes)))
            }
        }
    }

    // What follows such a ciphertext was derived from another.
    first_wrong.take_if(|_| run.unusable.is_some());
    let fault = if let Some(name) = run.unusable {
        Some(format!(
            "{name:?} is given without its coins, and does not decapsulate"
        ))
    } else if let Some(wrong) = &first_wrong {
        let field = wrong.fields.first().map(|it| format!(", in {}", it.name));
        let hint = if records_another_profile(&document, profile) {
            "; the file records another profile, so try --profile"
        } else {
            ""
        };
        Some(format!(
            "the first wrong value is {:?}{}{hint}",
            wrong.name,
            field.unwrap_or_default()
        ))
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
        let compared = format!("{right} of {} values compared, all right", total - taken);
        match taken {
            0 => compared,
            _ => format!("{compared}; values taken as given: {taken}"),
        }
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
            let made = CIPHERTEXTS
                .iter()
                .find(|it| (role_name(it.0), it.1) == (role, field));
            let instead = made.map(|(.., name)| format!(", or in its place the value {name:?}"));
            return Err(Error::new(format!(
                "this handshake needs {length} bytes of inputs.{role}.randomness.{field}{}",
                instead.unwrap_or_default()
            )));
        }
    }
    Ok(())
}
