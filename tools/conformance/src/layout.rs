//! Edits encoded messages in place. The specification's encoder would refuse to write these.

use kemtls_oracle::spec::extension as code;
use kemtls_oracle::spec::profile::Profile;

use crate::case::Target;
use crate::tamper::{Change, Extension, Field, Tamper};

/// One move on the way to a field.
#[derive(Clone, Copy)]
enum Step {
    /// Past this many bytes.
    Skip(usize),
    /// Into the next so many bytes.
    Take(usize),
    /// Past a vector with a length of this width.
    Over(usize),
    /// Into such a vector.
    Into(usize),
    /// In a list of extensions, to the length of this one.
    Find(u16),
}
use Step::{Find, Into, Over, Skip, Take};

/// `body` behind a length of `width` bytes.
pub fn vector(width: usize, body: &[u8]) -> Vec<u8> {
    with_length(width, body.len(), body)
}

fn with_length(width: usize, length: usize, body: &[u8]) -> Vec<u8> {
    let length = length.to_be_bytes();
    [&length[length.len() - width..], body].concat()
}

pub fn message(message_type: u8, body: &[u8]) -> Vec<u8> {
    [vec![message_type], vector(3, body)].concat()
}

/// A vector's content, and what follows it.
fn split_vector(width: usize, input: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = input.split_at_checked(width)?;
    let length = length
        .iter()
        .fold(0, |sum, byte| sum << 8 | usize::from(*byte));
    rest.split_at_checked(length)
}

pub fn code_of(extension: Extension, profile: &Profile) -> u16 {
    match extension {
        Extension::ServerName => code::SERVER_NAME,
        Extension::SupportedGroups => code::SUPPORTED_GROUPS,
        Extension::SignatureAlgorithms => code::SIGNATURE_ALGORITHMS,
        Extension::EarlyData => code::EARLY_DATA,
        Extension::SupportedVersions => code::SUPPORTED_VERSIONS,
        Extension::Cookie => code::COOKIE,
        Extension::KeyShare => code::KEY_SHARE,
        Extension::StoredAuthKey => profile.stored_auth_key,
        Extension::EarlyAuth => profile.early_auth,
        Extension::Unknown => 0x7a7a,
    }
}

/// The way from the start of a message to one of its fields.
fn path(target: Target, field: Field, profile: &Profile) -> Vec<Step> {
    let from_client = matches!(target, Target::ClientHello | Target::SecondClientHello);
    let within = |outer, steps: &[Step]| [&path(target, outer, profile), steps].concat();
    let in_body = |steps: &[Step]| within(Field::Body, steps);
    let key_share = Field::BodyOf(Extension::KeyShare);
    let stored_key = Field::BodyOf(Extension::StoredAuthKey);
    match field {
        Field::Body => vec![Skip(1), Into(3)],
        Field::Version => in_body(&[Take(2)]),
        Field::Random => in_body(&[Skip(2), Take(32)]),
        Field::SessionId => in_body(&[Skip(34), Into(1)]),
        Field::Suites if from_client => in_body(&[Skip(34), Over(1), Into(2)]),
        Field::Suites => in_body(&[Skip(34), Over(1), Take(2)]),
        Field::Compression if from_client => in_body(&[Skip(34), Over(1), Over(2), Into(1)]),
        Field::Compression => in_body(&[Skip(34), Over(1), Skip(2), Take(1)]),
        Field::Extensions => match target {
            Target::EncryptedExtensions => in_body(&[Into(2)]),
            Target::CertificateRequest => in_body(&[Over(1), Into(2)]),
            _ if from_client => in_body(&[Skip(34), Over(1), Over(2), Over(1), Into(2)]),
            _ => in_body(&[Skip(34), Over(1), Skip(3), Into(2)]),
        },
        Field::BodyOf(extension) => within(
            Field::Extensions,
            &[Find(code_of(extension, profile)), Into(2)],
        ),
        Field::ListOf(versions @ Extension::SupportedVersions) => {
            within(Field::BodyOf(versions), &[Into(1)])
        }
        Field::ListOf(extension) => within(Field::BodyOf(extension), &[Into(2)]),
        Field::ShareGroup if from_client => within(key_share, &[Into(2), Take(2)]),
        Field::ShareGroup => within(key_share, &[Take(2)]),
        Field::Share if from_client => within(key_share, &[Into(2), Skip(2), Into(2)]),
        Field::Share => within(key_share, &[Skip(2), Into(2)]),
        Field::Fingerprint => within(stored_key, &[Into(1)]),
        Field::StoredCiphertext => within(stored_key, &[Over(1), Into(2)]),
        Field::Context => in_body(&[Into(1)]),
        Field::Chain => in_body(&[Over(1), Into(3)]),
        Field::Leaf => within(Field::Chain, &[Into(3)]),
        Field::LeafExtensions => within(Field::Chain, &[Over(3), Into(2)]),
        Field::Encapsulation => in_body(&[Over(1), Into(2)]),
    }
}

/// Rewrites what `path` leads to. `excess` is added to the innermost length alone.
fn rewrite(
    input: &[u8],
    path: &[Step],
    excess: usize,
    change: &dyn Fn(&[u8]) -> Option<Vec<u8>>,
) -> Option<Vec<u8>> {
    let Some((step, path)) = path.split_first() else {
        return change(input);
    };
    let past = |rest: &[u8]| {
        let head = &input[..input.len() - rest.len()];
        Some([head, &rewrite(rest, path, excess, change)?].concat())
    };
    match *step {
        Skip(length) => past(input.get(length..)?),
        Over(width) => past(split_vector(width, input)?.1),
        Find(code) => {
            let mut rest = input;
            while !rest.starts_with(&code.to_be_bytes()) {
                rest = split_vector(2, rest.get(2..)?)?.1;
            }
            past(&rest[2..])
        }
        Take(length) => {
            let (field, rest) = input.split_at_checked(length)?;
            Some([&rewrite(field, path, excess, change)?, rest].concat())
        }
        Into(width) => {
            let (field, rest) = split_vector(width, input)?;
            let field = rewrite(field, path, excess, change)?;
            let length = field.len() + if path.is_empty() { excess } else { 0 };
            Some([&with_length(width, length, &field), rest].concat())
        }
    }
}

/// Each extension whole, with its type and length.
fn entries(mut list: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut entries = Vec::new();
    while !list.is_empty() {
        let rest = split_vector(2, list.get(2..)?)?.1;
        entries.push(list[..list.len() - rest.len()].to_vec());
        list = rest;
    }
    Some(entries)
}

/// The message with a change to one field or extension. `None` if it has no such part.
pub fn edit(encoded: &[u8], target: Target, tamper: Tamper, profile: &Profile) -> Option<Vec<u8>> {
    if let Tamper::Edit(field, change) = tamper {
        let excess = usize::from(matches!(change, Change::Overstate));
        let path = path(target, field, profile);
        return rewrite(encoded, &path, excess, &|bytes| Some(change.apply(bytes)));
    }
    let code = |extension| code_of(extension, profile).to_be_bytes();
    let entry = |extension, body| [&code(extension)[..], &vector(2, body)].concat();
    let path = path(target, Field::Extensions, profile);
    rewrite(encoded, &path, 0, &|list| {
        let mut entries = entries(list)?;
        let mut remove = |extension| {
            let is_it = |entry: &Vec<u8>| entry.starts_with(&code(extension));
            Some(entries.remove(entries.iter().position(is_it)?))
        };
        let added = match tamper {
            Tamper::With(extension, body) => {
                remove(extension);
                entry(extension, body)
            }
            Tamper::Without(extension) => remove(extension).map(|_| Vec::new())?,
            Tamper::Twice(extension) => remove(extension)?.repeat(2),
            Tamper::Exchange(old, new) => {
                remove(old)?;
                remove(new);
                entry(new, &[])
            }
            _ => return None,
        };
        Some([entries.concat(), added].concat())
    })
}

#[cfg(test)]
mod tests {
    use kemtls_oracle::spec::profile::standard;

    use super::*;

    const ENCAPSULATION: &[u8] = &[30, 0, 0, 5, 0, 0, 2, 7, 8];
    const EXTENSIONS: &[u8] = &[8, 0, 0, 11, 0, 9, 0, 10, 0, 0, 0, 42, 0, 1, 9];

    fn encapsulation(field: Field, change: Change) -> Option<Vec<u8>> {
        let tamper = Tamper::Edit(field, change);
        edit(ENCAPSULATION, Target::KemEncapsulation, tamper, &standard())
    }

    fn extensions(tamper: Tamper) -> Option<Vec<u8>> {
        edit(EXTENSIONS, Target::EncryptedExtensions, tamper, &standard())
    }

    #[test]
    fn outer_lengths_follow_a_change() {
        let shorter = encapsulation(Field::Encapsulation, Change::Truncate);
        assert_eq!(shorter.unwrap(), [30, 0, 0, 4, 0, 0, 1, 7]);
        let context = encapsulation(Field::Context, Change::Extend);
        assert_eq!(context.unwrap(), [30, 0, 0, 6, 1, 0, 0, 2, 7, 8]);
    }

    #[test]
    fn only_the_innermost_length_is_overstated() {
        let overstated = encapsulation(Field::Encapsulation, Change::Overstate);
        assert_eq!(overstated.unwrap(), [30, 0, 0, 5, 0, 0, 3, 7, 8]);
    }

    #[test]
    fn extensions_are_found_by_type() {
        let without = extensions(Tamper::Without(Extension::SupportedGroups));
        assert_eq!(without.unwrap(), [8, 0, 0, 7, 0, 5, 0, 42, 0, 1, 9]);
        let body = Field::BodyOf(Extension::EarlyData);
        let flipped = extensions(Tamper::Edit(body, Change::FlipFirst));
        assert_eq!(flipped.unwrap().last(), Some(&8));
        assert_eq!(extensions(Tamper::Twice(Extension::Cookie)), None);
    }
}
