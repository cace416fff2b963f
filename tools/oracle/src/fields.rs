//! A handshake message as a tree of named fields: to edit it with its lengths kept right, and to
//! name the field in which two messages differ.

use kemtls_spec::message::retry_random;

use self::Shape::*;
use crate::Profile;

#[derive(Clone, Copy)]
enum Shape {
    Fixed(usize),
    Rest,
    /// Something behind a length of this many bytes.
    Sized(usize, &'static Shape),
    Fields(&'static [(&'static str, Shape)]),
    Repeated(&'static Shape),
    Extension,
}

const UNKNOWN_EXTENSION: &str = "unknown extension";

const OPAQUE_8: Shape = Sized(1, &Rest);
const OPAQUE_16: Shape = Sized(2, &Rest);
const CODES: Shape = Sized(2, &Repeated(&Fixed(2)));
const EXTENSIONS: (&str, Shape) = ("extensions", Sized(2, &Repeated(&Extension)));
const KEY_SHARE: Shape = Fields(&[("group", Fixed(2)), ("key_exchange", OPAQUE_16)]);

const CLIENT_HELLO: Shape = Fields(&[
    ("legacy_version", Fixed(2)),
    ("random", Fixed(32)),
    ("legacy_session_id", OPAQUE_8),
    ("cipher_suites", CODES),
    ("legacy_compression_methods", OPAQUE_8),
    EXTENSIONS,
]);
const SERVER_HELLO: Shape = Fields(&[
    ("legacy_version", Fixed(2)),
    ("random", Fixed(32)),
    ("legacy_session_id_echo", OPAQUE_8),
    ("cipher_suite", Fixed(2)),
    ("legacy_compression_method", Fixed(1)),
    EXTENSIONS,
]);
const CERTIFICATE_ENTRY: Shape = Fields(&[("cert_data", Sized(3, &Rest)), EXTENSIONS]);

fn layout(profile: &Profile, message: &[u8]) -> (&'static str, Shape) {
    match message.first().copied().unwrap_or(0) {
        code if code == profile.kem_encapsulation_type => (
            "KEMEncapsulation",
            Fields(&[("context", OPAQUE_8), ("encapsulation", OPAQUE_16)]),
        ),
        1 => ("ClientHello", CLIENT_HELLO),
        2 if message.get(6..38) == Some(&retry_random()) => ("HelloRetryRequest", SERVER_HELLO),
        2 => ("ServerHello", SERVER_HELLO),
        4 => ("NewSessionTicket", Rest),
        5 => ("EndOfEarlyData", Rest),
        8 => ("EncryptedExtensions", Fields(&[EXTENSIONS])),
        11 => (
            "Certificate",
            Fields(&[
                ("context", OPAQUE_8),
                ("certificate_list", Sized(3, &Repeated(&CERTIFICATE_ENTRY))),
            ]),
        ),
        13 => (
            "CertificateRequest",
            Fields(&[("context", OPAQUE_8), EXTENSIONS]),
        ),
        20 => ("Finished", Fields(&[("verify_data", Rest)])),
        24 => ("KeyUpdate", Fields(&[("request_update", Fixed(1))])),
        _ => ("unknown message", Rest),
    }
}

/// Such as `ClientHello`, by the message's type.
pub fn message_name(profile: &Profile, message: &[u8]) -> &'static str {
    layout(profile, message).0
}

/// Such as `key_share`, for an extension that the specification knows.
pub fn extension_name(profile: &Profile, code: u16) -> Option<&'static str> {
    let (name, _) = Parser {
        profile,
        message: "",
    }
    .extension(code);
    Some(name).filter(|name| *name != UNKNOWN_EXTENSION)
}

/// A field in which two messages differ. It is empty on the side that lacks it.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// Such as `ClientHello.extensions.key_share`.
    pub path: String,
    /// Its encoding in the first message.
    pub expected: Vec<u8>,
    /// Its encoding in the second.
    pub found: Vec<u8>,
}

/// A message, or a part of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Empty for a wrapper, or for an item that is known by its position.
    pub name: &'static str,
    /// The size of its length prefix, or 0.
    pub width: usize,
    /// The content: bytes and then parts. A parsed field has only one of the two.
    pub bytes: Vec<u8>,
    /// The fields inside it.
    pub parts: Vec<Field>,
}

impl Field {
    /// A field of bytes.
    pub fn leaf(name: &'static str, width: usize, bytes: &[u8]) -> Self {
        Self {
            name,
            width,
            bytes: bytes.into(),
            parts: Vec::new(),
        }
    }

    /// A field of fields, with no length of its own.
    pub fn group(name: &'static str, parts: Vec<Self>) -> Self {
        Self {
            name,
            width: 0,
            bytes: Vec::new(),
            parts,
        }
    }

    /// What cannot be parsed stays opaque, so every input has a tree.
    pub fn parse(profile: &Profile, message: &[u8]) -> Self {
        let (name, shape) = layout(profile, message);
        let parser = Parser {
            profile,
            message: name,
        };
        let mut input = message;
        let parts = parser
            .take("msg_type", Fixed(1), &mut input)
            .zip(parser.sized("", 3, shape, &mut input));
        match parts {
            Some((code, body)) if input.is_empty() => Self::group(name, vec![code, body]),
            _ => Self::leaf(name, 0, message),
        }
    }

    /// A length that has outgrown its prefix wraps around, which is just one more mutation.
    pub fn encode(&self) -> Vec<u8> {
        let mut content = self.bytes.clone();
        for part in &self.parts {
            content.append(&mut part.encode());
        }
        [
            &(content.len() as u32).to_be_bytes()[4 - self.width..],
            &content,
        ]
        .concat()
    }

    /// The route to every field below this one, as positions among `parts`.
    pub fn routes(&self) -> Vec<Vec<usize>> {
        let mut routes = Vec::new();
        // A long chain must not crowd out the other fields.
        for (position, part) in self.parts.iter().enumerate().take(12) {
            routes.push(vec![position]);
            routes.extend(
                part.routes()
                    .into_iter()
                    .map(|route| [&[position], &route[..]].concat()),
            );
        }
        routes
    }

    /// The field at the end of one of [`Self::routes`].
    pub fn at(&mut self, route: &[usize]) -> &mut Self {
        route
            .iter()
            .fold(self, |field, &position| &mut field.parts[position])
    }

    /// Every innermost field in which `other` differs. There is one unless the two are equal.
    pub fn mismatches(&self, other: &Self) -> Vec<Mismatch> {
        let mut all = Vec::new();
        self.compare(other, "", &mut all);
        all
    }

    fn compare(&self, other: &Self, parent: &str, all: &mut Vec<Mismatch>) {
        let (path, before) = (self.path_in(parent), all.len());
        if self.name == "extensions" && self.bytes.is_empty() && other.bytes.is_empty() {
            self.compare_extensions(other, &path, all);
        } else if self.name == other.name && !self.is_list_of_codes() {
            let pairs = self.parts.iter().zip(&other.parts);
            pairs.for_each(|(ours, theirs)| ours.compare(theirs, &path, all));
        }
        if all.len() == before && self != other {
            let (expected, found) = (self.encode(), other.encode());
            all.push(Mismatch {
                path,
                expected,
                found,
            });
        }
    }

    /// By type, so that one extension more or less does not shift all the others.
    fn compare_extensions(&self, other: &Self, path: &str, all: &mut Vec<Mismatch>) {
        let code = |extension: &Self| extension.parts[0].bytes.clone();
        let twin_in = |list: &Self, extension: &Self| {
            list.parts.iter().position(|it| code(it) == code(extension))
        };
        let mut lacking = |extension: &Self, expected, found| {
            let path = extension.path_in(path);
            all.push(Mismatch {
                path,
                expected,
                found,
            });
        };
        for ours in self.parts.iter().filter(|it| twin_in(other, it).is_none()) {
            lacking(ours, ours.encode(), Vec::new());
        }
        for theirs in other.parts.iter().filter(|it| twin_in(self, it).is_none()) {
            lacking(theirs, Vec::new(), theirs.encode());
        }
        let [expected, found] = [(self, other), (other, self)].map(|(list, against)| {
            let common = list
                .parts
                .iter()
                .filter(|it| twin_in(against, it).is_some());
            common.flat_map(code).collect::<Vec<_>>()
        });
        if expected != found {
            let path = format!("{path}, the order of their types");
            all.push(Mismatch {
                path,
                expected,
                found,
            });
        }
        for ours in &self.parts {
            if let Some(twin) = twin_in(other, ours) {
                ours.compare(&other.parts[twin], path, all);
            }
        }
    }

    fn is_list_of_codes(&self) -> bool {
        (self.parts.iter()).all(|it| it.name.is_empty() && it.width == 0 && it.parts.is_empty())
    }

    fn path_in(&self, parent: &str) -> String {
        let separator = if parent.is_empty() || self.name.is_empty() {
            ""
        } else {
            "."
        };
        [parent, separator, self.name].concat()
    }
}

struct Parser<'a> {
    profile: &'a Profile,
    message: &'static str,
}

impl Parser<'_> {
    fn take(&self, name: &'static str, shape: Shape, input: &mut &[u8]) -> Option<Field> {
        Some(match shape {
            Fixed(length) => Field::leaf(name, 0, input.split_off(..length)?),
            Rest => Field::leaf(name, 0, std::mem::take(input)),
            Sized(width, content) => self.sized(name, width, *content, input)?,
            Fields(fields) => Field::group(
                name,
                fields
                    .iter()
                    .map(|&(name, shape)| self.take(name, shape, input))
                    .collect::<Option<_>>()?,
            ),
            Repeated(item) => {
                let mut items = Vec::new();
                while !input.is_empty() {
                    items.push(self.take("", *item, input)?);
                }
                Field::group(name, items)
            }
            Extension => {
                let (name, shape) = self.extension(u16::from_be_bytes(*input.first_chunk()?));
                Field::group(
                    name,
                    vec![
                        self.take("extension_type", Fixed(2), input)?,
                        self.sized("", 2, shape, input)?,
                    ],
                )
            }
        })
    }

    fn sized(
        &self,
        name: &'static str,
        width: usize,
        shape: Shape,
        input: &mut &[u8],
    ) -> Option<Field> {
        let length = input
            .split_off(..width)?
            .iter()
            .fold(0, |sum, &byte| sum << 8 | usize::from(byte));
        let content = input.split_off(..length)?;
        let mut rest = content;
        Some(
            match self.take("", shape, &mut rest).filter(|_| rest.is_empty()) {
                Some(inner) if inner.width == 0 => Field {
                    name,
                    width,
                    ..inner
                },
                Some(inner) => Field {
                    width,
                    ..Field::group(name, vec![inner])
                },
                None => Field::leaf(name, width, content),
            },
        )
    }

    fn extension(&self, code: u16) -> (&'static str, Shape) {
        let offer = self.message == "ClientHello";
        match code {
            _ if code == self.profile.stored_auth_key && offer => (
                "stored_auth_key",
                Fields(&[("fingerprint", OPAQUE_8), ("ciphertext", OPAQUE_16)]),
            ),
            _ if code == self.profile.stored_auth_key => ("stored_auth_key", Rest),
            _ if code == self.profile.early_auth => ("early_auth", Rest),
            0 => (
                "server_name",
                Sized(
                    2,
                    &Repeated(&Fields(&[
                        ("name_type", Fixed(1)),
                        ("host_name", OPAQUE_16),
                    ])),
                ),
            ),
            10 => ("supported_groups", CODES),
            13 => ("signature_algorithms", CODES),
            16 => ("alpn", Sized(2, &Repeated(&OPAQUE_8))),
            42 => ("early_data", Rest),
            43 if offer => ("supported_versions", Sized(1, &Repeated(&Fixed(2)))),
            43 => ("supported_versions", Rest),
            44 => ("cookie", OPAQUE_16),
            50 => ("signature_algorithms_cert", CODES),
            51 if offer => ("key_share", Sized(2, &Repeated(&KEY_SHARE))),
            51 => ("key_share", KEY_SHARE),
            _ => (UNKNOWN_EXTENSION, Rest),
        }
    }
}
