//! Reading and writing the text files that the evidence lives in.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use kemtls_process::Folder;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// The version of the ledger, assumption, mutant, record and manifest formats.
pub const FORMAT_VERSION: u32 = 1;
const MAX_FILE_MIB: u64 = 16;

/// Reads UTF-8 text, without the byte order mark and carriage returns that an editor may add.
pub fn read_text(path: &Path) -> Result<String> {
    let limit = MAX_FILE_MIB << 20;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::file(path, cause))?;
    if bytes.len() as u64 > limit {
        return Err(Error::file(
            path,
            format!("larger than the limit of {MAX_FILE_MIB} MiB"),
        ));
    }
    let text = String::from_utf8(bytes).map_err(|_| Error::file(path, "not UTF-8 text"))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl Versioned {
    fn check(&self, path: &Path) -> Result<()> {
        match self.version {
            FORMAT_VERSION => Ok(()),
            other => Err(Error::file(
                path,
                format!("format version {other}, but this kemtls reads version {FORMAT_VERSION}"),
            )),
        }
    }
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = read_text(path)?;
    let located = |error: toml::de::Error| {
        let before = error
            .span()
            .and_then(|span| text.get(..span.start))
            .unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        Error::file(path, format!("line {line}: {}", error.message().trim()))
    };
    toml::from_str::<Versioned>(&text)
        .map_err(located)?
        .check(path)?;
    toml::from_str(&text).map_err(located)
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = read_text(path)?;
    let located = |error: serde_json::Error| Error::file(path, error);
    serde_json::from_str::<Versioned>(&text)
        .map_err(located)?
        .check(path)?;
    serde_json::from_str(&text).map_err(located)
}

/// Refuses a JSON file that another version of kemtls wrote. A damaged or absent one passes.
pub fn check_json_version(path: &Path) -> Result<()> {
    let text = read_text(path).unwrap_or_default();
    serde_json::from_str::<Versioned>(&text).map_or(Ok(()), |file| file.check(path))
}

/// Replaces a file in one step, so that neither a signal, a full disk nor a power cut loses it.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let parent = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(parent)?;
        let drafts = Folder::new_in(parent)?;
        let draft = drafts.path().join("draft");
        let mut file = File::create(&draft)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        fs::rename(draft, path)
    };
    write().map_err(|cause| Error::file(path, cause))
}

pub fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

/// The files below `folder` with this extension, as sorted relative paths. Hidden folders are left out.
pub fn find(folder: &Path, extension: &str) -> Vec<String> {
    let pattern = format!(
        "{}/**/*.{extension}",
        glob::Pattern::escape(&folder.to_string_lossy())
    );
    let options = glob::MatchOptions {
        require_literal_leading_dot: true,
        ..Default::default()
    };
    let paths = glob::glob_with(&pattern, options)
        .into_iter()
        .flatten()
        .flatten();
    paths
        .filter_map(|path| Some(path.strip_prefix(folder).ok()?.to_str()?.to_owned()))
        .collect()
}

/// Compiles a regular expression once.
macro_rules! regex {
    ($pattern:literal) => {{
        static REGEX: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| regex_lite::Regex::new($pattern).expect("a valid pattern"));
        &*REGEX
    }};
}
pub(crate) use regex;
