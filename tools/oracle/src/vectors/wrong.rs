//! How a value differs from the specification's, as data and in words.

use std::fmt;

use kemtls_spec::codec::messages::decode;
use serde::Serialize;

use super::trace::Value;
use crate::fields::Field;
use crate::record::{HANDSHAKE, HEADER};
use crate::{Bytes, Profile};

/// Longer values are cut in text, though never in JSON.
const SHOWN_DIGITS: usize = 96;
const MAX_FIELDS: usize = 32;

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
    /// For a handshake message, each field that differs.
    pub fields: Vec<WrongField>,
    /// How the specification derives it.
    pub derivation: String,
    /// What from.
    pub derived_from: Vec<Source>,
}

/// A field of a message, with its length prefix. It is empty on the side that lacks it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WrongField {
    /// Such as `ClientHello.extensions.key_share`.
    pub name: String,
    /// What the specification sends.
    pub expected: String,
    /// What the file has.
    pub found: String,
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

/// Empty unless the value is a handshake message, or a plaintext record with another one.
fn wrong_fields(profile: &Profile, value: &Value, found: &[u8]) -> Vec<WrongField> {
    let is_record = value.name.ends_with(" record") && value.bytes.first() == Some(&HANDSHAKE);
    let start = if is_record { HEADER } else { 0 };
    let [expected, found] = [&value.bytes, found].map(|it| it.get(start..).unwrap_or_default());
    if decode(profile, &Bytes::of(expected)).is_none() {
        return Vec::new();
    }
    let mismatches = Field::parse(profile, expected).mismatches(&Field::parse(profile, found));
    let fields = mismatches
        .into_iter()
        .take(MAX_FIELDS)
        .map(|it| WrongField {
            name: it.path,
            expected: hex::encode(it.expected),
            found: hex::encode(it.found),
        });
    fields.collect()
}

impl WrongValue {
    pub(crate) fn new(profile: &Profile, value: &Value, found: &Bytes) -> Self {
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
            fields: wrong_fields(profile, value, found),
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
        if self.fields.is_empty() {
            writeln!(out, "  {} differs at byte {}", self.name, self.offset)?;
            write_pair(out, &self.expected, &self.found)?;
        }
        for field in &self.fields {
            let verdict = match (field.expected.is_empty(), field.found.is_empty()) {
                (true, _) => "is not in the specification's",
                (_, true) => "is missing",
                _ => "differs",
            };
            writeln!(out, "  {} {verdict}", field.name)?;
            write_pair(out, &field.expected, &field.found)?;
        }
        writeln!(out, "  it is {}", self.derivation)?;
        self.derived_from.iter().try_for_each(|source| {
            writeln!(out, "    {} = {}", source.name, excerpt(&source.value, 0))
        })
    }
}

/// A long value is shown from just before the difference.
fn write_pair(out: &mut fmt::Formatter, expected: &str, found: &str) -> fmt::Result {
    let common = expected
        .bytes()
        .zip(found.bytes())
        .take_while(|(a, b)| a == b);
    let start = match expected.len().max(found.len()) > SHOWN_DIGITS {
        true => (common.count() / 2).saturating_sub(4) * 2,
        false => 0,
    };
    writeln!(out, "    expected  {}", excerpt(expected, start))?;
    writeln!(out, "    found     {}", excerpt(found, start))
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
