//! Making the files.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use super::appendix::Appendix;
use super::cases::{self, Case, VARIANTS};
use super::format::{Document, Hex, VERSION, Values};
use super::run::run;
use super::trace::{Trace, trace};
use crate::{Error, Profile, profile};

/// Which handshakes to make vectors for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Set {
    /// The four variants, with the default algorithms.
    Basic,
    /// Also every branch, and each variant with every other group, suite and authentication KEM.
    All,
}

/// A generated file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct File {
    /// Its name, with no directory.
    pub name: String,
    /// Its text.
    pub contents: String,
}

/// One JSON file for each handshake, then `appendix.txt`. The same profile gives the same bytes.
pub fn generate(profile: &Profile, set: Set) -> Result<Vec<File>, Error> {
    let mut cases = cases::all();
    if set == Set::Basic {
        cases.truncate(VARIANTS.len());
    }
    let (mut files, mut appendix) = (Vec::new(), Appendix::new(profile));
    for mut case in cases {
        let run = run(profile, &case.inputs, &[])?;
        if let Some(failure) = &run.failure {
            return Err(Error::new(format!(
                "under this profile {} fails: {failure}",
                case.id
            )));
        }
        let trace = trace(profile, &case.inputs, &run);
        drop_unused_randomness(&mut case, &trace);
        appendix.add(&case, &trace);
        files.push(json_file(profile, case, trace));
    }
    files.push(File {
        name: "appendix.txt".into(),
        contents: appendix.finish(),
    });
    Ok(files)
}

fn drop_unused_randomness(case: &mut Case, trace: &Trace) {
    for (role, party) in [
        ("client", &mut case.inputs.client.party),
        ("server", &mut case.inputs.server.party),
    ] {
        let used = trace
            .randomness_used
            .iter()
            .filter(|((user, _), _)| *user == role);
        let kept = used.map(|(&(_, field), &length)| {
            (
                field.into(),
                Hex(party.randomness[field].0[..length].to_vec().into()),
            )
        });
        party.randomness = kept.collect();
    }
}

fn json_file(profile: &Profile, case: Case, trace: Trace) -> File {
    let name = format!("{}.json", case.id);
    let document = Document {
        version: VERSION,
        id: case.id,
        description: case.description,
        profile: Some(profile::to_toml(profile)),
        inputs: case.inputs,
        values: Values(
            trace
                .values
                .into_iter()
                .map(|value| (value.name, Some(Hex(value.bytes))))
                .collect(),
        ),
    };
    File {
        name,
        contents: serde_json::to_string_pretty(&document).expect("a document is plain data") + "\n",
    }
}

/// Writes files into a directory, which is made if need be. Unless `replace` is set, nothing is
/// written if one of them is already there with other contents.
pub fn write(directory: &Path, files: &[File], replace: bool) -> Result<(), Error> {
    fs::create_dir_all(directory).map_err(|error| {
        Error::in_file(directory, format!("cannot make the directory: {error}"))
    })?;
    for file in files.iter().filter(|_| !replace) {
        let path = directory.join(&file.name);
        match fs::read(&path) {
            Ok(old) if old != file.contents.as_bytes() => {
                return Err(Error::in_file(
                    &path,
                    "it exists with other contents; --force replaces it",
                ));
            }
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(Error::in_file(&path, error));
            }
            _ => {}
        }
    }
    files.iter().try_for_each(|file| {
        let path = directory.join(&file.name);
        fs::write(&path, &file.contents).map_err(|error| Error::in_file(&path, error))
    })
}
